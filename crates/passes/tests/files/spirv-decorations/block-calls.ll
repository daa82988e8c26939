; Each block builtin gains the code of its direction. Parameters past the list are undecorated.
; RUN: sinter opt -S -passes=igc-handle-spirv-decoration-metadata %s | FileCheck %s
; RUN: sinter opt -S -opaque-pointers -passes=igc-handle-spirv-decoration-metadata %s | FileCheck %s

define void @f(i32 addrspace(1)* %p, i8 addrspace(1)* %q, i32 %unused, i32 addrspace(1)* %plain) !spirv.ParameterDecorations !0 {
  %read = tail call spir_func <4 x i16> @_Z38__spirv_SubgroupBlockReadINTEL_Rshort4PU3AS1Kj(i32 addrspace(1)* nonnull %p), !note !{}
  ; CHECK: %read = tail call spir_func <4 x i16> @__internal_SubgroupBlockReadINTEL_short4_cache_controls({{.*}} nonnull %p, i32 4), !note
  call void @_Z31__spirv_SubgroupBlockWriteINTELPU3AS1jm(i32 addrspace(1)* %p, i64 1)
  ; CHECK: call void @__internal_SubgroupBlockWriteINTEL_long_cache_controls({{.*}} %p, i64 1, i32 6)
  call void @_Z34__spirv_SubgroupBlockPrefetchINTELPU3AS1Kjj(i32 addrspace(1)* %p, i32 64)
  ; CHECK: @__internal_SubgroupBlockPrefetchINTEL_int_cache_controls({{.*}} %p, i32 64, i32 4)
  call void @_Z35intel_sub_group_block_prefetch_us16PU3AS1Kt(i8 addrspace(1)* %q)
  ; CHECK: @__internal_SubgroupBlockPrefetchINTEL_short_cache_controls({{.*}} %q, i32 32, i32 4)
  call void @_Z51intel_sub_group_2d_block_read_transform_8b_32r16x1cPU3AS1vi(i8 addrspace(1)* %q, i32 9)
  ; CHECK: @__internal_intel_sub_group_2d_block_read_transform_8b_32r16x1c_cache_controls({{.*}} %q, i32 9, i32 4)
  call void @_Z41intel_sub_group_2d_block_write_8b_1r16x1cPU3AS1vi(i8 addrspace(1)* %q, i32 9)
  ; CHECK: @__internal_intel_sub_group_2d_block_write_8b_1r16x1c_cache_controls({{.*}} %q, i32 9, i32 6)
  call void @_Z38intel_sub_group_block_prefetch_uc_minePU3AS1Kh(i8 addrspace(1)* %q)
  ; CHECK: call void @_Z38intel_sub_group_block_prefetch_uc_mine
  call void @my_Z1__spirv_ocl_prefetch(i8 addrspace(1)* %q, i64 1)
  ; CHECK: call void @my_Z1__spirv_ocl_prefetch
  call void @_Z31__spirv_SubgroupBlockWriteINTELPU3AS1jm(i32 addrspace(1)* %plain, i64 1)
  ; CHECK: call void @_Z31__spirv_SubgroupBlockWriteINTEL
  ret void
}

declare <4 x i16> @_Z38__spirv_SubgroupBlockReadINTEL_Rshort4PU3AS1Kj(i32 addrspace(1)* nonnull)
declare void @_Z31__spirv_SubgroupBlockWriteINTELPU3AS1jm(i32 addrspace(1)*, i64)
declare void @_Z34__spirv_SubgroupBlockPrefetchINTELPU3AS1Kjj(i32 addrspace(1)*, i32)
declare void @_Z35intel_sub_group_block_prefetch_us16PU3AS1Kt(i8 addrspace(1)*)
declare void @_Z51intel_sub_group_2d_block_read_transform_8b_32r16x1cPU3AS1vi(i8 addrspace(1)*, i32)
declare void @_Z41intel_sub_group_2d_block_write_8b_1r16x1cPU3AS1vi(i8 addrspace(1)*, i32)
declare void @_Z38intel_sub_group_block_prefetch_uc_minePU3AS1Kh(i8 addrspace(1)*)
declare void @my_Z1__spirv_ocl_prefetch(i8 addrspace(1)*, i64)
; CHECK-NOT: declare {{.*}}@_Z38__spirv_SubgroupBlockRead

!0 = !{!1, !1, !1}
!1 = !{!{i32 6442, i32 0, i32 1}, !{i32 6442, i32 1, i32 1}, !{i32 6443, i32 0, i32 3}, !{i32 6443, i32 1, i32 2}}
