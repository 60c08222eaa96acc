// RUN: whorl convert %s -o %t.spv
// RUN: whorl dis %t.spv | FileCheck %s

spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses, Linkage], []> {
  // A loop's header keeps its merge instruction, and what it cannot hold goes on in a new block.
  // CHECK-LABEL: %nested = OpFunction
  // CHECK: OpVariable
  // CHECK: %i = OpPhi %uint %n %{{.*}} %next %[[CONTINUE:.*]]
  // CHECK-NEXT: OpLoopMerge %[[EXIT:.*]] %[[CONTINUE]] Unroll
  // CHECK-NEXT: OpBranch
  // CHECK: OpSelectionMerge %[[JOIN:.*]] None
  // CHECK: %[[JOIN]] = OpLabel
  // CHECK-NEXT: %picked = OpPhi %uint
  // CHECK: %[[EXIT]] = OpLabel
  // CHECK-NEXT: OpReturnValue %picked
  spirv.func @nested(%n: i32 loc("n"), %c: i1) -> i32 "None" {
    %r = spirv.mlir.loop control(Unroll) -> i32 {
      spirv.Branch ^header(%n : i32)
    ^header(%i: i32 loc("i")):
      %s = spirv.mlir.selection -> i32 {
        spirv.BranchConditional %c, ^yes, ^join(%n : i32)
      ^yes:
        %late = spirv.Variable : !spirv.ptr<i32, Function>
        spirv.Branch ^join(%i : i32)
      ^join(%picked: i32 loc("picked")):
        spirv.mlir.merge %picked : i32
      }
      spirv.BranchConditional %c, ^continue, ^exit
    ^continue:
      %next = spirv.IAdd %s, %i : i32 loc("next")
      spirv.Branch ^header(%next : i32)
    ^exit:
      spirv.mlir.merge %s : i32
    }
    spirv.ReturnValue %r : i32
  }

  // A phi has one value for each predecessor, so the second edge needs a block.
  // CHECK-LABEL: %twice = OpFunction
  // CHECK: OpBranchConditional %{{.*}} %[[JOIN:.*]] %[[DETOUR:.*]]
  // CHECK-NEXT: %[[DETOUR]] = OpLabel
  // CHECK-NEXT: OpBranch %[[JOIN]]
  // CHECK: OpPhi %uint %a %{{.*}} %b %[[DETOUR]]
  spirv.func @twice(%a: i32 loc("a"), %b: i32 loc("b"), %c: i1) -> i32 "None" {
    spirv.BranchConditional %c, ^join(%a : i32), ^join(%b : i32)
  ^join(%r: i32):
    spirv.ReturnValue %r : i32
  }

  // A block comes after those that dominate it, whatever the text's order.
  // CHECK-LABEL: %order = OpFunction
  // CHECK: OpLine %{{.*}} 7 3
  // CHECK-NEXT: OpIMul
  // CHECK: OpReturnValue
  spirv.func @order(%x: i32) -> i32 "None" {
    spirv.Branch ^first
  ^second:
    spirv.ReturnValue %square : i32
  ^first:
    %square = spirv.IMul %x, %x : i32 loc("a.cl":7:3)
    spirv.Branch ^second
  }
}
