//! Calls of the intrinsics that an older LLVM lacks, names otherwise, or calls with other arguments.

use rustc_hash::FxHashMap;

use super::error::Lacking;
use super::expand;
use super::nvptx;
use super::upgrade_intrinsics::without_pointee;
use crate::attr::AttrKind;
use crate::body::Body;
use crate::builder::Builder;
use crate::conv::CallingConv;
use crate::dialect::intrinsics::{RENAMINGS, Renaming, after_stem};
use crate::dialect::{Feature, intrinsic_since};
use crate::handle::{AttrList, AttrSet, Func, Global, Inst, Type};
use crate::intrinsic::Intrinsic;
use crate::module::Module;
use crate::op::{Call, Op};
use crate::value::Value;

/// What becomes of the calls of one intrinsic.
#[derive(Clone)]
enum Plan {
    Keep,
    Rename(String),
    /// Older code does the same.
    Expand,
    /// A lifetime marker gets the size of its object first.
    AddSize,
    /// A masked access gets the alignment of its pointer as the argument after that.
    AddAlignment {
        pointer: usize,
    },
    DropLastArgument,
}

#[derive(Default)]
pub(super) struct Plans(FxHashMap<Func, Plan>);

impl Plans {
    pub(super) fn downgrade(&mut self, module: &Module, body: &mut Body, inst: Inst) -> Result<(), Lacking> {
        let Some(func) = module.called_function(body, inst).filter(|&func| module.intrinsic(func).is_some()) else {
            return Ok(());
        };
        if module.intrinsic(func) == Some(Intrinsic::Assume) {
            drop_assumed_bundles(module, body, inst);
        }
        let mut arguments = body.arguments(inst).to_vec();
        let mut sets =
            module.attr_sets(body[inst].op.as_call().map_or(AttrList::EMPTY, |call| call.attrs)).params().to_vec();
        sets.resize(arguments.len(), AttrSet::EMPTY);
        match self.0.entry(func).or_insert_with(|| plan(module, func)).clone() {
            Plan::Keep => return Ok(()),
            Plan::Expand => return expand::call(module, body, inst, func),
            Plan::Rename(_) if nvptx::first_barrier(module, body, inst, func) => return Ok(()),
            Plan::Rename(name) => return redirect(module, body, inst, &name, &arguments, &sets),
            Plan::AddSize => {
                arguments.insert(0, module.const_int(Type::I64, allocated_size(module, body, arguments[0])).into());
                sets.insert(0, AttrSet::EMPTY);
            }
            Plan::AddAlignment { pointer } => {
                let align = module.attrs(sets[pointer]).bytes(AttrKind::Align).unwrap_or(1);
                arguments.insert(pointer + 1, module.const_int(Type::I32, align as i64).into());
                sets[pointer] = module.retain_attrs(sets[pointer], |attr| attr.kind() != AttrKind::Align);
                sets.insert(pointer + 1, AttrSet::EMPTY);
            }
            Plan::DropLastArgument => _ = (arguments.pop(), sets.pop()),
        }
        // The declaration still has the name, so its successor has another until that is removed.
        redirect(module, body, inst, &format!("{}{SUCCESSOR}", module.global_text(func)), &arguments, &sets)
    }
}

const SUCCESSOR: &str = ".\0";

fn plan(module: &Module, func: Func) -> Plan {
    let (name, params, dialect) = (module.global_name(func), module.signature(func).params.len(), module.dialect);
    let is = |stem: &str| after_stem(name, stem).is_some() && !name.ends_with(SUCCESSOR.as_bytes());
    let lacks_alignment = |count| params == count && dialect.has(Feature::MaskedAlignmentArgument);
    if is("lifetime") && params == 1 && !dialect.has(Feature::UnsizedLifetimes) {
        Plan::AddSize
    } else if (is("masked.load") || is("masked.gather")) && lacks_alignment(3) {
        Plan::AddAlignment { pointer: 0 }
    } else if (is("masked.store") || is("masked.scatter")) && lacks_alignment(3) {
        Plan::AddAlignment { pointer: 1 }
    } else if is("objectsize") && params == 4 && !dialect.has(Feature::DynamicObjectSize) {
        Plan::DropLastArgument
    } else if ["annotation", "ptr.annotation", "var.annotation"].into_iter().any(is)
        && is_newer_annotation(module, func)
    {
        Plan::Expand
    } else if let Some(old) = RENAMINGS.iter().find_map(|renaming| old_name(module, name, renaming)) {
        Plan::Rename(old)
    } else if intrinsic_since(name) > dialect.version
        || RENAMINGS.iter().any(|renaming| is_newer_overload(module, name, renaming))
    {
        Plan::Expand
    } else {
        Plan::Keep
    }
}

