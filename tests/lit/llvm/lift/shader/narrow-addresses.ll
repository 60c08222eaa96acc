; A buffer reference has 64 bits, so a data layout with narrower pointers would misplace whatever holds one.
; RUN: not whorl convert %s -o %t.spv 2>&1 | FileCheck %s
; CHECK: narrow-addresses.ll: error: a PhysicalStorageBuffer pointer has 64 bits, but the target gives it 32
target datalayout = "e-p:32:32"
target triple = "spirv-unknown-vulkan"

define spir_func i32 @second(ptr addrspace(5349) %first) {
  %next = getelementptr i32, ptr addrspace(5349) %first, i32 1
  %value = load i32, ptr addrspace(5349) %next, align 4
  ret i32 %value
}
