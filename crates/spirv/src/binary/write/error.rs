//! Why a module cannot be written.

use sinter_ir::{Func, Global, Handle, Inst, Module, VerifyErrors};

use crate::binary::refusal::Refusal;

/// Why a module cannot be written as SPIR-V.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// Its triple or its data layout is that of another kind of device.
    #[error("the module {reason}; SPIR-V is written from modules for spir, spir64, spirv32 or spirv64")]
    #[non_exhaustive]
    Target {
        /// What it has.
        reason: String,
    },
    /// It does not pass the verifier.
    #[error("the module is not valid IR:\n{0}")]
    Invalid(VerifyErrors),
    /// SPIR-V cannot express an instruction or a global.
    #[error("cannot write {place}: {reason}")]
    #[non_exhaustive]
    Inexpressible {
        /// The global, or the instruction and its function, as the module's text has them.
        place: String,
        /// Why.
        reason: String,
    },
}

/// What was being written.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Global(Global),
    Inst(Func, Inst),
}

/// `copy` shares its handles with `original`, whose text is the one that the user knows.
pub(super) fn inexpressible(original: &Module, copy: &Module, place: Place, Refusal(reason): Refusal) -> WriteError {
    let place = match place {
        Place::Global(global) => format!("`{}`", copy.speller().global(global)),
        Place::Inst(func, inst) => {
            let was_there = Global::from(func).index() < original.global_bound()
                && original.body(func).is_some_and(|body| inst.index() < body.inst_bound());
            let module = if was_there { original } else { copy };
            let mut speller = module.speller();
            speller.enter(module.body(func).expect("it has an instruction"));
            format!("`{}` in `{}`", speller.inst(inst).trim(), speller.global(func))
        }
    };
    WriteError::Inexpressible { place, reason }
}
