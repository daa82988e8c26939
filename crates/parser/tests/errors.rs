//! Text that is not valid gets an error that says what and where.

use sinter_parser::parse;

/// `§` marks where the error points.
#[track_caller]
fn check(marked: &str, message: &str) {
    let error = parse(marked.replace('§', "")).expect_err(marked);
    assert_eq!((error.span().map(|span| span.start), error.message()), (marked.find('§'), message));
}

#[test]
fn undefined_names() {
    check("define void @f() { br label §%out }", "`%out` is never defined");
    check("@a = global ptr §@b", "`@b` is never defined");
    check("define void @f() { call void §@g()  ret void }", "`@g` is never defined");
    check("declare void @f(§%T)", "`%T` is never defined");
    check("!0 = !{§!1}", "`!1` is never defined");
    check("@a = global i8 0, comdat(§$c)", "`$c` is never defined");
    check(
        "@a = global ptr blockaddress(@f, §%b)  define void @f() { ret void }",
        "`%b` is not a block of this function",
    );
}

#[test]
fn repeated_names() {
    check("declare void @f()  declare void §@f()", "`@f` is defined twice");
    check("define void @f(i8 %x) { §%x = add i8 1, 2  ret void }", "`%x` is defined twice");
    check("define void @f(i8) { §%0 = add i8 1, 2  ret void }", "`%0` is out of order: the next number is 2");
    check("!0 = !{}  §!0 = !{}", "`!0` is defined twice");
    check("!0 = !DIFile(filename: \"\", §filename: \"\")", "`filename` is given twice");
}

#[test]
fn wrong_types() {
    check("define i8 @f(i16 %x) { ret i8 §%x }", "`%x` has type `i16`, but `i8` is expected here");
    check("@a = global i8 §1.5", "`1.5` is not a constant of type `i8`");
    check("@a = global [2 x i8] §[i8 1]", "`[2 x i8]` has 2 members, but 1 are given");
    check(
        "@a = global ptr §@b  @b = addrspace(1) global i8 0",
        "`@b` has type `ptr addrspace(1)`, but `ptr` is expected here",
    );
    check("@a = global §i0 0", "an integer has 1 to 8388608 bits");
    check("declare void @f(§void)", "only the result of a function can be `void`");
}

#[test]
fn misspellings_get_the_nearest_word() {
    check("§defnie void @f()", "expected a definition, found `defnie`; did you mean `define`?");
    check("define void @f() { §stroe }", "expected an instruction, found `stroe`; did you mean `store`?");
    check("attributes #0 = { §nounwnid }", "expected an attribute, found `nounwnid`; did you mean `nounwind`?");
    check("!0 = !DIFile(§filenme: \"\")", "expected a field of `DIFile`, found `filenme`; did you mean `filename`?");
}

#[test]
fn unfinished_text() {
    check("define void @f() §{ ret void", "`{` is never closed");
    check("@a = global [1 x i8] c§\"a", "this string is never closed");
    check("define void @f() { fence seq_cst §}", "the block before this has no terminator, such as `br` or `ret`");
    check("@a = global§", "expected a type, found the end of the input");
    check("@§größe = global i8 0", "a name with characters outside ASCII must be in quotes");
}

#[test]
fn the_column_counts_characters_after_any_byte_order_mark() {
    let error = parse("\u{FEFF}@\"é\" = globl i8 0").unwrap_err();
    assert_eq!((error.line(), error.column()), (Some(1), Some(8)));
}

#[test]
fn other_kinds_of_file_are_named() {
    let cause = |bytes: &[u8]| parse(bytes).unwrap_err().to_string();
    assert_eq!(cause(b"BC\xC0\xDE\x35\x14"), "this is LLVM bitcode, not text; `sinter-bitcode` reads it");
    assert!(cause(b"\x1B[1mdeclare\x1B[0m void @f()").contains("colour codes"));
    for utf16 in [&b"\xFF\xFE;\0"[..], b";\0 \0", b"\0;\0 "] {
        assert_eq!(cause(utf16), "this text is UTF-16; save it as UTF-8");
    }
    for source in ["/* sum */\n#include <stdio.h>", "__kernel void f() {}", "// sum\nint f();"] {
        assert!(cause(source.as_bytes()).starts_with("this looks like C or OpenCL source"));
    }
}
