//! Statements that compute a value from others.
//!
//! Nothing here lets the bits of a NaN be seen, or chooses between the two zeros, since LLVM leaves both open.

use sinter_ir::{BinaryOp, FloatPredicate, IntPredicate};

use super::function::{Function, Need, Value};
use crate::recipe::Choices;
use crate::types::{Ty, list};

impl Function<'_> {
    /// One of `words` that the dialect has, now and then.
    fn promise(&self, choices: &mut Choices<'_>, words: &[(&'static str, u8)]) -> &'static str {
        let (is_made, (word, since)) = (choices.one_in(4), choices.pick(words));
        if is_made && self.unit.dialect.version >= since { word } else { "" }
    }

    pub(super) fn binary(&mut self, choices: &mut Choices<'_>) {
        use BinaryOp::*;
        let mut left = self.any(choices, Need::Any);
        let ty = left.ty.clone();
        let op = choices.pick(match ty.width() {
            _ if ty.is_float() => &[FAdd, FSub, FMul, FDiv, FRem],
            1 => &[And, Or, Xor, Add, Sub, Mul],
            _ => &[Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr, UDiv, SDiv, URem, SRem, Add, Sub, And],
        });
        let mut right = self.operand(choices, &ty, if op.can_trap() { Need::Safe } else { Need::Any });
        let flag = match op {
            Add | Sub | Mul | Shl => self.promise(choices, &[(" nsw", 0), (" nuw", 0), (" nuw nsw", 0)]),
            UDiv | SDiv | LShr | AShr => self.promise(choices, &[(" exact", 0)]),
            Or => self.promise(choices, &[(" disjoint", 18)]),
            _ if op.is_float() => self.promise(choices, &[(" nnan", 0), (" ninf", 0)]),
            _ => "",
        };
        let mut may_be_poison = !flag.is_empty() || left.may_be_poison || right.may_be_poison;
        let is_constant = !right.text.starts_with('%');
        match op {
            _ if op.can_trap() && is_constant => right.text = ty.splat(choices.pick(&[1, 2, 3, 8, 10, !1, !6])),
            _ if op.can_trap() => {
                let small = self.step(format!("and {right}, {}", ty.splat(31)), ty.clone(), false);
                right = self.step(format!("add {small}, {}", ty.splat(1)), ty.clone(), false);
            }
            Shl | LShr | AShr if is_constant => right.text = ty.splat(choices.below(ty.width() as usize) as u64),
            Shl | LShr | AShr if choices.one_in(4) => may_be_poison = true,
            Shl | LShr | AShr => {
                let mask = ty.splat((1 << ty.width().ilog2()) - 1);
                right = self.step(format!("and {right}, {mask}"), ty.clone(), right.may_be_poison);
            }
            _ if choices.one_in(4) => std::mem::swap(&mut left, &mut right),
            _ => {}
        }
        self.define(format!("{op}{flag} {left}, {}", right.text), ty, may_be_poison);
    }

    fn comparison(&mut self, choices: &mut Choices<'_>, left: Value, need: Need) -> Value {
        let right = self.operand(choices, &left.ty, need);
        let (test, flag) = match need {
            _ if left.ty.is_float() => (format!("fcmp {}", choices.pick(FloatPredicate::ALL)), ""),
            Need::Safe => (format!("icmp {}", choices.pick(IntPredicate::ALL)), ""),
            Need::Any => {
                let flag = self.promise(choices, &[(" samesign", 20)]);
                (format!("icmp{flag} {}", choices.pick(IntPredicate::ALL)), flag)
            }
        };
        let may_be_poison = !flag.is_empty() || left.may_be_poison || right.may_be_poison;
        self.step(format!("{test} {left}, {}", right.text), left.ty.with_scalar(Ty::I1), may_be_poison)
    }

    pub(super) fn compare(&mut self, choices: &mut Choices<'_>) {
        let left = self.any(choices, Need::Any);
        let result = self.comparison(choices, left, Need::Any);
        self.values.push((result, false));
    }

    /// An `i1`.
    pub(super) fn condition(&mut self, choices: &mut Choices<'_>, need: Need) -> Value {
        if choices.one_in(4) {
            return self.operand(choices, &Ty::I1, need);
        }
        let left = self.any(choices, need);
        let result = self.comparison(choices, left, need);
        self.convert(result, &Ty::I1, false)
    }

    pub(super) fn select(&mut self, choices: &mut Choices<'_>) {
        let if_true = self.any(choices, Need::Any);
        let if_false = self.operand(choices, &if_true.ty, Need::Any);
        let condition = match choices.one_in(3) {
            true => self.comparison(choices, if_true.clone(), Need::Any),
            false => self.condition(choices, Need::Any),
        };
        let may_be_poison = [&condition, &if_true, &if_false].iter().any(|value| value.may_be_poison);
        self.define(format!("select {condition}, {if_true}, {if_false}"), if_true.ty, may_be_poison);
    }

    pub(super) fn cast(&mut self, choices: &mut Choices<'_>) {
        let (value, to) = (self.any(choices, Need::Any), Ty::number(choices));
        let (from, poison) = (value.ty.clone(), value.may_be_poison);
        let size = |ty: &Ty| ty.width() * ty.lanes().unwrap_or(1);
        let (op, flag) = match (from.is_float(), to.is_float()) {
            _ if from == to && poison => return self.values.push((value, false)),
            _ if from == to => return self.define(format!("freeze {value}"), to, false),
            (false, false) if size(&from) == size(&to) => ("bitcast", ""),
            _ if from.lanes() != to.lanes() => ("", ""),
            (true, false) if choices.one_in(2) => (choices.pick(&["fptosi", "fptoui"]), ""),
            (false, false) if to.width() < from.width() => {
                ("trunc", self.promise(choices, &[(" nuw", 19), (" nsw", 19)]))
            }
            (false, false) if choices.one_in(2) => ("zext", self.promise(choices, &[(" nneg", 18)])),
            _ => ("", ""),
        };
        if op.is_empty() {
            let converted = self.convert(value, &to, choices.one_in(2));
            return self.values.push((converted, false));
        }
        self.define(format!("{op}{flag} {value} to {to}"), to, poison || !flag.is_empty() || from.is_float());
    }

    pub(super) fn intrinsic(&mut self, choices: &mut Choices<'_>) {
        const OF_FLOATS: &[(&str, usize)] =
            &[("fabs", 1), ("sqrt", 1), ("floor", 1), ("ceil", 1), ("trunc", 1), ("rint", 1), ("round", 1), ("fma", 3)];
        const OF_INTS: &[(&str, usize)] = &[
            ("smin", 2),
            ("smax", 2),
            ("umin", 2),
            ("umax", 2),
            ("abs", 1),
            ("ctpop", 1),
            ("ctlz", 1),
            ("cttz", 1),
            ("bitreverse", 1),
            ("fshl", 3),
            ("fshr", 3),
            ("sadd.sat", 2),
            ("uadd.sat", 2),
            ("ssub.sat", 2),
            ("usub.sat", 2),
            ("sadd.with.overflow", 2),
            ("usub.with.overflow", 2),
            ("smul.with.overflow", 2),
            ("umul.with.overflow", 2),
        ];
        let first = self.any(choices, Need::Any);
        let ty = first.ty.clone();
        let (name, count) = choices.pick(if ty.is_float() { OF_FLOATS } else { OF_INTS });
        let mut arguments = vec![first];
        (1..count).for_each(|_| arguments.push(self.operand(choices, &ty, Need::Any)));
        if matches!(name, "abs" | "ctlz" | "cttz") {
            let may_be_poison = choices.one_in(3);
            arguments.push(Value { text: may_be_poison.to_string(), ty: Ty::I1, may_be_poison });
        }
        let poison = arguments.iter().any(|argument| argument.may_be_poison);
        let fields = vec![ty.clone(), ty.with_scalar(Ty::I1)];
        let result = if name.ends_with("overflow") { Ty::Struct(fields.clone(), false) } else { ty.clone() };
        let call =
            self.intrinsic_call(&result.to_string(), &format!("{name}.{}", ty.suffix()), &Vec::from_iter(&arguments));
        if result == ty {
            return self.define(call, ty, poison);
        }
        let pair = self.step(call, result, poison);
        for (index, field) in fields.into_iter().enumerate() {
            self.define(format!("extractvalue {pair}, {index}"), field, poison);
        }
    }

    /// Takes vectors and structs apart and puts them together.
    pub(super) fn rearrange(&mut self, choices: &mut Choices<'_>) {
        let value = self.any(choices, Need::Any);
        let (ty, scalar) = (value.ty.clone(), value.ty.scalar().clone());
        let Some(len) = ty.lanes() else {
            if ty.is_float() && choices.one_in(2) {
                return self.define(format!("fneg {value}"), ty, value.may_be_poison);
            }
            let other = self.any(choices, Need::Any);
            let pair = Ty::Struct(vec![ty, other.ty.clone()], false);
            let half = self.step(format!("insertvalue {pair} undef, {value}, 0"), pair.clone(), true);
            let whole = self.step(format!("insertvalue {half}, {other}, 1"), pair, true);
            let (index, field) = choices.pick(&[(0, value), (1, other)]);
            return self.define(format!("extractvalue {whole}, {index}"), field.ty, field.may_be_poison);
        };
        let (kind, lane) = (choices.below(4), self.index(choices, len));
        match kind {
            0 => self.define(format!("extractelement {value}, {lane}"), scalar, value.may_be_poison),
            1 => {
                let new = self.operand(choices, &scalar, Need::Any);
                self.define(
                    format!("insertelement {value}, {new}, {lane}"),
                    ty,
                    value.may_be_poison || new.may_be_poison,
                );
            }
            2 if !ty.is_float() => {
                let name = format!("vector.reduce.{}.{}", choices.pick(&["add", "xor", "umax", "smin"]), ty.suffix());
                let call = self.intrinsic_call(&scalar.to_string(), &name, &[&value]);
                self.define(call, scalar, value.may_be_poison);
            }
            _ => {
                let other = self.operand(choices, &ty, Need::Any);
                let mask = list((0..len).map(|_| format!("i32 {}", choices.below(2 * len as usize))));
                let poison = value.may_be_poison || other.may_be_poison;
                self.define(format!("shufflevector {value}, {other}, <{len} x i32> <{mask}>"), ty, poison);
            }
        }
    }

    /// An `i32` below `len`, which is a power of two.
    pub(super) fn index(&mut self, choices: &mut Choices<'_>, len: u32) -> Value {
        if !choices.one_in(3) {
            return Value::safe(choices.below(len as usize).to_string(), Ty::I32);
        }
        let value = self.operand(choices, &Ty::I32, Need::Safe);
        self.step(format!("and {value}, {}", len - 1), Ty::I32, false)
    }

    /// Leaves work for an optimiser: an instruction that is there twice, or a value that nothing needs.
    pub(super) fn repeat_or_drop(&mut self, choices: &mut Choices<'_>) {
        let is_number = |(_, value): &(String, Value)| value.ty.width() > 0;
        match self.last.take().filter(is_number).filter(|_| !choices.one_in(3)) {
            Some((instruction, value)) => self.define(instruction, value.ty, value.may_be_poison),
            None => drop(self.any(choices, Need::Any)),
        }
    }
}
