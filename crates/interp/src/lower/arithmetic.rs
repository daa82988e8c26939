//! Arithmetic, comparisons and conversions, lane by lane.

use rustc_apfloat::Round;
use sinter_ir::{BinaryOp, CastOp, Flags, FloatPredicate, Int, IntPredicate, Type};

use super::{Lowering, Reg};
use crate::code::{Slot, Step};
use crate::error::{Result, unsupported};
use crate::real::Real;
use crate::scalar::BAD_DIVISION;

/// How the bits of a lane are read as a number.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Number {
    Signed,
    Unsigned,
    Float(Real),
}

#[derive(Clone, Copy)]
pub(crate) struct Conversion {
    pub(crate) from: Number,
    pub(crate) to: Number,
    /// Whether a value that does not fit becomes the nearest that does. If not, integers wrap and floats are poison.
    pub(crate) saturates: bool,
    /// By default, towards zero for an integer and to the nearest for a float.
    pub(crate) round: Option<Round>,
}

impl Conversion {
    /// Integers have at most 128 bits where a float is involved.
    pub(crate) fn apply(self, value: &Int, width: u32) -> Option<Int> {
        let round = self.round.unwrap_or(Round::NearestTiesToEven);
        let bits = match (self.from, self.to) {
            (Number::Float(from), Number::Float(to)) if self.round.is_none() => to.encode(from.decode(value.low_u64())),
            (Number::Float(from), Number::Float(to)) => to.encode_rounding(from.decode(value.low_u64()), round),
            (Number::Signed, Number::Float(to)) => to.encode_signed(value.to_i128()?, round),
            (Number::Unsigned, Number::Float(to)) => to.encode_unsigned(value.to_u128()?, round),
            (Number::Float(from), _) => return self.float_to_int(from.decode(value.low_u64()), width),
            _ => {
                let room = value.width().max(width) + 1;
                let wide = if self.from == Number::Signed { value.sext(room) } else { value.zext(room) };
                return Some(if self.saturates { self.clamp(wide, width) } else { wide.trunc(width) });
            }
        };
        Some(Int::new(width, bits))
    }

    fn float_to_int(self, value: f64, width: u32) -> Option<Int> {
        let whole = match self.round.unwrap_or(Round::TowardZero) {
            Round::TowardZero => value.trunc(),
            Round::TowardPositive => value.ceil(),
            Round::TowardNegative => value.floor(),
            Round::NearestTiesToAway => value.round(),
            Round::NearestTiesToEven => value.round_ties_even(),
        };
        let limit = libm::ldexp(1.0, (width - u32::from(self.to == Number::Signed)) as i32);
        let least = if self.to == Number::Signed { -limit } else { 0.0 };
        match whole {
            _ if (0.0..limit).contains(&whole) => Some(Int::from_u128(width, whole as u128)),
            _ if (least..limit).contains(&whole) => Some(Int::from_i128(width, whole as i128)),
            _ if !self.saturates => None,
            _ if whole.is_nan() => Some(Int::zero(width)),
            _ => Some(
                self.clamp(if whole < 0.0 { Int::signed_min(width + 1) } else { Int::signed_max(width + 1) }, width),
            ),
        }
    }

    /// Narrows a signed integer that is wider than `width`.
    fn clamp(self, value: Int, width: u32) -> Int {
        let (least, greatest) = match self.to {
            Number::Signed => (Int::signed_min(width).sext(value.width()), Int::signed_max(width).zext(value.width())),
            _ => (Int::zero(value.width()), Int::all_ones(width).zext(value.width())),
        };
        std::cmp::min_by(std::cmp::max_by(value, least, Int::signed_cmp), greatest, Int::signed_cmp).trunc(width)
    }
}

