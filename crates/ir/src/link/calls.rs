//! Finding calls that would reach a function of another type or calling convention, which is undefined behaviour.
//!
//! Calls are compared, not declarations: C declares a function without a prototype as `(...)`, and calls it rightly.

use rustc_hash::FxHashMap;

use super::agreement::{Interface, describe};
use super::error::LinkError;
use super::structs::StructMatches;
use crate::handle::{Global, HandleSet};
use crate::module::Module;

/// The destination's and the source's global of one name.
#[derive(Clone, Copy)]
pub(super) struct Namesakes {
    pub(super) ours: Global,
    pub(super) theirs: Global,
}

/// Checks the calls of whichever global of each pair gives way to the other. `brought` are the source's definitions that come.
pub(super) fn check(
    dest: &Module,
    source: &Module,
    disputed: &[Namesakes],
    brought: &HandleSet<Global>,
    structs: &mut StructMatches,
) -> Result<(), LinkError> {
    let (mut replaced, mut kept) = (FxHashMap::default(), FxHashMap::default());
    for &Namesakes { ours, theirs } in disputed {
        if brought.contains(theirs) {
            replaced.insert(ours, theirs);
        } else if !lacks_prototype(dest, ours) {
            kept.insert(theirs, ours);
        }
    }
    check_callers(dest, dest.globals(), source, &replaced, |call, header| call.suits(header, structs))?;
    let callers = source.globals().filter(|&global| brought.contains(global));
    check_callers(source, callers, dest, &kept, |call, header| header.suits(call, structs))
}

fn lacks_prototype(module: &Module, global: Global) -> bool {
    let signature = module.as_signature(module[global].value_type());
    !module.is_defined(global) && signature.is_some_and(|signature| signature.variadic && signature.params.is_empty())
}

/// `successors` gives, for globals of `module`, those of `other` that their calls will reach.
fn check_callers<'a>(
    module: &'a Module,
    callers: impl Iterator<Item = Global>,
    other: &'a Module,
    successors: &FxHashMap<Global, Global>,
    mut suits: impl FnMut(Interface<'a>, Interface<'a>) -> bool,
) -> Result<(), LinkError> {
    if successors.is_empty() {
        return Ok(());
    }
    for caller in callers {
        let Some(body) = module.as_func(caller).and_then(|func| module.body(func)) else { continue };
        for inst in body.insts() {
            let Some((&call, callee)) = body[inst].op.as_call().zip(body.callee(inst)) else { continue };
            let named = module.function_under_casts(callee);
            let Some(&reached) = named.and_then(|func| successors.get(&func.into())) else { continue };
            let call = Interface { module, call };
            if !Interface::of(other, reached).is_some_and(|header| suits(call, header)) {
                return Err(LinkError::Call {
                    caller: module.speller().global(caller),
                    symbol: other.speller().global(reached),
                    called: call.to_string(),
                    actual: describe(other, reached),
                });
            }
        }
    }
    Ok(())
}
