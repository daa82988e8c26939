//! Divisions and remainders, which turn a linear index into coordinates and back.

use sinter_ir::BinaryOp::{self, *};
use sinter_ir::{Flags, Int, IntPredicate, Value};

use super::Combiner;
use crate::analysis::{Bounds, View};

/// `dividend / divisor` or `dividend % divisor`, however it is spelled.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Division {
    dividend: Value,
    divisor: Value,
    signed: bool,
}

/// What shifting `value` by a constant with `op` scales, and the power of two that it scales by.
fn scaled(view: View<'_>, value: Value, op: BinaryOp) -> Option<(Value, Value)> {
    let (source, amount) = view.with_int(value, op)?;
    let amount = amount.to_u64().filter(|&bits| bits + 1 < amount.width().into())?;
    Some((source, view.splat(view.ty(value), Int::new(view.width(value)?, 1).shl(amount as u32))))
}

fn factors(view: View<'_>, value: Value) -> impl Iterator<Item = (Value, Value)> {
    let pair = view.binary(value, Mul).or_else(|| scaled(view, value, Shl));
    pair.into_iter().flat_map(|(left, right)| [(left, right), (right, left)])
}

fn quotient(view: View<'_>, value: Value) -> Option<Division> {
    let unsigned = view.binary(value, UDiv).or_else(|| scaled(view, value, LShr));
    let (dividend, divisor) = unsigned.or_else(|| view.binary(value, SDiv))?;
    Some(Division { dividend, divisor, signed: unsigned.is_none() })
}

fn remainder(view: View<'_>, value: Value) -> Option<Division> {
    let masked = || {
        let (source, mask) = view.with_int(value, And)?;
        let divisor = mask.wrapping_add(&Int::new(mask.width(), 1));
        (divisor.count_ones() == 1).then(|| (source, view.splat(view.ty(value), divisor)))
    };
    let unsigned = view.binary(value, URem).or_else(masked);
    let (dividend, divisor) = unsigned.or_else(|| view.binary(value, SRem))?;
    Some(Division { dividend, divisor, signed: unsigned.is_none() })
}

/// The division whose quotient, times its divisor, is `value`.
fn rounded(view: View<'_>, value: Value) -> Option<Division> {
    factors(view, value).find_map(|(left, right)| quotient(view, left).filter(|division| division.divisor == right))
}

impl Combiner<'_> {
    pub(super) fn division(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let view = self.view();
        match op {
            Add | Or => [(left, right), (right, left)].into_iter().find_map(|(whole, rest)| {
                let division = rounded(view, whole).filter(|&division| remainder(view, rest) == Some(division))?;
                let is_sum = op == Add || (!division.signed && view.int(division.divisor)?.count_ones() == 1);
                is_sum.then_some(division.dividend)
            }),
            Sub => {
                // With another divisor, multiplying back is the cheaper way to the remainder.
                let Division { divisor, .. } = rounded(view, right).filter(|it| it.dividend == left && !it.signed)?;
                (view.int(divisor)?.count_ones() == 1).then(|| self.binary(URem, Flags::empty(), left, divisor))?
            }
            SDiv | SRem if self.is_non_negative(left) && self.is_non_negative(right) => {
                self.binary(if op == SDiv { UDiv } else { URem }, self.flags(), left, right)
            }
            UDiv | URem => self.coordinate(op == UDiv, left, right).or_else(|| self.by_constant(op, left, right)),
            LShr => quotient(view, self.inst.into()).and_then(|division| self.coordinate(true, left, division.divisor)),
            And => {
                let Division { dividend, divisor, .. } = remainder(view, self.inst.into())?;
                self.coordinate(false, dividend, divisor)
            }
            _ => None,
        }
    }

    /// The row or the column of `row * width + column`, if the column is less than the width and nothing wraps.
    fn coordinate(&self, wants_row: bool, linear: Value, width: Value) -> Option<Value> {
        let view = self.view();
        let (left, right) = view.binary(linear, Add)?;
        [(left, right), (right, left)].into_iter().find_map(|(product, column)| {
            let (row, _) = factors(view, product).find(|&(_, factor)| factor == width)?;
            let [rows, widths, columns] = [row, width, column].map(|value| Bounds::of(view, value));
            let greatest = (rows?.unsigned().1.checked_mul(widths?.unsigned().1))
                .and_then(|start| start.checked_add(columns?.unsigned().1));
            let is_exact = (view.flags(linear) & view.flags(product)).contains(Flags::NUW)
                || greatest.is_some_and(|greatest| Some(64 - greatest.leading_zeros()) <= view.width(linear));
            let is_in_row = columns?.compare(IntPredicate::Ult, widths?) == Some(true);
            (is_exact && is_in_row).then_some(if wants_row { row } else { column })
        })
    }

    fn by_constant(&mut self, op: BinaryOp, dividend: Value, divisor: Value) -> Option<Value> {
        let view = self.view();
        let divisor = view.int(divisor).filter(|divisor| !divisor.is_zero())?.clone();
        let width = divisor.width();
        if divisor.count_ones() == 1 {
            return match op {
                UDiv => self.with_int(LShr, self.flags(), dividend, Int::new(width, divisor.trailing_zeros().into())),
                _ => self.with_int(And, Flags::empty(), dividend, divisor.wrapping_sub(&Int::new(width, 1))),
            };
        }
        let (x, first) = view.with_int(dividend, op)?;
        let joint = match op {
            UDiv => (!first.unsigned_mul_overflows(&divisor)).then(|| first.wrapping_mul(&divisor))?,
            _ => first.urem(&divisor)?.is_zero().then_some(divisor)?,
        };
        self.with_int(op, Flags::empty(), x, joint)
    }
}
