// Aliases are written out, large types get aliases of their own, and locations stay.
// RUN: whorl convert %s --to mlir -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: whorl convert %t.mlir --to mlir -o - | diff - %t.mlir
// RUN: %if mlir-opt %{ mlir-opt %t.mlir -o /dev/null %}

// CHECK: !t0 = !spirv.struct<(!spirv.struct<(f32, f32, f32, f32)>, !spirv.struct<(f32, f32, f32, f32)>, f32, f32)>
// CHECK: !t1 = !spirv.struct<list, (!spirv.ptr<!spirv.struct<node, (!spirv.ptr<!spirv.struct<list>, Generic>, !t0)>, Generic>)>
!four = !spirv.struct<(f32, f32, f32, f32)>
!ten = !spirv.struct<(!four, !four, f32, f32)>
!list = !spirv.struct<list, (!spirv.ptr<!spirv.struct<node, (!spirv.ptr<!spirv.struct<list>, Generic>, !ten)>, Generic>)>
#bytes = dense<"0x01000200FFFF"> : vector<3xi16>
#file = loc("a.comp":3:4 to :9)

// CHECK: func.func @f(%0: !t0 loc("x"), %1: !t1)
func.func @f(%x: !ten loc("x"), %l: !list) {
  // CHECK-NEXT: spirv.Constant dense<[1, 2, -1]> : vector<3xi16> loc("sum"("a.comp":3:4))
  %c = spirv.Constant #bytes loc("sum"(#file))
  // CHECK-NEXT: %3, %4 = "spirv.Pair"() : () -> (i1, f32) loc(callsite("a.comp":3:4 at fused["b":1:2, unknown]))
  %two:2 = "spirv.Pair"() : () -> (i1, f32) loc(#later)
  // CHECK-NEXT: spirv.FNegate %4 : f32
  %n = spirv.FNegate %two#1 : f32
  return
}
#later = loc(callsite(#file at fused["b":1:2, unknown]))
