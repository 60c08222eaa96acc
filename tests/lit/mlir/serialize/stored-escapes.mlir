// Each escape as the first release wrote it. Later releases must keep reading this text, so add to it and change nothing.
// RUN: whorl convert %s -o %t.spv
// RUN: whorl dis %t.spv | FileCheck %s

// CHECK-DAG: OpCapability QuadControlKHR
// CHECK-DAG: OpExtension "SPV_KHR_quad_control"
// CHECK-DAG: %[[PRINTF:[^ ]+]] = OpExtInstImport "NonSemantic.DebugPrintf"
// CHECK: OpEntryPoint GLCompute %main "other"
// CHECK: OpExecutionModeId %main LocalSizeId %n %uint_1 %uint_1
// CHECK-DAG: OpSource GLSL 450 %[[FILE:[0-9]+]] "void main() {}"
// CHECK-DAG: OpName %Plain "Plain"
// CHECK-DAG: OpMemberName %Data 0 "items"
// CHECK-DAG: OpName %the_name "the name"
// CHECK-DAG: OpDecorateString %counter UserSemantic "COUNT"
// CHECK-DAG: OpDecorate %[[PHI:phi]] RelaxedPrecision
// CHECK-DAG: OpDecorate %_ptr_PhysicalStorageBuffer_uint ArrayStride 4
// CHECK: %twice = OpSpecConstantOp %uint IMul %n %uint_2
// CHECK-DAG: %[[SAMPLER:[^ ]+]] = OpTypeSampler
// CHECK-DAG: OpTypeArray %float %twice
// CHECK-DAG: OpTypePointer UniformConstant %[[SAMPLER]]
// CHECK-DAG: %counter = OpVariable %_ptr_Private_uint Private %uint_7
// CHECK: %helper = OpFunction %void OptNoneEXT
// CHECK: %main = OpFunction
// CHECK: OpArrayLength %uint %data 0
// CHECK: OpExtInst %float %{{.*}} Step
// CHECK: OpIAdd %uint %int_1 %twice
// CHECK: OpExtInst %void %[[PRINTF]] {{1|DebugPrintf}} %{{[0-9]+}} %float_1
// CHECK: OpLoopMerge %[[EXIT:[^ ]+]] %[[NEXT:[^ ]+]] DependencyLength 4
// CHECK: OpSelectionMerge %[[GO_ON:[^ ]+]] Flatten
// CHECK: %[[GO_ON]] = OpLabel
// CHECK-NEXT: OpBranch %[[NEXT]]
// CHECK: %[[EXIT]] = OpLabel
// CHECK-NEXT: OpReturn

// RUN: whorl dis %t.spv | FileCheck %s --check-prefix=ABSENT
// ABSENT-NOT: Aliased
// ABSENT-NOT: OpDecorate %Plain Block

!data = !spirv.struct<Data, (!spirv.rtarray<f32, stride=4> [0]), Block>
!physical = !spirv.ptr<i32, PhysicalStorageBuffer>
spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.6, [Shader, PhysicalStorageBufferAddresses], []> attributes {
    whorl.explicit_blocks,
    whorl.instructions = [
      ["Capability", "QuadControlKHR"],
      ["Capability", "OptNoneEXT"],
      ["Extension", "SPV_KHR_quad_control"],
      ["Extension", "SPV_EXT_optnone"],
      ["Source", "GLSL", 450, {string = "a.comp"}, "void main() {}"],
      ["MemberName", !data, 0, "items"],
      ["Decorate", !physical, "ArrayStride", 4]]} {
  spirv.SpecConstant @n spec_id(0) = 8 : i32
  "spirv.SpecConstantOp"() {sym_name = "twice", type = i32, whorl.operands = ["IMul", @n, {value = 2 : i32}]} : () -> ()
  "spirv.TypeSampler"() {sym_name = "whorl.Sampler_4"} : () -> ()
  "spirv.TypeArray"() {sym_name = "whorl.Array_9", whorl.operands = [f32, @twice]} : () -> ()
  spirv.GlobalVariable @linear bind(0, 1) : !spirv.ptr<!spirv.struct<whorl.Sampler_4, ()>, UniformConstant>
  spirv.GlobalVariable @_5 : !spirv.ptr<!spirv.struct<whorl.Array_9, ()>, Workgroup> loc("the name")
  spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!data, StorageBuffer>
  spirv.GlobalVariable @plain : !spirv.ptr<!spirv.struct<Plain, (f32 [0])>, PushConstant>
  spirv.GlobalVariable @counter {whorl.initializer = {value = 7 : i32}, whorl.decorations = [["DecorateString", "UserSemantic", "COUNT"]]} : !spirv.ptr<i32, Private>

  spirv.func @helper(%p: !physical {spirv.decoration = #spirv.decoration<Aliased>, whorl.undecorated}) "None" attributes {whorl.control = "OptNoneEXT"} {
    spirv.Return
  }

  spirv.func @main() "None" {
    %data = spirv.mlir.addressof @data : !spirv.ptr<!data, StorageBuffer>
    %twice = "spirv.whorl.reference"() {symbol = @twice} : () -> i32
    %one = spirv.Constant 1.0 : f32
    %signed = spirv.Constant 1 : si32
    %length = "spirv.ArrayLength"(%data) {whorl.operands = [unit, 0]} : (!spirv.ptr<!data, StorageBuffer>) -> i32
    %step = "spirv.GL.Step"(%one, %one) : (f32, f32) -> f32
    %sum = "spirv.whorl.IAdd"(%signed, %twice) : (si32, i32) -> i32
    "spirv.ExtInst"(%one) {whorl.operands = [{import = "NonSemantic.DebugPrintf"}, "DebugPrintf", {string = "%f"}]} : (f32) -> ()
    spirv.Branch ^header(%sum : i32)
  ^header(%i: i32 loc("phi")):
    "spirv.whorl.decorate"(%i) {relaxed_precision} : (i32) -> ()
    "spirv.LoopMerge"() {whorl.operands = [{label = 3}, {label = 2}, "DependencyLength", 4]} : () -> ()
    spirv.Branch ^body
  ^body:
    %done = spirv.IEqual %i, %length : i32
    "spirv.SelectionMerge"() {whorl.operands = [{label = 1}, "Flatten"]} : () -> ()
    spirv.BranchConditional %done, ^leave, ^go_on
  ^leave:
    spirv.Branch ^exit
  ^go_on:
    "spirv.Label"() {label = 1} : () -> ()
    spirv.Branch ^next
  ^next:
    "spirv.Label"() {label = 2} : () -> ()
    spirv.Branch ^header(%length : i32)
  ^exit:
    "spirv.Label"() {label = 3} : () -> ()
    spirv.Return
  }
  "spirv.whorl.EntryPoint"() {whorl.operands = ["GLCompute", @main, "other", @data]} : () -> ()
  "spirv.ExecutionModeId"() {whorl.operands = [@main, "LocalSizeId", @n, {value = 1 : i32}, {value = 1 : i32}]} : () -> ()
}
