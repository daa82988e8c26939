//! What the writer remembers of the function that it is writing.

use rspirv::spirv::Decoration;
use rustc_hash::FxHashMap;
use sinter_ir::{Block, Handle, Inst, SideTable, Value, ValueKind};

use super::loops::LoopMerge;
use super::sections::Id;

/// A value of the binary.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Typed {
    pub(super) id: Id,
    pub(super) ty: Id,
}

/// A file, a line and a column.
pub(super) type Line = [u32; 3];

/// What a phi takes from one predecessor. That block makes the value, since it may need a cast.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub(super) value: Value,
    pub(super) ty: Id,
    /// Its place in [`Locals::transferred`].
    pub(super) slot: usize,
}

#[derive(Default)]
pub(super) struct Locals {
    pub(super) freezes: bool,
    pub(super) line: Option<Line>,
    /// The result of the last instruction in the code.
    pub(super) last_added: Id,
    /// The rounding modes and saturations that results have been given.
    pub(super) adjustments: FxHashMap<(Id, Decoration), Option<u32>>,
    pub(super) params: Vec<Typed>,
    pub(super) results: SideTable<Inst, Typed>,
    /// 0 for a block that cannot be reached, and is not written.
    pub(super) labels: SideTable<Block, Id>,
    pub(super) transfers: SideTable<Block, Vec<Transfer>>,
    /// For each entry of each phi: its block, its value once that is made, and its place in the code once it has one.
    pub(super) transferred: Vec<(Block, Id, usize)>,
    /// The `OpLoopMerge` of each header that has hints.
    pub(super) loops: SideTable<Block, Option<LoopMerge>>,
    pub(super) phi_slots: SideTable<Inst, (usize, usize)>,
}

impl Locals {
    pub(super) fn get(&self, value: Value) -> Option<Typed> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(self.results[inst]).filter(|result| result.id != 0),
            ValueKind::Param(param) => Some(self.params[param.index()]),
            _ => None,
        }
    }
}
