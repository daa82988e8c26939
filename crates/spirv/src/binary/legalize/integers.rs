//! The intrinsics of integer arithmetic, as plain instructions that work at any width.

use sinter_ir::{BinaryOp, CastOp, Int, IntPredicate, Intrinsic, Type, Value};

use super::Legalizer;
use super::narrow::extension;
use crate::binary::refusal::{Result, refuse};

impl Legalizer<'_> {
    pub(super) fn integer_intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Result<Value> {
        use IntPredicate::{Sgt, Slt, Ugt, Ult};
        use Intrinsic::*;
        let &[a, b] = arguments else { return refuse("it has the wrong number of arguments") };
        let is_signed = !intrinsic.keyword().starts_with('u');
        let (ty, [less, greater]) = (self.build.type_of(a), if is_signed { [Slt, Sgt] } else { [Ult, Ugt] });
        let op = match intrinsic {
            SAddSat | UAddSat | SAddOverflow | UAddOverflow => BinaryOp::Add,
            SSubSat | USubSat | SSubOverflow | USubOverflow => BinaryOp::Sub,
            _ => BinaryOp::Mul,
        };
        Ok(match intrinsic {
            Abs => {
                let (is_negative, negated) =
                    (self.is_negative(a), self.build.binary(BinaryOp::Sub, self.build.int(ty, 0), a));
                self.build.select(is_negative, negated, a)
            }
            SMax | UMax | SMin | UMin => {
                let wins = self.build.icmp(if matches!(intrinsic, SMax | UMax) { greater } else { less }, a, b);
                self.build.select(wins, a, b)
            }
            SCmp | UCmp => {
                let holds = [greater, less].map(|predicate| self.build.icmp(predicate, a, b));
                let [above, below] = holds.map(|holds| self.build.cast(CastOp::ZExt, holds, self.ty));
                self.build.binary(BinaryOp::Sub, above, below)
            }
            SAddSat | SSubSat => {
                // An overflow leaves the wrong sign.
                let [value, overflows] = self.with_overflow(op, true, a, b)?;
                let (width, went_up) = (self.width(ty), self.is_negative(value));
                let limit = self.build.select(
                    went_up,
                    self.splat(ty, Int::signed_max(width)),
                    self.splat(ty, Int::signed_min(width)),
                );
                self.build.select(overflows, limit, value)
            }
            UAddSat | USubSat => {
                let [value, overflows] = self.with_overflow(op, false, a, b)?;
                self.build.select(overflows, self.build.int(ty, if op == BinaryOp::Add { -1 } else { 0 }), value)
            }
            _ => {
                let members = self.with_overflow(op, is_signed, a, b)?;
                self.assemble(self.ty, |_, index| Ok(members[index as usize]))?
            }
        })
    }

    pub(super) fn splat(&self, ty: Type, lane: Int) -> Value {
        self.module.const_splat(ty, self.module.const_wide(lane)).into()
    }

    pub(super) fn is_negative(&mut self, value: Value) -> Value {
        self.build.icmp(IntPredicate::Slt, value, self.build.int(self.build.type_of(value), 0))
    }

    /// The wrapped result, and whether it differs from the true one.
    fn with_overflow(&mut self, op: BinaryOp, is_signed: bool, a: Value, b: Value) -> Result<[Value; 2]> {
        let (ty, value) = (self.build.type_of(a), self.build.binary(op, a, b));
        let overflows = match (op, is_signed) {
            (BinaryOp::Mul, _) if self.width(ty) > sinter_ir::MAX_INT_WIDTH / 2 => {
                return refuse("its integers are too wide");
            }
            (BinaryOp::Mul, _) => {
                let double = self.ints_like(ty, 2 * self.width(ty));
                let [a, b, wrapped] = [a, b, value].map(|value| self.build.cast(extension(is_signed), value, double));
                let exact = self.build.binary(op, a, b);
                self.build.icmp(IntPredicate::Ne, exact, wrapped)
            }
            (BinaryOp::Add, false) => self.build.icmp(IntPredicate::Ult, value, a),
            (_, false) => self.build.icmp(IntPredicate::Ult, a, b),
            (_, true) => {
                let falls = if op == BinaryOp::Add { IntPredicate::Slt } else { IntPredicate::Sgt };
                let should_fall = self.build.icmp(falls, b, self.build.int(ty, 0));
                let fell = self.build.icmp(IntPredicate::Slt, value, a);
                self.build.binary(BinaryOp::Xor, should_fall, fell)
            }
        };
        Ok([value, overflows])
    }
}
