//! Attributes, in the spelling of a newer or an older LLVM.

use rustc_hash::FxHashMap;

use super::error::{ConvertError, Lacking};
use crate::attr::{Attr, AttrKind, DenormalEnv, MemoryEffects, MemoryRegion};
use crate::body::Cursor;
use crate::dialect::Feature;
use crate::handle::{AttrList, AttrSet, Func, Name};
use crate::module::Module;
use crate::op::{DebugOp, Op};

const UNIFORM_GROUPS: &[u8] = b"uniform-work-group-size";

/// `list` with each of its sets passed through `map`, which is told whether that is the function's.
fn map_sets<E>(
    module: &Module,
    list: AttrList,
    mut map: impl FnMut(AttrSet, bool) -> Result<AttrSet, E>,
) -> Result<AttrList, E> {
    let sets = module.attr_sets(list);
    let params = sets.params().iter().map(|&set| map(set, false)).collect::<Result<Vec<_>, E>>()?;
    Ok(module.attr_list(map(sets.function(), true)?, map(sets.result(), false)?, &params))
}

/// `list` without the spellings that the module's LLVM has retired.
pub(super) fn upgraded(module: &Module, list: AttrList) -> AttrList {
    let map = |set, is_function| {
        Ok::<_, std::convert::Infallible>(if is_function {
            upgraded_function(module, set)
        } else {
            upgraded_value(module, set)
        })
    };
    map_sets(module, list, map).unwrap_or_else(|never| match never {})
}

fn upgraded_value(module: &Module, set: AttrSet) -> AttrSet {
    let respell = |attr: Attr| if attr.kind() == AttrKind::NoCapture { module.never_captured_attr() } else { attr };
    module.attr_set(module.attrs(set).iter().map(respell))
}

fn upgraded_function(module: &Module, set: AttrSet) -> AttrSet {
    use AttrKind::{ArgMemOnly, InaccessibleMemOnly, InaccessibleMemOrArgMemOnly, ReadNone, ReadOnly, WriteOnly};
    let (stated, dialect, mut attrs) = (module.attrs(set), module.dialect, Vec::new());
    let is_denormal_key = |key| DenormalEnv::OLD_KEYS.iter().any(|old| old.as_bytes() == module.bytes(key));
    for attr in stated.iter() {
        match attr {
            Attr::Flag(
                ReadNone | ReadOnly | WriteOnly | ArgMemOnly | InaccessibleMemOnly | InaccessibleMemOrArgMemOnly,
            ) if !dialect.has(Feature::OldMemoryAttributes) => {
                attrs.extend(module.memory_attrs(stated.memory_effects()));
            }
            Attr::String(key, _) if is_denormal_key(key) && dialect.version >= AttrKind::DenormalFpEnv.since() => {
                attrs.extend(module.denormal_attrs(module.denormal_env(set)));
            }
            Attr::String(key, value)
                if module.bytes(key) == UNIFORM_GROUPS && dialect.has(Feature::BareUniformGroups) =>
            {
                attrs.extend((module.bytes(value) != b"false").then_some(Attr::String(key, Name::EMPTY)));
            }
            _ => attrs.push(attr),
        }
    }
    module.attr_set(attrs)
}

/// Rewrites the attributes of all functions and calls for an LLVM that lacks some of them.
pub(super) fn downgrade(module: &mut Module) -> Result<(), ConvertError> {
    let mut lists = FxHashMap::default();
    let mut older = |module: &Module, list: &mut AttrList| {
        let new = match lists.get(list) {
            Some(&known) => known,
            None => map_sets(module, *list, |set, is_function| downgraded(module, set, is_function))?,
        };
        lists.insert(std::mem::replace(list, new), new);
        Ok::<(), Lacking>(())
    };
    for func in module.functions().collect::<Vec<Func>>() {
        let mut attrs = module.function(func).attrs;
        older(module, &mut attrs).map_err(|lacking| lacking.in_global(module, func))?;
        module.function_mut(func).attrs = attrs;
        let done = module.edit_body(func, |module, body| {
            let mut cursor = Cursor::new(body);
            while let Some(inst) = cursor.next_inst(body) {
                match &mut body[inst].op {
                    Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => older(module, &mut call.attrs)?,
                    Op::Debug(DebugOp { call: Some((attrs, _)), .. }) => older(module, attrs)?,
                    _ => {}
                }
            }
            Ok(())
        });
        done.unwrap_or(Ok(())).map_err(|lacking: Lacking| lacking.in_global(module, func))?;
    }
    Ok(())
}

