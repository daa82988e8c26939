//! Turning `alloca`s that are only loaded and stored into SSA values.
//!
//! Phis go on the iterated dominance frontier of the stores, where the value is live. One walk down the dominator
//! tree then renames the loads of all slots together.

mod placement;

use sinter_ir::{
    Block, Body, Builder, Cfg, Cursor, Dominators, Flags, Inst, InstData, Module, Op, Position, SideTable, Type, Value,
};
use smallvec::SmallVec;

use self::placement::{Placement, Usage};
use super::variables::{Variable, Variables};
use crate::analysis::View;

/// An `alloca` whose only uses are plain loads and stores of the type that it holds.
pub(super) struct Slot {
    pub(super) alloca: Inst,
    pub(super) ty: Type,
    pub(super) variables: Variables,
}

impl Slot {
    /// Makes a slot in the entry block.
    pub(super) fn new(module: &Module, body: &mut Body, ty: Type) -> Self {
        let start = body.start_of(body.entry());
        let alloca = Builder::new(module, body, start).alloca(ty, module.align_of(ty));
        Self { alloca: alloca.as_inst().expect("an `alloca` is an instruction"), ty, variables: Variables::new() }
    }

    /// `alloca` as a slot, if its uses allow that; its lifetime markers and declarations are then erased.
    pub(super) fn claim(module: &Module, body: &mut Body, alloca: Inst) -> Option<Self> {
        let view = View::new(module, body);
        let Op::Alloca { ty, .. } = body[alloca].op else { return None };
        if module.as_u64(body.operand(alloca, 0)) != Some(1) || body[alloca].flags != Flags::empty() {
            return None;
        }
        let (mut markers, mut is_described) = (SmallVec::<[Inst; 4]>::new(), false);
        for found in body.uses_with_debug(alloca) {
            let user = found.user;
            let is_whole = |value: Value| view.ty(value) == ty && module.is_simple_access(body, user);
            match body[user].op {
                Op::Debug(_) => is_described = true,
                Op::Load(_) if is_whole(user.into()) => {}
                Op::Store(_) if found.position == 1 && is_whole(body.operand(user, 0)) => {}
                Op::Call(_) if view.is_lifetime_marker(user) => markers.push(user),
                Op::Cast(_) if body.users(user).all(|marker| view.is_lifetime_marker(marker)) => {
                    markers.extend(body.users(user).chain([user]));
                }
                _ => return None,
            }
        }
        markers.into_iter().for_each(|marker| Builder::erase(module, body, marker));
        let variables = if is_described { Variable::take_declared(module, body, alloca) } else { Variables::new() };
        Some(Self { alloca, ty, variables })
    }
}

/// Replaces the loads of `slots` with values, and erases the slots. The CFG stays as it is.
pub(super) fn promote(module: &Module, body: &mut Body, cfg: &Cfg, dominators: &Dominators, slots: &[Slot]) {
    let mut numbers = SideTable::filled(body.inst_bound(), None);
    slots.iter().zip(0..).for_each(|(slot, number)| numbers[slot.alloca] = Some(number));
    let mut promotion = Promotion { module, body, cfg, dominators, slots, numbers, phis: SideTable::default() };
    promotion.place_phis();
    promotion.rename();
    promotion.clean_up();
}

struct Promotion<'a> {
    module: &'a Module,
    body: &'a mut Body,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    slots: &'a [Slot],
    /// The position in `slots` of each `alloca`.
    numbers: SideTable<Inst, Option<u32>>,
    phis: SideTable<Block, Vec<(usize, Inst)>>,
}

