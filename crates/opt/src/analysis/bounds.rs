//! What is known of an integer: some of its bits, and a range.
//!
//! The facts hold unless the value is poison. They come from a few levels of the instructions that make it, and only
//! for widths up to 64 bits.

use sinter_ir::{Attr, AttrKind, BinaryOp, CastOp, Flags, Inst, Int, IntPredicate, Intrinsic, Name, Op, Value};

use super::view::View;

const DEPTH_LIMIT: u32 = 4;

/// The known bits and the signed range of an integer, or of every lane of a vector. Each tightens the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Bounds {
    width: u32,
    zeros: u64,
    ones: u64,
    min: i64,
    max: i64,
}

fn low_bits(count: u32) -> u64 {
    u64::MAX.checked_shr(64 - count.min(64)).unwrap_or(0)
}

impl Bounds {
    /// What is known of `value`, if it is an integer of at most 64 bits.
    pub(crate) fn of(view: View<'_>, value: Value) -> Option<Self> {
        Self::at_depth(view, value, 0)
    }

    /// The bits that are surely set.
    pub(crate) fn ones(self) -> u64 {
        self.ones
    }

    /// The bits that may be set.
    pub(crate) fn possible_ones(self) -> u64 {
        !self.zeros & low_bits(self.width)
    }

    /// The least and greatest value, read as unsigned.
    pub(crate) fn unsigned(self) -> (u64, u64) {
        let mask = low_bits(self.width);
        match self.min >= 0 || self.max < 0 {
            true => (self.min as u64 & mask, self.max as u64 & mask),
            false => (self.ones, self.possible_ones()),
        }
    }

    /// Whether the sign bit is surely clear.
    pub(crate) fn is_non_negative(self) -> bool {
        self.min >= 0
    }

    /// Whether truncating to `width` bits and extending again, with or without the sign, gives the value back.
    pub(crate) fn fits(self, width: u32, signed: bool) -> bool {
        let narrow = Self::any(width);
        if signed { narrow.min <= self.min && self.max <= narrow.max } else { self.unsigned().1 <= low_bits(width) }
    }

    /// What `icmp` gives for these operands, if that is always the same.
    pub(crate) fn compare(self, predicate: IntPredicate, other: Self) -> Option<bool> {
        use std::cmp::Ordering::{Equal, Greater, Less};
        let span = |bounds: Self| match predicate.is_signed() {
            true => (i128::from(bounds.min), i128::from(bounds.max)),
            false => (bounds.unsigned().0.into(), bounds.unsigned().1.into()),
        };
        let ((low, high), (other_low, other_high)) = (span(self), span(other));
        let may_be_equal =
            self.min <= other.max && other.min <= self.max && self.ones & other.zeros | self.zeros & other.ones == 0;
        let orders = [(Less, low < other_high), (Equal, may_be_equal), (Greater, high > other_low)];
        let mut answers = orders.into_iter().filter(|order| order.1).map(|order| predicate.accepts(order.0));
        let first = answers.next()?;
        answers.all(|answer| answer == first).then_some(first)
    }

    /// These bounds, given that the value stands in the relation `predicate` to one within `other`.
    pub(crate) fn given(self, predicate: IntPredicate, other: Self) -> Self {
        let (min, max) = (i128::from(other.min), i128::from(other.max));
        match predicate {
            IntPredicate::Eq => self.within(min, max),
            IntPredicate::Slt => self.within(i128::MIN, max - 1),
            IntPredicate::Sle => self.within(i128::MIN, max),
            IntPredicate::Sgt => self.within(min + 1, i128::MAX),
            IntPredicate::Sge => self.within(min, i128::MAX),
            IntPredicate::Ult if min >= 0 => self.within(0, max - 1),
            IntPredicate::Ule if min >= 0 => self.within(0, max),
            IntPredicate::Ugt if min >= 0 && self.min >= 0 => self.within(min + 1, i128::MAX),
            IntPredicate::Uge if min >= 0 && self.min >= 0 => self.within(min, i128::MAX),
            _ => self,
        }
    }

    fn any(width: u32) -> Self {
        let max = low_bits(width - 1) as i64;
        Self { width, zeros: 0, ones: 0, min: -max - 1, max }
    }

    fn sign_extend(self, bits: u64) -> i64 {
        (bits << (64 - self.width)) as i64 >> (64 - self.width)
    }

    /// Adds a signed range. One that contradicts what is known describes dead code or poison, and is ignored.
    fn within(self, min: i128, max: i128) -> Self {
        let (min, max) = (min.max(self.min.into()), max.min(self.max.into()));
        if min > max {
            return self;
        }
        let (min, max) = (min as i64, max as i64);
        let shared = !low_bits(64 - (min ^ max).leading_zeros()) & low_bits(self.width);
        let (zeros, ones) = (self.zeros | !min as u64 & shared, self.ones | min as u64 & shared);
        if zeros & ones == 0 { Self { zeros, ones, min, max, ..self } } else { self }
    }

