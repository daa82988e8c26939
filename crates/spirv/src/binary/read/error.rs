//! Why a binary cannot be read.

use crate::binary::specialization::UnfitValue;

/// Why a binary cannot be read. Places are counted in 32-bit words from the start of the file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It does not start with SPIR-V's magic number.
    #[error("word 0: this is not a SPIR-V binary, as it lacks the magic number")]
    NotSpirv,
    /// It is for a graphics API.
    #[error("word {word}: this is a Vulkan or OpenGL shader, and sinter reads only OpenCL-style kernels")]
    #[non_exhaustive]
    Shader {
        /// The instruction that shows it.
        word: usize,
    },
    /// It is truncated, or breaks a rule of SPIR-V.
    #[error("word {word}: {reason}")]
    #[non_exhaustive]
    Malformed {
        /// The instruction at fault.
        word: usize,
        /// What is wrong with it.
        reason: String,
    },
    /// The IR needs the value of a specialisation constant, and the options give none.
    #[error("word {word}: specialisation constant {id} decides a type, an initialiser or a mode, so it needs a value")]
    #[non_exhaustive]
    OpenConstant {
        /// The instruction that uses it.
        word: usize,
        /// Its `SpecId`.
        id: u32,
    },
    /// A specialisation constant cannot hold the value that is given for it.
    #[error(transparent)]
    Unfit(UnfitValue),
    /// It may be valid, but has something that sinter cannot read.
    #[error("word {word}: {what} is not supported")]
    #[non_exhaustive]
    Unsupported {
        /// The instruction at fault.
        word: usize,
        /// What it has.
        what: String,
    },
}

/// A [`ReadError`] that has yet to learn its place.
pub(super) enum Fault {
    Shader,
    Malformed(String),
    Unsupported(String),
    OpenConstant(u32),
    Unfit(UnfitValue),
}

pub(super) type Result<T = (), E = Fault> = std::result::Result<T, E>;

impl Fault {
    pub(super) fn at(self, word: usize) -> ReadError {
        match self {
            Self::Shader => ReadError::Shader { word },
            Self::Malformed(reason) => ReadError::Malformed { word, reason },
            Self::OpenConstant(id) => ReadError::OpenConstant { word, id },
            Self::Unfit(value) => ReadError::Unfit(value),
            Self::Unsupported(what) => ReadError::Unsupported { word, what },
        }
    }
}

#[cold]
pub(super) fn malformed<T>(reason: impl ToString) -> Result<T> {
    Err(Fault::Malformed(reason.to_string()))
}

#[cold]
pub(super) fn unsupported<T>(what: impl ToString) -> Result<T> {
    Err(Fault::Unsupported(what.to_string()))
}

/// What was `found`, which a valid binary has; otherwise the binary is malformed for this `reason`.
pub(super) fn needed<T>(found: Option<T>, reason: &str) -> Result<T> {
    found.map_or_else(|| malformed(reason), Ok)
}

pub(super) fn ensure(holds: bool, reason: &str) -> Result {
    needed(holds.then_some(()), reason)
}
