//! A module: interned things, globals, and the bodies of its functions.
//!
//! Types, constants, attributes, names, metadata nodes and function declarations are all made through `&self`, so
//! any number of bodies can be edited at once against one shared module. Each file here adds one family of methods.

mod attrs;
mod constants;
mod globals;
mod internalize;
mod layout;
mod mentions;
mod metadata;
mod semantics;
mod strip;
mod types;

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

pub use layout::{GepStep, TypeLayout};

use crate::attr::{AttrListData, AttrSetData};
use crate::body::Body;
use crate::constant::ConstData;
use crate::data_layout::DataLayout;
use crate::dialect::Dialect;
use crate::global::ComdatKind;
use crate::handle::{AttrSet, Bundles, Handle, HandleSet, Indices, Name, Node, Type};
use crate::intern::{Interner, hash_name};
use crate::metadata::{Attachment, NodeData};
use crate::name::KNOWN_NAMES;
use crate::op::Bundle;
use crate::types::known_types;

/// The bytes of a name. Those of most locals need no allocation.
type Spelling = SmallVec<[u8; 16]>;

/// Lines of `module asm` that are assembled alike.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AsmBlock {
    /// `target_features`; empty for those of the module.
    pub target_features: Vec<u8>,
    /// `target_cpu`; empty for that of the module.
    pub target_cpu: Vec<u8>,
    /// The lines, each with its newline.
    pub text: Vec<u8>,
}

impl AsmBlock {
    /// The properties that are given, under their names in the text.
    pub fn properties(&self) -> impl Iterator<Item = (&'static str, &[u8])> + Clone {
        let all = [("target_features", &self.target_features[..]), ("target_cpu", &self.target_cpu[..])];
        all.into_iter().filter(|(_, value)| !value.is_empty())
    }

    /// The property of this name, to change.
    pub fn property_mut(&mut self, name: &[u8]) -> Option<&mut Vec<u8>> {
        match name {
            b"target_features" => Some(&mut self.target_features),
            b"target_cpu" => Some(&mut self.target_cpu),
            _ => None,
        }
    }
}

/// Debug-info nodes that the verifier has passed, with all that they lead to. They are most of a module that has any,
/// and passes add nodes but seldom change one.
#[derive(Clone)]
pub(crate) struct SoundNodes {
    pub(crate) nodes: HandleSet<Node>,
    /// The compile units that were listed at the time, and that these nodes may rely on.
    pub(crate) units: Vec<Node>,
}

/// A unit of LLVM IR. It is a plain value: clone it, send it, share it between threads.
#[derive(Clone)]
pub struct Module {
    /// How it is spelled. Pointer types are made for one style, so `typed_pointers` is settled before any is.
    pub dialect: Dialect,
    /// Its `source_filename`.
    pub source_filename: Option<Name>,
    /// Its `target triple`; empty if it has none.
    pub triple: String,
    /// Its `module asm`.
    pub asm: Vec<AsmBlock>,
    data_layout: DataLayout,

    names: Interner<Spelling>,
    types: Interner<layout::TypeEntry>,
    has_named_types: std::sync::OnceLock<()>,
    constants: Interner<ConstData>,
    attr_sets: Interner<AttrSetData>,
    attr_lists: Interner<AttrListData>,
    nodes: Interner<NodeData>,
    /// Forgotten when any node changes.
    pub(crate) sound_nodes: Option<SoundNodes>,
    attachments: Interner<Box<[Attachment]>>,
    indices: Interner<Box<[u32]>>,
    bundles: Interner<Box<[Bundle]>>,

    globals: globals::GlobalTable,
    /// Under the index of each function; `None` for a declaration, and while a body is lent out.
    bodies: Vec<Option<Box<Body>>>,
    mentions: mentions::Mentions,
    comdats: IndexMap<Name, ComdatKind, FxBuildHasher>,
    named_metadata: IndexMap<Name, Vec<Node>, FxBuildHasher>,
    /// In order of first mention, which is the order in which LLVM prints kinds that are not its own.
    metadata_kinds: IndexSet<Name, FxBuildHasher>,
}

impl Default for Module {
    fn default() -> Self {
        Self::new(Dialect::default())
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Module").field("triple", &self.triple).field("dialect", &self.dialect).finish_non_exhaustive()
    }
}

