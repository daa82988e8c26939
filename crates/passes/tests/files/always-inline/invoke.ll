; Whatever unwound out of the callee reaches the invoke's handler.
; RUN: sinter opt -passes=always-inline %s | FileCheck %s
; CHECK-LABEL: @f(
; CHECK:         call void @quiet()
; CHECK-NEXT:    invoke void @throws()
; CHECK-NEXT:      to label %.noexc unwind label %caught
; CHECK:         %inner.i = landingpad { ptr, i32 }
; CHECK-NEXT:      cleanup
; CHECK-NEXT:      catch ptr null
; CHECK-NEXT:    br label %caught.body
; CHECK:         %ok = phi i32 [ 5, %g.exit ]
; CHECK:       caught:
; CHECK-NEXT:    %why = phi i32 [ 1, %entry ]
; CHECK:       caught.body:
; CHECK-NEXT:    [[WHY:%.+]] = phi i32 [ %why, %caught ], [ 1, %clean.i ]
; CHECK-NEXT:    phi { ptr, i32 } [ %outer, %caught ], [ %inner.i, %clean.i ]
; CHECK-NEXT:    ret i32 [[WHY]]
define i32 @f() personality ptr @personality {
entry:
  %x = invoke i32 @g() to label %fine unwind label %caught
fine:
  %ok = phi i32 [ %x, %entry ]
  ret i32 %ok
caught:
  %why = phi i32 [ 1, %entry ]
  %outer = landingpad { ptr, i32 } catch ptr null
  ret i32 %why
}

; CHECK-LABEL: @plain() personality ptr @personality
; CHECK:         resume
define void @plain() {
  call i32 @g()
  ret void
}

define internal i32 @g() alwaysinline personality ptr @personality {
  call void @quiet()
  call void @throws()
  invoke void @throws() to label %done unwind label %clean
clean:
  %inner = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %inner
done:
  ret i32 5
}

declare void @quiet() nounwind
declare void @throws()
declare i32 @personality(...)
