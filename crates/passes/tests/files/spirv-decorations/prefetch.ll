; A prefetch gains its element size, bypasses L1 on PVC, and stays if its pointer is opaque.
; RUN: sinter opt -S -passes=igc-handle-spirv-decoration-metadata %s | FileCheck %s
; RUN: sinter opt -S -passes='igc-handle-spirv-decoration-metadata<platform=pvc>' %s 2>&1 | FileCheck %s --check-prefix PVC
; RUN: sinter opt -S -opaque-pointers -passes='igc-handle-spirv-decoration-metadata<platform=pvc>' %s | FileCheck %s --check-prefix OPAQUE
; PVC: warning: Prefetch to L1 is unsupported on this platform.

define void @f(<3 x i32> addrspace(1)* %p, i8 addrspace(1)* %q, i64 %n) !spirv.ParameterDecorations !0 {
  call void @_Z20__spirv_ocl_prefetchPU3AS1KDv3_im(<3 x i32> addrspace(1)* %p, i64 %n)
  ; CHECK: [[COUNT:%.*]] = trunc i64 %n to i32
  ; CHECK: @__lsc_prefetch_cache_controls({{.*}} %p, i32 16, i32 [[COUNT]], i32 4)
  ; PVC: %p, i32 16, i32 {{%.*}}, i32 2)
  ; OPAQUE: call void @_Z20__spirv_ocl_prefetch
  call void @_Z20__spirv_ocl_prefetchPU3AS1Kcm(i8 addrspace(1)* %q, i64 5)
  ; CHECK: call void bitcast ({{.*}}@__lsc_prefetch_cache_controls to {{.*}} %q, i32 1, i32 5, i32 4)
  ret void
}

declare void @_Z20__spirv_ocl_prefetchPU3AS1KDv3_im(<3 x i32> addrspace(1)*, i64)
declare void @_Z20__spirv_ocl_prefetchPU3AS1Kcm(i8 addrspace(1)*, i64)

!0 = !{!1, !1, !1}
!1 = !{!{i32 6442, i32 0, i32 1}, !{i32 6442, i32 1, i32 1}, !{i32 6443, i32 0, i32 3}, !{i32 6443, i32 1, i32 2}}
