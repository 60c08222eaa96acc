// With no `requires`, the capabilities and the interface are inferred.
// RUN: whorl convert %s --target-env vulkan1.2 -o %t.spv
// RUN: whorl dis %t.spv | FileCheck %s

// CHECK: Version: 1.5
// CHECK-DAG: OpCapability Int16
// CHECK-DAG: OpCapability PhysicalStorageBufferAddresses
// CHECK: OpEntryPoint GLCompute %main "main" %list
// CHECK: OpExecutionMode %main LocalSize 8 1 1
// CHECK-DAG: OpDecorate %Head Block
// CHECK-DAG: OpDecorate %list NonWritable
// CHECK-DAG: OpDecorate %size SpecId 3
// CHECK-DAG: %size = OpSpecConstant %short -2
// CHECK-DAG: OpTypeForwardPointer %_ptr_PhysicalStorageBuffer_Node PhysicalStorageBuffer
// CHECK-DAG: %[[PAIR:[0-9]+]] = OpConstantComposite %v2uint %uint_1 %uint_2
// CHECK-DAG: OpConstantComposite %_arr_v2uint_uint_2 %[[PAIR]] %[[PAIR]]
// CHECK-DAG: OpSpecConstantOp %short IAdd %size %size
// CHECK: OpFunction

!node = !spirv.struct<Node, (!spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer> [0])>
!head = !spirv.struct<Head, (!spirv.ptr<!node, PhysicalStorageBuffer> [0])>
spirv.module PhysicalStorageBuffer64 GLSL450 {
  spirv.SpecConstant @size spec_id(3) = -2 : si16
  spirv.GlobalVariable @list bind(0, 0) {non_writable} : !spirv.ptr<!head, StorageBuffer>
  spirv.func @main() "None" {
    %list = spirv.mlir.addressof @list : !spirv.ptr<!head, StorageBuffer>
    %head = spirv.Load "StorageBuffer" %list : !head
    // i32 and ui32 are one type, and so these are one constant.
    %a = spirv.Constant dense<[1, 2]> : vector<2xui32>
    %b = spirv.Constant [dense<[1, 2]> : vector<2xi32>, dense<[1, 2]> : vector<2xi32>] : !spirv.array<2 x vector<2xi32>>
    %size = spirv.mlir.referenceof @size : si16
    %double = spirv.SpecConstantOperation wraps "spirv.IAdd"(%size, %size) : (si16, si16) -> si16
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 8, 1, 1
}
