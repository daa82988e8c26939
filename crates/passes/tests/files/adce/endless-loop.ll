; A branch into a loop that never ends is kept.
; RUN: sinter opt --passes=adce %s | FileCheck %s
; CHECK: br i1 %c, label %spin, label %done
define void @f(i1 %c) {
  br i1 %c, label %spin, label %done
spin:
  br label %spin
done:
  ret void
}
