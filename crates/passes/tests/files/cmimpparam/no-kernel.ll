; Without a kernel the local id still comes from the id table, and functions are visited in module order.
; RUN: sinter opt -passes='cmimpparam<no-cmrt>' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='cmimpparam<no-cmrt>' %s | FileCheck %s

declare <3 x i32> @llvm.genx.local.id.v3i32()
declare i64 @llvm.genx.print.buffer()

; CHECK-LABEL: define i64 @first()
; CHECK: %printf.buffer.ptr = load i64
define i64 @first() {
  %buffer = call i64 @llvm.genx.print.buffer()
  ret i64 %buffer
}

; CHECK-LABEL: define <3 x i32> @second()
; CHECK: %ia.local.id.ptr.base.int.ptr = getelementptr inbounds {{.*}}, i32 0, i32 14
; CHECK: %id.i16 = load <3 x i16>, {{.*}} @__imparg_llvm.genx.local.id16, align 1
; CHECK-NEXT: %id = zext <3 x i16> %id.i16 to <3 x i32>
define <3 x i32> @second() {
  %id = call <3 x i32> @llvm.genx.local.id.v3i32()
  ret <3 x i32> %id
}

; CHECK: declare <3 x i16> @llvm.genx.local.id16.v3i16()
; CHECK: declare i32 @llvm.genx.r0.i32()
; CHECK: declare <4 x i32> @llvm.genx.r0.v4i32()
