; A pair of different types stays two parameters, and costs no other pair.
; RUN: sinter opt -passes=sycl-kernel-fusion %s 2>&1 | FileCheck %s
; CHECK: @fused(i32 %a_n, ptr %a_p, ptr byval(i8) %a_v, float %b_n, ptr byval(i16) %b_v)

target triple = "spir64"

define spir_kernel void @a(i32 %n, ptr %p, ptr byval(i8) %v) {
  ret void
}

define spir_kernel void @b(float %n, ptr %p, ptr byval(i16) %v) {
  ret void
}

declare !sycl.kernel.fused !0 !sycl.kernel.nd-ranges !2 !sycl.kernel.nd-range !1 !sycl.kernel.param !3 void @fused.stub()

!0 = !{!"fused", !{!"a", !"b"}}
!1 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!2 = !{!1, !1}
!3 = !{!{!{i64 1, i64 0}, !{i64 0, i64 0}}, !{!{i64 1, i64 1}, !{i64 0, i64 1}}, !{!{i64 1, i64 2}, !{i64 0, i64 2}}}