fn downgraded(module: &Module, set: AttrSet, is_function: bool) -> Result<AttrSet, Lacking> {
    let (dialect, mut attrs) = (module.dialect, Vec::new());
    let string = |key: &str, value: &str| Attr::String(module.name(key), module.name(value));
    for attr in module.attrs(set).iter() {
        match (attr, attr.kind()) {
            (Attr::Memory(effects), _) => attrs.extend(module.memory_attrs(known_regions(module, effects))),
            (Attr::DenormalFpEnv(env), _) => attrs.extend(module.denormal_attrs(env)),
            (Attr::UwTable { .. }, _) if !dialect.has(Feature::UwTableKinds) => {
                attrs.push(Attr::UwTable { sync: false })
            }
            // Without a size it would be about the whole object.
            (Attr::Bytes(..), AttrKind::DeadOnReturn) if !dialect.has(Feature::SizedDeadOnReturn) => {}
            (Attr::String(key, Name::EMPTY), _)
                if module.bytes(key) == UNIFORM_GROUPS && !dialect.has(Feature::BareUniformGroups) =>
            {
                attrs.push(Attr::String(key, module.name("true")));
            }
            (Attr::String(key, value), _) if module.bytes(key) == b"frame-pointer" => {
                attrs.push(Attr::String(key, frame_pointer(module, value)));
            }
            (_, AttrKind::AlignStack) if !is_function && !dialect.has(Feature::StackAlignedValues) => {
                return Err(Feature::StackAlignedValues.into());
            }
            (_, kind) if kind.since() <= dialect.version => attrs.push(attr),
            (Attr::Captures { other, result }, _) if (other | result).is_empty() => {
                attrs.push(module.never_captured_attr())
            }
            (_, AttrKind::NullPointerIsValid) => attrs.push(string("null-pointer-is-valid", "true")),
            (_, AttrKind::PresplitCoroutine) => attrs.push(string("coroutine.presplit", "0")),
            (_, kind) if changes_code(kind) => return Err(Lacking(format!("the attribute `{kind}`"))),
            _ => {}
        }
    }
    Ok(module.attr_set(attrs))
}

/// Whether an attribute changes how values are passed or asks for code of its own. The others only inform.
fn changes_code(kind: AttrKind) -> bool {
    use AttrKind::*;
    matches!(kind, ByRef | Preallocated | SwiftAsync | FnRetThunkExtern | HybridPatchable | SpeculativeLoadHardening)
        || matches!(kind, SanitizeAllocToken | SanitizeMemTag | SanitizeNumericalStability | SanitizeType)
        || matches!(kind, SanitizeRealtime | SanitizeRealtimeBlocking)
}

/// A kind of frame pointer that an LLVM does not know becomes one that keeps it more often.
fn frame_pointer(module: &Module, kind: Name) -> Name {
    match module.bytes(kind) {
        b"reserved" if !module.dialect.has(Feature::ReservedFramePointer) => module.name("all"),
        b"non-leaf-no-reserve" if !module.dialect.has(Feature::UnreservedFramePointer) => module.name("non-leaf"),
        _ => kind,
    }
}

/// `errno` was once part of the default memory, and that of targets part of the inaccessible.
fn known_regions(module: &Module, mut effects: MemoryEffects) -> MemoryEffects {
    use MemoryRegion::{Errno, Inaccessible, Other, Target0, Target1};
    let mut merged = Vec::new();
    if !module.dialect.has(Feature::TargetMemory) {
        let default = effects.on(Other);
        for access in
            [Target0, Target1].map(|region| effects.on(region)).into_iter().filter(|&access| access != default)
        {
            effects = effects.union(MemoryEffects::only(Inaccessible, access));
        }
        merged.extend([Target0, Target1]);
    }
    if !module.dialect.has(Feature::ErrnoMemory) {
        effects = effects.union(MemoryEffects::only(Other, effects.on(Errno)));
        merged.push(Errno);
    }
    merged.into_iter().fold(effects, |effects, region| effects.with(region, effects.on(Other)))
}
