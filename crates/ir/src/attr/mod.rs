//! Attributes of functions, results, parameters and calls.

mod denormal;
mod kind;
mod memory;

pub use denormal::{DenormalEnv, DenormalKind, DenormalMode};
pub use kind::{AttrKind, AttrPlaces};
pub use memory::{MemoryEffects, MemoryRegion, ModRef};

use crate::handle::{AttrList, AttrSet, Name, Type};
use crate::value::Const;

/// One attribute.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Attr {
    /// A bare word, such as `nounwind`.
    Flag(AttrKind),
    /// `byval(T)` and its kin.
    Type(AttrKind, Type),
    /// `align`, `alignstack`, `dereferenceable`, `dereferenceable_or_null` and `dead_on_return`, in bytes.
    Bytes(AttrKind, u64),
    /// `allockind`, as bits from 0 for `alloc`, `realloc`, `free`, `uninitialized`, `zeroed` and `aligned`.
    AllocKind(u8),
    /// `allocsize`: the parameters that hold the element size and the count.
    AllocSize(u32, Option<u32>),
    /// `captures`: what is kept of a pointer.
    Captures {
        /// Other than through the result.
        other: Captures,
        /// Through the result.
        result: Captures,
    },
    /// `denormal_fpenv`.
    DenormalFpEnv(DenormalEnv),
    /// `memory`.
    Memory(MemoryEffects),
    /// `nofpclass`, as the bits of the mask of `llvm.is.fpclass`.
    NoFpClass(u16),
    /// `uwtable`, or `uwtable(sync)`.
    UwTable {
        /// Whether the tables need only be exact at calls.
        sync: bool,
    },
    /// `vscale_range`; a maximum of 0 means none.
    VScaleRange(u32, u32),
    /// `range`: two integers, the second excluded.
    Range(Const, Const),
    /// `initializes`: a constant array of `i64`, holding the start and end of each byte range.
    Initializes(Const),
    /// `"key"="value"`; the value may be [`Name::EMPTY`].
    String(Name, Name),
}

