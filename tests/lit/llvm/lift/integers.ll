; Odd widths wrap and keep their sign, and memory is touched only where LLVM touches it.
; RUN: whorl convert %s --to spvasm -o - | FileCheck %s --check-prefix=TYPES
; TYPES-NOT: OpTypeInt {{(5|24|128) }}
; RUN: whorl convert %s -o %t.spv
; DEFINE: %{run} = whorl run %t.spv --groups 1 --local 1 --print 0:u32 --entry
target triple = "spir64"

; RUN: %{run} narrow --in 0=u32:20,0,0 | FileCheck %s --check-prefix=NARROW
; NARROW: 1 8 4294967290
define spir_kernel void @narrow(ptr addrspace(1) %io) {
  %word = load i32, ptr addrspace(1) %io
  %field = trunc i32 %word to i5
  %below = icmp slt i5 %field, -3
  %twice = add i5 %field, %field
  %half = sdiv i5 %field, 2
  %a = zext i1 %below to i32
  %b = zext i5 %twice to i32
  %c = sext i5 %half to i32
  %1 = insertvalue [3 x i32] poison, i32 %a, 0
  %2 = insertvalue [3 x i32] %1, i32 %b, 1
  %3 = insertvalue [3 x i32] %2, i32 %c, 2
  store [3 x i32] %3, ptr addrspace(1) %io
  ret void
}

; RUN: %{run} three_bytes --in 0=u32:0x01ffffff | FileCheck %s --check-prefix=BYTES
; BYTES: 16777216
define spir_kernel void @three_bytes(ptr addrspace(1) %io) {
  %old = load i24, ptr addrspace(1) %io
  %new = add i24 %old, 1
  store i24 %new, ptr addrspace(1) %io
  ret void
}

; RUN: %{run} wide --in 0=u32:0xffffffff,0xffffffff,0,0 | FileCheck %s --check-prefix=WIDE
; WIDE: 1 0 4294967294 4294967295
define spir_kernel void @wide(ptr addrspace(1) %io) {
  %x = load i128, ptr addrspace(1) %io, align 4
  %square = mul i128 %x, %x
  store i128 %square, ptr addrspace(1) %io, align 4
  ret void
}

; RUN: %{run} mask --in 0=u32:11,0,12,0,99 | FileCheck %s --check-prefix=MASK
; MASK: 21 0 12 0 99
define spir_kernel void @mask(ptr addrspace(1) %io) {
  %words = load <5 x i32>, ptr addrspace(1) %io, align 4
  %above = icmp sgt <5 x i32> %words, splat (i32 10)
  %bits = bitcast <5 x i1> %above to i5
  %mask = zext i5 %bits to i32
  store i32 %mask, ptr addrspace(1) %io
  ret void
}
