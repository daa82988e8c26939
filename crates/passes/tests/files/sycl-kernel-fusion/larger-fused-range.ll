; Equal inputs in a larger range still see their own size, under any spelling of the query.
; RUN: sinter opt -passes=sycl-kernel-fusion %s 2>&1 | FileCheck %s
; CHECK-LABEL: define spir_kernel void @fused(
; CHECK: icmp ult i64 %{{.*}}, 8
; CHECK: call spir_func i64 @__global_size_remapper_1_8_1_1_4_1_1_1_16_1_1_4_1_1(i32 0)
; CHECK: [[LOADED:%.*]] = call spir_func i64 @__num_work_groups_remapper_1_8_1_1_4_1_1_1_16_1_1_4_1_1(i32 1)
; CHECK: store i64 [[LOADED]]
; CHECK: extractelement <3 x i64> <i64 8, i64 1, i64 1>

target triple = "spir64"

@__spirv_BuiltInNumWorkgroups = external addrspace(1) constant <3 x i64>
declare i64 @_Z15get_global_sizej(i32)

define spir_kernel void @k(ptr %out) {
  %size = call i64 @_Z15get_global_sizej(i32 0)
  %groups = load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInNumWorkgroups, i64 8)
  store i64 %groups, ptr %out
  ret void
}

declare !sycl.kernel.fused !0 !sycl.kernel.nd-ranges !2 !sycl.kernel.nd-range !3 void @fused.stub()

!0 = !{!"fused", !{!"k", !"k"}}
!1 = !{i32 1, !{i64 8, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
!2 = !{!1, !1}
!3 = !{i32 1, !{i64 16, i64 1, i64 1}, !{i64 4, i64 1, i64 1}, !{i64 0, i64 0, i64 0}}