/// An integer operation of any width. A division has been checked already.
fn wide_binary(op: BinaryOp, flags: Flags, a: &Int, b: &Int) -> Option<Int> {
    let amount = || b.to_u64().filter(|&amount| amount < a.width().into()).map(|amount| amount as u32);
    let wraps = |unsigned, signed| flags.contains(Flags::NUW) && unsigned || flags.contains(Flags::NSW) && signed;
    let inexact = |is_inexact| flags.contains(Flags::EXACT) && is_inexact;
    let (value, poison) = match op {
        BinaryOp::Add => (a.wrapping_add(b), wraps(a.unsigned_add_overflows(b), a.signed_add_overflows(b))),
        BinaryOp::Sub => (a.wrapping_sub(b), wraps(a.unsigned_sub_overflows(b), a.signed_sub_overflows(b))),
        BinaryOp::Mul => (a.wrapping_mul(b), wraps(a.unsigned_mul_overflows(b), a.signed_mul_overflows(b))),
        BinaryOp::UDiv => (a.udiv(b)?, inexact(!a.urem(b)?.is_zero())),
        BinaryOp::SDiv => (a.sdiv(b)?, inexact(!a.srem(b)?.is_zero())),
        BinaryOp::URem => (a.urem(b)?, false),
        BinaryOp::SRem => (a.srem(b)?, false),
        BinaryOp::Shl => {
            let (shifted, amount) = (a.shl(amount()?), amount()?);
            let poison = wraps(shifted.lshr(amount) != *a, shifted.ashr(amount) != *a);
            (shifted, poison)
        }
        BinaryOp::LShr => (a.lshr(amount()?), inexact(a.trailing_zeros() < amount()?)),
        BinaryOp::AShr => (a.ashr(amount()?), inexact(a.trailing_zeros() < amount()?)),
        BinaryOp::And => (a.and(b), false),
        BinaryOp::Or => (a.or(b), flags.contains(Flags::DISJOINT) && !a.and(b).is_zero()),
        _ => (a.xor(b), false),
    };
    (!poison).then_some(value)
}

