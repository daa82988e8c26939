; Launch bounds become annotations, and barriers get their older intrinsics.
; LLVM: 19
; CHECK: define ptx_kernel void @k(ptr byval(i64) %constant, i1 %vote) {
; CHECK-NEXT: call void @llvm.nvvm.barrier0()
; CHECK-NEXT: call void @llvm.nvvm.bar.sync(i32 1)
; CHECK: call i32 @llvm.nvvm.barrier0.or(i32
; CHECK: !nvvm.annotations = !{!0, !1, !2, !3}
; CHECK: !0 = !{ptr @k, !"maxntidx", i32 64}
; CHECK: !1 = !{ptr @k, !"maxntidy", i32 2}
; CHECK: !2 = !{ptr @k, !"minctasm", i32 4}
; CHECK: !3 = !{ptr @k, !"grid_constant", !4}
; CHECK: !4 = !{i32 1}
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr byval(i64) "nvvm.grid_constant" %constant, i1 %vote) "nvvm.maxntid"="64,2" "nvvm.minctasm"="4" {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 1)
  %any = call i1 @llvm.nvvm.barrier.cta.red.or.aligned.all(i32 0, i1 %vote)
  ret void
}
