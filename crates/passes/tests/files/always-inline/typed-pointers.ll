; What the inliner adds to a typed module has its casts and its LLVM 14 names.
; RUN: sinter opt -passes=always-inline %s | FileCheck %s
; CHECK-LABEL: @f(
; CHECK-NEXT:    [[COPY:%.+]] = alloca i64
; CHECK-NEXT:    [[TO:%.+]] = bitcast i64* [[COPY]] to i8*
; CHECK-NEXT:    [[FROM:%.+]] = bitcast i64* %p to i8*
; CHECK-NEXT:    call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 8 [[TO]], i8* align 1 [[FROM]], i64 8, i1 false)
; CHECK-NEXT:    %savedstack = call i8* @llvm.stacksave()
; CHECK-NEXT:    %room.i = alloca i8, i32 %n
; CHECK-NEXT:    store i64 0, i64* [[COPY]]
; CHECK-NEXT:    call void @llvm.stackrestore(i8* %savedstack)
define void @f(i64* %p, i32 %n) {
  call void @g(i64* byval(i64) %p, i32 %n)
  ret void
}

define internal void @g(i64* byval(i64) %own, i32 %n) alwaysinline {
  %room = alloca i8, i32 %n
  store i64 0, i64* %own
  ret void
}
