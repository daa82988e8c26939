//! Constants.

use crate::float::Float;
use crate::handle::{Func, Global, Name, Type};
use crate::int::Int;
use crate::op::{Flags, Op};
use crate::value::Const;

/// The contents of a [`Const`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ConstData {
    /// Its type.
    pub ty: Type,
    /// What it is.
    pub kind: ConstKind,
}

/// What a constant is. Each value has one form, so equal constants have equal handles.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConstKind {
    /// An integer.
    Int(Int),
    /// A value of a byte type, other than zero.
    Byte(Int),
    /// A float.
    Float(Float),
    /// `null`, `none` or `zeroinitializer`; never an integer or float.
    Zero,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// The address of a global.
    Global(Global),
    /// An array of `i8`, not all zero.
    Bytes(Box<[u8]>),
    /// A vector with this in every lane, which is not zero, `undef` or `poison`.
    Splat(Const),
    /// Any other struct, array or vector.
    Aggregate(Box<[Const]>),
    /// An operation on constants.
    Expr(Box<ConstExpr>),
    /// `blockaddress`: the block that the function's body lists under this key.
    BlockAddress(Func, Name),
    /// `dso_local_equivalent` of a function's address.
    DsoLocalEquivalent(Const),
    /// `no_cfi` of a function's address.
    NoCfi(Const),
    /// `ptrauth`: the pointer, the key, and optional discriminators.
    PtrAuth(Box<[Const]>),
    /// Inline assembly, which is only ever a callee.
    Asm(Box<InlineAsm>),
}

impl ConstKind {
    /// The constants that this one is made of.
    #[inline]
    pub fn operands(&self) -> &[Const] {
        match self {
            Self::Splat(one) | Self::DsoLocalEquivalent(one) | Self::NoCfi(one) => std::slice::from_ref(one),
            Self::Aggregate(operands) | Self::PtrAuth(operands) => operands,
            Self::Expr(expr) => &expr.operands,
            _ => &[],
        }
    }

    /// Its [operands](Self::operands), and the function that a `blockaddress` lies in.
    pub fn mentions(&self) -> impl Iterator<Item = Const> + '_ {
        let func = if let Self::BlockAddress(func, _) = *self { Some(func.into()) } else { None };
        self.operands().iter().copied().chain(func)
    }

    /// The constants that this one is made of, to change before it is interned again.
    pub fn operands_mut(&mut self) -> &mut [Const] {
        match self {
            Self::Splat(one) | Self::DsoLocalEquivalent(one) | Self::NoCfi(one) => std::slice::from_mut(one),
            Self::Aggregate(operands) | Self::PtrAuth(operands) => operands,
            Self::Expr(expr) => &mut expr.operands,
            _ => &mut [],
        }
    }
}

/// A constant expression.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    /// The operation.
    pub op: Op,
    /// Its flags.
    pub flags: Flags,
    /// Its operands, as an instruction would have them.
    pub operands: Box<[Const]>,
    /// The `inrange` of a `getelementptr`.
    pub in_range: Option<InRange>,
}

/// The part of an object that a constant `getelementptr` may be used to reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum InRange {
    /// What this operand selects, as LLVM up to 18 spells it.
    Operand(u32),
    /// These byte offsets from the result.
    Bytes(i64, i64),
}

/// Inline assembly.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct InlineAsm {
    /// The instructions.
    pub text: Name,
    /// The constraint string.
    pub constraints: Name,
    /// `sideeffect`
    pub side_effects: bool,
    /// `alignstack`
    pub align_stack: bool,
    /// `inteldialect`
    pub intel_dialect: bool,
    /// `unwind`
    pub unwinds: bool,
}

impl InlineAsm {
    /// Assembly with none of the optional words.
    pub fn new(text: Name, constraints: Name) -> Self {
        Self { text, constraints, side_effects: false, align_stack: false, intel_dialect: false, unwinds: false }
    }
}
