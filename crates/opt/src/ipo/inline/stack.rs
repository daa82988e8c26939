//! What the callee kept in its own frame: `byval` copies and allocas.

use sinter_ir::{
    Align, Attr, AttrKind, AttrList, Body, Builder, CallingConv, Flags, Handle, Inst, Module, Op, Param, Position,
    Type, Value, ValueKind,
};

use super::Site;

/// Whether `inst` is an alloca that takes the same room once for each run of `body`.
pub(super) fn is_fixed_alloca(module: &Module, body: &Body, inst: Inst) -> bool {
    matches!(body[inst].op, Op::Alloca { .. })
        && body.block_of(inst) == body.entry()
        && module.as_int(body.operand(inst, 0)).is_some()
        && !body[inst].flags.contains(Flags::INALLOCA)
}

/// Moves the caller's fixed allocas ahead of the call, where splitting the block would make them dynamic.
pub(super) fn keep_allocas_in_entry(Site { module, call, .. }: Site<'_>, body: &mut Body) {
    if body.block_of(call) == body.entry() {
        let tail = std::iter::successors(Some(call), |&inst| body.next_inst(inst));
        for alloca in tail.filter(|&inst| is_fixed_alloca(module, body, inst)).collect::<Vec<_>>() {
            body.place(alloca, Position::Before(call));
        }
    }
}

fn param_attr(Site { module, call, callee, .. }: Site<'_>, body: &Body, param: Param, kind: AttrKind) -> Option<Attr> {
    let declared = module.param_attrs(module.function(callee).attrs, param.index()).get(kind);
    declared.or_else(|| module.argument_attr(body, call, param.index(), kind))
}

pub(super) fn byval_type(site: Site<'_>, body: &Body, param: Param) -> Option<Type> {
    match param_attr(site, body, param, AttrKind::ByVal)? {
        Attr::Type(_, ty) => Some(ty),
        _ => None,
    }
}

/// What stands for each of the callee's parameters: the argument, or a copy of what it points to.
pub(super) fn arguments(site: Site<'_>, body: &mut Body) -> Vec<Value> {
    let Site { module, call, callee, source, .. } = site;
    let writes = module.function_attrs(module.function(callee).attrs).memory_effects().writes();
    let mut arguments = body.arguments(call).to_vec();
    for (param, argument) in source.params().zip(&mut arguments) {
        let Some(ty) = byval_type(site, body, param) else { continue };
        let promised = match param_attr(site, body, param, AttrKind::Align) {
            Some(Attr::Bytes(_, bytes)) => Align::covering(bytes),
            _ => module.align_of(ty),
        };
        if !writes && is_aligned(site, body, *argument, promised) {
            continue;
        }
        let (align, entry) = (promised.max(module.preferred_align_of(ty)), body.start_of(body.entry()));
        let copy = Builder::new(module, body, entry).alloca(ty, align);
        body.set_name(copy, argument.as_param().and_then(|original| body.name(original)));
        let mut build = Builder::before(module, body, call);
        // The attribute's alignment is that of the copy, and says nothing of the original.
        build.memcpy((copy, align), (*argument, Align::ONE), module.store_size(ty).unwrap_or(0));
        *argument = build.pointer_cast(copy, source[param].ty);
    }
    arguments
}

fn is_aligned(Site { module, caller, .. }: Site<'_>, body: &Body, pointer: Value, wanted: Align) -> bool {
    let known = match pointer.kind() {
        ValueKind::Inst(inst) => match body[inst].op {
            Op::Alloca { align, .. } => Some(align),
            _ => None,
        },
        ValueKind::Param(param) => {
            let attrs = module.param_attrs(module.function(caller).attrs, param.index());
            let copied = || attrs.type_of(AttrKind::ByVal).map(|ty| module.align_of(ty));
            attrs.bytes(AttrKind::Align).and_then(Align::new).or_else(copied)
        }
        _ => pointer.as_global().and_then(|global| module[global].symbol.align),
    };
    known.unwrap_or(Align::ONE) >= wanted
}

/// Notes the top of the stack before the call, if the callee's return would have freed dynamic allocas.
pub(super) fn save(Site { module, call, source, .. }: Site<'_>, body: &mut Body) -> Option<Value> {
    source
        .insts()
        .find(|&inst| matches!(source[inst].op, Op::Alloca { .. }) && !is_fixed_alloca(module, source, inst))?;
    let (name, pointer) = stack_intrinsic(module, "save");
    let mut build = Builder::before(module, body, call);
    let saved = build.call_named(&name, CallingConv::C, AttrList::EMPTY, pointer, &[]);
    Some(build.named(saved, "savedstack").into())
}

pub(super) fn restore(Site { module, call, .. }: Site<'_>, body: &mut Body, saved: Value) {
    let (name, _) = stack_intrinsic(module, "restore");
    Builder::before(module, body, call).call_named(&name, CallingConv::C, AttrList::EMPTY, Type::VOID, &[saved]);
}

/// The name and pointer type of `llvm.stacksave` or `llvm.stackrestore`, which LLVM 18 overloaded on the address space.
fn stack_intrinsic(module: &Module, verb: &str) -> (String, Type) {
    let space = module.data_layout().alloca_space();
    let overloaded = format!("llvm.stack{verb}.p{space}");
    if module.dialect.version >= 18 || module.find_function(&overloaded).is_some() {
        (overloaded, module.pointer_to(Type::I8, space))
    } else {
        (format!("llvm.stack{verb}"), module.pointer_to(Type::I8, 0))
    }
}
