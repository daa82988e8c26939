//! Why a run stopped, and where.

use std::fmt;

use sinter_gpu::BindError;

/// What an instruction does to memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum AccessKind {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
}

impl AccessKind {
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::AtomicWrite)
    }
}

impl fmt::Display for AccessKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["read", "write", "atomic read", "atomic write"][*self as usize])
    }
}

/// An instruction, and who ran it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The function, as `@name`.
    pub function: String,
    /// The instruction, as it is printed.
    pub instruction: String,
    /// The global id of the work-item, in a launch.
    pub work_item: Option<[u64; 3]>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some([x, y, z]) = self.work_item {
            write!(f, "work-item ({x}, {y}, {z}) ")?;
        }
        write!(f, "in {}: {}", self.function, self.instruction)
    }
}

/// What went wrong. An `object` is a buffer, global or `alloca`, in words.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Fault {
    #[error("out-of-bounds {kind} of {size} bytes at offset {offset} of {object}, which has {len} bytes")]
    OutOfBounds { kind: AccessKind, object: String, offset: i64, size: u64, len: u64 },
    #[error("{kind} through a pointer that is null, dangling or made up ({address:#x})")]
    InvalidPointer { kind: AccessKind, address: u64 },
    #[error("{kind} at offset {offset} of {object}, which is not aligned to {align} bytes")]
    Misaligned { kind: AccessKind, object: String, offset: u64, align: u64 },
    #[error("write to {object}, which is constant")]
    ReadOnly { object: String },
    #[error("{what} is poison")]
    Poison { what: &'static str },
    #[error("{what} is uninitialised")]
    Uninitialised { what: &'static str },
    #[error("undefined behaviour: {0}")]
    Undefined(&'static str),
    #[error("the program trapped")]
    Trap,
    #[error("data race at offset {offset} of {object}: nothing orders this {kind} and an earlier {earlier_kind}")]
    Race { object: String, offset: u64, kind: AccessKind, earlier_kind: AccessKind, earlier: Box<Location> },
    #[error("only part of a work-group reaches this barrier")]
    DivergentBarrier { other: Box<Location> },
    #[error("only some of the work-items that are waited for reach this collective or sub-group barrier")]
    DivergentCollective { other: Box<Location> },
    #[error("work-items reach this barrier or collective in different iterations of a loop")]
    DivergentIteration { other: Box<Location> },
    #[error("the program did not finish within {0} steps")]
    StepLimit(u64),
    #[error("the run needs more than {0} bytes of memory")]
    MemoryLimit(u64),
    #[error("the interpreter does not support {0}")]
    Unsupported(String),
    #[error("`@{0}` is not defined in the module, and is not a builtin that the interpreter knows")]
    UndefinedSymbol(String),
    #[error("expected {expected}, but {found} is given")]
    Mismatch { expected: String, found: String },
    #[error("`@{function}` failed: {message}")]
    External { function: String, message: String },
    #[error(transparent)]
    Plan(#[from] BindError),
}

/// Faults are boxed so that the results of the inner loop stay small.
pub(crate) type Result<T, E = Box<Fault>> = std::result::Result<T, E>;

pub(crate) fn unsupported(what: impl Into<String>) -> Box<Fault> {
    Box::new(Fault::Unsupported(what.into()))
}

/// A fault, and where it happened.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunError {
    /// What went wrong.
    pub fault: Box<Fault>,
    /// The instruction at fault, if there is one.
    pub at: Option<Box<Location>>,
    /// The position in the plan of the launch that was running.
    pub launch: Option<usize>,
}

impl From<Box<Fault>> for RunError {
    fn from(fault: Box<Fault>) -> Self {
        Self { fault, at: None, launch: None }
    }
}

impl From<Fault> for RunError {
    fn from(fault: Fault) -> Self {
        Box::new(fault).into()
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(launch) = self.launch {
            write!(f, "launch {launch}: ")?;
        }
        write!(f, "{}", self.fault)?;
        if let Some(at) = &self.at {
            write!(f, "\n  here:    {at}")?;
        }
        match &*self.fault {
            Fault::Race { earlier, .. } => write!(f, "\n  earlier: {earlier}"),
            Fault::DivergentBarrier { other }
            | Fault::DivergentCollective { other }
            | Fault::DivergentIteration { other } => write!(f, "\n  other:   {other}"),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for RunError {}
