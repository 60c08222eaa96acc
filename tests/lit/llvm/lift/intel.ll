; What SYCL says in its own ways reaches the driver where the extension is allowed, and is otherwise named in a warning.
; RUN: whorl convert %s --spirv-ext=+all --to spvasm -o %t.spvasm 2>&1 | FileCheck %s --check-prefix=ALWAYS --implicit-check-not=warning
; ALWAYS: warning: the annotations of @llvm.global.annotations are left out
; ALWAYS: warning: in @k: the attributes of Intel's vector compute
; ALWAYS: warning: in @k: the annotation "{5825}" is left out
; ALWAYS: warning: in @k: the annotation "{6442:"1"}" is left out
; ALWAYS: warning: in @k: the annotation "plain" is left out
; RUN: FileCheck %s < %t.spvasm
; CHECK: MaxWorkgroupSizeINTEL 8 4 1
; CHECK: NoGlobalOffsetINTEL
; CHECK-DAG: OpDecorate %table Memory{{INTEL|ALTERA}} "MLAB"
; CHECK-DAG: OpDecorate %table Register{{INTEL|ALTERA}}
; CHECK-DAG: OpDecorate %sine FPMaxErrorDecorationINTEL 2.5
; CHECK-DAG: OpDecorate %quotient FPMaxErrorDecorationINTEL 0.5
; CHECK-DAG: OpDecorate %root FPMaxErrorDecorationINTEL 1
; CHECK-DAG: OpDecorate %[[ASSEMBLY:[0-9]+]] SideEffectsINTEL
; CHECK: %[[TARGET:[0-9]+]] = OpAsmTargetINTEL "spir64-unknown-unknown"
; CHECK: %[[ASSEMBLY]] = OpAsmINTEL %float %{{.*}} %[[TARGET]] "mov $0 $1" "=rw,rw"
; CHECK: OpFunction %void DontInline|OptNone
; CHECK-COUNT-2: OpAsmCallINTEL %float %[[ASSEMBLY]]

; A cache control stands on the very pointer of its access.
; RUN: FileCheck %s --check-prefix=CACHE < %t.spvasm
; CACHE: OpDecorate %[[READ:[0-9]+]] CacheControlLoadINTEL 0 CachedINTEL
; CACHE: OpDecorate %[[CAST:[0-9]+]] CacheControlLoadINTEL 0 CachedINTEL
; CACHE: CacheControlStoreINTEL
; CACHE: OpDecorate %[[WRITTEN:[0-9]+]] CacheControlStoreINTEL 1 WriteBackINTEL
; CACHE: OpLoad %float %[[CAST]]
; CACHE: OpStore %[[WRITTEN]]

; RUN: whorl convert %s --spirv-ext=+SPV_INTEL_inline_assembly,+SPV_INTEL_fp_max_error -o %t.spv 2>&1 | FileCheck %s --check-prefix=LEFT
; LEFT: warning: in @k: !max_work_group_size is left out; keep it with --spirv-ext=+SPV_INTEL_kernel_attributes
; LEFT: warning: in @k: the decoration CacheControlLoadINTEL is left out; keep it with --spirv-ext=+SPV_INTEL_cache_controls

; Assembly, and a bound that is tighter than the default, cannot be left out.
; RUN: not whorl convert %s --spirv-ext=+SPV_INTEL_fp_max_error -o %t.spv 2>&1 | grep 'error: .*+SPV_INTEL_inline_assembly'
; RUN: not whorl convert %s --spirv-ext=+SPV_INTEL_inline_assembly -o %t.spv 2>&1 | grep 'error: .*+SPV_INTEL_fp_max_error'
target triple = "spir64-unknown-unknown"

@cached = private addrspace(1) constant [28 x i8] c"{6442:\220,1\22}{5825}{6442:\221\22}"
@memory = private addrspace(1) constant [25 x i8] c"{5826:\22MLAB\22}{5825}plain\00"
@llvm.global.annotations = appending global [0 x i8] zeroinitializer, section "llvm.metadata"

declare float @_Z3sinf(float)
declare float @llvm.fpbuiltin.fdiv.f32(float, float)
declare float @llvm.fpbuiltin.sqrt.f32(float)

define spir_kernel void @k(ptr addrspace(1) %data) noinline optnone "VCFunction" !max_work_group_size !{i32 8, i32 4}
    !no_global_work_offset !{} {
  %table = alloca [4 x i32]
  %second = getelementptr i8, ptr addrspace(1) %data, i64 4
  %from = call ptr addrspace(1) @llvm.ptr.annotation(ptr addrspace(1) %second, ptr addrspace(1) @cached, ptr addrspace(1) null, i32 0, ptr addrspace(1) null)
  call void @llvm.var.annotation(ptr %table, ptr addrspace(1) @memory, ptr addrspace(1) null, i32 0, ptr addrspace(1) null)
  %x = load float, ptr addrspace(1) %from
  %sine = call float @_Z3sinf(float %x), !fpmath !{float 2.5}
  %quotient = call float @llvm.fpbuiltin.fdiv.f32(float %sine, float %x) "fpbuiltin-max-error"="0.5"
  %root = call float @llvm.fpbuiltin.sqrt.f32(float %quotient) "fpbuiltin-max-error"="1.0"
  %once = call float asm sideeffect "mov $0 $1", "=rw,rw"(float %root)
  %twice = call float asm sideeffect "mov $0 $1", "=rw,rw"(float %once)
  store float %twice, ptr addrspace(1) %data, !spirv.DecorationCacheControlINTEL !{!{i32 6443, i32 1, i32 2, i32 1}}
  ret void
}
