; Each bad request gets its reason, and leaves nothing behind.
; RUN: sinter opt -passes=sycl-kernel-fusion %s 2>&1 | FileCheck %s
; CHECK: `@small` and `@large` differ in `reqd_work_group_size`
; CHECK: the name `@small` is taken
; CHECK: `!sycl.kernel.nd-ranges` must be one valid range for each input
; CHECK: input 0 has no parameter 5
; CHECK: `call void %f()` in `@indirect` may depend on the range
; CHECK: `@small` has more work-items than the fused range
; CHECK: the inputs have different offsets
; CHECK-NOT: @fused

target triple = "spir64"

define spir_kernel void @small() !reqd_work_group_size !0 {
  ret void
}

define spir_kernel void @large() !reqd_work_group_size !1 {
  ret void
}

define spir_kernel void @indirect(ptr %f) {
  call void %f()
  ret void
}

declare !sycl.kernel.fused !2 !sycl.kernel.nd-ranges !4 !sycl.kernel.nd-range !3 void @fused1.stub()
declare !sycl.kernel.fused !5 !sycl.kernel.nd-ranges !6 !sycl.kernel.nd-range !3 void @small.stub()
declare !sycl.kernel.fused !7 !sycl.kernel.nd-ranges !6 !sycl.kernel.nd-range !3 void @fused2.stub()
declare !sycl.kernel.fused !8 !sycl.kernel.nd-ranges !6 !sycl.kernel.nd-range !3 !sycl.kernel.param !9 void @fused3.stub()
declare !sycl.kernel.fused !10 !sycl.kernel.nd-ranges !12 !sycl.kernel.nd-range !3 void @fused4.stub()
declare !sycl.kernel.fused !13 !sycl.kernel.nd-ranges !6 !sycl.kernel.nd-range !11 void @fused5.stub()
declare !sycl.kernel.fused !14 !sycl.kernel.nd-ranges !16 !sycl.kernel.nd-range !3 void @fused6.stub()

!0 = !{i32 4, i32 1, i32 1}
!1 = !{i32 8, i32 1, i32 1}
!2 = !{!"fused1", !{!"small", !"large"}}
!3 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!4 = !{!3, !3}
!5 = !{!"small", !{!"large"}}
!6 = !{!3}
!7 = !{!"fused2", !{!"small", !"small"}}
!8 = !{!"fused3", !{!"small"}}
!9 = !{!{!{i64 0, i64 5}, !{i64 0, i64 5}}}
!10 = !{!"fused4", !{!"indirect", !"small"}}
!11 = !{i32 1, !{i64 4, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!12 = !{!3, !11}
!13 = !{!"fused5", !{!"small"}}
!14 = !{!"fused6", !{!"small", !"small"}}
!15 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 4, i64 0, i64 0}}
!16 = !{!3, !15}
