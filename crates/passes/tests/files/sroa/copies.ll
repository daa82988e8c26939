; Values pass through copies; an alloca that is indexed at run time gets stores instead.
; RUN: sinter opt --passes=sroa,instsimplify %s | FileCheck %s
; CHECK-LABEL: define float @through
; CHECK-NEXT:    ret float %x
; CHECK-LABEL: define float @indexed
; CHECK-NEXT:    %to = alloca [8 x i8]
; CHECK-NEXT:    store float 1.000000e+00, ptr %to
; CHECK-NOT:     memcpy
; CHECK:         store float %x
; CHECK-LABEL: define i32 @from_constant
; CHECK-NEXT:    ret i32 1073741824
; CHECK-LABEL: define i16 @filled
; CHECK-NEXT:    ret i16 257
@table = constant { i32, float } { i32 1, float 2.0 }
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define float @through(float %x) {
  %to = alloca [12 x i8]
  %from = alloca { i8, float, i32 }
  %field = getelementptr i8, ptr %from, i64 4
  store float %x, ptr %field
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 12, i1 false)
  %at = getelementptr i8, ptr %to, i64 4
  %y = load float, ptr %at
  ret float %y
}
define float @indexed(float %x, i64 %i) {
  %to = alloca [8 x i8]
  %from = alloca [2 x float]
  %both = insertvalue [2 x float] [float 1.0, float 0.0], float %x, 1
  store [2 x float] %both, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  %at = getelementptr float, ptr %to, i64 %i
  %y = load float, ptr %at
  ret float %y
}
define i32 @from_constant() {
  %to = alloca [8 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr @table, i64 8, i1 false)
  %at = getelementptr i8, ptr %to, i64 4
  %y = load i32, ptr %at
  ret i32 %y
}
define i16 @filled() {
  %to = alloca [64 x i8]
  call void @llvm.memset.p0.i64(ptr %to, i8 1, i64 64, i1 false)
  %y = load i16, ptr %to
  ret i16 %y
}
