//! The shape of operand lists, which all other rules rely on.
//!
//! - An operation has as many operands as [`Op`] lists, with labels exactly where it lists them.
//! - The bundles of a call account for its bundled operands.
//! - Operands that are local belong to this body, and are placed in it.

use crate::body::Body;
use crate::handle::{Handle, Inst};
use crate::module::Module;
use crate::op::{Call, DebugKind, DebugOp, Op};
use crate::value::{Value, ValueKind};

#[inline(always)]
pub(super) fn has_shape(module: &Module, op: &Op, operands: &[Value]) -> bool {
    let count = operands.len();
    match op {
        Op::Unreachable | Op::Fence(..) => count == 0,
        Op::FNeg | Op::Cast(_) | Op::Freeze | Op::Alloca { .. } | Op::Load(_) | Op::ExtractValue(_) | Op::VaArg => {
            count == 1
        }
        Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Store(_) => count == 2,
        Op::AtomicRmw(..) | Op::ExtractElement | Op::InsertValue(_) => count == 2,
        Op::Select | Op::CmpXchg(..) | Op::InsertElement | Op::ShuffleVector => count == 3,
        Op::Gep(_) | Op::CatchPad | Op::CleanupPad => count >= 1,
        Op::LandingPad { .. } => true,
        Op::Ret => count <= 1 && labels_are(operands, |_| false),
        Op::Resume => count == 1 && labels_are(operands, |_| false),
        Op::Br => count == 1 && labels_are(operands, |_| true),
        Op::CondBr => count == 3 && labels_are(operands, |at| at > 0),
        Op::Switch => count >= 2 && count.is_multiple_of(2) && labels_are(operands, |at| at % 2 == 1),
        Op::Phi => count.is_multiple_of(2) && labels_are(operands, |at| at % 2 == 1),
        Op::IndirectBr => count >= 1 && labels_are(operands, |at| at > 0),
        Op::CatchSwitch { unwinds } => count >= 2 + usize::from(*unwinds) && labels_are(operands, |at| at > 0),
        Op::CatchRet => count == 2 && labels_are(operands, |at| at > 0),
        Op::CleanupRet => (1..=2).contains(&count) && labels_are(operands, |at| at > 0),
        Op::Call(call) => has_call_shape(module, call, count, 0),
        Op::Invoke(call) => has_call_shape(module, call, count, 2) && labels_precede_callee(operands, 2),
        Op::CallBr(call) => {
            let labels = operands.iter().filter_map(|operand| operand.as_block()).count();
            labels > 0 && has_call_shape(module, call, count, labels) && labels_precede_callee(operands, labels)
        }
        Op::Debug(debug) => has_debug_shape(*debug, count),
    }
}

#[inline]
fn labels_are(operands: &[Value], is_label: impl Fn(usize) -> bool) -> bool {
    operands.iter().enumerate().all(|(position, operand)| operand.as_block().is_some() == is_label(position))
}

fn labels_precede_callee(operands: &[Value], labels: usize) -> bool {
    let callee = operands.len() - 1;
    labels_are(operands, |at| (callee - labels..callee).contains(&at))
}

#[inline]
fn has_call_shape(module: &Module, call: &Call, count: usize, labels: usize) -> bool {
    let bundles = call.bundles.map_or(&[][..], |bundles| module.bundles(bundles));
    let bundled: usize = bundles.iter().map(|bundle| usize::from(bundle.len)).sum();
    bundled == usize::from(call.bundled) && count > bundled + labels
}

fn has_debug_shape(debug: DebugOp, count: usize) -> bool {
    if count == 0 {
        return false;
    }
    let locations = debug.locations(count);
    match (debug.kind, debug.list) {
        (DebugKind::Label, _) => locations.start == locations.end,
        (_, true) => locations.start <= locations.end,
        (_, false) => locations.start + 1 == locations.end,
    }
}

/// Whether `value` is something that `body` has, or is not local at all.
#[inline]
pub(super) fn is_present(body: &Body, value: Value) -> bool {
    match value.kind() {
        ValueKind::Inst(inst) => inst.index() < body.inst_bound() && body.contains(inst),
        ValueKind::Param(param) => param.index() < body.params().len(),
        ValueKind::Block(block) => block.index() < body.block_bound() && body.contains_block(block),
        _ => true,
    }
}

/// Whether the printer can be asked for `inst`.
pub(super) fn is_printable(module: &Module, body: &Body, inst: Inst) -> bool {
    let (op, operands) = (&body[inst].op, body.operands(inst));
    has_shape(module, op, operands)
        && operands.iter().all(|&operand| is_present(body, operand))
        && op.as_call().is_none_or(|call| module.as_signature(call.ty).is_some())
}
