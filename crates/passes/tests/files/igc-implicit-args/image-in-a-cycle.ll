; Inside a cycle each function describes its own parameter.
; RUN: sinter opt -passes='igc-callgraphscc-analysis,igc-add-implicit-args' %s | FileCheck %s

; CHECK: define void @f(i8* %image, i32 %n, i32 %imageWidth)
; CHECK-NEXT: call void @g(i32 %n, i8* %image, i32 %imageWidth)
define void @f(i8* %image, i32 %n) {
  call void @g(i32 %n, i8* %image)
  ret void
}

; CHECK: define void @g(i32 %n, i8* %image, i32 %imageWidth)
; CHECK-NEXT: call void @f(i8* %image, i32 %n, i32 %imageWidth)
define void @g(i32 %n, i8* %image) {
  call void @f(i8* %image, i32 %n)
  ret void
}

; CHECK: !{!"explicit_arg_num", i32 0}
; CHECK: @g,
; CHECK: !{!"explicit_arg_num", i32 1}
!igc.functions = !{!0, !1}
!0 = !{void (i8*, i32)* @f, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 21, !{!"explicit_arg_num", i32 0}}}}}
!1 = !{void (i32, i8*)* @g, !{!{!"function_type", i32 2}}}
