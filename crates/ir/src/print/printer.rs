//! The state of one printing thread. The files beside this one each add the methods for one kind of thing.

use rustc_hash::FxHashMap;

use super::locals::Locals;
use super::numbering::Numbering;
use super::text::{Memo, Short, Text};
use crate::dialect::Feature;
use crate::handle::{Attachments, AttrSet, Block, Func, Name, SideTable, Type};
use crate::module::Module;
use crate::value::Const;

/// Text is handed on in pieces of about this many bytes, so that printing needs little memory.
pub(super) const PIECE: usize = 1 << 17;

/// What takes the text so far away, if it can be written yet.
pub(super) type Spill<'a> = &'a mut dyn FnMut(&mut Vec<u8>);

pub(super) struct Printer<'a> {
    pub(super) module: &'a Module,
    pub(super) numbering: &'a Numbering,
    pub(super) out: Vec<u8>,
    pub(super) locals: Locals,
    /// The locals of the functions that `blockaddress` constants point into.
    pub(super) foreign_locals: FxHashMap<Func, Locals>,
    /// Those of the body that is being printed.
    pub(super) edges: Vec<(Block, Block)>,
    pub(super) types: Memo<Type>,
    /// Each with a space after it.
    pub(super) spaced_types: SideTable<Type, Short>,
    pub(super) constants: Memo<Const>,
    pub(super) attr_sets: Memo<AttrSet>,
    pub(super) attachment_lists: Memo<Attachments>,
    pub(super) attr_comments: Memo<AttrSet>,
}

impl<'a> Printer<'a> {
    pub(super) fn new(module: &'a Module, numbering: &'a Numbering) -> Self {
        Self {
            module,
            numbering,
            out: Vec::new(),
            locals: Locals::default(),
            foreign_locals: FxHashMap::default(),
            edges: Vec::new(),
            types: Memo::default(),
            spaced_types: SideTable::default(),
            constants: Memo::default(),
            attr_sets: Memo::default(),
            attachment_lists: Memo::default(),
            attr_comments: Memo::default(),
        }
    }

    #[inline(always)]
    pub(super) fn spill_if_full(&mut self, spill: Spill<'_>) {
        if self.out.len() >= PIECE {
            spill(&mut self.out);
        }
    }

    /// Whether the module's LLVM reads `feature`.
    #[inline]
    pub(super) fn has(&self, feature: Feature) -> bool {
        self.module.dialect.has(feature)
    }

    #[inline(always)]
    pub(super) fn put(&mut self, text: &str) {
        self.out.put(text);
    }

    /// `word`, then a space.
    pub(super) fn word(&mut self, word: &str) {
        self.put(word);
        self.put(" ");
    }

    /// `before`, the number, and `after`.
    #[inline(always)]
    pub(super) fn numbered(&mut self, before: &str, number: impl Into<u64>, after: &str) {
        self.put(before);
        self.out.number(number.into());
        self.put(after);
    }

    pub(super) fn quoted(&mut self, before: &str, text: Name) {
        self.put(before);
        self.out.quoted(self.module.bytes(text));
    }

    pub(super) fn identifier(&mut self, sigil: &str, name: Name) {
        self.put(sigil);
        self.out.identifier(self.module.bytes(name));
    }

    #[inline]
    pub(super) fn separated<T>(
        &mut self,
        between: &str,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T),
    ) {
        for (at, item) in items.into_iter().enumerate() {
            if at > 0 {
                self.put(between);
            }
            each(self, item);
        }
    }

    #[inline]
    pub(super) fn list<T>(&mut self, items: impl IntoIterator<Item = T>, each: impl FnMut(&mut Self, T)) {
        self.separated(", ", items, each);
    }
}
