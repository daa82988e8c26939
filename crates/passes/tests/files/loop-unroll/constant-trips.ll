; A loop of three passes is spelled out; unknown counts and `#pragma nounroll` stay.
; RUN: sinter opt --passes=loop-unroll,simplifycfg,instsimplify %s | FileCheck %s
; CHECK-LABEL: @three
; CHECK:         %x = call i32 @step(i32 0, i32 7)
; CHECK-NEXT:    [[B:%.*]] = call i32 @step(i32 1, i32 %x)
; CHECK-NEXT:    [[C:%.*]] = call i32 @step(i32 2, i32 [[B]])
; CHECK-NEXT:    ret i32 [[C]]
; CHECK-LABEL: @unknown
; CHECK:         phi
; CHECK-LABEL: @disabled
; CHECK:         phi
; RUN: sinter opt --passes='loop-unroll<full-unroll-max=2>' %s | FileCheck %s --check-prefix=FEWER
; FEWER: %i = phi i32 [ 0, %entry ], [ %next, %body ]
declare i32 @step(i32, i32) convergent
define i32 @three() {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %last = phi i32 [ 7, %entry ], [ %x, %body ]
  %more = icmp slt i32 %i, 3
  br i1 %more, label %body, label %exit
body:
  %x = call i32 @step(i32 %i, i32 %last)
  %next = add i32 %i, 1
  br label %head
exit:
  ret i32 %last
}
define void @unknown(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @disabled() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 2
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
