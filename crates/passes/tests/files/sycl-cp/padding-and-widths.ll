; Each field is read at its own offset, any width works, and a value that is too short is skipped.
; RUN: sinter opt -passes=sycl-cp %s 2>&1 | FileCheck %s
; CHECK: parameter 3 of `@k` stays: 2 bytes
; CHECK: define spir_kernel void @k(i32 %short, ptr %out) {
; CHECK: alloca { i8, i32 }, align 16
; CHECK: store i8 1,
; CHECK: store i32 5,
; CHECK: store i1 true, ptr %out
; CHECK: store i128 18446744073709551616, ptr %out

target triple = "spir64"

define spir_kernel void @k(ptr byval({ i8, i32 }) align 16 %pair, i1 %flag, i128 %wide, i32 %short, ptr %out) !sycl.kernel.constants !0 {
  store i1 %flag, ptr %out
  store i128 %wide, ptr %out
  ret void
}


!0 = !{!"\01\FF\FF\FF\05\00\00\00", !"\01", !"\00\00\00\00\00\00\00\00\01\00\00\00\00\00\00\00", !"\01\02", !""}
