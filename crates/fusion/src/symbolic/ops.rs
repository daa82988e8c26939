//! The forms of integer operations: exact where they can be, and otherwise bounded.

use sinter_ir::{BinaryOp, CastOp, Flags, Inst, IntPredicate, Intrinsic, Op, Param, Value};
use sinter_spirv::mangle;

use super::eval::{Evaluator, scaled};
use super::linear::Linear;
use super::space::{Meaning, Space, Varies};

impl Evaluator<'_> {
    pub(super) fn operation(&mut self, space: &mut Space, inst: Inst) -> Option<Linear> {
        match (self.body[inst].op, self.body.operands(inst)) {
            (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[source]) => self.number(space, source, op == CastOp::SExt),
            (Op::Binary(op), &[left, right]) => {
                let operands = [self.form(space, left, None)?, self.form(space, right, None)?];
                binary(space, op, self.body[inst].flags, self.width(left)?, operands)
            }
            (Op::ICmp(predicate), &[left, right]) => self.truth(space, (predicate, left, right)),
            (Op::Call(_), _) => self.call(space, inst),
            _ => None,
        }
    }

    fn call(&mut self, space: &mut Space, inst: Inst) -> Option<Linear> {
        let (module, arguments) = (self.module, self.body.arguments(inst));
        let callee = module.called_function(self.body, inst).filter(|&callee| !module.is_defined(callee))?;
        let (name, signed): (&[u8], _) = match module.intrinsic(callee) {
            Some(kind @ (Intrinsic::SMin | Intrinsic::UMin)) => (b"min", kind == Intrinsic::SMin),
            Some(kind @ (Intrinsic::SMax | Intrinsic::UMax)) => (b"max", kind == Intrinsic::SMax),
            Some(Intrinsic::Expect) => return self.form(space, *arguments.first()?, None),
            Some(Intrinsic::ReduceAdd) => return self.sum_of_lanes(space, *arguments.first()?),
            Some(_) => return None,
            // The last letter of a mangled name is the type of the last parameter.
            None => {
                (mangle::base_name(module.global_name(callee))?, b"acsil".contains(module.global_name(callee).last()?))
            }
        };
        if !matches!(name, b"min" | b"max" | b"clamp" | b"mul24" | b"mad24") {
            return None;
        }
        let numbers =
            arguments.iter().map(|&argument| self.number(space, argument, signed)).collect::<Option<Vec<_>>>()?;
        let fits_24_bits = |number: &Linear| space.bounds(number).0 >= 0 && space.bounds(number).1 < 1 << 23;
        match (name, &numbers[..]) {
            (b"min" | b"max", [left, right]) => Some(extreme(space, name == b"max", left, right)),
            (b"clamp", [value, least, most]) => {
                let raised = extreme(space, true, value, least);
                Some(extreme(space, false, &raised, most))
            }
            (b"mul24" | b"mad24", [left, right, rest @ ..]) if fits_24_bits(left) && fits_24_bits(right) => {
                let (other, factor) = right
                    .as_constant()
                    .map(|factor| (left, factor))
                    .or(left.as_constant().map(|factor| (right, factor)))?;
                Some(rest.iter().fold(other.clone() * factor, |sum, addend| sum + addend))
            }
            _ => None,
        }
    }

    pub(super) fn select(
        &mut self,
        space: &mut Space,
        condition: Value,
        choices: [Value; 2],
        base: Option<Param>,
    ) -> Option<Linear> {
        let truth = self.number(space, condition, false)?;
        if let Some(truth) = truth.as_constant() {
            return self.form(space, choices[usize::from(truth == 0)], base);
        }
        let compared = condition.as_inst().map(|inst| (self.body[inst].op, self.body.operands(inst)));
        if let Some((Op::ICmp(predicate), &[left, right])) = compared
            && !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne)
            && (choices == [left, right] || choices == [right, left])
            && base.is_none()
        {
            let is_max = predicate.accepts(std::cmp::Ordering::Greater) == (choices[0] == left);
            let (left, right) =
                (self.number(space, left, predicate.is_signed())?, self.number(space, right, predicate.is_signed())?);
            return Some(extreme(space, is_max, &left, &right));
        }
        let (yes, no) = (self.form(space, choices[0], base)?, self.form(space, choices[1], base)?);
        match (yes - &no).as_constant() {
            Some(gain) => Some(no + &scaled(space, truth, gain)?),
            None => self.one_of(space, &choices, base),
        }
    }

    /// A value that is one of `choices`.
    pub(super) fn one_of(&mut self, space: &mut Space, choices: &[Value], base: Option<Param>) -> Option<Linear> {
        let mut forms = Vec::new();
        for &choice in Some(choices).filter(|choices| choices.len() <= 16)? {
            let form = self.form(space, choice, base)?;
            let form = space.wrapped(&form, self.width(choice)?, true);
            forms.extend((!forms.contains(&form)).then_some(form));
        }
        if forms.len() <= 1 {
            return forms.pop();
        }
        let bounds = hull(forms.iter().map(|form| space.bounds(form)));
        Some(among(space, "either", bounds, &forms))
    }
}

