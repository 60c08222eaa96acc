; `__spirv_` calls follow the grammar, and older IR holds handles as pointers.
; RUN: whorl convert %s --to spvasm -o - | FileCheck %s
target triple = "spir64"

; CHECK-DAG: OpDecorate %rounded FPRoundingMode RTP
; CHECK-DAG: OpDecorate %rounded SaturatedConversion
; CHECK-DAG: OpDecorate %[[SIZE:.*]] SpecId 7
; CHECK-DAG: %[[IMAGE:[^ ]*]] = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
; CHECK-DAG: OpTypeArray %float %[[SIZE]]
; CHECK: %image = OpFunctionParameter %[[IMAGE]]
; CHECK: %rounded = OpConvertFToU %uchar
; CHECK: %sum = OpGroupIAdd %uint %uint_2 ExclusiveScan
; CHECK: OpStore %{{.*}} %sum Volatile|Aligned 4
; CHECK: OpImageQuerySizeLod %v2uint
define spir_func void @f(float %x, ptr addrspace(1) %image, ptr addrspace(1) %out) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %image, ptr %slot
  %size = call i32 @_Z20__spirv_SpecConstantii(i32 7, i32 3)
  %array = alloca float, i32 %size
  %rounded = call i8 @_Z34__spirv_ConvertFToU_Ruchar_sat_rtpf(float %x)
  %sum = call i32 @_Z17__spirv_GroupIAddiii(i32 2, i32 2, i32 %size)
  call void @_Z13__spirv_StorePiiii(ptr addrspace(1) %out, i32 %sum, i32 3, i32 4)
  %again = load ptr addrspace(1), ptr %slot
  %width = call i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1) %again)
  ret void
}

declare i32 @_Z20__spirv_SpecConstantii(i32, i32)
declare i8 @_Z34__spirv_ConvertFToU_Ruchar_sat_rtpf(float)
declare i32 @_Z17__spirv_GroupIAddiii(i32, i32, i32)
declare void @_Z13__spirv_StorePiiii(ptr addrspace(1), i32, i32, i32)
declare i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1))
