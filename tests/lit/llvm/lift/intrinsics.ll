; Intrinsics on floats and memory, and atomics that SPIR-V lacks, keep their meaning at the edges.
; RUN: whorl convert %s -o %t.spv
; DEFINE: %{run} = whorl run %t.spv --groups 1 --local 1 --print 0:u32 --entry
target triple = "spir64"

; The minimum of +0 and -0 is -0, and that of a NaN and 1 is a NaN.
; RUN: %{run} minimum --in 0=u32:0,0x7fc00000,0x80000000,0x3f800000 | FileCheck %s --check-prefix=MINIMUM
; MINIMUM: 2147483648 2143289344
define spir_kernel void @minimum(ptr addrspace(1) %io) {
  %second = getelementptr i8, ptr addrspace(1) %io, i64 8
  %x = load <2 x float>, ptr addrspace(1) %io
  %y = load <2 x float>, ptr addrspace(1) %second
  %least = call <2 x float> @llvm.minimum(<2 x float> %x, <2 x float> %y)
  store <2 x float> %least, ptr addrspace(1) %io
  ret void
}

; Is it a negative infinity, a positive subnormal or a signalling NaN?
; RUN: %{run} classes --in 0=u32:0xff800000,1,0xff800001,0x7fc00000 | FileCheck %s --check-prefix=CLASSES
; CLASSES: 1 1 1 0
define spir_kernel void @classes(ptr addrspace(1) %io) {
  %x = load <4 x float>, ptr addrspace(1) %io
  %is = call <4 x i1> @llvm.is.fpclass(<4 x float> %x, i32 133)
  %flags = zext <4 x i1> %is to <4 x i32>
  store <4 x i32> %flags, ptr addrspace(1) %io
  ret void
}

; RUN: %{run} parts --in 0=f32:12,0 | FileCheck %s --check-prefix=PARTS
; PARTS: 1061158912 4
define spir_kernel void @parts(ptr addrspace(1) %io) {
  %x = load float, ptr addrspace(1) %io
  %both = call {float, i32} @llvm.frexp.f32.i32(float %x)
  store {float, i32} %both, ptr addrspace(1) %io
  ret void
}

; RUN: %{run} move --in 0=u32:1,2,3,4,5 | FileCheck %s --check-prefix=MOVE
; MOVE: 1 1 2 3 16843009
define spir_kernel void @move(ptr addrspace(1) %io) {
  %next = getelementptr i32, ptr addrspace(1) %io, i64 1
  %last = getelementptr i32, ptr addrspace(1) %io, i64 4
  call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) %next, ptr addrspace(1) %io, i64 12, i1 false)
  call void @llvm.memset.p1.i64(ptr addrspace(1) %last, i8 1, i64 4, i1 false)
  ret void
}

; RUN: %{run} masked --in 0=u32:1,2,3,4 | FileCheck %s --check-prefix=MASKED
; MASKED: 2 10 3 10
define spir_kernel void @masked(ptr addrspace(1) %io) {
  %x = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) %io, <4 x i1> <i1 1, i1 0, i1 1, i1 0>, <4 x i32> splat (i32 9))
  %y = add <4 x i32> %x, splat (i32 1)
  call void @llvm.masked.store.v4i32.p1(<4 x i32> %y, ptr addrspace(1) %io, <4 x i1> <i1 1, i1 1, i1 0, i1 1>)
  ret void
}

; RUN: %{run} updates --in 0=u32:6,0,0x3f800000 | FileCheck %s --check-prefix=UPDATES
; UPDATES: 4294967293 5 1077936128
define spir_kernel void @updates(ptr addrspace(1) %io) {
  %second = getelementptr i32, ptr addrspace(1) %io, i64 1
  %third = getelementptr i32, ptr addrspace(1) %io, i64 2
  atomicrmw nand ptr addrspace(1) %io, i32 3 monotonic
  atomicrmw udec_wrap ptr addrspace(1) %second, i32 5 syncscope("workgroup") acq_rel
  atomicrmw fadd ptr addrspace(1) %third, float 2.0 seq_cst
  ret void
}

; With its extension, the last is one instruction.
; RUN: whorl convert %s --to spvasm -o - | FileCheck %s --check-prefix=LOOP
; LOOP-NOT: OpAtomicFAddEXT
; RUN: whorl convert %s --spirv-ext=+SPV_EXT_shader_atomic_float_add --spirv-ext=+SPV_KHR_abort --to spvasm -o - \
; RUN:   | FileCheck %s --check-prefix=DIRECT
; DIRECT: OpAtomicFAddEXT %float %{{.*}} %uint_0 %uint_784 %float_2
