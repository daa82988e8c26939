; Chained, repeated and reversed pairs all end in one parameter.
; RUN: sinter opt -passes=sycl-kernel-fusion %s 2>&1 | FileCheck %s
; CHECK: define spir_kernel void @fused(i32 %k_x)

target triple = "spir64"

define spir_kernel void @k(i32 %x) {
  ret void
}

declare !sycl.kernel.fused !0 !sycl.kernel.nd-ranges !2 !sycl.kernel.nd-range !1 !sycl.kernel.param !3 void @fused.stub()

!0 = !{!"fused", !{!"k", !"k", !"k"}}
!1 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!2 = !{!1, !1, !1}
!3 = !{!{!{i64 1, i64 0}, !{i64 0, i64 0}}, !{!{i64 1, i64 0}, !{i64 0, i64 0}}, !{!{i64 1, i64 0}, !{i64 2, i64 0}}}
