//! Valid text comes out as LLVM prints it, however it was written or saved.

use std::fs;
use std::path::Path;

use sinter_ir::Dialect;
use sinter_parser::{Options, parse, parse_verified, parse_with};

fn printed(text: impl AsRef<[u8]>) -> String {
    parse_verified(text, &Options::default()).unwrap_or_else(|error| panic!("{error}")).module.to_string()
}

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    let printed = printed(text);
    for line in expected {
        assert!(printed.lines().any(|own| own.trim() == *line), "no line `{line}` in:\n{printed}");
    }
}

/// Each of these files is as LLVM prints it.
fn round_trip_files() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/round_trip");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().unwrap() == "ll").map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn what_llvm_prints_comes_back_unchanged() {
    for text in round_trip_files() {
        assert_eq!(printed(&text), text);
    }
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    for text in round_trip_files() {
        let saved = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            format!("\u{FEFF}{text}"),
            text.replace("  ", "\t"),
            text.trim_end().to_owned(),
        ];
        saved.iter().for_each(|saved| assert_eq!(printed(saved), text));
    }
}

#[test]
fn no_cut_of_a_file_causes_a_panic() {
    for text in round_trip_files() {
        let errors = (0..text.len())
            .step_by(3)
            .filter_map(|end| parse_verified(&text.as_bytes()[..end], &Options::default()).err());
        assert!(errors.count() > text.len() / 6);
    }
}

#[test]
fn names_outside_ascii_are_bytes() {
    check("@\"größe\" = global i8 0 ; größe", &[r#"@"gr\C3\B6\C3\9Fe" = global i8 0"#]);
}

#[test]
fn values_are_renumbered_and_may_be_used_before_they_are_defined() {
    let text = "define i32 @f(i32, i32 %5) { br label %later  9: ret i32 %sum  later: add i32 %0, %5  %sum = add i32 %10, 1  br label %9 }";
    check(text, &["define i32 @f(i32 %0, i32 %1) {", "%4 = add i32 %0, %1", "%sum = add i32 %4, 1", "br label %3"]);
}

#[test]
fn omitted_alignments_come_from_the_data_layout() {
    let body = "define void @f(ptr %p) { %a = alloca i64  %v = load i64, ptr %p  %w = atomicrmw add ptr %p, i64 1 seq_cst  ret void }";
    check(
        body,
        &[
            "%a = alloca i64, align 8",
            "%v = load i64, ptr %p, align 4",
            "%w = atomicrmw add ptr %p, i64 1 seq_cst, align 8",
        ],
    );
    check(&format!("target datalayout = \"i64:128\" {body}"), &["%v = load i64, ptr %p, align 16"]);
}

#[test]
fn attribute_groups_are_merged_and_an_undefined_one_is_empty() {
    let text = "declare void @f() #7 #3 readnone align 8  declare void @g() #9  attributes #7 = { \"z\" nounwind }  attributes #3 = { cold }";
    check(
        text,
        &["declare void @f() #0 align 8", "declare void @g()", "attributes #0 = { cold nounwind readnone \"z\" }"],
    );
}

#[test]
fn comments_use_lists_and_summaries_are_skipped() {
    let text =
        "define i8 @f(i8 %x) { ; } \" /* {\n /* } ; */ %y = add i8 %x, %x  ret i8 %y  uselistorder i8 %x, { 1, 0 } }
        uselistorder ptr @f, { 1, 0 }  ^0 = module: (path: \")\", hash: (0, 0))  ^1 = flags: 8";
    assert_eq!(printed(text), "\ndefine i8 @f(i8 %x) {\n  %y = add i8 %x, %x\n  ret i8 %y\n}\n");
}

#[test]
fn each_constant_has_one_form() {
    let text = "%v = type <2 x i16>  @a = global %v <i16 0, i16 0>  @b = global [2 x i8] [i8 104, i8 361]  @c = global {i8, i1} {i8 undef, i1 undef}
        @d = global [3 x i8] [i8 u0xFF, i8 s0x0F, i8 1]  @e = global ptr getelementptr (i8, ptr @a, i32 0)";
    let expected = [
        "@a = global <2 x i16> zeroinitializer",
        "@b = global [2 x i8] c\"hi\"",
        "@c = global { i8, i1 } undef",
        r#"@d = global [3 x i8] c"\FF\FF\01""#,
        "@e = global ptr @a",
    ];
    check(text, &expected);
}

#[test]
fn equal_nodes_become_one_even_through_forward_references() {
    let text = "!all = !{!0, !1, !4}  !0 = !{!2}  !1 = !{!3}  !2 = !{i8 1}  !3 = !{i8 1}  !4 = !{!4}";
    check(text, &["!all = !{!0, !0, !2}", "!0 = !{!1}", "!2 = distinct !{!2}"]);
}

#[test]
fn an_intrinsic_needs_no_declaration() {
    check("define i8 @f(ptr %p) { %n = call i8 @llvm.ctpop.i8(i8 7)  ret i8 %n }", &["declare i8 @llvm.ctpop.i8(i8)"]);
}

#[test]
fn the_dialect_is_the_oldest_that_the_text_allows() {
    let dialect =
        |text: &str| parse(text).map(|module| (module.dialect.version, module.dialect.typed_pointers)).unwrap();
    assert_eq!(dialect("declare void @f(i8*) readnone"), (Dialect::OLDEST, true));
    assert_eq!(dialect("declare void @f(ptr) readnone"), (15, false));
    assert_eq!(dialect("declare void @f(i8*, ptr)"), (15, false));
    assert_eq!(dialect("declare void @f(i8*) memory(none)"), (16, true));
    assert_eq!(dialect("declare void @f(i8* captures(none))"), (21, false));
    assert_eq!(dialect("define i32 @f(i8* %p) { %v = load i32, i8* %p  ret i32 %v }"), (15, false));
    assert_eq!(dialect("define i8 @f(ptr %p, i8 %x) { %y = or disjoint i8 %x, 1  ret i8 %y }"), (18, false));
}

#[test]
fn typed_text_can_be_read_as_opaque() {
    let mut options = Options::default();
    options.opaque_pointers = true;
    let module = parse_with("@a = global i32 0  @b = global i8* bitcast (i32* @a to i8*)", &options).unwrap();
    assert!(module.to_string().ends_with("@b = global ptr @a\n"));
}
