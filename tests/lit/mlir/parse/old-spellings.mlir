// RUN: whorl convert %s --split-input-file --to mlir -o - | FileCheck %s

// CHECK: func.func private @declared(i32)
func @declared(i32)

// CHECK-LABEL: func.func @standard
func @standard(%a: f32, %b: i32) -> f32 {
  // CHECK-NEXT: arith.constant 1 : i32
  %one = constant 1 : i32
  // CHECK-NEXT: arith.divsi
  %q = divi_signed %b, %one : i32
  // CHECK-NEXT: arith.cmpi slt,
  %c = cmpi "slt", %q, %b : i32
  // CHECK-NEXT: arith.addf
  %s = addf %a, %a : f32
  // CHECK-NEXT: spirv.GL.Exp
  %e = spv.glsl.Exp %s : f32
  // CHECK-NEXT: spirv.CL.exp
  %f = spv.OCL.exp %e : f32
  // CHECK-NEXT: spirv.KHR.SubgroupBallot
  %g = spv.SubgroupBallotKHR %c : vector<4xi32>
  return %f : f32
}

// -----

// CHECK: spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], [SPV_KHR_16bit_storage]> {
spv.module "Logical" "GLSL450" {
  // CHECK-NEXT: spirv.GlobalVariable @v bind(0, 1) : !spirv.ptr<!spirv.struct<(f32 [0], !spirv.array<4 x i32, stride=4> [4])>, Uniform>
  spv.globalVariable @v bind(0, 1) : !spv.ptr<!spv.struct<f32 [0], !spv.array<4 x i32 [4]> [4]>, Uniform>
  // CHECK-NEXT: spirv.func @main() "None"
  func @main() {
    %one = spv.constant 1 : i32
    %v = spv._address_of @v : !spv.ptr<!spv.struct<f32 [0], !spv.array<4 x i32 [4]> [4]>, Uniform>
    // CHECK: spirv.AccessChain {{.*}}, i32, i32 -> !spirv.ptr<i32, Uniform>
    %p = spv.AccessChain %v[%one, %one] : !spv.ptr<!spv.struct<f32 [0], !spv.array<4 x i32 [4]> [4]>, Uniform>
    // CHECK-NEXT: spirv.AtomicIAdd <Device> <None>
    %a = spv.AtomicIAdd "Device" "None" %p, %one : !spv.ptr<i32, Uniform>
    // CHECK-NEXT: spirv.ControlBarrier <Workgroup>, <Device>, <Acquire|UniformMemory>
    spv.ControlBarrier Workgroup, Device, "Acquire|UniformMemory"
    // CHECK-NEXT: spirv.CompositeConstruct {{.*}} : (i32, i32) -> vector<2xi32>
    %c = spv.CompositeConstruct %a, %one : vector<2xi32>
    // CHECK-NEXT: spirv.VectorShuffle [0 : i32, 3 : i32] %4, %4 : vector<2xi32>, vector<2xi32> -> vector<2xi32>
    %s = spv.VectorShuffle [0 : i32, 3 : i32] %c : vector<2xi32>, %c : vector<2xi32> -> vector<2xi32>
    // CHECK-NEXT: spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %3 cluster_size(%0) : i32, i32 -> i32
    %g = spv.GroupNonUniformIAdd "Subgroup" "Reduce" %a cluster_size(%one) : i32
    // CHECK-NEXT: spirv.INTEL.SubgroupBlockRead %2 : !spirv.ptr<i32, Uniform> -> vector<3xi32>
    %r = spv.SubgroupBlockReadINTEL "Uniform" %p : vector<3xi32>
    // CHECK-NEXT: spirv.mlir.selection {
    spv.selection {
      spv.Branch ^merge
    ^merge:
      // CHECK: spirv.mlir.merge
      spv._merge
    }
    spv.Return
  }
  spv._module_end
} attributes {capabilities = ["Shader"], extensions = ["SPV_KHR_16bit_storage"]}
