//! The report of a failed check.

use std::fmt;

/// Why an output does not satisfy a test file, or why the file is no valid test.
#[derive(Clone, PartialEq, Eq)]
pub struct Mismatch {
    /// The line of the test file that is at fault, from 1, unless the file as a whole is.
    pub line: Option<usize>,
    /// The reason, followed by the directive and an excerpt of the output where they help.
    pub message: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

/// The same as `Display`, so that `unwrap` in a test shows the excerpt unescaped.
impl fmt::Debug for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Mismatch {}
