//! Opening an OpenCL device, and showing what it is busy with.

use std::cell::Cell;
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use sinter_gpu::Target;
use sinter_ir::Module;
use sinter_opencl::{Accelerator, Error, Progress};

use crate::failure::{Failure, say};
use crate::input;

/// How often progress is shown on a terminal, where each line replaces the last, and how often in a log.
const INTERVALS: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(2)];

/// Opens the device that `--on` names.
pub(crate) fn open(on: Option<&str>) -> Result<Accelerator, Failure> {
    Accelerator::open(on).map_err(Failure::error)
}

/// Likewise, unless no device could run `module`, in which case installing a driver would not help.
pub(crate) fn open_for(module: &Module, on: Option<&str>) -> Result<Accelerator, Failure> {
    match Target::of(module).map_err(Failure::error)? {
        Target::Spir => open(on),
        _ => Err(Failure::error(Error::Target { triple: module.triple.clone() })),
    }
}

/// Says what went wrong, with the name of the plan if the fault lies there.
pub(crate) fn failure(plan: &Path, error: Error) -> Failure {
    match error {
        Error::Bind(_) | Error::Launch { .. } | Error::NoRoom { .. } => {
            Failure::error(format!("{}: {error}", input::name(plan)))
        }
        _ => Failure::error(error),
    }
}

/// Does `work`, and shows its progress on standard error if it takes a while.
pub(crate) fn with_progress<T>(work: impl FnOnce(&dyn Fn(Progress<'_>)) -> T) -> T {
    let is_terminal = std::io::stderr().is_terminal();
    let (interval, shown) = (INTERVALS[usize::from(!is_terminal)], Cell::new(Instant::now()));
    let replace_line = |text: &str| {
        if is_terminal {
            let _ = write!(std::io::stderr(), "\r{text:60}\r");
        }
    };
    let result = work(&|progress| {
        if let Progress::Discarded(_) = progress {
            replace_line("");
            say(format_args!("warning: {progress}"));
        } else if shown.get().elapsed() >= interval {
            shown.set(Instant::now());
            if is_terminal { replace_line(&progress.to_string()) } else { say(progress) }
        }
    });
    replace_line("");
    result
}
