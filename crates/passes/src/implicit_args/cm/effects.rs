//! Keeping memory attributes true once intrinsics that touched no memory have become loads and stores.

use sinter_ir::{AttrKind, AttrList, Func, MemoryEffects, MemoryRegion, ModRef, Module};

use crate::implicit_args::calls::Calls;

const MEMORY_ATTRS: [AttrKind; 7] = [
    AttrKind::Memory,
    AttrKind::ReadNone,
    AttrKind::ReadOnly,
    AttrKind::WriteOnly,
    AttrKind::ArgMemOnly,
    AttrKind::InaccessibleMemOnly,
    AttrKind::InaccessibleMemOrArgMemOnly,
];

/// Allows `access` to globals in `funcs`, in all that call them, and in those calls. Otherwise a kernel's stores
/// would look dead before the call of a `readnone` subroutine.
pub(super) fn allow(module: &mut Module, calls: &Calls, funcs: impl IntoIterator<Item = Func>, access: ModRef) {
    let affected = calls.above(funcs);
    for func in module.functions().filter(|&func| affected.contains(func)).collect::<Vec<_>>() {
        module.function_mut(func).attrs = widened(module, module.function(func).attrs, access);
        for site in calls.to(func) {
            module.edit_body(site.caller, |module, body| {
                if let Some(call) = body[site.call].op.as_call_mut() {
                    call.attrs = widened(module, call.attrs, access);
                }
            });
        }
    }
}

fn widened(module: &Module, list: AttrList, access: ModRef) -> AttrList {
    let attrs = module.function_attrs(list);
    let effects = attrs.memory_effects().union(MemoryEffects::only(MemoryRegion::Other, access));
    if effects == attrs.memory_effects() {
        return list;
    }
    let others = attrs.iter().filter(|attr| !MEMORY_ATTRS.contains(&attr.kind()));
    module.with_function_attrs(list, module.attr_set(others.chain(module.memory_attrs(effects))))
}
