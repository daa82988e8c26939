//! Making constants, each in its one form, and reading them.

use super::Module;
use crate::constant::{ConstData, ConstExpr, ConstKind};
use crate::float::Float;
use crate::handle::{Func, Handle, Type};
use crate::int::Int;
use crate::op::{CastOp, Flags, Op};
use crate::types::TypeKind;
use crate::value::{Const, Value};

impl Module {
    /// What `constant` is.
    #[inline]
    pub fn constant(&self, constant: Const) -> &ConstData {
        match constant.as_global() {
            Some(global) => self.globals.address(global),
            None => self.constants.get(constant.index() >> 1),
        }
    }

    /// Every constant so far but the globals, each after its parts.
    pub(crate) fn interned_constants(&self) -> impl Iterator<Item = Const> + use<> {
        (0..self.constants.len()).map(Const::interned)
    }

    /// The type of `constant`.
    #[inline]
    pub fn const_type(&self, constant: Const) -> Type {
        self.constant(constant).ty
    }

    /// Interns a constant in its one form: an aggregate of zeros becomes `zeroinitializer`, and so on.
    /// Expressions are not folded.
    pub fn intern_const(&self, ty: Type, kind: ConstKind) -> Const {
        match kind {
            ConstKind::Global(global) => global.into(),
            ConstKind::Aggregate(members) => self.const_aggregate(ty, &members),
            ConstKind::Splat(lane) => self.const_splat(ty, lane),
            ConstKind::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0) => self.const_zero(ty),
            ConstKind::Byte(bits) if bits.is_zero() => self.const_zero(ty),
            ConstKind::Zero => self.const_zero(ty),
            kind => self.intern_canonical(ty, kind),
        }
    }

    #[inline]
    fn intern_canonical(&self, ty: Type, kind: ConstKind) -> Const {
        Const::interned(self.constants.intern(ConstData { ty, kind }, ConstData::eq, |data| data))
    }

    /// An integer of the type that its width implies.
    pub fn const_wide(&self, value: Int) -> Const {
        self.intern_canonical(self.int_type(value.width()), ConstKind::Int(value))
    }

    /// `value`, sign-extended or truncated to `ty`; a vector has it in every lane.
    ///
    /// # Panics
    /// If `ty` is not an integer type or a vector of one.
    pub fn const_int(&self, ty: Type, value: i64) -> Const {
        let width = self.int_width(self.scalar_type(ty)).expect("an integer constant has an integer type");
        self.const_splat(ty, self.const_wide(Int::from_i64(width, value)))
    }

    /// A float of the type that its format implies.
    pub fn const_float(&self, value: Float) -> Const {
        self.intern_canonical(self.float_type(value.kind()), ConstKind::Float(value))
    }

    /// Zero, `null` or `zeroinitializer`.
    pub fn const_zero(&self, ty: Type) -> Const {
        match *self.ty(ty) {
            TypeKind::Int(width) => self.const_wide(Int::zero(width)),
            TypeKind::Float(kind) => self.const_float(Float::from_bits(kind, 0)),
            _ => self.intern_canonical(ty, ConstKind::Zero),
        }
    }

    /// `undef`
    pub fn undef(&self, ty: Type) -> Const {
        self.intern_canonical(ty, ConstKind::Undef)
    }

    /// `poison`
    pub fn poison(&self, ty: Type) -> Const {
        self.intern_canonical(ty, ConstKind::Poison)
    }

    /// An array of these bytes.
    pub fn const_bytes(&self, bytes: &[u8]) -> Const {
        self.intern_const(self.array_type(Type::I8, bytes.len() as u64), ConstKind::Bytes(bytes.into()))
    }

    /// A vector with `lane` everywhere, or `lane` itself if `ty` is its type.
    pub fn const_splat(&self, ty: Type, lane: Const) -> Const {
        if self.const_type(lane) == ty {
            return lane;
        }
        self.filled_with(ty, lane).unwrap_or_else(|| self.intern_canonical(ty, ConstKind::Splat(lane)))
    }

    /// The one word for an aggregate whose members are all like `member`, if there is one.
    fn filled_with(&self, ty: Type, member: Const) -> Option<Const> {
        match self.constant(member).kind {
            ConstKind::Undef => Some(self.undef(ty)),
            ConstKind::Poison => Some(self.poison(ty)),
            _ => self.is_zero(member).then(|| self.const_zero(ty)),
        }
    }

    /// A struct, array or vector of these members.
    pub fn const_aggregate(&self, ty: Type, members: &[Const]) -> Const {
        let Some(&first) = members.first() else { return self.const_zero(ty) };
        if let Some(filled) = self.filled_with(ty, first)
            && members.iter().all(|&member| member == first || self.filled_with(ty, member) == Some(filled))
        {
            return filled;
        }
        let bytes = || members.iter().map(|&member| Some(self.as_int(member)?.low_u64() as u8)).collect();
        let kind = match *self.ty(ty) {
            TypeKind::Vector { .. } if members.iter().all(|&member| member == first) => Some(ConstKind::Splat(first)),
            TypeKind::Array { element: Type::I8, .. } => Option::map(bytes(), ConstKind::Bytes),
            _ => None,
        };
        self.intern_canonical(ty, kind.unwrap_or_else(|| ConstKind::Aggregate(members.into())))
    }

    /// A constant expression of type `ty`, as it stands.
    pub fn const_expr(&self, ty: Type, op: Op, flags: Flags, operands: &[Const]) -> Const {
        let expr = ConstExpr { op, flags, operands: operands.into(), in_range: None };
        self.intern_canonical(ty, ConstKind::Expr(Box::new(expr)))
    }

    /// `pointer` as the pointer type `ty`, through a `bitcast` or `addrspacecast` if it needs one.
    pub fn const_pointer_cast(&self, pointer: Const, ty: Type) -> Const {
        let ConstData { ty: from, kind } = self.constant(pointer);
        match (self.pointer_cast_op(*from, ty), kind) {
            (None, _) => pointer,
            (Some(_), ConstKind::Undef | ConstKind::Poison) | (Some(CastOp::Bitcast), ConstKind::Zero) => {
                self.intern_canonical(ty, kind.clone())
            }
            (Some(op), _) => self.const_expr(ty, Op::Cast(op), Flags::empty(), &[pointer]),
        }
    }

    /// The cast from one pointer type to another, unless they are the same.
    pub fn pointer_cast_op(&self, from: Type, to: Type) -> Option<CastOp> {
        let space = |ty| self.address_space(self.scalar_type(ty));
        (from != to).then(|| if space(from) == space(to) { CastOp::Bitcast } else { CastOp::AddrSpaceCast })
    }

    /// Whether every bit of `constant` is known to be zero.
    pub fn is_zero(&self, constant: Const) -> bool {
        match &self.constant(constant).kind {
            ConstKind::Int(int) => int.is_zero(),
            ConstKind::Float(float) => float.bits() == 0,
            kind => matches!(kind, ConstKind::Zero),
        }
    }

    /// What `value` is, if it is a constant.
    #[inline]
    pub fn const_kind(&self, value: impl Into<Value>) -> Option<&ConstKind> {
        Some(&self.constant(value.into().as_const()?).kind)
    }

    /// The integer that `value` is.
    #[inline]
    pub fn as_int(&self, value: impl Into<Value>) -> Option<&Int> {
        match self.const_kind(value)? {
            ConstKind::Int(int) => Some(int),
            _ => None,
        }
    }

    /// The integer that `value` is, or has in every lane.
    #[inline]
    pub fn as_splat_int(&self, value: impl Into<Value>) -> Option<&Int> {
        let ConstData { ty, kind } = self.constant(value.into().as_const()?);
        match kind {
            ConstKind::Int(int) => Some(int),
            ConstKind::Splat(lane) => self.as_int(*lane),
            ConstKind::Zero => self.as_int(self.const_zero(self.scalar_type(*ty))),
            _ => None,
        }
    }

    /// The integer that `value` is, zero-extended, if that fits.
    #[inline]
    pub fn as_u64(&self, value: impl Into<Value>) -> Option<u64> {
        self.as_int(value)?.to_u64()
    }

    /// The float that `value` is.
    #[inline]
    pub fn as_float(&self, value: impl Into<Value>) -> Option<Float> {
        match self.const_kind(value)? {
            ConstKind::Float(float) => Some(*float),
            _ => None,
        }
    }

    /// One field, element or lane of a constant, whichever form it has, unless it is an expression.
    pub fn const_member(&self, constant: Const, index: u64) -> Option<Const> {
        let ConstData { ty, kind } = self.constant(constant);
        let member = self.member_type(*ty, index).filter(|_| self.member_count(*ty).is_some_and(|len| index < len))?;
        match kind {
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => Some(self.intern_const(member, kind.clone())),
            ConstKind::Splat(lane) => Some(*lane),
            ConstKind::Aggregate(members) => members.get(index as usize).copied(),
            ConstKind::Bytes(bytes) => Some(self.const_int(Type::I8, (*bytes.get(index as usize)?).into())),
            _ => None,
        }
    }

    /// What is under any constant `bitcast`s and `addrspacecast`s.
    pub fn strip_const_casts(&self, mut constant: Const) -> Const {
        while let ConstKind::Expr(expr) = &self.constant(constant).kind
            && matches!(expr.op, Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast))
        {
            constant = expr.operands[0];
        }
        constant
    }

    /// What is inside `constant` if that is a `bitcast`, or else `constant` itself.
    pub(crate) fn without_bitcast(&self, constant: Const) -> Const {
        match &self.constant(constant).kind {
            ConstKind::Expr(expr) if expr.op == Op::Cast(CastOp::Bitcast) => expr.operands[0],
            _ => constant,
        }
    }

    /// The function that `value` is, under any constant casts.
    #[doc(hidden)]
    pub fn function_under_casts(&self, value: impl Into<Value>) -> Option<Func> {
        self.as_func(self.strip_const_casts(value.into().as_const()?).as_global()?)
    }
}
