// Layouts, initializers, specialization constants and atomics.
// RUN: whorl convert %s --split-input-file --to llvm-dialect -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: %if mlir-translate %{ mlir-translate --split-input-file --mlir-to-llvmir %t.mlir -o /dev/null %}

!block = !spirv.struct<(vector<3xf32> [0], f32 [12], !spirv.array<2 x f32, stride=16> [32])>

// CHECK: !t0 = !llvm.struct<packed (!llvm.array<3 x f32>, f32, !llvm.array<16 x i8>, !llvm.array<2 x !llvm.struct<packed (f32, !llvm.array<12 x i8>)>>)>
spirv.module Logical GLSL450 {
  // CHECK-LABEL: llvm.func @layout
  spirv.func @layout(%p: !spirv.ptr<!block, Uniform>, %i: i32, %q: !spirv.ptr<vector<3xf32>, Uniform>, %b: !block) "None" {
    %two = spirv.Constant 2 : i32
    // CHECK: llvm.getelementptr %0[%5, 3, %1, 0]
    %0 = spirv.AccessChain %p[%two, %i] : !spirv.ptr<!block, Uniform>, i32, i32 -> !spirv.ptr<f32, Uniform>
    // CHECK-NEXT: llvm.load %2 {alignment = 4 : i64} : !llvm.ptr -> vector<3xf32>
    %1 = spirv.Load "Uniform" %q : vector<3xf32>
    // CHECK-NEXT: llvm.extractvalue %3[0, 2]
    %2 = spirv.CompositeExtract %b[0 : i32, 2 : i32] : !block
    // CHECK-NEXT: llvm.insertvalue %8, %3[3, 1, 0]
    %3 = spirv.CompositeInsert %2, %b[2 : i32, 1 : i32] : f32 into !block
    // CHECK-NEXT: llvm.extractvalue %3[0]
    // CHECK-COUNT-3: llvm.insertelement
    %4 = spirv.CompositeExtract %b[0 : i32] : !block
    // CHECK-NEXT: llvm.load volatile %2
    // CHECK-NEXT: llvm.store volatile
    spirv.CopyMemory "Uniform" %q, "Uniform" %q ["Volatile"] : vector<3xf32>
    spirv.Return
  }

  // CHECK: llvm.mlir.global weak constant @n() {addr_space = 0 : i32, spec_id = 3 : i32} : i32 {
  // CHECK-NEXT: llvm.mlir.constant(7 : i32)
  spirv.SpecConstant @n spec_id(3) = 7 : i32
  spirv.SpecConstantComposite @both (@n, @n) : vector<2xi32>
  // CHECK-LABEL: llvm.func @specialized
  spirv.func @specialized() "None" {
    // CHECK-COUNT-3: llvm.mlir.addressof @n
    %both = spirv.mlir.referenceof @both : vector<2xi32>
    %n = spirv.mlir.referenceof @n : i32
    // CHECK-NEXT: %[[N:.*]] = llvm.load
    // CHECK-NEXT: llvm.add %[[N]], %[[N]]
    %twice = spirv.SpecConstantOperation wraps "spirv.IAdd"(%n, %n) : (i32, i32) -> i32
    spirv.Return
  }

  // CHECK-LABEL: llvm.func @atomics
  spirv.func @atomics(%p: !spirv.ptr<i32, Workgroup>, %x: i32, %y: i32) "None" {
    // CHECK-NEXT: llvm.atomicrmw umax %0, %1 monotonic
    %0 = spirv.AtomicUMax <Device> <None> %p, %x : !spirv.ptr<i32, Workgroup>
    // CHECK-NEXT: %4 = llvm.mlir.constant(1 : i32)
    // CHECK-NEXT: llvm.atomicrmw volatile sub %0, %4 release
    %1 = spirv.AtomicIDecrement <Device> <Release|Volatile> %p : !spirv.ptr<i32, Workgroup>
    // CHECK-NEXT: llvm.cmpxchg %0, %2, %1 acq_rel acquire
    %2 = spirv.AtomicCompareExchange <Device> <AcquireRelease> <Acquire> %p, %x, %y : !spirv.ptr<i32, Workgroup>
    %acquire_release = spirv.Constant 8 : i32
    // CHECK: llvm.load %0 atomic acquire {alignment = 4 : i64}
    %3 = "spirv.AtomicLoad"(%p, %x, %acquire_release) : (!spirv.ptr<i32, Workgroup>, i32, i32) -> i32
    // CHECK-NEXT: llvm.store %2, %0 atomic seq_cst
    "spirv.AtomicStore"(%p, %x, %x, %y) : (!spirv.ptr<i32, Workgroup>, i32, i32, i32) -> ()
    spirv.Return
  }
}

// -----

!pair = !spirv.struct<(i8, i32)>

spirv.module Physical64 OpenCL {
  "spirv.ConstantNull"() {sym_name = "zero", type = i32} : () -> ()
  "spirv.ConstantComposite"() {sym_name = "pair", type = !pair, whorl.operands = [{value = 5 : i8}, @zero]} : () -> ()
  // CHECK: llvm.mlir.global external constant @table() {addr_space = 0 : i32, alignment = 16 : i64} : !llvm.struct<(i8, i32)> {
  // CHECK: llvm.mlir.constant(5 : i8)
  // CHECK: llvm.mlir.zero : i32
  spirv.GlobalVariable @table {alignment = 16 : i32, whorl.initializer = @pair} : !spirv.ptr<!pair, UniformConstant>

  // CHECK: llvm.func @outside(!llvm.ptr {llvm.byval = !llvm.struct<(i8, i32)>})
  spirv.func @_7(!spirv.ptr<!pair, Function> {whorl.decorations = [["Decorate", "FuncParamAttr", "ByVal"]]}) "None"
      attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "outside", linkage_type = <Import>>}
  spirv.func @f() "None" {
    // CHECK: llvm.alloca %0 x !llvm.struct<(i8, i32)> {alignment = 32 : i64}
    %v = spirv.Variable {alignment = 32 : i32} : !spirv.ptr<!pair, Function>
    // CHECK-NEXT: llvm.call @outside(%1)
    "spirv.LifetimeStart"(%v) {whorl.operands = [unit, 0]} : (!spirv.ptr<!pair, Function>) -> ()
    spirv.FunctionCall @_7(%v) : (!spirv.ptr<!pair, Function>) -> ()
    spirv.Return
  }
}
