// RUN: whorl convert %s --to llvm-dialect | FileCheck %s

// A formula's constants are folded in vectors as in scalars.
// CHECK-LABEL: @scale
// CHECK: dense<-250> : vector<2xi32>
spirv.func @scale(%x: vector<2xf32>, %n: vector<2xi32>) -> vector<2xf32> "None" {
  %scaled = spirv.GL.Ldexp %x : vector<2xf32>, %n : vector<2xi32> -> vector<2xf32>
  spirv.ReturnValue %scaled : vector<2xf32>
}

// No pass may widen this store over the bytes between the members.
!padded = !spirv.struct<(f32 [0], vector<2xf32> [8])>
// CHECK-LABEL: @set
// CHECK: llvm.store volatile
spirv.func @set(%to: !spirv.ptr<!padded, StorageBuffer>, %value: !padded) "None" {
  spirv.Store "StorageBuffer" %to, %value : !padded
  spirv.Return
}
