define void @attached(ptr %p, float %f, i1 %c) {
  %a = load i8, ptr %p, align 1, !range !{i8 -2, i8 0, i8 3, i8 6}
  %b = load i8, ptr %p, align 1, !range !{i8 0, i8 3, i8 3, i8 6} ; error: do not touch
  %d = load i8, ptr %p, align 1, !range !{i32 0, i32 3} ; error: of the result's type
  %e = load i8, ptr %p, align 1, !nonnull !{} ; error: `!nonnull` cannot be attached
  %g = load ptr, ptr %p, align 8, !align !{i64 3} ; error: a power of two
  %h = fdiv float %f, %f, !fpmath !{float 2.5}
  %i = fdiv float %f, %f, !fpmath !{float 0.0} ; error: one positive `float`
  %j = load i8, ptr %p, align 1, !noalias !{!1}
  %k = load i8, ptr %p, align 1, !noalias !{!0} ; error: scopes with domains
  br i1 %c, label %exit, label %exit, !prof !{!"branch_weights", i32 1} ; error: for each way
exit:
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
