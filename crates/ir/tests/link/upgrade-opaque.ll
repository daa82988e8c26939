; Both forms of a lifetime marker have one name, and an initializer cannot hold instructions.
; CHECK: warning: `@product` has a constant `mul` that cannot become an instruction, and LLVM 22 refuses it
; CHECK: @table = global ptr getelementptr ([2 x i32], ptr @product, i32 0, i32 1)
; CHECK: call void @llvm.lifetime.end.p0(ptr %slot)
; CHECK: entry:
; CHECK-NEXT: [[SHIFTED:%.+]] = shl
; CHECK: phi i64 [ [[SHIFTED]], %entry ], [ [[SHIFTED]], %entry ]
declare void @llvm.lifetime.end.p0(ptr)
; ---
@product = global i64 mul (i64 ptrtoint (ptr @product to i64), i64 3)
@table = global ptr getelementptr ([2 x i32], ptr @product, i32 0, inrange i32 1)
define void @f() {
  %slot = alloca i32
  call void @llvm.lifetime.end.p0(i64 4, ptr %slot)
  ret void
}
define i64 @g(i1 %either) {
entry:
  br i1 %either, label %exit, label %exit
exit:
  %x = phi i64 [ shl (i64 ptrtoint (ptr @f to i64), i64 1), %entry ], [ shl (i64 ptrtoint (ptr @f to i64), i64 1), %entry ]
  ret i64 %x
}
declare void @llvm.lifetime.end.p0(i64, ptr)
