; A listed kernel never reads the buffer, whatever its calling convention.
; RUN: sinter opt -passes='cmimpparam' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='cmimpparam' %s | FileCheck %s

declare <3 x i32> @llvm.genx.local.size.v3i32()

; CHECK: define dllexport void @k(<3 x i32> %impl.arg.llvm.genx.local.size)
; CHECK-NEXT: store <3 x i32> %impl.arg.llvm.genx.local.size
; CHECK-NEXT: %size = load
define dllexport void @k() {
  %size = call <3 x i32> @llvm.genx.local.size.v3i32()
  ret void
}

!genx.kernels = !{!0}
!0 = !{void ()* @k, !"k", !{}, i32 0, i32 0, !{}, !{}}
