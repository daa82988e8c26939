; A helper that receives the buffer gets a copy for the new address space, which is no kernel.
; RUN: sinter opt -passes=sycl-internalization %s 2>&1 | FileCheck %s
; CHECK: define void @fill(ptr addrspace(1) %p, i64 %i)
; CHECK: define spir_kernel void @k(ptr addrspace(3) %p, i64 %i) !kernel_arg_addr_space [[SPACES:![0-9]+]]
; CHECK-NEXT: call void @fill.1(ptr addrspace(3) %p, i64 %i)
; CHECK: define void @fill.1(ptr addrspace(3) %p, i64 %i)
; CHECK-NEXT: urem i64 %i, 16
; CHECK: [[SPACES]] = !{i32 3, i32 0}

target triple = "spir64"

define void @fill(ptr addrspace(1) %p, i64 %i) {
  %at = getelementptr i32, ptr addrspace(1) %p, i64 %i
  store i32 0, ptr addrspace(1) %at
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %p, i64 %i) !kernel_arg_addr_space !0 !sycl.kernel.promote !1 !sycl.kernel.promote.localsize !2 !sycl.kernel.promote.elemsize !3 {
  call void @fill(ptr addrspace(1) %p, i64 %i)
  ret void
}


!0 = !{i32 1, i32 0}
!1 = !{!"local", !"none"}
!2 = !{i64 16, !""}
!3 = !{i64 4, !""}
