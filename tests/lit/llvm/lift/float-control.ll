; A rounding mode that would be lost is refused.
; RUN: not whorl convert %s -o %t.spv 2>&1 | FileCheck %s
; CHECK: error: @toward_zero: whorl cannot keep the mode of floats

target triple = "spir64"

define spir_kernel void @nearest() "VCFloatControl"="0" {
  ret void
}

define spir_kernel void @toward_zero() "VCFloatControl"="48" {
  ret void
}
