//! Appending parameters to many functions at once, with each call forwarding its caller's.

use rustc_hash::{FxHashMap, FxHashSet};
use sinter_ir::{Flags, Func, Handle, Inst, Module, Name, NewParam, Param, SideTable, SignatureChange, Type};

use super::calls::{Site, direct_callee};
use super::error::{ImplicitArgError, Result};

/// The parameters that functions are to gain. Nothing changes until [`NewParams::apply`].
#[derive(Default)]
pub(super) struct NewParams {
    changes: Vec<SignatureChange>,
    change_of: SideTable<Func, Option<usize>>,
    names: FxHashSet<(Func, Name)>,
    last_suffix: SideTable<Func, u32>,
    /// The caller's parameter that a call passes for one of the callee's.
    forwarded: FxHashMap<(Func, Inst, Param), Param>,
}

impl NewParams {
    /// Plans one more parameter for `func`, and returns what it will be.
    pub(super) fn push(&mut self, module: &Module, func: Func, name: impl AsRef<[u8]>, ty: Type) -> Param {
        let change = *self.change_of[func].get_or_insert_with(|| {
            let change = SignatureChange::new(module, func);
            self.names.extend(change.params.iter().filter_map(|param| Some((func, param.name?))));
            self.changes.push(change);
            self.changes.len() - 1
        });
        let mut param = NewParam::new(ty);
        param.name = Some(self.free_name(module, func, name.as_ref()));
        let params = &mut self.changes[change].params;
        params.push(param);
        Param::from_index(params.len() - 1)
    }

    /// As in LLVM, all clashes in a function draw their suffixes from one counter.
    fn free_name(&mut self, module: &Module, func: Func, wanted: &[u8]) -> Name {
        let mut name = module.name(wanted);
        while !self.names.insert((func, name)) {
            self.last_suffix[func] += 1;
            name = module.name([wanted, self.last_suffix[func].to_string().as_bytes()].concat());
        }
        name
    }

    /// Plans for a call to pass its caller's parameter `from` as its callee's new parameter `to`.
    pub(super) fn forward(&mut self, site: Site, from: Param, to: Param) {
        self.forwarded.insert((site.caller, site.call, to), from);
    }

    /// Makes sure that each `musttail` call will still have its caller's signature.
    pub(super) fn check(&self, module: &Module) -> Result<()> {
        let gained = |func: Option<Func>| {
            let params = func.and_then(|func| self.change_of[func]).map_or(&[][..], |own| &self.changes[own].params);
            params.iter().filter(|param| param.replaces.is_none()).map(|param| param.ty)
        };
        for (caller, body) in module.bodies() {
            let mut tail_calls = body.insts().filter(|&inst| body[inst].flags.contains(Flags::MUSTTAIL));
            if tail_calls.any(|call| !gained(Some(caller)).eq(gained(direct_callee(module, body, call)))) {
                return Err(ImplicitArgError::MustTail { caller: module.global_text(caller).into() });
            }
        }
        Ok(())
    }

    /// Changes the signatures and the calls. Returns whether there were any.
    pub(super) fn apply(self, module: &mut Module) -> bool {
        if self.changes.is_empty() {
            return false;
        }
        module.change_signatures(&self.changes, |_, site| {
            let from = self.forwarded.get(&(site.caller, site.call, Param::from_index(site.position)));
            (*from.expect("every call of a changed function was planned")).into()
        });
        true
    }
}
