; Kernels, used globals and those named stay visible.
; RUN: sinter opt --passes='internalize<preserve-gv=a;preserve-gv=b>' %s | FileCheck %s
; CHECK: @a = global
; CHECK: @b = global
; CHECK: @c = internal global
; CHECK: @d = global
; CHECK: define spir_kernel void @kernel
; CHECK: define internal void @helper
target triple = "spir64"
@a = global i32 0
@b = global i32 0
@c = hidden global i32 0
@d = global i32 0
@llvm.used = appending global [1 x ptr] [ptr @d], section "llvm.metadata"
define spir_kernel void @kernel() {
  ret void
}
define weak void @helper() {
  ret void
}
