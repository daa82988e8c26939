//! What stands in the way of inlining.

use sinter_ir::{AttrKind, Body, Flags, Func, Handle, Inst, Intrinsic, Module, Op, Param};

use super::{Site, stack};

/// Why a call was not inlined. The message continues "`@f` was not inlined: ".
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum NotInlined {
    #[error("it is only declared here")]
    NoBody,
    #[error("it is recursive")]
    Recursive,
    #[error("linking may replace it with another definition")]
    Interposable,
    #[error("it reads variadic arguments")]
    Variadic,
    #[error("it takes the address of its own blocks")]
    BlockAddress,
    #[error("it calls a `returns_twice` function")]
    ReturnsTwice,
    #[error("it needs a frame of its own, for `{0}`")]
    OwnFrame(&'static str),
    #[error("the instruction is not a `call` or `invoke`")]
    NotACall,
    #[error("it is called with a type other than its own")]
    TypeMismatch,
    #[error("the call has operand bundles")]
    Bundles,
    #[error("it and the caller differ in their {0}")]
    Differs(&'static str),
    #[error("its exception handling cannot be joined to the invoke's")]
    Unwinding,
    #[error("its `musttail` call could not stay one")]
    MustTail,
    #[error("a `byval` parameter is in address space {0}, which cannot point to the stack")]
    ByValSpace(u32),
}

/// Intrinsics that are tied to the function they stand in.
const FRAME_INTRINSICS: [&str; 4] = [
    "llvm.localescape",
    "llvm.icall.branch.funnel",
    "llvm.experimental.deoptimize",
    "llvm.experimental.convergence.entry",
];

fn refuse_if(condition: bool, reason: NotInlined) -> Result<(), NotInlined> {
    if condition { Err(reason) } else { Ok(()) }
}

pub(super) fn has_musttail(body: &Body) -> bool {
    body.insts().any(|inst| body[inst].flags.contains(Flags::MUSTTAIL))
}

/// What rules out every call of `callee`.
pub(super) fn callee(module: &Module, callee: Func, body: &Body) -> Result<(), NotInlined> {
    refuse_if(module[callee].symbol.linkage.is_interposable(), NotInlined::Interposable)?;
    refuse_if(!body.addressed_blocks().is_empty(), NotInlined::BlockAddress)?;
    // A `musttail` call passes the variadic arguments on.
    refuse_if(module.signature(callee).variadic && has_musttail(body), NotInlined::Variadic)?;
    let header = module.function(callee);
    refuse_if(header.prologue.is_some(), NotInlined::OwnFrame("prologue"))?;
    for kind in [AttrKind::Naked, AttrKind::PresplitCoroutine] {
        refuse_if(module.function_has(callee, kind), NotInlined::OwnFrame(kind.keyword()))?;
    }
    for &set in module.attr_sets(header.attrs).params() {
        for kind in [AttrKind::InAlloca, AttrKind::Preallocated] {
            refuse_if(module.attrs(set).has(kind), NotInlined::OwnFrame(kind.keyword()))?;
        }
    }
    for inst in body.insts() {
        refuse_if(body[inst].op == Op::IndirectBr, NotInlined::BlockAddress)?;
        let Some(called) = module.called_function(body, inst) else { continue };
        refuse_if(module.intrinsic(called) == Some(Intrinsic::VaStart), NotInlined::Variadic)?;
        refuse_if(module.call_has(body, inst, AttrKind::ReturnsTwice), NotInlined::ReturnsTwice)?;
        if let Some(name) = FRAME_INTRINSICS.iter().find(|name| module.global_name(called).starts_with(name.as_bytes()))
        {
            return Err(NotInlined::OwnFrame(name));
        }
    }
    Ok(())
}

/// What rules out this call in `body`.
pub(super) fn site(site: Site<'_>, body: &Body) -> Result<(), NotInlined> {
    let Site { module, caller, call, callee, source } = site;
    let (Op::Call(details) | Op::Invoke(details)) = body[call].op else { return Err(NotInlined::NotACall) };
    refuse_if(details.ty != module[callee].value_type(), NotInlined::TypeMismatch)?;
    refuse_if(details.bundles.is_some(), NotInlined::Bundles)?;

    let [outer, inner] = [caller, callee].map(|func| module.function(func));
    refuse_if(outer.gc.zip(inner.gc).is_some_and(|(outer, inner)| outer != inner), NotInlined::Differs("collector"))?;
    let [ours, theirs] = [outer, inner].map(|header| header.personality.map(|func| module.strip_const_casts(func)));
    refuse_if(ours.zip(theirs).is_some_and(|(ours, theirs)| ours != theirs), NotInlined::Differs("personality"))?;
    let [ours, theirs] = [caller, callee].map(|func| module.function_has(func, AttrKind::StrictFp));
    refuse_if(ours != theirs, NotInlined::Differs("`strictfp` attribute"))?;

    let mut copies_arguments = false;
    for param in source.params().filter(|&param| stack::byval_type(site, body, param).is_some()) {
        copies_arguments = true;
        byval_space(site, param)?;
    }
    if body[call].flags.contains(Flags::MUSTTAIL) && has_musttail(source) {
        let same_result = module.signature(caller).result == module.signature(callee).result;
        refuse_if(copies_arguments || !same_result || module.signature(caller).variadic, NotInlined::MustTail)?;
    }
    if let Some(unwind) = body.targets(call).nth(1) {
        let pad = body.block_insts(unwind).find(|&inst| body[inst].op.is_exception_pad()).map(|pad| body[pad]);
        let landing = pad.filter(|pad| matches!(pad.op, Op::LandingPad { .. })).map(|pad| pad.ty);
        let fits = |inst: Inst| match source[inst].op {
            Op::LandingPad { .. } => landing.is_some(),
            Op::Resume => landing == Some(module.type_of(source, source.operand(inst, 0))),
            op => !op.is_exception_pad(),
        };
        refuse_if(!source.insts().all(fits), NotInlined::Unwinding)?;
    }
    Ok(())
}

/// The copy lies on the stack, so the parameter's address space must be the stack's or a flat one.
fn byval_space(Site { module, callee, .. }: Site<'_>, param: Param) -> Result<(), NotInlined> {
    let space = module.address_space(module.signature(callee).params[param.index()]).unwrap_or(0);
    let flat = if module.triple.starts_with("spir") { 4 } else { 0 };
    refuse_if(space != flat && space != module.data_layout().alloca_space(), NotInlined::ByValSpace(space))
}
