; A module that says it is OpenCL 1.2 may have ordered atomics, linked in from a newer one. They keep their order.
; RUN: sinter opt -S -passes=spirv-to-ocl %s | FileCheck %s
; CHECK: atomic_load_explicit{{.*}}, i32 2, i32 2)
target triple = "spir64"

define spir_func i32 @acquire(ptr addrspace(1) %flag) {
  %seen = call spir_func i32 @_Z18__spirv_AtomicLoadPU3AS1iii(ptr addrspace(1) %flag, i32 1, i32 514)
  ret i32 %seen
}

declare spir_func i32 @_Z18__spirv_AtomicLoadPU3AS1iii(ptr addrspace(1), i32, i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
