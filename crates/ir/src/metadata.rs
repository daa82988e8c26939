//! Metadata nodes.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use crate::di;
use crate::handle::{Attachments, Name, Node};
use crate::value::Metadata;

/// What a node is: a plain tuple, or a specialised debug-info node.
pub type NodeKind = Option<di::Kind>;

/// The operands of a node; `None` is `null`. Those of a location or a short tuple need no allocation.
pub type NodeOperands = SmallVec<[Option<Metadata>; 8]>;

/// The contents of a [`Node`].
///
/// A debug-info node has one operand for each of its kind's [fields](di::Kind::fields), `None` standing for the
/// default. Those of a `DIExpression` are its numbers, and a `GenericDINode`'s own follow its fields.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NodeData {
    /// `None` for a tuple.
    pub kind: NodeKind,
    /// Whether it has an identity apart from its contents.
    pub distinct: bool,
    /// Its operands.
    pub operands: NodeOperands,
}

impl Hash for NodeData {
    /// Two operands make a word, which takes a quarter of the steps that the derived hash does.
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (pairs, rest) = self.operands.as_chunks();
        (self.kind, self.operands.len(), Metadata::bits(rest.first().copied().flatten())).hash(state);
        for &[first, second] in pairs {
            state.write_u64(u64::from(Metadata::bits(first)) << 32 | u64::from(Metadata::bits(second)));
        }
    }
}

impl NodeData {
    /// Whether it is a debug-info node of this kind.
    #[inline]
    pub fn is(&self, kind: di::Kind) -> bool {
        self.kind == Some(kind)
    }

    /// One operand, unless it is `null` or past the end.
    #[inline]
    pub fn operand(&self, position: usize) -> Option<Metadata> {
        *self.operands.get(position)?
    }

    /// A field of a debug-info node, unless its kind has none of that name or it has the default.
    #[inline]
    pub fn field(&self, name: &str) -> Option<Metadata> {
        self.operand(self.kind?.field_index(name)?)
    }

    /// A field of a debug-info node that holds another node.
    #[inline]
    pub fn node_field(&self, name: &str) -> Option<Node> {
        self.field(name)?.as_node()
    }

    /// The nodes among its operands.
    #[inline]
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + '_ {
        self.operands.iter().filter_map(|operand| operand.and_then(Metadata::as_node))
    }
}

/// `!kind !node` on an instruction or global.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attachment {
    /// Such as [`Name::TBAA`].
    pub kind: Name,
    /// What is attached.
    pub node: Node,
}

impl Attachments {
    /// Nothing attached.
    pub const NONE: Self = Self::at(0);
}

/// A `DILocation`, unpacked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// From 1; 0 if there is none.
    pub line: u32,
    /// From 1; 0 if there is none.
    pub column: u32,
    /// The subprogram or lexical block.
    pub scope: Node,
    /// The location of the call that this code was inlined for.
    pub inlined_at: Option<Node>,
}

impl Location {
    /// A place in code that has not been inlined.
    pub fn new(line: u32, column: u32, scope: Node) -> Self {
        Self { line, column, scope, inlined_at: None }
    }
}

/// How a module flag meets another of its key, under the numbers that the text uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FlagBehavior {
    Error = 1,
    Warning,
    Require,
    Override,
    Append,
    AppendUnique,
    Max,
    Min,
}
