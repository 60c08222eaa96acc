// RUN: whorl convert %s --to llvm-dialect -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: %if mlir-opt %{ mlir-opt %t.mlir -o /dev/null %}

// CHECK: builtin.module @m {
// CHECK-NEXT: llvm.mlir.global external constant @__spv__m_memory_execution_mode_info_17() {addr_space = 0 : i32} : !llvm.struct<(i32, !llvm.array<3 x i32>)> {
// CHECK: llvm.func spir_funccc @_Z17__spirv_GroupFAddiif(i32, i32, f32) -> f32 attributes {convergent, no_unwind, will_return}
spirv.module @m Logical GLSL450 {
  // CHECK-NEXT: llvm.mlir.global external @m_data_descriptor_set0_binding1() {addr_space = 0 : i32} : !llvm.struct<(i8, !llvm.array<0 x f32>)>
  spirv.GlobalVariable @data bind(0, 1) : !spirv.ptr<!spirv.struct<(i8 [0], !spirv.rtarray<f32, stride=4> [4])>, StorageBuffer>
  // CHECK-NEXT: llvm.mlir.global private @own() {addr_space = 0 : i32, location = 2 : i32} : !llvm.struct<(i8, i32)>
  spirv.GlobalVariable @own {location = 2 : i32} : !spirv.ptr<!spirv.struct<(si8, ui32)>, Private>

  // CHECK-LABEL: llvm.func @memory(%0: i32) attributes {no_inline}
  spirv.func @memory(%i: ui32) "DontInline" {
    %one = spirv.Constant 1 : i32
    // CHECK: %2 = llvm.mlir.addressof @m_data_descriptor_set0_binding1 : !llvm.ptr
    %data = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(i8 [0], !spirv.rtarray<f32, stride=4> [4])>, StorageBuffer>
    // CHECK: %4 = llvm.getelementptr %2[%3, 1, %0] : (!llvm.ptr, i32, i32) -> !llvm.ptr, !llvm.struct
    %p = spirv.AccessChain %data[%one, %i] : !spirv.ptr<!spirv.struct<(i8 [0], !spirv.rtarray<f32, stride=4> [4])>, StorageBuffer>, i32, ui32 -> !spirv.ptr<f32, StorageBuffer>
    // CHECK-NEXT: %5 = llvm.load volatile %4 {alignment = 4 : i64} : !llvm.ptr -> f32
    %x = spirv.Load "StorageBuffer" %p ["Volatile|Aligned", 4] : f32
    // CHECK: %8 = llvm.call spir_funccc @_Z17__spirv_GroupFAddiif(%6, %7, %5)
    %sum = spirv.GroupFAdd <Workgroup> <Reduce> %x : f32
    // CHECK: %10 = llvm.alloca %9 x i32 : (i32) -> !llvm.ptr
    // CHECK-NEXT: llvm.store %1, %10 : i32, !llvm.ptr
    %v = spirv.Variable init(%one) : !spirv.ptr<i32, Function>
    %cast = spirv.Bitcast %v : !spirv.ptr<i32, Function> to !spirv.ptr<f32, Function>
    // CHECK-NEXT: llvm.store %8, %10 {nontemporal} : f32, !llvm.ptr
    spirv.Store "Function" %cast, %sum ["Nontemporal"] : f32
    spirv.Return
  }
  spirv.ExecutionMode @memory "LocalSize", 2, 1, 1

  // CHECK-LABEL: llvm.func @values
  spirv.func @values(%a: si32, %b: ui8, %s: !spirv.struct<(vector<2xf32>)>, %f: f32) "None" {
    // CHECK-NEXT: %4 = llvm.zext %1 : i8 to i32
    // CHECK-NEXT: llvm.ashr %0, %4 : i32
    %0 = spirv.ShiftRightArithmetic %a, %b : si32, ui8
    // CHECK-NEXT: %6 = llvm.freeze %5 : i32
    // CHECK-NEXT: %7 = llvm.srem %0, %6 : i32
    // CHECK: %15 = llvm.and %12, %14 : i1
    // CHECK-NEXT: %16 = llvm.add %7, %6 : i32
    // CHECK-NEXT: llvm.select %15, %16, %7 : i1, i32
    %1 = spirv.SMod %a, %0 : si32
    // CHECK-NEXT: %18 = llvm.extractvalue %2[0]
    // CHECK: %20 = llvm.insertelement %3, %18[%19 : i32] : vector<2xf32>
    // CHECK-NEXT: llvm.insertvalue %20, %2[0]
    %2 = spirv.CompositeInsert %f, %s[0 : i32, 1 : i32] : f32 into !spirv.struct<(vector<2xf32>)>
    // CHECK-NEXT: llvm.fcmp "une" %3, %3 : f32
    %3 = spirv.FUnordNotEqual %f, %f : f32
    // CHECK-NEXT: llvm.mlir.constant(dense<{{\[\[}}1], [2]]> : tensor<2x1xi8>) : !llvm.array<2 x !llvm.array<1 x i8>>
    %4 = spirv.Constant dense<[1, 2]> : tensor<2xui8> : !spirv.array<2 x !spirv.array<1 x ui8>>
    spirv.Return
  }

  // CHECK-LABEL: llvm.func @flow
  spirv.func @flow(%a: si32) -> si32 "None" {
    %r = spirv.mlir.selection -> si32 {
      // CHECK-NEXT: "llvm.switch"(%0, %0)[^bb0, ^bb1] {{.*}} case_values = dense<3> : vector<1xi32>
      spirv.Switch %a : si32, [default: ^merge(%a : si32), 3: ^three]
    ^three:
      spirv.Unreachable
    // CHECK: ^bb0(%1: i32):
    ^merge(%v: si32):
      // CHECK-NEXT: llvm.br ^bb2(%1 : i32)
      spirv.mlir.merge %v : si32
    }
    // CHECK-NEXT: ^bb2(%2: i32):
    // CHECK-NEXT: llvm.return %2 : i32
    spirv.ReturnValue %r : si32
  }
}

// CHECK-LABEL: func.func @mixed
func.func @mixed(%a: si32) -> si32 {
  // CHECK-NEXT: %1 = builtin.unrealized_conversion_cast %0 : si32 to i32
  // CHECK-NEXT: %2 = llvm.intr.ctpop(%1) : (i32) -> i32
  // CHECK-NEXT: %3 = builtin.unrealized_conversion_cast %2 : i32 to si32
  %0 = spirv.BitCount %a : si32
  return %0 : si32
}
