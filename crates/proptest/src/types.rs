//! Types and constants.

use std::fmt;

use proptest::strategy::Strategy;
use sinter_ir::{Dialect, FloatKind};

use crate::recipe::{Choices, Recipes, Row};

/// A sized type, apart from any module. It prints with opaque pointers.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ty {
    /// An integer of this many bits.
    Int(u32),
    /// A float.
    Float(FloatKind),
    /// A pointer to this type, in this address space.
    Pointer(Box<Ty>, u32),
    /// A vector with this many lanes.
    Vector(u32, Box<Ty>),
    /// An array with this many elements.
    Array(u32, Box<Ty>),
    /// A struct, and whether it is packed.
    Struct(Vec<Ty>, bool),
}

/// A constant with its type.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Constant {
    /// Its type.
    pub ty: Ty,
    /// Its text with opaque pointers, without the type.
    pub text: String,
}

/// Integers, floats, pointers, and vectors, arrays and structs of them.
pub fn types() -> impl Strategy<Value = Ty> + Clone {
    Recipes { rows: 0..=0, build: |row, _| Ty::any(&mut Choices::new(row), 3) }
}

/// Constants of [`types`], including `undef`, `poison` and the corner cases of numbers.
pub fn constants() -> impl Strategy<Value = Constant> + Clone {
    let build = |settings: &Row, rows: &[Row]| {
        let ty = Ty::any(&mut Choices::new(settings), 3);
        Constant { text: ty.any_constant(Dialect::default(), &mut Choices::new(rows.as_flattened())), ty }
    };
    Recipes { rows: 2..=2, build }
}

/// `ptr`, or a typed pointer to `pointee`.
pub(crate) fn pointer(dialect: Dialect, pointee: impl fmt::Display, space: u32) -> String {
    let space = if space == 0 { String::new() } else { format!(" addrspace({space})") };
    if dialect.typed_pointers { format!("{pointee}{space}*") } else { format!("ptr{space}") }
}

pub(crate) fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

impl Ty {
    pub(crate) const I1: Self = Self::Int(1);
    pub(crate) const I32: Self = Self::Int(32);
    pub(crate) const I64: Self = Self::Int(64);
    pub(crate) const F64: Self = Self::Float(FloatKind::Double);

    /// Its text in `dialect`.
    pub fn spelled(&self, dialect: Dialect) -> String {
        match self {
            Self::Int(width) => format!("i{width}"),
            Self::Float(kind) => kind.keyword().to_owned(),
            Self::Pointer(pointee, space) => pointer(dialect, pointee.spelled(dialect), *space),
            Self::Vector(len, element) => format!("<{len} x {}>", element.spelled(dialect)),
            _ => self.bracket(self.members().map(|member| member.spelled(dialect)), dialect),
        }
    }