/// The result of an operation on integers of `width` bits.
pub(super) fn binary(
    space: &mut Space,
    op: BinaryOp,
    flags: Flags,
    width: u32,
    [raw_left, raw_right]: [Linear; 2],
) -> Option<Linear> {
    use BinaryOp::{AShr, Add, And, LShr, Mul, Or, SDiv, SRem, Shl, Sub, UDiv, URem, Xor};
    if matches!(op, Add | Sub) || (op == Or && flags.contains(Flags::DISJOINT)) {
        return Some(if op == Sub { raw_left - &raw_right } else { raw_left + &raw_right });
    }
    let signed = matches!(op, AShr | SDiv | SRem | Mul);
    let (left, right) = (space.wrapped(&raw_left, width, signed), space.wrapped(&raw_right, width, signed));
    let shift = right.as_constant().filter(|amount| (0..width.into()).contains(amount)).map(|amount| 1 << amount);
    let divisor = right.as_constant().filter(|&divisor| divisor > 0 && space.bounds(&left).0 >= 0);
    match op {
        Mul => match (left.as_constant(), right.as_constant()) {
            (Some(factor), _) => scaled(space, raw_right, factor),
            (_, Some(factor)) => scaled(space, raw_left, factor),
            _ => product(space, left, right),
        },
        Shl => scaled(space, raw_left.clone(), shift?).or_else(|| {
            let kept = space.wrapped(&raw_left, width - shift?.ilog2(), false);
            scaled(space, kept, shift?)
        }),
        LShr | AShr if shift.is_some() => Some(space.divide(&left, shift?).0),
        UDiv | SDiv if divisor.is_some() => Some(space.divide(&left, divisor?).0),
        URem | SRem if divisor.is_some() => Some(space.divide(&left, divisor?).1),
        LShr | UDiv => Some(rough(space, "/", (0, space.bounds(&left).1), [left, right])),
        URem => Some(rough(space, "%", (0, space.bounds(&left).1.min(space.bounds(&right).1 - 1)), [left, right])),
        SRem => {
            let limit = space.bounds(&right).0.abs().max(space.bounds(&right).1.abs()) - 1;
            Some(rough(space, "%", (space.bounds(&left).0.clamp(-limit.max(0), 0), limit), [left, right]))
        }
        And => Some(and(space, left, right)),
        Or | Xor => Some(or_or_xor(space, op, left, right)),
        _ => None,
    }
}

fn hull(bounds: impl Iterator<Item = (i128, i128)>) -> (i128, i128) {
    bounds.fold((i128::MAX, i128::MIN), |all, one| (all.0.min(one.0), all.1.max(one.1)))
}

fn rough(space: &mut Space, name: &'static str, bounds: (i128, i128), operands: impl Into<Vec<Linear>>) -> Linear {
    space.fresh(Meaning::Operation(name, operands.into()), Varies::Freely, bounds)
}

