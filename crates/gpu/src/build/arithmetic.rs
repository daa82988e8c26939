//! Operations on values: arithmetic, comparisons, conversions and calls.

use sinter_ir::{BinaryOp, CastOp, FloatPredicate, Func, IntPredicate, Op, Type, Value};

use super::{Expr, KernelBuilder, Misuse};

impl KernelBuilder<'_> {
    /// The sum of two integers, which wraps, or of two floats. Like all arithmetic here, it takes vectors too.
    pub fn add(&mut self, left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
        self.either(BinaryOp::Add, BinaryOp::FAdd, left.into(), right.into())
    }

    /// The difference of two integers, which wraps, or of two floats.
    pub fn sub(&mut self, left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
        self.either(BinaryOp::Sub, BinaryOp::FSub, left.into(), right.into())
    }

    /// The product of two integers, which wraps, or of two floats.
    pub fn mul(&mut self, left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
        self.either(BinaryOp::Mul, BinaryOp::FMul, left.into(), right.into())
    }

    /// Any operation on two values of one type, such as a division or shift.
    pub fn binary(&mut self, op: BinaryOp, left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
        self.compute(|k| {
            let [left, right] = k.numbers(op.keyword(), op.is_float(), left.into(), right.into())?;
            Ok(k.build().binary(op, left, right))
        })
    }

    /// A float with the other sign.
    pub fn fneg(&mut self, value: Expr) -> Expr {
        self.compute(|k| {
            let [value, _] = k.numbers("fneg", true, value, value)?;
            let ty = k.ty(value);
            Ok(k.build().inst(Op::FNeg, ty, &[value]).into())
        })
    }

    /// Compares two integers, and gives an `i1`.
    pub fn icmp(&mut self, predicate: IntPredicate, left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
        self.compute(|k| {
            let [left, right] = k.numbers("icmp", false, left.into(), right.into())?;
            Ok(k.build().icmp(predicate, left, right))
        })
    }

    /// Compares two floats, and gives an `i1`.
    pub fn fcmp(&mut self, predicate: FloatPredicate, left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
        self.compute(|k| {
            let [left, right] = k.numbers("fcmp", true, left.into(), right.into())?;
            Ok(k.build().fcmp(predicate, left, right))
        })
    }

    /// `yes` where `condition` holds, and `no` elsewhere.
    pub fn select(&mut self, condition: Expr, yes: impl Into<Expr>, no: impl Into<Expr>) -> Expr {
        self.compute(|k| {
            let choices = k.alike("select", &[yes.into(), no.into()])?;
            let for_each_lane = k.typed("select", condition, k.module.shaped_like(k.ty(choices[0]), Type::I1));
            let condition = for_each_lane.or_else(|_| k.typed("select", condition, Type::I1))?;
            Ok(k.build().select(condition, choices[0], choices[1]))
        })
    }

    /// Converts `value` to `ty`. One that has that type already stays as it is.
    pub fn cast(&mut self, op: CastOp, value: Expr, ty: Type) -> Expr {
        self.compute(|k| {
            let value = k.value(op.keyword(), value)?;
            let fits = k.ty(value) == ty || k.module.is_valid_cast(op, k.ty(value), ty);
            k.expect(op.keyword(), value, fits, || format!("a value that it can make {} of", k.spell(ty)))?;
            Ok(k.build().cast(op, value, ty))
        })
    }

    /// Calls a function of the module that is no kernel.
    pub fn call(&mut self, func: Func, arguments: &[Expr]) -> Expr {
        self.compute(|k| {
            let params = &k.module.signature(func).params;
            if k.target.is_kernel(k.module, func) {
                return Err(Misuse::operand("call", "a function that is no kernel", k.module.speller().global(func)));
            } else if params.len() != arguments.len() {
                return Err(Misuse::operand("call", format!("{} arguments", params.len()), arguments.len()));
            }
            let values = arguments.iter().zip(params).map(|(&argument, &ty)| k.typed("call", argument, ty));
            let values = values.collect::<Result<Vec<_>, _>>()?;
            Ok(k.build().call(func, &values).into())
        })
    }

    fn either(&mut self, on_integers: BinaryOp, on_floats: BinaryOp, left: Expr, right: Expr) -> Expr {
        let is_float = self.type_of(left).or(self.type_of(right)).is_some_and(|ty| self.holds_floats(ty));
        self.binary(if is_float { on_floats } else { on_integers }, left, right)
    }

    pub(super) fn holds_floats(&self, ty: Type) -> bool {
        self.module.float_kind(self.module.scalar_type(ty)).is_some()
    }

    fn numbers(&self, operation: &'static str, floats: bool, left: Expr, right: Expr) -> Result<[Value; 2], Misuse> {
        let values = self.alike(operation, &[left, right])?;
        let ty = self.ty(values[0]);
        let fits =
            if floats { self.holds_floats(ty) } else { self.module.int_width(self.module.scalar_type(ty)).is_some() };
        self.expect(operation, values[0], fits, || if floats { "floats" } else { "integers" })?;
        Ok([values[0], values[1]])
    }
}
