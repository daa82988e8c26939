//! Respelling globals that were written for an older dialect than their module now has.
//!
//! Attributes and debug instructions get the new spelling, and constant expressions that LLVM has
//! retired become instructions.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{attrs, upgrade_intrinsics};
use crate::body::{Body, InstData, Position};
use crate::constant::{ConstKind, InRange};
use crate::di::{Kind, dw};
use crate::dialect::Feature;
use crate::handle::{Global, Handle, Inst, Node};
use crate::module::Module;
use crate::op::{DebugOp, Op};
use crate::remap::Remap;
use crate::value::{Const, Value};

/// A global with a retired constant expression that cannot become an instruction.
pub(crate) struct Stuck {
    pub(crate) global: Global,
    pub(crate) operation: &'static str,
}

pub(crate) fn respell(module: &mut Module, globals: &[Global]) -> Vec<Stuck> {
    let (mut lists, mut all_stuck) = (FxHashMap::default(), Vec::new());
    let mut current = |module: &Module, list| *lists.entry(list).or_insert_with(|| attrs::upgraded(module, list));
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
        all_stuck.extend(stuck.map(|op| Stuck { global, operation: op.keyword() }));
    }
    upgrade_intrinsics::upgrade(module, globals);
    rename_kernel_convention(module);
    all_stuck
}

/// No LLVM reads both the old and the new name that debug info has for the convention of kernels.
fn rename_kernel_convention(module: &mut Module) {
    const FIELD: usize = Kind::SubroutineType.field_index("cc").expect("a subroutine type has a convention");
    let [old, new] = [dw::DW_CC_LLVM_OpenCLKernel, dw::DW_CC_LLVM_DeviceKernel].map(|is| module.md_number(is.into()));
    let bound = if module.dialect.has(Feature::DeviceKernelConvention) { module.node_bound() } else { 0 };
    for node in (0..bound).map(Node::from_index) {
        if module.node(node).is(Kind::SubroutineType) && module.node(node).operand(FIELD) == Some(old) {
            let mut data = module.node(node).clone();
            data.operands[FIELD] = Some(new);
            module.set_node(node, data);
        }
    }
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
    for part in parts(module, constant).filter(|_| !module.dialect.has(Feature::IndexRanges)) {
        if let ConstKind::Expr(expr) = &module.constant(part).kind
            && let Some(InRange::Operand(_)) = expr.in_range
        {
            map.map_constant(part, module.const_expr(module.const_type(part), expr.op, expr.flags, &expr.operands));
        }
    }
    map.within(module).constant(constant)
}

fn ops(module: &Module, constant: Const) -> impl Iterator<Item = Op> {
    parts(module, constant).filter_map(|part| match &module.constant(part).kind {
        ConstKind::Expr(expr) => Some(expr.op),
        _ => None,
    })
}

fn retired_op(module: &Module, constant: Const) -> Option<Op> {
    ops(module, constant)
        .find(|&op| Feature::of_constant_op(&op).is_some_and(|feature| feature.is_retired_in(module.dialect.version)))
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
