// Views of memrefs, globals and affine indices, in a shader and in a kernel. The input is 0 to 11.
// REQUIRES: whorl-llvm
// RUN: whorl convert %s --target-env vulkan1.1 -o %t.spv
// RUN: whorl run %t.spv --groups 1 --check --in 0.0=i32:0,1,2,3,4,5,6,7,8,9,10,11 --zeros 0.1=96 --in 0.2=i32:1 --print 0.1:i32 | tr '\n' ' ' | FileCheck %s
// RUN: whorl convert %s --target-env opencl2.2 -o %t.spv
// RUN: whorl run %t.spv --groups 1 --local 1 --check --in 0=i32:0,1,2,3,4,5,6,7,8,9,10,11 --zeros 1=96 --scalar 2=u64:1 --print 1:i32 | tr '\n' ' ' | FileCheck %s
!out = memref<24xi32>
gpu.module @kernels {
  memref.global "private" constant @primes : memref<2x2xi32> = dense<[[2, 3], [5, 7]]>
  memref.global "private" constant @bytes : memref<5xi8> = dense<[1, 2, 3, -4, 5]>
  memref.global "private" @pool : memref<32xi8, 3> = uninitialized

  func.func private @put(%out: !out, %at: index, %x: index) {
    %word = index.casts %x : index to i32
    memref.store %word, %out[%at] : !out
    return
  }
  // It has several blocks, and takes a memref.
  func.func private @row(%m: memref<3x4xi32>, %i: index) -> i32 {
    %c0 = index.constant 0
    %is_first = index.cmp eq(%i, %c0)
    cf.cond_br %is_first, ^first, ^later
  ^first:
    %none = arith.constant -1 : i32
    return %none : i32
  ^later:
    %x = memref.load %m[%i, %c0] : memref<3x4xi32>
    return %x : i32
  }

  gpu.func @views(%in: memref<3x4xi32>, %out: !out, %one: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = index.constant 0
    %c1 = index.constant 1
    %c2 = index.constant 2
    %c3 = index.constant 3
    %c4 = index.constant 4
    %c5 = index.constant 5
    %c6 = index.constant 6
    %c8 = index.constant 8
    %c10 = index.constant 10
    %c11 = index.constant 11
    %c12 = index.constant 12
    %c13 = index.constant 13
    %c14 = index.constant 14
    %c15 = index.constant 15
    %c16 = index.constant 16
    %c17 = index.constant 17
    %c18 = index.constant 18
    %c19 = index.constant 19
    %c20 = index.constant 20
    %c21 = index.constant 21
    %c22 = index.constant 22
    %c23 = index.constant 23
    // CHECK: 9
    %column = memref.subview %in[0, %one] [3, 1] [1, 1] : memref<3x4xi32> to memref<3xi32, strided<[4], offset: ?>>
    %r0 = memref.load %column[%c2] : memref<3xi32, strided<[4], offset: ?>>
    memref.store %r0, %out[%c0] : !out
    // CHECK-SAME: 7
    %odd = memref.subview %in[%one, 1] [1, %c2] [1, %c2] : memref<3x4xi32> to memref<?xi32, strided<[?], offset: ?>>
    %r1 = memref.load %odd[%one] : memref<?xi32, strided<[?], offset: ?>>
    memref.store %r1, %out[%c1] : !out
    // CHECK-SAME: 2
    %r2 = memref.dim %odd, %c0 : memref<?xi32, strided<[?], offset: ?>>
    func.call @put(%out, %c2, %r2) : (!out, index, index) -> ()
    // CHECK-SAME: 6
    %turned = memref.transpose %in (i, j) -> (j, i) : memref<3x4xi32> to memref<4x3xi32, strided<[1, 4]>>
    %r3 = memref.load %turned[%c2, %one] : memref<4x3xi32, strided<[1, 4]>>
    memref.store %r3, %out[%c3] : !out
    // CHECK-SAME: 3
    %r4 = memref.dim %turned, %one : memref<4x3xi32, strided<[1, 4]>>
    func.call @put(%out, %c4, %r4) : (!out, index, index) -> ()
    // CHECK-SAME: 8
    %any = memref.cast %in : memref<3x4xi32> to memref<?x?xi32>
    %flat = memref.collapse_shape %any [[0, 1]] : memref<?x?xi32> into memref<?xi32>
    %halves = memref.expand_shape %flat [[0, 1]] output_shape [2, %c6] : memref<?xi32> into memref<2x?xi32>
    %r5 = memref.load %halves[%one, %c2] : memref<2x?xi32>
    memref.store %r5, %out[%c5] : !out
    // CHECK-SAME: 10
    %base, %offset, %size, %stride = memref.extract_strided_metadata %odd : memref<?xi32, strided<[?], offset: ?>> -> memref<i32>, index, index, index
    %anew = memref.reinterpret_cast %base to offset: [%offset], sizes: [2], strides: [5] : memref<i32> to memref<2xi32, strided<[5], offset: ?>>
    %r6 = memref.load %anew[%one] : memref<2xi32, strided<[5], offset: ?>>
    memref.store %r6, %out[%c6] : !out
    // CHECK-SAME: 1 5 9
    %three = memref.subview %out[7] [3] [1] : !out to memref<3xi32, strided<[1], offset: 7>>
    memref.copy %column, %three : memref<3xi32, strided<[4], offset: ?>> to memref<3xi32, strided<[1], offset: 7>>
    // CHECK-SAME: 5 -4
    %primes = memref.get_global @primes : memref<2x2xi32>
    %r10 = memref.load %primes[%one, %c0] : memref<2x2xi32>
    memref.store %r10, %out[%c10] : !out
    %bytes = memref.get_global @bytes : memref<5xi8>
    %byte = memref.load %bytes[%c3] : memref<5xi8>
    %r11 = arith.extsi %byte : i8 to i32
    memref.store %r11, %out[%c11] : !out
    // 2.0 as an f64 ends in the byte 0x40, and its upper word is 2.0 as an f32.
    // CHECK-SAME: 64 2
    %pool = memref.get_global @pool : memref<32xi8, 3>
    %doubles = memref.view %pool[%c8][] : memref<32xi8, 3> to memref<2xf64, 3>
    %floats = memref.view %pool[%c4][%c4] : memref<32xi8, 3> to memref<?xf32, 3>
    %two = arith.constant 2.0 : f64
    memref.store %two, %doubles[%c0] : memref<2xf64, 3>
    %again = memref.load %doubles[%c0] : memref<2xf64, 3>
    memref.store %again, %doubles[%c0] : memref<2xf64, 3>
    %top = memref.load %pool[%c15] : memref<32xi8, 3>
    %r12 = arith.extui %top : i8 to i32
    memref.store %r12, %out[%c12] : !out
    %upper = memref.load %floats[%c2] : memref<?xf32, 3>
    %r13 = arith.fptosi %upper : f32 to i32
    memref.store %r13, %out[%c13] : !out
    // CHECK-SAME: 4
    %r14 = func.call @row(%in, %one) : (memref<3x4xi32>, index) -> i32
    memref.store %r14, %out[%c14] : !out
    // CHECK-SAME: -3 2 -2 -2 -1
    %r15 = affine.apply affine_map<(i) -> ((i - 8) floordiv 3)>(%one)
    func.call @put(%out, %c15, %r15) : (!out, index, index) -> ()
    %r16 = affine.apply affine_map<()[s] -> ((-s * 7) mod 3)>()[%one]
    func.call @put(%out, %c16, %r16) : (!out, index, index) -> ()
    %r17 = affine.apply affine_map<(i) -> ((i - 8) ceildiv 3)>(%one)
    func.call @put(%out, %c17, %r17) : (!out, index, index) -> ()
    %r18 = affine.min affine_map<(i) -> ((i - 8) floordiv 4, 5)>(%one)
    func.call @put(%out, %c18, %r18) : (!out, index, index) -> ()
    %r19 = affine.max affine_map<(i) -> (-1, (-i) mod 4 - 9)>(%one)
    func.call @put(%out, %c19, %r19) : (!out, index, index) -> ()
    // CHECK-SAME: 1 2 3 15
    %r20, %r21, %r22 = affine.delinearize_index %c23 into (2, %c3, 4) : index, index, index
    func.call @put(%out, %c20, %r20) : (!out, index, index) -> ()
    func.call @put(%out, %c21, %r21) : (!out, index, index) -> ()
    func.call @put(%out, %c22, %r22) : (!out, index, index) -> ()
    %r23 = affine.linearize_index disjoint [%r20, %c0, %r22] by (%c3, 4) : index
    func.call @put(%out, %c23, %r23) : (!out, index, index) -> ()
    gpu.return
  }
}
