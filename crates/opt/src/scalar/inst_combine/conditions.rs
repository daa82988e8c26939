//! Comparisons of extended or offset values, and selects.

use sinter_ir::{BinaryOp, CastOp, Flags, Int, IntPredicate, Name, Op, Value};

use super::Combiner;
use crate::scalar::worklist::Rewrite;

impl Combiner<'_> {
    pub(super) fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
        self.compare_narrow(predicate, left, right).or_else(|| self.compare_with_constant(predicate, left, right))
    }

    /// Extension keeps the order of two values.
    fn compare_narrow(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
        use IntPredicate::*;
        let view = self.view();
        let (op @ (CastOp::ZExt | CastOp::SExt), x) = view.cast(left)? else { return None };
        let y = match view.int(right) {
            Some(wide) => {
                let narrow = wide.trunc(view.width(x)?);
                let again = if op == CastOp::ZExt { narrow.zext(wide.width()) } else { narrow.sext(wide.width()) };
                (again == *wide).then(|| view.splat(view.ty(x), narrow))?
            }
            None => view.cast(right).filter(|&(other, y)| other == op && view.ty(y) == view.ty(x))?.1,
        };
        let predicate = match (op, predicate) {
            (CastOp::ZExt, Slt) => Ult,
            (CastOp::ZExt, Sle) => Ule,
            (CastOp::ZExt, Sgt) => Ugt,
            (CastOp::ZExt, Sge) => Uge,
            _ => predicate,
        };
        Some(self.build.icmp(predicate, x, y))
    }

    fn compare_with_constant(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
        let view = self.view();
        let constant = view.int(right)?;
        let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
        if is_equality && constant.width() == 1 && (predicate == IntPredicate::Eq) == constant.is_zero() {
            return self.with_int(BinaryOp::Xor, Flags::empty(), left, Int::all_ones(1));
        }
        if is_equality
            && constant.is_zero()
            && let Some((x, y)) = view.binary(left, BinaryOp::Sub)
        {
            return Some(self.build.icmp(predicate, x, y));
        }
        // While the sum is needed anyway, as a loop's counter is, comparing what went into it keeps one more value alive.
        let (x, offset) = view.with_int(left, BinaryOp::Add).filter(|_| view.has_one_use(left))?;
        let keeps_order = match predicate.is_signed() {
            true => view.flags(left).contains(Flags::NSW) && !constant.signed_sub_overflows(offset),
            false => view.flags(left).contains(Flags::NUW) && !constant.unsigned_sub_overflows(offset),
        };
        let limit = (is_equality || keeps_order).then(|| view.splat(view.ty(x), constant.wrapping_sub(offset)))?;
        Some(self.build.icmp(predicate, x, limit))
    }

    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Option<Rewrite> {
        let view = self.view();
        let ty = view.ty(yes);
        let arm = |value, position: usize| match view.definition(value) {
            Some((Op::Select, inner)) if inner[0] == condition => inner[position],
            _ => value,
        };
        let arms = [arm(yes, 1), arm(no, 2)];
        if arms != [yes, no] {
            return self.change(Op::Select, &[condition, arms[0], arms[1]]);
        }
        if let Some(inner) = view.negated(condition) {
            let data = &mut self.build.body[self.inst];
            data.attachments = self.build.module.with_attachment(data.attachments, Name::PROF, None);
            return self.change(Op::Select, &[inner, no, yes]);
        }
        let is_lanewise = view.module.shaped_like(ty, sinter_ir::Type::I1) == view.ty(condition);
        let is_flag = is_lanewise && view.int(yes)?.is_one() && view.is_zero(no);
        is_flag.then(|| Rewrite::Replace(self.build.cast(CastOp::ZExt, condition, ty)))
    }
}
