declare void @good(ptr sret(i32) noalias, i8 signext, <2 x ptr> align 4)
declare void @typed(i32 nonnull) ; error: `nonnull` does not apply to `i32`
declare void @both(i8 signext zeroext) ; error: exclude each other
declare void @passed(ptr byval(i32) byref(i32)) ; error: exclude each other
declare void @twice(ptr sret(i8), ptr sret(i8)) ; error: only one parameter can be `sret`
declare i32 @result(i64 returned) ; error: a parameter of the result's type
declare void @immediate(i32 immarg) ; error: an ordinary function
declare void @unoptimised() optnone ; error: `optnone` needs `noinline`
declare ptr @sized(ptr) allocsize(0) ; error: integer parameters
declare void @framed() "frame-pointer"="some" ; error: `some` is not a value
declare void @print(...)

define void @sites(ptr %p) {
  call void (...) @print(ptr nonnull %p)
  call void (...) @print(i32 nonnull 1) ; error: does not apply to `i32`
  ret void
}
