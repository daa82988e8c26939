//! What inlining means for the attributes of the caller and of the copied calls.

use sinter_ir::{Attr, AttrKind, Body, Flags, Func, Inst, Module, Name, Op};

use super::modes::LIBERTIES;
use super::{Site, stack};

/// Needs that the callee's code brings along.
const INHERITED: [AttrKind; 3] =
    [AttrKind::NullPointerIsValid, AttrKind::NoImplicitFloat, AttrKind::SpeculativeLoadHardening];

/// From the strongest.
const STACK_PROTECTORS: [AttrKind; 3] = [AttrKind::SspReq, AttrKind::SspStrong, AttrKind::Ssp];

/// Gives the caller the callee's personality and collector, if it has none.
pub(super) fn adopt_runtime(module: &mut Module, caller: Func, callee: Func) {
    let (personality, gc) = (module.function(callee).personality, module.function(callee).gc);
    let header = module.function_mut(caller);
    (header.personality, header.gc) = (header.personality.or(personality), header.gc.or(gc));
}

/// Makes the caller's attributes true of the callee's code as well.
pub(super) fn merge(module: &mut Module, caller: Func, callee: Func) {
    let list = module.function(caller).attrs;
    let (ours, theirs) = (module.function_attrs(list), module.function_attrs(module.function(callee).attrs));
    let number = |value: Name| module.text(value).parse::<u64>().ok();
    let kept = ours.iter().filter_map(|attr| match attr {
        Attr::Flag(AttrKind::MustProgress) => theirs.get(AttrKind::MustProgress),
        Attr::Flag(kind) if STACK_PROTECTORS.contains(&kind) => {
            STACK_PROTECTORS.into_iter().find(|&kind| ours.has(kind) || theirs.has(kind)).map(Attr::Flag)
        }
        // The caller keeps a liberty only if the callee takes it too.
        Attr::String(key, value) if LIBERTIES.contains(&&*module.text(key)) => {
            Some(if theirs.string(key) == Some(value) { attr } else { Attr::String(key, module.name("false")) })
        }
        Attr::String(key, value) if module.bytes(key) == b"min-legal-vector-width" => {
            Some(Attr::String(key, std::cmp::max_by_key(value, theirs.string(key)?, |&width| number(width))))
        }
        _ => Some(attr),
    });
    let merged = module.attr_set(kept.chain(INHERITED.into_iter().filter_map(|kind| theirs.get(kind))));
    module.function_mut(caller).attrs = module.with_function_attrs(list, merged);
}

/// Whether an exception that leaves the callee would be undefined.
fn never_unwinds(Site { module, call, callee, .. }: Site<'_>, body: &Body) -> bool {
    module.function_has(callee, AttrKind::NoUnwind) || module.call_has(body, call, AttrKind::NoUnwind)
}

/// Carries what was known of the call over to the calls among `insts`.
pub(super) fn adjust_calls(site: Site<'_>, body: &mut Body, insts: &[Inst]) {
    let module = site.module;
    // `tail` promises that no alloca of the function is touched, which now includes the caller's.
    let outer = match site.source.params().any(|param| stack::byval_type(site, body, param).is_some()) {
        true => Flags::empty(),
        false => body[site.call].flags & (Flags::TAIL | Flags::MUSTTAIL),
    };
    let never_unwinds = never_unwinds(site, body);
    for &inst in insts {
        let Op::Call(mut call) = body[inst].op else { continue };
        let inner = body[inst].flags & (Flags::TAIL | Flags::MUSTTAIL);
        if !inner.is_empty() && inner != outer {
            body[inst].flags.remove(inner);
            body[inst].flags.set(Flags::TAIL, !outer.is_empty());
        }
        if never_unwinds && !module.call_has(body, inst, AttrKind::NoUnwind) {
            let attrs = module.add_attrs(module.attr_sets(call.attrs).function(), [AttrKind::NoUnwind.into()]);
            call.attrs = module.with_function_attrs(call.attrs, attrs);
            body[inst].op = Op::Call(call);
        }
    }
}