    fn from_bits(width: u32, zeros: u64, ones: u64) -> Self {
        let (mask, sign) = (low_bits(width), 1 << (width - 1));
        let bounds = Self { zeros: zeros & mask, ones: ones & mask, ..Self::any(width) };
        let least = bounds.sign_extend(ones | sign & !zeros);
        let greatest = bounds.sign_extend(!zeros & !(sign & !ones));
        bounds.within(least.into(), greatest.into())
    }

    /// Adds the range of an exact result, unless the operation may wrap round.
    fn unless_wrapping(self, min: i128, max: i128, flags: Flags) -> Self {
        let all = Self::any(self.width);
        let fits = min >= all.min.into() && max <= all.max.into();
        if fits || flags.contains(Flags::NSW) { self.within(min, max) } else { self }
    }

    fn union(self, other: Self) -> Self {
        Self::from_bits(self.width, self.zeros & other.zeros, self.ones & other.ones)
            .within(self.min.min(other.min).into(), self.max.max(other.max).into())
    }

    fn at_depth(view: View<'_>, value: Value, depth: u32) -> Option<Self> {
        let width = view.width(value).filter(|&width| width <= 64)?;
        if let Some(int) = view.int(value) {
            return Some(Self::from_bits(width, !int.low_u64(), int.low_u64()));
        }
        let inst = value.as_inst().filter(|_| depth < DEPTH_LIMIT);
        Some(inst.and_then(|inst| Self::of_inst(view, inst, width, depth)).unwrap_or(Self::any(width)))
    }

    fn of_inst(view: View<'_>, inst: Inst, width: u32, depth: u32) -> Option<Self> {
        let operand = |position| Self::at_depth(view, view.body.operand(inst, position), depth + 1);
        let (data, any) = (&view.body[inst], Self::any(width));
        Some(match data.op {
            Op::Binary(op) => operand(0)?.apply(op, data.flags, operand(1)?)?,
            Op::Cast(op @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc)) if !view.is_redefined(inst) => {
                operand(0)?.resize(op, width)
            }
            Op::Select => operand(1)?.union(operand(2)?),
            Op::Call(_) | Op::Load(_) => {
                let pair = || Some((operand(0)?, operand(1)?));
                match view.module.called_intrinsic(view.body, inst) {
                    Some(Intrinsic::SMin) => {
                        pair().map(|(x, y)| x.union(y).within(i128::MIN, x.max.min(y.max).into()))?
                    }
                    Some(Intrinsic::SMax) => {
                        pair().map(|(x, y)| x.union(y).within(x.min.max(y.min).into(), i128::MAX))?
                    }
                    Some(Intrinsic::UMin) => {
                        pair().map(|(x, y)| x.union(y).given(IntPredicate::Ule, x).given(IntPredicate::Ule, y))?
                    }
                    _ => stated_range(view, inst).map(|(min, max)| any.within(min, max))?,
                }
            }
            _ => return None,
        })
    }

    fn resize(self, op: CastOp, width: u32) -> Self {
        if op == CastOp::ZExt {
            let (min, max) = self.unsigned();
            return Self::from_bits(width, !self.possible_ones(), self.ones).within(min.into(), max.into());
        }
        Self::from_bits(width, self.sign_extend(self.zeros) as u64, self.sign_extend(self.ones) as u64).unless_wrapping(
            self.min.into(),
            self.max.into(),
            Flags::empty(),
        )
    }

    fn apply(self, op: BinaryOp, flags: Flags, other: Self) -> Option<Self> {
        let (x, y, width) = (self, other, self.width);
        let [x_min, x_max, y_min, y_max] = [x.min, x.max, y.min, y.max].map(i128::from);
        let [x_even, y_even] = [x, y].map(|side| side.zeros.trailing_ones());
        let multiple_of = |power: u32| Self::from_bits(width, low_bits(power), 0);
        let amount = || (y.min == y.max && (0..width.into()).contains(&y.min)).then_some(y.min as u32);
        let any = Self::any(width);
        Some(match op {
            BinaryOp::And => Self::from_bits(width, x.zeros | y.zeros, x.ones & y.ones),
            BinaryOp::Or => Self::from_bits(width, x.zeros & y.zeros, x.ones | y.ones),
            BinaryOp::Xor => {
                Self::from_bits(width, x.zeros & y.zeros | x.ones & y.ones, x.zeros & y.ones | x.ones & y.zeros)
            }
            BinaryOp::Add => multiple_of(x_even.min(y_even)).unless_wrapping(x_min + y_min, x_max + y_max, flags),
            BinaryOp::Sub => multiple_of(x_even.min(y_even)).unless_wrapping(x_min - y_max, x_max - y_min, flags),
            BinaryOp::Mul => {
                let corners = [x_min * y_min, x_min * y_max, x_max * y_min, x_max * y_max];
                multiple_of(x_even + y_even).unless_wrapping(*corners.iter().min()?, *corners.iter().max()?, flags)
            }
            BinaryOp::Shl => {
                let by = amount()?;
                Self::from_bits(width, x.zeros << by | low_bits(by), x.ones << by).unless_wrapping(
                    x_min << by,
                    x_max << by,
                    flags,
                )
            }
            BinaryOp::LShr => {
                let (by, (min, max)) = (amount().filter(|&by| by > 0)?, x.unsigned());
                Self::from_bits(width, !(x.possible_ones() >> by), x.ones >> by)
                    .within((min >> by).into(), (max >> by).into())
            }
            BinaryOp::AShr => {
                let by = amount()?;
                Self::from_bits(width, (x.sign_extend(x.zeros) >> by) as u64, (x.sign_extend(x.ones) >> by) as u64)
                    .within(x_min >> by, x_max >> by)
            }
            BinaryOp::UDiv => any.unless_wrapping(0, (x.unsigned().1 / y.unsigned().0.max(1)).into(), Flags::empty()),
            BinaryOp::URem => any.given(IntPredicate::Ult, y).given(IntPredicate::Ule, x),
            BinaryOp::SDiv if y_min > 0 => any.within((x_min / y_min).min(0), (x_max / y_min).max(0)),
            BinaryOp::SRem if y_min > 0 => any.within(x_min.clamp(1 - y_max, 0), x_max.clamp(0, y_max - 1)),
            _ => return None,
        })
    }
}

