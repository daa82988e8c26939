; The barrier is followed by a fence, and no hint survives that an earlier input can make false.
; RUN: sinter opt -passes=sycl-kernel-fusion %s 2>&1 | FileCheck %s
; CHECK-LABEL: define amdgpu_kernel void @fused(
; CHECK: load i32, ptr addrspace(1) %k_p, align 4{{$}}
; CHECK: fence syncscope("workgroup") seq_cst
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier()
; CHECK-NEXT: fence syncscope("workgroup") acquire
; CHECK: load i32, ptr addrspace(1) %k_p, align 4{{$}}
; CHECK-NOT: amdgpu-no-

target triple = "amdgcn-amd-amdhsa"

declare void @helper()

define amdgpu_kernel void @k(ptr addrspace(1) %p) "amdgpu-no-dispatch-ptr" {
  %v = load i32, ptr addrspace(1) %p, !amdgpu.noclobber !0, !invariant.load !0, !tbaa !1
  call void @helper() "amdgpu-no-workitem-id-y"
  store i32 1, ptr addrspace(1) %p
  ret void
}

declare !sycl.kernel.fused !2 !sycl.kernel.nd-ranges !4 !sycl.kernel.nd-range !3 !sycl.kernel.param !5 void @fused.stub()

!0 = !{}
!1 = !{!{!"int", !{!"root"}}, !{!"int", !{!"root"}}, i64 0}
!2 = !{!"fused", !{!"k", !"k"}}
!3 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!4 = !{!3, !3}
!5 = !{!{!{i64 1, i64 0}, !{i64 0, i64 0}}}
