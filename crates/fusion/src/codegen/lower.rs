//! Affine expressions and sets as instructions. It repeats itself freely, since the optimiser runs afterwards.

use rustc_hash::FxHashMap;
use sinter_affine::{AffineExpr, Atom, Formula, IntegerSet, Operation, Var};
use sinter_ir::{BinaryOp, Builder, CastOp, Flags, IntPredicate, Type, Value};

use super::numbers;
use crate::space::Space;
use crate::summary::{magnitude, set_magnitude};

/// Numbers up to this one count the lanes of a vector or the channels of a pixel, and are never taken for lengths.
const LARGEST_FIXED: i128 = 4;

/// The value of each variable at some point of a fused kernel.
#[derive(Clone)]
pub(super) struct Values {
    /// The type of the target's ids. Numbers that may not fit it get 64 bits.
    pub(super) index: Type,
    pub(super) of_var: FxHashMap<Var, Value>,
    fused: Space,
    /// The position along each axis, where the target has a builtin for it. Drivers know that one best.
    positions: Option<[Value; 3]>,
    /// Whether lengths are to be arguments.
    is_general: bool,
}

/// Whether all the numbers that occur fit 64 bits with room to spare.
pub(super) fn is_computable(magnitude: u128) -> bool {
    magnitude < 1 << 62
}

impl Values {
    pub(super) fn new(index: Type, fused: Space, positions: Option<[Value; 3]>, is_general: bool) -> Self {
        Self { index, of_var: FxHashMap::default(), fused, positions, is_general }
    }

    /// Whether a factor or a divisor may change with a length. What divides the size of a group does not.
    fn may_vary(&self, number: i128) -> bool {
        self.is_general && number.abs() > LARGEST_FIXED && i128::from(self.fused.grid().group_size()) % number != 0
    }

    pub(super) fn number(&self, build: &mut Builder<'_>, ty: Type, number: i128) -> Value {
        if self.may_vary(number) { self.length(build, ty, number) } else { build.int(ty, number as i64) }
    }

    pub(super) fn trips(&self, build: &mut Builder<'_>, ty: Type, trips: i128) -> Value {
        if trips > LARGEST_FIXED { self.length(build, ty, trips) } else { build.int(ty, trips as i64) }
    }

    /// A number that is sure to change with the lengths.
    pub(super) fn length(&self, build: &mut Builder<'_>, ty: Type, number: i128) -> Value {
        if self.is_general { numbers::length(build, ty, number as i64) } else { build.int(ty, number as i64) }
    }

    pub(super) fn is_below(&self, build: &mut Builder<'_>, expr: &AffineExpr, limit: i128) -> Value {
        let value = self.sum(build, expr, self.type_for(magnitude(expr).max(limit.unsigned_abs())));
        let limit = self.length(build, build.type_of(value), limit);
        build.icmp(IntPredicate::Slt, value, limit)
    }

    /// The type that holds numbers up to this magnitude.
    pub(super) fn type_for(&self, magnitude: u128) -> Type {
        if magnitude < 1 << 31 { self.index } else { Type::I64 }
    }

    pub(super) fn expr(&self, build: &mut Builder<'_>, expr: &AffineExpr) -> Value {
        self.sum(build, expr, self.type_for(magnitude(expr)))
    }

    pub(super) fn set(&self, build: &mut Builder<'_>, set: &IntegerSet) -> Value {
        self.test(build, set, self.type_for(set_magnitude(set)))
    }

    fn sum(&self, build: &mut Builder<'_>, expr: &AffineExpr, ty: Type) -> Value {
        let (mut rest, mut terms) = (expr.clone(), Vec::new());
        for (axis, position) in self.positions.iter().flatten().enumerate() {
            let (local, group) = (self.fused.local[axis], self.fused.group[axis]);
            let scale = rest.coefficient(local);
            if scale != 0 && (group.extent() == 1 || rest.coefficient(group) == scale * local.extent()) {
                rest = rest.part(|term| ![Some(local), Some(group)].contains(&term.atom.as_var())) + rest.offset();
                terms.push((build.resize(CastOp::ZExt, *position, ty), scale));
            }
        }
        terms.extend(rest.terms().iter().map(|term| (self.atom(build, &term.atom, ty), term.coefficient)));
        let mut sum = None;
        for (value, coefficient) in terms {
            let term = if coefficient == 1 {
                value
            } else {
                let coefficient = self.number(build, ty, coefficient);
                exactly(build, BinaryOp::Mul, value, coefficient)
            };
            sum = Some(sum.map_or(term, |sum| exactly(build, BinaryOp::Add, sum, term)));
        }
        let offset = self.number(build, ty, expr.offset());
        sum.map_or(offset, |sum| if expr.offset() == 0 { sum } else { exactly(build, BinaryOp::Add, sum, offset) })
    }

