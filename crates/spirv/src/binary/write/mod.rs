//! Writing a module as a binary.
//!
//! A copy of the module gets SPIR-V's builtins and is legalised. What is left maps to SPIR-V one instruction at a time,
//! apart from pointers: each gets a pointee, and a cast wherever a use needs another.

mod builtins;
mod calls;
mod constants;
mod decorations;
mod error;
mod function;
mod globals;
mod images;
mod insts;
mod kernels;
mod lines;
mod locals;
mod loops;
mod options;
mod pointees;
mod prepare;
mod promises;
mod sections;
mod signatures;
mod storage;
mod type_table;
mod types;
mod writer;

use sinter_ir::Module;

pub use self::error::WriteError;
pub use self::options::{UnknownVersion, Version, WriteOptions};
use self::writer::Writer;

/// What [`write()`] made of a module.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binary {
    /// The words, as drivers take them.
    pub words: Vec<u32>,
    /// What the module had and the binary lacks, or what a driver may not resolve.
    pub warnings: Vec<String>,
}

impl Binary {
    /// The contents of a `.spv` file, in little-endian order.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
    }
}

/// Writes a module for `spir`, `spir64`, `spirv32` or `spirv64` as a SPIR-V binary.
///
/// ```
/// let module = sinter_parser::parse(r#"
///     target triple = "spir64"
///     declare spir_func i64 @_Z13get_global_idj(i32)
///     define spir_kernel void @clear(ptr addrspace(1) %out) {
///       %id = call spir_func i64 @_Z13get_global_idj(i32 0)
///       %place = getelementptr float, ptr addrspace(1) %out, i64 %id
///       store float 0.0, ptr addrspace(1) %place
///       ret void
///     }"#)?;
/// let binary = sinter_spirv::write(&module)?;
/// assert_eq!(binary.words[..2], [0x0723_0203, 0x0001_0000]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write(module: &Module) -> Result<Binary, WriteError> {
    write_with(module, &WriteOptions::default())
}

/// [`write()`] with options.
///
/// ```
/// use sinter_spirv::{Version, WriteOptions};
///
/// # let module = sinter_parser::parse("target triple = \"spir64\" define i32 @next(i32 %n) { %m = add nsw i32 %n, 1 ret i32 %m }")?;
/// let mut options = WriteOptions::default();
/// options.max_version = Some(Version::V1_2);
/// assert!(sinter_spirv::write_with(&module, &options)?.words[1] <= 0x0001_0200);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_with(module: &Module, options: &WriteOptions) -> Result<Binary, WriteError> {
    let prepare::Prepared { module: legal, layouts, fenced, warnings } = prepare::prepare(module)?;
    let mut writer = Writer::new(&legal, layouts, options, warnings);
    writer.fenced = fenced;
    let blame = |(site, refusal)| error::inexpressible(module, &legal, site, refusal);
    writer.globals().map_err(blame)?;
    writer.entry_points().map_err(blame)?;
    writer.source();
    Ok(Binary { words: writer.out.into_words(legal.data_layout().pointer_bits(0)), warnings: writer.warnings })
}
