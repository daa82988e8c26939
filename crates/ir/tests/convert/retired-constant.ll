; An initializer has no place for the instruction that a retired expression would become.
; LLVM: 18
; CHECK: error: `@g` needs a constant `zext`, which LLVM 18 cannot express
@g = global i64 zext (i32 ptrtoint (i64* @g to i32) to i64)
