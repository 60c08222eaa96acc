// An op that cannot be converted is named with its line and the cause, and nothing is written.
// RUN: rm -f %t.spv && not whorl convert %s --module ops -o %t.spv 2>&1 | FileCheck %s
// RUN: not whorl convert %s --module beyond -o %t.spv 2>&1 | FileCheck %s --check-prefix=BEYOND
// RUN: not whorl convert %s --module endless -o %t.spv 2>&1 | FileCheck %s --check-prefix=ENDLESS
// RUN: not whorl convert %s --module huge -o %t.spv 2>&1 | FileCheck %s --check-prefix=HUGE
// RUN: not ls %t.spv
#target = #spirv.target_env<#spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
gpu.module @ops [#target] {
  // CHECK: :[[@LINE+1]]:3: error: memref.global cannot be written as SPIR-V: it must be constant
  memref.global @counter : memref<i32> = dense<0>
  gpu.func @k(%x: f32, %i: index, %c: i1, %m: memref<4x?xf32>, %a: memref<2xf32>, %b: memref<2xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // CHECK: :[[@LINE+1]]:{{.*}}arith.extf cannot be written as SPIR-V: f64 needs the capability Float64, which the spirv.target_env lacks
    %0 = arith.extf %x : f32 to f64
    // CHECK: :[[@LINE+1]]:{{.*}}i64 needs the capability Int64
    %1 = arith.index_cast %i : index to i64
    // CHECK: :[[@LINE+1]]:{{.*}}a stride of memref<4x?xf32> is not known
    %2 = memref.load %m[%i, %i] : memref<4x?xf32>
    // CHECK: :[[@LINE+1]]:{{.*}}the size of memref<?xf32> must be static
    %3 = memref.alloca(%i) : memref<?xf32>
    // CHECK: :[[@LINE+1]]:{{.*}}a kernel can allocate only
    %4 = memref.alloc() : memref<2xf32, 4>
    // CHECK: :[[@LINE+1]]:{{.*}}a kernel can free only
    memref.dealloc %a : memref<2xf32>
    // CHECK: :[[@LINE+1]]:{{.*}}needs the capability VariablePointers
    %5 = arith.select %c, %a, %b : memref<2xf32>
    // CHECK: :[[@LINE+1]]:{{.*}}a fixed number of elements
    %6 = vector.broadcast %x : f32 to vector<[4]xf32>
    // CHECK: :[[@LINE+1]]:{{.*}}does not fit in an index of 32 bits
    %7 = index.constant 5000000000
    // CHECK: :[[@LINE+1]]:{{.*}}its operation does not suit f32
    %8 = gpu.subgroup_reduce xor %x : (f32) -> f32
    scf.if %c {
      // CHECK: :[[@LINE+1]]:{{.*}}here it must be `uniform`
      %9 = gpu.all_reduce add %x {} : (f32) -> f32
      // CHECK: :[[@LINE+1]]:{{.*}}with a stride it must be `uniform`
      %10 = gpu.subgroup_reduce add %x cluster(size = 2, stride = 2) : (f32) -> f32
    }
    // CHECK: :[[@LINE+1]]:{{.*}}cf.assert cannot be written as SPIR-V: whorl has no pattern
    cf.assert %c, "never"
    // CHECK: :[[@LINE+1]]:{{.*}}my.op cannot be written as SPIR-V
    "my.op"(%a) : (memref<2xf32>) -> ()
    gpu.return
  }
}

gpu.module @beyond [#target] {
  gpu.func @k(%x: f32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // BEYOND: :[[@LINE+1]]:10: error: OpGroupNonUniformFAdd needs the capability GroupNonUniformArithmetic, which the target lacks
    %0 = gpu.subgroup_reduce add %x : (f32) -> f32
    gpu.return
  }
}

// ENDLESS: error: calls that must be inlined are recursive
gpu.module @endless {
  func.func @again(%m: memref<2xf32>) {
    func.call @again(%m) : (memref<2xf32>) -> ()
    return
  }
  gpu.func @k(%m: memref<2xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    func.call @again(%m) : (memref<2xf32>) -> ()
    gpu.return
  }
}

gpu.module @huge {
  gpu.func @k(%x: f32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %v = vector.broadcast %x : f32 to vector<256x256xf32>
    // HUGE: :[[@LINE+1]]:10: error: unrolling vectors and inlining calls would add more than
    %0 = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
                          iterator_types = ["parallel", "parallel", "reduction"]} %v, %v, %v : vector<256x256xf32>, vector<256x256xf32> into vector<256x256xf32>
    gpu.return
  }
}
