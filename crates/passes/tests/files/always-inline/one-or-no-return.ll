; The block of an only return takes in the caller's tail; without a return, the tail is unreachable.
; RUN: sinter opt -passes=always-inline %s | FileCheck %s
; CHECK-LABEL: @f(
; CHECK-NEXT:  entry:
; CHECK-NEXT:    %late = alloca i8
; CHECK-NEXT:    br i1 %c, label %yes.i, label %pick.exit
; CHECK:       pick.exit:
; CHECK-NEXT:    %r.i = phi i32 [ 1, %entry ], [ 2, %yes.i ]
; CHECK-NEXT:    unreachable
; CHECK:       stop.exit:
; CHECK-NEXT:    %sum = add i32 %r.i, poison
define internal i32 @pick(i1 %c) alwaysinline {
entry:
  br i1 %c, label %yes, label %done
yes:
  br label %done
done:
  %r = phi i32 [ 1, %entry ], [ 2, %yes ]
  ret i32 %r
}

define internal i32 @stop() alwaysinline {
  unreachable
}

define i32 @f(i1 %c) {
entry:
  %a = call i32 @pick(i1 %c)
  %late = alloca i8
  %b = call i32 @stop()
  %sum = add i32 %a, %b
  ret i32 %sum
}
