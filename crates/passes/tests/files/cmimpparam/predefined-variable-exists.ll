; A predefined variable that is there is reused, and the other is added.
; RUN: sinter opt -passes='cmimpparam<no-cmrt;no-payload-in-memory>' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='cmimpparam<no-cmrt;no-payload-in-memory>' %s | FileCheck %s

; CHECK: @llvm.vc.predef.var.loc.id.buf = external global i64
; CHECK-NEXT: @llvm.vc.predef.var.impl.args.buf = external global i64 #0
; CHECK-NOT: external global
@llvm.vc.predef.var.loc.id.buf = external global i64

declare void @unknown()

; CHECK: define dllexport spir_kernel void @k(
; CHECK: @llvm.vc.predef.var.loc.id.buf, i64 %loc.id.buf.int.ptr
define dllexport spir_kernel void @k() {
  call void @unknown()
  ret void
}

!genx.kernels = !{!0}
!0 = !{void ()* @k, !"k", !{}, i32 0, i32 0, !{}, !{}}
