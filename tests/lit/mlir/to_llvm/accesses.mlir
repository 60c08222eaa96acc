// An access promises no alignment that its member lacks, and is volatile if its variable or its member is.
// RUN: whorl convert %s --to llvm-dialect | FileCheck %s

!packed = !spirv.struct<(i8, !spirv.array<2 x i32>), CPacked>
!flags = !spirv.struct<(i32 [0], i32 [4, Volatile])>

spirv.GlobalVariable @shared {aliased} : !spirv.ptr<i32, StorageBuffer>

// CHECK-LABEL: llvm.func @f
spirv.func @f(%p: !spirv.ptr<!packed, Function>, %q: !spirv.ptr<!flags, StorageBuffer>) "None" {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %array = spirv.AccessChain %p[%one] : !spirv.ptr<!packed, Function>, i32 -> !spirv.ptr<!spirv.array<2 x i32>, Function>
  %item = spirv.AccessChain %array[%one] : !spirv.ptr<!spirv.array<2 x i32>, Function>, i32 -> !spirv.ptr<i32, Function>
  // CHECK: llvm.load %{{[0-9]+}} {alignment = 1 : i64}
  %0 = spirv.Load "Function" %item : i32
  %plain = spirv.AccessChain %q[%zero] : !spirv.ptr<!flags, StorageBuffer>, i32 -> !spirv.ptr<i32, StorageBuffer>
  // CHECK: llvm.store %
  spirv.Store "StorageBuffer" %plain, %0 : i32
  %flag = spirv.AccessChain %q[%one] : !spirv.ptr<!flags, StorageBuffer>, i32 -> !spirv.ptr<i32, StorageBuffer>
  // CHECK: llvm.store volatile
  spirv.Store "StorageBuffer" %flag, %0 : i32
  // CHECK-NEXT: llvm.load volatile %1
  %1 = spirv.Load "StorageBuffer" %q : !flags
  %shared = spirv.mlir.addressof @shared : !spirv.ptr<i32, StorageBuffer>
  // CHECK: llvm.load volatile
  %2 = spirv.Load "StorageBuffer" %shared : i32
  spirv.Return
}

// Workgroup blocks are views of one piece of memory.
// CHECK-NOT: @small
// CHECK: llvm.mlir.global external @large
spirv.GlobalVariable @small : !spirv.ptr<!spirv.struct<(i32 [0]), Block>, Workgroup>
spirv.GlobalVariable @large : !spirv.ptr<!spirv.struct<(f64 [0]), Block>, Workgroup>
spirv.func @g() "None" {
  // CHECK: llvm.mlir.addressof @large
  %small = spirv.mlir.addressof @small : !spirv.ptr<!spirv.struct<(i32 [0]), Block>, Workgroup>
  spirv.Return
}
