// RUN: whorl convert %s --split-input-file --verify-diagnostics --to mlir -o /dev/null

spirv.func @f(%x: f32, %i: i32, %s: si32, %v: vector<2xf32>, %local: !spirv.ptr<f32, Function>, %generic: !spirv.ptr<f32, Generic>,
              %input: !spirv.ptr<f32, Input>) "None" {
  // expected-error @+1 {{differ in shape}}
  %0 = spirv.ConvertFToS %v : vector<2xf32> to i32
  // expected-error @+1 {{must differ from the operand's}}
  %1 = spirv.Bitcast %x : f32 to f32
  // expected-error @+1 {{between a pointer and what is none}}
  %2 = spirv.Bitcast %local : !spirv.ptr<f32, Function> to i64
  // expected-error @+1 {{an address is a signless integer}}
  %3 = spirv.ConvertUToPtr %s : si32 to !spirv.ptr<f32, Generic>
  %4 = spirv.PtrCastToGeneric %local : !spirv.ptr<f32, Function> to !spirv.ptr<f32, Generic>
  // expected-error @+1 {{must point to Workgroup}}
  %5 = spirv.PtrCastToGeneric %input : !spirv.ptr<f32, Input> to !spirv.ptr<f32, Generic>
  // expected-error @+1 {{must be a Generic pointer}}
  %6 = spirv.GenericCastToPtr %input : !spirv.ptr<f32, Input> to !spirv.ptr<f32, Function>
  // expected-error @+1 {{the result's pointee has type i32}}
  %7 = spirv.GenericCastToPtr %generic : !spirv.ptr<f32, Generic> to !spirv.ptr<i32, Function>
  %8 = spirv.GL.FrexpStruct %x : f32 -> !spirv.struct<(f32, i32)>
  // expected-error @+1 {{a struct of two members}}
  %9 = spirv.GL.FrexpStruct %x : f32 -> !spirv.struct<(f32)>
  // expected-error @+1 {{must hold 32-bit integers}}
  %10 = spirv.GL.FrexpStruct %x : f32 -> !spirv.struct<(f32, i16)>
  // expected-error @+1 {{second member has type i16}}
  %11 = spirv.IAddCarry %i, %i : !spirv.struct<(i32, i16)>
  // expected-error @+1 {{the 32 bits of a factor}}
  %12 = spirv.SDot %i, %i, <PackedVectorFormat4x8Bit> : i32 -> i16
  // expected-error @+1 {{but 1 are chosen}}
  %13 = spirv.VectorShuffle [0 : i32] %v, %v : vector<2xf32>, vector<2xf32> -> vector<2xf32>
  // expected-error @+1 {{the result's type of component}}
  %14 = spirv.VectorShuffle [0 : i32, 1 : i32] %v, %v : vector<2xf32>, vector<2xf32> -> vector<2xi32>
  // expected-error @+1 {{cannot be constructed}}
  %15 = spirv.CompositeConstruct %x : (f32) -> !spirv.rtarray<f32>
  spirv.Return
}

// -----

!a = !spirv.coopmatrix<8x8xf32, Subgroup, MatrixA>
!b = !spirv.coopmatrix<8x8xf32, Subgroup, MatrixB>
!c = !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
!wide = !spirv.coopmatrix<8x8xf32, Workgroup, MatrixB>
!m = !spirv.matrix<2 x vector<3xf32>>

spirv.func @f(%a: !a, %b: !b, %c: !c, %wide: !wide, %m: !m, %i: i32, %h: vector<2xf16>, %p: !spirv.ptr<f32, Workgroup>,
              %q: !spirv.ptr<!m, Workgroup>) "None" {
  %0 = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c : !a, !b -> !c
  // expected-error @+1 {{operand #0 must be of use 'MatrixA'}}
  %1 = spirv.KHR.CooperativeMatrixMulAdd %b, %b, %c : !b, !b -> !c
  // expected-error @+1 {{must have one scope}}
  %2 = spirv.KHR.CooperativeMatrixMulAdd %a, %wide, %c : !a, !wide -> !c
  // expected-error @+1 {{only matrices of integers}}
  %3 = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c, <ASigned> : !a, !b -> !c
  // expected-error @+1 {{to a scalar or a vector}}
  %4 = spirv.KHR.CooperativeMatrixLoad %q, %i, <RowMajor> : !spirv.ptr<!m, Workgroup>, i32 -> !a
  // expected-error @+1 {{cannot be MakePointerVisible}}
  spirv.KHR.CooperativeMatrixStore %p, %a, %i, <RowMajor>, <MakePointerVisible> : !spirv.ptr<f32, Workgroup>, !a, i32
  // expected-error @+1 {{must be a cooperative matrix}}
  %6 = spirv.KHR.CooperativeMatrixLength : !m
  // expected-error @+1 {{is not the transpose of}}
  %7 = spirv.Transpose %m : !m -> !m
  // expected-error @+1 {{both factors must have}}
  %8 = spirv.MatrixTimesVector %m, %h : !m, vector<2xf16> -> vector<3xf32>
  spirv.Return
}

// -----

spirv.func @f(%x: f32, %i: i32, %s: si32, %id: vector<4xi32>, %p: !spirv.ptr<f32, Function>) "None" {
  // expected-error @+1 {{at most 3 components}}
  %0 = spirv.GroupBroadcast <Workgroup> %x, %id : f32, vector<4xi32>
  // expected-error @+1 {{its id must be a constant}}
  %1 = spirv.GroupNonUniformBroadcast <Subgroup> %x, %i : f32, i32
  // expected-error @+1 {{cannot be signed}}
  %2 = spirv.GroupNonUniformShuffle <Subgroup> %x, %s : f32, si32
  // expected-error @+1 {{a constant power of two}}
  %3 = spirv.GroupNonUniformFAdd <Subgroup> <ClusteredReduce> %x cluster_size(%i) : f32, i32 -> f32
  // expected-error @+1 {{index 0 names no part of f32}}
  %4 = spirv.AccessChain %p[%i] : !spirv.ptr<f32, Function>, i32 -> !spirv.ptr<f32, Function>
  // expected-error @+1 {{its initializer must be a constant}}
  %5 = spirv.Variable init(%x) : !spirv.ptr<f32, Function>
  // expected-error @+1 {{has a binding or is a built-in}}
  %6 = spirv.Variable bind(0, 0) : !spirv.ptr<f32, Function>
  // expected-error @+1 {{one of aliased_pointer and restrict_pointer}}
  %7 = spirv.Variable : !spirv.ptr<!spirv.ptr<f32, PhysicalStorageBuffer>, Function>
  // expected-error @+1 {{if, and only if, its access is Aligned}}
  %8 = spirv.Load "Function" %p ["Volatile", 4] : f32
  // expected-error @+1 {{the value's component has type i32}}
  %9 = spirv.INTEL.SubgroupBlockRead %p : !spirv.ptr<f32, Function> -> i32
  // expected-error @+1 {{an array cannot be the value of i32}}
  %10 = spirv.Constant [1 : i32] : i32
  // expected-error @+1 {{the result's 2 elements}}
  %11 = spirv.Constant dense<1> : tensor<3xi32> : !spirv.array<2 x i32>
  %12 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<2xi32>
  // expected-error @+1 {{its value is no part of}}
  %13 = spirv.EXT.ConstantCompositeReplicate [1.0 : f32] : vector<2xi32>
  spirv.Return
}
