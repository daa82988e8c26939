; Only per-parameter metadata shrinks, and a function whose request is incomplete keeps its parameter.
; RUN: sinter opt -passes=sycl-internalization %s 2>&1 | FileCheck %s
; CHECK: define spir_kernel void @k(i32 %m, i32 %n) !reqd_work_group_size [[SIZE:![0-9]+]] !kernel_arg_type [[TYPES:![0-9]+]] {
; CHECK: define spir_kernel void @incomplete(ptr addrspace(1) %p) !sycl.kernel.promote
; CHECK: [[SIZE]] = !{i32 4, i32 2, i32 1}
; CHECK: [[TYPES]] = !{!"int", !"uint"}

target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %p, i32 %m, i32 %n) !reqd_work_group_size !0 !kernel_arg_type !1 !sycl.kernel.promote !2 !sycl.kernel.promote.localsize !3 !sycl.kernel.promote.elemsize !4 {
  ret void
}

define spir_kernel void @incomplete(ptr addrspace(1) %p) !sycl.kernel.promote !5 {
  ret void
}


!0 = !{i32 4, i32 2, i32 1}
!1 = !{!"int*", !"int", !"uint"}
!2 = !{!"private", !"none", !"none"}
!3 = !{i64 1, !"", !""}
!4 = !{i64 4, !"", !""}
!5 = !{!"private"}
