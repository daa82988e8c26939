//! How a command ends when it does not succeed, and what it says on the way.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

/// Why a command stopped.
pub(crate) enum Failure {
    /// Bad input or a failed pass, with the full message.
    Failed(String),
    /// A command line that makes no sense.
    Usage(String),
    /// The program that was to be run is there, but cannot be.
    NotRunnable(String),
    /// There is no such program.
    NoProgram(String),
    /// Whoever read the output has seen enough, as `head` does.
    ClosedPipe,
}

impl Failure {
    pub(crate) fn error(message: impl Display) -> Self {
        Self::Failed(format!("error: {message}"))
    }

    pub(crate) fn usage(message: impl Display) -> Self {
        Self::Usage(format!("error: {message}"))
    }

    pub(crate) fn report(self) -> ExitCode {
        let (message, status) = match self {
            Self::Failed(message) => (message, 1),
            Self::Usage(message) => (message, 2),
            // A shell has the same two.
            Self::NotRunnable(message) => (message, 126),
            Self::NoProgram(message) => (message, 127),
            Self::ClosedPipe => return ExitCode::SUCCESS,
        };
        say(message);
        ExitCode::from(status)
    }
}

/// Writes a line to standard error. If that is closed there is nobody to tell.
pub(crate) fn say(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
}
