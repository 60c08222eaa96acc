// RUN: whorl convert %s --split-input-file --verify-diagnostics --to llvm-dialect -o /dev/null

// expected-error @+1 {{is not laid out as LLVM would do it}}
spirv.func @f(!spirv.struct<(vector<3xf32> [0], f32 [12])>) "None"

// -----

// expected-error @+1 {{has a stride that is not its element's size}}
spirv.func @f(!spirv.array<4 x vector<3xf32>, stride=12>) "None"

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
