//! Why implicit arguments cannot be lowered.

use crate::PassError;

pub(super) type Result<T, E = ImplicitArgError> = std::result::Result<T, E>;

/// Why implicit arguments cannot be lowered. The module is left as it was. Functions are named without their `@`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields are")]
pub enum ImplicitArgError {
    #[error("malformed `!{list}`: in node {node}, {problem}")]
    Malformed { list: &'static str, node: String, problem: String },
    #[error("`@{intrinsic}` is used other than by a plain `call`")]
    IntrinsicEscapes { intrinsic: String },
    #[error("`@{intrinsic}` has type `{found}`, but must have type `{expected}`")]
    IntrinsicType { intrinsic: String, found: String, expected: String },
    #[error("`@{caller}` cannot pass `{arg}` to `@{callee}`: {reason}")]
    CannotForward { caller: String, callee: String, arg: String, reason: String },
    #[error("`@{caller}` has a `musttail` call, and its parameters would no longer match the callee's")]
    MustTail { caller: String },
    #[error("`@{function}` needs `{arg}`, but its address is taken, and an indirect call would not pass it")]
    AddressTaken { function: String, arg: String },
    #[error("`@{function}` needs `{arg}`, but other modules may call it; link them in and run `internalize` first")]
    Exported { function: String, arg: String },
    #[error("`@{caller}` calls the kernel `@{kernel}`, which only the host may start")]
    KernelCalled { caller: String, kernel: String },
    #[error("`@{kernel}` is already in `!genx.kernel.internal`, so its implicit parameters have been added")]
    AlreadyLowered { kernel: String },
    #[error("parameter {position} of `@{kernel}` cannot be laid out: {reason}")]
    ParamLayout { kernel: String, position: usize, reason: String },
    #[error("`{name}` is reserved for the implicit arguments buffer, but the module defines it differently")]
    ReservedName { name: String },
    #[error("`@{intrinsic}`: scoreboarding intrinsics are supported only for CM RT")]
    Scoreboard { intrinsic: String },
    #[error("`@{function}`: Implicit arguments buffer is required but it is not supported for CM RT")]
    BufferUnsupported { function: String },
    #[error("Invalid user defined function being processed: {function}(): {reason}")]
    InvalidFunction { function: String, reason: &'static str },
    #[error("undefined reference to `jmp()': `@{function}` is used as a pointer, and function pointers are off")]
    FunctionPointer { function: String },
    #[error("Exported functions does not support implicit arguments: `@{function}`")]
    ExportedStackCall { function: String },
}

impl From<ImplicitArgError> for PassError {
    fn from(error: ImplicitArgError) -> Self {
        Self::new(error)
    }
}
