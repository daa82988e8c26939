//! A rough count of the machine operations in a body, for the cost model.

use sinter_gpu::{Builtin, Library};
use sinter_ir::{BinaryOp, Block, Body, CastOp, Inst, Module, Op, SideTable};

/// What a function of the maths library takes, such as `exp`, next to 1 for a sum.
const TRANSCENDENTAL: u64 = 20;
const DIVISION: u64 = 8;

/// The starts of the names of library functions that take more than an instruction or two.
const SLOW_FUNCTIONS: [&str; 13] =
    ["exp", "log", "pow", "sin", "cos", "tan", "erf", "gamma", "sqrt", "cbrt", "root", "hypot", "fmod"];

pub(super) fn operations(module: &Module, body: &Body) -> SideTable<Block, u64> {
    let mut operations = SideTable::default();
    for block in body.blocks() {
        operations[block] = body.block_insts(block).map(|inst| weight(module, body, inst)).sum();
    }
    operations
}

/// Whether it calls a slow function on one number at a time.
pub(super) fn has_slow_scalars(module: &Module, body: &Body) -> bool {
    body.insts().any(|inst| matches!(body[inst].op, Op::Call(_)) && weight(module, body, inst) == TRANSCENDENTAL)
}

fn weight(module: &Module, body: &Body, inst: Inst) -> u64 {
    let widest =
        body.operands(inst).first().map(|&first| module.type_of(body, first)).into_iter().chain([body[inst].ty]);
    let lanes =
        widest.filter(|&ty| !module.is_aggregate(ty)).filter_map(|ty| module.member_count(ty)).max().unwrap_or(1);
    match body[inst].op {
        Op::Debug(_) | Op::Phi | Op::Br | Op::Ret | Op::Gep(_) | Op::Alloca { .. } => 0,
        Op::ExtractElement | Op::InsertElement | Op::ShuffleVector | Op::ExtractValue(_) | Op::InsertValue(_) => 0,
        Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast | CastOp::Trunc | CastOp::SExt | CastOp::ZExt) => 0,
        Op::Binary(BinaryOp::FDiv | BinaryOp::FRem) => lanes * DIVISION,
        Op::Call(_) if matches!(Builtin::called_by(module, body, inst), Some(Builtin::Query(..))) => 0,
        Op::Call(_) => {
            let name = module.called_function(body, inst).map(|callee| module.global_text(callee)).unwrap_or_default();
            let is_quick = Library::called_by(module, body, inst).is_some()
                && !SLOW_FUNCTIONS.iter().any(|slow| name.contains(slow));
            lanes * if is_quick { 1 } else { TRANSCENDENTAL }
        }
        _ => lanes,
    }
}
