; Narrow indices are sign-extended, negative constants are reduced first, and a zero index is left alone.
; RUN: sinter opt -passes=sycl-internalization %s 2>&1 | FileCheck %s
; CHECK: define spir_kernel void @k(i32 %i)
; CHECK-NEXT: [[ROOM:%.*]] = alloca i8, i64 12, align 4
; CHECK-NEXT: [[WIDE:%.*]] = sext i32 %i to i64
; CHECK-NEXT: [[OWN:%.*]] = urem i64 [[WIDE]], 3
; CHECK-NEXT: %own = getelementptr i32, ptr [[ROOM]], i64 [[OWN]]
; CHECK-NEXT: [[SUM:%.*]] = add i64 [[OWN]], 2
; CHECK-NEXT: [[BEFORE:%.*]] = urem i64 [[SUM]], 3
; CHECK-NEXT: %before = getelementptr i32, ptr [[ROOM]], i64 [[BEFORE]]
; CHECK-NEXT: %same = getelementptr i32, ptr %before, i32 0

target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) align 4 %p, i32 %i) !sycl.kernel.promote !0 !sycl.kernel.promote.localsize !1 !sycl.kernel.promote.elemsize !2 {
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %before = getelementptr i8, ptr addrspace(1) %own, i64 -4
  %same = getelementptr i32, ptr addrspace(1) %before, i32 0
  store i32 0, ptr addrspace(1) %same
  ret void
}


!0 = !{!"private", !"none"}
!1 = !{i64 3, !""}
!2 = !{i64 4, !""}
