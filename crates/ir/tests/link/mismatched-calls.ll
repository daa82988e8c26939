; A call must suit what it will reach, in whichever module it is. One without a prototype does.
; CHECK: error: `@main` calls `@f` as `i32 (i32)`, but in the other module it is `i32 (i64)`
; CHECK: error: `@main` calls `@f` as `i32 (i32)`, but in the other module it is `spir_func i32 (i32)`
; CHECK: error: `@main` calls `@f` as `i32 (i32)`, but in the other module it is `global i32`
; CHECK: error: `@main` calls `@g` as `void (ptr)`, but in the other module it is `void (ptr), parameter 0 byval`
; CHECK: error: `@user` calls `@main` as `float ()`, but in the other module it is `void ()`
; CHECK: error: `@user` calls `@f` as `i32 (float)`, but in the other module it is `i32 (i32)`
; CHECK: warning: `@old` is `void (...)` in one module and `void (i32)` in the other
; CHECK: define void @old(i32 %x)
declare i32 @f(i32)
declare void @g(ptr)
declare void @old(...)
define void @main() {
  %got = call i32 @f(i32 1)
  call void @g(ptr null)
  call void (i32, ...) @old(i32 %got)
  ret void
}
; ---
define i32 @f(i64 %x) {
  ret i32 0
}
; ---
define spir_func i32 @f(i32 %x) {
  ret i32 0
}
; ---
@f = global i32 0
; ---
define void @g(ptr byval(i32) %x) {
  ret void
}
; ---
declare float @main()
define float @user() {
  %got = call float @main()
  ret float %got
}
; ---
declare i32 @f(float)
define i32 @user() {
  %got = call i32 @f(float 1.0)
  ret i32 %got
}
; ---
define void @old(i32 %x) {
  ret void
}
