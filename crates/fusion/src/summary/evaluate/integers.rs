//! Integer instructions as affine expressions. `None` means that the value cannot be expressed.

use sinter_affine::{AffineExpr, IntegerSet, Interval, gcd};
use sinter_gpu::Signedness::{self, Signed, Unsigned};
use sinter_gpu::{Axis, IntegerFunction, Library, QuerySite};
use sinter_ir::{BinaryOp, Block, CastOp, Const, Handle, Inst, Intrinsic, Op, Type, Value, ValueKind};

use super::{Evaluator, Part, scaled, wrapped};
use crate::bake::decode;
use crate::ids::{InputId, InputSet};
use crate::space::Role;
use crate::summary::Known;

/// A mask with more runs of ones than this is not taken apart.
const MOST_RUNS: usize = 3;

impl Evaluator<'_> {
    pub(super) fn integer(&mut self, value: Value, part: Part) -> Option<AffineExpr> {
        let inst = match value.kind() {
            ValueKind::Const(constant) => return self.constant(constant, part),
            ValueKind::Param(param) => return self.argument(InputId::new(param.index()), 0, self.body[param].ty, part),
            ValueKind::Inst(inst) => inst,
            _ => return None,
        };
        let (at, ty) = (self.body.block_of(inst), self.body[inst].ty);
        if let Some(site) = self.kernel.queries.get(&inst) {
            return self.query(site, part);
        }
        match (self.body[inst].op, self.body.operands(inst)) {
            (Op::Phi, _) => self.phi(inst, part)?,
            (Op::Select, _) => self.select(inst, part)?,
            (Op::Binary(op), &[left, right]) => self.binary(op, [left, right], part, at),
            _ if sinter_opt::analysis::is_redefined(self.module, &self.body[inst]) => None,
            (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[source])
                if self.module.type_of(self.body, source) == Type::I1 =>
            {
                let one = AffineExpr::constant(if op == CastOp::ZExt { 1 } else { -1 });
                Some(AffineExpr::select(&self.truth(source, at), &one, &AffineExpr::default()))
            }
            (Op::Cast(CastOp::ZExt), &[source]) => self.number(source, part, at, Unsigned),
            (Op::Cast(CastOp::SExt), &[source]) => self.number(source, part, at, Signed),
            (Op::Cast(CastOp::Trunc) | Op::Freeze, &[source]) => self.expr(source, part, at),
            (Op::ExtractElement, &[vector, lane]) => self.expr(vector, Part::Lane(self.module.as_u64(lane)?), at),
            (Op::InsertElement, &[vector, element, lane]) => match part == Part::Lane(self.module.as_u64(lane)?) {
                true => self.expr(element, Part::Whole, at),
                false => self.expr(vector, part, at),
            },
            (Op::ShuffleVector, &[first, second, mask]) => {
                let lane = u64::try_from(self.constant(mask.as_const()?, part)?.offset()).ok()?;
                match lane.checked_sub(self.module.member_count(self.module.type_of(self.body, first))?) {
                    Some(lane) => self.expr(second, Part::Lane(lane), at),
                    None => self.expr(first, Part::Lane(lane), at),
                }
            }
            (Op::Load(_) | Op::ExtractValue(_), _) => {
                let mut inputs = self.kernel.inputs();
                let field =
                    inputs.find_map(|(id, input)| Some((id, input.fields.iter().find(|field| field.inst == inst)?)));
                match field {
                    Some((input, field)) => self.argument(input, field.offset, ty, part),
                    None => self.checked_result(inst, 0).map(|checked| checked.exact),
                }
            }
            (Op::Call(_), _) => self.call(inst, part),
            _ => None,
        }
    }

    fn constant(&self, constant: Const, part: Part) -> Option<AffineExpr> {
        let constant = if let Part::Lane(lane) = part { self.module.const_member(constant, lane)? } else { constant };
        self.module.as_int(constant)?.to_i64().map(AffineExpr::constant)
    }

    fn argument(&mut self, input: InputId, offset: u64, ty: Type, part: Part) -> Option<AffineExpr> {
        let Known::Bytes(bytes) = &self.known[input.index()] else { return None };
        self.consulted |= InputSet::of(input);
        self.constant(decode(self.module, ty, bytes.get(usize::try_from(offset).ok()?..)?)?, part)
    }

    fn query(&mut self, site: &QuerySite, part: Part) -> Option<AffineExpr> {
        let axis = match (site.axis, part) {
            (Axis::Fixed(axis), Part::Whole) => axis,
            (Axis::Lanes(first), Part::Lane(lane)) => first + lane,
            (Axis::Chosen(axis), Part::Whole) => {
                self.number(axis, Part::Whole, self.body.block_of(site.inst), Unsigned)?.as_constant()? as u64
            }
            _ => return None,
        };
        Some(self.item.answer(site.query, axis, &self.range, self.grid))
    }

    fn binary(&mut self, op: BinaryOp, [left, right]: [Value; 2], part: Part, at: Block) -> Option<AffineExpr> {
        let width = self.width(left)?;
        let (first, second) = (self.expr(left, part, at)?, self.expr(right, part, at)?);
        let read = |expr: &AffineExpr, signedness| wrapped(expr.clone(), width, signedness);
        let power = || Some(1 << read(&second, Unsigned).as_constant().filter(|&shift| shift < width.into())?);
        let divisor = |signedness| read(&second, signedness).as_constant().filter(|&divisor| divisor > 0);
        match op {
            BinaryOp::Add => Some(first + second),
            BinaryOp::Sub => Some(first - second),
            BinaryOp::Mul => self.product(&read(&first, Signed), &read(&second, Signed), [&first, &second]),
            BinaryOp::Shl => scaled(&first, power()?),
            BinaryOp::LShr => Some(read(&first, Unsigned).floor_div(power()?)),
            BinaryOp::AShr => Some(read(&first, Signed).floor_div(power()?)),
            BinaryOp::UDiv | BinaryOp::URem => match (read(&first, Unsigned), divisor(Unsigned)) {
                (number, Some(divisor)) if op == BinaryOp::UDiv => Some(number.floor_div(divisor)),
                (number, Some(divisor)) => Some(number.modulo(divisor)),
                (number, None) if op == BinaryOp::UDiv => self.somewhere_in(Interval::new(0, number.bounds().most)),
                (_, None) => self.somewhere_in(Interval::new(0, (read(&second, Unsigned).bounds().most - 1).max(0))),
            },
            BinaryOp::SDiv | BinaryOp::SRem => {
                // These round towards zero, so a negative number is divided as its opposite.
                let (number, divisor) = (read(&first, Signed), divisor(Signed)?);
                let divide = |number: &AffineExpr| {
                    if op == BinaryOp::SDiv { number.floor_div(divisor) } else { number.modulo(divisor) }
                };
                Some(AffineExpr::select(
                    &IntegerSet::non_negative(number.clone()),
                    &divide(&number),
                    &-divide(&-&number),
                ))
            }
            BinaryOp::And => self.shared_bits(&first, &second, width),
            BinaryOp::Or => Some(&first + &second - self.shared_bits(&first, &second, width)?),
            BinaryOp::Xor => Some(&first + &second - self.shared_bits(&first, &second, width)? * 2),
            _ => None,
        }
    }

    /// The product of two numbers, or of what is `congruent` to them.
    fn product(&mut self, left: &AffineExpr, right: &AffineExpr, congruent: [&AffineExpr; 2]) -> Option<AffineExpr> {
        match (left.as_constant(), right.as_constant()) {
            (Some(factor), _) => scaled(congruent[1], factor),
            (_, Some(factor)) => scaled(congruent[0], factor),
            _ => {
                let (left, right) = (left.bounds(), right.bounds());
                let corners =
                    [left.least, left.most].map(|own| [own.checked_mul(right.least), own.checked_mul(right.most)]);
                let corners: Vec<i128> = corners.into_iter().flatten().collect::<Option<_>>()?;
                self.somewhere_in(Interval::new(*corners.iter().min()?, *corners.iter().max()?))
            }
        }
    }

    /// `first & second`
    fn shared_bits(&mut self, first: &AffineExpr, second: &AffineExpr, width: u32) -> Option<AffineExpr> {
        let read = |expr: &AffineExpr| wrapped(expr.clone(), width, Unsigned);
        for (number, mask) in [(first, second), (second, first)] {
            if let Some(masked) = read(mask).as_constant().and_then(|mask| masked(number, mask as u128, width)) {
                return Some(masked);
            }
            // One side lies wholly below the lowest bit that the other can have.
            let (low, unit) = (read(number).bounds(), gcd(mask.stride(), mask.offset()));
            if low.least >= 0 && low.most < 1 << unit.trailing_zeros().min(width) {
                return Some(AffineExpr::default());
            }
        }
        self.somewhere_in(Interval::new(0, read(first).bounds().most.min(read(second).bounds().most).max(0)))
    }

    fn call(&mut self, call: Inst, part: Part) -> Option<AffineExpr> {
        let (arguments, at) = (self.body.arguments(call), self.body.block_of(call));
        match self.module.called_intrinsic(self.body, call) {
            Some(Intrinsic::Expect) => return self.expr(arguments[0], part, at),
            Some(Intrinsic::ReduceAdd) => {
                let lanes = self
                    .module
                    .member_count(self.module.type_of(self.body, arguments[0]))
                    .filter(|&lanes| lanes <= 16)?;
                return (0..lanes).map(|lane| self.expr(arguments[0], Part::Lane(lane), at)).sum();
            }
            _ => {}
        }
        let Library::Integer(function, signedness) = Library::called_by(self.module, self.body, call)? else {
            return None;
        };
        let mut operand = |position: usize| {
            // OpenCL lets a vector be compared with one number.
            let argument = *arguments.get(position)?;
            let is_vector = self.module.member_count(self.module.type_of(self.body, argument)).is_some();
            self.number(argument, if is_vector { part } else { Part::Whole }, at, signedness)
        };
        let first = operand(0)?;
        Some(match function {
            IntegerFunction::Min => first.minimum(&operand(1)?),
            IntegerFunction::Max => first.maximum(&operand(1)?),
            IntegerFunction::Clamp => first.maximum(&operand(1)?).minimum(&operand(2)?),
            IntegerFunction::Abs => AffineExpr::select(&IntegerSet::non_negative(first.clone()), &first, &-&first),
            IntegerFunction::SubSat if signedness == Unsigned => (first - operand(1)?).maximum(&AffineExpr::default()),
            IntegerFunction::Mul24 | IntegerFunction::Mad24 => {
                let second = operand(1)?;
                let addend = if function == IntegerFunction::Mad24 { operand(2)? } else { AffineExpr::default() };
                // What becomes of more than 24 bits is up to the device.
                let fits = |factor: &AffineExpr| wrapped(factor.clone(), 24, signedness) == *factor;
                (fits(&first) && fits(&second)).then(|| self.product(&first, &second, [&first, &second]))?? + addend
            }
            _ => return None,
        })
    }

    /// The operation behind `inst`, if that extracts this `member` from the result of `llvm.*.with.overflow`.
    pub(super) fn checked_result(&mut self, inst: Inst, member: u32) -> Option<Checked> {
        let (Op::ExtractValue(path), &[call]) = (self.body[inst].op, self.body.operands(inst)) else { return None };
        let call = call.as_inst().filter(|_| self.module.indices(path) == [member])?;
        let (op, signedness) = match self.module.called_intrinsic(self.body, call)? {
            Intrinsic::SAddOverflow => (BinaryOp::Add, Signed),
            Intrinsic::UAddOverflow => (BinaryOp::Add, Unsigned),
            Intrinsic::SSubOverflow => (BinaryOp::Sub, Signed),
            Intrinsic::USubOverflow => (BinaryOp::Sub, Unsigned),
            Intrinsic::SMulOverflow => (BinaryOp::Mul, Signed),
            Intrinsic::UMulOverflow => (BinaryOp::Mul, Unsigned),
            _ => return None,
        };
        let (&[left, right], at) = (self.body.arguments(call), self.body.block_of(inst)) else { return None };
        let width = self.module.int_width(self.module.type_of(self.body, left))?;
        let (left, right) =
            (self.number(left, Part::Whole, at, signedness)?, self.number(right, Part::Whole, at, signedness)?);
        let exact = match op {
            BinaryOp::Add => left + right,
            BinaryOp::Sub => left - right,
            _ => self.product(&left, &right, [&left, &right])?,
        };
        Some(Checked { exact, width, signedness })
    }
}

