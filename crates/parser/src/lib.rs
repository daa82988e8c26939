//! Reads the text of LLVM 14 to 22 into a [`Module`], with located errors.
//!
//! ```
//! let module = sinter_parser::parse("define i32 @one() {\n  ret i32 1\n}")?;
//! assert!(module.find_function("one").is_some());
//!
//! let error = sinter_parser::parse("define i32 @one() {\n  ret i32 %x\n}").unwrap_err();
//! assert_eq!(error.to_string(), "2:11: `%x` is never defined");
//! # Ok::<(), sinter_parser::ParseError>(())
//! ```
//!
//! The parser checks what it must to build the module: that names are defined, and that a value has the type written
//! before it. The other rules are [the verifier's](sinter_ir::Module).

mod attrs;
mod body;
mod calls;
mod constants;
mod cursor;
mod debug_info;
mod error;
mod evidence;
mod flags;
mod foreign;
mod globals;
mod insts;
mod locals;
mod memory;
mod metadata;
mod module;
mod parser;
mod result_type;
mod skim;
mod symbols;
mod types;
mod uniquing;
mod unit;
mod verified;
mod window;

pub use error::ParseError;
use sinter_ir::Module;
pub use verified::{ReadError, Verified, parse_verified};

/// How deep types, constants and metadata may be nested in the text.
pub const MAX_NESTING: usize = 256;

/// The longest text that is read, in bytes.
pub const MAX_INPUT: usize = 1 << 31;

/// Choices about how text is read.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Read `i32*` as `ptr`, even if the text is valid with typed pointers.
    pub opaque_pointers: bool,
}

/// Reads a module, and infers the oldest dialect that its text allows.
pub fn parse(text: impl AsRef<[u8]>) -> Result<Module, ParseError> {
    parse_with(text, &Options::default())
}

/// Reads a module as `options` say.
pub fn parse_with(text: impl AsRef<[u8]>, options: &Options) -> Result<Module, ParseError> {
    read(text.as_ref(), options)
}

fn read(text: &[u8], options: &Options) -> Result<Module, ParseError> {
    foreign::refuse_by_form(text)?;
    // The attempt with typed pointers ends at the first `ptr`, so it costs opaque text next to nothing.
    if !options.opaque_pointers
        && let Ok(module) = module::read(text, true)
    {
        return Ok(module);
    }
    module::read(text, false).map_err(|fault| foreign::refuse_as_source(text).unwrap_or_else(|| fault.locate(text)))
}
