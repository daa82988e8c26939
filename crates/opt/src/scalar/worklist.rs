//! Rewriting instructions until none changes.

use sinter_ir::{Body, Builder, Cfg, Handle, HandleSet, Inst, Module, Value};

use super::dce::is_dead;

/// What a rule did.
pub(super) enum Rewrite {
    /// This value can stand for the instruction.
    Replace(Value),
    /// The instruction was changed where it is.
    Changed,
    /// The instruction does nothing.
    Erase,
}

/// Applies `rule` to each reachable instruction, and again to those around a change. Dead instructions are erased on
/// the way. Returns whether anything changed.
pub(super) fn rewrite_all(
    module: &Module,
    body: &mut Body,
    cfg: &Cfg,
    mut rule: impl FnMut(&mut Body, Inst) -> Option<Rewrite>,
) -> bool {
    let all = cfg.reverse_postorder().iter().flat_map(|&block| body.block_insts(block));
    let mut pending: Vec<Inst> = all.filter(|&inst| !body[inst].op.is_debug()).collect();
    pending.reverse();
    let mut queued: HandleSet<Inst> = pending.iter().copied().collect();
    let (mut changed, mut affected) = (false, Vec::new());
    while let Some(inst) = pending.pop() {
        queued.remove(inst);
        if !body.contains(inst) || !cfg.is_reachable(body.block_of(inst)) {
            continue;
        }
        let first_new = body.inst_bound();
        affected.clear();
        affected.extend(body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        let rewrite = if is_dead(module, body, inst) { Some(Rewrite::Erase) } else { rule(body, inst) };
        let Some(rewrite) = rewrite else { continue };
        affected.extend(body.users(inst));
        match rewrite {
            Rewrite::Replace(_) if !body.is_used(inst) => continue,
            Rewrite::Replace(value) => {
                if let Some(new) = value.as_inst().filter(|&new| new.index() >= first_new) {
                    body[new].name = body[inst].name;
                }
                body.replace_uses(inst, value);
                if is_dead(module, body, inst) {
                    body.erase(inst);
                }
            }
            Rewrite::Changed => affected.push(inst),
            Rewrite::Erase => Builder::erase(module, body, inst),
        }
        affected.extend((first_new..body.inst_bound()).rev().map(Inst::from_index));
        pending.extend(affected.iter().copied().filter(|&next| queued.insert(next)));
        changed = true;
    }
    changed
}
