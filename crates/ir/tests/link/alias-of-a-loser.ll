; An alias names a definition, and keeps it when the name goes to another.
; CHECK:      @alias = alias i32 (), ptr @0
; CHECK:      define private i32 @0()
; CHECK-NEXT:   ret i32 2
define i32 @f() {
  ret i32 1
}
; ---
@alias = alias i32 (), ptr @f
define weak i32 @f() {
  ret i32 2
}
