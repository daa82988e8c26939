//! The state of one parsing thread. The other files each add the methods for one part of the grammar.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use sinter_ir::{
    Attachment, Attachments, AttrList, AttrSet, Body, Const, Func, Module, Name, Node, SideTable, Type, Value,
};
use smallvec::SmallVec;

use crate::MAX_NESTING;
use crate::cursor::{Cursor, Ident};
use crate::error::{Fault, Parsed};
use crate::evidence::Evidence;
use crate::locals::Locals;
use crate::templates::Templates;
use crate::unit::{Names, Unit};
use crate::window::Recent;

/// The top level may mention things ahead of their definitions. In a body, what is not known is undefined.
pub(crate) enum Scope<'u, 't> {
    TopLevel(&'u mut Unit<'t>),
    Body(&'u Module, &'u Names<'t>),
}

/// What this thread has interned before, mostly under its text, so that it need not take the module's locks again.
#[derive(Default)]
pub(crate) struct Caches {
    pub(crate) templates: Templates,
    pub(crate) short_types: Recent<Type>,
    pub(crate) short_constants: Recent<Const>,
    pub(crate) vectors: FxHashMap<(u32, Type), Type>,
    pub(crate) pointers: FxHashMap<(u32, Type), Type>,
    pub(crate) constants: SideTable<Type, ByText<Const>>,
    pub(crate) attr_sets: ByText<AttrSet>,
    pub(crate) attr_groups: FxHashMap<u32, AttrSet>,
    pub(crate) attr_lists: FxHashMap<SmallVec<[AttrSet; 6]>, AttrList>,
    pub(crate) attachments: FxHashMap<SmallVec<[Attachment; 2]>, Attachments>,
    pub(crate) expressions: ByText<Node>,
    pub(crate) metadata_kinds: ByText<Name>,
}

type ByText<T> = FxHashMap<Box<[u8]>, T>;

/// A `blockaddress`, whose block is looked up once all bodies are read.
pub(crate) struct BlockAddress {
    pub(crate) func: Func,
    pub(crate) label: Ident<'static>,
    pub(crate) key: Name,
    pub(crate) at: usize,
}

/// A thread's first mention of a kind of metadata.
pub(crate) struct KindMention {
    pub(crate) kind: Name,
    /// All those in one body have the place of that body, and are listed in order.
    pub(crate) at: usize,
}

/// What a thread has learnt that concerns the whole module.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) evidence: Evidence,
    pub(crate) metadata_kinds: Vec<KindMention>,
    pub(crate) block_addresses: Vec<BlockAddress>,
}

impl Findings {
    pub(crate) fn merge(&mut self, other: Self) {
        self.evidence.merge(other.evidence);
        self.metadata_kinds.extend(other.metadata_kinds);
        self.block_addresses.extend(other.block_addresses);
    }
}

/// What a thread takes along from one piece of text to the next.
#[derive(Default)]
pub(crate) struct Learnt {
    pub(crate) findings: Findings,
    caches: Caches,
    /// For its storage.
    body: Body,
}

pub(crate) struct Parser<'u, 't> {
    pub(crate) cursor: Cursor<'t>,
    pub(crate) scope: Scope<'u, 't>,
    pub(crate) typed_pointers: bool,
    pub(crate) caches: Caches,
    pub(crate) findings: Findings,
    pub(crate) locals: Locals<'t>,
    /// Where the top level has the body that is being read.
    pub(crate) body_place: Option<usize>,
    /// Those of the instruction that is being read.
    pub(crate) operands: Vec<Value>,
    pub(crate) depth: usize,
}

impl<'u, 't> Parser<'u, 't> {
    pub(crate) fn new(cursor: Cursor<'t>, scope: Scope<'u, 't>) -> Self {
        Self::resume(cursor, scope, Learnt::default())
    }

    pub(crate) fn resume(cursor: Cursor<'t>, scope: Scope<'u, 't>, Learnt { findings, caches, body }: Learnt) -> Self {
        let mut parser = Self {
            cursor,
            scope,
            typed_pointers: false,
            caches,
            findings,
            locals: Locals::default(),
            body_place: None,
            operands: Vec::new(),
            depth: 0,
        };
        parser.locals.body = body;
        parser.typed_pointers = parser.module().dialect.typed_pointers;
        parser
    }

    pub(crate) fn suspend(self) -> Learnt {
        Learnt { findings: self.findings, caches: self.caches, body: self.locals.body }
    }

    #[inline(always)]
    pub(crate) fn module(&self) -> &Module {
        match &self.scope {
            Scope::TopLevel(unit) => &unit.module,
            Scope::Body(module, _) => module,
        }
    }

    #[inline(always)]
    pub(crate) fn names(&self) -> &Names<'t> {
        match &self.scope {
            Scope::TopLevel(unit) => &unit.names,
            Scope::Body(_, names) => names,
        }
    }

    /// The unit, for the parts of the grammar that only the top level has.
    pub(crate) fn unit(&mut self) -> &mut Unit<'t> {
        match &mut self.scope {
            Scope::TopLevel(unit) => unit,
            Scope::Body(..) => unreachable!("a body holds no top-level definition"),
        }
    }

    /// The unit, to note a mention at `at` of something that is not defined yet. In a body it never will be.
    pub(crate) fn unit_for_forward(&mut self, at: usize) -> Parsed<&mut Unit<'t>> {
        match &mut self.scope {
            Scope::TopLevel(unit) => Ok(unit),
            Scope::Body(..) => Err(Cursor::new(self.cursor.text, at).fault_about("is never defined")),
        }
    }

    /// A cursor at an earlier token, to blame it.
    pub(crate) fn back_at(&self, at: usize) -> Cursor<'t> {
        Cursor::new(self.cursor.text, at)
    }

    /// Fails unless the value at `at`, whose type is `found`, has the type `expected`.
    #[inline]
    pub(crate) fn require_type(&self, at: usize, found: Type, expected: Type) -> Parsed<()> {
        if found == expected { Ok(()) } else { Err(self.wrong_type(at, found, expected)) }
    }

    #[cold]
    fn wrong_type(&self, at: usize, found: Type, expected: Type) -> Fault {
        let [found, expected] = [found, expected].map(|ty| self.spell(ty));
        self.back_at(at).fault_about(format_args!("has type `{found}`, but `{expected}` is expected here"))
    }

    pub(crate) fn spell(&self, ty: Type) -> String {
        self.module().speller().ty(ty)
    }

    pub(crate) fn interned_string(&mut self) -> Parsed<Name> {
        let text = self.string()?;
        Ok(self.module().name(text))
    }

    /// Runs `inner` one level deeper. This is what bounds all recursion.
    #[inline]
    pub(crate) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    #[cold]
    pub(crate) fn too_deep(&self) -> Fault {
        self.fault(format!("this is nested deeper than the limit of {MAX_NESTING} levels"))
    }

    /// Items between commas, and then `close`.
    #[inline]
    pub(crate) fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b',') {
                return if self.eat(close) { Ok(()) } else { Err(self.unclosed_list(close)) };
            }
        }
    }

    #[cold]
    fn unclosed_list(&self, close: u8) -> Fault {
        self.expected(&format!("`,` or `{}`", char::from(close)))
    }

    #[inline]
    pub(crate) fn collect<T>(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<SmallVec<[T; 8]>> {
        let mut items = SmallVec::new();
        self.list(close, |p| item(p).map(|item| items.push(item)))?;
        Ok(items)
    }
}

impl<'t> Deref for Parser<'_, 't> {
    type Target = Cursor<'t>;

    #[inline(always)]
    fn deref(&self) -> &Cursor<'t> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_, '_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}
