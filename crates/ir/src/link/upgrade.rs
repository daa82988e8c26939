//! Respelling globals that were written for an older dialect than their module now has.
//!
//! Memory and capture attributes and debug instructions get the new spelling, and constant expressions that LLVM has
//! retired become instructions.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::error::LinkWarning;
use super::intrinsics;
use crate::attr::AttrKind;
use crate::body::{Body, InstData, Position};
use crate::constant::{ConstKind, InRange};
use crate::di::{Kind, dw};
use crate::handle::{AttrList, AttrSet, Global, Handle, Inst, Node};
use crate::module::Module;
use crate::op::{BinaryOp, CastOp, DebugOp, Op};
use crate::remap::Remap;
use crate::value::{Const, Value};

/// The first LLVM whose `inrange` counts bytes.
const BYTE_RANGES_SINCE: u8 = 19;
/// The first LLVM that has `DW_CC_LLVM_DeviceKernel`.
const DEVICE_KERNEL_SINCE: u8 = 21;

pub(super) fn respell(module: &mut Module, globals: &[Global], warnings: &mut Vec<LinkWarning>) {
    let mut lists = FxHashMap::default();
    let mut current = |module: &Module, list| *lists.entry(list).or_insert_with(|| current_attrs(module, list));
    for &global in globals {
        let mut data = module[global].clone();
        data.kind.operands_mut().for_each(|operand| *operand = without_old_ranges(module, *operand));
        let mut stuck = data.kind.operands().find_map(|operand| retired_op(module, operand));
        module[global] = data;
        if let Some(func) = module.as_func(global) {
            module.function_mut(func).attrs = current(module, module.function(func).attrs);
            module.edit_body(func, |module, body| {
                let mut pending: Vec<Inst> = body.insts().collect();
                while let Some(inst) = pending.pop() {
                    if let Some(call) = body[inst].op.as_call_mut() {
                        call.attrs = current(module, call.attrs);
                    }
                    make_record(module, body, inst);
                    body.map_operands(inst, |used| {
                        used.as_const().map_or(used, |used| without_old_ranges(module, used).into())
                    });
                    stuck = stuck.or(expand_retired(module, body, inst, &mut pending));
                }
            });
        }
        if let Some(op) = stuck {
            let (symbol, version) = (module.speller().global(global), module.dialect.version);
            warnings.push(LinkWarning::RetiredConstant { symbol, operation: op.keyword(), version });
        }
    }
    intrinsics::upgrade(module, globals);
    rename_kernel_convention(module);
}

/// No LLVM reads both the old and the new name that debug info has for the convention of kernels.
fn rename_kernel_convention(module: &mut Module) {
    const FIELD: usize = Kind::SubroutineType.field_index("cc").expect("a subroutine type has a convention");
    let [old, new] = [dw::DW_CC_LLVM_OpenCLKernel, dw::DW_CC_LLVM_DeviceKernel].map(|is| module.md_number(is.into()));
    let bound = if module.dialect.version >= DEVICE_KERNEL_SINCE { module.node_bound() } else { 0 };
    for node in (0..bound).map(Node::from_index) {
        if module.node(node).is(Kind::SubroutineType) && module.node(node).operand(FIELD) == Some(old) {
            let mut data = module.node(node).clone();
            data.operands[FIELD] = Some(new);
            module.set_node(node, data);
        }
    }
}

fn current_attrs(module: &Module, list: AttrList) -> AttrList {
    use AttrKind::{
        ArgMemOnly, InaccessibleMemOnly, InaccessibleMemOrArgMemOnly, Memory, ReadNone, ReadOnly, WriteOnly,
    };
    let old_words = [ReadNone, ReadOnly, WriteOnly, ArgMemOnly, InaccessibleMemOnly, InaccessibleMemOrArgMemOnly];
    let (sets, stated) = (module.attr_sets(list), module.function_attrs(list));
    let mut function = sets.function();
    if module.dialect.version >= Memory.since() && old_words.iter().any(|&word| stated.has(word)) {
        let others = stated.iter().filter(|attr| !old_words.contains(&attr.kind()));
        function = module.attr_set(others.chain(module.memory_attrs(stated.memory_effects())));
    }
    let param = |&set: &AttrSet| {
        let attrs = module.attrs(set).iter();
        module.attr_set(
            attrs.map(|attr| if attr.kind() == AttrKind::NoCapture { module.never_captured_attr() } else { attr }),
        )
    };
    module.attr_list(function, sets.result(), &sets.params().iter().map(param).collect::<SmallVec<[_; 8]>>())
}

