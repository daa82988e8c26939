//! Reading a binary into a module with opaque pointers and `__spirv_` builtins.
//!
//! The reader checks what it needs to build the IR, and leaves types and dominance to the verifier, whose findings it
//! traces back to their words.

mod annotations;
mod builtins;
mod composites;
mod compute;
mod constants;
mod error;
mod expansions;
mod file;
mod fold;
mod function;
mod globals;
mod kernels;
mod layouts;
mod lines;
mod memory;
mod preamble;
mod scope;
mod stream;
mod types;

use std::collections::BTreeSet;

use rspirv::spirv::Op;
use rustc_hash::FxHashSet;
use sinter_ir::{Module, Site, VerifyErrors};

pub use self::error::ReadError;
use self::error::{Fault, Result, malformed};
use self::file::File;
use self::function::Origins;
use self::globals::Definition;
pub use self::stream::is_binary;
use super::entry_points::separate_called_kernels;
use super::specialization::SpecConstants;

/// What [`read()`] made of a binary.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Decoded {
    /// A valid module in LLVM 15's dialect, with opaque pointers.
    pub module: Module,
    /// What the binary had and the module lacks.
    pub warnings: Vec<String>,
    /// The ids of the [given](ReadOptions::spec_constants) specialisation constants that the binary has.
    pub specialized: BTreeSet<u32>,
}

/// How to read a binary.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The specialisation constants that are fixed, in all their uses. The others stay open where code uses them, and
    /// are an error in a type, an initialiser or an execution mode.
    pub spec_constants: SpecConstants,
}

/// Reads a SPIR-V binary of kernels, in either byte order.
///
/// ```
/// # let module = sinter_parser::parse("target triple = \"spir64\" define spir_kernel void @idle() { ret void }")?;
/// # let bytes = sinter_spirv::write(&module)?.to_bytes();
/// let module = sinter_spirv::read(&bytes)?.module;
/// assert!(module.find_function("idle").is_some());
///
/// let error = sinter_spirv::read(&bytes[..24]).unwrap_err();
/// assert_eq!(error.to_string(), "word 5: the file ends after 1 of this instruction's 2 words");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read(bytes: &[u8]) -> Result<Decoded, ReadError> {
    read_with(bytes, &ReadOptions::default())
}

/// [`read()`] with options.
pub fn read_with(bytes: &[u8], options: &ReadOptions) -> Result<Decoded, ReadError> {
    let mut words = stream::words(bytes)?;
    let (mut file, end) = (File::new(&words, &options.spec_constants)?, words.len());
    let instructions = stream::instructions(&mut words)?;
    let code_start = instructions.iter().position(|inst| inst.op == Op::Function).unwrap_or(instructions.len());
    let (declarations, code) = instructions.split_at(code_start);
    for &inst in declarations {
        inst.read(|_, _| preamble::declare(&mut file, inst))?;
    }
    if file.module.triple.is_empty() {
        return Err(Fault::Malformed("the file has no OpMemoryModel".to_owned()).at(end));
    }
    let mut definitions = globals::split_functions(code, end)?;
    check_complete(&file, &definitions).map_err(|fault| fault.at(end))?;
    kernels::unwrap_entry_points(&mut file, &mut definitions);
    let funcs = globals::declare_functions(&mut file, &definitions)?;
    kernels::describe(&mut file, &definitions, &funcs)?;
    globals::initialize_variables(&mut file)?;

    let mut origins = Origins::default();
    let mut callees = scope::Callees::default();
    for (&func, definition) in funcs.iter().zip(&definitions).filter(|(_, definition)| !definition.code.is_empty()) {
        let lines = lines::Lines::start(&mut file, func, definition)?;
        let (body, words) = function::read(&file, func, definition, lines, &mut callees)?;
        file.module.set_body(func, body);
        origins.insert(func, words);
    }
    file.module.verify().map_err(|errors| blame(&file, &origins, &errors))?;
    separate_called_kernels(&mut file.module);
    Ok(Decoded { module: file.module, warnings: file.warnings, specialized: file.specialized })
}

/// Nothing marks the end of a binary, but one that is cut off between instructions lacks what its start announces.
fn check_complete(file: &File<'_>, definitions: &[Definition<'_, '_>]) -> Result {
    // LLVM's SPIR-V target gives linkage to some variables inside functions.
    let code = definitions.iter().flat_map(|definition| [&definition.header].into_iter().chain(definition.code));
    let linkable = code.filter(|inst| matches!(inst.op, Op::Function | Op::Variable));
    let in_code: FxHashSet<_> = linkable.filter_map(|inst| inst.operands.0.get(1)).collect();
    let announced = file.annotations.announced(definitions.is_empty()).chain(file.entry_points.keys().copied());
    let is_missing = |id: &u32| !in_code.contains(id) && !file.entries.contains_key(id);
    announced.filter(is_missing).min().map_or(Ok(()), |id| malformed(format!("the file ends without defining %{id}")))
}

fn blame(file: &File<'_>, origins: &Origins, errors: &VerifyErrors) -> ReadError {
    let finding = &errors.findings()[0];
    let word = match finding.site {
        Site::Inst(func, inst) => origins[&func].of(inst),
        Site::Block(func, _) => file.declared_at(func.into()),
        Site::Global(global) => file.declared_at(global),
        _ => 0,
    };
    Fault::Malformed(finding.message.clone()).at(word)
}
