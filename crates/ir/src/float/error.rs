//! Why text is not a float.

use super::{Float, FloatKind};

/// Why a token is not a constant of the wanted format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FloatError {
    /// It is not a floating-point literal at all.
    #[error("expected a floating-point constant such as `1.0`, `2.5e-3` or `0x3FF0000000000000`")]
    Malformed,
    /// It has more hexadecimal digits than its form can hold.
    #[error("this floating-point constant has too many hexadecimal digits")]
    TooLong,
    /// It is written in the form of another format.
    #[error("a `{}` constant is written as `{}` and hexadecimal digits", .0.keyword(), .0.hex_prefix())]
    WrongForm(FloatKind),
    /// The format would have to round it.
    #[error("this floating-point constant is not exactly a `{}`; the nearest is `{nearest}`", nearest.kind.keyword())]
    Inexact {
        /// What rounding would give.
        nearest: Float,
    },
    /// It would round to infinity or to zero.
    #[error("this floating-point constant is out of the range of `{}`", .0.keyword())]
    OutOfRange(FloatKind),
}
