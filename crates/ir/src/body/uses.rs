//! Who uses each local value: a doubly linked list through the slots of the operand pool.

use std::iter::successors;

use super::Body;
use crate::handle::{Block, Handle, Inst, Param, SideTable};
use crate::value::{Value, ValueKind};

/// One operand of one instruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Use {
    /// The instruction.
    pub user: Inst,
    /// Which of its operands.
    pub position: usize,
}

const END: u32 = u32::MAX;

#[derive(Debug, Clone, Copy)]
struct Link {
    user: Inst,
    prev: u32,
    next: u32,
}

#[derive(Debug, Clone)]
pub(super) struct UseLists {
    links: Vec<Link>,
    insts: SideTable<Inst, u32>,
    params: SideTable<Param, u32>,
    blocks: SideTable<Block, u32>,
}

impl UseLists {
    fn of(body: &Body) -> Self {
        let mut lists = Self {
            links: vec![Link { user: Inst::from_index(0), prev: END, next: END }; body.pool.len()],
            insts: SideTable::filled(body.insts.len(), END),
            params: SideTable::filled(body.params.len(), END),
            blocks: SideTable::filled(body.blocks.len(), END),
        };
        // Backwards, so that each list starts out in the order of the table.
        for (index, entry) in body.insts.iter().enumerate().rev() {
            for slot in entry.slots().rev() {
                lists.link(slot, Inst::from_index(index), body.pool[slot]);
            }
        }
        lists
    }

    #[inline]
    fn head(&self, value: Value) -> u32 {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst],
            ValueKind::Param(param) => self.params[param],
            ValueKind::Block(block) => self.blocks[block],
            _ => END,
        }
    }

    #[inline]
    fn head_mut(&mut self, value: Value) -> Option<&mut u32> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(&mut self.insts[inst]),
            ValueKind::Param(param) => Some(&mut self.params[param]),
            ValueKind::Block(block) => Some(&mut self.blocks[block]),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn link(&mut self, slot: usize, user: Inst, value: Value) {
        let Some(head) = self.head_mut(value) else { return };
        let link = Link { user, prev: END, next: std::mem::replace(head, slot as u32) };
        if slot >= self.links.len() {
            self.links.resize(slot + 1, link);
        }
        self.links[slot] = link;
        if link.next != END {
            self.links[link.next as usize].prev = slot as u32;
        }
    }

    #[inline]
    pub(super) fn unlink(&mut self, slot: usize, value: Value) {
        if !value.is_local() {
            return;
        }
        let Link { prev, next, .. } = self.links[slot];
        if next != END {
            self.links[next as usize].prev = prev;
        }
        if prev != END {
            self.links[prev as usize].next = next;
        } else if let Some(head) = self.head_mut(value) {
            *head = next;
        }
    }
}

impl Body {
    /// Every operand that is this instruction, parameter or block, those of debug instructions included.
    ///
    /// Uses of constants and globals are not tracked. The first call costs a walk over the body.
    #[inline]
    pub fn uses_with_debug(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> + Clone + '_ {
        let lists = self.uses.get_or_init(|| Box::new(UseLists::of(self)));
        let present = |slot: u32| (slot != END).then_some(slot as usize);
        successors(present(lists.head(value.into())), move |&slot| present(lists.links[slot].next)).map(|slot| {
            let user = lists.links[slot].user;
            Use { user, position: slot - self.insts[user.index()].start as usize }
        })
    }

    /// The uses of this instruction, parameter or block that matter to the program.
    #[inline]
    pub fn uses(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> + Clone + '_ {
        self.uses_with_debug(value).filter(|found| !self[found.user].op.is_debug())
    }

    /// The instruction of each of the [`uses`](Self::uses); one that uses the value twice comes twice.
    #[inline]
    pub fn users(&self, value: impl Into<Value>) -> impl Iterator<Item = Inst> + Clone + '_ {
        self.uses(value).map(|found| found.user)
    }

    /// Whether the program uses this instruction, parameter or block.
    #[inline]
    pub fn is_used(&self, value: impl Into<Value>) -> bool {
        self.uses(value).next().is_some()
    }

    /// The blocks that may go to `block`, once for each edge. Unlike a CFG analysis, this follows edits.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + Clone + '_ {
        let edges = self.users(block).filter(|&user| self[user].op.is_terminator());
        edges.filter_map(|user| self.insts[user.index()].block)
    }

    /// Makes every use of the local value `old` a use of `new`, in debug instructions too.
    pub fn replace_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        let (old, new) = (old.into(), new.into());
        debug_assert!(old.is_local(), "only uses of local values are tracked");
        if old == new {
            return;
        }
        loop {
            let Some(found) = self.uses_with_debug(old).next() else { return };
            self.set_operand(found.user, found.position, new);
        }
    }
}
