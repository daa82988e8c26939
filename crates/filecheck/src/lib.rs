//! Matches text against the CHECK lines of a test file.
//!
//! | Directive | Its pattern must match |
//! |---|---|
//! | `CHECK:` | somewhere after the previous match |
//! | `CHECK-NEXT:`, `CHECK-SAME:` | first on the line after the previous match, or on the same line |
//! | `CHECK-EMPTY:` | (it has none) the next line is empty |
//! | `CHECK-COUNT-n:` | `n` times, one after another |
//! | `CHECK-NOT:` | nowhere between the matches around it |
//! | `CHECK-DAG:` | in any order with the `DAG` lines beside it, without overlapping them |
//! | `CHECK-LABEL:` | like `CHECK:`, and no other directive looks across it |
//!
//! A pattern is literal text with `{{regex}}`, `[[NAME:regex]]` to define a variable and `[[NAME]]` to use one.
//! It never spans lines, and any run of spaces and tabs counts as one space. Lines with `RUN:` or `COM:` are skipped.
//!
//! A test that could pass by accident is an error: a prefix without directives, an empty pattern, a missing colon or
//! an unknown suffix. So name a second prefix `AMD` rather than `CHECK-AMD`.
//!
//! ```
//! let test = "; CHECK: [[SUM:%.+]] = add\n; CHECK-NEXT: ret i32 [[SUM]]";
//! assert!(sinter_filecheck::check(test, "%3 = add i32 %0, %1\nret i32 %3", &["CHECK"]).is_ok());
//! assert!(sinter_filecheck::check(test, "%3 = add i32 %0, %1\nret i32 %0", &["CHECK"]).is_err());
//! ```

mod directive;
mod matcher;
mod mismatch;
mod output;
mod pattern;

pub use mismatch::Mismatch;

/// Checks `output` against the directives in `test_file` that start with one of `prefixes`.
pub fn check(test_file: &str, output: &str, prefixes: &[&str]) -> Result<(), Mismatch> {
    matcher::run(&directive::parse(test_file, prefixes)?, &output::Output::new(output))
}
