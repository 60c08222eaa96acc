// Each custom form is read, and printed as it stands here: this file is its own expectation.
// RUN: whorl convert %s --to mlir -o %t.mlir
// RUN: grep -v '^//' %s | diff - %t.mlir
// RUN: %if mlir-opt %{ mlir-opt %s -o %t.theirs && mlir-opt --mlir-print-op-generic %s | whorl convert - --to mlir -o - | mlir-opt | diff - %t.theirs %}
spirv.module @all Physical64 OpenCL requires #spirv.vce<v1.5, [Kernel, StorageUniform16, FPGARegINTEL], [SPV_KHR_16bit_storage]> attributes {note = "a\22b"} {
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @"a b" initializer(@n) bind(1, 2) {location = 3 : i32, flat} : !spirv.ptr<i32, Private>
  spirv.SpecConstant @n spec_id(7) = -4 : i32
  spirv.SpecConstantComposite @pair (@n, @n) : vector<2xi32>
  spirv.EXT.SpecConstantCompositeReplicate @many (@n) : !spirv.array<3 x i32>
  spirv.func @outside(i32 {whorl.x}) -> i32 "Pure" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Import>>}
  spirv.func @constants() "Inline|Const" {
    %0 = spirv.Constant true
    %1 = spirv.Constant 255 : ui8
    %2 = spirv.Constant 1.0e+20 : f32
    %3 = spirv.Constant 0x7fc00001 : f32
    %4 = spirv.Constant dense<[0.5, -0.0]> : vector<2xf16>
    %5 = spirv.Constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32> : !spirv.array<2 x !spirv.array<2 x i32>>
    %6 = spirv.Constant [dense<3> : vector<2xi32>] : !spirv.array<1 x vector<2xi32>, stride=8>
    %7 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : !spirv.array<2 x vector<2xi32>>
    %8 = spirv.mlir.referenceof @n : i32
    %9 = spirv.SpecConstantOperation wraps "spirv.IAdd"(%8, %8) : (i32, i32) -> i32
    %10 = spirv.Undef : !spirv.struct<(f32 [0, NonWritable], i32 [4, Location=2]), Block>
    %11 = spirv.FunctionCall @outside(%9) : (i32) -> i32
    spirv.Return
  }
  spirv.func @arithmetic(%0: i32, %1: f32, %2: vector<4xf32>, %3: !spirv.matrix<4 x vector<4xf32>>) "None" {
    %4 = spirv.IAdd %0, %0 {no_signed_wrap} : i32
    %5 = spirv.Not %0 : i32
    %6 = spirv.IAddCarry %0, %0 : !spirv.struct<(i32, i32)>
    %7 = spirv.FOrdLessThan %2, %2 : vector<4xf32>
    %8 = spirv.Select %7, %2, %2 : vector<4xi1>, vector<4xf32>
    %9 = spirv.BitFieldInsert %0, %0, %0, %0 : i32, i32, i32
    %10 = spirv.SDotAccSat %0, %0, %0, <PackedVectorFormat4x8Bit> : i32 -> i32
    %11 = spirv.FConvert %1 {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : f32 to f16
    %12 = spirv.GL.FMix %1 : f32, %1 : f32, %1 : f32 -> f32
    %13 = spirv.GL.FrexpStruct %1 : f32 -> !spirv.struct<(f32, i32)>
    %14 = spirv.CL.fma %1, %1, %1 : f32
    %15 = spirv.VectorShuffle [0 : i32, -1 : i32] %2, %2 : vector<4xf32>, vector<4xf32> -> vector<2xf32>
    %16 = spirv.CompositeConstruct %15, %1 : (vector<2xf32>, f32) -> vector<3xf32>
    %17 = spirv.CompositeExtract %3[1 : i32, 2 : i32] : !spirv.matrix<4 x vector<4xf32>>
    %18 = spirv.CompositeInsert %17, %2[3 : i32] : f32 into vector<4xf32>
    %19 = spirv.VectorInsertDynamic %1, %2[%0] : vector<4xf32>, i32
    %20 = spirv.MatrixTimesVector %3, %2 : !spirv.matrix<4 x vector<4xf32>>, vector<4xf32> -> vector<4xf32>
    %21 = spirv.GroupNonUniformQuadSwap <Subgroup> %1 %0 : f32, i32
    %22 = spirv.Constant 4 : i32
    %23 = spirv.GroupNonUniformFAdd <Subgroup> <ClusteredReduce> %1 cluster_size(%22) : f32, i32 -> f32
    %24 = spirv.GroupNonUniformRotateKHR <Subgroup> %1, %0, cluster_size(%22) : f32, i32, i32 -> f32
    spirv.Return
  }
  spirv.func @memory(%0: !spirv.ptr<!spirv.rtarray<i32, stride=4>, StorageBuffer>, %1: i32, %2: !spirv.ptr<i8, UniformConstant>) "None" {
    %3 = spirv.Variable : !spirv.ptr<i32, Function>
    %4 = spirv.AccessChain %0[%1] : !spirv.ptr<!spirv.rtarray<i32, stride=4>, StorageBuffer>, i32 -> !spirv.ptr<i32, StorageBuffer>
    %5 = spirv.PtrAccessChain %0[%1 %1] : !spirv.ptr<!spirv.rtarray<i32, stride=4>, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %6 = spirv.Load "StorageBuffer" %4 ["Volatile|Aligned", 4] : i32
    "spirv.Store"(%3, %6) {relaxed_precision} : (!spirv.ptr<i32, Function>, i32) -> ()
    spirv.Store "Function" %3, %6 ["Nontemporal"] : i32
    spirv.CopyMemory "Function" %3, "StorageBuffer" %4 ["Volatile"], ["Aligned", 8] : i32
    %7 = spirv.AtomicCompareExchange <Device> <Acquire|UniformMemory> <None> %4, %1, %6 : !spirv.ptr<i32, StorageBuffer>
    spirv.ControlBarrier <Workgroup>, <Device>, <None>
    %8 = spirv.KHR.CooperativeMatrixLoad %4, %1, <RowMajor>, <Aligned>, 16 : !spirv.ptr<i32, StorageBuffer>, i32 -> !spirv.coopmatrix<8x16xi32, Subgroup, MatrixA>
    %9 = spirv.CL.printf %2 %1, %6 : !spirv.ptr<i8, UniformConstant>, i32, i32 -> i32
    spirv.INTEL.SubgroupBlockWrite "StorageBuffer" %4, %1 : i32
    spirv.Return
  }
  spirv.func @images(%0: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>>, %1: vector<2xf32>) "None" {
    %2 = spirv.ImageSampleExplicitLod %0, %1 ["Grad"], %1, %1 : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>>, vector<2xf32>, vector<2xf32>, vector<2xf32> -> vector<4xf32>
    %3 = "spirv.DPdx"(%2) {whorl.operands = [unit, 0, "Lod", f32, @n, {value = 1 : i32}]} : (vector<4xf32>) -> vector<4xf32>
    spirv.Kill
  }
  spirv.func @flow(%0: si32, %1: i1) -> si32 "None" {
    %2 = spirv.mlir.selection control(Flatten) -> si32 {
      spirv.Switch %0 : si32, [
        default: ^bb0(%0 : si32),
        -3: ^bb1,
        7: ^bb0(%0 : si32)
      ]
    ^bb1:
      spirv.Unreachable
    ^bb0(%3: si32):
      spirv.mlir.merge %3 : si32
    }
    spirv.mlir.loop control(Unroll) {
      spirv.Branch ^bb2
    ^bb2:
      spirv.BranchConditional %1 [1, 9], ^bb3, ^bb4
    ^bb3:
      spirv.Branch ^bb2
    ^bb4:
      spirv.mlir.merge
    }
    spirv.ReturnValue %2 : si32
  }
  spirv.EntryPoint "Kernel" @constants, @id
  spirv.ExecutionMode @constants "LocalSize", 8, 4, 1
  spirv.ARM.GraphEntryPoint @graph, @id
  spirv.ARM.Graph @graph(%0: !spirv.arm.tensor<2x3xi8>) -> (!spirv.arm.tensor<2x3xi8>, !spirv.arm.tensor<?xi8>) attributes {entry_point = true} {
    %1 = spirv.ARM.GraphConstant {graph_constant_id = 42 : i32} : !spirv.arm.tensor<?xi8>
    spirv.ARM.GraphOutputs %0, %1 : !spirv.arm.tensor<2x3xi8>, !spirv.arm.tensor<?xi8>
  }
}
