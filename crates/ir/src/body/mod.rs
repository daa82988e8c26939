//! The body of a function: its parameters, blocks and instructions.
//!
//! Instructions and blocks lie in dense tables and are linked into program order, so inserting and erasing are O(1)
//! and handles stay valid. All operands share one pool. Names need not be unique: the printer numbers the clashes.

mod cursor;
mod edit;
mod order;
mod uses;

use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

pub use cursor::Cursor;
pub use order::Position;
pub use uses::Use;

use crate::handle::{Attachments, Block, Handle, Inst, Name, Node, Param, Type};
use crate::op::{Flags, Op};
use crate::value::{Const, Value, ValueKind};

/// An instruction, apart from its operands and its place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstData {
    /// What it does.
    pub op: Op,
    /// The type of its result, which may be `void`.
    pub ty: Type,
    /// Its optional words.
    pub flags: Flags,
    /// The name of its result.
    pub name: Option<Name>,
    /// Its `!dbg` location.
    pub loc: Option<Node>,
    /// Its other metadata.
    pub attachments: Attachments,
}

impl InstData {
    /// An instruction with no flags, name or metadata.
    #[inline]
    pub fn new(op: Op, ty: Type) -> Self {
        Self { op, ty, flags: Flags::empty(), name: None, loc: None, attachments: Attachments::NONE }
    }
}

/// A parameter, as its body sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ParamData {
    /// Its type, which is the one in the function's type.
    pub ty: Type,
    /// Its name.
    pub name: Option<Name>,
}

#[derive(Debug, Clone, Copy)]
struct InstEntry {
    data: InstData,
    /// The operands are `len` slots of the pool from `start`.
    start: u32,
    len: u32,
    block: Option<Block>,
    prev: Option<Inst>,
    next: Option<Inst>,
}

impl InstEntry {
    #[inline]
    fn slots(&self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct BlockEntry {
    name: Option<Name>,
    placed: bool,
    first: Option<Inst>,
    last: Option<Inst>,
    prev: Option<Block>,
    next: Option<Block>,
}

/// The body of a function.
#[derive(Debug, Clone, Default)]
pub struct Body {
    params: Vec<ParamData>,
    insts: Vec<InstEntry>,
    blocks: Vec<BlockEntry>,
    /// A slot that no instruction has in use is [vacant](Value::VACANT), for the operands before it to grow into.
    pool: Vec<Value>,
    first_block: Option<Block>,
    last_block: Option<Block>,
    /// The blocks that `blockaddress` constants name, under their keys.
    addressed: Vec<(Name, Block)>,
    /// Built when first asked for, and kept in step from then on.
    uses: OnceLock<Box<uses::UseLists>>,
}

impl Body {
    /// A body with these parameters and no blocks.
    pub fn new(params: impl IntoIterator<Item = ParamData>) -> Self {
        Self { params: params.into_iter().collect(), ..Self::default() }
    }

    /// Makes this an empty body with these parameters, keeping its storage.
    #[doc(hidden)]
    pub fn reset(&mut self, params: impl IntoIterator<Item = ParamData>) {
        self.set_params(params);
        self.insts.clear();
        self.blocks.clear();
        self.pool.clear();
        self.addressed.clear();
        (self.first_block, self.last_block) = (None, None);
    }

    /// This body without spare room. What is left here is only good for [`reset`](Self::reset).
    #[doc(hidden)]
    pub fn finish(&mut self) -> Self {
        /// Up to this many instructions, a copy costs less than growing the storage again for the next body.
        const LARGEST_COPIED: usize = 1 << 15;
        if self.insts.len() <= LARGEST_COPIED {
            return self.clone();
        }
        self.insts.shrink_to_fit();
        self.pool.shrink_to_fit();
        std::mem::take(self)
    }

    /// The parameters, in order.
    pub fn params(&self) -> impl ExactSizeIterator<Item = Param> + DoubleEndedIterator + Clone + use<> {
        (0..self.params.len()).map(Param::from_index)
    }

    /// One more than the index of any instruction so far, erased ones included: the size of a side table.
    #[inline]
    pub fn inst_bound(&self) -> usize {
        self.insts.len()
    }

    /// One more than the index of any block so far, erased ones included.
    #[inline]
    pub fn block_bound(&self) -> usize {
        self.blocks.len()
    }

    /// The operands of `inst`, in the order that [`Op`] lists.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        &self.pool[self.insts[inst.index()].slots()]
    }

    /// One operand of `inst`.
    #[inline]
    pub fn operand(&self, inst: Inst, position: usize) -> Value {
        self.operands(inst)[position]
    }

    /// The constants among the operands of all instructions that are not erased, in no particular order.
    #[inline]
    pub fn constants(&self) -> impl Iterator<Item = Const> + '_ {
        self.pool.iter().filter_map(|operand| operand.as_const())
    }

