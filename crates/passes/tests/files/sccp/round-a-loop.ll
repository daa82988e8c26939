; A value that the loop cannot change is constant, and its switch is decided.
; RUN: sinter opt --passes=sccp %s | FileCheck %s
; CHECK-NOT: never:
; CHECK:     ret i32 3
define i32 @f(i1 %again) {
entry:
  br label %loop
loop:
  %mode = phi i32 [ 3, %entry ], [ %next, %latch ]
  switch i32 %mode, label %never [ i32 3, label %latch ]
never:
  br label %latch
latch:
  %next = phi i32 [ %mode, %loop ], [ 9, %never ]
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}
