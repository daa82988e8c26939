; An input goes, unless something else uses it or a stub that failed lists it.
; RUN: sinter opt -passes=sycl-kernel-fusion %s 2>&1 | FileCheck %s
; CHECK: warning: {{.*}}`@broken.stub` are not fused: the module has no function `@missing`
; CHECK-NOT: @gone()
; CHECK: define {{.*}} @listed()
; CHECK: define {{.*}} @spared()
; CHECK-NOT: broken
; CHECK: define {{.*}} @fused()

target triple = "spir64"

@table = constant ptr @listed

define spir_kernel void @gone() {
  ret void
}

define spir_kernel void @listed() {
  ret void
}

define spir_kernel void @spared() {
  ret void
}

declare !sycl.kernel.fused !0 !sycl.kernel.nd-ranges !2 !sycl.kernel.nd-range !1 void @fused.stub()
declare !sycl.kernel.fused !3 !sycl.kernel.nd-ranges !4 !sycl.kernel.nd-range !1 void @broken.stub()

!0 = !{!"fused", !{!"gone", !"listed", !"spared"}}
!1 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!2 = !{!1, !1, !1}
!3 = !{!"broken", !{!"spared", !"missing"}}
!4 = !{!1, !1}
