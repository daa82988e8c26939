; Scopes and group operations move between names and operands; attributes stay with their argument.
; RUN: sinter opt -S -passes=ocl-to-spirv %s | FileCheck %s
; RUN: sinter opt -S -passes=ocl-to-spirv,spirv-to-ocl %s | FileCheck %s --check-prefix BACK

define void @f(i8 %a, i32 %x, ptr addrspace(1) %p, ptr addrspace(3) %l, ptr %e) {
  %sum = call i8 @_Z20sub_group_reduce_addc(i8 signext %a)
  ; CHECK: @_Z17__spirv_GroupIAddiic(i32 3, i32 0, i8 signext %a)
  ; BACK: @_Z20sub_group_reduce_addc(i8 signext %a)
  %max = call i32 @_Z29work_group_scan_exclusive_maxj(i32 %x)
  ; CHECK: @_Z17__spirv_GroupUMaxiii(i32 2, i32 2, i32 %x)
  ; BACK: @_Z29work_group_scan_exclusive_maxj(i32 %x)
  %and = call i32 @_Z38sub_group_clustered_reduce_logical_andij(i32 %x, i32 4)
  ; CHECK: icmp ne i32 %x, 0
  ; CHECK: GroupNonUniformLogicalAndiibi(i32 3, i32 3, i1 {{%.*}}, i32 4)
  ; CHECK: %and = zext i1
  ; BACK: @_Z38sub_group_clustered_reduce_logical_andij(
  %one = call i32 @_Z20work_group_broadcastjmm(i32 %x, i64 1, i64 2)
  ; CHECK: @_Z22__spirv_GroupBroadcastiiDv2_l(i32 2, i32 %x, <2 x i64>
  ; BACK: @_Z20work_group_broadcastjmm(i32 %x, i64
  %copy = call ptr @_Z21async_work_group_copyPU3AS3fPU3AS1Kfm9ocl_event(ptr addrspace(3) %l, ptr addrspace(1) %p, i64 8, ptr %e)
  ; CHECK: __spirv_GroupAsyncCopy{{.*}}(i32 2, {{.*}}, i64 8, i64 1, ptr %e)
  ; BACK: @_Z29async_work_group_strided_copyPU3AS3fPU3AS1Kfmm9ocl_event(
  %block = call <2 x i16> @_Z30intel_sub_group_block_read_us2PU3AS1Kt(ptr addrspace(1) %p)
  ; CHECK: __spirv_SubgroupBlockReadINTEL__us2PU3AS1s(
  ; BACK: @_Z30intel_sub_group_block_read_us2PU3AS1Kt(
  call void @_Z36intel_sub_group_media_block_write_ucDv2_iiih14ocl_image2d_wo(<2 x i32> undef, i32 1, i32 2, i8 %a, ptr addrspace(1) %p)
  ; CHECK: MediaBlockWriteINTEL_Rvoid14ocl_image2d_woDv2_iiic(ptr addrspace(1) %p,
  ; BACK: @_Z36intel_sub_group_media_block_write_ucDv2_iiih14ocl_image2d_wo({{.*}} %a, ptr addrspace(1) %p)
  ret void
}

declare i8 @_Z20sub_group_reduce_addc(i8 signext)
declare i32 @_Z29work_group_scan_exclusive_maxj(i32)
declare i32 @_Z38sub_group_clustered_reduce_logical_andij(i32, i32)
declare i32 @_Z20work_group_broadcastjmm(i32, i64, i64)
declare ptr @_Z21async_work_group_copyPU3AS3fPU3AS1Kfm9ocl_event(ptr addrspace(3), ptr addrspace(1), i64, ptr)
declare <2 x i16> @_Z30intel_sub_group_block_read_us2PU3AS1Kt(ptr addrspace(1))
declare void @_Z36intel_sub_group_media_block_write_ucDv2_iiih14ocl_image2d_wo(<2 x i32>, i32, i32, i8, ptr addrspace(1))

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
