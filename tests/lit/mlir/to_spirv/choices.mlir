// A memref that a branch or a select chooses is a pointer in a kernel, and needs variable pointers in a shader.
// REQUIRES: whorl-llvm
// RUN: whorl convert %s --module buffers --target-env opencl2.2 -o %t.spv
// RUN: whorl run %t.spv --groups 1 --local 1 --in 0=i32:1,2 --in 1=i32:10,20 --print 0:i32 --print 1:i32 | FileCheck %s
// RUN: whorl convert %s --module buffers --target-env vulkan1.1 -o %t.spv
// RUN: whorl run %t.spv --groups 1 --in 0.0=i32:1,2 --in 0.1=i32:10,20 --print 0.0:i32 --print 0.1:i32 | FileCheck %s
// CHECK: 12 2
// CHECK: 23 5
gpu.module @buffers {
  gpu.func @swap(%a: memref<2xi32>, %b: memref<2xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = index.constant 0
    %c1 = index.constant 1
    %c3 = index.constant 3
    %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%from = %a, %to = %b) -> (memref<2xi32>, memref<2xi32>) {
      %x = memref.load %from[%c0] : memref<2xi32>
      %y = memref.load %to[%c0] : memref<2xi32>
      %sum = arith.addi %x, %y : i32
      memref.store %sum, %to[%c0] : memref<2xi32>
      scf.yield %to, %from : memref<2xi32>, memref<2xi32>
    }
    %id = gpu.thread_id x
    %is_first = index.cmp eq(%id, %c0)
    %chosen = arith.select %is_first, %last#0, %last#1 : memref<2xi32>
    %five = arith.constant 5 : i32
    memref.store %five, %chosen[%c1] : memref<2xi32>
    cf.cond_br %is_first, ^done, ^never
  ^never:
    ub.unreachable
  ^dead:
    cf.br ^done
  ^done:
    gpu.return
  }
}

// Views of one buffer need no variable pointers.
// RUN: whorl convert %s --module views -o %t.spv
// RUN: whorl run %t.spv --groups 1 --zeros 0.0=24 --print 0.0:i32 | FileCheck %s --check-prefix=VIEWS
// VIEWS: 0 0 0 7 0 0
!half = memref<3xi32, strided<[1], offset: ?>>
gpu.module @views [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @swap(%m: memref<6xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = index.constant 0
    %c1 = index.constant 1
    %c3 = index.constant 3
    %low = memref.subview %m[%c0] [3] [1] : memref<6xi32> to !half
    %high = memref.subview %m[%c3] [3] [1] : memref<6xi32> to !half
    %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%from = %low, %to = %high) -> (!half, !half) {
      scf.yield %to, %from : !half, !half
    }
    %id = gpu.thread_id x
    %is_first = index.cmp eq(%id, %c0)
    %chosen = scf.if %is_first -> !half {
      scf.yield %last#0 : !half
    } else {
      scf.yield %low : !half
    }
    %seven = arith.constant 7 : i32
    memref.store %seven, %chosen[%c0] : !half
    gpu.return
  }
}