impl Module {
    /// An empty module.
    pub fn new(dialect: Dialect) -> Self {
        let module = Self {
            dialect,
            source_filename: None,
            triple: String::new(),
            asm: Vec::new(),
            data_layout: DataLayout::default(),
            names: Interner::default(),
            types: Interner::default(),
            has_named_types: std::sync::OnceLock::new(),
            constants: Interner::default(),
            attr_sets: Interner::default(),
            attr_lists: Interner::default(),
            nodes: Interner::default(),
            sound_nodes: None,
            attachments: Interner::default(),
            indices: Interner::default(),
            bundles: Interner::default(),
            globals: globals::GlobalTable::default(),
            bodies: Vec::new(),
            mentions: mentions::Mentions::default(),
            comdats: IndexMap::default(),
            named_metadata: IndexMap::default(),
            metadata_kinds: IndexSet::default(),
        };
        // These come first, so that the constants on the handle types name them.
        for text in KNOWN_NAMES {
            module.name(text);
        }
        for kind in known_types() {
            module.intern_type(kind);
        }
        module.const_int(Type::I1, 0);
        module.const_int(Type::I1, 1);
        module.attr_set([]);
        module.attr_list(AttrSet::EMPTY, AttrSet::EMPTY, &[]);
        module.attachment_list(&[]);
        module
    }

    /// A module in `dialect` for the same source and target, with no globals or metadata.
    pub(crate) fn empty_like(&self, dialect: Dialect) -> Self {
        let mut module = Self::new(dialect);
        module.adopt_preamble(self);
        module.triple.clone_from(&self.triple);
        module.set_data_layout(self.data_layout.clone());
        module
    }

    /// Adds the assembly and metadata kinds of `other`, and takes its source file if this module names none.
    pub(crate) fn adopt_preamble(&mut self, other: &Self) {
        self.source_filename = self.source_filename.or(other.source_filename.map(|file| self.name(other.bytes(file))));
        other.asm.iter().for_each(|block| self.append_asm(block.clone()));
        for &kind in &other.metadata_kinds {
            self.metadata_kinds.insert(self.name(other.bytes(kind)));
        }
    }

    /// Adds lines of `module asm`, to the last block if that has the same properties.
    pub fn append_asm(&mut self, mut block: AsmBlock) {
        if !block.text.ends_with(b"\n") {
            block.text.push(b'\n');
        }
        match self.asm.last_mut().filter(|last| last.properties().eq(block.properties())) {
            Some(last) => last.text.extend(block.text),
            None => self.asm.push(block),
        }
    }

    /// Makes what has been interned so far quicker to look up.
    fn settle_interned(&mut self) {
        self.names.settle();
        self.types.settle();
        self.constants.settle();
        self.attr_sets.settle();
        self.attr_lists.settle();
        self.nodes.settle();
        self.attachments.settle();
    }

    /// Interns a string of bytes.
    #[inline]
    pub fn name(&self, text: impl AsRef<[u8]>) -> Name {
        self.intern_name(text.as_ref())
    }

    fn intern_name(&self, text: &[u8]) -> Name {
        let is_equal = |known: &Spelling, text: &&[u8]| **known == **text;
        Name::from_index(self.names.intern_hashed(hash_name(text), text, is_equal, Spelling::from_slice))
    }

    /// The name for `text`, if anything has interned it.
    pub fn find_name(&self, text: impl AsRef<[u8]>) -> Option<Name> {
        let text = text.as_ref();
        self.names.find(hash_name(text), |known| **known == *text).map(Name::from_index)
    }

    /// The bytes of a name.
    #[inline]
    pub fn bytes(&self, name: Name) -> &[u8] {
        self.names.get(name.index())
    }

    /// A name as text, for messages; bytes that are not UTF-8 are replaced.
    pub fn text(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(name))
    }

    /// Interns the path of an `extractvalue` or `insertvalue`.
    pub fn index_path(&self, path: &[u32]) -> Indices {
        Indices::from_index(self.indices.intern_slice(path))
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn indices(&self, indices: Indices) -> &[u32] {
        self.indices.get(indices.index())
    }

    /// Interns the operand bundles of a call.
    pub fn bundle_list(&self, bundles: &[Bundle]) -> Bundles {
        Bundles::from_index(self.bundles.intern_slice(bundles))
    }

    /// The operand bundles of a call.
    pub fn bundles(&self, bundles: Bundles) -> &[Bundle] {
        self.bundles.get(bundles.index())
    }

    /// The comdat of this name.
    pub fn comdat(&self, name: Name) -> Option<ComdatKind> {
        self.comdats.get(&name).copied()
    }

    /// Adds or changes a comdat. It is printed only if a global is in it.
    pub fn set_comdat(&mut self, name: Name, kind: ComdatKind) {
        self.comdats.insert(name, kind);
    }
}
