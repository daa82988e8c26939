//! What the decoder keeps in its tables, from one record or function to the next.

use rustc_hash::FxHashMap;
use sinter_ir::{AttrList, AttrSet, Body, Const, Inst, Metadata, Node, Type, Value};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub(super) struct Group {
    pub(super) place: u64,
    pub(super) set: AttrSet,
    pub(super) lacks_types: bool,
}

#[derive(Clone, Copy)]
pub(super) struct List {
    pub(super) list: AttrList,
    /// Whether a `byval` or the like leaves its type to the pointer, as in LLVM 7.
    pub(super) lacks_types: bool,
}

#[derive(Default)]
pub(super) struct AttrTable {
    pub(super) groups: FxHashMap<u64, Group>,
    pub(super) lists: Vec<List>,
}

/// An operand that names a value ahead of its instruction.
#[derive(Clone, Copy)]
pub(super) struct Forward {
    /// `None` until the user has been made.
    pub(super) user: Option<Inst>,
    pub(super) position: usize,
    pub(super) id: u32,
    pub(super) ty: Type,
    pub(super) at: usize,
}

/// What belongs to the function that is being read. It is kept for the next one, so that it soon stops growing.
#[derive(Clone, Default)]
pub(super) struct Locals {
    pub(super) body: Body,
    /// For the blocks inside a function.
    pub(super) record: Vec<u64>,
    /// Those of the instruction that is being read.
    pub(super) operands: Vec<Value>,
    /// The operand bundles of the next call.
    pub(super) bundle_records: Vec<Vec<u64>>,
    /// The ids of the metadata in all `!DIArgList`s.
    pub(super) listed: Vec<u64>,
    /// In the order of their records, which leaves debug records out.
    pub(super) insts: Vec<Inst>,
    pub(super) forwards: Vec<Forward>,
    /// How many blocks have their terminators.
    pub(super) finished_blocks: usize,
    pub(super) location: Option<Node>,
    /// Where the record that is being read starts.
    pub(super) at: usize,
}

/// A record of more fields is unlikely to come again.
pub(super) const LONGEST_CACHED: usize = 16;

/// Each function lists the constants that it uses again. These spare a thread the module's locks.
#[derive(Clone, Default)]
pub(super) struct ConstantCache {
    pub(super) scalars: FxHashMap<(Type, u32, u64), Const>,
    pub(super) lists: FxHashMap<(Type, SmallVec<[u64; LONGEST_CACHED]>), Const>,
}

/// What an id of metadata stands for.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Ready(Metadata),
    /// A uniqued node that is this draft of the block.
    Draft(u32),
    /// A parameter or instruction, under the id of its value.
    Local(u32, Type),
    /// A `!DIArgList`, as a range of [`Locals::listed`].
    List(u32, u32),
}
