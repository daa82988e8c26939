; A kernel that gains a parameter keeps its section, attachments and uses, and leaves no copy behind.
; RUN: sinter opt -passes='cmimpparam<no-cmrt>' %s | FileCheck %s --check-prefixes=CHECK,TYPED
; RUN: sinter opt -opaque-pointers -passes='cmimpparam<no-cmrt>' %s | FileCheck %s

; TYPED: @p = global void ()* bitcast (void (i64)* @k to void ()*)
@p = global void ()* @k

; CHECK-NOT: declare
; CHECK: define dllexport spir_kernel void @k(i64 %impl.arg.private.base) section "x" !intel_reqd_sub_group_size
; CHECK-NOT: declare
define dllexport spir_kernel void @k() section "x" !intel_reqd_sub_group_size !{i32 8} {
  ret void
}

; TYPED: !{void (i64)* @k, !"k",
!genx.kernels = !{!0}
!0 = !{void ()* @k, !"k", !{}, i32 0, i32 0, !{}, !{}}
