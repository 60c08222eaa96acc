// An op with no pattern stays in MLIR, between casts, and cannot become SPIR-V.
// RUN: whorl convert %s --legalize --to mlir -o - 2> %t.err | FileCheck %s
// RUN: FileCheck %s --check-prefix=WARNING < %t.err
// RUN: rm -f %t.spv && not whorl convert %s -o %t.spv 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: not ls %t.spv

// CHECK: spirv.func @f(%[[X:.*]]: f64) -> f64
// CHECK-NEXT: unrealized_conversion_cast %[[X]] : f64 to vector<1xf64>
// CHECK-NEXT: math.sin
// CHECK-NEXT: unrealized_conversion_cast
// CHECK-NEXT: spirv.ReturnValue
func.func @f(%x: vector<1xf64>) -> vector<1xf64> {
  // WARNING: :[[@LINE+2]]:8: warning: math.sin stays as it is
  // ERROR: :[[@LINE+1]]:8: error: math.sin cannot be written as SPIR-V
  %0 = math.sin %x : vector<1xf64>
  return %0 : vector<1xf64>
}

func.func @g(%i: index) {
  // WARNING: :[[@LINE+1]]:8: warning: arith.constant stays as it is
  %0 = arith.constant dense<1.0> : !spirv.coopmatrix<2x2xf32, Subgroup, MatrixA>
  // A shader's index has 32 bits.
  // WARNING: :[[@LINE+1]]:3: warning: scf.index_switch stays as it is
  scf.index_switch %i
  case 4294967296 {
  }
  default {
  }
  return
}
