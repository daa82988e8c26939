; The barriers can be left out.
; RUN: sinter opt -passes=sycl-kernel-fusion<no-barriers> %s 2>&1 | FileCheck %s
; CHECK: define spir_kernel void @fused()
; CHECK-NOT: Barrier

target triple = "spir64"

define spir_kernel void @k() {
  ret void
}

declare !sycl.kernel.fused !0 !sycl.kernel.nd-ranges !2 !sycl.kernel.nd-range !1 void @fused.stub()

!0 = !{!"fused", !{!"k", !"k"}}
!1 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!2 = !{!1, !1}
