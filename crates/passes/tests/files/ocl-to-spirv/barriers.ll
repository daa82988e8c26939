; Fence flags become semantics, at run time if they are not constant.
; RUN: sinter opt -S -passes=ocl-to-spirv %s | FileCheck %s
; RUN: sinter opt -S -passes=ocl-to-spirv,spirv-to-ocl %s | FileCheck %s --check-prefix BACK
; RUN: sinter opt -S -passes='ocl-to-spirv,spirv-to-ocl<cl=1.2>' %s | FileCheck %s --check-prefix OLD
; CHECK:      @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 272)
; CHECK-NEXT: @_Z22__spirv_ControlBarrieriii(i32 3, i32 2, i32 0)
; CHECK-NEXT: @_Z21__spirv_MemoryBarrierii(i32 2, i32 2050)
; CHECK-NEXT: and i32 %flags, 3
; CHECK:      select i1 {{%.*}}, i32 0, i32 16
; CHECK:      @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 %
; BACK:       @_Z18work_group_barrierj12memory_scope(i32 1, i32 1)
; BACK-NEXT:  @_Z17sub_group_barrierj12memory_scope(i32 0, i32 1)
; BACK-NEXT:  @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 4, i32 2, i32 1)
; BACK:       call spir_func i32 @__translate_spirv_memory_fence(
; BACK:       and i32 %0, 2816
; OLD:        @_Z7barrierj(i32 1)
; OLD-NEXT:   @_Z17sub_group_barrierj(i32 0)
; OLD-NEXT:   @_Z9mem_fencej(i32 4)
define void @f(i32 %flags) {
  call void @_Z7barrierj(i32 1)
  call void @_Z17sub_group_barrierj(i32 0)
  call void @_Z14read_mem_fencej(i32 4)
  call void @_Z7barrierj(i32 %flags)
  ret void
}

declare void @_Z7barrierj(i32)
declare void @_Z17sub_group_barrierj(i32)
declare void @_Z14read_mem_fencej(i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
