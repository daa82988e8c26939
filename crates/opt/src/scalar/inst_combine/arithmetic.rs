//! Chains of integer operations with constants.

use sinter_ir::BinaryOp::{self, *};
use sinter_ir::{Flags, Int, Value};

use super::Combiner;
use crate::analysis::Bounds;

impl Combiner<'_> {
    pub(super) fn arithmetic(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let general = self.division(op, left, right).or_else(|| self.cancel(op, left, right));
        general.or_else(|| {
            let constant = self.view().int(right)?.clone();
            match op {
                Sub => {
                    let keeps_sign = constant != Int::signed_min(constant.width());
                    let flags = if keeps_sign { self.flags() & Flags::NSW } else { Flags::empty() };
                    self.with_int(Add, flags, left, constant.wrapping_neg())
                }
                Shl | LShr | AShr => self.shifts(op, left, &constant),
                _ => self.reassociate(op, left, &constant).or_else(|| self.negate_comparison(op, left, &constant)),
            }
        })
    }

    /// `(x op a) op b` is `x op (a op b)`.
    fn reassociate(&mut self, op: BinaryOp, inner: Value, outer: &Int) -> Option<Value> {
        let (x, first) = self.view().with_int(inner, op)?;
        let (joint, wraps_signed, wraps_unsigned) = match op {
            Add => (first.wrapping_add(outer), first.signed_add_overflows(outer), first.unsigned_add_overflows(outer)),
            Mul => (first.wrapping_mul(outer), first.signed_mul_overflows(outer), first.unsigned_mul_overflows(outer)),
            And => (first.and(outer), true, true),
            Or => (first.or(outer), true, true),
            Xor => (first.xor(outer), true, true),
            _ => return None,
        };
        let mut kept = Flags::empty();
        kept.set(Flags::NSW, !wraps_signed);
        kept.set(Flags::NUW, !wraps_unsigned);
        self.with_int(op, kept & self.flags() & self.view().flags(inner), x, joint)
    }

    /// `(x + a) - (x + b)` is `a - b`, and `a + (0 - b)` is too.
    fn cancel(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let view = self.view();
        let (a, b) = match op {
            Add => [(left, right), (right, left)].into_iter().find_map(|(a, negated)| {
                view.binary(negated, Sub).filter(|&(zero, _)| view.is_zero(zero)).map(|(_, b)| (a, b))
            })?,
            Sub => {
                let (first, second) = view.binary(left, Add)?;
                let rest = |(x, a)| view.other_operand(right, Add, x).map(|b| (a, b));
                rest((first, second)).or_else(|| rest((second, first)))?
            }
            _ => return None,
        };
        self.binary(Sub, Flags::empty(), a, b)
    }

    fn shifts(&mut self, op: BinaryOp, inner: Value, amount: &Int) -> Option<Value> {
        let (view, width) = (self.view(), amount.width());
        let bits = |amount: &Int| amount.to_u64().filter(|&bits| bits < width.into()).map(|bits| bits as u32);
        let by = bits(amount)?;
        if let Some((x, first)) = view.with_int(inner, op) {
            return match bits(first)? + by {
                total if total >= width && op != AShr => Some(view.module.const_zero(view.ty(x)).into()),
                total => self.with_int(op, Flags::empty(), x, Int::new(width, total.min(width - 1).into())),
            };
        }
        // Shifting up and back down extends the low bits, which does nothing if the value fits in them.
        let (x, _) = view.with_int(inner, Shl).filter(|&(_, up)| up == amount)?;
        match op {
            AShr => Bounds::of(view, x)?.fits(width - by, true).then_some(x),
            _ => self.with_int(And, Flags::empty(), x, Int::all_ones(width).lshr(by)),
        }
    }

    fn negate_comparison(&mut self, op: BinaryOp, inner: Value, mask: &Int) -> Option<Value> {
        let view = self.view();
        let (predicate, left, right) =
            view.icmp(inner).filter(|_| op == Xor && mask.is_all_ones() && view.has_one_use(inner))?;
        Some(self.build.icmp(predicate.inverse(), left, right))
    }
}
