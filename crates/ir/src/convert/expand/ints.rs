//! Older code for the intrinsics on integers.

use super::Expander;
use crate::handle::Type;
use crate::int::Int;
use crate::op::BinaryOp::{AShr, Add, And, LShr, Shl, Sub, Xor};
use crate::op::CastOp;
use crate::op::IntPredicate::{self, Ne, Sgt, Slt, Ugt, Ult};
use crate::value::Value;

impl Expander<'_, '_> {
    pub(super) fn on_ints(&mut self, stem: &str, arguments: &[Value], result: Type) -> Option<Value> {
        let &[left, right] = arguments else { return None };
        self.width_of(left)?;
        if stem == "abs" {
            let negated = self.with_negated(left);
            let is_negative = self.is_negative(left);
            return Some(self.select(is_negative, negated, left));
        }
        if self.type_of(left) != self.type_of(right) {
            return None;
        }
        Some(match stem {
            "smax" => self.choose(Sgt, left, right),
            "smin" => self.choose(Slt, left, right),
            "umax" => self.choose(Ugt, left, right),
            "umin" => self.choose(Ult, left, right),
            "scmp" | "ucmp" => {
                let [greater, less] = if stem == "scmp" { [Sgt, Slt] } else { [Ugt, Ult] }.map(|predicate| {
                    let holds = self.icmp(predicate, left, right);
                    self.cast(CastOp::ZExt, holds, result)
                });
                self.binary(Sub, greater, less)
            }
            "uadd.sat" => {
                let (sum, most) = (self.binary(Add, left, right), self.int_like(left, -1));
                let overflows = self.icmp(Ult, sum, left);
                self.select(overflows, most, sum)
            }
            "usub.sat" => {
                let larger = self.choose(Ugt, left, right);
                self.binary(Sub, larger, right)
            }
            "sadd.sat" | "ssub.sat" => {
                let wrapped = self.binary(if stem == "sadd.sat" { Add } else { Sub }, left, right);
                // The result changes the sign, though the other operand pulls it further from zero.
                let other = if stem == "sadd.sat" { wrapped } else { left };
                let (changed, pulled) = (self.binary(Xor, wrapped, left), self.binary(Xor, other, right));
                let both = self.binary(And, changed, pulled);
                let (overflows, limit) = (self.is_negative(both), self.signed_limit(left)?);
                self.select(overflows, limit, wrapped)
            }
            "ushl.sat" | "sshl.sat" => {
                let shifted = self.binary(Shl, left, right);
                let (back, limit) = match stem {
                    "ushl.sat" => (self.binary(LShr, shifted, right), self.int_like(left, -1)),
                    _ => (self.binary(AShr, shifted, right), self.signed_limit(left)?),
                };
                let overflows = self.icmp(Ne, back, left);
                self.select(overflows, limit, shifted)
            }
            _ => return None,
        })
    }

    pub(super) fn width_of(&self, value: Value) -> Option<u32> {
        self.module.int_width(self.module.scalar_type(self.type_of(value)))
    }

    pub(super) fn wide(&self, ty: Type, number: Int) -> Value {
        self.module.const_splat(ty, self.module.const_wide(number)).into()
    }

    fn with_negated(&mut self, value: Value) -> Value {
        let zero = self.int_like(value, 0);
        self.binary(Sub, zero, value)
    }

    pub(super) fn is_negative(&mut self, value: Value) -> Value {
        self.compare(Slt, value, 0)
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, value: Value, number: i64) -> Value {
        let constant = self.int_like(value, number);
        self.icmp(predicate, value, constant)
    }

    /// `left` if the predicate holds, and else `right`.
    pub(super) fn choose(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let holds = self.icmp(predicate, left, right);
        self.select(holds, left, right)
    }

    /// The number of the sign of `value` that is farthest from zero.
    fn signed_limit(&mut self, value: Value) -> Option<Value> {
        let width = self.width_of(value)?;
        let (signs, most) = (
            self.with_constant(AShr, value, i64::from(width) - 1),
            self.wide(self.type_of(value), Int::signed_max(width)),
        );
        Some(self.binary(Xor, signs, most))
    }
}
