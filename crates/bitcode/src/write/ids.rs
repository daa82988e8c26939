//! The ids that an encoder has given out.

use rustc_hash::FxHashMap;
use sinter_ir::{Attachments, Const, Func, Inst, Name, Node, SideTable, Type, Value, ValueKind};

/// What belongs to the function that is being written. It is kept for the next one, so that it soon stops growing.
#[derive(Clone, Default)]
pub(super) struct Locals {
    pub(super) param_types: Vec<Type>,
    /// Under the index of each instruction: how many results come before its own, and its type.
    pub(super) results: Vec<(u32, Type)>,
    /// Under the index of each block.
    pub(super) block_ids: Vec<u32>,
    pub(super) first_param: u32,
    pub(super) first_result: u32,
    pub(super) named: Vec<(Value, Name)>,
    /// The instructions that have metadata, each with the number of its record.
    pub(super) attached: Vec<(u32, Attachments)>,
    /// The debug records that wait for their instruction.
    pub(super) debug_records: Vec<Inst>,
    pub(super) location: Option<Node>,
}

#[derive(Clone, Default)]
pub(super) struct Constants {
    /// One more than the id.
    pub(super) counts: SideTable<Const, u32>,
    /// Inline assembly is another value for each function type that it is called with.
    pub(super) asm_ids: FxHashMap<(Const, Type), u32>,
    /// Those of the next block, in order; inline assembly has its function type.
    pub(super) listed: Vec<(Const, Option<Type>)>,
    /// For each function whose blocks have addresses: the position of the block with each key.
    pub(super) block_positions: FxHashMap<Func, FxHashMap<Name, u64>>,
}

/// Metadata is a [`Value`] here, as it is in the operands of a call.
#[derive(Clone, Default)]
pub(super) struct MetadataIds {
    // Each holds one more than the id, which is how most records refer to metadata.
    pub(super) nodes: SideTable<Node, u32>,
    pub(super) strings: SideTable<Name, u32>,
    pub(super) constants: SideTable<Const, u32>,
    pub(super) locals: FxHashMap<Value, u32>,
    /// Under the debug instruction whose locations it lists.
    pub(super) arg_lists: FxHashMap<Inst, u32>,
    /// How many ids the module has given out, and then the function.
    pub(super) count: u32,
    pub(super) block: Block,
    pub(super) stack: Vec<(Value, bool)>,
}

/// What the next block holds.
#[derive(Clone, Default)]
pub(super) struct Block {
    pub(super) strings: Vec<Value>,
    pub(super) values: Vec<Value>,
    pub(super) distinct: Vec<Value>,
    pub(super) uniqued: Vec<Value>,
    pub(super) arg_lists: Vec<(Inst, Vec<Value>)>,
}

impl Block {
    pub(super) fn items(&self) -> impl Iterator<Item = Value> + '_ {
        [&self.strings, &self.values, &self.distinct, &self.uniqued].into_iter().flatten().copied()
    }
}

impl MetadataIds {
    #[inline]
    pub(super) fn get(&self, item: Value) -> u32 {
        match item.kind() {
            ValueKind::Node(node) => self.nodes[node],
            ValueKind::String(text) => self.strings[text],
            ValueKind::Const(constant) => self.constants[constant],
            _ => self.locals.get(&item).copied().unwrap_or(0),
        }
    }

    #[inline]
    pub(super) fn set(&mut self, item: Value, reference: u32) {
        match item.kind() {
            ValueKind::Node(node) => self.nodes[node] = reference,
            ValueKind::String(text) => self.strings[text] = reference,
            ValueKind::Const(constant) => self.constants[constant] = reference,
            _ => _ = self.locals.insert(item, reference),
        }
    }
}
