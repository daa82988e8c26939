//! Making, changing and erasing instructions, with the use lists kept in step.

use smallvec::SmallVec;

use super::{Body, InstData, InstEntry, ParamData, Position, Use};
use crate::handle::{Block, Handle, Inst, Name};
use crate::value::Value;

const FEW_USES: usize = 16;

impl Body {
    /// Makes an instruction that has no place yet.
    #[inline(always)]
    pub fn create(&mut self, data: InstData, operands: &[Value]) -> Inst {
        self.push_inst(data, operands, None, None)
    }

    /// The neighbours and the block are the caller's to tell.
    #[inline(always)]
    fn push_inst(&mut self, data: InstData, operands: &[Value], block: Option<Block>, prev: Option<Inst>) -> Inst {
        let inst = Inst::from_index(self.insts.len());
        let (start, len) = (self.pool.len() as u32, operands.len() as u32);
        self.insts.push(InstEntry { data, start, len, block, prev, next: None });
        self.pool.extend_from_slice(operands);
        self.link_operands(inst, 0);
        inst
    }

    /// Makes an instruction at `position`.
    #[inline(always)]
    pub fn insert(&mut self, position: Position, data: InstData, operands: &[Value]) -> Inst {
        let Position::End(block) = position else {
            let inst = self.create(data, operands);
            self.link(inst, position);
            return inst;
        };
        // Readers make every instruction this way.
        let entry = &mut self.blocks[block.index()];
        let inst = Inst::from_index(self.insts.len());
        let prev = entry.last.replace(inst);
        match prev {
            Some(prev) => self.insts[prev.index()].next = Some(inst),
            None => entry.first = Some(inst),
        }
        self.push_inst(data, operands, Some(block), prev)
    }

    /// Takes `inst` out of the body. Whatever uses it must be changed or erased as well; for debug instructions,
    /// [`Builder::erase`](crate::Builder::erase) sees to that.
    pub fn erase(&mut self, inst: Inst) {
        self.truncate_operands(inst, 0);
        self.unplace(inst);
    }

    /// Makes the users of `inst` use `new`, and erases it.
    pub fn replace(&mut self, inst: Inst, new: impl Into<Value>) {
        self.replace_uses(inst, new);
        self.erase(inst);
    }

    /// Takes `block` out of the body and erases its instructions. Phis that name it are left as they are.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(inst) = self.last_inst(block) {
            self.erase(inst);
        }
        self.unplace_block(block);
    }

    /// Changes one operand.
    #[inline]
    pub fn set_operand(&mut self, inst: Inst, position: usize, value: impl Into<Value>) {
        let (value, slots) = (value.into(), self.insts[inst.index()].slots());
        let old = std::mem::replace(&mut self.pool[slots.clone()][position], value);
        if let Some(uses) = self.uses.get_mut() {
            uses.unlink(slots.start + position, old);
            uses.link(slots.start + position, inst, value);
        }
    }

    /// Changes all operands, and their number.
    pub fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        self.truncate_operands(inst, 0);
        self.push_operands(inst, operands);
    }

    /// Passes each operand of `inst` through `map`.
    pub fn map_operands(&mut self, inst: Inst, mut map: impl FnMut(Value) -> Value) {
        for position in 0..self.operands(inst).len() {
            let old = self.operand(inst, position);
            let new = map(old);
            if new != old {
                self.set_operand(inst, position, new);
            }
        }
    }

    /// Passes every operand in the body through `map`. This is how constants and globals are replaced.
    pub fn map_all_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        for index in 0..self.insts.len() {
            self.map_operands(Inst::from_index(index), &mut map);
        }
    }

    /// Adds operands after the last, in amortised constant time for each.
    pub fn push_operands(&mut self, inst: Inst, operands: &[Value]) {
        let old = self.insts[inst.index()].slots();
        let (mut start, len) = (old.start, old.len() + operands.len());
        let mut linked = old.len();
        if !self.pool.get(old.end..start + len).is_some_and(|next| next.iter().all(|&slot| slot == Value::VACANT)) {
            let capacity = len.max(2 * old.len());
            (start, linked) = (self.pool.len(), 0);
            self.pool.extend_from_within(old.clone());
            self.pool.resize(start + capacity, Value::VACANT);
            self.truncate_operands(inst, 0);
        }
        self.pool[start + old.len()..start + len].copy_from_slice(operands);
        let entry = &mut self.insts[inst.index()];
        (entry.start, entry.len) = (start as u32, len as u32);
        self.link_operands(inst, linked);
    }

    /// Drops the operands from position `len` on.
    #[inline]
    pub fn truncate_operands(&mut self, inst: Inst, len: usize) {
        let entry = &mut self.insts[inst.index()];
        let mut uses = self.uses.get_mut();
        for slot in entry.slots().skip(len) {
            let old = std::mem::replace(&mut self.pool[slot], Value::VACANT);
            if let Some(uses) = &mut uses {
                uses.unlink(slot, old);
            }
        }
        entry.len = entry.len.min(len as u32);
    }

    #[inline(always)]
    fn link_operands(&mut self, inst: Inst, first: usize) {
        if self.uses.get_mut().is_some() {
            self.link_tracked_operands(inst, first);
        }
    }

    fn link_tracked_operands(&mut self, inst: Inst, first: usize) {
        if let Some(uses) = self.uses.get_mut() {
            self.insts[inst.index()].slots().skip(first).for_each(|slot| uses.link(slot, inst, self.pool[slot]));
        }
    }

    /// Adds an entry to a phi, or a case to a switch.
    pub fn push_entry(&mut self, inst: Inst, value: impl Into<Value>, block: Block) {
        self.push_operands(inst, &[value.into(), block.into()]);
    }

    /// Makes the phis that name `old` as a predecessor name `new`, which has taken over its terminator.
    pub fn redirect_phis(&mut self, old: Block, new: Block) {
        let entries: SmallVec<[Use; 8]> = {
            let uses = self.uses_with_debug(old);
            let later_phis = self.successors(new).flat_map(|successor| self.phis(successor));
            let operands =
                later_phis.flat_map(|user| (0..self.operands(user).len()).map(move |position| Use { user, position }));
            // Thousands of edges may lead to `old`, or thousands to its successors, so the shorter way is taken.
            if uses.clone().nth(FEW_USES).is_none() || uses.clone().map(drop).le(operands.clone().map(drop)) {
                uses.filter(|found| self[found.user].op.is_phi()).collect()
            } else {
                operands.filter(|found| self.operand(found.user, found.position) == old.into()).collect()
            }
        };
        for entry in entries {
            self.set_operand(entry.user, entry.position, new);
        }
    }

    /// Moves `first` and all that follows it to a new block, placed next. The old block is left without a terminator.
    pub fn split_block(&mut self, first: Inst, name: Option<Name>) -> Block {
        let old = self.block_of(first);
        let new = self.create_block(name);
        self.place_block(new, self.next_block(old));
        self.move_tail(first, Position::End(new));
        self.redirect_phis(old, new);
        new
    }

    /// Moves `first` and all that follows it in its block to `position`, which is in another block.
    pub fn move_tail(&mut self, first: Inst, position: Position) {
        let mut moving = Some(first);
        while let Some(inst) = moving {
            moving = self.next_inst(inst);
            self.place(inst, position);
        }
    }

    /// Replaces the list of parameters. Operands keep their positions, so the caller maps those that moved.
    pub fn set_params(&mut self, params: impl IntoIterator<Item = ParamData>) {
        self.params.clear();
        self.params.extend(params);
        self.uses.take();
    }
}
