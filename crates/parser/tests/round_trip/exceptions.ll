
@type_info = external constant ptr

declare void @may_throw()

declare i32 @personality(...)

define i32 @landing_pads() personality ptr @personality {
entry:
  invoke void @may_throw()
          to label %done unwind label %pad

done:                                             ; preds = %entry
  ret i32 0

pad:                                              ; preds = %entry
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr @type_info
          filter [1 x ptr] [ptr @type_info]
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
entry:
  invoke void @may_throw()
          to label %done unwind label %dispatch

dispatch:                                         ; preds = %entry
  %switch = catchswitch within none [label %handler] unwind label %cleanup

handler:                                          ; preds = %dispatch
  %catch = catchpad within %switch [ptr @type_info, i32 0]
  call void @may_throw() [ "funclet"(token %catch) ]
  catchret from %catch to label %done

cleanup:                                          ; preds = %dispatch
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller

done:                                             ; preds = %handler, %entry
  ret void
}
