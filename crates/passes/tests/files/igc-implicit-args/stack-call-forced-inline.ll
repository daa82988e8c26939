; Every caller of a stack call with a list is marked, but no kernel, and `optnone` goes.
; RUN: sinter opt -passes='igc-callgraphscc-analysis' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='igc-callgraphscc-analysis' %s | FileCheck %s

; CHECK: define void @s() [[INLINE:#[0-9]+]]
define void @s() noinline optnone "visaStackCall" {
  ret void
}

; CHECK: define internal void @a() [[INLINE]]
define internal void @a() noinline {
  call void @s()
  ret void
}

; CHECK: define internal void @b() [[INLINE]]
define internal void @b() noinline {
  call void @s()
  ret void
}

; CHECK: define void @k() {
define void @k() {
  call void @a()
  call void @b()
  ret void
}

; CHECK: attributes [[INLINE]] = { alwaysinline }
!igc.functions = !{!0, !1, !2, !3}
!0 = !{void ()* @s, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 2}}}}
!1 = !{void ()* @a, !{!{!"function_type", i32 2}}}
!2 = !{void ()* @b, !{!{!"function_type", i32 2}}}
!3 = !{void ()* @k, !{!{!"function_type", i32 0}}}
