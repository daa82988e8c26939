//! Restoring SSA form after blocks have been copied.
//!
//! A value with several copies goes through a stack slot for a moment: each copy is stored, the uses that more than
//! one can reach are loads, and promotion places the phis.

use sinter_ir::{Align, Block, Body, Builder, Cfg, Dominators, Inst, Module, Position, Use};

use super::promote::{Slot, promote};

/// The values that have been given slots.
#[derive(Default)]
pub(super) struct Repair {
    slots: Vec<Slot>,
}

/// The block at whose end, or in which, an operand is needed.
fn needed_in(body: &Body, Use { user, position }: Use) -> Block {
    let edge = body[user].op.is_phi().then(|| body.operand(user, position + 1).as_block());
    edge.flatten().unwrap_or_else(|| body.block_of(user))
}

/// The uses of `inst`, for a debugger too, in the blocks that `is_inside` refuses.
pub(super) fn uses_outside(body: &Body, inst: Inst, is_inside: impl Fn(Block) -> bool) -> Vec<Use> {
    body.uses_with_debug(inst).filter(|&found| !is_inside(needed_in(body, found))).collect()
}

/// Whether loads can be put where `uses` need their value. A pad, or a block that ends in one, may have no room.
pub(super) fn can_reload(body: &Body, uses: &[Use]) -> bool {
    uses.iter().all(|&found| {
        let place =
            if body[found.user].op.is_phi() { body.terminator(needed_in(body, found)) } else { Some(found.user) };
        place.is_some_and(|place| !body[place].op.is_exception_pad())
    })
}

impl Repair {
    /// Makes a slot for `inst`, which is stored there at the end of its block.
    pub(super) fn spill(&mut self, module: &Module, body: &mut Body, inst: Inst) -> Inst {
        let slot = Slot::new(module, body, body[inst].ty);
        let alloca = slot.alloca;
        body[alloca].name = body[inst].name;
        let end = body.before_terminator(body.block_of(inst));
        Builder::new(module, body, end).store(inst, alloca, Align::ONE);
        self.slots.push(slot);
        alloca
    }

    /// Makes `uses` read `slot`.
    pub(super) fn reload(module: &Module, body: &mut Body, slot: Inst, uses: &[Use]) {
        for &found in uses {
            let is_phi = body[found.user].op.is_phi();
            let position =
                if is_phi { body.before_terminator(needed_in(body, found)) } else { Position::Before(found.user) };
            let ty = module.type_of(body, body.operand(found.user, found.position));
            let value = Builder::new(module, body, position).load(ty, slot, Align::ONE);
            body.set_operand(found.user, found.position, value);
        }
    }

    /// Turns the slots back into values.
    pub(super) fn finish(self, module: &Module, body: &mut Body) {
        if !self.slots.is_empty() {
            let cfg = Cfg::new(body);
            promote(module, body, &cfg, &Dominators::new(&cfg), &self.slots);
        }
    }
}
