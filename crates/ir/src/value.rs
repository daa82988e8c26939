//! Operands, packed into 32 bits: a three-bit tag and a handle.
//!
//! [`Value`], [`Const`] and [`Metadata`] share their tags, so converting between them is free.

use std::fmt;
use std::num::NonZeroU32;

use crate::handle::{Block, Func, Global, Handle, INDEX_LIMIT, Inst, Name, Node, Param};

const INST: u32 = 1;
const PARAM: u32 = 2;
const BLOCK: u32 = 3;
const INTERNED: u32 = 4;
const GLOBAL: u32 = 5;
const NODE: u32 = 6;
const STRING: u32 = 7;
// Metadata holds no local values, which frees their tags.
const SMALL_INT: u32 = INST;
const WIDE_INT: u32 = PARAM;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Packed(NonZeroU32);

impl Packed {
    #[inline]
    const fn new(tag: u32, index: usize) -> Self {
        Self(NonZeroU32::new((index as u32) << 3 | tag).expect("no tag is zero"))
    }

    #[inline]
    fn tag(self) -> u32 {
        self.0.get() & 7
    }

    #[inline]
    fn index(self) -> usize {
        (self.0.get() >> 3) as usize
    }

    #[inline]
    fn handle<H: Handle>(self, tag: u32) -> Option<H> {
        (self.tag() == tag).then(|| H::from_index(self.index()))
    }

    #[inline]
    fn constant(self) -> Option<Const> {
        matches!(self.tag(), INTERNED | GLOBAL).then_some(Const(self))
    }
}

/// An operand of an instruction.
///
/// Where a callee's parameter has the type `metadata`, any value stands for itself wrapped as metadata.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(Packed);

/// A [`Value`], unpacked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValueKind {
    /// The result of an instruction.
    Inst(Inst),
    /// A parameter.
    Param(Param),
    /// A label.
    Block(Block),
    /// A constant, which may be the address of a global.
    Const(Const),
    /// A metadata node.
    Node(Node),
    /// A metadata string.
    String(Name),
}

impl Value {
    /// No operand: a parameter that no function has.
    pub(crate) const VACANT: Self = Self(Packed::new(PARAM, INDEX_LIMIT - 1));

    /// Unpacks it.
    #[inline]
    pub fn kind(self) -> ValueKind {
        let index = self.0.index();
        match self.0.tag() {
            INST => ValueKind::Inst(Inst::at(index)),
            PARAM => ValueKind::Param(Param::at(index)),
            BLOCK => ValueKind::Block(Block::at(index)),
            NODE => ValueKind::Node(Node::at(index)),
            STRING => ValueKind::String(Name::at(index)),
            _ => ValueKind::Const(Const(self.0)),
        }
    }

    /// A metadata string as an operand.
    pub fn string(text: Name) -> Self {
        Self(Packed::new(STRING, text.index()))
    }

    /// The instruction whose result this is.
    #[inline]
    pub fn as_inst(self) -> Option<Inst> {
        self.0.handle(INST)
    }

    /// The parameter that this is.
    #[inline]
    pub fn as_param(self) -> Option<Param> {
        self.0.handle(PARAM)
    }

    /// The block that this labels.
    #[inline]
    pub fn as_block(self) -> Option<Block> {
        self.0.handle(BLOCK)
    }

    /// The constant that this is.
    #[inline]
    pub fn as_const(self) -> Option<Const> {
        self.0.constant()
    }

    /// The global whose address this is.
    #[inline]
    pub fn as_global(self) -> Option<Global> {
        self.0.handle(GLOBAL)
    }

    /// The metadata node that this is.
    #[inline]
    pub fn as_node(self) -> Option<Node> {
        self.0.handle(NODE)
    }

    /// This value as metadata, unless it is local to a body.
    #[inline]
    pub fn as_metadata(self) -> Option<Metadata> {
        (!self.is_local()).then_some(Metadata(self.0))
    }

    /// Whether it is an instruction, parameter or block.
    #[inline]
    pub fn is_local(self) -> bool {
        self.0.tag() <= BLOCK
    }

    /// 0 for an instruction, 1 for a parameter or 2 for a block, and its index.
    #[inline]
    pub(crate) fn local_place(self) -> Option<(usize, usize)> {
        let kind = self.0.tag().wrapping_sub(INST) as usize;
        (kind < 3).then(|| (kind, self.0.index()))
    }
}

