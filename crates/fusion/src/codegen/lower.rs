//! Affine expressions and sets as instructions. It repeats itself freely, since the optimiser runs afterwards.

use rustc_hash::FxHashMap;
use sinter_affine::{AffineExpr, Atom, Formula, IntegerSet, Operation, Var};
use sinter_ir::{BinaryOp, Builder, CastOp, Flags, IntPredicate, Type, Value};

use crate::space::Space;
use crate::summary::{magnitude, set_magnitude};

/// The value of each variable at some point of a fused kernel.
#[derive(Clone)]
pub(super) struct Values {
    /// The type of the target's ids. Numbers that may not fit it get 64 bits.
    pub(super) index: Type,
    pub(super) of_var: FxHashMap<Var, Value>,
    fused: Space,
    /// The position along each axis, where the target has a builtin for it. Drivers know that one best.
    positions: Option<[Value; 3]>,
}

/// Whether all the numbers that occur fit 64 bits with room to spare.
pub(super) fn is_computable(magnitude: u128) -> bool {
    magnitude < 1 << 62
}

impl Values {
    pub(super) fn new(index: Type, fused: Space, positions: Option<[Value; 3]>) -> Self {
        Self { index, of_var: FxHashMap::default(), fused, positions }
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
                exactly(build, BinaryOp::Mul, value, build.int(ty, coefficient as i64))
            };
            sum = Some(sum.map_or(term, |sum| exactly(build, BinaryOp::Add, sum, term)));
        }
        let offset = build.int(ty, expr.offset() as i64);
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
                let result = if divisor.count_ones() == 1 {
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
                    let result = build.binary(
                        if is_quotient { BinaryOp::UDiv } else { BinaryOp::URem },
                        value,
                        build.int(narrow, *divisor as i64),
                    );
                    build.resize(CastOp::ZExt, result, ty)
                };
                if is_quotient && raised_by > 0 {
                    exactly(build, BinaryOp::Sub, result, build.int(ty, raised_by as i64))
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
                return build.icmp(predicate, side, build.int(ty, limit as i64));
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
