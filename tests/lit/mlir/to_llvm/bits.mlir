// Where MLIR's own pass gives a wrong result or poison.
// REQUIRES: mlir-translate, opt
// RUN: whorl convert %s --to llvm-dialect | mlir-translate --mlir-to-llvmir | opt -passes=instcombine -S | FileCheck %s

spirv.func @show(i32) "None"

spirv.func @f(%x: i32) "None" {
  %zero = spirv.Constant 0 : i32
  %four = spirv.Constant 4 : i32
  %all = spirv.Constant 32 : i32
  %ones = spirv.Constant -1 : i32
  %bits = spirv.Constant 4660 : i32
  // CHECK: @show(i32 240)
  %0 = spirv.BitFieldInsert %zero, %ones, %four, %four : i32, i32, i32
  spirv.FunctionCall @show(%0) : (i32) -> ()
  // CHECK: @show(i32 4660)
  %1 = spirv.BitFieldInsert %bits, %ones, %all, %zero : i32, i32, i32
  spirv.FunctionCall @show(%1) : (i32) -> ()
  // CHECK: @show(i32 4660)
  %2 = spirv.BitFieldInsert %ones, %bits, %zero, %all : i32, i32, i32
  spirv.FunctionCall @show(%2) : (i32) -> ()
  // CHECK: @show(i32 3)
  %3 = spirv.BitFieldUExtract %bits, %four, %four : i32, i32, i32
  spirv.FunctionCall @show(%3) : (i32) -> ()
  // CHECK: @show(i32 4660)
  %4 = spirv.BitFieldUExtract %bits, %zero, %all : i32, i32, i32
  spirv.FunctionCall @show(%4) : (i32) -> ()
  // CHECK: @show(i32 0)
  %5 = spirv.BitFieldUExtract %bits, %all, %zero : i32, i32, i32
  spirv.FunctionCall @show(%5) : (i32) -> ()
  // CHECK: @show(i32 -1)
  %6 = spirv.BitFieldSExtract %ones, %four, %four : i32, i32, i32
  spirv.FunctionCall @show(%6) : (i32) -> ()
  // CHECK: @show(i32 4660)
  %7 = spirv.BitFieldSExtract %bits, %zero, %all : i32, i32, i32
  spirv.FunctionCall @show(%7) : (i32) -> ()
  // CHECK: @show(i32 0)
  %8 = spirv.BitFieldSExtract %bits, %zero, %zero : i32, i32, i32
  spirv.FunctionCall @show(%8) : (i32) -> ()

  // Each of these is some value, and any value or -1 is -1.
  // CHECK-COUNT-3: @show(i32 -1)
  %huge = spirv.Constant 1.0e30 : f32
  %pair = spirv.Constant dense<1> : vector<2xi32>
  %shifted = spirv.ShiftLeftLogical %x, %all : i32, i32
  %converted = spirv.ConvertFToS %huge : f32 to i32
  %shuffled = spirv.VectorShuffle [0xffffffff : i32, 0 : i32] %pair, %pair : vector<2xi32>, vector<2xi32> -> vector<2xi32>
  %lane = spirv.CompositeExtract %shuffled[0 : i32] : vector<2xi32>
  %shifted_or = spirv.BitwiseOr %shifted, %ones : i32
  spirv.FunctionCall @show(%shifted_or) : (i32) -> ()
  %converted_or = spirv.BitwiseOr %converted, %ones : i32
  spirv.FunctionCall @show(%converted_or) : (i32) -> ()
  %lane_or = spirv.BitwiseOr %lane, %ones : i32
  spirv.FunctionCall @show(%lane_or) : (i32) -> ()
  spirv.Return
}
