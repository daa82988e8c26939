//! SPIR-V binaries for the Kernel execution model, in and out.
//!
//! An instruction that LLVM lacks is a call of `__spirv_` and its name, so most of SPIR-V is read and written straight
//! from its grammar. `legalize` rewrites what SPIR-V lacks before `write` sees it.

mod counterparts;
mod entry_points;
mod floats;
mod forms;
mod grammar;
mod legalize;
mod loop_hints;
mod operands;
mod read;
mod refusal;
mod specialization;
mod write;

pub use self::read::{Decoded, ReadError, ReadOptions, is_binary, read, read_with};
pub use self::specialization::{SpecConstants, SpecValue, UnfitValue, specialize};
pub use self::write::{Binary, UnknownVersion, Version, WriteError, WriteOptions, write, write_with};
