; CHECK: warning: `@f` is `i32 (i32)` in one module and `i32 (i64)` in the other
; CHECK: warning: `@g` is `void ()` in one module and `spir_func void ()` in the other
; CHECK: warning: `@h` is `void ()` in one module and `global i32` in the other
; CHECK: error: the intrinsic `@llvm.ctlz.i32` is `i32 (i32)` in one module and `i32 (i32, i1)` in the other
declare i32 @f(i32)
declare void @g()
declare void @h()
declare i32 @llvm.ctlz.i32(i32)
; ---
define i32 @f(i64 %x) {
  ret i32 0
}
define spir_func void @g() {
  ret void
}
; ---
@h = global i32 0
; ---
define i32 @count(i32 %x) {
  %zeros = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  ret i32 %zeros
}