/// LLVM refuses a module that has both calls to `llvm.dbg.*` and records.
fn make_record(module: &Module, body: &mut Body, inst: Inst) {
    if let Op::Debug(debug @ DebugOp { call: Some(_), .. }) = body[inst].op
        && module.dialect.debug_records
    {
        body.truncate_operands(inst, body.operands(inst).len() - 1);
        body[inst] = InstData {
            loc: body[inst].loc,
            ..InstData::new(Op::Debug(DebugOp { call: None, ..debug }), body[inst].ty)
        };
    }
}

/// `constant` and everything that it is made of, short of the contents of globals.
fn parts(module: &Module, constant: Const) -> impl Iterator<Item = Const> {
    let mut pending = SmallVec::<[Const; 8]>::from_slice(&[constant]);
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend_from_slice(module.constant(next).kind.operands());
        Some(next)
    })
}

/// An `inrange` is only a promise, so one in a spelling that the dialect has lost can go.
fn without_old_ranges(module: &Module, constant: Const) -> Const {
    let mut map = Remap::default();
    for part in parts(module, constant).filter(|_| module.dialect.version >= BYTE_RANGES_SINCE) {
        if let ConstKind::Expr(expr) = &module.constant(part).kind
            && let Some(InRange::Operand(_)) = expr.in_range
        {
            map.map_constant(part, module.const_expr(module.const_type(part), expr.op, expr.flags, &expr.operands));
        }
    }
    map.within(module).constant(constant)
}

/// The first LLVM that has no constant expression for `op`.
fn retired_in(op: Op) -> Option<u8> {
    use BinaryOp::{AShr, And, LShr, Mul, Or, Shl};
    use CastOp::{FpExt, FpToSi, FpToUi, FpTrunc, SExt, SiToFp, UiToFp, ZExt};
    Some(match op {
        Op::ExtractValue(_) | Op::InsertValue(_) => 15,
        Op::Binary(op) if op.is_float() || op.can_trap() => 15,
        Op::FNeg => 16,
        Op::Select => 17,
        Op::Binary(And | Or | LShr | AShr) => 18,
        Op::Cast(ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp) => 18,
        Op::ICmp(_) | Op::FCmp(_) | Op::Binary(Shl) => 19,
        Op::Binary(Mul) => 21,
        _ => return None,
    })
}

fn ops(module: &Module, constant: Const) -> impl Iterator<Item = Op> {
    parts(module, constant).filter_map(|part| match &module.constant(part).kind {
        ConstKind::Expr(expr) => Some(expr.op),
        _ => None,
    })
}

fn retired_op(module: &Module, constant: Const) -> Option<Op> {
    ops(module, constant).find(|&op| retired_in(op).is_some_and(|version| module.dialect.version >= version))
}

/// Makes instructions, which join `pending`, of the operands that hold a retired expression. Returns one that stays.
fn expand_retired(module: &Module, body: &mut Body, inst: Inst, pending: &mut Vec<Inst>) -> Option<Op> {
    let mut stuck = None;
    for position in 0..body.operands(inst).len() {
        let Some(constant) = body.operand(inst, position).as_const() else { continue };
        let Some(retired) = retired_op(module, constant) else { continue };
        let ty = module.const_type(constant);
        if body[inst].op.is_debug() {
            body.set_operand(inst, position, module.poison(ty));
            continue;
        }
        let edge = body[inst].op.is_phi().then(|| body.operand(inst, position + 1).as_block()).flatten();
        // The end of a phi's predecessor is passed on the way to other blocks too.
        let is_safe = edge.is_none() || !ops(module, constant).any(|op| matches!(op, Op::Binary(op) if op.can_trap()));
        let (ConstKind::Expr(expr), true) = (&module.constant(constant).kind, is_safe) else {
            stuck = Some(retired);
            continue;
        };
        let place = edge.map_or(Position::Before(inst), |block| body.before_terminator(block));
        let operands: SmallVec<[Value; 4]> = expr.operands.iter().map(|&operand| operand.into()).collect();
        let expanded = body.insert(place, InstData { flags: expr.flags, ..InstData::new(expr.op, ty) }, &operands);
        pending.push(expanded);
        body.set_operand(inst, position, expanded);
        // A phi has the same value for each edge from one block.
        for other in (position..body.operands(inst).len()).step_by(2).filter(|_| edge.is_some()) {
            if body.operand(inst, other + 1).as_block() == edge {
                body.set_operand(inst, other, expanded);
            }
        }
    }
    stuck
}
