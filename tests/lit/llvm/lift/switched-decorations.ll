; A number after a decoration that has no operands turns it on or off.
; RUN: whorl convert %s --to spvasm -o - | FileCheck %s --implicit-check-not=Volatile
; CHECK: OpDecorate %p Restrict{{$}}
target triple = "spir64-unknown-unknown"
define spir_kernel void @k(ptr addrspace(1) %p) !spirv.ParameterDecorations !0 {
  ret void
}
!0 = !{!{!{i32 19, i32 1}, !{i32 21, i32 0}}}
