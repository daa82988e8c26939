; A fused parameter keeps only what is true of all its members, and never `noalias`.
; RUN: sinter opt -passes=sycl-kernel-fusion %s 2>&1 | FileCheck %s
; CHECK: @fused(ptr nocapture align 16 %a_merged, ptr readonly %a_alone, ptr readonly %a_read)
; CHECK: !{!"", !"const", !"const"}

target triple = "spir64"

define spir_kernel void @a(ptr noalias nocapture readonly align 4 %merged, ptr noalias readonly %alone, ptr readonly nofree %read) !kernel_arg_type_qual !0 {
  ret void
}

define spir_kernel void @b(ptr nocapture writeonly align 16 %merged, ptr readonly %read) !kernel_arg_type_qual !1 {
  ret void
}

declare !sycl.kernel.fused !2 !sycl.kernel.nd-ranges !4 !sycl.kernel.nd-range !3 !sycl.kernel.param !5 void @fused.stub()

!0 = !{!"restrict const", !"restrict const", !"const"}
!1 = !{!"", !"const"}
!2 = !{!"fused", !{!"a", !"b"}}
!3 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!4 = !{!3, !3}
!5 = !{!{!{i64 1, i64 0}, !{i64 0, i64 0}}, !{!{i64 1, i64 1}, !{i64 0, i64 2}}}
