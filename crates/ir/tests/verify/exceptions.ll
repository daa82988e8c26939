declare i32 @may_throw()
declare i32 @personality(...)

define i32 @landing() personality ptr @personality {
entry:
  %value = invoke i32 @may_throw() to label %normal unwind label %pad
normal:
  %same = phi i32 [ %value, %entry ]
  %next = invoke i32 @may_throw() to label %jump unwind label %plain ; error: `%plain` does not start
jump:
  br label %pad ; error: only unwinding can lead to it
pad:
  %caught = landingpad i32 cleanup
  resume i32 %value ; error: `%value` is not defined on every path
plain:
  resume i8 0 ; error: the exception has type `i8`
}

define void @impersonal() {
  resume i32 0 ; error: `personality`
}

define void @funclets() personality ptr @personality {
entry:
  %value = invoke i32 @may_throw() to label %exit unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch []
  catchret from %catch to label %exit
cleanup:
  %clean = cleanuppad within none []
  catchret from %clean to label %exit ; error: must be a `catchpad`
exit:
  ret void
}
