// What the verifier refuses. spirv-syntax.mlir and standard-syntax.mlir have the same ops as they should be.
// RUN: whorl convert %s --split-input-file --verify-diagnostics --to mlir -o /dev/null

func.func @f(%a: i32) {
  // expected-error @+1 {{operand %a has type i32, but operand #0 must be a scalar or a vector (2-4, 8 or 16) of f16 or f32}}
  %0 = spirv.GL.Exp %a : i32
  return
}

// -----

func.func @f(%a: f64) {
  // expected-error @+1 {{operand %a has type f64, but operand #0 must be a scalar or a vector (2-4, 8 or 16) of f16 or f32}}
  %0 = spirv.GL.Exp %a : f64
  return
}

// -----

func.func @f(%a: vector<5xf32>) {
  // expected-error @+1 {{operand %a has type vector<5xf32>, but operand #0 must be a scalar or a vector (2-4, 8 or 16) of f16 or f32}}
  %0 = spirv.GL.Exp %a : vector<5xf32>
  return
}

// -----

func.func @f(%a: i32, %b: si32) {
  // expected-error @+1 {{operand %b has type si32, but must have i32}}
  %0 = "spirv.IAdd"(%a, %b) : (i32, si32) -> i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{the attribute memory_scope is missing}}
  "spirv.MemoryBarrier"() : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{only one of Acquire}}
  spirv.MemoryBarrier <Device>, <Acquire|Release>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{must differ in width}}
  %0 = spirv.FConvert %a : f32 to f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{the operand has 32 bits, but the result 64}}
  %0 = spirv.Bitcast %a : f32 to i64
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{has 3 parts, but is given 2}}
  %0 = spirv.CompositeConstruct %a, %a : (f32, f32) -> vector<3xf32>
  return
}

// -----

func.func @f(%a: vector<2xf32>) {
  // expected-error @+1 {{has no part 2}}
  %0 = spirv.CompositeExtract %a[2 : i32] : vector<2xf32>
  return
}

// -----

func.func @f(%a: vector<2xf32>) {
  // expected-error @+1 {{there is no component 4}}
  %0 = spirv.VectorShuffle [0 : i32, 4 : i32] %a, %a : vector<2xf32>, vector<2xf32> -> vector<2xf32>
  return
}

// -----

func.func @f(%m: !spirv.matrix<2 x vector<3xf32>>) {
  // expected-error @+1 {{3x2 times 3x2 does not give}}
  %0 = spirv.MatrixTimesMatrix %m, %m : !spirv.matrix<2 x vector<3xf32>>, !spirv.matrix<2 x vector<3xf32>> -> !spirv.matrix<2 x vector<3xf32>>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{packed format}}
  %0 = spirv.SDot %a, %a : i32 -> i32
  return
}

// -----

func.func @f(%p: !spirv.ptr<f32, Input>) {
  // expected-error @+1 {{a power of two}}
  %0 = spirv.Load "Input" %p ["Aligned", 3] : f32
  return
}

// -----

func.func @f(%p: !spirv.ptr<!spirv.struct<(f32)>, Function>, %i: i32) {
  // expected-error @+1 {{must be a spirv.Constant}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(f32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{its storage class must be Function}}
  %0 = spirv.Variable : !spirv.ptr<f32, Private>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{ClusteredReduce needs a cluster_size}}
  %0 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %a : i32 -> i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{its scope must be Subgroup or Workgroup}}
  %0 = spirv.GroupNonUniformElect <Device> : i1
  return
}

// -----

func.func @f(%s: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>>, %a: f32) {
  // expected-error @+1 {{it takes no Lod}}
  %0 = spirv.ImageSampleImplicitLod %s, %a ["Lod"], %a : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>>, f32, f32 -> vector<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{each element of the value has type f32}}
  %0 = spirv.Constant dense<1.0> : tensor<2xf32> : !spirv.array<2 x i32>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{it cannot cast i32 to i16}}
  %0 = arith.extsi %a : i32 to i16
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{an op cannot have spirv.mark}}
  "my.op"() {spirv.mark} : () -> ()
  return
}

// -----

func.func @f(%a: i1) {
  // expected-error @+1 {{its region 1 must be one block}}
  %0 = scf.if %a -> i1 { scf.yield %a : i1 }
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{is no terminator}}
  %0 = spirv.Not %a : i32
}

// -----

func.func @f() {
  // expected-error @+1 {{must be the last op}}
  spirv.Kill
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{the number of block arguments is 1, but must be 0}}
  cf.br ^next(%a : i32)
^next:
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{%1 is not defined on every path}}
  %0 = spirv.Not %1 : i32
  %1 = spirv.Not %a : i32
  return
}

// -----

func.func @f(%c: i1) {
  cf.cond_br %c, ^one, ^two
^one:
  %0 = spirv.LogicalNot %c : i1
  cf.br ^two
^two:
  // expected-error @+1 {{%0 is not defined on every path}}
  %1 = spirv.LogicalNot %0 : i1
  return
}

// -----

%0 = arith.constant true
func.func @f() {
  // expected-error @+1 {{%0 is defined outside the function}}
  %1 = spirv.LogicalNot %0 : i1
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{its last block must hold just a spirv.mlir.merge}}
  spirv.mlir.selection { spirv.Kill }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{must branch back to the header}}
  spirv.mlir.loop {
    spirv.Branch ^header
^header:
    spirv.Branch ^latch
^latch:
    spirv.Branch ^merge
^merge:
    spirv.mlir.merge
  }
  return
}

// -----

spirv.func @f(%a: i32) "None" {
  // expected-error @+1 {{the number of returned values is 1, but must be 0}}
  spirv.ReturnValue %a : i32
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" { spirv.Return }
  // expected-error @+1 {{the module has no @mian; did you mean @main?}}
  spirv.EntryPoint "GLCompute" @mian
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" { spirv.Return }
  spirv.EntryPoint "Vertex" @main
  // expected-error @+1 {{such an entry point already}}
  spirv.EntryPoint "Vertex" @main
}

// -----

spirv.module Logical GLSL450 {
  // expected-note @below {{defined here}}
  spirv.SpecConstant @a = 1 : i32
  spirv.SpecConstant @a = 2 : i32
  // expected-error @above {{the module has @a already}}
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @a = 1 : i32
  // expected-error @+1 {{a constituent has type i32, but must have f32}}
  spirv.SpecConstantComposite @b (@a, @a) : vector<2xf32>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{needs linkage_attributes of type Import}}
  spirv.func @f() "None"
  // expected-error @+1 {{only ops of the spirv dialect}}
  func.func private @g()
}

// -----

// expected-error @+1 {{must be decorated Aliased or Restrict}}
spirv.func @f(!spirv.ptr<f32, PhysicalStorageBuffer>) "None"
