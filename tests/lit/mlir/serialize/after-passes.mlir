// Text as mlir-opt's printer and passes leave it.
// RUN: whorl convert %s --to spvasm -o - | FileCheck %s

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage, ShaderNonUniform], [SPV_EXT_descriptor_indexing]> {
  // Two equal values have become one, and a phi of relaxed precision has become its value.
  // CHECK: OpDecorate %sum NonUniform
  // CHECK-NOT: OpDecorate
  spirv.func @merged(%x: i32) "None" {
    %sum = spirv.IAdd %x, %x : i32 loc("sum")
    "spirv.whorl.decorate"(%sum) {non_uniform} : (i32) -> ()
    "spirv.whorl.decorate"(%sum) {non_uniform, relaxed_precision} : (i32) -> ()
    spirv.Return
  }

  // CHECK-LABEL: %copy = OpFunction
  // CHECK: OpCopyMemory %{{[^ ]*}} %{{[^ ]*}} Aligned 4{{$}}
  spirv.func @copy(%p: !spirv.ptr<i32, Function>) "None" {
    spirv.CopyMemory "Function" %p, "Function" %p ["Aligned", 4], ["Aligned", 4] : i32
    spirv.Return
  }

  // CHECK-LABEL: %select = OpFunction
  // CHECK: %[[EACH:.*]] = OpCompositeConstruct %v2bool %c %c
  // CHECK-NEXT: OpSelect %v2float %[[EACH]]
  spirv.func @select(%c: i1 loc("c"), %v: vector<2xf32>) "None" {
    %0 = spirv.Select %c, %v, %v : i1, vector<2xf32>
    spirv.Return
  }

  // The merge block and the continue target never ran, and are gone. The variable was inlined.
  // CHECK-LABEL: %erased = OpFunction
  // CHECK: %v = OpVariable %{{[^ ]*}} Function ;
  // CHECK: %[[HEAD:.*]] = OpLabel
  // CHECK-NEXT: OpPhi %uint %uint_7 %{{[^ ]*}} %{{[^ ]*}} %[[CONTINUE:.*]]
  // CHECK-NEXT: OpStore %v %uint_7
  // CHECK-NEXT: OpLoopMerge %[[MERGE:.*]] %[[CONTINUE]] None
  // CHECK: %[[MERGE]] = OpLabel
  // CHECK-NEXT: OpUnreachable
  // CHECK: %[[CONTINUE]] = OpLabel
  // CHECK-NEXT: OpBranch %[[HEAD]]
  spirv.func @erased() "None" {
    %seven = spirv.Constant 7 : i32
    spirv.Branch ^head(%seven : i32)
  ^head(%i: i32):
    %labels:2 = "spirv.LoopMerge"() {whorl.operands = ["None"]} : () -> (none, none)
    %v = spirv.Variable init(%seven) : !spirv.ptr<i32, Function> loc("v")
    spirv.Return
  }

  // Branches that no region accounts for are given structure.
  // CHECK-LABEL: %free = OpFunction
  // CHECK: OpSelectionMerge
  spirv.func @free(%c: i1) "None" {
    spirv.BranchConditional %c, ^yes, ^join
  ^yes:
    spirv.Branch ^join
  ^join:
    spirv.Return
  }
}
