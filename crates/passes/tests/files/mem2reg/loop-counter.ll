; A phi goes where two values meet; an alloca whose address gets out stays.
; RUN: sinter opt --passes=mem2reg %s | FileCheck %s
; CHECK-LABEL: entry:
; CHECK-NEXT:    %seen = alloca i32
; CHECK-LABEL: loop:
; CHECK-NEXT:    %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK-NEXT:    %next = add i32 %i, 1
; CHECK:         ret i32 %next
declare i1 @more(ptr)
define i32 @f() {
entry:
  %i = alloca i32
  %seen = alloca i32
  store i32 0, ptr %i
  br label %loop
loop:
  %old = load i32, ptr %i
  %next = add i32 %old, 1
  store i32 %next, ptr %i
  %again = call i1 @more(ptr %seen)
  br i1 %again, label %loop, label %exit
exit:
  %last = load i32, ptr %i
  ret i32 %last
}
