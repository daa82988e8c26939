; Entries stay with their parameters when an input has none, and `convergent` and the sub-group size carry over.
; RUN: sinter opt -passes=sycl-kernel-fusion %s 2>&1 | FileCheck %s
; CHECK: ; Function Attrs: convergent
; CHECK-NEXT: @fused({{.*}} !kernel_arg_type [[TYPES:![0-9]+]] !intel_reqd_sub_group_size
; CHECK: [[TYPES]] = !{!"", !"float"}

target triple = "spir64"

define spir_kernel void @a(i32 %n) {
  ret void
}

define spir_kernel void @b(float %x) convergent !kernel_arg_type !0 !intel_reqd_sub_group_size !1 {
  ret void
}

declare !sycl.kernel.fused !2 !sycl.kernel.nd-ranges !4 !sycl.kernel.nd-range !3 void @fused.stub()

!0 = !{!"float"}
!1 = !{i32 16}
!2 = !{!"fused", !{!"a", !"b"}}
!3 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!4 = !{!3, !3}
