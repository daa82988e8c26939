; A buffer that one input wants private and another local stays where it is.
; RUN: sinter opt -passes=sycl-kernel-fusion %s 2>&1 | FileCheck %s
; CHECK: parameter 0 of `@fused` is not promoted: the requests for it differ
; CHECK: !sycl.kernel.promote [[MEMORIES:![0-9]+]]
; CHECK: [[MEMORIES]] = !{!"none"}

target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %p) {
  ret void
}

declare !sycl.kernel.fused !0 !sycl.kernel.nd-ranges !2 !sycl.kernel.nd-range !1 !sycl.kernel.param !3 !sycl.kernel.promote !4 !sycl.kernel.promote.localsize !5 !sycl.kernel.promote.elemsize !6 void @fused.stub()

!0 = !{!"fused", !{!"k", !"k"}}
!1 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!2 = !{!1, !1}
!3 = !{!{!{i64 1, i64 0}, !{i64 0, i64 0}}}
!4 = !{!{!{i64 0, i64 0}, !"private"}, !{!{i64 1, i64 0}, !"local"}}
!5 = !{!{!{i64 0, i64 0}, i64 1}, !{!{i64 1, i64 0}, i64 1}}
!6 = !{!{!{i64 0, i64 0}, i64 4}, !{!{i64 1, i64 0}, i64 4}}
