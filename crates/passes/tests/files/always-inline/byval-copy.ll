; Each call gets its own copy, on the stack's address space and cast to flat; the original is only read.
; RUN: sinter opt -passes=always-inline %s | FileCheck %s
target datalayout = "e-p5:32:32-A5"

; CHECK-LABEL: @f(
; CHECK-NEXT:    [[SECOND:%.+]] = alloca [4 x i32], align 16, addrspace(5)
; CHECK-NEXT:    [[FIRST:%.+]] = alloca [4 x i32], align 16, addrspace(5)
; CHECK-NEXT:    call void @llvm.memcpy.p5.p0.i64(ptr addrspace(5) align 16 [[FIRST]], ptr align 1 %p, i64 16, i1 false)
; CHECK-NEXT:    [[FLAT:%.+]] = addrspacecast ptr addrspace(5) [[FIRST]] to ptr
; CHECK-NEXT:    store i32 7, ptr [[FLAT]]
; CHECK-NEXT:    call void @llvm.memcpy.p5.p0.i64(ptr addrspace(5) align 16 [[SECOND]], ptr align 1 %p,
define void @f(ptr %p) {
  call void @writes(ptr byval([4 x i32]) align 16 %p)
  call void @writes(ptr byval([4 x i32]) align 16 %p)
  ret void
}

; A reader needs no copy, unless it counts on more alignment than the original is known to have.
; CHECK-LABEL: @aligned(
; CHECK-NEXT:    load i32, ptr %p, align 16
define i32 @aligned(ptr align 16 %p) {
  %x = call i32 @reads(ptr byval([4 x i32]) align 16 %p)
  ret i32 %x
}

; CHECK-LABEL: @unaligned(
; CHECK-NEXT:    alloca [4 x i32], align 16
define i32 @unaligned(ptr %p) {
  %x = call i32 @reads(ptr byval([4 x i32]) align 16 %p)
  ret i32 %x
}

define internal void @writes(ptr byval([4 x i32]) align 16 %own) alwaysinline {
  store i32 7, ptr %own
  ret void
}

define internal i32 @reads(ptr byval([4 x i32]) align 16 %own) alwaysinline readonly {
  %x = load i32, ptr %own, align 16
  ret i32 %x
}
