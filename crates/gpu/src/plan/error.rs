//! What can be wrong with a plan, and where.

use std::fmt;

use super::ScalarType;
use crate::RangeError;

/// Why a plan cannot be read or used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum PlanError {
    #[error("the plan is not UTF-8 text; if it was saved as UTF-16 or in a legacy code page, save it as UTF-8")]
    NotUtf8,
    #[error("invalid JSON at line {line}, column {column}: {message}")]
    Syntax { line: usize, column: usize, message: String },
    #[error("{place}: {fault}")]
    Invalid { place: Place, fault: Box<Fault> },
}

/// A part of a plan. Launches and arguments count from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum Place {
    Plan,
    Buffer(String),
    Launch { index: usize, kernel: Option<String> },
    Arg { launch: usize, kernel: String, index: usize },
}

/// What is wrong at a [`Place`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Fault {
    #[error("unknown {what} `{}`; {}", .word.escape_debug(), advice(*.nearest, .valid))]
    UnknownWord { what: &'static str, word: String, nearest: Option<&'static str>, valid: Vec<&'static str> },
    #[error("no buffer is named `{}`{}", .name.escape_debug(), did_you_mean(.nearest.as_deref()))]
    UnknownBuffer { name: String, nearest: Option<String> },
    #[error("`{}` is given twice", .key.escape_debug())]
    DuplicateKey { key: String },
    #[error("`{key}` is missing")]
    MissingKey { key: &'static str },
    #[error("expected {expected}{}, found {found}", .key.map(|key| format!(" in `{key}`")).unwrap_or_default())]
    WrongValue { key: Option<&'static str>, expected: &'static str, found: String },
    #[error("{literal} is out of range for `{ty}`")]
    OutOfRange { ty: ScalarType, literal: String },
    #[error("`bytes` needs two hexadecimal digits for each byte, found `{}`", .digits.escape_debug())]
    BadHex { digits: String },
    #[error("an argument needs one of `buffer`, `null`, `local`, `bytes` or a type such as `i32`")]
    EmptyArg,
    #[error("an argument cannot be both `{first}` and `{second}`")]
    AmbiguousArg { first: &'static str, second: &'static str },
    #[error("`const` applies to scalars and `bytes`, not to `{kind}`")]
    MisplacedConst { kind: &'static str },
    #[error("`{key}` applies to `{owner}`, not to `{kind}`")]
    MisplacedKey { key: &'static str, owner: &'static str, kind: &'static str },
    #[error("the offset {offset} lies outside the buffer `{}`, which has {size} bytes", .name.escape_debug())]
    OffsetOutsideBuffer { name: String, offset: u64, size: u64 },
    #[error("the pointer at byte {at} does not fit in the value, which has {size} bytes")]
    PointerOutsideValue { at: u64, size: u64 },
    #[error("the pointers at bytes {first} and {second} overlap")]
    PointersOverlap { first: u64, second: u64 },
    #[error("{len} elements of `{ty}` are more than 64-bit offsets can reach")]
    BufferTooLarge { ty: ScalarType, len: u64 },
    #[error(transparent)]
    Range(#[from] RangeError),
}

impl Fault {
    pub(super) fn at(self, place: Place) -> PlanError {
        PlanError::Invalid { place, fault: Box::new(self) }
    }
}

fn advice(nearest: Option<&str>, valid: &[&str]) -> String {
    match nearest {
        Some(word) => format!("did you mean `{word}`?"),
        None => format!("expected `{}`", valid.join("`, `")),
    }
}

fn did_you_mean(nearest: Option<&str>) -> String {
    nearest.map(|name| format!("; did you mean `{}`?", name.escape_debug())).unwrap_or_default()
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plan => f.write_str("the plan"),
            Self::Buffer(name) => write!(f, "buffer `{}`", name.escape_debug()),
            Self::Launch { index, kernel: None } => write!(f, "launch {index}"),
            Self::Launch { index, kernel: Some(kernel) } => write!(f, "launch {index} (`{}`)", kernel.escape_debug()),
            Self::Arg { launch, kernel, index } => {
                write!(f, "argument {index} of launch {launch} (`{}`)", kernel.escape_debug())
            }
        }
    }
}
