// What the parser refuses.
// RUN: whorl convert %s --split-input-file --verify-diagnostics --to mlir -o /dev/null

func.func @f(%a: f32) {
  // expected-error @+1 {{did you mean spirv.GL.Exp?}}
  %0 = spirv.GL.Exb %a : f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{expected ':', but found ','}}
  %0 = spirv.GL.Exp %a, %a : f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{expected a type}}
  %0 = spirv.GL.Exp %a : // none
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{%a has type f32, but is used as i32}}
  %0 = spirv.IAdd %a, %a : i32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{%b is not defined}}
  %0 = spirv.FAdd %a, %b : f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{%a is defined twice}}
  %a = spirv.FAdd %a, %a : f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{cannot have 1 operand}}
  %0 = spirv.FAdd %a : f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{the number of results is 1, but 2 are named}}
  %0:2 = spirv.FAdd %a, %a : f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{has no result #1}}
  %0 = spirv.FAdd %a#1, %a : f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{the number of operands is 1, but that of their types 2}}
  "my.op"(%a) : (f32, f32) -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{the attribute a is given twice}}
  "my.op"() {a, a = 1} : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{this region has no block ^nowhere}}
  cf.br ^nowhere
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{256 is no value of type i8}}
  %0 = spirv.Constant 256 : i8
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{-1 is no value of type ui32}}
  %0 = spirv.Constant -1 : ui32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{a float needs a point}}
  %0 = spirv.Constant 1 : f32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{this list has 2 items}}
  %0 = spirv.Constant dense<[1, 2]> : vector<3xi32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{does not end on its line}}
  "my.op"() {a = "b} : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{did you mean Workgroup?}}
  spirv.MemoryBarrier <Workgrup>, <None>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{the alias #where is not defined}}
  "my.op"() : () -> () loc(#where)
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs its field linkage_type}}
  "my.op"() {a = #spirv.linkage_attributes<linkage_name = "f">} : () -> ()
  return
}

// -----

func.func @f(%p: !spirv.ptr<!spirv.array<2 x f32>, Function>, %i: i32) {
  // expected-error @+1 {{expected '->'}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.array<2 x f32>, Function>, i32, i32
  return
}

// -----

// expected-error @+1 {{MLIR has no StorageClass 'TileImageEXT'}}
func.func private @f(!spirv.ptr<f32, TileImageEXT>)

// -----

// expected-error @+1 {{an array has at least one element}}
func.func private @f(!spirv.array<0 x f32>)

// -----

// expected-error @+1 {{its element is no type of SPIR-V}}
func.func private @f(!spirv.rtarray<index>)

// -----

// expected-error @+1 {{a matrix holds floats}}
func.func private @f(!spirv.matrix<2 x vector<2xi32>>)

// -----

// expected-error @+1 {{members have offsets, or none}}
func.func private @f(!spirv.struct<(f32 [0], f32)>)

// -----

// expected-error @+1 {{struct a needs its members}}
func.func private @f(!spirv.struct<a>)

// -----

// expected-error @+1 {{struct a has other members}}
func.func private @f(!spirv.struct<a, (f32)>, !spirv.struct<a, (i32)>)

// -----

// expected-error @+1 {{the alias !t is not defined}}
func.func private @f(!t)

// -----

!t = f32
// expected-error @+1 {{cannot expand !t}}
func.func private @f(complex<!t>)
