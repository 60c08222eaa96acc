// Shuffles, reductions and atomics among eight invocations, whose values are 1 to 8. Each writes one row.
// REQUIRES: whorl-llvm
// DEFINE: %{run} = whorl run %t.spv --groups 1 --subgroup-size 8 --check
// DEFINE: %{shader} = %{run} --entry together --zeros 0.0=384 --print 0.0:i32 | tr '\n' ' ' | FileCheck %s
// RUN: whorl convert %s --target-env vulkan1.1 -o %t.spv && %{shader}
// RUN: %{run} --entry atomics --in 0.0=i32:0,1,0,0 --in 0.1=f32:0,1,0 --in 0.2=i8:0,7,0,100 --print 0.0:i32 --print 0.1:f32 --print 0.2:i8 | FileCheck %s --check-prefix=ATOMICS
// With only shuffles, reductions are made of those.
// RUN: sed 's/^gpu.module @kernels/& [#spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformShuffle, GroupNonUniformBallot], []>, #spirv.resource_limits<subgroup_size = 8>>]/' %s > %t.mlir
// RUN: whorl convert %t.mlir --target-env vulkan1.1 -o %t.spv && %{shader}
// RUN: sed 's/^gpu.module @kernels/& [#spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses, Int64, Groups, GroupNonUniformShuffle, GroupNonUniformBallot, GroupNonUniformRotateKHR], [SPV_KHR_subgroup_rotate]>, #spirv.resource_limits<subgroup_size = 8>>]/' %s > %t.mlir
// RUN: whorl convert %t.mlir -o %t.spv
// RUN: %{run} --entry together --local 8 --zeros 0=384 --print 0:i32 | tr '\n' ' ' | FileCheck %s
gpu.module @kernels {
  // CHECK: 2 -1 3 4 1 36 10 4 8 36 40320 0
  // CHECK-SAME: 1 1 4 5 1 36 10 6 8 36 40320 0
  // CHECK-SAME: 7 7 -1 3 1 36 26 14 8 36 40320 0
  gpu.func @together(%out: memref<8x12xi32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.thread_id x
    %c0 = index.constant 0
    %none = arith.constant -1 : i32
    %one = arith.constant 1 : i32
    %two = arith.constant 2 : i32
    %width = arith.constant 8 : i32
    %lane = gpu.lane_id
    %number = index.castu %lane : index to i32
    %x = arith.addi %number, %one : i32
    %partner, %always = gpu.shuffle xor %x, %one, %width : i32
    %before, %has_before = gpu.shuffle up %x, %one, %width : i32
    %up = arith.select %has_before, %before, %none : i32
    %after, %has_after = gpu.shuffle down %x, %two, %width : i32
    %down = arith.select %has_after, %after, %none : i32
    %rotated, %valid = gpu.rotate %x, 3, 8 : i32
    %first = gpu.subgroup_broadcast %x, first_active_lane : i32
    %sum = gpu.subgroup_reduce add %x uniform : (i32) -> i32
    %quad = gpu.subgroup_reduce add %x cluster(size = 4) : (i32) -> i32
    %apart = gpu.subgroup_reduce add %x cluster(size = 2, stride = 2) : (i32) -> i32
    %float = arith.sitofp %x : i32 to f32
    %most = gpu.subgroup_reduce maximumf %float : (f32) -> f32
    %maximum = arith.fptosi %most : f32 to i32
    %total = func.call @total(%x) : (i32) -> i32
    %product = gpu.all_reduce %x uniform {
    ^bb0(%a: i32, %b: i32):
      %ab = arith.muli %a, %b : i32
      gpu.yield %ab : i32
    } : (i32) -> i32
    // One NaN makes the minimum a NaN.
    %is_second = arith.cmpi eq, %x, %two : i32
    %nan = arith.constant 0x7FC00000 : f32
    %spoilt = arith.select %is_second, %nan, %float : f32
    %least = gpu.subgroup_reduce minimumf %spoilt : (f32) -> f32
    %is_number = arith.cmpf ord, %least, %least : f32
    %ordered = arith.extui %is_number : i1 to i32
    %row = vector.from_elements %partner, %up, %down, %rotated, %first, %sum, %quad, %apart, %maximum, %total, %product, %ordered : vector<12xi32>
    vector.store %row, %out[%i, %c0] : memref<8x12xi32>, vector<12xi32>
    gpu.return
  }

  func.func private @total(%x: i32) -> i32 {
    %total = gpu.all_reduce add %x {} : (i32) -> i32
    return %total : i32
  }

  // ATOMICS: 36 40320 8 204
  // ATOMICS: 36 40320 8
  // ATOMICS: 0 43 0 1
  gpu.func @atomics(%words: memref<4xi32>, %floats: memref<3xf32>, %bytes: memref<4xi8>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = index.constant 0
    %c1 = index.constant 1
    %c2 = index.constant 2
    %c3 = index.constant 3
    %i = gpu.thread_id x
    %next = index.add %i, %c1
    %x = index.casts %next : index to i32
    %float = arith.sitofp %x : i32 to f32
    %byte = arith.trunci %x : i32 to i8
    %0 = memref.atomic_rmw addi %x, %words[%c0] : (i32, memref<4xi32>) -> i32
    %1 = memref.atomic_rmw muli %x, %words[%c1] : (i32, memref<4xi32>) -> i32
    %2 = memref.atomic_rmw xori %x, %words[%c2] : (i32, memref<4xi32>) -> i32
    %3 = memref.generic_atomic_rmw %words[%c3] : memref<4xi32> {
    ^bb0(%old: i32):
      %square = arith.muli %x, %x : i32
      %new = arith.addi %old, %square : i32
      memref.atomic_yield %new : i32
    }
    %4 = memref.atomic_rmw addf %float, %floats[%c0] : (f32, memref<3xf32>) -> f32
    %5 = memref.atomic_rmw mulf %float, %floats[%c1] : (f32, memref<3xf32>) -> f32
    %6 = memref.atomic_rmw maximumf %float, %floats[%c2] : (f32, memref<3xf32>) -> f32
    %7 = memref.atomic_rmw addi %byte, %bytes[%c1] : (i8, memref<4xi8>) -> i8
    %8 = memref.atomic_rmw mins %byte, %bytes[%c3] : (i8, memref<4xi8>) -> i8
    gpu.return
  }
}
