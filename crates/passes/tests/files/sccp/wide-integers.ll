; Every bit of a constant counts in folding, also beyond the low 64.
; RUN: sinter opt -passes=sccp,simplifycfg %s | FileCheck %s

; CHECK-LABEL: @pick(
; CHECK-NEXT:    ret i8 2
define i8 @pick() {
  %key = shl i96 3, 64
  switch i96 %key, label %none [
    i96 0, label %low
    i96 55340232221128654848, label %high
  ]
low:
  ret i8 1
high:
  ret i8 2
none:
  ret i8 3
}

; CHECK-LABEL: @carry(
; CHECK-NEXT:    ret i200 1
define i200 @carry() {
  %sum = add i200 340282366920938463463374607431768211455, 1
  %top = lshr i200 %sum, 128
  ret i200 %top
}
