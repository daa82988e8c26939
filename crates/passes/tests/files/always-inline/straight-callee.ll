; A callee of one block is spliced in place: no new block, unused values stay, and names gain .i.
; RUN: sinter opt -passes=always-inline %s | FileCheck %s
; CHECK-NOT:   @twice
; CHECK:       define i32 @f(i32 %a) {
; CHECK-NEXT:  entry:
; CHECK-NEXT:    %slot.i = alloca i32
; CHECK-NEXT:    %b = add i32 %a, 1
; CHECK-NEXT:    %unused.i = sub i32 %b, 1
; CHECK-NEXT:    %sum.i = add i32 %b, %b
; CHECK-NEXT:    {{^ *}}call void @sink(ptr %slot.i) [[NOUNWIND:#[0-9]+]]
; CHECK-NEXT:    ret i32 %sum.i
; CHECK:       attributes [[NOUNWIND]] = { nounwind }
define internal i32 @twice(i32 %x) alwaysinline nounwind {
  %slot = alloca i32
  %unused = sub i32 %x, 1
  %sum = add i32 %x, %x
  tail call void @sink(ptr %slot)
  ret i32 %sum
}

define i32 @f(i32 %a) {
entry:
  %b = add i32 %a, 1
  %c = call i32 @twice(i32 %b)
  ret i32 %c
}

declare void @sink(ptr)
