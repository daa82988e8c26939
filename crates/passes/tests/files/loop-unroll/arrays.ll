; With `arrays`, a loop that is too long is still spelled out if it steps through an array on the stack.
; RUN: sinter opt --passes='loop-unroll<arrays;threshold=8>,instsimplify,sroa' %s | FileCheck %s
; CHECK-LABEL: @on_the_stack
; CHECK-NOT:     alloca
; CHECK:         ret i32 2
; CHECK-LABEL: @elsewhere
; CHECK:         phi
; RUN: sinter opt --passes='loop-unroll<threshold=8>,instsimplify,sroa' %s | FileCheck %s --check-prefix=PLAIN
; PLAIN: alloca [4 x i32]
define i32 @on_the_stack() {
entry:
  %array = alloca [4 x i32]
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %array, i32 %i
  store i32 %i, ptr %at
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  %third = getelementptr i32, ptr %array, i32 2
  %x = load i32, ptr %third
  ret i32 %x
}

define void @elsewhere(ptr %array) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %array, i32 %i
  store i32 %i, ptr %at
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
