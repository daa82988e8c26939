//! The implicit arguments of Intel's scalar compiler, which `!igc.functions` lists for each function.

mod add;
mod arg;
mod disguised;
mod functions;
mod module_md;
mod propagate;
mod trace;

pub use add::AddImplicitArgs;
pub use propagate::PropagateImplicitArgs;

use crate::{PassOptions, PipelineError};

/// The attribute of functions that are called through the stack, and cannot receive implicit parameters.
const STACK_CALL: &str = "visaStackCall";
/// The attribute of functions that may be called through a pointer.
const REFERENCED_INDIRECTLY: &str = "referenced-indirectly";

/// Whether the two options that say how functions are called ask for all to be inlined.
fn inlines_all(options: &mut PassOptions<'_>) -> Result<bool, PipelineError> {
    let mut control = |key| match options.value::<u8>(key)?.unwrap_or(0) {
        known @ 0..=5 => Ok(known),
        _ => Err(options.invalid(key, "must be from 0 to 5")),
    };
    let controls = (control("function-control")?, control("selective-function-control")?);
    Ok(matches!(controls, (1, 0 | 1)))
}
