//! Why text could not be read, and where.

use std::fmt;
use std::ops::Range;

/// Why text could not be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct ParseError {
    message: String,
    place: Option<Place>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Place {
    span: Range<usize>,
    line: usize,
    column: usize,
}

impl ParseError {
    pub(crate) fn of_whole_input(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None }
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The offending bytes; `None` if the input as a whole is at fault.
    pub fn span(&self) -> Option<Range<usize>> {
        self.place.as_ref().map(|place| place.span.clone())
    }

    /// The line, from 1.
    pub fn line(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.line)
    }

    /// The column, from 1, in characters.
    pub fn column(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.column)
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Place { line, column, .. }) = self.place {
            write!(f, "{line}:{column}: ")?;
        }
        f.write_str(&self.message)
    }
}

/// An error on its way up. It is one word, so that results stay in registers.
#[derive(Debug)]
pub(crate) struct Fault(Box<(Range<usize>, String)>);

pub(crate) type Parsed<T> = Result<T, Fault>;

pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

impl Fault {
    #[cold]
    pub(crate) fn new(span: Range<usize>, message: String) -> Self {
        Self(Box::new((span, message)))
    }

    pub(crate) fn locate(self, text: &[u8]) -> ParseError {
        let (span, message) = *self.0;
        let before = text[..span.start].strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text[..span.start]);
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        let column = String::from_utf8_lossy(&before[line_start..]).chars().count() + 1;
        ParseError { message, place: Some(Place { span, line, column }) }
    }
}
