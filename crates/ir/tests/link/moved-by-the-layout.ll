; Code that would compute something else under the destination's layout does not come.
; CHECK: error: `@field` uses `{ i32, i64 }`, whose offsets would change under the data layout `e-i64:64`
; CHECK: error: `@nested` uses `%inner`, whose offsets would change
; CHECK: error: `@table` uses `[2 x { i64, i32 }]`, whose size would change
; CHECK: error: `@address` uses `{ i32, i64 }`, whose offsets would change
; CHECK: error: `@plain` uses `i64`, whose alignment would change
; CHECK: error: `@copied` uses `{ i8, i64 }`, whose offsets would change
; CHECK: error: `@kernel` uses `i64`, whose alignment would change
; CHECK: error: `@pointer` uses `ptr addrspace(3)`, whose size would change
; CHECK: error: `@number` uses `ptr addrspace(3)`, whose width would change
; CHECK: error: `@order` uses `i32`, whose byte order would change
; CHECK: error: `@lanes` uses `i32`, whose byte order would change
target datalayout = "e-i64:64"
; ---
target datalayout = "e-i64:32"
define ptr @field(ptr %p) {
  %at = getelementptr { i32, i64 }, ptr %p, i32 0, i32 1
  ret ptr %at
}
; ---
; The size stays 32 bytes.
target datalayout = "e-i64:32"
%inner = type { i32, i64, <4 x i32> }
define void @nested() {
  %slot = alloca [2 x %inner], align 16
  ret void
}
; ---
target datalayout = "e-i64:32"
@table = global [2 x { i64, i32 }] zeroinitializer, align 8
; ---
target datalayout = "e-i64:32"
@base = external global i8
@address = global ptr getelementptr ({ i32, i64 }, ptr @base, i32 0, i32 1)
; ---
target datalayout = "e-i64:32"
@plain = global i64 0
; ---
target datalayout = "e-i64:32"
define void @copied(ptr byval({ i8, i64 }) align 8 %p) {
  ret void
}
; ---
target datalayout = "e-i64:32"
define ptx_kernel void @kernel(i32 %first, i64 %second) {
  ret void
}
; ---
target datalayout = "e-i64:64-p3:32:32"
define void @pointer(ptr %p, ptr addrspace(3) %value) {
  store ptr addrspace(3) %value, ptr %p
  ret void
}
; ---
target datalayout = "e-i64:64-p3:32:32"
define i64 @number(ptr addrspace(3) %p) {
  %bits = ptrtoint ptr addrspace(3) %p to i64
  ret i64 %bits
}
; ---
target datalayout = "E-i64:64"
define i32 @order(ptr %p) {
  %word = load i32, ptr %p
  ret i32 %word
}
; ---
target datalayout = "E-i64:64"
define <4 x i8> @lanes(i32 %word) {
  %bytes = bitcast i32 %word to <4 x i8>
  ret <4 x i8> %bytes
}
