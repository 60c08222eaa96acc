// Host code of any dialect is passed over on the way to SPIR-V, and kept as it is from MLIR to MLIR.
// RUN: whorl convert %s --module first --to spvasm -o - | FileCheck %s --check-prefix=FIRST
// RUN: whorl convert %s --module second --to spvasm -o - | FileCheck %s --check-prefix=SECOND
// RUN: not whorl convert %s -o %t.spv 2>&1 | FileCheck %s --check-prefix=SEVERAL
// RUN: not whorl convert %s --module third -o %t.spv 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: whorl convert %s --legalize -o %t.mlir && FileCheck %s --check-prefix=TEXT < %t.mlir
// A spirv.module wins over the gpu.module that it was made from, and is not made twice.
// RUN: whorl convert %t.mlir --legalize --to mlir -o - | grep -c spirv.module | grep 2
// RUN: whorl convert %t.mlir --module first --to spvasm -o - | FileCheck %s --check-prefix=FIRST
// RUN: echo 'my.wrapper { gpu.module @hidden {} }' | not whorl convert - -o %t.spv 2>&1 | grep 'not within other ops'

// FIRST: OpEntryPoint GLCompute %{{.*}} "scale"
// FIRST: LocalSize 4 2 1
// FIRST: OpDecorate %scale_arg_0 Binding 0
// FIRST: OpDecorate %scale_arg_1 DescriptorSet 2
// FIRST: OpDecorate %scale_arg_1 Binding 5
// FIRST: NoContraction
// SECOND: OpMemoryModel Physical32 OpenCL
// SECOND: OpEntryPoint Kernel %{{.*}} "greet"
// SECOND: ContractionOff
// SECOND: printf
// SEVERAL: pick with --module among first, second
// UNKNOWN: the file has no module third; it has first, second

// TEXT: !t0 = tensor<4xf32>
// TEXT: %0 = my.dialect.op "}" #set ins(%x) { // ]
// TEXT: spirv.module @__spv__first
// TEXT: spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>
// TEXT: gpu.module @first
// TEXT: dialect_resources
!t0 = tensor<4xf32>
#set = affine_set<(d0) : (d0 - 2 >= 0)>
#sparse = #my.encoding<#set>
module attributes {gpu.container_module} {
  func.func @host(%x: !t0) -> !t0
      attributes {llvm.emit_c_interface} {
    %0 = my.dialect.op "}" #set ins(%x) { // ]
      my.yield
    } -> !t0
    return %0 : !t0
  } llvm.func @declared(i32)
  gpu.module @first {
    gpu.func @scale(%data: memref<8xf32>, %factor: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(2, 5), StorageBuffer>}) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 2, 1]>} {
      %i = gpu.global_id x
      %x = memref.load %data[%i] : memref<8xf32>
      %y = arith.mulf %x, %factor : f32
      memref.store %y, %data[%i] : memref<8xf32>
      gpu.printf "%u: %f\n", %i, %y : index, f32
      gpu.return
    }
  }
  gpu.module @second [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int8], []>, #spirv.resource_limits<>>] {
    gpu.func @greet(%byte: i8, %x: f32) kernel {
      %size = gpu.block_dim x
      %y = arith.addf %x, %x : f32
      gpu.printf "%d of %d: %f\n", %byte, %size, %y : i8, index, f32
      gpu.return
    }
  }
}
{-# dialect_resources: {builtin: {blob: "0x04000000"}} #-}
