; The new operands go before the variable ones.
; RUN: sinter opt -passes='igc-add-implicit-args' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='igc-add-implicit-args' %s | FileCheck %s

define void @log(i32 %level, ...) {
  ret void
}

; CHECK: call void (i32, i32, ...) @log(i32 1, i32 %workDim, i8 signext 2)
define void @k() {
  call void (i32, ...) @log(i32 1, i8 signext 2)
  ret void
}

!igc.functions = !{!0, !1}
!0 = !{void ()* @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 2}}}}
!1 = !{void (i32, ...)* @log, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 2}}}}