/// The signed range that `!range` or a `range` attribute gives a load or call, unless it wraps.
fn stated_range(view: View<'_>, inst: Inst) -> Option<(i128, i128)> {
    let View { module, body } = view;
    let (start, end) = match module.attached(body[inst].attachments, Name::RANGE) {
        Some(node) => match *module.node(node).operands {
            [Some(start), Some(end)] => (start.as_const()?, end.as_const()?),
            _ => return None,
        },
        None => {
            let callee = module.called_function(body, inst).map(|func| module.function(func).attrs);
            let mut lists = [body[inst].op.as_call()?.attrs].into_iter().chain(callee);
            match lists.find_map(|list| module.attrs(module.attr_sets(list).result()).get(AttrKind::Range))? {
                Attr::Range(start, end) => (start, end),
                _ => return None,
            }
        }
    };
    let (start, end) = (module.as_int(start)?, module.as_int(end)?);
    let last = end.wrapping_sub(&Int::new(end.width(), 1));
    Some((start.to_i128()?, last.to_i128()?)).filter(|(min, max)| min <= max)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: u32 = 3;

    /// Every range of three-bit integers, with its members.
    fn ranges() -> impl Iterator<Item = (Bounds, std::ops::RangeInclusive<i64>)> + Clone {
        let from = |min: i64| (min..4).map(move |max| (Bounds::any(WIDTH).within(min.into(), max.into()), min..=max));
        (-4..4).flat_map(from)
    }

    fn holds(bounds: Bounds, int: &Int) -> bool {
        let (bits, (low, high)) = (int.low_u64(), bounds.unsigned());
        (bounds.min..=bounds.max).contains(&int.to_i64().unwrap())
            && (low..=high).contains(&bits)
            && bits & bounds.zeros == 0
            && !bits & bounds.ones == 0
    }

    #[test]
    fn every_result_lies_within_its_bounds() {
        let module = sinter_ir::Module::default();
        for ((left, xs), (right, ys)) in ranges().flat_map(|left| ranges().map(move |right| (left.clone(), right))) {
            for (x, y) in xs.flat_map(|x| ys.clone().map(move |y| (Int::from_i64(WIDTH, x), Int::from_i64(WIDTH, y)))) {
                for &op in BinaryOp::ALL.iter().filter(|op| !op.is_float()) {
                    let operands = [&x, &y].map(|int| module.const_wide(int.clone()).into());
                    let data = sinter_ir::InstData::new(Op::Binary(op), module.int_type(WIDTH));
                    let result =
                        crate::analysis::fold(&module, &data, &operands).and_then(|result| module.as_int(result));
                    let claim = result.zip(left.apply(op, Flags::empty(), right));
                    assert!(claim.is_none_or(|(result, bounds)| holds(bounds, result)), "{op:?} {left:?} {right:?}");
                }
                for &predicate in IntPredicate::ALL {
                    let truth = crate::analysis::fold::compare_ints(predicate, &x, &y);
                    assert_ne!(left.compare(predicate, right), Some(!truth), "{predicate:?} {left:?} {right:?}");
                    assert!(!truth || holds(left.given(predicate, right), &x), "{predicate:?} {left:?} {right:?}");
                }
                assert!(
                    holds(left.resize(CastOp::ZExt, 5), &x.zext(5)) && holds(left.resize(CastOp::SExt, 5), &x.sext(5))
                );
                assert!(holds(left.resize(CastOp::Trunc, 2), &x.trunc(2)) && holds(left.union(right), &y));
            }
        }
    }
}
