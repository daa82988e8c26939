; Once two hints differ there is none, whatever comes later.
; RUN: sinter opt -passes=sycl-kernel-fusion %s 2>&1 | FileCheck %s
; CHECK-NOT: work_group_size_hint
; CHECK: define spir_kernel void @fused()
; CHECK-NOT: work_group_size_hint

target triple = "spir64"

define spir_kernel void @a() !work_group_size_hint !0 {
  ret void
}

define spir_kernel void @b() !work_group_size_hint !1 {
  ret void
}

declare !sycl.kernel.fused !2 !sycl.kernel.nd-ranges !4 !sycl.kernel.nd-range !3 void @fused.stub()

!0 = !{i32 4, i32 1, i32 1}
!1 = !{i32 8, i32 1, i32 1}
!2 = !{!"fused", !{!"a", !"b", !"a"}}
!3 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!4 = !{!3, !3, !3}
