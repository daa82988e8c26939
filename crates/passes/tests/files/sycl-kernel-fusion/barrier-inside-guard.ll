; A guard may cut between work-groups, but not through one that waits at a barrier.
; RUN: sinter opt -passes=sycl-kernel-fusion %s 2>&1 | FileCheck %s
; CHECK: `@torn.stub` are not fused: `@waits` calls `@_Z7barrierj`, which needs whole work-groups
; CHECK: define spir_kernel void @whole()

target triple = "spir64"

declare void @_Z7barrierj(i32)

define spir_kernel void @waits() {
  call void @_Z7barrierj(i32 1)
  ret void
}

define spir_kernel void @plain() {
  ret void
}

declare !sycl.kernel.fused !0 !sycl.kernel.nd-ranges !3 !sycl.kernel.nd-range !2 void @torn.stub()
declare !sycl.kernel.fused !4 !sycl.kernel.nd-ranges !6 !sycl.kernel.nd-range !2 void @whole.stub()

!0 = !{!"torn", !{!"waits", !"plain"}}
!1 = !{i32 1, !{i64 6, i64 1, i64 1}, !{i64 0, i64 0, i64 0}, !{i64 0, i64 0, i64 0}}
!2 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!3 = !{!1, !2}
!4 = !{!"whole", !{!"waits", !"plain"}}
!5 = !{i32 1, !{i64 4, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!6 = !{!5, !2}
