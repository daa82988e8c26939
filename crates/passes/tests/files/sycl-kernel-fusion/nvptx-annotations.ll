; Only the entries of deleted kernels go, and kernels for different processors are not fused.
; RUN: sinter opt -passes=sycl-kernel-fusion %s 2>&1 | FileCheck %s
; CHECK: `@new` and `@old` differ in `target-cpu`
; CHECK: call void @llvm.nvvm.barrier0()
; CHECK: !nvvm.annotations = !{!0, !1, !2}
; CHECK: !0 = !{ptr @bystander, !"kernel", i32 1}
; CHECK: !1 = !{ptr @bystander, !"maxntidx", i32 64}
; CHECK: !2 = !{ptr @fused, !"kernel", i32 1}

target triple = "nvptx64-nvidia-cuda"

define void @a(ptr %p) {
  ret void
}

define void @bystander() {
  ret void
}

define void @new() "target-cpu"="sm_90" {
  ret void
}

define void @old() "target-cpu"="sm_50" {
  ret void
}

declare !sycl.kernel.fused !3 !sycl.kernel.nd-ranges !5 !sycl.kernel.nd-range !4 void @fused.stub()
declare !sycl.kernel.fused !6 !sycl.kernel.nd-ranges !5 !sycl.kernel.nd-range !4 void @mixed.stub()

!nvvm.annotations = !{!0, !1, !2}
!0 = !{ptr @a, !"kernel", i32 1}
!1 = !{ptr @bystander, !"kernel", i32 1}
!2 = !{ptr @bystander, !"maxntidx", i32 64}
!3 = !{!"fused", !{!"a", !"a"}}
!4 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!5 = !{!4, !4}
!6 = !{!"mixed", !{!"new", !"old"}}
