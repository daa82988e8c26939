; A call that does not fit its builtin stays, with a warning.
; RUN: sinter opt -S -passes=ocl-to-spirv %s 2>&1 | FileCheck %s
; CHECK:      warning: {{.*}} `@_Z4fminDv4_ff` in `@f` is not translated
; CHECK-NEXT: warning: {{.*}} `@_Z16atomic_fetch_subPVU7_Atomicff` in `@f` is not translated
; CHECK-NOT:  __spirv
define void @f(ptr %p, <4 x float> %v, <vscale x 2 x float> %scalable) {
  %min = call <4 x float> @_Z4fminDv4_ff(<4 x float> %v, <vscale x 2 x float> %scalable)
  %old = call float @_Z16atomic_fetch_subPVU7_Atomicff(ptr %p, i32 1)
  ret void
}

declare <4 x float> @_Z4fminDv4_ff(<4 x float>, <vscale x 2 x float>)
declare float @_Z16atomic_fetch_subPVU7_Atomicff(ptr, i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
