//! What the reader knows of a binary outside its functions.

use std::cell::Cell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use sinter_ir::{Const, Flags, Func, Global, Module, Name, Node, Type};

use super::annotations::Annotations;
use super::error::{Fault, ReadError, Result, malformed, unsupported};
use super::stream::{Id, Instruction};
use crate::binary::specialization::SpecConstants;
use crate::opaque::Opaque;

/// What an id stands for.
pub(super) enum Entry<'a> {
    Type(TypeEntry),
    Const(Constant),
    /// A constant for which the IR has none. It becomes instructions where it is used.
    Deferred(Instruction<'a>),
    Text(Name),
    /// A group of decorations.
    Group,
    OpenClSet,
    /// Extended instructions that only describe the program.
    DescriptiveSet,
}

pub(super) struct TypeEntry {
    pub(super) ir: Type,
    /// What a pointer points to, or the parameters of a function.
    pub(super) parts: Box<[Id]>,
    pub(super) opaque: Option<Box<Opaque>>,
    pub(super) depth: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Constant {
    pub(super) value: Const,
    pub(super) ty: Id,
    /// How many parts it has when it is written out with nothing shared.
    pub(super) weight: usize,
}

pub(super) struct EntryPoint<'a> {
    pub(super) name: Name,
    pub(super) inst: Instruction<'a>,
    pub(super) modes: Vec<Instruction<'a>>,
}

pub(super) struct File<'a> {
    pub(super) module: Module,
    pub(super) warnings: Vec<String>,
    pub(super) annotations: Annotations<'a>,
    /// Ids may be sparse, and the bound in the header is only a claim.
    pub(super) entries: FxHashMap<Id, Entry<'a>>,
    pub(super) entry_points: FxHashMap<Id, EntryPoint<'a>>,
    /// The names that other modules or the host can see, which no internal global may take.
    pub(super) public_names: FxHashSet<Name>,
    /// Where each global is declared, and whether it is defined here.
    pub(super) globals: FxHashMap<Global, (usize, bool)>,
    /// Initialisers wait until all that they might name is known.
    pub(super) initializers: Vec<(Global, Id, Instruction<'a>)>,
    pub(super) compile_unit: Option<Node>,
    pub(super) spec_constants: &'a SpecConstants,
    /// The ids of those that have been met.
    pub(super) specialized: BTreeSet<u32>,
    /// Whether the file says of single instructions if they may be contracted, so that no kernel may be as a whole.
    pub(super) limits_contraction: bool,
    /// What `FPFastMathDefault` allows in the code of a kernel, for each float type.
    pub(super) default_flags: FxHashMap<(Func, Type), Flags>,
    /// What is left of the work that may be done beyond one step for each word.
    allowance: Cell<usize>,
}

impl<'a> File<'a> {
    pub(super) fn new(words: &[u32], spec_constants: &'a SpecConstants) -> Result<Self, ReadError> {
        let [0, major @ 1, minor @ 0..=6, 0] = words[1].to_be_bytes() else {
            let [_, major, minor, _] = words[1].to_be_bytes();
            return Err(Fault::Unsupported(format!("SPIR-V {major}.{minor} ({:#010x})", words[1])).at(1));
        };
        let mut file = Self {
            module: Module::default(),
            warnings: Vec::new(),
            annotations: Annotations::default(),
            entries: FxHashMap::default(),
            entry_points: FxHashMap::default(),
            public_names: FxHashSet::default(),
            globals: FxHashMap::default(),
            initializers: Vec::new(),
            compile_unit: None,
            spec_constants,
            specialized: BTreeSet::new(),
            limits_contraction: false,
            default_flags: FxHashMap::default(),
            allowance: Cell::new(words.len().saturating_mul(8).saturating_add(1 << 16)),
        };
        file.list_numbers("spirv.Version", &[major.into(), minor.into()]);
        ["spirv.Decorations", "spirv.ParameterDecorations", "llvm.loop"].into_iter().for_each(|kind| {
            file.module.mention_metadata_kind(file.module.name(kind));
        });
        Ok(file)
    }

    pub(super) fn define(&mut self, id: Id, entry: Entry<'a>) -> Result {
        self.entries.insert(id, entry).map_or(Ok(()), |_| malformed(format!("%{id} is defined twice")))
    }

    pub(super) fn type_entry(&self, id: Id) -> Result<&TypeEntry> {
        match self.entries.get(&id) {
            Some(Entry::Type(entry)) => Ok(entry),
            _ => malformed(format!("%{id} is not a type")),
        }
    }

    pub(super) fn ty(&self, id: Id) -> Result<Type> {
        self.type_entry(id).map(|entry| entry.ir)
    }

    /// A type that has values.
    pub(super) fn sized(&self, id: Id) -> Result<Type> {
        let ty = self.ty(id)?;
        self.module.layout(ty).map_or_else(|| malformed(format!("the type %{id} has no size")), |_| Ok(ty))
    }

    /// What the pointer type `id` points to.
    pub(super) fn pointee(&self, id: Id) -> Result<Id> {
        let entry = self.type_entry(id)?;
        match *entry.parts {
            [pointee] if self.module.is_pointer(entry.ir) => Ok(pointee),
            _ => malformed(format!("%{id} is not a pointer type")),
        }
    }

    pub(super) fn declared_at(&self, global: Global) -> usize {
        self.globals.get(&global).map_or(0, |place| place.0)
    }

    /// Accounts for copies of something that the file states once, so that a small file cannot fill the memory.
    pub(super) fn spend(&self, steps: usize) -> Result {
        let Some(left) = self.allowance.get().checked_sub(steps) else {
            return unsupported("a file that expands to so many times its size");
        };
        self.allowance.set(left);
        Ok(())
    }

    pub(super) fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|given| given == warning) {
            self.warnings.push(warning.to_owned());
        }
    }

    pub(super) fn numbers(&self, numbers: &[u32]) -> Node {
        self.module.tuple(numbers.iter().map(|&number| self.module.md_int(Type::I32, number.into())))
    }

    /// Makes `numbers` the only entry of a named list.
    pub(super) fn list_numbers(&mut self, name: &str, numbers: &[u32]) {
        *self.module.named_metadata_mut(name) = vec![self.numbers(numbers)];
    }
}
