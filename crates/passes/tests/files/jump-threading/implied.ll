; A tighter check settles a looser one, and not the other way round.
; RUN: sinter opt --passes=jump-threading %s | FileCheck %s
; CHECK:      %looser = icmp
; CHECK-NEXT: br label %inner
; CHECK:      br i1 %tighter
define i32 @f(i32 %x) {
  %c = icmp ult i32 %x, 100
  br i1 %c, label %outer, label %no
outer:
  %looser = icmp slt i32 %x, 200
  br i1 %looser, label %inner, label %no
inner:
  %tighter = icmp ult i32 %x, 99
  br i1 %tighter, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
