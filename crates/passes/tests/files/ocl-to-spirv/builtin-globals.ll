; An index past the third dimension has a fixed answer.
; RUN: sinter opt -S -passes='ocl-to-spirv<builtin-globals>' %s | FileCheck %s

define void @f(i32 %d, ptr %out) {
  %size = call i64 @_Z14get_local_sizej(i32 %d)
  ; CHECK: load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInWorkgroupSize
  ; CHECK: %size = select i1 {{%.*}}, i64 {{%.*}}, i64 1
  %id = call i64 @_Z13get_global_idj(i32 3)
  store i64 %id, ptr %out
  ; CHECK: store i64 0, ptr %out
  ret void
}

declare i64 @_Z14get_local_sizej(i32)
declare i64 @_Z13get_global_idj(i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
