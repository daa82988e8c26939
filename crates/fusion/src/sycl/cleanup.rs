//! Removing the parameters that have been replaced, and the metadata that asked for it.

use sinter_ir::{Func, Module, SignatureChange};

use super::module_info::{KernelInfo, ModuleInfo};
use crate::merge::param_metadata_kinds;

/// What has become of a parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Kept,
    Private,
    Local,
    Constant,
}

/// Does nothing unless a parameter somewhere has changed, so that a refused request stays visible.
pub(super) fn clean_up(module: &mut Module, info: &mut ModuleInfo, keys: &[&str], fates: &[(Func, Vec<Fate>)]) {
    if fates.iter().flat_map(|own| &own.1).all(|&fate| fate == Fate::Kept) {
        return;
    }
    let mut changes = Vec::new();
    for (func, fates) in fates {
        keys.iter().for_each(|key| module.attach(*func, key, None));
        let mut change = SignatureChange::new(module, *func);
        change.params.retain(|param| param.replaces.is_some_and(|old| matches!(fates[old], Fate::Kept | Fate::Local)));
        change.param_metadata = param_metadata_kinds(module, *func);
        changes.push(change);
        for (slot, fate) in
            info.kernel_mut(module.global_name(*func)).into_iter().flat_map(KernelInfo::used_slots).zip(fates)
        {
            *slot = match fate {
                Fate::Kept => *slot,
                Fate::Private => KernelInfo::PRIVATE,
                Fate::Local => *slot | KernelInfo::LOCAL,
                Fate::Constant => 0,
            };
        }
    }
    module.change_signatures(&changes, |_, _| unreachable!("no parameter is new"));
}
