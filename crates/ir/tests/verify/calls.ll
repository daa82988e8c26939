declare void @takes_int(i32)
declare void @takes_metadata(metadata) ; error: only an intrinsic
declare i32 @llvm.ctlz.i32(i32, i1)
declare i32 @llvm.sqrt.i32(i32)
declare void @llvm.trap()

define void @calls(i1 %flag, ptr %p) {
  call void @takes_int(i64 1)
  %a = call i32 @llvm.ctlz.i32(i32 1, i1 false)
  %b = call i32 @llvm.ctlz.i32(i32 1, i1 %flag) ; error: argument 1 must be a literal
  %c = call i32 @llvm.sqrt.i32(i32 1) ; error: cannot have the type `i32 (i32)`
  store ptr @llvm.trap, ptr %p, align 8 ; error: can only be called
  call void @takes_int(i32 1) [ "deopt"(), "deopt"() ] ; error: the `deopt` bundle
  %d = call i32 asm "", "=r,r"(i32 1)
  %e = call i32 asm "", "=r,r,r"(i32 1) ; error: do not match the arguments
  ret void
}

define void @tails(i32 %n) {
  musttail call void @takes_int(i32 0) ; error: a `ret` of its result
  musttail call void @takes_int(i32 %n)
  ret void
}
