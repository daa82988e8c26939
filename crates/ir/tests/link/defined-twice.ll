; CHECK: error: `@f` is defined in both modules
define void @f() {
  ret void
}
; ---
@before = global i32 0
define void @f() {
  ret void
}
