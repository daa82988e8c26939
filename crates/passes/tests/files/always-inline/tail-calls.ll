; A tail marker survives only as far as the inlined call had it.
; RUN: sinter opt -passes=always-inline %s | FileCheck %s
; CHECK-LABEL: @must(
; CHECK-NEXT:    %y.i = musttail call i32 @next(i32 %x)
; CHECK-NEXT:    ret i32 %y.i
; CHECK-NEXT:  }
define i32 @must(i32 %x) {
  %y = musttail call i32 @hop(i32 %x)
  ret i32 %y
}

; CHECK-LABEL: @may(
; CHECK-NEXT:    %y.i = tail call
define i32 @may(i32 %x) {
  %y = tail call i32 @hop(i32 %x)
  ret i32 %y
}

; CHECK-LABEL: @plain(
; CHECK-NEXT:    %y.i = call
define i32 @plain(i32 %x) {
  %y = call i32 @hop(i32 %x)
  ret i32 %y
}

define internal i32 @hop(i32 %x) alwaysinline {
  %y = musttail call i32 @next(i32 %x)
  ret i32 %y
}

declare i32 @next(i32)
