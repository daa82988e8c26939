//! Editing the edges between blocks, with the phis kept in step.
//!
//! A phi's entries are found through the uses of the predecessor that they name, so no edit searches a phi that has
//! thousands of them.

use rustc_hash::FxHashMap;
use sinter_ir::{Block, Body, Builder, Const, HandleSet, Inst, Module, Name, Op, Use, Value};
use smallvec::SmallVec;

/// The operands of phis that name `block` as a predecessor; the value is the operand before.
pub(super) fn phi_entries(body: &Body, block: Block) -> impl Iterator<Item = Use> + '_ {
    body.uses(block).filter(|found| body[found.user].op.is_phi())
}

/// The operand of `phi` that it gives when entered from `predecessor`.
pub(super) fn incoming_position(body: &Body, phi: Inst, predecessor: Block) -> Option<usize> {
    let operands = body.operands(phi);
    let label = match operands.len() {
        ..=32 => operands.iter().position(|&operand| operand == predecessor.into()),
        _ => body.uses(predecessor).find(|found| found.user == phi).map(|found| found.position),
    };
    label.map(|label| label - 1)
}

/// What `phi` gives when entered from `predecessor`.
pub(super) fn incoming(body: &Body, phi: Inst, predecessor: Block) -> Option<Value> {
    incoming_position(body, phi, predecessor).map(|position| body.operand(phi, position))
}

/// Where the only edge to `block` comes from.
pub(super) fn only_predecessor(body: &Body, block: Block) -> Option<Block> {
    let mut predecessors = body.predecessors(block);
    predecessors.next().filter(|_| predecessors.next().is_none())
}

/// Whether a `blockaddress` names `block`, which must then stay.
pub(super) fn is_addressed(body: &Body, block: Block) -> bool {
    body.addressed_blocks().iter().any(|&(_, addressed)| addressed == block)
}

/// Whether `block` ends in a `br` or `switch`, whose edges may lead anywhere.
pub(super) fn ends_in_branch(body: &Body, block: Block) -> bool {
    body.terminator(block).is_some_and(|last| matches!(body[last].op, Op::Br | Op::CondBr | Op::Switch))
}

/// Drops the phi entries for the edges that `block` has lost.
pub(super) fn prune_phis(body: &mut Body, block: Block) {
    let mut entries: SmallVec<[Use; 8]> = phi_entries(body, block).collect();
    if entries.is_empty() {
        return;
    }
    let mut edges = FxHashMap::<Block, usize>::default();
    body.successors(block).for_each(|target| *edges.entry(target).or_default() += 1);
    // From the back, so that filling a gap with the last entry moves none that is still to go.
    entries.sort_unstable_by_key(|entry| (entry.user, std::cmp::Reverse(entry.position)));
    for of_phi in entries.chunk_by(|first, second| first.user == second.user) {
        let phi = of_phi[0].user;
        let kept = edges.get(&body.block_of(phi)).copied().unwrap_or(0);
        for entry in &of_phi[..of_phi.len().saturating_sub(kept)] {
            let last = body.operands(phi).len() - 1;
            body.set_operand(phi, entry.position - 1, body.operand(phi, last - 1));
            body.set_operand(phi, entry.position, body.operand(phi, last));
            body.truncate_operands(phi, last - 1);
        }
    }
}

/// Gives the phis of `target` entries for a new edge from `new`, like those for `old` with `map` applied.
pub(super) fn copy_edge(body: &mut Body, target: Block, old: Block, new: Block, map: impl Fn(Value) -> Value) {
    for phi in body.phis(target).collect::<SmallVec<[Inst; 8]>>() {
        let value = incoming(body, phi, old).expect("a phi has an entry for each predecessor");
        body.push_entry(phi, map(value), new);
    }
}

/// Makes `branch` another kind of terminator. Its targets' phis must have entries for all the edges that it gets.
pub(super) fn rewrite_branch(module: &Module, body: &mut Body, branch: Inst, op: Op, operands: &[Value]) {
    body[branch].op = op;
    body[branch].attachments = module.retain_attachments(body[branch].attachments, |kind| kind == Name::LOOP);
    body.set_operands(branch, operands);
    prune_phis(body, body.block_of(branch));
}

/// Makes `branch` go to `target` alone.
pub(super) fn jump_to(module: &Module, body: &mut Body, branch: Inst, target: Block) {
    rewrite_branch(module, body, branch, Op::Br, &[target.into()]);
}

/// Where a conditional `br` or a `switch` goes if its condition is the integer `condition`.
pub(super) fn taken_target(module: &Module, body: &Body, branch: Inst, condition: Value) -> Option<Block> {
    module.as_int(condition)?;
    match body[branch].op {
        Op::CondBr => body.operand(branch, if condition == Const::TRUE.into() { 1 } else { 2 }).as_block(),
        Op::Switch => match body.entries(branch).find(|&(case, _)| case == condition) {
            Some((_, target)) => Some(target),
            None => body.operand(branch, 1).as_block(),
        },
        _ => None,
    }
}

/// Erases `block`, which no path reaches. Whatever still uses its values is unreachable too, and gets `poison`.
pub(super) fn erase_block(module: &Module, body: &mut Body, block: Block) {
    while let Some(inst) = body.last_inst(block) {
        Builder::erase(module, body, inst);
    }
    prune_phis(body, block);
    if is_addressed(body, block) {
        Builder::new(module, body, sinter_ir::Position::End(block)).unreachable();
    } else {
        body.erase_block(block);
    }
}

/// Erases the blocks that no path from the entry reaches, and returns whether there were any.
pub(super) fn remove_unreachable_blocks(module: &Module, body: &mut Body) -> bool {
    let (mut reached, mut pending) = (HandleSet::default(), vec![body.entry()]);
    reached.insert(body.entry());
    while let Some(block) = pending.pop() {
        pending.extend(body.successors(block).filter(|&next| reached.insert(next)));
    }
    let is_stub =
        |block| is_addressed(body, block) && body.block_insts(block).all(|inst| body[inst].op == Op::Unreachable);
    let dead: Vec<Block> = body.blocks().filter(|&block| !reached.contains(block) && !is_stub(block)).collect();
    dead.iter().for_each(|&block| erase_block(module, body, block));
    !dead.is_empty()
}
