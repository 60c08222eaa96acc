// The example of docs/mlir-gpu.md, and the same op through affine loops.
// REQUIRES: mlir-opt, whorl-llvm
// DEFINE: %{outline} = --canonicalize --gpu-launch-sink-index-computations --gpu-kernel-outlining
// DEFINE: %{buffers} = --in 0.0=f32:1,2,3,4,5,6 --in 0.1=f32:1,0,0,1,1,1 --zeros 0.2=16 --print 0.2:f32
// RUN: mlir-opt %s -o %t.mlir --convert-linalg-to-parallel-loops --gpu-map-parallel-loops --convert-parallel-loops-to-gpu %{outline}
// RUN: whorl convert %t.mlir --target-env vulkan1.1 -o %t.spv
// RUN: whorl run %t.spv --groups 2,2 %{buffers} | FileCheck %s
// RUN: whorl convert %t.mlir --legalize --to mlir -o - | mlir-opt | whorl run - --groups 2,2 %{buffers} | FileCheck %s
// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(convert-linalg-to-affine-loops,convert-affine-for-to-gpu))' | mlir-opt %{outline} -o %t.mlir
// RUN: whorl run %t.mlir --groups 2 %{buffers} | FileCheck %s
// CHECK: 4 5 10 11
func.func @matmul(%a: memref<2x3xf32>, %b: memref<3x2xf32>, %c: memref<2x2xf32>) {
  linalg.matmul ins(%a, %b : memref<2x3xf32>, memref<3x2xf32>) outs(%c : memref<2x2xf32>)
  return
}