    fn bracket(&self, members: impl Iterator<Item = String>, dialect: Dialect) -> String {
        match self {
            Self::Array(len, element) => format!("[{len} x {}]", element.spelled(dialect)),
            Self::Struct(_, true) => format!("<{{ {} }}>", list(members)),
            _ => format!("{{ {} }}", list(members)),
        }
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Self> {
        let (fields, times) = match self {
            Self::Vector(len, element) | Self::Array(len, element) => (std::slice::from_ref(&**element), *len),
            Self::Struct(fields, _) => (&fields[..], 1),
            _ => (&[][..], 0),
        };
        (0..times).flat_map(move |_| fields)
    }

    /// The type of each lane of a vector, or else this type.
    pub(crate) fn scalar(&self) -> &Self {
        if let Self::Vector(_, element) = self { element } else { self }
    }

    pub(crate) fn lanes(&self) -> Option<u32> {
        if let Self::Vector(len, _) = *self { Some(len) } else { None }
    }

    /// `scalar`, in as many lanes as this type has.
    pub(crate) fn with_scalar(&self, scalar: Self) -> Self {
        self.lanes().map_or(scalar.clone(), |len| Self::Vector(len, scalar.into()))
    }

    pub(crate) fn is_float(&self) -> bool {
        matches!(self.scalar(), Self::Float(_))
    }

    /// The bits of each lane of a number.
    pub(crate) fn width(&self) -> u32 {
        match *self.scalar() {
            Self::Int(width) => width,
            Self::Float(kind) => kind.bits(),
            _ => 0,
        }
    }

    /// The type as an intrinsic's name has it.
    pub(crate) fn suffix(&self) -> String {
        let lanes = self.lanes().map(|len| format!("v{len}")).unwrap_or_default();
        format!("{lanes}{}{}", if self.is_float() { 'f' } else { 'i' }, self.width())
    }

    /// A type that programs compute in.
    pub(crate) fn number(choices: &mut Choices<'_>) -> Self {
        let float = Self::Float(FloatKind::Float);
        match choices.below(16) {
            kind @ 0..=10 => Self::Int([32, 64, 8, 16, 32, 64, 32, 1, 7, 33, 128][kind]),
            11 => float,
            12 => Self::F64,
            13 => Self::Vector(4, Self::I32.into()),
            14 => Self::Vector(2, Self::Int(16).into()),
            _ => Self::Vector(2, float.into()),
        }
    }

    pub(crate) fn any(choices: &mut Choices<'_>, depth: u32) -> Self {
        use FloatKind::*;
        let inner = |choices: &mut Choices<'_>| Self::any(choices, depth - 1);
        match choices.below(if depth == 0 { 3 } else { 7 }) {
            0 | 1 => Self::Int(choices.pick(&[32, 64, 8, 16, 1, 3, 24, 65, 128, 200])),
            2 => Self::Float(choices.pick(&[Float, Double, Half, BFloat, Fp128])),
            3 => Self::Pointer(inner(choices).into(), choices.pick(&[0, 1, 3])),
            4 => Self::Vector(choices.pick(&[2, 1, 3, 4]), Self::any(choices, 0).into()),
            5 => Self::Array(choices.below(4) as u32, inner(choices).into()),
            _ => Self::Struct((0..choices.below(4)).map(|_| inner(choices)).collect(), choices.one_in(4)),
        }
    }

    /// This integer in every lane.
    pub(crate) fn splat(&self, value: u64) -> String {
        match self {
            Self::Vector(_, element) => {
                format!("<{}>", list(self.members().map(|_| format!("{element} {}", element.splat(value)))))
            }
            Self::Int(1) => (value & 1 == 1).to_string(),
            // The sign is extended, so that wide integers have their corner cases too.
            _ => ((value << (64 - self.width().min(64))) as i64 >> (64 - self.width().min(64))).to_string(),
        }
    }

    /// A constant in which every bit is defined.
    pub(crate) fn constant(&self, dialect: Dialect, choices: &mut Choices<'_>) -> String {
        self.constant_from(dialect, choices, Self::constant)
    }

    pub(crate) fn any_constant(&self, dialect: Dialect, choices: &mut Choices<'_>) -> String {
        match choices.below(12) {
            9 => "zeroinitializer".to_owned(),
            10 => "undef".to_owned(),
            11 => "poison".to_owned(),
            _ => self.constant_from(dialect, choices, Self::any_constant),
        }
    }

    fn constant_from(
        &self,
        dialect: Dialect,
        choices: &mut Choices<'_>,
        member: fn(&Self, Dialect, &mut Choices<'_>) -> String,
    ) -> String {
        const FLOATS: [f32; 12] = [0.0, 1.0, -0.0, -1.0, 2.0, 0.5, 3.0, 0.1, 1e10, 1e-40, f32::INFINITY, f32::NAN];
        let mut members =
            || list(self.members().map(|ty| format!("{} {}", ty.spelled(dialect), member(ty, dialect, choices))));
        match self {
            Self::Vector(..) => format!("<{}>", members()),
            Self::Array(..) => format!("[{}]", members()),
            Self::Struct(..) => self.bracket(std::iter::once(members()), dialect),
            Self::Pointer(..) => "null".to_owned(),
            &Self::Int(width) => self.splat(choices.bits(width)),
            Self::Float(FloatKind::Half) => format!("0xH{:04X}", choices.bits(16)),
            Self::Float(FloatKind::BFloat) => format!("0xR{:04X}", choices.bits(16)),
            Self::Float(FloatKind::Fp128) => format!("0xL{:016X}{:016X}", choices.bits(64), choices.bits(64)),
            Self::Float(_) => format!("0x{:016X}", f64::from(choices.pick(&FLOATS)).to_bits()),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(Dialect::default()))
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

/// proptest shows a failing value with `Debug`, where the text is what people want to see.
macro_rules! debug_as_display {
    ($($ty:ty),*) => {$(
        impl std::fmt::Debug for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    )*};
}

pub(crate) use debug_as_display;

debug_as_display!(Ty, Constant);
