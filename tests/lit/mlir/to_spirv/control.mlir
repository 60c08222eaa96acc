// RUN: whorl convert %s --legalize --to mlir -o - | FileCheck %s --implicit-check-not=cf. --implicit-check-not=unrealized
// RUN: whorl convert %s --to spvasm -o - | FileCheck %s --check-prefixes=MODULE,SHADER
// RUN: whorl convert %s --target-env opencl2.2 --to spvasm -o - | FileCheck %s --check-prefixes=MODULE,KERNEL

// SHADER: OpMemoryModel Logical GLSL450
// KERNEL: OpMemoryModel Physical64 OpenCL
// MODULE: OpDecorate %outside LinkageAttributes "outside" Import
// MODULE-NOT: "pick"
// MODULE: OpDecorate %sum LinkageAttributes "sum" Export
// MODULE: %free = OpFunction
// SHADER: OpSelectionMerge
// KERNEL-NOT: OpSelectionMerge

func.func private @outside(i32) -> i32

// CHECK-LABEL: spirv.func @pick
// CHECK: spirv.mlir.selection -> i32 {
// CHECK-NEXT: spirv.Switch
func.func private @pick(%i: index, %x: i32) -> i32 {
  %0 = scf.index_switch %i -> i32
  case 2 {
    %1 = func.call @outside(%x) : (i32) -> i32
    scf.yield %1 : i32
  }
  default {
    scf.yield %x : i32
  }
  return %0 : i32
}

// CHECK-LABEL: spirv.func @sum
// CHECK: spirv.mlir.loop -> i32 {
// CHECK: ^[[HEADER:.*]](%[[I:.*]]: i32, %[[TOTAL:.*]]: i32):
// CHECK-NEXT: spirv.SLessThan %[[I]]
// CHECK: spirv.FunctionCall @pick(%[[I]], %[[TOTAL]])
// CHECK: spirv.IAdd %[[I]]
// CHECK: spirv.Branch ^[[HEADER]]
// CHECK: spirv.mlir.merge %[[TOTAL]]
func.func @sum(%end: index, %x: i32) -> i32 {
  %one = arith.constant 1 : index
  %0 = scf.for %i = %one to %end step %one iter_args(%total = %x) -> i32 {
    %1 = func.call @pick(%i, %total) : (index, i32) -> i32
    scf.yield %1 : i32
  }
  return %0 : i32
}

// CHECK-LABEL: spirv.func @free
// CHECK: spirv.BranchConditional
func.func @free(%c: i1, %a: index, %b: index) -> index {
  cf.cond_br %c, ^add, ^done(%a : index)
^add:
  %0 = arith.addi %a, %b : index
  cf.br ^done(%0 : index)
^done(%1: index):
  return %1 : index
}
