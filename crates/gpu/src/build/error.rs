//! What a front end can get wrong.

use sinter_ir::VerifyErrors;

use crate::target::UnknownTarget;

/// Why a kernel was not built.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}in the kernel `{kernel}`: {misuse}", .place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default())]
#[non_exhaustive]
pub struct BuildError {
    /// The kernel's name.
    pub kernel: String,
    /// `file:line:column`, as [`KernelBuilder::at`](crate::KernelBuilder::at) last gave it.
    pub place: Option<String>,
    /// What is wrong.
    pub misuse: Box<Misuse>,
}

impl BuildError {
    pub(super) fn new(kernel: &str, place: Option<String>, misuse: Misuse) -> Self {
        Self { kernel: kernel.to_owned(), place, misuse: Box::new(misuse) }
    }
}

/// The first thing that was wrong with a kernel.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Misuse {
    #[error(transparent)]
    Target(#[from] UnknownTarget),
    #[error("a kernel's name cannot be empty, hold a NUL or start with `llvm.`")]
    BadName,
    #[error("the module already has a global of this name")]
    NameTaken,
    #[error("`{operation}` is given something that another kernel made")]
    #[non_exhaustive]
    Foreign { operation: &'static str },
    #[error("`{operation}` needs {expected}, but is given {found}")]
    #[non_exhaustive]
    Operand { operation: &'static str, expected: String, found: String },
    #[error("`{operation}` cannot tell which type the number {number} has; make it with `constant`")]
    #[non_exhaustive]
    UntypedNumber { operation: &'static str, number: String },
    #[error(transparent)]
    Invalid(#[from] VerifyErrors),
}

impl Misuse {
    pub(super) fn operand(operation: &'static str, expected: impl Into<String>, found: impl ToString) -> Self {
        Self::Operand { operation, expected: expected.into(), found: found.to_string() }
    }
}
