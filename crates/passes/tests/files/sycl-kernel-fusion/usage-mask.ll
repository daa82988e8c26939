; Only slots with bit 0 stand for parameters; other bits and spare slots are kept.
; RUN: sinter opt -passes=sycl-kernel-fusion,print-sycl-module-info %s 2>&1 | FileCheck %s
; CHECK-LABEL: KernelName: fused
; CHECK: Mask: 16, 33, 1, 1, 16, 33, 0, 1

target triple = "spir64"

define spir_kernel void @k(ptr addrspace(3) %tile, ptr %p) {
  ret void
}

declare !sycl.kernel.fused !1 !sycl.kernel.nd-ranges !3 !sycl.kernel.nd-range !2 !sycl.kernel.param !4 void @fused.stub()

!sycl.moduleinfo = !{!0}
!0 = !{!"k", !{!"Accessor", !"Accessor", !"Pointer", !"StdLayout"}, !{i8 16, i8 33, i8 1, i8 1}}
!1 = !{!"fused", !{!"k", !"k"}}
!2 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!3 = !{!2, !2}
!4 = !{!{!{i64 1, i64 1}, !{i64 0, i64 1}}}
