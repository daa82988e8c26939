//! Large and deep input: refused at a stated limit, and below it handled on a small stack and in linear time.
//! Anything quadratic here would run for hours.

use std::fmt::Write;

use sinter_parser::{MAX_NESTING, Options, parse, parse_verified};

const MANY: usize = 100_000;

fn repeated(count: usize, mut line: impl FnMut(usize, usize) -> String) -> String {
    (0..count).fold(String::new(), |mut text, at| {
        writeln!(text, "{}", line(at, at + 1)).unwrap();
        text
    })
}

/// Reads, verifies and prints on a 2 MiB stack, and returns the text.
fn on_small_stack(text: String) -> String {
    let work =
        move || parse_verified(text, &Options::default()).unwrap_or_else(|error| panic!("{error}")).module.to_string();
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap()
}

fn nestings(depth: usize) -> [String; 5] {
    let around = |open: &str, core: &str, close: &str| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
    [
        format!("@a = external global {}", around("[1 x ", "i8", "]")),
        format!("@a = external global {}", around("{", "i8", "}")),
        format!("@a = external global {}", around("", "i8", "*")),
        format!("@a = global ptr {}", around("getelementptr (i8, ptr ", "@a", ", i8 1)")),
        format!("!all = !{{{}}}", around("!{", "", "}")),
    ]
}

#[test]
fn nesting_is_allowed_up_to_the_limit() {
    for text in nestings(MAX_NESTING) {
        assert!(on_small_stack(text).len() > MAX_NESTING);
    }
}

#[test]
fn nesting_beyond_the_limit_is_refused() {
    for text in nestings(MAX_NESTING + 1).into_iter().chain(nestings(MANY)) {
        assert_eq!(parse(text).unwrap_err().message(), "this is nested deeper than the limit of 256 levels");
    }
    let aliases = format!("%t0 = type i8\n{}", repeated(300, |at, next| format!("%t{next} = type [1 x %t{at}]")));
    assert!(parse(aliases).unwrap_err().message().ends_with("stands for a type that is too deep or too large"));
}

#[test]
fn a_million_instructions_in_one_block() {
    let adds = repeated(10 * MANY, |at, next| format!("%{} = add i8 %{}, 1", next + 1, if at == 0 { 0 } else { next }));
    assert!(
        on_small_stack(format!("define void @f(i8) {{ {adds} ret void }}")).contains("%1000001 = add i8 %1000000, 1")
    );
}

#[test]
fn a_chain_of_blocks() {
    let blocks = repeated(MANY, |at, next| format!("b{at}: br label %b{next}"));
    assert!(on_small_stack(format!("define void @f() {{ {blocks} b{MANY}: ret void }}")).contains("; preds = %b99999"));
}

#[test]
fn a_wide_switch_and_phi() {
    let (cases, blocks) = (
        repeated(MANY, |at, _| format!("i32 {at}, label %b{at}")),
        repeated(MANY, |at, _| format!("b{at}: br label %end")),
    );
    let entries = repeated(MANY, |at, _| format!(", [{at}, %b{at}]"));
    let text = format!(
        "define i32 @f(i32 %x) {{ switch i32 %x, label %end [{cases}] {blocks} end: %y = phi i32 [0, %0] {entries} ret i32 %y }}"
    );
    assert!(on_small_stack(text).contains("[ 99999, %b99999 ]"));
}

#[test]
fn chains_of_globals_and_calls() {
    let globals = repeated(MANY, |at, next| {
        format!("@g{at} = global ptr @g{next}  define void @f{at}() {{ call void @f{next}() ret void }}")
    });
    assert!(
        on_small_stack(format!("{globals} @g{MANY} = global ptr null  declare void @f{MANY}()"))
            .ends_with("declare void @f100000()\n")
    );
}

#[test]
fn chains_of_nodes_and_of_their_doubles() {
    let nodes =
        repeated(MANY, |at, next| format!("!{at} = !{{!{next}}}  !{} = !{{!{}}}", 2 * MANY + at, 2 * MANY + next));
    let printed =
        on_small_stack(format!("!all = !{{!0, !{}}} {nodes} !{MANY} = !{{}}  !{} = !{{}}", 2 * MANY, 3 * MANY));
    assert!(printed.contains("!all = !{!0, !0}") && printed.ends_with("!100000 = !{}\n"));
}

#[test]
fn a_chain_of_named_types() {
    let types = repeated(MANY, |at, next| format!("%t{at} = type {{ %t{next} }}"));
    assert!(
        on_small_stack(format!("{types} %t{MANY} = type {{ i64 }}  define void @f() {{ %p = alloca %t0  ret void }}"))
            .contains("alloca %t0, align 8")
    );
}

#[test]
fn huge_numbers_cost_no_memory() {
    let text = "@a = global [4294967295 x i64] zeroinitializer  @b = global <4294967295 x i8> splat (i8 1)  !all = !{!4294967295}  !4294967295 = !{}
        define void @f(i8 %4000000000) { ret void }";
    assert!(on_small_stack(text.to_owned()).len() < 200);
}

#[test]
fn a_write_that_fails_within_a_long_function_is_an_error() {
    let text =
        format!("define void @f(ptr %p) {{\n{}  ret void\n}}\n", "  store i8 0, ptr %p, align 1\n".repeat(15_000));
    let module = sinter_parser::parse(&text).unwrap();
    let mut room = vec![0; text.len() + 1];
    module.write_to(&mut &mut room[..]).unwrap();
    assert_eq!(room.trim_ascii_start(), text.as_bytes());
    assert!(module.write_to(&mut &mut room[..text.len() / 2]).is_err());
}
