//! What passes have to say, as values.

use std::error::Error;
use std::fmt;
use std::time::Duration;

/// Everything that a pipeline produced besides the module.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// In an order that does not depend on the number of threads.
    pub remarks: Vec<Remark>,
    /// The output of passes whose job is to print.
    pub printed: String,
    /// The time spent in each pass, summed over threads, if [asked for](crate::Context::time_passes).
    pub timings: Vec<(&'static str, Duration)>,
}

impl Report {
    pub(super) fn add_time(&mut self, pass: &'static str, time: Duration) {
        match self.timings.iter_mut().find(|timing| timing.0 == pass) {
            Some((_, sum)) => *sum += time,
            None => self.timings.push((pass, time)),
        }
    }
}

/// How much a [`Remark`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum RemarkKind {
    /// Something was done.
    Done,
    /// Something that nobody asked for by name was not done.
    Missed,
    /// Something that the input asks for was not done, or is suspect.
    Warning,
}

/// What a pass did, or why it did not.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// How much it matters.
    pub kind: RemarkKind,
    /// The pass that made it.
    pub pass: &'static str,
    /// A sentence that names the functions and values concerned.
    pub message: String,
    /// Whether other tools match its wording, so that it is shown without the name of the pass.
    pub(super) verbatim: bool,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.kind == RemarkKind::Warning { "warning" } else { "remark" };
        if self.verbatim {
            return write!(f, "{level}: {}", self.message);
        }
        write!(f, "{level}: {}: {}", self.pass, self.message)
    }
}

/// Why a pass failed. A pass checks before it edits, so the module is as that pass found it.
#[derive(Debug)]
pub struct PassError {
    pass: Option<&'static str>,
    cause: Box<dyn Error + Send + Sync>,
}

impl PassError {
    /// A failure with this cause: a typed error or a sentence.
    pub fn new(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self { pass: None, cause: cause.into() }
    }

    /// The pass that failed, if a pipeline ran it.
    pub fn pass(&self) -> Option<&'static str> {
        self.pass
    }

    /// The cause, which can be downcast to the pass's own error type.
    pub fn cause(&self) -> &(dyn Error + Send + Sync + 'static) {
        &*self.cause
    }

    pub(super) fn in_pass(self, pass: &'static str) -> Self {
        Self { pass: self.pass.or(Some(pass)), ..self }
    }
}

impl fmt::Display for PassError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pass {
            Some(pass) => write!(f, "{} [{pass}]", self.cause),
            None => self.cause.fmt(f),
        }
    }
}

impl Error for PassError {}
