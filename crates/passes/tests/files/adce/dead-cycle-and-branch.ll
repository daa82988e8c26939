; A counter that only feeds itself goes, and so does a branch around nothing; the loop stays.
; RUN: sinter opt --passes=adce %s | FileCheck %s
; CHECK-LABEL: entry:
; CHECK-NEXT:    br label %loop
; CHECK-LABEL: loop:
; CHECK-NEXT:    br i1 %again
; CHECK-LABEL: exit:
; CHECK-NEXT:    br i1 %c, label %write
define void @f(ptr %p, i1 %c, i1 %again) {
entry:
  br i1 %c, label %side, label %loop
side:
  %x = load i32, ptr %p
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %x, %side ], [ %next, %loop ]
  %next = add i32 %count, 1
  br i1 %again, label %loop, label %exit
exit:
  br i1 %c, label %write, label %done
write:
  store i32 1, ptr %p
  br label %done
done:
  ret void
}
