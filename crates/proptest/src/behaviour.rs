//! What it means for a transformed sample to behave like the original.

use std::fmt::{Debug, Display};

use sinter_interp::{Difference, Mismatch, Options, RunError, Val};
use sinter_ir::Module;

/// Far more than any sample needs, yet little enough that a loop which a transform made endless is soon caught.
pub(crate) fn limits() -> Options {
    let mut options = Options::default();
    (options.step_limit, options.memory_limit) = (2_000_000, 64 << 20);
    options
}

/// How a transform went wrong.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Violation {
    #[error("the transform failed: {0}")]
    Failed(String),
    #[error("the result is not valid IR: {0}")]
    Invalid(String),
    #[error("the result does not run: {0}")]
    Stops(#[from] RunError),
    #[error("observation {index} was `{expected}`, and is now `{found}`")]
    Value { index: usize, expected: Val, found: Val },
    #[error("there were {expected} observations, and now there are {found}")]
    Count { expected: usize, found: usize },
    #[error(transparent)]
    Buffer(#[from] Difference),
    #[error(transparent)]
    Plan(Mismatch),
    #[error("the result breaks a promise: {0}")]
    Promise(&'static str),
}

impl From<Mismatch> for Violation {
    fn from(mismatch: Mismatch) -> Self {
        match mismatch {
            Mismatch::Fails(error) => Self::Stops(error),
            Mismatch::Differs(difference) => Self::Buffer(difference),
            other => Self::Plan(other),
        }
    }
}

/// Something generated that can be run. It prints as `.ll`.
pub trait Sample: Display + Debug {
    /// The text of its module.
    fn text(&self) -> &str;

    /// The version of LLVM that it is written for.
    fn llvm_version(&self) -> u8;

    /// Checks that `transformed` is valid and does what this sample does.
    fn check(&self, transformed: &Module) -> Result<(), Violation>;

    /// Its module.
    fn module(&self) -> Module {
        sinter_parser::parse(self.text()).unwrap_or_else(|error| panic!("a sample must parse: {error}\n{self}"))
    }
}

/// The verifier sees the module, and the parser sees what it prints as.
pub(crate) fn validate(module: &Module) -> Result<(), Violation> {
    module.verify().map_err(|errors| Violation::Invalid(errors.to_string()))?;
    sinter_parser::parse(module.to_string()).map(drop).map_err(|error| Violation::Invalid(error.to_string()))
}
