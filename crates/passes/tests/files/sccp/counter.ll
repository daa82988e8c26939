; A counter is constant only in the first pass.
; RUN: sinter opt --passes=sccp %s | FileCheck %s
; CHECK: br i1 %again
; CHECK: ret i32 %next
define i32 @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 9
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}
