; A request to unroll names a merge block outside its loop, and is dropped where the choice of one could matter.
; RUN: whorl convert %s --to spvasm -o - | FileCheck %s
target triple = "spir64-unknown-unknown"
declare i32 @_Z20sub_group_reduce_addj(i32)

; The header's other target lies inside the loop.
; CHECK-LABEL: %diamond = OpFunction
; CHECK: OpLoopMerge %done %latch DontUnroll
define void @diamond(i1 %a, i1 %b) {
entry:
  br label %header
header:
  br i1 %a, label %arm, label %test
arm:
  br label %test
test:
  br i1 %b, label %done, label %latch
latch:
  br label %header, !llvm.loop !0
done:
  %sum = call i32 @_Z20sub_group_reduce_addj(i32 1)
  ret void
}

; CHECK-LABEL: %plain_exits = OpFunction
; CHECK: OpLoopMerge %early %again DontUnroll
define void @plain_exits(i1 %a, i1 %b) {
start:
  br label %top
top:
  br i1 %a, label %early, label %again
again:
  br i1 %b, label %late, label %top, !llvm.loop !0
early:
  br label %late
late:
  ret void
}

; CHECK-LABEL: %convergent_exits = OpFunction
; CHECK-NOT: OpLoopMerge
define void @convergent_exits(i1 %a, i1 %b) {
entry:
  br label %header
header:
  br i1 %a, label %early, label %latch
latch:
  br i1 %b, label %late, label %header, !llvm.loop !0
early:
  %sum = call i32 @_Z20sub_group_reduce_addj(i32 1)
  br label %late
late:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
