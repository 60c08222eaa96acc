// RUN: whorl convert %s --legalize --to mlir -o - | FileCheck %s --check-prefixes=CHECK,SHADER --implicit-check-not=arith. --implicit-check-not=unrealized
// RUN: whorl convert %s --legalize --target-env opencl2.2 --to mlir -o - | FileCheck %s --check-prefixes=CHECK,KERNEL
// RUN: whorl convert %s -o %t.spv
// RUN: whorl convert %s --target-env opencl2.2 -o %t.spv

// SHADER-LABEL: spirv.func @types({{.*}}: i32, {{.*}}: f32) -> i32
// KERNEL-LABEL: spirv.func @types({{.*}}: i64, {{.*}}: f32) -> i32
// KERNEL: spirv.SConvert {{.*}} : i64 to i32
func.func @types(%i: index, %v: vector<1xf32>) -> i32 {
  %0 = arith.index_cast %i : index to i32
  return %0 : i32
}

// An odd width is extended before what depends on its upper bits.
// CHECK-LABEL: spirv.func @odd
// CHECK: spirv.Constant 28 : i32
// CHECK: spirv.ShiftLeftLogical
// CHECK: spirv.ShiftRightArithmetic
// CHECK: spirv.SLessThan
func.func @odd(%a: i4, %b: i4) -> i1 {
  %0 = arith.cmpi slt, %a, %b : i4
  return %0 : i1
}

// CHECK-LABEL: spirv.func @booleans
// CHECK-NEXT: spirv.Constant -1 : i32
// CHECK: spirv.LogicalNotEqual
// CHECK-NEXT: spirv.Select
func.func @booleans(%a: i1, %b: i1) -> i32 {
  %0 = arith.xori %a, %b : i1
  %1 = arith.extsi %0 : i1 to i32
  return %1 : i32
}

// CHECK-LABEL: spirv.func @remainder
// KERNEL-NEXT: spirv.SRem
// SHADER-NEXT: spirv.SDiv
// SHADER-NEXT: spirv.IMul
// SHADER-NEXT: spirv.ISub
func.func @remainder(%a: i32, %b: i32) -> i32 {
  %0 = arith.remsi %a, %b : i32
  return %0 : i32
}

// CHECK-LABEL: spirv.func @pair({{.*}}) -> !
// CHECK: spirv.UMulExtended
// CHECK: spirv.CompositeConstruct
func.func @pair(%a: i32) -> (i32, i32) {
  %low, %high = arith.mului_extended %a, %a : i32
  return %high, %low : i32, i32
}

// CHECK-LABEL: spirv.func @floats
// KERNEL-NEXT: spirv.CL.fmax
// KERNEL-NEXT: "spirv.CL.log1p"
// SHADER: {{GL.NMax|IsNan}}
// SHADER: spirv.GL.Log
func.func @floats(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<2xf32> {
  %0 = arith.maxnumf %a, %b : vector<2xf32>
  %1 = math.log1p %0 : vector<2xf32>
  return %1 : vector<2xf32>
}