/// A new value that is one of `forms`, and so is as near to each as the others are.
fn among(space: &mut Space, name: &'static str, bounds: (i128, i128), forms: &[Linear]) -> Linear {
    let chosen = rough(space, name, bounds, forms);
    for near in forms.iter().filter(|form| form.as_constant().is_none()).take(2) {
        let (mut least, mut most) = hull(forms.iter().map(|form| space.bounds(&(form.clone() - near))));
        match name {
            "max" => least = 0,
            "min" => most = 0,
            _ => {}
        }
        space.constrain(&chosen, chosen.clone() - near - least);
        space.constrain(&chosen, near.clone() - &chosen + most);
    }
    chosen
}

fn extreme(space: &mut Space, is_max: bool, left: &Linear, right: &Linear) -> Linear {
    let (least, most) = space.bounds(&(left.clone() - right));
    if least >= 0 || most <= 0 {
        return if (least >= 0) == is_max { left } else { right }.clone();
    }
    let (own, other, pick) = (space.bounds(left), space.bounds(right), if is_max { i128::max } else { i128::min });
    among(
        space,
        if is_max { "max" } else { "min" },
        (pick(own.0, other.0), pick(own.1, other.1)),
        &[left.clone(), right.clone()],
    )
}

fn product(space: &mut Space, left: Linear, right: Linear) -> Option<Linear> {
    let (own, other) = (space.bounds(&left), space.bounds(&right));
    let corners =
        [(own.0, other.0), (own.0, other.1), (own.1, other.0), (own.1, other.1)].map(|corner| corner.0 * corner.1);
    let bounds = hull(corners.into_iter().map(|corner| (corner, corner)));
    (bounds.0 > -(1 << 64) && bounds.1 < 1 << 64).then(|| rough(space, "*", bounds, [left, right]))
}

fn is_one_run(mask: i128) -> bool {
    (mask + (mask & -mask)).count_ones() == 1
}

/// Of two numbers that are not negative.
fn and(space: &mut Space, left: Linear, right: Linear) -> Linear {
    let (value, mask) = if left.as_constant().is_some() { (right, left) } else { (left, right) };
    match (value.as_constant(), mask.as_constant()) {
        (Some(value), Some(mask)) => Linear::constant(value & mask),
        (_, Some(0)) => mask,
        // One run of ones keeps what lies between two remainders.
        (_, Some(mask)) if is_one_run(mask) => {
            let (lowest, beyond) = (mask & -mask, mask + (mask & -mask));
            let kept = space.divide(&value, beyond).1;
            space.divide(&kept, lowest).0 * lowest
        }
        _ => rough(space, "&", (0, space.bounds(&value).1.min(space.bounds(&mask).1)), [value, mask]),
    }
}

/// Of two numbers that are not negative. The smaller changes only the low bits of the larger.
fn or_or_xor(space: &mut Space, op: BinaryOp, left: Linear, right: Linear) -> Linear {
    if let (Some(left), Some(right)) = (left.as_constant(), right.as_constant()) {
        return Linear::constant(if op == BinaryOp::Or { left | right } else { left ^ right });
    }
    let (left, right) = if left.as_constant().is_some() { (right, left) } else { (left, right) };
    if right.as_constant().is_some_and(is_one_run) {
        let shared = and(space, left.clone(), right.clone());
        return left + &right - &(shared * if op == BinaryOp::Or { 1 } else { 2 });
    }
    let (large, small) = if space.bounds(&left).1 < space.bounds(&right).1 { (right, left) } else { (left, right) };
    let block = (space.bounds(&small).1 as u128 + 1).next_power_of_two() as i128;
    let (high, low) = space.divide(&large, block);
    let share_no_bit = |coarse: &Linear, fine: &Linear| {
        coarse.divisor() == 0 || space.bounds(fine).1 < coarse.divisor() & -coarse.divisor()
    };
    let low = if share_no_bit(&low, &small) || share_no_bit(&small, &low) {
        low + &small
    } else {
        rough(space, if op == BinaryOp::Or { "|" } else { "^" }, (0, block - 1), [low, small])
    };
    high * block + &low
}
