//! Program order: which blocks a body has, and which instructions a block.

use std::iter::successors;

use super::{BlockEntry, Body, Cursor};
use crate::handle::{Block, Handle, Inst, Name};

/// A place to put an instruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// Right before this instruction.
    Before(Inst),
    /// After everything in this block.
    End(Block),
}

impl Body {
    /// The first block.
    ///
    /// # Panics
    /// If there are no blocks, which no valid body allows.
    #[inline]
    pub fn entry(&self) -> Block {
        self.first_block.expect("a body has an entry block")
    }

    /// The blocks, in order.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = Block> + Clone + '_ {
        successors(self.first_block, |&block| self.next_block(block))
    }

    /// The block after `block`.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block.index()].next
    }

    /// Whether `block` is placed and not erased.
    #[inline]
    pub fn contains_block(&self, block: Block) -> bool {
        self.blocks[block.index()].placed
    }

    /// The instructions of `block`, in order.
    #[inline]
    pub fn block_insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + '_ {
        successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    /// All instructions, in order.
    #[inline]
    pub fn insts(&self) -> impl Iterator<Item = Inst> + Clone + '_ {
        let mut cursor = Cursor::new(self);
        std::iter::from_fn(move || cursor.next_inst(self))
    }

    /// The phis at the top of `block`.
    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + '_ {
        self.block_insts(block).take_while(|&inst| self[inst].op.is_phi())
    }

    /// The first instruction of `block`.
    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block.index()].first
    }

    /// The last instruction of `block`.
    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block.index()].last
    }

    /// The last instruction of `block`, if it is a terminator.
    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self.last_inst(block).filter(|&inst| self[inst].op.is_terminator())
    }

    /// The instruction after `inst` in its block.
    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst.index()].next
    }

    /// The instruction before `inst` in its block.
    #[inline]
    pub fn prev_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst.index()].prev
    }

    /// Whether `inst` is placed and not erased.
    #[inline]
    pub fn contains(&self, inst: Inst) -> bool {
        self.insts[inst.index()].block.is_some()
    }

    /// The block that holds `inst`.
    ///
    /// # Panics
    /// If it is erased or was never placed.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst.index()].block.expect("the instruction is in a block")
    }

    /// The place right after `inst`.
    pub fn after(&self, inst: Inst) -> Position {
        self.next_inst(inst).map_or(Position::End(self.block_of(inst)), Position::Before)
    }

    /// The place ahead of everything in `block`.
    pub fn start_of(&self, block: Block) -> Position {
        self.first_inst(block).map_or(Position::End(block), Position::Before)
    }

    /// The first place in `block` for an ordinary instruction: after its phis and its exception pad.
    pub fn after_phis(&self, block: Block) -> Position {
        let is_pinned = |inst: &Inst| self[*inst].op.is_phi() || self[*inst].op.is_exception_pad();
        self.block_insts(block).find(|inst| !is_pinned(inst)).map_or(Position::End(block), Position::Before)
    }

    /// The place right before the terminator of `block`.
    pub fn before_terminator(&self, block: Block) -> Position {
        self.terminator(block).map_or(Position::End(block), Position::Before)
    }

    /// Puts `inst` at `position`, taking it from wherever it was.
    #[inline]
    pub fn place(&mut self, inst: Inst, position: Position) {
        if position == Position::Before(inst) {
            return;
        }
        self.unplace(inst);
        self.link(inst, position);
    }

    /// Puts `inst`, which has no place, at `position`.
    #[inline(always)]
    pub(super) fn link(&mut self, inst: Inst, position: Position) {
        let (block, prev, next) = match position {
            Position::Before(next) => (self.block_of(next), self.prev_inst(next), Some(next)),
            Position::End(block) => (block, self.last_inst(block), None),
        };
        self.insts[inst.index()].block = Some(block);
        self.join_insts(block, prev, Some(inst));
        self.join_insts(block, Some(inst), next);
    }

    #[inline]
    pub(super) fn unplace(&mut self, inst: Inst) {
        let entry = &mut self.insts[inst.index()];
        if let Some(block) = entry.block.take() {
            let (prev, next) = (entry.prev.take(), entry.next.take());
            self.join_insts(block, prev, next);
        }
    }

    #[inline(always)]
    fn join_insts(&mut self, block: Block, prev: Option<Inst>, next: Option<Inst>) {
        match prev {
            Some(prev) => self.insts[prev.index()].next = next,
            None => self.blocks[block.index()].first = next,
        }
        match next {
            Some(next) => self.insts[next.index()].prev = prev,
            None => self.blocks[block.index()].last = prev,
        }
    }

    /// Makes an empty block that has no place yet.
    #[inline]
    pub fn create_block(&mut self, name: Option<Name>) -> Block {
        self.blocks.push(BlockEntry { name, ..BlockEntry::default() });
        Block::from_index(self.blocks.len() - 1)
    }

    /// Makes an empty block after all others.
    pub fn append_block(&mut self, name: Option<Name>) -> Block {
        let block = self.create_block(name);
        self.place_block(block, None);
        block
    }

    /// Puts `block` right before `next`, or last, taking it from wherever it was.
    #[inline]
    pub fn place_block(&mut self, block: Block, next: Option<Block>) {
        if next == Some(block) {
            return;
        }
        self.unplace_block(block);
        let prev = next.map_or(self.last_block, |next| self.blocks[next.index()].prev);
        self.blocks[block.index()].placed = true;
        self.join_blocks(prev, Some(block));
        self.join_blocks(Some(block), next);
    }

    pub(super) fn unplace_block(&mut self, block: Block) {
        let entry = &mut self.blocks[block.index()];
        if std::mem::take(&mut entry.placed) {
            let (prev, next) = (entry.prev.take(), entry.next.take());
            self.join_blocks(prev, next);
        }
    }

    fn join_blocks(&mut self, prev: Option<Block>, next: Option<Block>) {
        match prev {
            Some(prev) => self.blocks[prev.index()].next = next,
            None => self.first_block = next,
        }
        match next {
            Some(next) => self.blocks[next.index()].prev = prev,
            None => self.last_block = prev,
        }
    }
}
