; A kernel says ContractionOff wherever a driver could fuse a product and a sum that LLVM may not.
; RUN: whorl convert %s --to spvasm -o - | FileCheck %s --implicit-check-not=ContractionOff
target triple = "spir64"

; CHECK: OpExecutionMode %lanes ContractionOff
define spir_kernel void @lanes(<2 x float> %x, ptr addrspace(1) %out) {
  %product = fmul <2 x float> %x, %x
  %lane = extractelement <2 x float> %product, i32 1
  %sum = fadd float %lane, 1.0
  store float %sum, ptr addrspace(1) %out
  ret void
}

; CHECK: OpExecutionMode %exact_product ContractionOff
define spir_kernel void @exact_product(float %x, i32 %n, ptr addrspace(1) %out) {
  %product = fmul float %x, %x
  %is_zero = icmp eq i32 %n, 0
  %chosen = select i1 %is_zero, float %product, float %x
  %sum = fadd contract float %chosen, 1.0
  store float %sum, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @free(float %x, i32 %n, ptr addrspace(1) %out) {
  %product = fmul contract float %x, %x
  %sum = fadd contract float %product, 1.0
  %number = sitofp i32 %n to float
  %total = fadd float %sum, %number
  store float %total, ptr addrspace(1) %out
  ret void
}
