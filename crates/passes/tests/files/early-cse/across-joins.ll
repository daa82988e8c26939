; A store reaches a load past a branch, unless a write on the way may touch it.
; RUN: sinter opt --passes=early-cse %s | FileCheck %s
; CHECK:      %second = load i32, ptr %next
; CHECK-NEXT: add i32 1, %second
; CHECK-LABEL: @unknown
; CHECK:      ret i32 %again
define i32 @f(ptr %p, i1 %c) {
  %next = getelementptr i32, ptr %p, i64 1
  store i32 1, ptr %p
  store i32 2, ptr %next
  br i1 %c, label %side, label %join
side:
  %inside = getelementptr i8, ptr %p, i64 7
  store i8 0, ptr %inside
  br label %join
join:
  %first = load i32, ptr %p
  %second = load i32, ptr %next
  %sum = add i32 %first, %second
  ret i32 %sum
}
define i32 @unknown(ptr %p, ptr %q, i1 %c) {
  store i32 1, ptr %p
  br label %loop
loop:
  %again = load i32, ptr %p
  store i32 2, ptr %q
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %again
}
