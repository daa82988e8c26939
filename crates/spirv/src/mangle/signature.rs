//! What a mangled name says, and how `llvm-cxxfilt` would print it.

use std::fmt;

/// A function's name and the types of its parameters.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Signature {
    /// The base name, such as `get_global_id`. Like every name here, it is not empty and starts with no digit.
    pub name: String,
    /// The parameters.
    pub params: Params,
    /// How back-references are counted in the mangled form.
    pub numbering: Numbering,
}

/// The parameter list of a function or a block.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Params {
    /// The types of the fixed parameters; empty for `(void)`.
    pub types: Vec<Type>,
    /// Whether `...` follows them.
    pub variadic: bool,
}

/// Which types a back-reference counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Numbering {
    /// Those that the Itanium ABI lists.
    #[default]
    Standard,
    /// Unqualified pointees too: in OpenCL C, clang counts the private address space although it writes nothing for it.
    CountPrivate,
}

/// A type in a mangled name.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// `void` or a number.
    Scalar(Scalar),
    /// A vector, by its length and element.
    Vector(u32, Scalar),
    /// A pointer. Its address space is a qualifier of the pointee; see [`Type::pointer`] and [`Type::pointee`].
    Pointer(Box<Type>),
    /// A type with at least one qualifier.
    Qualified(Box<Type>, Qualifiers),
    /// `_Atomic(T)`.
    Atomic(Box<Type>),
    /// A struct, an enum or an opaque type, by its path: `["ocl_event"]` or `["__spv", "Scope", "Flag"]`.
    Named(Vec<String>),
    /// A function type, by its result and parameters.
    Function(Box<Type>, Params),
    /// A block, by its function type.
    Block(Box<Type>),
}

/// A type that the ABI has a code for. `Long` has 64 bits, as in OpenCL C.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named after C's types")]
#[non_exhaustive]
pub enum Scalar {
    Void,
    Bool,
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Half,
    Float16,
    BFloat16,
    Float,
    Double,
    BitInt { bits: u32, signed: bool },
}

/// The code and the C spelling of every scalar but `_BitInt`.
pub(super) const SCALARS: [(Scalar, &str, &str); 18] = [
    (Scalar::Void, "v", "void"),
    (Scalar::Bool, "b", "bool"),
    (Scalar::Char, "c", "char"),
    (Scalar::SChar, "a", "signed char"),
    (Scalar::UChar, "h", "unsigned char"),
    (Scalar::Short, "s", "short"),
    (Scalar::UShort, "t", "unsigned short"),
    (Scalar::Int, "i", "int"),
    (Scalar::UInt, "j", "unsigned int"),
    (Scalar::Long, "l", "long"),
    (Scalar::ULong, "m", "unsigned long"),
    (Scalar::LongLong, "x", "long long"),
    (Scalar::ULongLong, "y", "unsigned long long"),
    (Scalar::Half, "Dh", "half"),
    (Scalar::Float16, "DF16_", "_Float16"),
    (Scalar::BFloat16, "DF16b", "std::bfloat16_t"),
    (Scalar::Float, "f", "float"),
    (Scalar::Double, "d", "double"),
];

/// The qualifiers of a pointee.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    /// The address space as written. `None` is space 0, which only a few producers spell out.
    pub address_space: Option<u32>,
    /// `restrict`.
    pub restrict: bool,
    /// `volatile`.
    pub volatile: bool,
    /// `const`.
    pub constant: bool,
    /// Whether the address space is written after the others (`VU3AS1`), as old SPIR producers do.
    pub space_last: bool,
}

impl Signature {
    /// A function with these parameters and no `...`.
    pub fn new(name: impl Into<String>, params: impl IntoIterator<Item = Type>) -> Self {
        let params = Params { types: params.into_iter().collect(), variadic: false };
        Self { name: name.into(), params, numbering: Numbering::Standard }
    }
}

impl Type {
    /// A named type outside any namespace.
    pub fn named(name: impl Into<String>) -> Self {
        Self::Named(vec![name.into()])
    }

    /// A pointer to `pointee` with these qualifiers, if any.
    pub fn pointer(pointee: Self, qualifiers: Qualifiers) -> Self {
        let qualified = if qualifiers.is_empty() { pointee } else { Self::Qualified(Box::new(pointee), qualifiers) };
        Self::Pointer(Box::new(qualified))
    }

    /// Takes a pointer apart: the inverse of [`Type::pointer`].
    pub fn pointee(&self) -> Option<(&Self, Qualifiers)> {
        let Self::Pointer(pointee) = self else { return None };
        Some(match &**pointee {
            Self::Qualified(inner, qualifiers) => (inner, *qualifiers),
            plain => (plain, Qualifiers::default()),
        })
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl Scalar {
    pub(super) fn code_and_spelling(self) -> (&'static str, &'static str) {
        let row = SCALARS.iter().find(|&&(scalar, ..)| scalar == self);
        row.map(|&(_, code, spelling)| (code, spelling)).expect("only `_BitInt` is missing from the table")
    }
}

impl Qualifiers {
    /// An address space and nothing else. Space 0 is left unwritten.
    pub fn in_space(address_space: u32) -> Self {
        Self { address_space: (address_space != 0).then_some(address_space), ..Self::default() }
    }

    pub(super) fn is_empty(self) -> bool {
        self.address_space.is_none() && !(self.restrict || self.volatile || self.constant)
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, self.params)
    }
}

impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ellipsis = self.variadic.then(|| "...".to_owned());
        let items: Vec<_> = self.types.iter().map(Type::to_string).chain(ellipsis).collect();
        write!(f, "({})", items.join(", "))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Vector(len, element) => write!(f, "{element} vector[{len}]"),
            Self::Pointer(pointee) => write!(f, "{pointee}*"),
            Self::Qualified(inner, qualifiers) => {
                let Qualifiers { address_space, restrict, volatile, constant, space_last } = *qualifiers;
                let space = address_space.map(|space| format!(" AS{space}")).unwrap_or_default();
                let keywords = [(constant, " const"), (volatile, " volatile"), (restrict, " restrict")];
                let keywords: String = keywords.into_iter().filter_map(|(set, word)| set.then_some(word)).collect();
                if space_last { write!(f, "{inner}{space}{keywords}") } else { write!(f, "{inner}{keywords}{space}") }
            }
            Self::Atomic(inner) => write!(f, "{inner} _Atomic"),
            Self::Named(path) => f.write_str(&path.join("::")),
            Self::Function(result, params) => write!(f, "{result} {params}"),
            Self::Block(function) => write!(f, "{function} block_pointer"),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::BitInt { bits, signed } => write!(f, "{}_BitInt({bits})", if signed { "" } else { "unsigned " }),
            _ => f.write_str(self.code_and_spelling().1),
        }
    }
}
