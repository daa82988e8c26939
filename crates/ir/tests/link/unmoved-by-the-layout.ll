; The layouts differ only for a struct that stays behind, and in an alignment that the code states.
; OPTIONS: only-needed
; CHECK: warning: the data layout `e-i64:32` differs from `e-i64:64`, which is kept
; CHECK: define i64 @element(
; CHECK: load i64, ptr %at, align 4
; CHECK-NOT: @field
target datalayout = "e-i64:64"
declare i64 @element(ptr)
; ---
target datalayout = "e-i64:32"
define i64 @element(ptr %p) {
  %at = getelementptr i64, ptr %p, i32 1
  %value = load i64, ptr %at
  ret i64 %value
}
define ptr @field(ptr %p) {
  %at = getelementptr { i32, i64 }, ptr %p, i32 0, i32 1
  ret ptr %at
}
