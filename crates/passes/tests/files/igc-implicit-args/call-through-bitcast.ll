; Without function pointers, a call through a `bitcast` instruction becomes direct.
; RUN: sinter opt -passes='igc-add-implicit-args<no-function-pointers>' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='igc-add-implicit-args<no-function-pointers>' %s | FileCheck %s

define i32 @g(i32 %x) {
  ret i32 %x
}

; CHECK: define float @k(float %x, i32 %workDim)
; CHECK-NEXT: %1 = bitcast float %x to i32
; CHECK-NEXT: %r = call i32 @g(i32 %1, i32 %workDim)
; CHECK-NEXT: %2 = bitcast i32 %r to float
; CHECK-NEXT: ret float %2
define float @k(float %x) {
  %cast = bitcast i32 (i32)* @g to float (float)*
  %r = call float %cast(float %x)
  ret float %r
}

!igc.functions = !{!0, !1}
!0 = !{float (float)* @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 2}}}}
!1 = !{i32 (i32)* @g, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 2}}}}
