//! What the records of a module refer to by number, and the state of one decoding thread. The files beside this one
//! each add the methods for one kind of block or record.

use rustc_hash::FxHashMap;
use sinter_ir::{Attachments, Const, Func, Module, Name, Node, NodeData, SyncScope, Type, Value};

use super::budget::{Budget, Extent};
use super::entries::{AttrTable, ConstantCache, Item, Locals};
use crate::error::{Decoded, Fault};
use crate::stream::{BlockInfo, BlockReader, Fields, Span};

/// What no function adds to.
pub(super) struct Tables<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) info: BlockInfo,
    pub(super) budget: Budget,
    pub(super) types: Vec<Type>,
    pub(super) attrs: AttrTable,
    pub(super) metadata_kinds: FxHashMap<u64, Name>,
    pub(super) bundle_tags: Vec<Name>,
    pub(super) sync_scopes: Vec<SyncScope>,
}

impl<'a> Tables<'a> {
    pub(super) fn enter(&self, span: Span) -> BlockReader<'a, '_> {
        BlockReader::enter(self.bytes, span, &self.info)
    }

    #[inline(always)]
    pub(super) fn ty(&self, id: u64) -> Decoded<Type> {
        look_up(&self.types, id, "type")
    }
}

#[inline(always)]
pub(super) fn look_up<T: Copy>(table: &[T], id: u64, what: &'static str) -> Decoded<T> {
    usize::try_from(id).ok().and_then(|index| table.get(index)).copied().ok_or_else(|| missing(what, id))
}

#[cold]
pub(super) fn missing(what: &str, id: u64) -> Fault {
    format!("there is no {what} with the number {id}").into()
}

#[derive(Clone, Copy)]
pub(super) struct Typed {
    pub(super) value: Value,
    pub(super) ty: Type,
}

impl Typed {
    /// Holds the place of a value that comes later.
    pub(super) fn later(ty: Type) -> Self {
        Self { value: Const::FALSE.into(), ty }
    }
}

/// A `blockaddress`, whose function learns of it once all bodies are there.
#[derive(Clone, Copy)]
pub(super) struct BlockAddress {
    pub(super) func: Func,
    pub(super) block: usize,
    pub(super) key: Name,
    pub(super) at: usize,
}

#[derive(Clone, Default)]
pub(super) struct State {
    /// Those of the module, and then those of the function that is being read.
    pub(super) values: Vec<Typed>,
    /// Under the ids of `values`, as far as there are constants.
    pub(super) extents: Vec<Extent>,
    pub(super) metadata: Vec<Item>,
    pub(super) locals: Locals,

    pub(super) constants: ConstantCache,
    /// Under the id of a kind and a node: the list with only that.
    pub(super) lone_attachments: FxHashMap<(u64, Node), Attachments>,
    /// Under a vector type and the type of a lane: the vector of as many such lanes.
    pub(super) shapes: FxHashMap<(Type, Type), Type>,

    pub(super) unfinished_nodes: Vec<(Node, NodeData)>,
    pub(super) block_addresses: Vec<BlockAddress>,
    pub(super) saw_debug_calls: bool,
    pub(super) saw_debug_records: bool,
}

pub(super) struct Decoder<'a> {
    pub(super) module: &'a Module,
    pub(super) tables: &'a Tables<'a>,
    pub(super) state: State,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(module: &'a Module, tables: &'a Tables<'a>, state: State) -> Self {
        Self { module, tables, state }
    }

    /// The constant with this id.
    pub(super) fn constant(&self, id: u64) -> Decoded<Const> {
        look_up(&self.state.values, id, "value")?.value.as_const().ok_or_else(|| missing("constant", id))
    }
}

/// Interns the characters of a record.
pub(super) fn name(module: &Module, fields: Fields<'_>) -> Name {
    module.name(fields.bytes().collect::<smallvec::SmallVec<[u8; 64]>>())
}
