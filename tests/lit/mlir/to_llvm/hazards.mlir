// A pointer keeps a member's Volatile and its misalignment through calls, selects and blocks' arguments.
// RUN: whorl convert %s --split-input-file --to llvm-dialect | FileCheck %s

!packed = !spirv.ptr<!spirv.struct<(i8, i32), CPacked>, Function>
!number = !spirv.ptr<i32, Function>

spirv.module Physical64 OpenCL {
  // CHECK-LABEL: llvm.func @callee
  spirv.func @callee(%p: !number) "None" {
    // CHECK: llvm.load %0 {alignment = 1 : i64}
    %0 = spirv.Load "Function" %p : i32
    // CHECK: llvm.store %{{.*}}, %0 {alignment = 2 : i64}
    spirv.Store "Function" %p, %0 ["Aligned", 2] : i32
    spirv.Return
  }
  spirv.func @caller(%whole: !packed) "None" {
    %own = spirv.Variable : !number
    %one = spirv.Constant 1 : i32
    %p = spirv.AccessChain %whole[%one] : !packed, i32 -> !number
    spirv.FunctionCall @callee(%p) : (!number) -> ()
    // CHECK: llvm.load %{{[0-9]+}} :
    %0 = spirv.Load "Function" %own : i32
    spirv.Return
  }
}

// -----

!flags = !spirv.ptr<!spirv.struct<(i32 [0], i32 [4, Volatile])>, StorageBuffer>
!number = !spirv.ptr<i32, StorageBuffer>

// CHECK-LABEL: llvm.func @chosen
spirv.func @chosen(%whole: !flags, %other: !number, %which: i1) "None" {
  %one = spirv.Constant 1 : i32
  %flag = spirv.AccessChain %whole[%one] : !flags, i32 -> !number
  spirv.Branch ^next(%flag : !number)
^next(%passed: !number):
  // CHECK: llvm.load volatile
  %0 = spirv.Load "StorageBuffer" %passed : i32
  %either = spirv.Select %which, %passed, %other : i1, !number
  // CHECK: llvm.store volatile
  spirv.Store "StorageBuffer" %either, %0 : i32
  // CHECK: llvm.atomicrmw volatile add
  %1 = spirv.AtomicIAdd <Device> <None> %either, %0 : !number
  spirv.Return
}

// -----

!number = !spirv.ptr<i32, CrossWorkgroup>

// CHECK-LABEL: llvm.func @parameters
spirv.func @parameters(%a: !number {spirv.decoration = #spirv.decoration<Volatile>},
                       %b: !number {whorl.decorations = [["Decorate", "Volatile"]]}, %c: !number) "None" {
  // CHECK-NEXT: llvm.load volatile %0
  %0 = spirv.Load "CrossWorkgroup" %a : i32
  // CHECK-NEXT: llvm.store volatile %3, %1
  spirv.Store "CrossWorkgroup" %b, %0 : i32
  // CHECK-NEXT: llvm.store %3, %2
  spirv.Store "CrossWorkgroup" %c, %0 : i32
  spirv.Return
}

// -----

!block = !spirv.ptr<!spirv.struct<(i32 [0, Coherent])>, StorageBuffer>

spirv.GlobalVariable @ready {coherent} : !spirv.ptr<i32, Workgroup>

// CHECK-LABEL: llvm.func @coherent
spirv.func @coherent(%block: !block) "None" {
  %zero = spirv.Constant 0 : i32
  %ready = spirv.mlir.addressof @ready : !spirv.ptr<i32, Workgroup>
  // CHECK: llvm.load volatile
  %0 = spirv.Load "Workgroup" %ready : i32
  %member = spirv.AccessChain %block[%zero] : !block, i32 -> !spirv.ptr<i32, StorageBuffer>
  // CHECK: llvm.store volatile
  spirv.Store "StorageBuffer" %member, %0 : i32
  spirv.Return
}
