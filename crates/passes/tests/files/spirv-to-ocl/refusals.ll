; What cannot be translated stays, with a warning and without leftovers.
; RUN: sinter opt -S -passes='spirv-to-ocl<cl=2.0>' %s 2>&1 | FileCheck %s
; CHECK:      warning: {{.*}}GroupIAddiii` in `@f` is not translated: argument 0 must be a constant
; CHECK-NEXT: warning: {{.*}} its arguments or its result are not those of the builtin
; CHECK-NEXT: warning: {{.*}} `@_Z3anyDv2_c` already exists with another type
; CHECK-NEXT: warning: {{.*}} OpenCL has no counterpart of its image operands
; CHECK:      define void @f
; CHECK-NEXT: __spirv_GroupIAdd
; CHECK-NEXT: __spirv_AtomicIAdd
; CHECK-NEXT: __spirv_Any

define void @f(i32 %scope, ptr addrspace(1) %p) {
  %sum = call i32 @_Z17__spirv_GroupIAddiii(i32 %scope, i32 0, i32 1)
  %short = call i32 @_Z18__spirv_AtomicIAddPU3AS1i(ptr addrspace(1) %p)
  %any = call i1 @_Z11__spirv_AnyDv2_b(<2 x i1> undef)
  call void @_Z18__spirv_ImageWrite14ocl_image2d_woDv2_iDv4_fii(ptr addrspace(1) %p, <2 x i32> undef, <4 x float> undef, i32 64, i32 1)
  ret void
}

declare i32 @_Z17__spirv_GroupIAddiii(i32, i32, i32)
declare i32 @_Z18__spirv_AtomicIAddPU3AS1i(ptr addrspace(1))
declare i1 @_Z11__spirv_AnyDv2_b(<2 x i1>)
declare void @_Z18__spirv_ImageWrite14ocl_image2d_woDv2_iDv4_fii(ptr addrspace(1), <2 x i32>, <4 x float>, i32, i32)
declare void @_Z3anyDv2_c()
@keep = global ptr @_Z3anyDv2_c