impl Lowering<'_> {
    /// Emits one step for each lane, given the slots of that lane of each of `registers`.
    fn each_lane<const N: usize>(&mut self, registers: [Reg; N], step: impl Fn([Slot; N]) -> Step) {
        for lane in 0..self.vector_len(registers[0]) {
            self.emit(step(registers.map(|reg| self.element(reg, lane).slot)));
        }
    }

    /// The width of each lane, if one slot holds it.
    fn narrow(&self, reg: Reg) -> Option<u8> {
        Some(self.width_of(reg.ty)).filter(|width| (1..=64).contains(width)).map(|width| width as u8)
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, flags: Flags, result: Reg, left: Reg, right: Reg) -> Result<()> {
        if op.is_float() {
            self.float_steps(op, flags, false, [result, left, right])?;
        } else if let Some(width) = self.narrow(result) {
            self.each_lane([result, left, right], |[to, left, right]| Step::Int { op, flags, width, to, left, right });
        } else {
            if op.can_trap() {
                self.check_wide_division(matches!(op, BinaryOp::SDiv | BinaryOp::SRem), left, right)?;
            }
            self.lanewise(result, &[left, right], move |x| wide_binary(op, flags, &x[0], &x[1]));
        }
        Ok(())
    }

    /// A float operation that the program itself has, rather than a builtin.
    pub(super) fn float_instruction(
        &mut self,
        op: BinaryOp,
        flags: Flags,
        result: Reg,
        [left, right]: [Reg; 2],
    ) -> Result<()> {
        self.float_steps(op, flags | self.implied_flags, true, [result, left, right])
    }

    fn float_steps(&mut self, op: BinaryOp, flags: Flags, is_instruction: bool, registers: [Reg; 3]) -> Result<()> {
        let real = self.real(registers[0])?;
        self.each_lane(registers, |[to, left, right]| Step::Float { op, flags, real, is_instruction, to, left, right });
        Ok(())
    }

    /// Copies a value in such a way that nothing is contracted or reassociated across the copy.
    pub(crate) fn fix_rounding(&mut self, result: Reg, value: Reg) {
        result.slots().zip(value.slots()).for_each(|(to, from)| self.emit(Step::FixRounding { to, from }));
    }

    fn check_wide_division(&mut self, is_signed: bool, dividend: Reg, divisor: Reg) -> Result<()> {
        self.require_defined(divisor, "a divisor");
        let frozen = self.temporary(dividend.ty)?;
        frozen.slots().zip(dividend.slots()).for_each(|(to, from)| self.emit(Step::Freeze { to, from }));
        let allowed = self.temporary(self.module.shaped_like(divisor.ty, Type::I1))?;
        self.lanewise(allowed, &[frozen, divisor], move |x| {
            let overflows = is_signed && x[1].is_all_ones() && x[0] == Int::signed_min(x[0].width());
            Some(Int::new(1, (!x[1].is_zero() && !overflows).into()))
        });
        allowed.slots().for_each(|slot| self.emit(Step::Require(slot, BAD_DIVISION)));
        Ok(())
    }

    pub(super) fn negate(&mut self, flags: Flags, result: Reg, value: Reg) -> Result<()> {
        let real = self.real(value)?;
        self.each_lane([result, value], |[to, from]| Step::Negate { flags, real, to, from });
        Ok(())
    }

    pub(crate) fn icmp(&mut self, predicate: IntPredicate, flags: Flags, result: Reg, left: Reg, right: Reg) {
        let Some(width) = self.narrow(left) else {
            return self.lanewise(result, &[left, right], move |x| {
                let order = if predicate.is_signed() { x[0].signed_cmp(&x[1]) } else { x[0].unsigned_cmp(&x[1]) };
                let poison = flags.contains(Flags::SAMESIGN) && x[0].is_negative() != x[1].is_negative();
                (!poison).then(|| Int::new(1, predicate.accepts(order).into()))
            });
        };
        self.each_lane([result, left, right], |[to, left, right]| Step::ICmp {
            predicate,
            flags,
            width,
            to,
            left,
            right,
        });
    }

    pub(super) fn fcmp(
        &mut self,
        predicate: FloatPredicate,
        flags: Flags,
        result: Reg,
        left: Reg,
        right: Reg,
    ) -> Result<()> {
        let real = self.real(left)?;
        self.each_lane([result, left, right], |[to, left, right]| Step::FCmp {
            predicate,
            flags,
            real,
            to,
            left,
            right,
        });
        Ok(())
    }

    pub(crate) fn select(&mut self, result: Reg, condition: Reg, if_true: Reg, if_false: Reg) {
        let per_condition = (result.slots().len() as u32 / self.vector_len(condition)).max(1);
        for (index, to) in (0..).zip(result.slots()) {
            let condition = self.element(condition, index / per_condition).slot;
            self.emit(Step::Select { to, condition, if_true: if_true.slot + index, if_false: if_false.slot + index });
        }
    }

    pub(crate) fn cast(&mut self, op: CastOp, flags: Flags, result: Reg, value: Reg) -> Result<()> {
        let (from, to) = match op {
            CastOp::Bitcast => {
                self.reinterpret(result, value);
                return Ok(());
            }
            CastOp::FpTrunc | CastOp::FpExt => (Number::Float(self.real(value)?), Number::Float(self.real(result)?)),
            CastOp::FpToSi => (Number::Float(self.real(value)?), Number::Signed),
            CastOp::FpToUi => (Number::Float(self.real(value)?), Number::Unsigned),
            CastOp::SiToFp => (Number::Signed, Number::Float(self.real(result)?)),
            CastOp::UiToFp => (Number::Unsigned, Number::Float(self.real(result)?)),
            _ => {
                self.resize(op == CastOp::SExt, flags, result, value);
                if op == CastOp::IntToPtr {
                    result.slots().for_each(|slot| self.emit(Step::Locate(slot)));
                }
                return Ok(());
            }
        };
        let mut checked = value;
        if flags.contains(Flags::NNEG) {
            checked = self.temporary(value.ty)?;
            self.resize(false, flags, checked, value);
        }
        self.convert(Conversion { from, to, saturates: false, round: None }, result, checked)
    }

    pub(crate) fn convert(&mut self, conversion: Conversion, result: Reg, value: Reg) -> Result<()> {
        let width = self.width_of(result.ty);
        if width.max(self.width_of(value.ty)) > 128 {
            return Err(unsupported("conversions of integers of more than 128 bits"));
        }
        self.lanewise(result, &[value], move |x| conversion.apply(&x[0], width));
        Ok(())
    }

    pub(crate) fn resize(&mut self, is_signed: bool, flags: Flags, result: Reg, value: Reg) {
        if let Some(widths) = self.narrow(value).zip(self.narrow(result)) {
            return self.each_lane([result, value], |[to, from]| Step::Resize { to, from, widths, is_signed, flags });
        }
        let width = self.width_of(result.ty);
        self.lanewise(result, &[value], move |x| {
            let (value, from) = (&x[0], x[0].width());
            if width >= from {
                let poison = flags.contains(Flags::NNEG) && value.is_negative();
                return (!poison).then(|| if is_signed { value.sext(width) } else { value.zext(width) });
            }
            let short = value.trunc(width);
            let poison = flags.contains(Flags::NUW) && short.zext(from) != *value
                || flags.contains(Flags::NSW) && short.sext(from) != *value;
            (!poison).then_some(short)
        });
    }
}