impl Promotion<'_> {
    /// The slot that `inst` loads or stores.
    fn slot_of(&self, inst: Inst) -> Option<usize> {
        let (_, position) = self.body[inst].op.access()?;
        self.numbers[self.body.operand(inst, position).as_inst()?].map(|number| number as usize)
    }

    fn usages(&self) -> Vec<Usage> {
        let mut usages = vec![Usage::default(); self.slots.len()];
        // Any order would do, and that of the program is mostly that of memory.
        for &block in self.cfg.blocks().iter().filter(|&&block| self.cfg.is_reachable(block)) {
            for inst in self.body.block_insts(block) {
                let Some(Usage { stored, exposed }) = self.slot_of(inst).map(|slot| &mut usages[slot]) else {
                    continue;
                };
                match self.body[inst].op {
                    _ if stored.last() == Some(&block) => {}
                    Op::Store(_) => stored.push(block),
                    _ if exposed.last() == Some(&block) => {}
                    _ => exposed.push(block),
                }
            }
        }
        usages
    }

    fn place_phis(&mut self) {
        // Without a join there is no need to look.
        if self.cfg.blocks().iter().all(|&block| self.cfg.predecessors(block).len() < 2) {
            return;
        }
        let mut placement = Placement::new(self.cfg, self.dominators);
        for (slot, usage) in self.usages().iter().enumerate() {
            let Slot { alloca, ty, .. } = self.slots[slot];
            let data = &mut InstData::new(Op::Phi, ty);
            data.name = self.body[alloca].name;
            for block in placement.phi_blocks(usage) {
                let phi = self.body.insert(self.body.start_of(block), *data, &[]);
                self.phis[block].push((slot, phi));
            }
        }
    }

    fn rename(&mut self) {
        let mut current: Vec<Value> = self.slots.iter().map(|slot| self.module.undef(slot.ty).into()).collect();
        // What each definition replaced, with the depth of its block, to restore on leaving that block's subtree.
        let mut shadowed: Vec<(u32, usize, Value)> = Vec::new();
        let unreachable = self.cfg.blocks().iter().filter(|&&block| !self.cfg.is_reachable(block));
        for &block in self.dominators.preorder().iter().chain(unreachable) {
            let depth = self.dominators.depth(block);
            while let Some((_, slot, value)) = shadowed.pop_if(|entry| entry.0 >= depth) {
                current[slot] = value;
            }
            for &(slot, phi) in &self.phis[block] {
                shadowed.push((depth, slot, std::mem::replace(&mut current[slot], phi.into())));
            }
            self.describe_phis(block);
            let mut cursor = Cursor::in_block(self.body, block);
            while let Some(inst) = cursor.next_inst(self.body) {
                let Some(slot) = self.slot_of(inst) else { continue };
                if let Op::Store(_) = self.body[inst].op {
                    let value = self.body.operand(inst, 0);
                    shadowed.push((depth, slot, std::mem::replace(&mut current[slot], value)));
                    self.describe(slot, Position::Before(inst), value);
                    self.body.erase(inst);
                } else if self.cfg.is_reachable(block) {
                    self.body.replace(inst, current[slot]);
                } else {
                    Builder::erase(self.module, self.body, inst);
                }
            }
            for &successor in self.cfg.successors(block) {
                self.phis[successor].iter().for_each(|&(slot, phi)| self.body.push_entry(phi, current[slot], block));
            }
        }
    }

    fn describe(&mut self, slot: usize, position: Position, value: Value) {
        for variable in &self.slots[slot].variables {
            variable.describe(self.module, self.body, position, value, false);
        }
    }

    fn describe_phis(&mut self, block: Block) {
        // A `catchswitch` leaves no room in its block.
        if !self.phis[block].is_empty()
            && let position @ Position::Before(_) = self.body.after_phis(block)
        {
            self.phis[block].clone().into_iter().for_each(|(slot, phi)| self.describe(slot, position, phi.into()));
        }
    }

    /// Erases the slots, and the phis that turned out to merge a value with itself.
    fn clean_up(self) {
        self.slots.iter().for_each(|slot| Builder::erase(self.module, self.body, slot.alloca));
        for &(_, phi) in self.cfg.reverse_postorder().iter().flat_map(|&block| &self.phis[block]) {
            let mut values = self.body.entries(phi).map(|entry| entry.0).filter(|&value| value != phi.into());
            let only = values.next().filter(|&first| values.all(|value| value == first));
            drop(values);
            if let Some(value) = only {
                self.body.replace(phi, value);
            }
        }
    }
}
