; A subroutine that now loads a global no longer claims to read nothing, or the kernel's store would look dead.
; RUN: sinter opt -passes='cmimpparam<no-cmrt>' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='cmimpparam<no-cmrt>' %s | FileCheck %s

declare i64 @llvm.genx.print.buffer()

; CHECK: define internal i64 @helper() #0
define internal i64 @helper() nounwind readnone {
  %buffer = call i64 @llvm.genx.print.buffer()
  ret i64 %buffer
}

; CHECK: call i64 @helper() #0
define dllexport spir_kernel void @k() {
  %buffer = call i64 @helper() nounwind readnone
  ret void
}

; CHECK: attributes #0 = { nounwind readonly }
!genx.kernels = !{!0}
!0 = !{void ()* @k, !"k", !{}, i32 0, i32 0, !{}, !{}}
