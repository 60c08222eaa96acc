// Instructions that MLIR lacks, or takes only with other types.
// RUN: whorl convert %s --split-input-file --verify-diagnostics --to llvm-dialect -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: %if mlir-opt %{ mlir-opt --split-input-file %t.mlir -o /dev/null %}

!pair = !spirv.struct<(f32, f32)>
!pointer = !spirv.ptr<!spirv.array<2 x f32>, Function>

spirv.module Logical GLSL450 {
  "spirv.whorl.Undef"() {sym_name = "any", type = f32} : () -> ()
  // CHECK-LABEL: llvm.func @f
  spirv.func @f(%p: !pointer, %i: i32, %s: si32, %c: i1, %two: vector<2xf32>) -> f32 "Inline" {
    // CHECK-NEXT: %5 = llvm.mlir.zero : !llvm.struct
    %zero = "spirv.ConstantNull"() : () -> !pair
    // CHECK: llvm.alloca
    // CHECK-NEXT: llvm.store %5
    %v = "spirv.whorl.Variable"(%zero) {whorl.operands = ["Function"]} : (!pair) -> !spirv.ptr<!pair, Function>
    %copy = "spirv.CopyObject"(%p) : (!pointer) -> !pointer
    %likely = "spirv.whorl.ExpectKHR"(%c, %c) : (i1, i1) -> i1
    // CHECK-NEXT: llvm.icmp "eq" %0, %0
    %same = "spirv.PtrEqual"(%p, %copy) : (!pointer, !pointer) -> i1
    // CHECK-NEXT: llvm.icmp "ne" %0, %0
    %other = "spirv.PtrNotEqual"(%p, %copy) : (!pointer, !pointer) -> i1
    // CHECK: llvm.getelementptr %0[%{{[0-9]+}}, %1]
    %item = "spirv.InBoundsAccessChain"(%copy, %i) : (!pointer, i32) -> !spirv.ptr<f32, Function>
    // CHECK-NEXT: llvm.select %3, %1, %2
    %mixed = "spirv.whorl.Select"(%likely, %i, %s) : (i1, i32, si32) -> i32
    "spirv.ExtInst"() {whorl.operands = [{import = "NonSemantic.Shader.DebugInfo.100"}, "DebugNoLine"]} : () -> ()
    // CHECK-NEXT: llvm.mlir.undef : f32
    %any = "spirv.whorl.reference"() {symbol = @any} : () -> f32
    // CHECK-COUNT-3: llvm.insertelement {{.*}} : vector<3xf32>
    %three = spirv.CompositeConstruct %two, %any : (vector<2xf32>, f32) -> vector<3xf32>
    // CHECK: llvm.extractelement %{{.*}} : vector<3xf32>
    // CHECK: llvm.freeze
    %lanes = spirv.VectorShuffle [4 : i32, 0xffffffff : i32] %two, %three : vector<2xf32>, vector<3xf32> -> vector<2xf32>
    spirv.ReturnValue %any : f32
  }
}

// -----

spirv.func @f(%a: !spirv.array<2 x f32>) "None" {
  // expected-error @+1 {{differ in layout}}
  %0 = "spirv.CopyLogical"(%a) : (!spirv.array<2 x f32>) -> !spirv.array<2 x f32, stride=16>
  spirv.Return
}

// -----

spirv.func @f(%x: f32, %i: i32) "None" {
  // expected-error @+1 {{with these types it has no counterpart}}
  %0 = "spirv.whorl.Select"(%i, %x, %x) : (i32, f32, f32) -> f32
  spirv.Return
}

// -----

spirv.func @f(%x: f32) "None" {
  // expected-error @+1 {{do not have the types}}
  %0 = "spirv.PtrEqual"(%x, %x) : (f32, f32) -> i1
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @+1 {{it has no counterpart}}
  "spirv.ExtInst"() {whorl.operands = [{import = "NonSemantic.DebugPrintf"}, "DebugPrintf", {string = "hi"}]} : () -> ()
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @+1 {{the module has no @nothing}}
  %0 = "spirv.whorl.reference"() {symbol = @nothing} : () -> f32
  spirv.Return
}
