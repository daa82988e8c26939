//! Each directive, passing and failing.

use sinter_filecheck::check;

#[track_caller]
fn passes(test: &str, output: &str) {
    check(test, output, &["CHECK"]).unwrap();
}

#[track_caller]
fn fails(test: &str, output: &str, start_of_report: &str) {
    let report = check(test, output, &["CHECK"]).unwrap_err().to_string();
    assert!(report.starts_with(start_of_report), "{report}");
}

#[test]
fn plain_checks_match_in_order() {
    let test = "; CHECK: a\n; CHECK: b";
    passes(test, "a b");
    passes(test, "a\nx\nb");
    fails(test, "b\na", "line 2: no match from output line 2 to the end");
    fails(test, "", "line 1: no match");
}

#[test]
fn next_and_same_fix_the_line() {
    let next = "; CHECK: a\n; CHECK-NEXT: b";
    passes(next, "a\nb");
    fails(next, "a\n\nb", "line 2: the first match is on output line 3, not 2");
    fails(next, "a b\nb", "line 2: the first match is on output line 1, not 2");
    let same = "; CHECK: a\n; CHECK-SAME: b";
    passes(same, "a b");
    fails(same, "b a\nb", "line 2: the first match is on output line 2, not 1");
}

#[test]
fn empty_needs_an_empty_line() {
    let test = "; CHECK: a\n; CHECK-EMPTY:\n; CHECK-NEXT: b";
    passes(test, "a\n\nb");
    fails(test, "a\nb", "line 2: no empty line");
    fails(test, "a\n", "line 2: no empty line");
}

#[test]
fn count_repeats() {
    passes("; CHECK-COUNT-3: a", "a a\na");
    fails("; CHECK-COUNT-3: a", "a\na", "line 1: only 2 of 3 matches");
}

#[test]
fn not_guards_the_gap_between_matches() {
    let test = "; CHECK: a\n; CHECK-NOT: x\n; CHECK: b";
    passes(test, "x a\nb x");
    fails(test, "a\nx b", "line 2: found what must not be there");
    passes("; CHECK-NOT: x", "a");
    fails("; CHECK-NOT: x", "a\nx", "line 1: found");
    fails("; CHECK-LABEL: a\n; CHECK-NOT: x", "a\nx", "line 2: found");
}

#[test]
fn labels_fence_in_other_directives() {
    let test = "; CHECK-LABEL: @f\n; CHECK: a\n; CHECK-NOT: x\n; CHECK-LABEL: @g";
    passes(test, "@f\na\n@g\nx");
    fails(test, "@f\n@g\na\n@g", "line 2: no match from output line 1 to the label on line 2");
    fails(test, "@f\na\nx\n@g", "line 3: found");
    fails(test, "@f\na", "line 4: no match for the label");
}

#[test]
fn dag_matches_in_any_order_without_overlap() {
    let test = "; CHECK-DAG: a\n; CHECK-DAG: b\n; CHECK-DAG: a\n; CHECK: c";
    passes(test, "b\na a\nc");
    fails(test, "b\na\nc", "line 3: every match is taken");
    fails(test, "a a\nc\nb", "line 4: no match");
    let split = "; CHECK-DAG: a\n; CHECK-NOT: x\n; CHECK-DAG: b\n; CHECK-DAG: c";
    passes(split, "a c x b");
    fails(split, "a x c b", "line 2: found");
    fails(split, "b a c", "line 3: no match");
}

#[test]
fn only_braces_hold_regular_expressions() {
    let test = "; CHECK: f(i{{8|16}}*, {{[0-9]{2}}}){{$}}";
    passes(test, "f(i16*, 42)");
    fails(test, "f(i16*, 42) #0", "line 1: no match");
    fails("; CHECK: a.c", "abc", "line 1: no match");
    fails("; CHECK: a{{[^,]*}}b", "a\nb", "line 1: no match");
    fails("; CHECK: a\n; CHECK: {{^}}b", "ab", "line 2: no match");
}

#[test]
fn variables_carry_text() {
    let test = "; CHECK: [[V:%[a-z.]+]] = alloca [[[N:[0-9]+]] x i8]\n; CHECK: f([[V]], [[N]])";
    passes(test, "%a.b = alloca [4 x i8]\nf(%a.b, 4)");
    fails(test, "%a.b = alloca [4 x i8]\nf(%axb, 4)", "line 2: no match");
    let one_line = "; CHECK: add [[V:%.+]], [[V]]{{$}}";
    passes(one_line, "add %a, %b\nadd %c, %c");
    fails(one_line, "add %a, %b", "line 1: no match");
    passes("; CHECK: a[[V:.]]\n; CHECK: b[[V:.]]\n; CHECK: c[[V]]", "a1 b2 c2");
    fails("; CHECK-NOT: [[V]]", "", "line 1: `V` is not defined");
}

#[test]
fn runs_of_spaces_are_one_space() {
    passes("; CHECK:  é \t b \r\n; CHECK-SAME: {{$}}\r\n", "é\t\tb\r\n");
    fails("; CHECK: a b", "ab", "line 1: no match");
}

#[test]
fn only_the_given_prefixes_count() {
    let test =
        "; RUN: x --check-prefix CHECK: y\n; COM: CHECK: y\n; CHECK: a\n; AMD-NEXT: b\n; RECHECK: y\n; CHECKED: y";
    passes(test, "a");
    check(test, "a\nb", &["CHECK", "AMD"]).unwrap();
    assert_eq!(check(test, "a", &["CHECK", "AMD"]).unwrap_err().line, Some(4));
    assert_eq!(check(test, "a", &["CHECK", "PTX"]).unwrap_err().message, "the file has no `PTX:` directive");
    assert_eq!(check(test, "a", &[]).unwrap_err().message, "no prefix was given");
}

#[test]
fn malformed_tests_are_errors() {
    fails("ret void", "a", "the file has no `CHECK:` directive");
    fails("; CHECK: a\n; CHECK-NXT: b", "a\nb", "line 2: unknown suffix `-NXT`");
    fails("; CHECK_NOT: b", "a", "line 1: unknown suffix `_NOT`");
    fails("; CHECK-COUNT-0: a", "a", "line 1: unknown suffix `-COUNT-0`");
    fails("; CHECK: a\n; CHECK-NOT b", "a", "line 2: a colon must follow");
    fails("; CHECK:", "a", "line 1: the pattern is empty");
    fails("; CHECK-NEXT: a", "a", "line 1: there is no earlier match");
    fails("; CHECK: a\n; CHECK-EMPTY: b", "a", "line 2: `-EMPTY` takes no pattern");
    fails("; CHECK-LABEL: [[V:a]]", "a", "line 1: a label cannot");
    fails("; CHECK: {{a", "a", "line 1: `{{` is never closed");
    fails("; CHECK: [[#N]]", "a", "line 1: `#N` is not a variable name");
    fails("; CHECK-NOT: {{(}}", "a", "line 1: bad regular expression");
}

#[test]
fn a_report_shows_the_directive_its_variables_and_the_output() {
    let report = check("; CHECK: [[V:%.]] =\n; CHECK: ret [[V]]", "f:\n%a = 1\nret %b", &["CHECK"]).unwrap_err();
    let expected = "line 2: no match from output line 2 to the end
  CHECK: ret [[V]]
  where V is `%a`
     1 | f:
>    2 | %a = 1
     3 | ret %b";
    assert_eq!(report.to_string(), expected);
}
