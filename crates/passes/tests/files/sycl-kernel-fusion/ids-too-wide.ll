; Counts that do not fit 32 bits cannot be guarded with 32-bit ids.
; RUN: sinter opt -passes=sycl-kernel-fusion %s 2>&1 | FileCheck %s
; CHECK: too many work-items for the target's 32-bit ids

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k() {
  ret void
}

declare !sycl.kernel.fused !0 !sycl.kernel.nd-ranges !3 !sycl.kernel.nd-range !1 void @fused.stub()

!0 = !{!"fused", !{!"k", !"k"}}
!1 = !{i32 1, !{i64 4294967296, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!2 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!3 = !{!1, !2}
