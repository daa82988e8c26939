; CHECK: warning: the module flag "warns" is `1` in one module and `2` in the other
; CHECK: error: the module flag "equal" cannot be merged: it is `1` in one module and `2` in the other
; CHECK: error: the module flag "max" cannot be merged: the modules give it different behaviours
; CHECK: error: the module flag "max" cannot be merged: one module requires it to be `1`
; CHECK-DAG: !llvm.ident = !{!{{[0-9]+}}}
; CHECK-DAG: !{i32 1, !"equal", i32 1}
; CHECK-DAG: !{i32 2, !"warns", i32 1}
; CHECK-DAG: !{i32 4, !"overridden", i32 2}
; CHECK-DAG: !{i32 7, !"max", i32 2}
; CHECK-DAG: !{i32 8, !"PIC Level", i32 1}
; CHECK-DAG: !{i32 8, !"only here", i32 0}
; CHECK-DAG: !{!"a", !"b", !"c"}
!llvm.ident = !{!9}
!llvm.module.flags = !{!0, !1, !2, !3, !4, !5, !6}
!0 = !{i32 1, !"equal", i32 1}
!1 = !{i32 2, !"warns", i32 1}
!2 = !{i32 1, !"overridden", i32 1}
!3 = !{i32 7, !"max", i32 1}
!4 = !{i32 7, !"PIC Level", i32 2}
!5 = !{i32 6, !"set", !{!"a", !"b"}}
!6 = !{i32 8, !"only here", i32 1}
!9 = !{!"compiler"}
; ---
@opaque = external global ptr
!llvm.ident = !{!9}
!llvm.module.flags = !{!0, !1, !2, !3, !4, !5}
!0 = !{i32 1, !"equal", i32 1}
!1 = !{i32 2, !"warns", i32 2}
!2 = !{i32 4, !"overridden", i32 2}
!3 = !{i32 7, !"max", i32 2}
!4 = !{i32 8, !"PIC Level", i32 1}
!5 = !{i32 6, !"set", !{!"b", !"c"}}
!9 = !{!"compiler"}
; ---
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"equal", i32 2}
; ---
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"max", i32 2}
; ---
!llvm.module.flags = !{!0, !1}
!0 = !{i32 7, !"max", i32 1}
!1 = !{i32 3, !"needs", !{!"max", i32 1}}
