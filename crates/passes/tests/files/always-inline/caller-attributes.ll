; The caller gives up liberties that the callee's code does not allow.
; RUN: sinter opt -passes=always-inline %s | FileCheck %s
; CHECK: attributes #0 = { null_pointer_is_valid "no-infs-fp-math"="true" "no-nans-fp-math"="false" }
define void @f() mustprogress "no-infs-fp-math"="true" "no-nans-fp-math"="true" {
  call void @g()
  ret void
}

define internal void @g() alwaysinline null_pointer_is_valid "no-infs-fp-math"="true" {
  ret void
}
