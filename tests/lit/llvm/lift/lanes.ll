; The vectorizers' intrinsics on lanes.
; RUN: whorl run %s --groups 1 --local 1 --in 0=i32:0,0,3,4,5,6,0,8 --zeros 1=160 --print 1:i32 | FileCheck %s
; CHECK: 4 3 0 0  5 6 0 8  0 0 5 6  0 5 0 6  0 4 6 8  0 3 4 5  4 5 6 0  0 1 2 3  1 0 0 0  2 4 8 5{{$}}
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %all = load <8 x i32>, ptr addrspace(1) %in, align 4
  %low = call <4 x i32> @llvm.vector.extract(<8 x i32> %all, i64 0)
  %high = call <4 x i32> @llvm.vector.extract(<8 x i32> %all, i64 4)
  %reversed = call <4 x i32> @llvm.vector.reverse(<4 x i32> %low)
  %front = call <2 x i32> @llvm.vector.extract(<8 x i32> %all, i64 0)
  %middle = call <2 x i32> @llvm.vector.extract(<8 x i32> %all, i64 4)
  %inserted = call <4 x i32> @llvm.vector.insert(<4 x i32> %low, <2 x i32> %middle, i64 2)
  %mixed = call <4 x i32> @llvm.vector.interleave2(<2 x i32> %front, <2 x i32> %middle)
  %apart = call {<4 x i32>, <4 x i32>} @llvm.vector.deinterleave2(<8 x i32> %all)
  %odd = extractvalue {<4 x i32>, <4 x i32>} %apart, 1
  %left = call <4 x i32> @llvm.vector.splice.left(<4 x i32> %low, <4 x i32> %high, i32 1)
  %right = call <4 x i32> @llvm.vector.splice.right(<4 x i32> %low, <4 x i32> %high, i32 1)
  %steps = call <4 x i32> @llvm.stepvector()
  %three = extractelement <8 x i32> %all, i32 2
  %near_end = sub i32 1, %three
  %active = call <4 x i1> @llvm.get.active.lane.mask(i32 %near_end, i32 -1)
  %flags = zext <4 x i1> %active to <4 x i32>

  %first = call i32 @llvm.experimental.cttz.elts(<8 x i32> %all, i1 false)
  %none = icmp ugt <4 x i32> %low, splat (i32 9)
  %length = call i32 @llvm.experimental.cttz.elts(<4 x i1> %none, i1 false)
  %partial = call <4 x i32> @llvm.vector.partial.reduce.add(<4 x i32> zeroinitializer, <8 x i32> %all)
  %total = call i32 @llvm.vector.reduce.add(<4 x i32> %partial)
  %rest = sub i32 %total, 18
  %last = call i32 @llvm.experimental.vector.extract.last.active(<4 x i32> %high, <4 x i1> %active, i32 9)
  %s0 = insertelement <4 x i32> poison, i32 %first, i32 0
  %s1 = insertelement <4 x i32> %s0, i32 %length, i32 1
  %s2 = insertelement <4 x i32> %s1, i32 %rest, i32 2
  %scalars = insertelement <4 x i32> %s2, i32 %last, i32 3

  %r0 = insertvalue [10 x <4 x i32>] poison, <4 x i32> %reversed, 0
  %r1 = insertvalue [10 x <4 x i32>] %r0, <4 x i32> %high, 1
  %r2 = insertvalue [10 x <4 x i32>] %r1, <4 x i32> %inserted, 2
  %r3 = insertvalue [10 x <4 x i32>] %r2, <4 x i32> %mixed, 3
  %r4 = insertvalue [10 x <4 x i32>] %r3, <4 x i32> %odd, 4
  %r5 = insertvalue [10 x <4 x i32>] %r4, <4 x i32> %left, 5
  %r6 = insertvalue [10 x <4 x i32>] %r5, <4 x i32> %right, 6
  %r7 = insertvalue [10 x <4 x i32>] %r6, <4 x i32> %steps, 7
  %r8 = insertvalue [10 x <4 x i32>] %r7, <4 x i32> %flags, 8
  %r9 = insertvalue [10 x <4 x i32>] %r8, <4 x i32> %scalars, 9
  store [10 x <4 x i32>] %r9, ptr addrspace(1) %out, align 4
  ret void
}
