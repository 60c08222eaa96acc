// Ops of other dialects within a selection of a spirv.module, and a loop whose test holds a selection.
// RUN: whorl convert %s --module mixed --to spvasm -o - | FileCheck %s
// RUN: whorl convert %s --module nested --to spvasm -o - | FileCheck %s --check-prefix=NESTED
// CHECK: OpSelectionMerge
// CHECK: OpIMul
spirv.module @mixed Logical GLSL450 {
  spirv.func @f(%c: i1, %x: i32) -> i32 "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Export>>} {
    %r = spirv.mlir.selection -> i32 {
      spirv.BranchConditional %c, ^square, ^merge(%x : i32)
    ^square:
      %y = arith.muli %x, %x : i32
      spirv.Branch ^merge(%y : i32)
    ^merge(%z: i32):
      spirv.mlir.merge %z : i32
    }
    spirv.ReturnValue %r : i32
  }
}

// NESTED: OpLoopMerge
// NESTED: OpSelectionMerge
gpu.module @nested {
  gpu.func @k(%m: memref<3xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %first = gpu.thread_id x
    %zero = arith.constant 0 : i32
    %end = scf.while (%i = %first) : (index) -> index {
      %v = vector.transfer_read %m[%i], %zero : memref<3xi32>, vector<2xi32>
      %sum = vector.reduction <add>, %v : vector<2xi32> into i32
      %more = arith.cmpi ne, %sum, %zero : i32
      scf.condition(%more) %i : index
    } do {
    ^bb0(%i: index):
      %one = index.constant 1
      %next = index.add %i, %one
      scf.yield %next : index
    }
    %count = index.casts %end : index to i32
    memref.store %count, %m[%first] : memref<3xi32>
    gpu.return
  }
}
