//! SPIR-V binaries in and out, and the builtins of OpenCL and SPIR-V.
//!
//! [`read()`] and [`write()`] convert between a module and a binary for the Kernel execution model.
//!
//! [`mangle`] works on names alone. A [`Recorded`] type is an IR type that remembers what a name needs to know of it,
//! and [`Rules`] turn a list of them into a name. The [`CallEditor`] uses both to rewrite one call, and [`translate`]
//! uses that to rewrite a module.

mod binary;
pub mod decorations;
mod editor;
pub mod igc;
pub mod mangle;
mod names;
mod opaque;
mod recorded;
mod rules;
pub mod translate;
mod unused;

pub use binary::{
    Binary, Decoded, ReadError, ReadOptions, SpecConstants, SpecValue, UnfitValue, UnknownVersion, Version, WriteError,
    WriteOptions, is_binary, read, read_with, specialize, write, write_with,
};
pub use editor::{CallEditor, EditError, call_builtin};
#[doc(hidden)]
pub use names::type_name;
pub use opaque::{Access, Image, Opaque, Spelling};
pub use recorded::{Arg, Recorded};
pub use rules::Rules;
