// RUN: whorl convert %s --split-input-file --verify-diagnostics --to llvm-dialect -o /dev/null

// expected-error @+1 {{has parts that would overlap}}
spirv.func @f(!spirv.struct<(vector<3xf32> [0], f32 [8])>) "None"

// -----

// expected-error @+1 {{not in the order of their offsets}}
spirv.func @f(!spirv.struct<(f32 [4], f32 [0])>) "None"

// -----

// expected-error @+1 {{holds a RowMajor matrix}}
spirv.func @f(!spirv.struct<(!spirv.matrix<4 x vector<4xf32>> [0, RowMajor, MatrixStride=16])>) "None"

// -----

// expected-error @+1 {{MatrixStride that is not a column's size}}
spirv.func @f(!spirv.struct<(!spirv.matrix<2 x vector<2xf32>> [0, MatrixStride=16])>) "None"

// -----

// expected-error @+1 {{larger than any memory}}
spirv.func @f(!spirv.array<4000000000 x !spirv.array<4000000000 x f64>>) "None"

// -----

// expected-error @+1 {{holds itself}}
spirv.func @f(!spirv.struct<a, (!spirv.struct<a>)>) "None"

// -----

spirv.func @f() "None" {
  // expected-error @+1 {{spirv.Kill cannot be written in the llvm dialect}}
  spirv.Kill
}

// -----

spirv.GlobalVariable @v_descriptor_set0_binding0 : !spirv.ptr<f32, Private>
// expected-error @+1 {{which is taken}}
spirv.GlobalVariable @v bind(0, 0) : !spirv.ptr<f32, Uniform>

// -----

spirv.func @f(%x: f32) "None" {
  // expected-error @+1 {{neither saturate nor take a rounding mode}}
  %0 = spirv.ConvertFToS %x {saturated_conversion} : f32 to i8
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<vector<2xi1>, Function>, %i: i32) "None" {
  // expected-error @+1 {{have no address}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<vector<2xi1>, Function>, i32 -> !spirv.ptr<i1, Function>
  spirv.Return
}

// -----

spirv.func @f(%x: f32) "None" {
  // expected-error @+1 {{with these types it has no counterpart}}
  %0 = "spirv.GL.SmoothStep"(%x) : (f32) -> f32
  spirv.Return
}

// -----

spirv.func @f(%x: vector<2xf32>) "None" {
  // expected-error @+1 {{with these types}}
  %0 = spirv.GL.Cross %x, %x : vector<2xf32>
  spirv.Return
}

// -----

spirv.func @f(%x: i32) "None" {
  // expected-error @+1 {{must be 3 and 1}}
  %0 = "spirv.AtomicLoad"(%x) : (i32) -> i32
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @+1 {{it has no counterpart}}
  "spirv.whorl.Branch"() : () -> ()
  spirv.Return
}

// -----

spirv.module Physical64 OpenCL attributes {whorl.instructions = [["Decorate", !spirv.ptr<f32, Generic>, "ArrayStride", 8]]} {
  spirv.func @f(%p: !spirv.ptr<f32, Generic>, %i: i32) "None" {
    // expected-error @+1 {{ArrayStride that is not the pointee's size}}
    %0 = spirv.PtrAccessChain %p[%i] : !spirv.ptr<f32, Generic>, i32 -> !spirv.ptr<f32, Generic>
    spirv.Return
  }
}

// -----

spirv.SpecConstant @n = 1 : i32
// expected-error @+1 {{depends on a specialization constant}}
spirv.GlobalVariable @v initializer(@n) : !spirv.ptr<i32, Private>

// -----

"spirv.ConstantComposite"() {sym_name = "c", type = !spirv.array<1 x i32>, whorl.operands = [@c]} : () -> ()
// expected-error @+1 {{constants nest more than}}
spirv.GlobalVariable @v {whorl.initializer = @c} : !spirv.ptr<!spirv.array<1 x i32>, Private>

// -----

// expected-error @+1 {{its alignment is no power of two}}
spirv.GlobalVariable @v {alignment = 12 : i32} : !spirv.ptr<i32, Private>

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  // expected-error @+1 {{rounds to nearest}}
  spirv.ExecutionMode @main "RoundingModeRTZ", 32
}

// -----

spirv.GlobalVariable @a : !spirv.ptr<!spirv.struct<(i32 [0]), Block>, Workgroup>
// expected-error @+1 {{shares the memory of another Workgroup block}}
spirv.GlobalVariable @b {whorl.initializer = @zero} : !spirv.ptr<!spirv.struct<(f32 [0]), Block>, Workgroup>

// -----

spirv.func @f(%x: f32) "None" {
  // expected-error @+1 {{do not have the types}}
  "spirv.whorl.FunctionCall"(%x) {whorl.operands = [@g]} : (f32) -> ()
  spirv.Return
}
spirv.func @g(i32) "None"

// -----

spirv.func @f() "None" {
  // expected-error @+1 {{its callee is no function}}
  "spirv.whorl.FunctionCall"() {whorl.operands = [@nothing]} : () -> ()
  spirv.Return
}
