// Lines that differ only in their values are parsed and printed by a short way, which must give the same as the long.
// RUN: whorl convert %s --split-input-file --verify-diagnostics --to mlir -o - | FileCheck %s

// CHECK-LABEL: spirv.func @operands
spirv.func @operands(%v: vector<2xf32>, %x: f32, %i: i32, %j: i32) "None" {
  // The text names the operands in another order than the op has them.
  // CHECK-NEXT: %4 = spirv.VectorInsertDynamic %1, %0[%2] : vector<2xf32>, i32
  // CHECK-NEXT: %5 = spirv.VectorInsertDynamic %1, %4[%3] : vector<2xf32>, i32
  // CHECK-NEXT: %6 = spirv.VectorInsertDynamic %1, %5[%2] : vector<2xf32>, i32
  %a = spirv.VectorInsertDynamic %x, %v[%i] : vector<2xf32>, i32
  %b = spirv.VectorInsertDynamic %x, %a[%j] : vector<2xf32>, i32
  %c = spirv.VectorInsertDynamic %x, %b[%i] : vector<2xf32>, i32
  // What follows a line may belong to its op.
  // CHECK-NEXT: %7 = spirv.IEqual %2, %2 : i32{{$}}
  // CHECK-NEXT: %8 = spirv.IEqual %2, %3 : i32 {relaxed_precision}
  // CHECK-NEXT: %9 = spirv.IEqual %3, %3 : i32 loc("first")
  // CHECK-NEXT: %10 = spirv.IEqual %3, %2 : i32 loc("second")
  %d = spirv.IEqual %i, %i : i32
  %e = spirv.IEqual %i, %j : i32
      {relaxed_precision}
  %f = spirv.IEqual %j, %j : i32 loc("first")
  %g = spirv.IEqual %j, %i : i32 loc("second")
  // A '%' in a string names no value, and a result's number is part of the line.
  // CHECK-NEXT: %11, %12 = "my.op"() {text = "%i"}
  // CHECK-NEXT: %13, %14 = "my.op"() {text = "%j"}
  // CHECK-NEXT: spirv.Not %12
  // CHECK-NEXT: spirv.Not %14
  // CHECK-NEXT: spirv.Not %13
  %h:2 = "my.op"() {text = "%i"} : () -> (i32, i32)
  %k:2 = "my.op"() {text = "%j"} : () -> (i32, i32)
  %l = spirv.Not %h#1 : i32
  %m = spirv.Not %k#1 : i32
  %n = spirv.Not %k#0 : i32
  spirv.Return
}

// In this old syntax the result's type depends on the index's value.
// CHECK-LABEL: spirv.func @inferred
// CHECK: -> !spirv.ptr<f32, Function>
// CHECK-NEXT: -> !spirv.ptr<i32, Function>
spirv.func @inferred(%p: !spirv.ptr<!spirv.struct<(f32, i32)>, Function>) "None" {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %a = spirv.AccessChain %p[%zero] : !spirv.ptr<!spirv.struct<(f32, i32)>, Function>, i32
  %b = spirv.AccessChain %p[%one] : !spirv.ptr<!spirv.struct<(f32, i32)>, Function>, i32
  %c = spirv.Undef : i32
  spirv.Return
}

// -----

spirv.func @wrong_type(%i: i32, %x: f32) "None" {
  %0 = spirv.Not %i : i32
  // expected-error @+1 {{%x has type f32, but is used as i32}}
  %1 = spirv.Not %x : i32
  %2 = spirv.Not %i : i32
  spirv.Return
}
