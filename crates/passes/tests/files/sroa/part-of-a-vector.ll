; A copy of five lanes makes no vector of five, which SPIR-V lacks.
; RUN: sinter opt --passes=sroa %s | FileCheck %s
; CHECK-NOT: <5 x
; CHECK:     extractelement <8 x i16> %v, i32 4
; CHECK-NOT: <5 x
; CHECK:     ret void
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @f(<8 x i16> %v, ptr %out) {
  %a = alloca <8 x i16>
  store <8 x i16> %v, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %a, i64 10, i1 false)
  ret void
}
