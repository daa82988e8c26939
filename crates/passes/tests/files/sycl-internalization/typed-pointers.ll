; Casts between typed pointers move along with the buffer.
; RUN: sinter opt -passes=sycl-internalization %s 2>&1 | FileCheck %s
; CHECK: define spir_kernel void @k(i64 %i)
; CHECK: %bits = bitcast float* %at to i32*
; CHECK: store i32 0, i32* %bits

target triple = "spir64"

define spir_kernel void @k(float addrspace(1)* %p, i64 %i) !sycl.kernel.promote !0 !sycl.kernel.promote.localsize !1 !sycl.kernel.promote.elemsize !2 {
  %at = getelementptr float, float addrspace(1)* %p, i64 %i
  %bits = bitcast float addrspace(1)* %at to i32 addrspace(1)*
  store i32 0, i32 addrspace(1)* %bits
  ret void
}


!0 = !{!"private", !"none"}
!1 = !{i64 1, !""}
!2 = !{i64 4, !""}
