; What a version cannot express is an error that names it. Each version stops at the first such thing.
; LLVM: 7 14 15 18 23 9
; LLVM7: error: `@by_reference` needs the attribute `byref`, which LLVM 7 cannot express
; LLVM14: error: `@counter` needs the type `target("aarch64.svcount")`, which LLVM 14 cannot express
; LLVM15: error: `@counter` needs the type `target("aarch64.svcount")`, which LLVM 15 cannot express
; LLVM18: error: `@keeps_nothing` needs the calling convention `preserve_nonecc`, which LLVM 18 cannot express
; LLVM23: declare preserve_nonecc void @keeps_nothing()
; LLVM9: error: LLVM 9 is not supported
declare void @by_reference(ptr byref(i32))
declare target("aarch64.svcount") @counter()
declare preserve_nonecc void @keeps_nothing()