    fn atom(&self, build: &mut Builder<'_>, atom: &Atom, ty: Type) -> Value {
        let Some(operation) = atom.as_operation() else {
            let var = atom.as_var().expect("an atom is a variable or an operation");
            return build.resize(
                CastOp::ZExt,
                *self.of_var.get(&var).expect("each variable has been given a value"),
                ty,
            );
        };
        let mut choose = |predicate, left, right| {
            let (left, right) = (self.sum(build, left, ty), self.sum(build, right, ty));
            let takes_left = build.icmp(predicate, left, right);
            build.select(takes_left, left, right)
        };
        match operation {
            Operation::Min(left, right) => choose(IntPredicate::Slt, left, right),
            Operation::Max(left, right) => choose(IntPredicate::Sgt, left, right),
            Operation::If(set, within, outside) => {
                let (holds, within, outside) =
                    (self.test(build, set, ty), self.sum(build, within, ty), self.sum(build, outside, ty));
                build.select(holds, within, outside)
            }
            Operation::Div(number, divisor) | Operation::Mod(number, divisor) => {
                let is_quotient = matches!(operation, Operation::Div(..));
                // An unsigned division rounds down, so a number that may be negative is raised by a multiple first.
                let raised_by = -number.bounds().least.div_euclid(*divisor).min(0);
                let raised = number + raised_by * divisor;
                let value = self.sum(build, &raised, ty);
                let result = if divisor.count_ones() == 1 && !self.may_vary(*divisor) {
                    let (op, operand) = if is_quotient {
                        (BinaryOp::LShr, divisor.ilog2().into())
                    } else {
                        (BinaryOp::And, divisor - 1)
                    };
                    build.binary(op, value, build.int(ty, operand as i64))
                } else {
                    // Dividing 64 bits takes several times as long, and has no vector form.
                    let narrow = if raised.bounds().most < 1 << 31 && *divisor < 1 << 31 { Type::I32 } else { ty };
                    let value = build.resize(CastOp::ZExt, value, narrow);
                    let divisor = self.number(build, narrow, *divisor);
                    let result =
                        build.binary(if is_quotient { BinaryOp::UDiv } else { BinaryOp::URem }, value, divisor);
                    build.resize(CastOp::ZExt, result, ty)
                };
                if is_quotient && raised_by > 0 {
                    let raised_by = self.number(build, ty, raised_by);
                    exactly(build, BinaryOp::Sub, result, raised_by)
                } else {
                    result
                }
            }
        }
    }

    fn test(&self, build: &mut Builder<'_>, set: &IntegerSet, ty: Type) -> Value {
        let (op, sets) = match set.formula() {
            Formula::All(sets) => (BinaryOp::And, sets),
            Formula::Any(sets) => (BinaryOp::Or, sets),
            Formula::NonNegative(expr) | Formula::Zero(expr) => {
                let is_upper_bound = expr.terms().iter().all(|term| term.coefficient < 0);
                let (predicate, side, limit) = match set.formula() {
                    Formula::Zero(_) => (IntPredicate::Eq, expr.part(|_| true), -expr.offset()),
                    _ if is_upper_bound => (IntPredicate::Slt, -expr.part(|_| true), expr.offset() + 1),
                    _ => (IntPredicate::Sge, expr.part(|_| true), -expr.offset()),
                };
                let side = self.sum(build, &side, ty);
                let limit = if limit.abs() > 1 { self.length(build, ty, limit) } else { build.int(ty, limit as i64) };
                return build.icmp(predicate, side, limit);
            }
        };
        let parts: Vec<Value> = sets.iter().map(|set| self.test(build, set, ty)).collect();
        parts
            .into_iter()
            .reduce(|all, one| build.binary(op, all, one))
            .unwrap_or(build.int(Type::I1, (op == BinaryOp::And).into()))
    }
}

/// An operation that is known not to overflow.
pub(super) fn exactly(build: &mut Builder<'_>, op: BinaryOp, left: Value, right: Value) -> Value {
    let result = build.binary(op, left, right);
    if let Some(inst) = result.as_inst() {
        build.body[inst].flags |= Flags::NSW;
    }
    result
}
