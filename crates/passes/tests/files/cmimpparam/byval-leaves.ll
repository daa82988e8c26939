; Leaves lie at allocation sizes, empty members have none, any sized type is flattened, all in parameter order.
; RUN: sinter opt -passes='cmimpparam<no-cmrt>' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='cmimpparam<no-cmrt>' %s | FileCheck %s

; CHECK: @k({{.*}} %e, i64 %impl.arg.private.base,
; CHECK-SAME: <3 x i32> %__arg_lin_a.0, <3 x i32> %__arg_lin_a.16, i32 %__arg_lin_b.0,
; CHECK-SAME: i32 %__arg_lin_c.0, i8 %__arg_lin_c.4, i32 %__arg_lin_d.0)
define dllexport spir_kernel void @k({ [2 x <3 x i32>] }* byval({ [2 x <3 x i32>] }) %a,
                                     { i32, [0 x i64] }* byval({ i32, [0 x i64] }) %b,
                                     { i32, {}, i8 }* byval({ i32, {}, i8 }) %c,
                                     i32* byval(i32) %d,
                                     [4000000000 x {}]* byval([4000000000 x {}]) %e) {
  ret void
}

; CHECK: !{i32 112, i32 112, i32 112, i32 112, i32 112, i32 96, i32 104, i32 104, i32 104, i32 104, i32 104, i32 104}
; CHECK: [[NONE:![0-9]+]] = !{}
; CHECK: !{i32 6, i32 0}
; CHECK-NEXT: !{i32 7, i32 16}
; CHECK: !{i32 4, [[NONE]]}
!genx.kernels = !{!0}
!0 = !{void ({ [2 x <3 x i32>] }*, { i32, [0 x i64] }*, { i32, {}, i8 }*, i32*, [4000000000 x {}]*)* @k, !"k", !{i32 0, i32 0, i32 0, i32 0, i32 0}, i32 0, i32 0, !{}, !{}}
