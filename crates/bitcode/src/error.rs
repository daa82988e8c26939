//! Why bitcode could not be read, and where; and why a module could not be written.

use std::borrow::Cow;

/// Why bitcode could not be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("at bit {bit} (byte {:#x}): {message}", bit / 8)]
pub struct ReadError {
    bit: u64,
    message: Cow<'static, str>,
}

impl ReadError {
    /// Where the record or block at fault starts, in bits from the start of the input.
    pub fn bit_offset(&self) -> u64 {
        self.bit
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// What a module has that bitcode has no way to hold.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it and its fields mean")]
pub enum WriteError {
    #[error("bitcode cannot hold a constant `{operation}`")]
    #[non_exhaustive]
    Constant { operation: &'static str },
    #[error("bitcode cannot hold the attribute {key:?}, which has a NUL in it")]
    #[non_exhaustive]
    Attribute { key: String },
    #[error("bitcode cannot hold the code model {name:?}")]
    #[non_exhaustive]
    CodeModel { name: String },
}

/// An error on its way up, which gets its place from the loop over a block. It is one word, so that results stay in
/// registers.
#[derive(Debug)]
pub(crate) struct Fault(Box<(Option<usize>, Cow<'static, str>)>);

pub(crate) type Decoded<T> = Result<T, Fault>;

impl Fault {
    /// Gives it a place, unless it has one.
    #[cold]
    pub(crate) fn at(mut self, bit: usize) -> Self {
        self.0.0.get_or_insert(bit);
        self
    }

    /// For a number that stands for nothing, which a newer LLVM may have given a meaning.
    #[cold]
    pub(crate) fn unknown(what: &str, code: impl Into<u64>) -> Self {
        format!("no {what} that sinter knows has the code {}", code.into()).into()
    }
}

impl From<&'static str> for Fault {
    #[cold]
    fn from(message: &'static str) -> Self {
        Self(Box::new((None, message.into())))
    }
}

impl From<String> for Fault {
    #[cold]
    fn from(message: String) -> Self {
        Self(Box::new((None, message.into())))
    }
}

impl From<Fault> for ReadError {
    fn from(fault: Fault) -> Self {
        let (bit, message) = *fault.0;
        Self { bit: bit.unwrap_or(0) as u64, message }
    }
}
