//! OpenCL and SPIR-V builtins: their names, the types in those names, and the rewriting of calls to them.
//!
//! [`mangle`] works on names alone. A [`Recorded`] type is an IR type that remembers what a name needs to know of it,
//! and [`Rules`] turn a list of them into a name. The [`CallEditor`] uses both to rewrite one call, and [`translate`]
//! uses that to rewrite a module.

pub mod decorations;
mod editor;
pub mod igc;
pub mod mangle;
mod opaque;
mod recorded;
mod rules;
pub mod translate;
mod unused;

pub use editor::{CallEditor, EditError, call_builtin};
pub use opaque::{Access, Image, Opaque, Spelling};
pub use recorded::{Arg, Recorded};
pub use rules::Rules;
