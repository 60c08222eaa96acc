// RUN: whorl convert %s --split-input-file --verify-diagnostics --to mlir -o /dev/null

// expected-error @+1 {{at most 4 components}}
func.func private @f(!spirv.ptr<vector<8xf32>, Function>)

// -----

// expected-error @+1 {{1, 8, 16, 32 or 64 bits}}
func.func private @f(!spirv.array<2 x i4>)

// -----

// expected-error @+1 {{its element is no type of SPIR-V}}
func.func private @f(!spirv.rtarray<index>)

// -----

// expected-error @+1 {{at least one element}}
func.func private @f(!spirv.array<0 x f32>)

// -----

// expected-error @+1 {{2, 3 or 4 columns}}
func.func private @f(!spirv.matrix<5 x vector<2xf32>>)

// -----

// expected-error @+1 {{column is a vector}}
func.func private @f(!spirv.matrix<2 x f32>)

// -----

// expected-error @+1 {{a matrix holds floats}}
func.func private @f(!spirv.matrix<2 x vector<2xi32>>)

// -----

// expected-error @+1 {{no empty dimension}}
func.func private @f(!spirv.arm.tensor<0xf32>)

// -----

// expected-error @+1 {{all known or all}}
func.func private @f(!spirv.arm.tensor<2x?xf32>)

// -----

// expected-error @+1 {{holds an image}}
func.func private @f(!spirv.sampled_image<f32>)

// -----

// expected-error @+1 {{cannot be sampled}}
func.func private @f(!spirv.sampled_image<!spirv.image<f32, Buffer, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>)

// -----

// expected-error @+1 {{cannot be negative}}
spirv.SpecConstant @n spec_id(-1) = 1 : i32

// -----

// expected-error @+1 {{a width that SPIR-V has}}
spirv.SpecConstant @n = 1 : i4

// -----

// expected-error @+1 {{cannot be Function}}
spirv.GlobalVariable @v : !spirv.ptr<f32, Function>

// -----

// expected-error @+1 {{needs a dialect's prefix}}
spirv.func @f(i32 {plain}) "None"

// -----

// expected-error @+1 {{a parameter cannot have spirv.other}}
spirv.func @f(i32 {spirv.other}) "None"

// -----

// expected-error @+1 {{must be a #spirv.decoration}}
spirv.func @f(i32 {spirv.decoration = 1}) "None"

// -----

// expected-error @+1 {{a result cannot have}}
spirv.func @f() -> (i32 {spirv.decoration = 1}) "None"

// -----

// expected-error @+1 {{only a scalar's}}
spirv.func @f(vector<2xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), Uniform>}) "None"
