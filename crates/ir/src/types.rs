//! Types.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use crate::float::FloatKind;
use crate::handle::{Name, Type};

/// What a [`Type`] is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// `void`
    Void,
    /// `label`
    Label,
    /// `metadata`
    Metadata,
    /// `token`
    Token,
    /// `x86_mmx`
    X86Mmx,
    /// `x86_amx`
    X86Amx,
    /// `iN`
    Int(u32),
    /// `bN`: bits as memory holds them, which may be those of a pointer.
    Byte(u32),
    /// `float`, `double` and the rest.
    Float(FloatKind),
    /// `ptr addrspace(N)`, or `T addrspace(N)*`.
    Ptr {
        /// The address space.
        space: u32,
        /// What a typed pointer points to.
        pointee: Option<Type>,
    },
    /// `[N x T]`
    Array {
        /// The number of elements.
        len: u64,
        /// Their type.
        element: Type,
    },
    /// `<N x T>` or `<vscale x N x T>`
    Vector {
        /// The number of lanes, or their least number.
        len: u32,
        /// Their type.
        element: Type,
        /// Whether the number is multiplied by `vscale`.
        scalable: bool,
    },
    /// `{ T, U }`, equal to every other struct of these fields.
    Struct(StructBody),
    /// `%T`, equal only to itself.
    Named(NamedStruct),
    /// `R (A, B)`
    Function(Signature),
    /// `target("name", T, 1)`
    Target(Box<TargetType>),
}

/// The fields of a struct.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct StructBody {
    /// Their types.
    pub fields: Box<[Type]>,
    /// Whether they lie without padding.
    pub packed: bool,
}

/// A struct with an identity. It is opaque until it gets a body, which may point back to it.
#[derive(Debug, Clone)]
pub struct NamedStruct {
    pub(crate) name: Option<Name>,
    pub(crate) body: OnceLock<StructBody>,
}

impl NamedStruct {
    /// Its name; a struct without one is printed with a number.
    pub fn name(&self) -> Option<Name> {
        self.name
    }

    /// Its fields, unless it is opaque.
    pub fn body(&self) -> Option<&StructBody> {
        self.body.get()
    }
}

impl PartialEq for NamedStruct {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && (self.name.is_some() || std::ptr::eq(self, other))
    }
}

impl Eq for NamedStruct {}

impl Hash for NamedStruct {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// The type of a function.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Signature {
    /// What it returns.
    pub result: Type,
    /// What it takes.
    pub params: Box<[Type]>,
    /// Whether it takes more.
    pub variadic: bool,
}

/// A type that only its target understands.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TargetType {
    /// Such as `spirv.Image`.
    pub name: Name,
    /// Its type parameters.
    pub types: Box<[Type]>,
    /// Its integer parameters.
    pub ints: Box<[u32]>,
}

impl TypeKind {
    /// The types that this one mentions directly, in LLVM's order.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = Type> + '_ {
        let (first, rest): (Option<Type>, &[Type]) = match self {
            Self::Ptr { pointee, .. } => (*pointee, &[]),
            Self::Array { element, .. } | Self::Vector { element, .. } => (Some(*element), &[]),
            Self::Struct(body) => (None, &body.fields),
            Self::Named(named) => (None, named.body().map_or(&[], |body| &body.fields)),
            Self::Function(signature) => (Some(signature.result), &signature.params),
            Self::Target(target) => (None, &target.types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}

macro_rules! known_types {
    ($($constant:ident = $text:literal, $kind:expr;)*) => {
        #[allow(clippy::upper_case_acronyms)]
        enum Position { $($constant,)* }

        impl Type {
            $(#[doc = concat!("`", $text, "`")] pub const $constant: Self = Self::at(Position::$constant as usize);)*
        }

        pub(crate) fn known_types() -> impl Iterator<Item = TypeKind> {
            [$($kind,)*].into_iter()
        }
    };
}

known_types! {
    VOID = "void", TypeKind::Void;
    LABEL = "label", TypeKind::Label;
    METADATA = "metadata", TypeKind::Metadata;
    TOKEN = "token", TypeKind::Token;
    I1 = "i1", TypeKind::Int(1);
    I8 = "i8", TypeKind::Int(8);
    I16 = "i16", TypeKind::Int(16);
    I32 = "i32", TypeKind::Int(32);
    I64 = "i64", TypeKind::Int(64);
    I128 = "i128", TypeKind::Int(128);
    F16 = "half", TypeKind::Float(FloatKind::Half);
    F32 = "float", TypeKind::Float(FloatKind::Float);
    F64 = "double", TypeKind::Float(FloatKind::Double);
    PTR = "ptr", TypeKind::Ptr { space: 0, pointee: None };
}
