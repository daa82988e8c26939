; Loads of a builtin global become calls, through casts and offsets.
; RUN: sinter opt -S -passes=spirv-to-ocl %s | FileCheck %s
; CHECK-NOT: __spirv
@__spirv_BuiltInWorkgroupId = external addrspace(1) constant <3 x i64>
@__spirv_BuiltInSubgroupEqMask = external addrspace(1) constant <4 x i32>

define void @f() {
  %cast = addrspacecast ptr addrspace(1) @__spirv_BuiltInWorkgroupId to ptr addrspace(4)
  %address = getelementptr i8, ptr addrspace(4) %cast, i64 8
  %y = load i64, ptr addrspace(4) %address
  ; CHECK: %y = call spir_func i64 @_Z12get_group_idj(i32 1)
  %all = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInWorkgroupId
  ; CHECK: @_Z12get_group_idj(i32 0)
  ; CHECK: @_Z12get_group_idj(i32 2)
  ; CHECK: %all = insertelement
  %mask = load <4 x i32>, ptr addrspace(1) @__spirv_BuiltInSubgroupEqMask
  ; CHECK: %mask = call spir_func <4 x i32> @_Z21get_sub_group_eq_maskv()
  ret void
}

