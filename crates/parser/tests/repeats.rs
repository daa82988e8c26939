//! An instruction means the same whether or not an earlier one looked like it.

use sinter_parser::parse;

const PREAMBLE: &str = "%a = type { i32 }\n%Pair = type { i8, i64 }\n%0 = type { i16 }\n\
                        declare void @g(i32)\ndeclare i32 @personality()\n!0 = !{}\n";

/// The text or the error, which must be the same if a comment keeps every line from becoming a template.
#[track_caller]
fn read(lines: &[&str]) -> Result<String, String> {
    let read = |line_end: &str| {
        let header = "define void @f(i32 %x, i32 %y, i64 %wide, ptr %p, ptr %q, i1 %0) personality ptr @personality {";
        let text = format!("{PREAMBLE}{header}\n  {}{line_end}\n}}\n", lines.join(&format!("{line_end}\n  ")));
        parse(text).map(|module| module.to_string()).map_err(|error| error.to_string())
    };
    assert_eq!(read(""), read(" ;"));
    read("")
}

#[track_caller]
fn check(lines: &[&str], expected: &str) {
    let printed = read(&[lines, &["ret void"]].concat()).unwrap();
    assert!(printed.contains(expected), "no `{expected}` in:\n{printed}");
}

#[test]
fn each_local_goes_to_its_own_operand() {
    check(&["%s = sub i32 %x, %y", "%t = sub i32 %y, %s"], "%t = sub i32 %y, %s");
    check(&["%s = sub i32 %x, %x", "%t = sub i32 %y, %s"], "%t = sub i32 %y, %s");
    check(&["call void %p(ptr %q)", "call void %q(ptr %p)"], "call void %q(ptr %p)");
    check(&["call void %p(ptr %p)", "call void %q(ptr %p)"], "call void %q(ptr %p)");
}

#[test]
fn locals_may_come_later() {
    check(&["%s = sub i32 %x, %y", "%t = sub i32 %u, %u", "%u = sub i32 %t, %s"], "%t = sub i32 %u, %u");
    check(&["br label %one", "one:", "br label %two", "two:"], "br label %two");
}

#[test]
fn a_type_is_not_a_local_of_the_same_name() {
    check(&["%s = load %a, ptr %p", "%t = load %Pair, ptr %q"], "%t = load %Pair, ptr %q");
    check(&["%s = load %0, ptr %p", "%t = load %0, ptr %q", "%u = load %a, ptr %q"], "%u = load %a, ptr %q");
    check(&["%s = sub i32 %a, %x", "%t = sub i32 %a, %y", "%a = sub i32 %y, %x"], "%t = sub i32 %a, %y");
}

#[test]
fn strings_and_comments_hold_no_locals() {
    let asm = |text: &str| format!("call void asm \"{text}\", \"r\"(i32 %x)");
    check(&[&asm("%x"), &asm("%y")], &asm("%y"));
    check(&["%s = sub i32 /* %y */ %x, 1", "%t = sub i32 /* %x */ %y, 1"], "%t = sub i32 %y, 1");
}

#[test]
fn an_instruction_may_go_on_in_the_next_line() {
    check(&["%s = load i32, ptr %p", "%t = load i32, ptr %q", ", align 64"], "%t = load i32, ptr %q, align 64");
    check(&["%s = load i32, ptr %p", ", align 64", "%t = load i32, ptr %q"], "%t = load i32, ptr %q, align 4");
    check(&["call void @g(i32 %x)", "call void @g(i32 %y)", "cold"], "call void @g(i32 %y) #0");
    check(&["%s = inttoptr i64 %wide to ptr", "%t = inttoptr i64 %wide to ptr", "addrspace(3)"], "to ptr addrspace(3)");
    check(&["%s = landingpad i8 cleanup", "%t = landingpad i8 cleanup", "catch ptr null"], "catch ptr null");
}

#[test]
fn attachments_are_each_instruction_s_own() {
    check(
        &["store i32 %x, ptr %p, !one !0", "store i32 %y, ptr %p, !two !0"],
        "store i32 %y, ptr %p, align 4, !two !0",
    );
}

#[test]
fn errors_are_found_in_repeats_too() {
    let error = |last: &str| read(&["%s = sub i32 %x, %y", last, "ret void"]).unwrap_err();
    assert_eq!(error("%t = sub i32 %x, %wide"), "9:20: `%wide` has type `i64`, but `i32` is expected here");
    assert_eq!(error("%t = sub i32 %x, %z"), "9:20: `%z` is never defined");
    assert_eq!(error("%s = sub i32 %y, %x"), "9:3: `%s` is defined twice");
    let void = read(&["store i32 %x, ptr %p", "%2 = store i32 %y, ptr %p", "ret void"]);
    assert_eq!(void.unwrap_err(), "9:3: `%2` names an instruction that has no result");
}
