; A constructor goes with the data that it names.
; CHECK: error: the two `@list` cannot be appended: their elements have different types
; CHECK: error: the two `@list` cannot be appended: only one has appending linkage
; CHECK-DAG: @list = appending global [3 x i8] c"abc"
; CHECK-DAG: @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{{.*}} ptr @first, ptr @data }, {{.*}} ptr @second, ptr null }]
; CHECK-NOT: @again
@data = linkonce_odr global i32 0
@list = appending global [2 x i8] c"ab"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @first, ptr @data }]
define internal void @first() {
  ret void
}
; ---
@data = linkonce_odr global i32 0
@list = appending global [1 x i8] c"c"
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }]
  [{ i32, ptr, ptr } { i32 1, ptr @again, ptr @data }, { i32, ptr, ptr } { i32 2, ptr @second, ptr null }]
define internal void @again() {
  ret void
}
define internal void @second() {
  ret void
}
; ---
@list = appending global [1 x i32] [i32 1]
; ---
@list = global [1 x i8] c"d"
