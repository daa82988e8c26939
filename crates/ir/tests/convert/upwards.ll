; Going up, what LLVM has retired gets its new spelling.
; LLVM: 23
; CHECK: define i64 @f(ptr captures(none) %p) #0
; CHECK: call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK: [[LOW:%.+]] = zext i32 ptrtoint (ptr @f to i32) to i64
; CHECK: ret i64 [[LOW]]
; CHECK: declare <1 x i64> @mmx(float)
; CHECK: #0 = { denormal_fpenv(preservesign|ieee) memory(argmem: read) "uniform-work-group-size" }
define i64 @f(i32* nocapture %p) argmemonly readonly "denormal-fp-math"="preserve-sign,ieee" "uniform-work-group-size"="true" {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0i8(i64 1, i8* %slot)
  ret i64 zext (i32 ptrtoint (i64 (i32*)* @f to i32) to i64)
}
declare x86_mmx @mmx(float)
declare void @llvm.lifetime.start.p0i8(i64, i8*)
