// Affine loops, conditions and accesses, and the ops on numbers that take a loop.
// REQUIRES: whorl-llvm
// RUN: whorl convert %s --to mlir -o %t.mlir
// RUN: whorl run %t.mlir --entry triangle --groups 1 --check --zeros 0.0=48 --in 0.1=i32:3 --print 0.0:i32 | FileCheck %s
// RUN: whorl run %s --entry powers --groups 6 --in 0.0=i32:3,-2,7,-1,1,2 --in 0.1=i32:4,5,0,-3,-2,-1 --print 0.0:i32 | FileCheck %s --check-prefix=POWERS
// RUN: whorl run %s --entry remainders --groups 5 --in 0.0=f32:1e30,-7.5,1,3,inf --in 0.1=f32:7,2,0,inf,1 --print 0.0:f32 | FileCheck %s --check-prefix=REMAINDERS
// RUN: whorl convert %s --to spvasm -o - | not grep OpFRem
#below = affine_set<(i, j)[n] : (i - j >= 0, i <= n - 1)>
gpu.module @kernels {
  // Row i gets the running count of the elements up to its diagonal, and ends in the count so far.
  // CHECK: 1 0 0 1 2 3 0 3 4 5 6 6
  gpu.func @triangle(%out: memref<3x4xi32>, %n: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %total = affine.for %i = 0 to %n iter_args(%before = %zero) -> (i32) {
      %after = affine.for %j = max affine_map<(i) -> (i - 5, 0)>(%i) to min affine_map<()[n] -> (n, 9)>()[%n] iter_args(%count = %before) -> (i32) {
        %next = affine.if #below(%i, %j)[%n] -> i32 {
          %more = arith.addi %count, %one : i32
          affine.store %more, %out[%i, %j] : memref<3x4xi32>
          affine.yield %more : i32
        } else {
          affine.yield %count : i32
        }
        affine.yield %next : i32
      }
      affine.yield %after : i32
    }
    affine.for %k = 0 to 6 step 2 {
      affine.if affine_set<(k) : (k mod 2 == 0)>(%k) {
        %diagonal = affine.load %out[%k floordiv 2, %k floordiv 2] : memref<3x4xi32>
        affine.store %diagonal, %out[symbol(%n) - 3 + %k floordiv 2, symbol(%n)] : memref<3x4xi32>
      }
    }
    gpu.return
  }

  // POWERS: 81 -32 1 -1 1 0
  gpu.func @powers(%x: memref<?xi32>, %y: memref<?xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %i = gpu.block_id x
    %a = memref.load %x[%i] : memref<?xi32>
    %b = memref.load %y[%i] : memref<?xi32>
    %c = math.ipowi %a, %b : i32
    memref.store %c, %x[%i] : memref<?xi32>
    gpu.return
  }

  // REMAINDERS: 1 -1.5 nan 3 nan
  gpu.func @remainders(%x: memref<?xf32>, %y: memref<?xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %i = gpu.block_id x
    %a = memref.load %x[%i] : memref<?xf32>
    %b = memref.load %y[%i] : memref<?xf32>
    %c = arith.remf %a, %b : f32
    memref.store %c, %x[%i] : memref<?xf32>
    gpu.return
  }
}
