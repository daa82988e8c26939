//! Reads the text of LLVM 7 and 14 to 23 into a [`Module`], with located errors.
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
mod bodies;
mod body;
mod calls;
mod constants;
mod cursor;
mod debug_info;
mod error;
mod evidence;
mod features;
mod flags;
mod foreign;
mod form;
mod globals;
mod insts;
mod locals;
mod memory;
mod metadata;
mod module;
mod outline;
mod parser;
mod result_type;
mod skim;
mod symbols;
mod templates;
mod types;
mod uniquing;
mod unit;
mod verified;
mod window;

pub use error::ParseError;
use sinter_ir::Module;
pub use verified::{ReadError, Verified, parse_verified, read_verified};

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
    read(text.as_ref(), options).map(|(module, _)| module)
}

/// The module, and why its typed pointers were read as opaque ones, if they were.
fn read(text: &[u8], options: &Options) -> Result<(Module, Option<ParseError>), ParseError> {
    foreign::refuse_by_form(text)?;
    // The attempt with typed pointers ends at the first `ptr`, so it costs opaque text next to nothing.
    let typed_fault = match (!options.opaque_pointers).then(|| module::read(text, None, true)) {
        Some(Ok(typed)) => return Ok((typed.module, None)),
        failed => failed.and_then(Result::err),
    };
    let opaque = module::read(text, None, false)
        .map_err(|fault| foreign::refuse_as_source(text).unwrap_or_else(|| fault.locate(text)))?;
    Ok((opaque.module, typed_fault.filter(|_| opaque.spells_typed_pointers).map(|fault| fault.locate(text))))
}
