// A target without narrow types or narrow storage: elements stay packed, and eight invocations write neighbours.
// REQUIRES: whorl-llvm
// RUN: whorl convert %s --module words --to spvasm -o - | FileCheck %s --check-prefix=WORDS
// RUN: whorl convert %s --module words --target-env vulkan1.1 -o %t.spv
// RUN: whorl run %t.spv --entry bytes --groups 1 --in 0.0=i8:1,2,3,4,60,70,-70,-128 --zeros 0.1=8 --in 0.2=i32:2 --print 0.0:i8 --print 0.1:i8 | FileCheck %s --check-prefix=BYTES
// RUN: whorl run %t.spv --entry halves --groups 1 --in 0.0=f16:1,2048,0.5,-3 --zeros 0.1=16 --print 0.0:f16 --print 0.1:f32 | FileCheck %s --check-prefix=HALVES
// RUN: whorl run %t.spv --entry rounding --groups 1 --in 0.0=f32:2049,-2049,2051,1 --zeros 0.1=48 --print 0.1:f32 | tr '\n' ' ' | FileCheck %s --check-prefix=ROUNDING
// RUN: whorl convert %s --module storage --target-env vulkan1.1 --to spvasm -o - | FileCheck %s --check-prefix=STORAGE --implicit-check-not=OpCapability

// WORDS: OpCapability Shader
// WORDS-NOT: OpCapability
gpu.module @words [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  // BYTES: 2 4 6 8 120 -116 116 0
  // BYTES: 0 0 0 0 0 1 0 0
  gpu.func @bytes(%data: memref<8xi8>, %negative: memref<8xi1>, %factor: i8) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %data[%i] : memref<8xi8>
    %y = arith.muli %x, %factor : i8
    memref.store %y, %data[%i] : memref<8xi8>
    %zero = arith.constant 0 : i8
    %is_negative = arith.cmpi slt, %y, %zero : i8
    memref.store %is_negative, %negative[%i] : memref<8xi1>
    gpu.return
  }

  // Each op rounds: 2048 + 0.5 is 2048 as an f16, and 257 is 256 as a bf16.
  // HALVES: 2 2048 1.5 -2
  // HALVES: 256 2304 256 253
  gpu.func @halves(%data: memref<4xf16>, %out: memref<4xf32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %data[%i] : memref<4xf16>
    %half = arith.constant 0.5 : f16
    %y = arith.addf %x, %half : f16
    %z = arith.addf %y, %half : f16
    memref.store %z, %data[%i] : memref<4xf16>
    %wide = arith.extf %x : f16 to f32
    %brain = arith.truncf %wide : f32 to bf16
    %bits = arith.constant 0x4380 : i16
    %many = arith.bitcast %bits : i16 to bf16
    %sum = arith.addf %brain, %many : bf16
    %result = arith.extf %sum : bf16 to f32
    memref.store %result, %out[%i] : memref<4xf32>
    gpu.return
  }

  // ROUNDING: 2050 2048 2048 -2048 -2050 -2048 2052 2050 2050 1 1 1
  gpu.func @rounding(%in: memref<4xf32>, %out: memref<4x3xf32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %c0 = index.constant 0
    %x = memref.load %in[%i] : memref<4xf32>
    %up = arith.truncf %x upward : f32 to f16
    %down = arith.truncf %x downward : f32 to f16
    %cut = arith.truncf %x toward_zero : f32 to f16
    %all = vector.from_elements %up, %down, %cut : vector<3xf16>
    %wide = arith.extf %all : vector<3xf16> to vector<3xf32>
    vector.store %wide, %out[%i, %c0] : memref<4x3xf32>, vector<3xf32>
    gpu.return
  }
}

// STORAGE-DAG: OpCapability Shader
// STORAGE-DAG: OpCapability StorageBuffer16BitAccess
// STORAGE-DAG: OpCapability StorageBuffer8BitAccess
// STORAGE: OpFConvert
// STORAGE-NOT: OpAtomic
gpu.module @storage [#spirv.target_env<#spirv.vce<v1.3, [Shader, StorageBuffer16BitAccess, StorageBuffer8BitAccess], [SPV_KHR_8bit_storage]>, #spirv.resource_limits<>>] {
  gpu.func @convert(%halves: memref<?xf16>, %bytes: memref<?xi8>, %flags: memref<?xi1>, %brains: memref<?xbf16>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %i = gpu.global_id x
    %x = memref.load %halves[%i] : memref<?xf16>
    %y = arith.fptosi %x : f16 to i8
    %old = memref.load %bytes[%i] : memref<?xi8>
    memref.store %y, %bytes[%i] : memref<?xi8>
    %z = arith.sitofp %old : i8 to f16
    memref.store %z, %halves[%i] : memref<?xf16>
    %flag = memref.load %flags[%i] : memref<?xi1>
    memref.store %flag, %flags[%i] : memref<?xi1>
    %brain = memref.load %brains[%i] : memref<?xbf16>
    memref.store %brain, %brains[%i] : memref<?xbf16>
    gpu.return
  }
}
