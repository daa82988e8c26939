; Index arithmetic shrinks; what could wrap or be negative is left.
; RUN: sinter opt --passes=instcombine %s | FileCheck %s
; CHECK-LABEL: @rejoin
; CHECK-NEXT:    ret i32 %x
; CHECK-LABEL: @rejoin_bits
; CHECK-NEXT:    ret i32 %x
; CHECK-LABEL: @mixed_signs
; CHECK:         ret i32 %sum
; CHECK-LABEL: @row
; CHECK-NEXT:    ret i32 %y
; CHECK-LABEL: @row_may_wrap
; CHECK:         udiv i32 %linear, 10
; CHECK-LABEL: @extensions
; CHECK-NEXT:    %wide = zext i8 %x to i64
; CHECK-LABEL: @signed_half
; CHECK-NEXT:    sdiv i32 %x, 2
define i32 @rejoin(i32 %x, i32 %n) {
  %q = sdiv i32 %x, %n
  %r = srem i32 %x, %n
  %m = mul i32 %n, %q
  %sum = add i32 %r, %m
  ret i32 %sum
}
define i32 @rejoin_bits(i32 %x) {
  %q = udiv i32 %x, 64
  %r = urem i32 %x, 64
  %m = mul i32 %q, 64
  %sum = add i32 %m, %r
  ret i32 %sum
}
define i32 @mixed_signs(i32 %x) {
  %q = sdiv i32 %x, 10
  %r = urem i32 %x, 10
  %m = mul i32 %q, 10
  %sum = add i32 %m, %r
  ret i32 %sum
}
define i32 @row(i32 %y, i32 %x) {
  %column = urem i32 %x, 10
  %start = mul nuw i32 %y, 10
  %linear = add nuw i32 %start, %column
  %row = udiv i32 %linear, 10
  ret i32 %row
}
define i32 @row_may_wrap(i32 %y, i32 %x) {
  %column = urem i32 %x, 10
  %start = mul i32 %y, 10
  %linear = add i32 %start, %column
  %row = udiv i32 %linear, 10
  ret i32 %row
}
define i64 @extensions(i8 %x) {
  %middle = zext i8 %x to i32
  %wide = sext i32 %middle to i64
  ret i64 %wide
}
define i32 @signed_half(i32 %x) {
  %half = sdiv i32 %x, 2
  ret i32 %half
}
