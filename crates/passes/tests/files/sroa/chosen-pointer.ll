; A load of one of two allocas becomes a choice of values.
; RUN: sinter opt --passes=sroa %s | FileCheck %s
; CHECK-LABEL: define i32 @f
; CHECK-NEXT:    select i1 %c, i32 %x, i32 %y
define i32 @f(i1 %c, i32 %x, i32 %y) {
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  %z = load i32, ptr %p
  ret i32 %z
}