/// A constant: an interned one, or the address of a global.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Const(Packed);

impl Const {
    /// `i1 false`
    pub const FALSE: Self = Self::interned(0);
    /// `i1 true`
    pub const TRUE: Self = Self::interned(1);

    #[inline]
    pub(crate) const fn interned(position: usize) -> Self {
        Self(Packed::new(INTERNED, position))
    }

    /// The global whose address this is.
    #[inline]
    pub fn as_global(self) -> Option<Global> {
        self.0.handle(GLOBAL)
    }
}

/// Interned constants and globals take turns, so side tables over both stay dense enough.
impl Handle for Const {
    #[inline]
    fn from_index(index: usize) -> Self {
        Self(Packed::new(INTERNED + (index & 1) as u32, index >> 1))
    }

    #[inline]
    fn index(self) -> usize {
        self.0.index() << 1 | (self.0.tag() & 1) as usize
    }
}

/// An operand of a metadata node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Metadata(Packed);

/// A [`Metadata`], unpacked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum MetadataKind {
    /// Another node.
    Node(Node),
    /// `!"text"`
    String(Name),
    /// A typed constant, such as `i32 1` or `ptr @kernel`.
    Const(Const),
    /// A small bare number: a line, size, tag or flag set of a debug-info node.
    Number(u32),
    /// A bare number that is negative or large, as a signed integer constant.
    WideNumber(Const),
}

impl Metadata {
    /// Unpacks it.
    #[inline]
    pub fn kind(self) -> MetadataKind {
        let index = self.0.index();
        match self.0.tag() {
            NODE => MetadataKind::Node(Node::at(index)),
            STRING => MetadataKind::String(Name::at(index)),
            SMALL_INT => MetadataKind::Number(index as u32),
            WIDE_INT => MetadataKind::WideNumber(Const::interned(index)),
            _ => MetadataKind::Const(Const(self.0)),
        }
    }

    /// `!"text"`
    #[inline]
    pub fn string(text: Name) -> Self {
        Self(Packed::new(STRING, text.index()))
    }

    #[inline]
    pub(crate) fn small_number(number: i128) -> Option<Self> {
        (0..INDEX_LIMIT as i128).contains(&number).then(|| Self(Packed::new(SMALL_INT, number as usize)))
    }

    /// What tells operands apart, `null` included.
    #[inline]
    pub(crate) fn bits(operand: Option<Self>) -> u32 {
        operand.map_or(0, |operand| operand.0.0.get())
    }

    pub(crate) fn wide_number(number: Const) -> Self {
        Self(Packed::new(WIDE_INT, number.0.index()))
    }

    /// The node that this is.
    #[inline]
    pub fn as_node(self) -> Option<Node> {
        self.0.handle(NODE)
    }

    /// The string that this is.
    #[inline]
    pub fn as_string(self) -> Option<Name> {
        self.0.handle(STRING)
    }

    /// The typed constant that this is.
    #[inline]
    pub fn as_const(self) -> Option<Const> {
        self.0.constant()
    }

    /// This as an operand of an instruction, unless it is a bare number.
    #[inline]
    pub fn as_value(self) -> Option<Value> {
        (self.0.tag() >= INTERNED).then_some(Value(self.0))
    }
}

macro_rules! packs {
    ($($handle:ident as $tag:ident into $($packed:ident),+;)*) => {$($(
        impl From<$handle> for $packed {
            #[inline]
            fn from(handle: $handle) -> Self {
                Self(Packed::new($tag, handle.index()))
            }
        }
    )+)*};
}

packs! {
    Inst as INST into Value;
    Param as PARAM into Value;
    Block as BLOCK into Value;
    Node as NODE into Value, Metadata;
    Global as GLOBAL into Value, Const, Metadata;
    Func as GLOBAL into Value, Const, Metadata;
}

impl From<Const> for Value {
    #[inline]
    fn from(constant: Const) -> Self {
        Self(constant.0)
    }
}

impl From<Const> for Metadata {
    #[inline]
    fn from(constant: Const) -> Self {
        Self(constant.0)
    }
}

impl From<bool> for Const {
    fn from(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}

impl fmt::Debug for Metadata {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}

impl fmt::Debug for Const {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_global() {
            Some(global) => global.fmt(f),
            None => write!(f, "Const({})", self.0.index()),
        }
    }
}
