; A buffer stays if it is stored, passed to unknown or recursive code, or stepped through from inside an element.
; RUN: sinter opt -passes=sycl-internalization %s 2>&1 | FileCheck %s
; CHECK: `@stored` stays in global memory: `store ptr addrspace(1) %p, ptr null, align 8` in `@stored` cannot follow
; CHECK: `@declared` stays in global memory: `call void @unknown(
; CHECK: `@recursive` stays in global memory: `call void @again(
; CHECK: `@inside` stays in global memory: `%far = getelementptr
; CHECK-NOT: alloca

target triple = "spir64"

declare void @unknown(ptr addrspace(1))

define void @again(ptr addrspace(1) %p) {
  call void @again(ptr addrspace(1) %p)
  ret void
}

define spir_kernel void @stored(ptr addrspace(1) %p) !sycl.kernel.promote !0 !sycl.kernel.promote.localsize !1 !sycl.kernel.promote.elemsize !2 {
  store ptr addrspace(1) %p, ptr null
  ret void
}

define spir_kernel void @declared(ptr addrspace(1) %p) !sycl.kernel.promote !0 !sycl.kernel.promote.localsize !1 !sycl.kernel.promote.elemsize !2 {
  call void @unknown(ptr addrspace(1) %p)
  ret void
}

define spir_kernel void @recursive(ptr addrspace(1) %p) !sycl.kernel.promote !0 !sycl.kernel.promote.localsize !1 !sycl.kernel.promote.elemsize !2 {
  call void @again(ptr addrspace(1) %p)
  ret void
}

define spir_kernel void @inside(ptr addrspace(1) %p, i64 %i) !sycl.kernel.promote !0 !sycl.kernel.promote.localsize !1 !sycl.kernel.promote.elemsize !2 {
  %half = getelementptr i8, ptr addrspace(1) %p, i64 4
  %far = getelementptr i64, ptr addrspace(1) %half, i64 %i
  ret void
}


!0 = !{!"private"}
!1 = !{i64 4}
!2 = !{i64 8}
