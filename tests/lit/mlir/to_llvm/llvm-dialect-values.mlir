// What formulas and matrices compute: LLVM folds each to a constant.
// REQUIRES: mlir-translate, opt
// RUN: whorl convert %s --to llvm-dialect | mlir-translate --mlir-to-llvmir | opt -passes=instcombine -S | FileCheck %s

!matrix = !spirv.matrix<2 x vector<2xf32>>
!pair = !spirv.struct<(i32, i32)>

spirv.func @integer(i32) "None"
spirv.func @float(f32) "None"
spirv.func @three_floats(vector<3xf32>) "None"
spirv.func @two_floats(vector<2xf32>) "None"
spirv.func @matrix(!matrix) "None"
spirv.func @pair(!pair) "None"
spirv.func @boolean(i1) "None"

spirv.func @f() "None" {
  %zero = spirv.Constant 0 : i32
  %three = spirv.Constant 3 : i32
  %minus7 = spirv.Constant -7 : i32
  %signed = spirv.Constant -1 : si32
  %half = spirv.Constant 0.5 : f32
  %one = spirv.Constant 1.0 : f32
  %minus = spirv.Constant -1.25 : f32
  %mixed = spirv.Constant dense<[true, false]> : vector<2xi1>
  %u = spirv.Constant dense<[1.0, 2.0, 2.0]> : vector<3xf32>
  %v = spirv.Constant dense<[0.0, 0.0, 1.0]> : vector<3xf32>
  %left = spirv.Constant dense<[1.0, 2.0]> : vector<2xf32>
  %right = spirv.Constant dense<[3.0, 4.0]> : vector<2xf32>
  %m = "spirv.ConstantComposite"(%left, %right) : (vector<2xf32>, vector<2xf32>) -> !matrix

  // CHECK: @integer(i32 2)
  %0 = "spirv.SMod"(%minus7, %three) : (i32, i32) -> i32
  spirv.FunctionCall @integer(%0) : (i32) -> ()
  // CHECK: @integer(i32 -4)
  %1 = "spirv.SMod"(%three, %minus7) : (i32, i32) -> i32
  spirv.FunctionCall @integer(%1) : (i32) -> ()
  // CHECK: @integer(i32 7)
  %2 = "spirv.GL.SAbs"(%minus7) : (i32) -> i32
  spirv.FunctionCall @integer(%2) : (i32) -> ()
  // CHECK: @integer(i32 -1)
  %3 = "spirv.GL.SSign"(%minus7) : (i32) -> i32
  spirv.FunctionCall @integer(%3) : (i32) -> ()
  // CHECK: @integer(i32 2)
  %4 = "spirv.GL.FindSMsb"(%minus7) : (i32) -> i32
  spirv.FunctionCall @integer(%4) : (i32) -> ()
  // CHECK: @integer(i32 -1)
  %5 = "spirv.GL.FindUMsb"(%zero) : (i32) -> i32
  spirv.FunctionCall @integer(%5) : (i32) -> ()
  // CHECK: @integer(i32 -1)
  %6 = "spirv.GL.FindILsb"(%zero) : (i32) -> i32
  spirv.FunctionCall @integer(%6) : (i32) -> ()
  // CHECK: @integer(i32 3)
  %7 = "spirv.GL.UClamp"(%minus7, %zero, %three) : (i32, i32, i32) -> i32
  spirv.FunctionCall @integer(%7) : (i32) -> ()
  // CHECK: @integer(i32 -49)
  %8 = "spirv.CL.rotate"(%minus7, %three) : (i32, i32) -> i32
  spirv.FunctionCall @integer(%8) : (i32) -> ()
  // CHECK: @integer(i32 2)
  %9 = "spirv.CL.u_mul_hi"(%minus7, %three) : (i32, i32) -> i32
  spirv.FunctionCall @integer(%9) : (i32) -> ()
  // CHECK: @integer(i32 -1)
  %10 = "spirv.CL.s_mul_hi"(%minus7, %three) : (i32, i32) -> i32
  spirv.FunctionCall @integer(%10) : (i32) -> ()
  // CHECK: @integer(i32 -4)
  %11 = "spirv.CL.s_hadd"(%minus7, %zero) : (i32, i32) -> i32
  spirv.FunctionCall @integer(%11) : (i32) -> ()
  // CHECK: @integer(i32 -3)
  %12 = "spirv.CL.s_rhadd"(%minus7, %zero) : (i32, i32) -> i32
  spirv.FunctionCall @integer(%12) : (i32) -> ()
  // CHECK: @integer(i32 0)
  %13 = "spirv.CL.u_sub_sat"(%three, %minus7) : (i32, i32) -> i32
  spirv.FunctionCall @integer(%13) : (i32) -> ()
  // CHECK: @integer(i32 2)
  %14 = "spirv.whorl.IAdd"(%signed, %three) : (si32, i32) -> i32
  spirv.FunctionCall @integer(%14) : (i32) -> ()
  // CHECK: @float(float 2.500000e-01)
  %15 = "spirv.FMod"(%minus, %half) : (f32, f32) -> f32
  spirv.FunctionCall @float(%15) : (f32) -> ()
  // CHECK: @float(float 7.500000e-01)
  %16 = "spirv.GL.Fract"(%minus) : (f32) -> f32
  spirv.FunctionCall @float(%16) : (f32) -> ()
  // CHECK: @float(float -1.000000e+00)
  %17 = "spirv.GL.FSign"(%minus) : (f32) -> f32
  spirv.FunctionCall @float(%17) : (f32) -> ()
  // CHECK: @float(float -1.000000e+00)
  %18 = "spirv.GL.Trunc"(%minus) : (f32) -> f32
  spirv.FunctionCall @float(%18) : (f32) -> ()
  // CHECK: @float(float 0.000000e+00)
  %19 = "spirv.GL.Step"(%half, %minus) : (f32, f32) -> f32
  spirv.FunctionCall @float(%19) : (f32) -> ()
  // CHECK: @float(float -1.250000e-01)
  %20 = "spirv.GL.FMix"(%minus, %one, %half) : (f32, f32, f32) -> f32
  spirv.FunctionCall @float(%20) : (f32) -> ()
  // CHECK: @float(float 1.000000e+00)
  %21 = "spirv.GL.SmoothStep"(%half, %one, %one) : (f32, f32, f32) -> f32
  spirv.FunctionCall @float(%21) : (f32) -> ()
  // CHECK: @float(float 3.000000e+00)
  %22 = "spirv.GL.Length"(%u) : (vector<3xf32>) -> f32
  spirv.FunctionCall @float(%22) : (f32) -> ()
  // CHECK: @three_floats(<3 x float> <float 2.000000e+00, float -1.000000e+00, float 0.000000e+00>)
  %23 = "spirv.GL.Cross"(%u, %v) : (vector<3xf32>, vector<3xf32>) -> vector<3xf32>
  spirv.FunctionCall @three_floats(%23) : (vector<3xf32>) -> ()
  // CHECK: @three_floats(<3 x float> <float 1.000000e+00, float 2.000000e+00, float -2.000000e+00>)
  %24 = "spirv.GL.Reflect"(%u, %v) : (vector<3xf32>, vector<3xf32>) -> vector<3xf32>
  spirv.FunctionCall @three_floats(%24) : (vector<3xf32>) -> ()
  // CHECK: @three_floats(<3 x float> <float -1.000000e+00, float -2.000000e+00, float -2.000000e+00>)
  %25 = "spirv.GL.FaceForward"(%u, %u, %v) : (vector<3xf32>, vector<3xf32>, vector<3xf32>) -> vector<3xf32>
  spirv.FunctionCall @three_floats(%25) : (vector<3xf32>) -> ()
  // CHECK: @two_floats(<2 x float> <float 7.000000e+00, float 1.000000e+01>)
  %26 = spirv.MatrixTimesVector %m, %left : !matrix, vector<2xf32> -> vector<2xf32>
  spirv.FunctionCall @two_floats(%26) : (vector<2xf32>) -> ()
  // CHECK: @two_floats(<2 x float> <float 5.000000e+00, float 1.100000e+01>)
  %27 = spirv.VectorTimesMatrix %left, %m : vector<2xf32>, !matrix -> vector<2xf32>
  spirv.FunctionCall @two_floats(%27) : (vector<2xf32>) -> ()
  // CHECK: @matrix([2 x <2 x float>] [<2 x float> <float 1.000000e+00, float 3.000000e+00>, <2 x float> <float 2.000000e+00, float 4.000000e+00>])
  %28 = spirv.Transpose %m : !matrix -> !matrix
  spirv.FunctionCall @matrix(%28) : (!matrix) -> ()
  // CHECK: @matrix([2 x <2 x float>] [<2 x float> <float 7.000000e+00, float 1.000000e+01>, <2 x float> <float 1.500000e+01, float 2.200000e+01>])
  %29 = spirv.MatrixTimesMatrix %m, %m : !matrix, !matrix -> !matrix
  spirv.FunctionCall @matrix(%29) : (!matrix) -> ()
  // CHECK: @pair(<{ i32, i32 }> <{ i32 -14, i32 1 }>)
  %30 = spirv.IAddCarry %minus7, %minus7 : !pair
  spirv.FunctionCall @pair(%30) : (!pair) -> ()
  // CHECK: @pair(<{ i32, i32 }> <{ i32 -3, i32 1 }>)
  %31 = spirv.ISubBorrow %zero, %three : !pair
  spirv.FunctionCall @pair(%31) : (!pair) -> ()
  // CHECK: @boolean(i1 false)
  %32 = "spirv.All"(%mixed) : (vector<2xi1>) -> i1
  spirv.FunctionCall @boolean(%32) : (i1) -> ()
  // CHECK: @boolean(i1 true)
  %33 = "spirv.Any"(%mixed) : (vector<2xi1>) -> i1
  spirv.FunctionCall @boolean(%33) : (i1) -> ()
  spirv.Return
}
