; The `resume`s of all calls that share a handler meet in one block behind its pad.
; RUN: sinter opt -passes=always-inline %s | FileCheck %s
; CHECK:      handler:
; CHECK-NEXT:   %where = phi i32 [ 3, %third ]
; CHECK-NEXT:   %caught = landingpad
; CHECK-NEXT:     cleanup
; CHECK-NEXT:   br label %handler.body
; CHECK:      handler.body:
; CHECK-NEXT:   [[WHERE:%.*]] = phi i32 [ %where, %handler ], [ 2, %{{[^ ]*}} ], [ 1, %{{[^ ]*}} ]
; CHECK-NEXT:   phi { ptr, i32 } [ %caught, %handler ], [ %thrown.{{[^ ]*}}, %{{[^ ]*}} ], [ %thrown.{{[^ ]*}}, %{{[^ ]*}} ]
; CHECK-NEXT:   ret i32 [[WHERE]]
declare void @may_throw()
declare i32 @personality(...)

define internal void @callee() alwaysinline personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %pad
done:
  ret void
pad:
  %thrown = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %thrown
}

define i32 @f() personality ptr @personality {
first:
  invoke void @callee() to label %second unwind label %handler
second:
  invoke void @callee() to label %third unwind label %handler
third:
  invoke void @may_throw() to label %done unwind label %handler
done:
  ret i32 0
handler:
  %where = phi i32 [ 1, %first ], [ 2, %second ], [ 3, %third ]
  %caught = landingpad { ptr, i32 } cleanup
  ret i32 %where
}
