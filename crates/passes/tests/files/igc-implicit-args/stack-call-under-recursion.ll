; A recursive caller on any path leaves all attributes alone.
; RUN: sinter opt -passes='igc-callgraphscc-analysis' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='igc-callgraphscc-analysis' %s | FileCheck %s

; CHECK-NOT: alwaysinline
; CHECK: "visaStackCall"
; CHECK-NOT: alwaysinline
define void @s() noinline optnone "visaStackCall" {
  ret void
}

define internal void @a() noinline {
  call void @s()
  ret void
}

define internal void @b() noinline "hasRecursion" {
  call void @s()
  ret void
}

define void @k() {
  call void @a()
  call void @b()
  ret void
}

!igc.functions = !{!0, !1, !2, !3}
!0 = !{void ()* @s, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 2}}}}
!1 = !{void ()* @a, !{!{!"function_type", i32 2}}}
!2 = !{void ()* @b, !{!{!"function_type", i32 2}}}
!3 = !{void ()* @k, !{!{!"function_type", i32 0}}}
