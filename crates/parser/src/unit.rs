//! What the top level of the text defines. It grows while the top level is read, and bodies then only look at it.

use rustc_hash::FxHashMap;
use sinter_ir::{Attr, Func, Global, HandleSet, Module, Name, Node, SideTable, Type};

use crate::cursor::{Cursor, Ident};
use crate::symbols::Symbols;

#[derive(Default)]
pub(crate) struct Names<'t> {
    pub(crate) types: Symbols<'t, Type>,
    pub(crate) globals: Symbols<'t, Global>,
    pub(crate) nodes: Symbols<'t, Node>,
    pub(crate) attr_groups: FxHashMap<u32, Vec<Attr>>,
}

/// Something mentioned ahead of its definition.
#[derive(Clone, Copy)]
pub(crate) enum Forward {
    Type(Type),
    /// With the type that the mention gave its address, unless that was in a `blockaddress`.
    Global(Global, Option<Type>),
    Node(Node),
    Comdat(Name),
}

/// A function body that the top level stepped over.
pub(crate) struct SkippedBody<'t> {
    pub(crate) func: Func,
    pub(crate) params: Vec<(Option<Ident<'t>>, usize)>,
    /// At its `{`.
    pub(crate) start: Cursor<'t>,
    pub(crate) len: usize,
}

/// The attributes of a function or variable, which may name groups that are defined later.
#[derive(Default)]
pub(crate) struct GroupedAttrs {
    pub(crate) attrs: Vec<Attr>,
    pub(crate) groups: smallvec::SmallVec<[u32; 2]>,
}

pub(crate) struct Unit<'t> {
    pub(crate) module: Module,
    pub(crate) names: Names<'t>,
    /// With the place of the first mention.
    pub(crate) forwards: Vec<(Forward, usize)>,
    pub(crate) undefined_types: HandleSet<Type>,
    pub(crate) undefined_globals: HandleSet<Global>,
    pub(crate) undefined_nodes: HandleSet<Node>,
    /// Each uniqued node that turned out to equal another, with that other.
    pub(crate) equal_nodes: Vec<(Node, Node)>,
    pub(crate) grouped_attrs: Vec<(Global, GroupedAttrs)>,
    /// Where each global is defined.
    pub(crate) global_places: SideTable<Global, usize>,
    pub(crate) bodies: Vec<SkippedBody<'t>>,
}

impl Unit<'_> {
    pub(crate) fn new(module: Module) -> Self {
        Self {
            module,
            names: Names::default(),
            forwards: Vec::new(),
            undefined_types: HandleSet::default(),
            undefined_globals: HandleSet::default(),
            undefined_nodes: HandleSet::default(),
            equal_nodes: Vec::new(),
            grouped_attrs: Vec::new(),
            global_places: SideTable::default(),
            bodies: Vec::new(),
        }
    }
}
