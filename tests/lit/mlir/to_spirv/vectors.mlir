// Vectors of any rank, in a shader and in a kernel. Each kernel appends rows of numbers to its buffer.
// REQUIRES: whorl-llvm
// RUN: whorl convert %s --target-env vulkan1.1 -o %t.shader.spv
// RUN: whorl convert %s --target-env opencl2.2 -o %t.kernel.spv
// DEFINE: %{entry} = none
// DEFINE: %{run} = \
// DEFINE:   whorl run %t.shader.spv --entry %{entry} --groups 1 --check --zeros 0.0=384 --print 0.0:i32 | tr '\n' ' ' | FileCheck %s --check-prefix=%{entry} && \
// DEFINE:   whorl run %t.kernel.spv --entry %{entry} --groups 1 --local 1 --check --zeros 0=384 --print 0:i32 | tr '\n' ' ' | FileCheck %s --check-prefix=%{entry}
// REDEFINE: %{entry} = moves
// RUN: %{run}
// REDEFINE: %{entry} = sums
// RUN: %{run}
// REDEFINE: %{entry} = memory
// RUN: %{run}
!rows = memref<12x8xi32>
gpu.module @kernels {
  func.func private @put(%out: !rows, %row: index, %v: vector<8xi32>) {
    %c0 = index.constant 0
    vector.store %v, %out[%row, %c0] : !rows, vector<8xi32>
    return
  }
  func.func private @put2(%out: !rows, %row: index, %v: vector<2x4xi32>) {
    %flat = vector.shape_cast %v : vector<2x4xi32> to vector<8xi32>
    func.call @put(%out, %row, %flat) : (!rows, index, vector<8xi32>) -> ()
    return
  }
  // 1 to 8, which the conversion cannot fold.
  func.func private @numbers() -> (vector<2x4xi32>, index) {
    %zero = gpu.thread_id x
    %c1 = index.constant 1
    %one = index.add %zero, %c1
    %ones = vector.broadcast %one : index to vector<8xindex>
    %steps = vector.step : vector<8xindex>
    %sum = arith.addi %steps, %ones : vector<8xindex>
    %flat = arith.index_cast %sum : vector<8xindex> to vector<8xi32>
    %v = vector.shape_cast %flat : vector<8xi32> to vector<2x4xi32>
    return %v, %one : vector<2x4xi32>, index
  }

  gpu.func @moves(%out: !rows) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = index.constant 0
    %c1 = index.constant 1
    %c2 = index.constant 2
    %c3 = index.constant 3
    %c4 = index.constant 4
    %c5 = index.constant 5
    %c6 = index.constant 6
    %c7 = index.constant 7
    %c8 = index.constant 8
    %v, %one = func.call @numbers() : () -> (vector<2x4xi32>, index)
    %first = vector.extract %v[0] : vector<4xi32> from vector<2x4xi32>
    %second = vector.extract %v[%one] : vector<4xi32> from vector<2x4xi32>
    // moves: 1 5 2 6 3 7 4 8
    %t = vector.transpose %v, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
    %r0 = vector.shape_cast %t : vector<4x2xi32> to vector<8xi32>
    func.call @put(%out, %c0, %r0) : (!rows, index, vector<8xi32>) -> ()
    // moves-SAME: 5 1 6 2 7 3 8 4
    %r1 = vector.interleave %second, %first : vector<4xi32> -> vector<8xi32>
    func.call @put(%out, %c1, %r1) : (!rows, index, vector<8xi32>) -> ()
    // moves-SAME: 1 2 3 4 8 7 6 5
    %even, %odd = vector.deinterleave %r1 : vector<8xi32> -> vector<4xi32>
    %r2 = vector.shuffle %odd, %even [0, 1, 2, 3, 7, 6, 5, 4] : vector<4xi32>, vector<4xi32>
    func.call @put(%out, %c2, %r2) : (!rows, index, vector<8xi32>) -> ()
    // moves-SAME: 1 2 3 4 5 6 2 3
    %slice = vector.extract_strided_slice %v {offsets = [0, 1], sizes = [1, 2], strides = [1, 1]} : vector<2x4xi32> to vector<1x2xi32>
    %pair = vector.shape_cast %slice : vector<1x2xi32> to vector<2xi32>
    %r3 = vector.insert_strided_slice %pair, %v {offsets = [1, 2], strides = [1]} : vector<2xi32> into vector<2x4xi32>
    func.call @put2(%out, %c3, %r3) : (!rows, index, vector<2x4xi32>) -> ()
    // moves-SAME: 1 2 3 4 5 6 6 8
    %six = vector.extract %second[%one] : i32 from vector<4xi32>
    %r4 = vector.insert %six, %v[%one, 2] : i32 into vector<2x4xi32>
    func.call @put2(%out, %c4, %r4) : (!rows, index, vector<2x4xi32>) -> ()
    // moves-SAME: 1 6 3 4 1 6 3 4
    %changed = vector.insert %six, %first[%one] : i32 into vector<4xi32>
    %r5 = vector.broadcast %changed : vector<4xi32> to vector<2x4xi32>
    func.call @put2(%out, %c5, %r5) : (!rows, index, vector<2x4xi32>) -> ()
    // moves-SAME: 1 0 2 0 131073 262147 0 6
    %e:4 = vector.to_elements %first : vector<4xi32>
    %low = vector.from_elements %e#0, %e#1 : vector<2xi32>
    %halves = vector.bitcast %low : vector<2xi32> to vector<4xi16>
    %wide = arith.extui %halves : vector<4xi16> to vector<4xi32>
    %short = arith.trunci %first : vector<4xi32> to vector<4xi16>
    %words = vector.bitcast %short : vector<4xi16> to vector<2xi32>
    %zeros = arith.constant dense<0> : vector<2xi32>
    %tail = vector.insert %six, %zeros[1] : i32 into vector<2xi32>
    %rest = vector.shuffle %words, %tail [0, 1, 2, 3] : vector<2xi32>, vector<2xi32>
    %r6 = vector.shuffle %wide, %rest [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xi32>, vector<4xi32>
    func.call @put(%out, %c6, %r6) : (!rows, index, vector<8xi32>) -> ()
    // moves-SAME: 1 2 3 0 0 0 0 0
    %none = arith.constant dense<0> : vector<2x4xi32>
    %mask = vector.create_mask %one, %c3 : vector<2x4xi1>
    %r7 = arith.select %mask, %v, %none : vector<2x4xi1>, vector<2x4xi32>
    func.call @put2(%out, %c7, %r7) : (!rows, index, vector<2x4xi32>) -> ()
    // moves-SAME: 4 8 12 16 20 24 28 32
    %r8 = scf.for %i = %c0 to %c2 step %c1 iter_args(%sum = %v) -> vector<2x4xi32> {
      %twice = arith.addi %sum, %sum : vector<2x4xi32>
      scf.yield %twice : vector<2x4xi32>
    }
    func.call @put2(%out, %c8, %r8) : (!rows, index, vector<2x4xi32>) -> ()
    gpu.return
  }

  gpu.func @sums(%out: !rows) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = index.constant 0
    %c1 = index.constant 1
    %c2 = index.constant 2
    %c3 = index.constant 3
    %v, %one = func.call @numbers() : () -> (vector<2x4xi32>, index)
    %first = vector.extract %v[0] : vector<4xi32> from vector<2x4xi32>
    %pair = arith.constant dense<[10, 100]> : vector<2xi32>
    // sums: 11 22 33 44 105 206 307 408
    %r0 = vector.outerproduct %pair, %first, %v : vector<2xi32>, vector<4xi32>
    func.call @put2(%out, %c0, %r0) : (!rows, index, vector<2x4xi32>) -> ()
    // sums-SAME: 1 3 6 10 5 11 18 26
    %r1, %last = vector.scan <add>, %v, %pair {inclusive = true, reduction_dim = 1 : i64} : vector<2x4xi32>, vector<2xi32>
    func.call @put2(%out, %c1, %r1) : (!rows, index, vector<2x4xi32>) -> ()
    // sums-SAME: 10 11 13 16 100 105 111 118
    %r2, %unused = vector.scan <add>, %v, %pair {inclusive = false, reduction_dim = 1 : i64} : vector<2x4xi32>, vector<2xi32>
    func.call @put2(%out, %c2, %r2) : (!rows, index, vector<2x4xi32>) -> ()
    // sums-SAME: 240 168000 40 170 10 26 6 2
    %products = vector.multi_reduction <mul>, %v, %pair [1] : vector<2x4xi32> to vector<2xi32>
    %bytes = arith.trunci %v : vector<2x4xi32> to vector<2x4xi8>
    %row = arith.trunci %first : vector<4xi32> to vector<4xi8>
    %dots = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
                             iterator_types = ["parallel", "reduction"]} %bytes, %row, %pair : vector<2x4xi8>, vector<4xi8> into vector<2xi32>
    %three = vector.constant_mask [3] : vector<4xi1>
    %some = vector.mask %three { vector.reduction <add>, %first : vector<4xi32> into i32 } : vector<4xi1> -> i32
    %two = vector.create_mask %c2 : vector<4xi1>
    %floats = arith.sitofp %first : vector<4xi32> to vector<4xf32>
    %most = vector.mask %two { vector.reduction <maximumf>, %floats : vector<4xf32> into f32 } : vector<4xi1> -> f32
    %whole = arith.fptosi %most : f32 to i32
    %both = vector.from_elements %some, %whole : vector<2xi32>
    %a = vector.shuffle %products, %dots [0, 1, 2, 3] : vector<2xi32>, vector<2xi32>
    %b = vector.shuffle %last, %both [0, 1, 2, 3] : vector<2xi32>, vector<2xi32>
    %r3 = vector.shuffle %a, %b [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xi32>, vector<4xi32>
    func.call @put(%out, %c3, %r3) : (!rows, index, vector<8xi32>) -> ()
    gpu.return
  }

  gpu.func @memory(%out: !rows) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = index.constant 0
    %c1 = index.constant 1
    %c2 = index.constant 2
    %c3 = index.constant 3
    %c4 = index.constant 4
    %c5 = index.constant 5
    %c6 = index.constant 6
    %c7 = index.constant 7
    %c8 = index.constant 8
    %c9 = index.constant 9
    %c10 = index.constant 10
    %v, %one = func.call @numbers() : () -> (vector<2x4xi32>, index)
    %tile = memref.alloca() : memref<2x4xi32>
    vector.transfer_write %v, %tile[%c0, %c0] {in_bounds = [true, true]} : vector<2x4xi32>, memref<2x4xi32>
    %pad = arith.constant -1 : i32
    %pads = vector.broadcast %pad : i32 to vector<8xi32>
    // memory: 6 7 8 -1 -1 -1 -1 -1
    %r0 = vector.transfer_read %tile[%one, %one], %pad : memref<2x4xi32>, vector<2x4xi32>
    func.call @put2(%out, %c0, %r0) : (!rows, index, vector<2x4xi32>) -> ()
    // memory-SAME: 2 2 2 2 6 6 6 6
    %r1 = vector.transfer_read %tile[%c0, %one], %pad {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<2x4xi32>, vector<2x4xi32>
    func.call @put2(%out, %c1, %r1) : (!rows, index, vector<2x4xi32>) -> ()
    // The mask has the memref's order of dimensions.
    // memory-SAME: 1 -1 2 -1 3 -1 -1 -1
    %corner = vector.create_mask %one, %c3 : vector<2x4xi1>
    %turned = vector.transfer_read %tile[%c0, %c0], %pad, %corner {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<2x4xi32>, vector<4x2xi32>
    %r2 = vector.shape_cast %turned : vector<4x2xi32> to vector<8xi32>
    func.call @put(%out, %c2, %r2) : (!rows, index, vector<8xi32>) -> ()
    // memory-SAME: -1 2 -1 4 5 -1 -1 -1
    %flat = memref.collapse_shape %tile [[0, 1]] : memref<2x4xi32> into memref<8xi32>
    %mask = arith.constant dense<[false, true, false, true, true, false, false, false]> : vector<8xi1>
    %r3 = vector.maskedload %flat[%c0], %mask, %pads : memref<8xi32>, vector<8xi1>, vector<8xi32> into vector<8xi32>
    func.call @put(%out, %c3, %r3) : (!rows, index, vector<8xi32>) -> ()
    // memory-SAME: -1 2 -1 3 4 -1 -1 -1
    %r4 = vector.expandload %flat[%one], %mask, %pads : memref<8xi32>, vector<8xi1>, vector<8xi32> into vector<8xi32>
    func.call @put(%out, %c4, %r4) : (!rows, index, vector<8xi32>) -> ()
    // memory-SAME: -1 8 -1 6 5 -1 -1 -1
    %back = arith.constant dense<[7, 6, 5, 4, 3, 2, 1, 0]> : vector<8xi8>
    %r5 = vector.gather %flat[%one][%back], %mask, %pads : memref<8xi32>, vector<8xi8>, vector<8xi1>, vector<8xi32> into vector<8xi32>
    func.call @put(%out, %c5, %r5) : (!rows, index, vector<8xi32>) -> ()
    %all = vector.load %flat[%c0] : memref<8xi32>, vector<8xi32>
    // memory-SAME: 0 2 0 4 5 0 0 0
    vector.maskedstore %out[%c6, %c0], %mask, %all : !rows, vector<8xi1>, vector<8xi32>
    // memory-SAME: 2 4 5 0 0 0 0 0
    vector.compressstore %out[%c7, %c0], %mask, %all : !rows, vector<8xi1>, vector<8xi32>
    // memory-SAME: 0 0 0 5 4 0 2 0
    vector.scatter %out[%c8, %c0][%back], %mask, %all : !rows, vector<8xi8>, vector<8xi1>, vector<8xi32>
    // memory-SAME: 0 0 0 0 0 0 1 2
    vector.transfer_write %all, %out[%c9, %c6] : vector<8xi32>, !rows
    // memory-SAME: 1 2 3 0 6 7 8 -1
    %whole = vector.type_cast %tile : memref<2x4xi32> to memref<vector<2x4xi32>>
    %again = memref.load %whole[] : memref<vector<2x4xi32>>
    %quads = memref.alloca() : memref<2xvector<4xi32>>
    %spill = memref.alloca() : memref<vector<2x4xi32>>
    memref.store %again, %spill[] : memref<vector<2x4xi32>>
    %lines = vector.type_cast %spill : memref<vector<2x4xi32>> to memref<2xvector<4xi32>>
    %top = memref.load %lines[%c0] : memref<2xvector<4xi32>>
    %three = vector.create_mask %c3 : vector<4xi1>
    %zeros = arith.constant dense<0> : vector<4xi32>
    %cut = vector.mask %three, %zeros { vector.transfer_read %flat[%c0], %pad : memref<8xi32>, vector<4xi32> } : vector<4xi1> -> vector<4xi32>
    %least = arith.minsi %top, %cut : vector<4xi32>
    memref.store %least, %quads[%c0] : memref<2xvector<4xi32>>
    %bottom = vector.extract %r0[0] : vector<4xi32> from vector<2x4xi32>
    vector.store %bottom, %quads[%one] : memref<2xvector<4xi32>>, vector<4xi32>
    %r10 = vector.transfer_read %quads[%c0], %zeros : memref<2xvector<4xi32>>, vector<2x4xi32>
    func.call @put2(%out, %c10, %r10) : (!rows, index, vector<2x4xi32>) -> ()
    gpu.return
  }
}
