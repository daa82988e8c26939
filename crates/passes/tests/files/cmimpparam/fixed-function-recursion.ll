; An external function that only calls itself, here through a subroutine, does not want the buffer.
; RUN: sinter opt -passes='cmimpparam' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='cmimpparam' %s | FileCheck %s

define void @again() {
  call void @through()
  ret void
}

define internal void @through() {
  call void @again()
  ret void
}

; CHECK: define dllexport spir_kernel void @k() {
define dllexport spir_kernel void @k() {
  call void @again()
  ret void
}

!genx.kernels = !{!0}
!0 = !{void ()* @k, !"k", !{}, i32 0, i32 0, !{}, !{}}