/// Arithmetic that reports its overflow, as Rust's does.
pub(super) struct Checked {
    pub(super) exact: AffineExpr,
    width: u32,
    signedness: Signedness,
}

impl Checked {
    pub(super) fn overflows(&self) -> IntegerSet {
        let bias = if self.signedness == Signed { 1 << (self.width - 1) } else { 0 };
        !IntegerSet::in_range(&(&self.exact + bias), 1 << self.width)
    }
}

/// `number & mask`, as a sum with a term for each run of ones.
fn masked(number: &AffineExpr, mut mask: u128, width: u32) -> Option<AffineExpr> {
    let mut sum = AffineExpr::default();
    for _ in 0..MOST_RUNS {
        if mask == 0 {
            break;
        }
        let (start, length) = (mask.trailing_zeros(), (mask >> mask.trailing_zeros()).trailing_ones());
        let shifted = number.floor_div(1 << start);
        // Bits beyond the width do not matter, and neither does a mask that only narrows a guess.
        let is_open = start + length == width || (start + length >= 31 && number.mentions(&mut Role::Probe.test()));
        sum = sum + if is_open { shifted } else { shifted.modulo(1 << length) } * (1 << start);
        mask &= !0 << (start + length);
    }
    (mask == 0).then_some(sum)
}
