// The dialects of GPU pipelines are read in custom and in generic form, and printed so that MLIR reads the same ops.
// REQUIRES: mlir-opt
// RUN: mlir-opt --mlir-print-local-scope %s -o %t.expected
// RUN: whorl convert %s --to mlir -o - | mlir-opt --mlir-print-local-scope | diff - %t.expected
// RUN: mlir-opt --mlir-print-op-generic %s | whorl convert - --to mlir -o - | mlir-opt --mlir-print-local-scope | diff - %t.expected
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]> {alignment = 16 : i64}
  memref.global @shared : memref<2xf32, 3> = uninitialized
  gpu.func @ids(%m: memref<16x16xf16>) workgroup(%w: memref<4xf32, #gpu.address_space<workgroup>> {llvm.align = 16 : i64}) private(%p: memref<f32, #gpu.address_space<private>>) kernel {
    %0 = gpu.thread_id x upper_bound 8
    %1 = gpu.lane_id upper_bound 8
    %2 = gpu.subgroup_id upper_bound 4 : index
    %i = arith.constant 1 : i32
    %s, %ok = gpu.shuffle idx %i, %i, %i : i32
    %r, %ok2 = gpu.rotate %i, 1, 8 : i32
    %b = gpu.subgroup_broadcast %i, specific_lane %i : i32
    %b2 = gpu.subgroup_broadcast %i, first_active_lane : i32
    %3 = gpu.subgroup_reduce maxsi %i uniform cluster(size = 4, stride = 2) : (i32) -> i32
    %4 = gpu.all_reduce %i uniform {
    ^bb0(%x: i32, %y: i32):
      gpu.yield %x : i32
    } : (i32) -> i32
    gpu.printf "%d", %i : i32
    gpu.barrier
    %a = gpu.subgroup_mma_load_matrix %m[%0, %0] {leadDimension = 16 : index, transpose} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
    %h = arith.constant 1.0 : f16
    %bb = gpu.subgroup_mma_constant_matrix %h : !gpu.mma_matrix<16x16xf16, "BOp">
    %c = gpu.subgroup_mma_constant_matrix %h : !gpu.mma_matrix<16x16xf16, "COp">
    %d = gpu.subgroup_mma_compute %a, %bb, %c : !gpu.mma_matrix<16x16xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf16, "COp">
    %e = gpu.subgroup_mma_elementwise addf %d, %d : (!gpu.mma_matrix<16x16xf16, "COp">, !gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp">
    %f = gpu.subgroup_mma_extract_thread_local %e[%0] : !gpu.mma_matrix<16x16xf16, "COp"> -> f16
    %g = gpu.subgroup_mma_insert_thread_local %f, %e[%0] : f16, !gpu.mma_matrix<16x16xf16, "COp"> -> !gpu.mma_matrix<16x16xf16, "COp">
    gpu.subgroup_mma_store_matrix %g, %m[%0, %0] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16xf16, "COp">, memref<16x16xf16>
    gpu.return
  }
  func.func @memrefs(%m: memref<4x?xf32>, %i: index, %x: f32, %bytes: memref<64xi8>) {
    %0 = memref.alloca(%i) {alignment = 8 : i64} : memref<?xf32>
    %1 = memref.subview %m[%i, 1] [1, %i] [1, 2] : memref<4x?xf32> to memref<?xf32, strided<[2], offset: ?>>
    %2 = memref.reinterpret_cast %m to offset: [%i], sizes: [4], strides: [3] : memref<4x?xf32> to memref<4xf32, strided<[3], offset: ?>>
    %3 = memref.collapse_shape %m [[0, 1]] : memref<4x?xf32> into memref<?xf32>
    %4 = memref.expand_shape %3 [[0, 1]] output_shape [2, %i] : memref<?xf32> into memref<2x?xf32>
    %5 = memref.transpose %m (a, b) -> (b, a) : memref<4x?xf32> to memref<?x4xf32, strided<[1, ?]>>
    %6 = memref.view %bytes[%i][%i] : memref<64xi8> to memref<?xf32>
    %7 = memref.dim %m, %i : memref<4x?xf32>
    %8 = memref.rank %m : memref<4x?xf32>
    memref.copy %3, %0 : memref<?xf32> to memref<?xf32>
    %9 = memref.assume_alignment %m, 16 : memref<4x?xf32>
    %10:6 = memref.extract_strided_metadata %m : memref<4x?xf32> -> memref<f32>, index, index, index, index, index
    %11 = memref.get_global @table : memref<2xf32>
    %12 = memref.atomic_rmw mulf %x, %m[%i, %i] : (f32, memref<4x?xf32>) -> f32
    %13 = memref.atomic_rmw maxnumf %x, %m[%i, %i] : (f32, memref<4x?xf32>) -> f32
    %14 = memref.generic_atomic_rmw %m[%i, %i] : memref<4x?xf32> {
    ^bb0(%old: f32):
      memref.atomic_yield %old : f32
    }
    %16 = affine.apply affine_map<(d0)[s0] -> (-d0 floordiv 2 + (s0 - 1) * 3 mod 4)>(%i)[%i]
    %17 = affine.min affine_map<()[s0] -> (s0 ceildiv 2, 4)>()[%i]
    %18:3 = affine.delinearize_index %i into (2, %i, 4) : index, index, index
    %20 = index.cmp sge(%i, %i)
    %21 = index.constant -3
    %22 = index.bool.constant true
    %23 = ub.poison : f32
    %24 = ub.poison <#ub.poison> : f32
    return
  }
  func.func @vectors(%m: memref<4x?xf32>, %i: index, %x: f32, %v: vector<4xf32>, %w: vector<2x4xf32>, %k: vector<4xi1>, %n: vector<4xi32>) {
    %0 = vector.extract %w[%i, 1] : f32 from vector<2x4xf32>
    %1 = vector.insert %v, %w[1] : vector<4xf32> into vector<2x4xf32>
    %2 = vector.shuffle %v, %v [0, -1] : vector<4xf32>, vector<4xf32>
    %3 = vector.transpose %w, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
    %4 = vector.reduction <maximumf>, %v, %x fastmath<nnan> : vector<4xf32> into f32
    %5 = vector.multi_reduction <add>, %w, %v [0] : vector<2x4xf32> to vector<4xf32>
    %6 = vector.outerproduct %2, %v, %w {kind = #vector.kind<minnumf>} : vector<2xf32>, vector<4xf32>
    %7 = vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
    %8:2 = vector.scan <add>, %w, %v {inclusive = true, reduction_dim = 0 : i64} : vector<2x4xf32>, vector<4xf32>
    %9 = vector.transfer_read %m[%i, %i], %x, %k : memref<4x?xf32>, vector<4xf32>
    vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(a, b) -> (a)>} : vector<4xf32>, memref<4x?xf32>
    %10 = vector.maskedload %m[%i, %i], %k, %v : memref<4x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.maskedstore %m[%i, %i], %k, %v : memref<4x?xf32>, vector<4xi1>, vector<4xf32>
    %11 = vector.gather %m[%i, %i] [%n], %k, %v : memref<4x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.scatter %m[%i, %i] [%n], %k, %v : memref<4x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
    %12 = vector.expandload %m[%i, %i], %k, %v : memref<4x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.compressstore %m[%i, %i], %k, %v : memref<4x?xf32>, vector<4xi1>, vector<4xf32>
    %13 = vector.create_mask %i, %i : vector<2x4xi1>
    %14 = vector.constant_mask [1, 2] : vector<2x4xi1>
    %15 = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
    %16 = vector.mask %k, %v { vector.transfer_read %m[%i, %i], %x : memref<4x?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
    %17 = vector.extract_strided_slice %w {offsets = [1], sizes = [1], strides = [1]} : vector<2x4xf32> to vector<1x4xf32>
    return
  }
}
