; The call's block loops to itself and reaches %out twice; every such phi entry moves to the new tail.
; RUN: sinter opt -passes=always-inline %s | FileCheck %s
; CHECK-LABEL: again:
; CHECK-NEXT:    %n = phi i32 [ 9, %entry ], [ %m, %step.exit ]
; CHECK-NEXT:    %odd.i = trunc i32 %n to i1
; CHECK:       step.exit:
; CHECK-NEXT:    %m = phi i32 [ %less.i, %down.i ], [ %half.i, %halve.i ]
; CHECK-NEXT:    switch i32 %m
; CHECK:         %end = phi i32 [ %m, %step.exit ], [ %m, %step.exit ]
define internal i32 @step(i32 %x) alwaysinline {
  %odd = trunc i32 %x to i1
  br i1 %odd, label %down, label %halve
down:
  %less = sub i32 %x, 1
  ret i32 %less
halve:
  %half = lshr i32 %x, 1
  ret i32 %half
}

define i32 @f() {
entry:
  br label %again
again:
  %n = phi i32 [ 9, %entry ], [ %m, %again ]
  %m = call i32 @step(i32 %n)
  switch i32 %m, label %again [ i32 0, label %out  i32 1, label %out ]
out:
  %end = phi i32 [ %m, %again ], [ %m, %again ]
  ret i32 %end
}
