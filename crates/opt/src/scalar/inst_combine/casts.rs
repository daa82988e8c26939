//! Chains of casts, and arithmetic that was widened only to be narrowed again.

use sinter_ir::CastOp::{self, *};
use sinter_ir::{BinaryOp, Flags, Int, Op, Type, Value};

use super::Combiner;
use crate::analysis::Bounds;

impl Combiner<'_> {
    pub(super) fn cast(&mut self, op: CastOp, source: Value) -> Option<Value> {
        let ty = self.build.body[self.inst].ty;
        self.cast_of_cast(op, source, ty).or_else(|| match op {
            SExt if self.is_non_negative(source) => Some(self.build.cast(ZExt, source, ty)),
            Trunc => self.narrow(source, ty),
            _ => None,
        })
    }

    fn cast_of_cast(&mut self, op: CastOp, middle: Value, ty: Type) -> Option<Value> {
        let view = self.view();
        let (inner, original) = view.cast(middle)?;
        match (inner, op) {
            (ZExt, ZExt | SExt | Trunc) | (SExt, SExt | Trunc) | (Trunc, Trunc) => {
                Some(self.build.resize(inner, original, ty))
            }
            (Bitcast, Bitcast) | (FpExt, FpExt) | (SExt, SiToFp) => Some(self.build.cast(op, original, ty)),
            (Trunc, ZExt | SExt) => {
                let width = view.width(middle)?;
                if Bounds::of(view, original).is_some_and(|bounds| bounds.fits(width, op == SExt)) {
                    return Some(self.build.resize(op, original, ty));
                }
                let mask = Int::all_ones(width).zext(view.width(original)?);
                (op == ZExt && view.ty(original) == ty)
                    .then(|| self.with_int(BinaryOp::And, Flags::empty(), original, mask))?
            }
            _ => None,
        }
    }

    /// The low bits of a sum, product or bitwise operation depend on the low bits of its operands alone.
    fn narrow(&mut self, wide: Value, ty: Type) -> Option<Value> {
        use BinaryOp::{Add, And, Mul, Or, Sub, Xor};
        let view = self.view();
        let (Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor)), &[left, right]) = view.definition(wide)? else {
            return None;
        };
        let is_widened = |side| matches!(view.cast(side), Some((ZExt | SExt, source)) if view.ty(source) == ty);
        let is_free = |side| is_widened(side) || view.int(side).is_some();
        if !view.has_one_use(wide) || !is_free(left) || !is_free(right) {
            return None;
        }
        let [left, right] = [left, right].map(|side| self.build.cast(Trunc, side, ty));
        self.binary(op, Flags::empty(), left, right)
    }
}