    /// The name of an instruction, parameter or block.
    #[inline]
    pub fn name(&self, value: impl Into<Value>) -> Option<Name> {
        match value.into().kind() {
            ValueKind::Inst(inst) => self[inst].name,
            ValueKind::Param(param) => self[param].name,
            ValueKind::Block(block) => self.blocks[block.index()].name,
            _ => None,
        }
    }

    /// Names an instruction, parameter or block; other values are left alone.
    pub fn set_name(&mut self, value: impl Into<Value>, name: Option<Name>) {
        match value.into().kind() {
            ValueKind::Inst(inst) => self[inst].name = name,
            ValueKind::Param(param) => self[param].name = name,
            ValueKind::Block(block) => self.blocks[block.index()].name = name,
            _ => {}
        }
    }

    /// What a `call`, `invoke` or `callbr` calls.
    #[inline]
    pub fn callee(&self, inst: Inst) -> Option<Value> {
        self[inst].op.as_call().and(self.operands(inst).last().copied())
    }

    /// The arguments of a `call`, `invoke` or `callbr`, which are its first operands. Others have none.
    #[inline]
    pub fn arguments(&self, inst: Inst) -> &[Value] {
        let operands = self.operands(inst);
        let others = match &self[inst].op {
            Op::Call(call) => call.bundled as usize + 1,
            Op::Invoke(call) => call.bundled as usize + 3,
            Op::CallBr(call) => call.bundled as usize + 1 + self.targets(inst).count(),
            _ => operands.len(),
        };
        &operands[..operands.len().saturating_sub(others)]
    }

    /// The blocks among the operands of `inst`: a terminator's successors, once for each edge.
    #[inline]
    pub fn targets(&self, inst: Inst) -> impl DoubleEndedIterator<Item = Block> + Clone + '_ {
        self.operands(inst).iter().filter_map(|operand| operand.as_block())
    }

    /// Where `block` may go next, once for each edge.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + Clone + '_ {
        let operands = self.terminator(block).map_or(&[][..], |inst| self.operands(inst));
        operands.iter().filter_map(|operand| operand.as_block())
    }

    /// The entries of a phi, or the cases of a switch.
    #[inline]
    pub fn entries(&self, inst: Inst) -> impl DoubleEndedIterator<Item = (Value, Block)> + Clone + '_ {
        let first = if matches!(self[inst].op, Op::Switch) { 2 } else { 0 };
        self.operands(inst)[first..].chunks_exact(2).filter_map(|pair| Some((pair[0], pair[1].as_block()?)))
    }

    /// What a phi gives when entered from `predecessor`.
    pub fn incoming(&self, phi: Inst, predecessor: Block) -> Option<Value> {
        self.entries(phi).find(|entry| entry.1 == predecessor).map(|entry| entry.0)
    }

    /// The blocks that `blockaddress` constants name, with their keys. They must not be merged away or copied.
    pub fn addressed_blocks(&self) -> &[(Name, Block)] {
        &self.addressed
    }

    /// Makes `block` the one that `blockaddress` constants with `key` name.
    pub fn address_block(&mut self, key: Name, block: Block) {
        self.addressed.push((key, block));
    }

    pub(crate) fn rekey_addressed_blocks(&mut self, mut map: impl FnMut(Name) -> Name) {
        self.addressed.iter_mut().for_each(|(key, _)| *key = map(*key));
    }
}

impl Index<Inst> for Body {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts[inst.index()].data
    }
}

impl IndexMut<Inst> for Body {
    #[inline]
    fn index_mut(&mut self, inst: Inst) -> &mut InstData {
        &mut self.insts[inst.index()].data
    }
}

impl Index<Param> for Body {
    type Output = ParamData;

    #[inline]
    fn index(&self, param: Param) -> &ParamData {
        &self.params[param.index()]
    }
}

impl IndexMut<Param> for Body {
    #[inline]
    fn index_mut(&mut self, param: Param) -> &mut ParamData {
        &mut self.params[param.index()]
    }
}
