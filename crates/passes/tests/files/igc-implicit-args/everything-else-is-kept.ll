; Calls, functions, other uses and the order of the metadata stay as they were, even if all is to be inlined.
; RUN: sinter opt -passes='igc-add-implicit-args<function-control=1>' %s | FileCheck %s --check-prefixes=CHECK,TYPED
; RUN: sinter opt -opaque-pointers -passes='igc-add-implicit-args<function-control=1>' %s | FileCheck %s

$g = comdat any

; TYPED: @p = global float (i8, i8*)* bitcast (float (i8, i8*, i32)* @g to float (i8, i8*)*)
@p = global float (i8, i8*)* @g

; CHECK: define spir_func float @g(i8 signext %c, {{.*}} %p, i32 %workDim) comdat !note
define spir_func float @g(i8 signext %c, i8* %p) comdat !note !{} {
  ret float 0.0
}

; CHECK: %r = tail call fast spir_func float @g(i8 signext %c, {{.*}}@g{{.*}}, i32 %workDim) #0 [ "deopt"(i32 1) ], !note
define void @k(i8 %c) {
  %r = tail call fast float @g(i8 signext %c, i8* bitcast (float (i8, i8*)* @g to i8*)) nounwind [ "deopt"(i32 1) ], !note !{}
  ret void
}

; CHECK: !igc.functions = !{[[FIRST:![0-9]+]],
; CHECK: [[FIRST]] = !{{.*}} @k,
!igc.functions = !{!0, !1}
!0 = !{void (i8)* @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 2}}}}
!1 = !{float (i8, i8*)* @g, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 2}}}}
