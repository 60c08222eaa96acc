// The output says what its caller must know, and each module has its own layout.
// RUN: whorl convert %s --to llvm-dialect -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: %if mlir-opt %{ mlir-opt %t.mlir -o /dev/null %}

!pair = !spirv.struct<(f32, i32)>

// CHECK-LABEL: builtin.module @shader
spirv.module @shader Logical GLSL450 {
  // CHECK: llvm.func @__spv__shader_workgroup_size() -> vector<3xi32>
  // CHECK-COUNT-3: llvm.mlir.addressof @n
  spirv.SpecConstant @n spec_id(0) = 1 : i32
  spirv.SpecConstantComposite @size (@n, @n, @n) : vector<3xi32>
  "spirv.Decorate"() {whorl.operands = [@size, "BuiltIn", "WorkgroupSize"]} : () -> ()

  // CHECK: @id() {addr_space = 0 : i32, built_in = "GlobalInvocationId"}
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  // CHECK: @core() {addr_space = 0 : i32, built_in = "CoreIDARM"}
  spirv.GlobalVariable @core {whorl.decorations = [["Decorate", "BuiltIn", "CoreIDARM"]]} : !spirv.ptr<i32, Input>
  // CHECK: @vertex() {addr_space = 0 : i32, member_built_ins = ["Position", "PointSize"]}
  spirv.GlobalVariable @vertex : !spirv.ptr<!spirv.struct<(vector<4xf32> [BuiltIn=0], f32 [BuiltIn=1])>, Output>
  // CHECK: @pair() {{.*}} !llvm.struct<packed (f32, i32)>
  spirv.GlobalVariable @pair : !spirv.ptr<!pair, Private>

  // CHECK: llvm.func @main() attributes {entry_points = [
  // CHECK-NEXT: ["GLCompute", "main"],
  // CHECK-NEXT: ["Vertex", "other"]]}
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  "spirv.whorl.EntryPoint"() {whorl.operands = ["Vertex", @main, "other"]} : () -> ()
}

// CHECK-LABEL: builtin.module @kernel
spirv.module @kernel Physical64 OpenCL attributes {
    whorl.instructions = [["Decorate", {value = dense<[8, 1, 1]> : vector<3xi64>}, "BuiltIn", "WorkgroupSize"]]} {
  // CHECK: llvm.func @__spv__kernel_workgroup_size() -> vector<3xi64>
  // CHECK: @pair() {{.*}} !llvm.struct<(f32, i32)>
  spirv.GlobalVariable @pair : !spirv.ptr<!pair, CrossWorkgroup>
  // CHECK: llvm.func @exported(%0: !llvm.ptr) {
  spirv.func @_3(%p: !spirv.ptr<f32, Function>) "Pure"
      attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "exported", linkage_type = <Export>>} {
    spirv.Return
  }
  // CHECK: llvm.call @exported(%0)
  spirv.func @caller(%p: !spirv.ptr<f32, Private>) "None" {
    "spirv.whorl.FunctionCall"(%p) {whorl.operands = [@_3]} : (!spirv.ptr<f32, Private>) -> ()
    spirv.Return
  }
}

// A gpu.module stays, and has symbols of its own.
// CHECK-LABEL: gpu.module @device
gpu.module @device {
  spirv.func @callee() "None" {
    spirv.Return
  }
  // CHECK: llvm.call @callee()
  spirv.func @caller() "None" {
    spirv.FunctionCall @callee() : () -> ()
    spirv.Return
  }
}