fn is_newer_annotation(module: &Module, func: Func) -> bool {
    let params = &module.signature(func).params;
    let first_fixed = usize::from(module.signature(func).result != Type::VOID);
    let has_other_spaces =
        params.iter().skip(first_fixed).any(|&ty| module.address_space(ty).is_some_and(|space| space != 0));
    (has_other_spaces && !module.dialect.has(Feature::AnnotationSpaces))
        || (params.len() > 4 && !module.dialect.has(Feature::AnnotationArguments))
}

/// Whether `name` is for other types than the one form that the intrinsic had before it was overloaded.
fn is_newer_overload(module: &Module, name: &[u8], renaming: &Renaming) -> bool {
    let became_overloaded = renaming.since > module.dialect.version
        && renaming.new.strip_prefix(renaming.old).is_some_and(|added| added.contains(|c: char| c.is_ascii_digit()));
    became_overloaded && after_stem(name, renaming.old).is_some_and(|overload| !overload.is_empty())
}

fn old_name(module: &Module, name: &[u8], renaming: &Renaming) -> Option<String> {
    let name = str::from_utf8(name).ok().filter(|_| renaming.since > module.dialect.version)?;
    let mut parts = name.strip_prefix("llvm.")?.split('.');
    let is_same = renaming.new.split('.').all(|part| parts.next().is_some_and(|own| without_pointee(own) == part));
    is_same.then(|| ["llvm", renaming.old].into_iter().chain(parts).collect::<Vec<_>>().join("."))
}

/// Makes `inst` call the intrinsic of this name instead, with these arguments and attributes for them.
fn redirect(
    module: &Module,
    body: &mut Body,
    inst: Inst,
    name: &str,
    arguments: &[Value],
    sets: &[AttrSet],
) -> Result<(), Lacking> {
    let Op::Call(call @ Call { bundles: None, .. }) = body[inst].op else {
        return Err(Lacking(format!("`{}` with an `invoke` or operand bundles", name.trim_end_matches(SUCCESSOR))));
    };
    let params: Vec<Type> = arguments.iter().map(|&argument| module.type_of(body, argument)).collect();
    let (ty, old) = (module.function_type(body[inst].ty, &params), module.attr_sets(call.attrs));
    let stated =
        module.called_function(body, inst).map(|func| module.attr_sets(module.function(func).attrs).function());
    let attrs = module.attr_list(stated.unwrap_or(AttrSet::EMPTY), AttrSet::EMPTY, &[]);
    let callee = module.declare(name, ty, CallingConv::C, attrs);
    body[inst].op = Op::Call(Call::new(ty, call.conv, module.attr_list(old.function(), old.result(), sets)));
    body.set_operands(inst, &[arguments, &[callee.into()]].concat());
    Ok(())
}

/// The size of the `alloca` that `object` is, or -1.
fn allocated_size(module: &Module, body: &Body, object: Value) -> i64 {
    let size = object.as_inst().and_then(|alloca| {
        let Op::Alloca { ty, .. } = body[alloca].op else { return None };
        let one = module.layout(ty).filter(|layout| !layout.is_scalable())?.alloc_size();
        i64::try_from(one.checked_mul(module.as_u64(body.operand(alloca, 0))?)?).ok()
    });
    size.unwrap_or(-1)
}

/// What a bundle assumes only informs.
fn drop_assumed_bundles(module: &Module, body: &mut Body, inst: Inst) {
    let Op::Call(call @ Call { bundles: Some(bundles), .. }) = body[inst].op else { return };
    let is_newer = module.bundles(bundles).iter().any(|bundle| module.bytes(bundle.tag) == b"separate_storage");
    if !module.dialect.has(if is_newer { Feature::SeparateStorage } else { Feature::AssumeBundles }) {
        let (condition, callee) = (body.operand(inst, 0), body.callee(inst).expect("a call has a callee"));
        Builder::before(module, body, inst).call_as(
            Call::new(call.ty, call.conv, AttrList::EMPTY),
            callee,
            &[condition],
        );
        body.erase(inst);
    }
}

/// Removes the declarations that nothing may call any more, and gives their successors their names.
pub(super) fn remove_replaced(module: &mut Module) {
    let intrinsics: Vec<Func> = module.functions().filter(|&func| module.intrinsic(func).is_some()).collect();
    for &func in &intrinsics {
        if !matches!(plan(module, func), Plan::Keep) && !module.is_mentioned(Global::from(func)) {
            module.remove_global(func);
        }
    }
    for func in intrinsics {
        if let Some(name) = module.global_name(func).strip_suffix(SUCCESSOR.as_bytes()).map(|name| module.name(name)) {
            module.rename_global(func, Some(name));
        }
    }
}
