//! SPIR-V's builtins and decorations. The work is done in [`sinter_spirv`].

mod builtins;
mod decorations;

pub use builtins::{OclToSpirv, SpirvToOcl};
pub use decorations::HandleDecorations;
