//! A body beside its module, with the questions that patterns are made of.

use sinter_ir::{
    Align, Attr, AttrKind, BinaryOp, Body, CastOp, Const, ConstKind, Flags, Inst, Int, IntPredicate, Module, Op, Type,
    Value,
};

/// Read access to a body and its module.
#[derive(Debug, Clone, Copy)]
pub(crate) struct View<'a> {
    /// The module.
    pub(crate) module: &'a Module,
    /// The body.
    pub(crate) body: &'a Body,
}

impl<'a> View<'a> {
    /// A view of `body`, which belongs to `module`.
    pub(crate) fn new(module: &'a Module, body: &'a Body) -> Self {
        Self { module, body }
    }

    pub(crate) fn ty(self, value: impl Into<Value>) -> Type {
        self.module.type_of(self.body, value)
    }

    /// The width of an integer, or of each lane of a vector of them.
    pub(crate) fn width(self, value: Value) -> Option<u32> {
        self.module.int_width(self.module.scalar_type(self.ty(value)))
    }

    /// The integer that `value` is, or has in every lane.
    pub(crate) fn int(self, value: Value) -> Option<&'a Int> {
        self.module.as_splat_int(value)
    }

    /// `int` as a value of type `ty`, which may be a vector.
    pub(crate) fn splat(self, ty: Type, int: Int) -> Value {
        self.module.const_splat(ty, self.module.const_wide(int)).into()
    }

    /// A truth as a value of type `ty`, which may be a vector.
    pub(crate) fn truth(self, ty: Type, truth: bool) -> Value {
        self.module.const_splat(ty, Const::from(truth)).into()
    }

    pub(crate) fn is_zero(self, value: Value) -> bool {
        value.as_const().is_some_and(|constant| self.module.is_zero(constant))
    }

    pub(crate) fn is_all_ones(self, value: Value) -> bool {
        self.int(value).is_some_and(Int::is_all_ones)
    }

    pub(crate) fn is_poison(self, value: Value) -> bool {
        matches!(self.module.const_kind(value), Some(ConstKind::Poison))
    }

    /// Whether `value` is `undef` or `poison`.
    pub(crate) fn is_undefined(self, value: Value) -> bool {
        matches!(self.module.const_kind(value), Some(ConstKind::Undef | ConstKind::Poison))
    }

    /// Whether `value` is a number, or a vector of one number: something that is surely not poison.
    pub(crate) fn is_number(self, value: Value) -> bool {
        self.int(value).is_some() || self.module.as_float(value).is_some() || self.is_zero(value)
    }

    /// The flags of the instruction that makes `value`.
    pub(crate) fn flags(self, value: Value) -> Flags {
        value.as_inst().map_or(Flags::empty(), |inst| self.body[inst].flags)
    }

    /// The operation and operands of the instruction that makes `value`.
    pub(crate) fn definition(self, value: Value) -> Option<(Op, &'a [Value])> {
        value.as_inst().map(|inst| (self.body[inst].op, self.body.operands(inst)))
    }

    pub(crate) fn is_redefined(self, inst: Inst) -> bool {
        super::is_redefined(self.module, &self.body[inst])
    }

    /// The operands of `value`, if `op` makes it.
    pub(crate) fn binary(self, value: Value, op: BinaryOp) -> Option<(Value, Value)> {
        match self.definition(value)? {
            (Op::Binary(found), &[left, right]) if found == op => Some((left, right)),
            _ => None,
        }
    }

    /// The operands of `value`, if `op` makes it from something and a constant.
    pub(crate) fn with_int(self, value: Value, op: BinaryOp) -> Option<(Value, &'a Int)> {
        let (left, right) = self.binary(value, op)?;
        let swapped = || Some((right, self.int(left).filter(|_| op.is_commutative())?));
        self.int(right).map(|int| (left, int)).or_else(swapped)
    }

    /// What the commutative `op` joins with `known` to make `value`.
    pub(crate) fn other_operand(self, value: Value, op: BinaryOp, known: Value) -> Option<Value> {
        let (left, right) = self.binary(value, op)?;
        if left == known { Some(right) } else { (right == known).then_some(left) }
    }

    pub(crate) fn cast(self, value: Value) -> Option<(CastOp, Value)> {
        match self.definition(value)? {
            (Op::Cast(op), &[source]) if !self.is_redefined(value.as_inst()?) => Some((op, source)),
            _ => None,
        }
    }

    pub(crate) fn icmp(self, value: Value) -> Option<(IntPredicate, Value, Value)> {
        match self.definition(value)? {
            (Op::ICmp(predicate), &[left, right]) => Some((predicate, left, right)),
            _ => None,
        }
    }

    /// What `value` is the complement of.
    pub(crate) fn negated(self, value: Value) -> Option<Value> {
        self.with_int(value, BinaryOp::Xor).filter(|(_, mask)| mask.is_all_ones()).map(|(source, _)| source)
    }

    /// The two conditions that both have the value `truth` if `condition` has it: the sides of a true "and" or of a
    /// false "or", whether bitwise or spelled as a `select`.
    pub(crate) fn both_sides(self, condition: Value, truth: bool) -> Option<[Value; 2]> {
        match (self.definition(condition)?, truth) {
            ((Op::Binary(BinaryOp::And), &[left, right]), true)
            | ((Op::Binary(BinaryOp::Or), &[left, right]), false) => Some([left, right]),
            ((Op::Select, &[left, right, no]), true) if no == Const::FALSE.into() => Some([left, right]),
            ((Op::Select, &[left, yes, right]), false) if yes == Const::TRUE.into() => Some([left, right]),
            _ => None,
        }
    }

    /// The alignment that a call promises for one of its pointers.
    pub(crate) fn argument_align(self, call: Inst, position: usize) -> Align {
        match self.module.argument_attr(self.body, call, position, AttrKind::Align) {
            Some(Attr::Bytes(_, bytes)) => Align::new(bytes).unwrap_or(Align::ONE),
            _ => Align::ONE,
        }
    }

    pub(crate) fn has_one_use(self, value: Value) -> bool {
        self.body.uses(value).take(2).count() == 1
    }
}
