; Symbols, kernels' metadata, pointee types, source lines and hints.
; RUN: whorl convert %s --to spvasm -o %t.spvasm && FileCheck %s < %t.spvasm
; RUN: whorl convert %s --target-env opencl2.2 --to spvasm -o - | FileCheck %s --check-prefix=STATED
; STATED: Version: 1.2
target triple = "spir-unknown-unknown"

; CHECK: Version: 1.0
; CHECK: OpCapability Kernel
; CHECK: OpMemoryModel Physical32 OpenCL
; CHECK: OpEntryPoint Kernel %[[WRAPPER:[0-9]+]] "inner"
; CHECK: OpEntryPoint Kernel %outer "outer" %__spirv_BuiltInWorkgroupId
; CHECK: OpExecutionMode %outer LocalSize 8 4 1
; CHECK: OpExecutionMode %outer ContractionOff
; CHECK-DAG: OpDecorate %table LinkageAttributes "table" Export
; CHECK-DAG: OpDecorate %table Volatile
; CHECK-DAG: OpDecorate %_Z6importPU3AS1f LinkageAttributes "_Z6importPU3AS1f" Import
; CHECK-DAG: OpDecorate %out FuncParamAttr NoAlias
; CHECK-DAG: OpSpecConstantOp %_ptr_CrossWorkgroup_uchar PtrAccessChain %{{.*}} %uint_4
@table = addrspace(1) global [2 x i32] [i32 1, i32 2], !spirv.Decorations !{!{i32 21}}
@second = addrspace(1) global ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @table, i32 1)
@__spirv_BuiltInWorkgroupId = external addrspace(1) constant <3 x i32>

; An import's pointee comes from its name.
; CHECK: %_Z6importPU3AS1f = OpFunction
; CHECK-NEXT: OpFunctionParameter %_ptr_CrossWorkgroup_float
declare spir_func void @_Z6importPU3AS1f(ptr addrspace(1))

; A pointee is followed through a variable, so nothing is cast.
; CHECK: %inner = OpFunction
; CHECK-NEXT: %p = OpFunctionParameter %_ptr_CrossWorkgroup_float
; CHECK-NOT: OpBitcast
; CHECK: %[[WRAPPER]] = OpFunction
; CHECK: OpFunctionCall %void %inner
define spir_kernel void @inner(ptr addrspace(1) %p) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %p, ptr %slot
  %q = load ptr addrspace(1), ptr %slot
  call spir_func void @_Z6importPU3AS1f(ptr addrspace(1) %q)
  ret void
}

; CHECK: %outer = OpFunction
; CHECK: OpLoad %v3uint %__spirv_BuiltInWorkgroupId
; CHECK-NEXT: OpCompositeExtract %uint %{{.*}} 2
; CHECK: OpLine %{{.*}} 7 3
; CHECK-NEXT: %product = OpFMul
; CHECK: OpLoopMerge %done %loop DontUnroll
define spir_kernel void @outer(ptr addrspace(1) noalias %out, float %x) !reqd_work_group_size !{i32 8, i32 4} !dbg !2 {
entry:
  %z = load i32, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInWorkgroupId, i32 8)
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %product = fmul float %x, %x, !dbg !DILocation(line: 7, column: 3, scope: !2)
  %sum = fadd float %product, %x
  store float %sum, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %z
  br i1 %again, label %loop, label %done, !llvm.loop !3
done:
  call spir_func void @inner(ptr addrspace(1) %out)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!4}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "outer.cl", directory: "")
!2 = distinct !DISubprogram(name: "outer", file: !1, line: 5, type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
!3 = distinct !{!3, !{!"llvm.loop.unroll.disable"}}
