// ABI attributes on a spirv.module's functions make entry points, and variables of their parameters.
// RUN: whorl convert %s --module given --target-env vulkan1.2 --to spvasm -o - 2> %t.err | FileCheck %s
// RUN: FileCheck %s --check-prefix=EXCESS < %t.err
// RUN: not whorl convert %s --module unbound -o %t.spv 2>&1 | FileCheck %s --check-prefix=UNBOUND
// RUN: not whorl convert %s --module sizeless -o %t.spv 2>&1 | FileCheck %s --check-prefix=SIZELESS
// RUN: not whorl convert %s --module classless -o %t.spv 2>&1 | FileCheck %s --check-prefix=CLASSLESS

// CHECK: OpEntryPoint GLCompute %main "main"
// CHECK: OpExecutionMode %main LocalSize 8 4 2
// CHECK: OpExecutionMode %main SignedZeroInfNanPreserve 32
// CHECK-NOT: SubgroupSize
// CHECK-DAG: OpDecorate %main_arg_0 DescriptorSet 1
// CHECK-DAG: OpDecorate %main_arg_0 Binding 3
// CHECK-DAG: OpDecorate %main_arg_1 Binding 7
// CHECK-DAG: 1 Offset 16
// CHECK-DAG: 2 Offset 32
// CHECK-DAG: ArrayStride 8
// EXCESS: warning: Float64 is declared for this, though the target lacks it
!buffer = !spirv.ptr<!spirv.struct<(f32, vector<3xf32>, !spirv.rtarray<f64>)>, StorageBuffer>
spirv.module @given Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, SignedZeroInfNanPreserve], []>, #spirv.resource_limits<>>} {
  spirv.func @main(%data: !buffer {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 3)>},
                   %x: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 7), Uniform>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 4, 2], subgroup_size = 8, target_width = 32>} {
    %zero = spirv.Constant 0 : i32
    %p = spirv.AccessChain %data[%zero] : !buffer, i32 -> !spirv.ptr<f32, StorageBuffer>
    spirv.Branch ^store(%x : f32)
  ^store(%y: f32):
    spirv.Store "StorageBuffer" %p, %y : f32
    spirv.Return
  }
}

spirv.module @unbound Logical GLSL450 {
  // UNBOUND: :[[@LINE+1]]:3: error: parameter 0 of the entry point @main needs a spirv.interface_var_abi
  spirv.func @main(%x: f32) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

spirv.module @sizeless Logical GLSL450 {
  // SIZELESS: :[[@LINE+1]]:3: error: the entry point @main needs a workgroup_size
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    spirv.Return
  }
}

spirv.module @classless Logical GLSL450 {
  // CLASSLESS: has a storage class
  spirv.func @main(%x: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}