impl Attr {
    /// The words of `allockind`, from bit 0.
    #[doc(hidden)]
    pub const ALLOC_KINDS: [&'static str; 6] = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];

    /// The words of `nofpclass` and their bits, each group ahead of its members.
    #[doc(hidden)]
    pub const FLOAT_CLASSES: [(&'static str, u16); 16] = [
        ("all", 0x3FF),
        ("nan", 0x3),
        ("snan", 0x1),
        ("qnan", 0x2),
        ("inf", 0x204),
        ("ninf", 0x4),
        ("pinf", 0x200),
        ("zero", 0x60),
        ("nzero", 0x20),
        ("pzero", 0x40),
        ("sub", 0x90),
        ("nsub", 0x10),
        ("psub", 0x80),
        ("norm", 0x108),
        ("nnorm", 0x8),
        ("pnorm", 0x100),
    ];

    /// What it says, without its value.
    pub fn kind(self) -> AttrKind {
        match self {
            Self::Flag(kind) | Self::Type(kind, _) | Self::Bytes(kind, _) => kind,
            Self::AllocKind(_) => AttrKind::AllocKind,
            Self::AllocSize(..) => AttrKind::AllocSize,
            Self::Captures { .. } => AttrKind::Captures,
            Self::DenormalFpEnv(_) => AttrKind::DenormalFpEnv,
            Self::Memory(_) => AttrKind::Memory,
            Self::NoFpClass(_) => AttrKind::NoFpClass,
            Self::UwTable { .. } => AttrKind::UwTable,
            Self::VScaleRange(..) => AttrKind::VScaleRange,
            Self::Range(..) => AttrKind::Range,
            Self::Initializes(_) => AttrKind::Initializes,
            Self::String(..) => AttrKind::String,
        }
    }
}

impl From<AttrKind> for Attr {
    fn from(kind: AttrKind) -> Self {
        debug_assert!(kind.is_flag(), "`{kind}` needs a value");
        Self::Flag(kind)
    }
}

bitflags::bitflags! {
    /// What a callee may keep of a pointer. Each stronger right includes the weaker one.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
    pub struct Captures: u8 {
        /// `address_is_null`
        const ADDRESS_IS_NULL = 1;
        /// `address`
        const ADDRESS = 3;
        /// `read_provenance`
        const READ_PROVENANCE = 4;
        /// `provenance`
        const PROVENANCE = 12;
    }
}

/// The contents of an [`AttrSet`]: at most one attribute of each kind or key, in LLVM's order.
#[derive(Debug, Clone)]
pub struct AttrSetData {
    pub(crate) attrs: Box<[Attr]>,
    pub(crate) kinds: u128,
}

impl AttrSetData {
    /// The attributes, in LLVM's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Attr> + Clone + '_ {
        self.attrs.iter().copied()
    }

    /// Whether there is one of this kind.
    #[inline]
    pub fn has(&self, kind: AttrKind) -> bool {
        self.kinds >> kind as u8 & 1 == 1
    }

    /// The one of this kind.
    pub fn get(&self, kind: AttrKind) -> Option<Attr> {
        self.has(kind).then(|| self.attrs[(self.kinds & ((1 << kind as u8) - 1)).count_ones() as usize])
    }

    /// The type given by `byval`, `byref`, `sret` or the like.
    pub fn type_of(&self, kind: AttrKind) -> Option<Type> {
        match self.get(kind)? {
            Attr::Type(_, ty) => Some(ty),
            _ => None,
        }
    }

    /// The count given by `align`, `dereferenceable` or the like.
    pub fn bytes(&self, kind: AttrKind) -> Option<u64> {
        match self.get(kind)? {
            Attr::Bytes(_, bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The value of a string attribute.
    pub fn string(&self, key: Name) -> Option<Name> {
        self.iter().find_map(|attr| match attr {
            Attr::String(found, value) if found == key => Some(value),
            _ => None,
        })
    }

    /// What these attributes allow a function to do to memory, in either spelling.
    pub fn memory_effects(&self) -> MemoryEffects {
        if let Some(Attr::Memory(effects)) = self.get(AttrKind::Memory) {
            return effects;
        }
        let access = self.access();
        let arguments = MemoryEffects::only(MemoryRegion::Arguments, access);
        let inaccessible = MemoryEffects::only(MemoryRegion::Inaccessible, access);
        if self.has(AttrKind::ArgMemOnly) {
            arguments
        } else if self.has(AttrKind::InaccessibleMemOnly) {
            inaccessible
        } else if self.has(AttrKind::InaccessibleMemOrArgMemOnly) {
            arguments.union(inaccessible)
        } else {
            MemoryEffects::everywhere(access)
        }
    }

    /// What `readnone`, `readonly` and `writeonly` allow.
    pub fn access(&self) -> ModRef {
        let reads = !self.has(AttrKind::ReadNone) && !self.has(AttrKind::WriteOnly);
        let writes = !self.has(AttrKind::ReadNone) && !self.has(AttrKind::ReadOnly);
        ModRef::new(reads, writes)
    }
}

/// The contents of an [`AttrList`].
#[derive(Debug, Clone)]
pub struct AttrListData {
    pub(crate) function: AttrSet,
    pub(crate) result: AttrSet,
    pub(crate) params: Box<[AttrSet]>,
}

impl AttrListData {
    /// The attributes of the function or call as a whole.
    #[inline]
    pub fn function(&self) -> AttrSet {
        self.function
    }

    /// The attributes of the result.
    #[inline]
    pub fn result(&self) -> AttrSet {
        self.result
    }

    /// The attributes of one parameter.
    #[inline]
    pub fn param(&self, position: usize) -> AttrSet {
        self.params.get(position).copied().unwrap_or(AttrSet::EMPTY)
    }

    /// The attributes of the parameters, up to the last that has any.
    #[inline]
    pub fn params(&self) -> &[AttrSet] {
        &self.params
    }
}

impl AttrSet {
    /// No attributes.
    pub const EMPTY: Self = Self::at(0);
}

impl AttrList {
    /// No attributes anywhere.
    pub const EMPTY: Self = Self::at(0);
}
