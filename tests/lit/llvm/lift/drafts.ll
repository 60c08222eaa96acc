; DPC++ names extensions, and numbers decorations, as their drafts did.
; RUN: whorl translate --spirv-tools-dis %s -o - 2>&1 \
; RUN:   -spirv-ext=-all,+SPV_INTEL_global_variable_decorations,+SPV_INTEL_joint_matrix | FileCheck %s --implicit-check-not=warning
; CHECK-DAG: OpExtension "SPV_INTEL_global_variable_host_access"
; CHECK-DAG: OpExtension "SPV_INTEL_global_variable_fpga_decorations"
; CHECK-DAG: OpDecorate %counter HostAccessINTEL ReadWriteINTEL "counter"
; CHECK-DAG: OpDecorate %counter ImplementInRegisterMap{{.*}} 1
target triple = "spir64-unknown-unknown"

@counter = addrspace(1) global i32 0, !spirv.Decorations !{!0, !1}

!0 = !{i32 6147, i32 2, !"counter"}
!1 = !{i32 6149, i1 true}
