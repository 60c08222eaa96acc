// subgroup_mma ops become cooperative matrices, which need Vulkan's memory model.
// RUN: whorl convert %s --target-env vulkan1.3 --to spvasm -o - | FileCheck %s
// CHECK: OpMemoryModel Logical Vulkan
!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">
gpu.module @kernels {
  // CHECK: OpCooperativeMatrixLoadKHR {{.*}}_0 {{.*}}_32 NonPrivatePointer
  // CHECK: OpCooperativeMatrixLoadKHR {{.*}}_1 {{.*}}_32 NonPrivatePointer
  // CHECK: OpCooperativeMatrixMulAddKHR
  // CHECK: OpFAdd
  // CHECK: OpCompositeExtract {{.*}} 1
  // CHECK: OpCompositeInsert {{.*}} 0
  // CHECK: OpCooperativeMatrixStoreKHR
  gpu.func @halves(%in: memref<32x32xf16>, %out: memref<16x16xf32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = index.constant 0
    %c1 = index.constant 1
    %zero = arith.constant 0.0 : f32
    %start = gpu.subgroup_mma_constant_matrix %zero : !c
    %end = index.constant 32
    %step = index.constant 16
    %sum = scf.for %k = %c0 to %end step %step iter_args(%c = %start) -> !c {
      %a = gpu.subgroup_mma_load_matrix %in[%c0, %k] {leadDimension = 32 : index} : memref<32x32xf16> -> !a
      %b = gpu.subgroup_mma_load_matrix %in[%c0, %k] {leadDimension = 32 : index, transpose} : memref<32x32xf16> -> !b
      %next = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
      scf.yield %next : !c
    }
    %twice = gpu.subgroup_mma_elementwise addf %sum, %sum : (!c, !c) -> !c
    %x = gpu.subgroup_mma_extract_thread_local %twice[%c1] : !c -> f32
    %result = gpu.subgroup_mma_insert_thread_local %x, %twice[%c0] : f32, !c -> !c
    gpu.subgroup_mma_store_matrix %result, %out[%c0, %c0] {leadDimension = 16 : index} : !c, memref<16x16xf32>
    gpu.barrier
    gpu.return
  }

  // CHECK: OpCooperativeMatrixMulAddKHR {{.*}} MatrixASignedComponentsKHR|MatrixCSignedComponentsKHR|MatrixResultSignedComponentsKHR
  gpu.func @bytes(%x: memref<16x16xi8>, %sums: memref<16x16xi32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = index.constant 0
    %a = gpu.subgroup_mma_load_matrix %x[%c0, %c0] {leadDimension = 16 : index} : memref<16x16xi8> -> !gpu.mma_matrix<16x16xsi8, "AOp">
    %b = gpu.subgroup_mma_load_matrix %x[%c0, %c0] {leadDimension = 16 : index} : memref<16x16xi8> -> !gpu.mma_matrix<16x16xui8, "BOp">
    %c = gpu.subgroup_mma_load_matrix %sums[%c0, %c0] {leadDimension = 16 : index} : memref<16x16xi32> -> !gpu.mma_matrix<16x16xi32, "COp">
    %d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<16x16xsi8, "AOp">, !gpu.mma_matrix<16x16xui8, "BOp"> -> !gpu.mma_matrix<16x16xi32, "COp">
    gpu.subgroup_mma_store_matrix %d, %sums[%c0, %c0] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16xi32, "COp">, memref<16x16xi32>
    gpu.return
  }
}
