; Scopes hold within one call, so each copy has its own, even those known only by a string.
; RUN: sinter opt -passes=always-inline %s | FileCheck %s
; CHECK-LABEL: @f(
; CHECK:         load i8, ptr %a, align 1, !alias.scope !0
; CHECK-NEXT:    store {{.*}} ptr %b, align 1, !noalias !0
; CHECK-NEXT:    load i8, ptr %b, align 1, !alias.scope !3
; CHECK-NEXT:    store {{.*}} ptr %a, align 1, !noalias !3
; CHECK:       !1 = distinct !{!"scope", !2}
; CHECK:       !4 = distinct !{!"scope", !5}
; CHECK-NEXT:  !5 = distinct !{!5}
define void @f(ptr %a, ptr %b) {
  call void @move(ptr %a, ptr %b)
  call void @move(ptr %b, ptr %a)
  ret void
}

define internal void @move(ptr %from, ptr %to) alwaysinline {
  %x = load i8, ptr %from, !alias.scope !0
  store i8 %x, ptr %to, !noalias !0
  ret void
}

!0 = !{!1}
!1 = !{!"scope", !2}
!2 = distinct !{!2}
