//! Reading a file a piece at a time gives what parsing all its text does.

use std::io::Cursor;

use sinter_parser::{Options, ReadError, Verified, parse_verified, read_verified};

#[track_caller]
fn check(text: &str) -> bool {
    let shown = |read: Result<Verified, ReadError>| {
        read.map(|read| (read.module.to_string(), read.module.dialect, read.made_opaque_by, read.dropped_debug_info))
    };
    let whole = shown(parse_verified(text, &Options::default()));
    assert_eq!(shown(read_verified(Cursor::new(text), &Options::default()).unwrap()), whole);
    whole.is_ok()
}

#[test]
fn what_llvm_prints_is_read_alike() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/round_trip")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().unwrap() == "ll" {
            let text = std::fs::read_to_string(path).unwrap();
            assert!(check(&text) && check(&text.replace('\n', "\r\n")) && check(&format!("\u{FEFF}{text}")));
        }
    }
}

#[test]
fn text_that_only_looks_like_a_body_is_read_alike() {
    assert!(check("@s = constant [15 x i8] c\"\ndefine {\nabc\n}\""));
    assert!(check("/*\ndefine void @f() {\n  ret void\n}\n*/"));
    assert!(check("define {\n i8\n} @f() {\n  ret { i8 } undef\n}"));
    assert!(check("define void @f() {\n  ret void\n  }\ndefine void @g() {\n  ret void\n}"));
    assert!(check("define { i8 } @f() {\n  ret { i8 } { i8 1\n}\n}"));
}

#[test]
fn errors_and_warnings_have_their_places() {
    assert!(!check("define void @f() {\n  ret void\n}\ndefine void @g() {\n  br label %out\n}"));
    assert!(!check("define void @f(i8 %x, i8 %x) {\n  ret void\n}"));
    assert!(!check("define void @f() {\n  ret void\n"));
    assert!(!check("define i8 @f() {\n  ret void\n}"));
    assert!(!check(&format!("define ptr @f() {{\n{:999}ret ptr blockaddress(@f, %gone)\n}}", "")));
    assert!(check("define i8* @f(i32* %p) {\n  ret i32* %p\n}"));
}

#[test]
fn a_file_of_many_pieces_is_read_alike() {
    // The kinds of metadata are printed in the order of their first mention, which lies in different pieces.
    let function = |at: usize| {
        let kinds = format!("!kind{} !0, !kind{} !0", 9 - at / 3000, 9 - at / 6000);
        format!(
            "define i32 @f{at}(i32 %x) {{\n  %y = call i32 @llvm.smax.i32(i32 %x, i32 {at}), {kinds}\n  ret i32 %y\n}}\n"
        )
    };
    let text = (0..15_000).map(function).collect::<String>() + "!0 = !{}\ndeclare ptr @opaque()";
    assert!(check(&text));
}
