//! Taking back the flags whose effects `freeze` and `llvm.arithmetic.fence` contain, since SPIR-V has neither.
//!
//! There is an extension for the fence, but Intel's runtime for CPUs rejects it. Nor does a detour work: drivers see
//! through casts and copies, and PoCL through volatile variables. What all of them respect is the lack of a decoration.

use sinter_ir::{Block, Body, CastOp, Cfg, Flags, HandleSet, Inst, Module, Op, SideTable, Value};

/// Makes sure that no flag can make poison of what a `freeze` gets, since it is written as its operand.
pub(super) fn thaw(body: &mut Body) {
    let mut pending: Vec<Inst> = body.insts().filter(|&inst| body[inst].op == Op::Freeze).collect();
    let (mut seen, mut has_met_memory) = (HandleSet::default(), false);
    while let Some(inst) = pending.pop() {
        if !seen.insert(inst) {
            continue;
        }
        if matches!(body[inst].op, Op::Binary(_)) {
            body[inst].flags -= Flags::POISON_GENERATING | Flags::REASSOC;
        }
        if matches!(body[inst].op, Op::Load(_) | Op::Call(_)) && !std::mem::replace(&mut has_met_memory, true) {
            let stores = body.insts().filter(|&store| matches!(body[store].op, Op::Store(_)));
            pending.extend(stores.filter_map(|store| body.operand(store, 0).as_inst()));
        }
        // A load through an address that is poison is undefined anyway.
        if !matches!(body[inst].op, Op::Load(_)) {
            pending.extend(body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        }
    }
}

/// Makes strict the operations that use the result of a fence, and says whether there is one.
///
/// Their operands may then be neither contracted with them nor reassociated. What comes before a fence keeps its flags,
/// and so stays as free as it was.
pub(super) fn respect_fences(module: &Module, body: &mut Body) -> bool {
    let is_fence = |&inst: &Inst| {
        module
            .called_function(body, inst)
            .is_some_and(|callee| module.global_name(callee).starts_with(b"llvm.arithmetic.fence"))
    };
    let mut pending: Vec<Inst> = body.insts().filter(is_fence).collect();
    if pending.is_empty() {
        return false;
    }
    let (mut seen, mut memory) = (HandleSet::default(), Memory::new(body));
    while let Some(source) = pending.pop() {
        for user in body.uses(Value::from(source)).map(|used| used.user).collect::<Vec<Inst>>() {
            match body[user].op {
                Op::Binary(op) if op.is_float() => body[user].flags -= Flags::CONTRACT | Flags::REASSOC,
                // A driver may hand the value to any later load, or get it back from a call that it inlines.
                Op::Store(_) => pending.extend(memory.loads_after(body, user)),
                Op::Call(_) if seen.insert(user) => {
                    pending.extend(memory.loads_after(body, user).into_iter().chain([user]))
                }
                op if passes_values_on(op) && seen.insert(user) => pending.push(user),
                _ => {}
            }
        }
    }
    true
}

fn passes_values_on(op: Op) -> bool {
    use Op::*;
    matches!(op, Phi | Select | Freeze | FNeg | Cast(CastOp::Bitcast | CastOp::FpExt | CastOp::FpTrunc))
        || matches!(op, ExtractElement | InsertElement | ShuffleVector | ExtractValue(_) | InsertValue(_))
}

/// Hands out each load once, when a store is found that it may follow.
struct Memory {
    cfg: Cfg,
    passed: HandleSet<Inst>,
    entered: SideTable<Block, bool>,
}

impl Memory {
    fn new(body: &Body) -> Self {
        Self { cfg: Cfg::new(body), passed: HandleSet::default(), entered: SideTable::default() }
    }

    fn loads_after(&mut self, body: &Body, store: Inst) -> Vec<Inst> {
        let (mut loads, mut starts) = (Vec::new(), vec![store]);
        while let Some(start) = starts.pop() {
            let rest = std::iter::successors(Some(start), |&inst| body.next_inst(inst));
            loads.extend(
                rest.take_while(|&inst| self.passed.insert(inst)).filter(|&inst| matches!(body[inst].op, Op::Load(_))),
            );
            for &next in self.cfg.successors(body.block_of(start)) {
                if !std::mem::replace(&mut self.entered[next], true) {
                    starts.extend(body.first_inst(next));
                }
            }
        }
        loads
    }
}
