//! Reads and writes LLVM bitcode.
//!
//! ```
//! let module = sinter_parser::parse("define i32 @one() { ret i32 1 }")?;
//! let bytes = sinter_bitcode::write(&module)?;
//! assert!(sinter_bitcode::is_bitcode(&bytes));
//!
//! let again = sinter_bitcode::read(&bytes)?;
//! again.verify()?;
//! assert_eq!(again.to_string(), module.to_string());
//!
//! let error = sinter_bitcode::read(&bytes[..bytes.len() / 2]).unwrap_err();
//! assert!(error.to_string().contains("cut short"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The reader checks what it must to build a module. The other rules are [the verifier's](sinter_ir::Module::verify).
//! To link against a library without decoding all of it, start at [`Lazy`].

mod error;
mod read;
mod schema;
mod stream;
mod write;

pub use error::{ReadError, WriteError};
pub use read::{Lazy, MAX_NESTING};
use sinter_ir::Module;
pub use write::{write, write_pieces};

use crate::schema::codes::{MAGIC, WRAPPER_MAGIC};

/// Whether `bytes` start as bitcode does, with or without a wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&WRAPPER_MAGIC)
}

/// Reads a whole module, which gets the dialect of the LLVM that wrote it.
pub fn read(bytes: &[u8]) -> Result<Module, ReadError> {
    Lazy::open(bytes)?.read_all()
}
