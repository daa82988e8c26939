//! Instructions that become several of the IR's. As calls, they would need a library that no OpenCL driver has.

use rspirv::spirv::Op as Spv;
use sinter_ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Op, Type, Value};

use super::error::{Result, needed, unsupported};
use super::scope::Scope;
use super::stream::Operands;

impl Scope<'_, '_> {
    /// The remainder that takes the sign of the divisor.
    pub(super) fn modulus(&mut self, ty: Type, is_int: bool, operands: Operands<'_>) -> Result<Value> {
        let [dividend, divisor] = self.exactly(operands)?;
        let (build, zero) = (&mut self.build, self.module.const_zero(ty));
        let remainder = build.binary(if is_int { BinaryOp::SRem } else { BinaryOp::FRem }, dividend, divisor);
        let mut compare =
            |value, int, float| if is_int { build.icmp(int, value, zero) } else { build.fcmp(float, value, zero) };
        let [first, second] = [remainder, divisor].map(|value| compare(value, IntPredicate::Slt, FloatPredicate::Olt));
        let is_inexact = compare(remainder, IntPredicate::Ne, FloatPredicate::One);
        let signs_differ = build.binary(BinaryOp::Xor, first, second);
        let wraps = build.binary(BinaryOp::And, signs_differ, is_inexact);
        let wrapped = build.binary(if is_int { BinaryOp::Add } else { BinaryOp::FAdd }, remainder, divisor);
        Ok(build.select(wraps, wrapped, remainder))
    }

    pub(super) fn pointer_difference(&mut self, ty: Type, mut operands: Operands<'_>) -> Result<Value> {
        let (first, second) = (self.typed(operands.word()?)?, self.value(&mut operands)?);
        let (module, stride) = (self.module, self.module.alloc_size(self.pointee(first)?).unwrap_or(1));
        let address = module.int_type(module.data_layout().pointer_bits(0));
        let [first, second] =
            [first.value, second].map(|pointer| self.add(Op::Cast(CastOp::PtrToInt), address, &[pointer]));
        let bytes = self.build.binary(BinaryOp::Sub, first, second);
        let count = self.build.binary(BinaryOp::SDiv, bytes, self.build.int(address, stride as i64));
        Ok(self.convert(Spv::SConvert, count, ty))
    }

    /// `OpIAddCarry` and its kin, which give the low and the high half of a result that is twice as wide.
    pub(super) fn in_two_halves(&mut self, op: Spv, pair: Type, operands: Operands<'_>) -> Result<Value> {
        let (module, [a, b]) = (self.module, self.exactly(operands)?);
        let ty = self.build.type_of(a);
        let width = module.int_width(module.scalar_type(ty));
        let is_pair = module.struct_body(pair).is_some_and(|body| *body.fields == [ty; 2]);
        let width = needed(width.filter(|_| is_pair && self.build.type_of(b) == ty), "its types do not fit")?;
        let build = &mut self.build;
        let (low, high) = match op {
            Spv::IAddCarry => {
                let sum = build.binary(BinaryOp::Add, a, b);
                let carries = build.icmp(IntPredicate::Ult, sum, a);
                (sum, build.cast(CastOp::ZExt, carries, ty))
            }
            Spv::ISubBorrow => {
                let borrows = build.icmp(IntPredicate::Ult, a, b);
                (build.binary(BinaryOp::Sub, a, b), build.cast(CastOp::ZExt, borrows, ty))
            }
            _ => {
                let extend = if op == Spv::SMulExtended { CastOp::SExt } else { CastOp::ZExt };
                let wide = module.shaped_like(ty, module.int_type(2 * width));
                let [a, b] = [a, b].map(|factor| build.cast(extend, factor, wide));
                let product = build.binary(BinaryOp::Mul, a, b);
                let high = build.binary(BinaryOp::LShr, product, build.int(wide, width.into()));
                (build.cast(CastOp::Trunc, product, ty), build.cast(CastOp::Trunc, high, ty))
            }
        };
        let first = build.insert_value(module.poison(pair), low, &[0]);
        Ok(build.insert_value(first, high, &[1]))
    }

    /// `OpCopyLogical`, between types that differ only in the names of their structs.
    pub(super) fn copy_as(&mut self, value: Value, ty: Type) -> Result<Value> {
        let (module, from) = (self.module, self.build.type_of(value));
        if from == ty {
            return Ok(value);
        }
        let is_alike = module.is_aggregate(ty)
            && module.is_aggregate(from)
            && module.member_count(from) == module.member_count(ty);
        let count = needed(module.member_count(ty).filter(|_| is_alike), "its types do not match")?;
        self.file.spend(count as usize)?;
        let mut copy = module.poison(ty).into();
        for index in 0..count as u32 {
            let member = self.build.extract_value(value, &[index]);
            let member =
                self.copy_as(member, needed(module.member_type(ty, index.into()), "its types do not match")?)?;
            copy = self.build.insert_value(copy, member, &[index]);
        }
        Ok(copy)
    }

    /// An `OpBitcast` between a pointer and a vector of integers.
    pub(super) fn bitcast_address(&mut self, value: Value, to: Type) -> Value {
        let address = self.module.int_type(self.module.data_layout().pointer_bits(0));
        let (first, second) = if self.module.is_pointer(to) {
            (CastOp::Bitcast, CastOp::IntToPtr)
        } else {
            (CastOp::PtrToInt, CastOp::Bitcast)
        };
        let number = self.build.cast(first, value, address);
        self.build.cast(second, number, to)
    }

    /// Calls an intrinsic whose `N` operands have the float type of its result.
    pub(super) fn float_intrinsic<const N: usize>(
        &mut self,
        name: &str,
        ty: Type,
        operands: Operands<'_>,
    ) -> Result<Value> {
        let (module, operands) = (self.module, self.exactly::<N>(operands)?);
        let kind = module.float_kind(module.scalar_type(ty));
        let fits = operands.iter().all(|&operand| self.build.type_of(operand) == ty);
        let bits = needed(kind.filter(|_| fits), "its types do not fit")?.bits();
        let lanes = module.member_count(ty).map(|len| format!("v{len}")).unwrap_or_default();
        let attrs = self.returning(sinter_ir::MemoryEffects::NONE);
        let symbol = format!("llvm.{name}.{lanes}f{bits}");
        let Some(callee) = self.declare_with(&symbol, sinter_ir::CallingConv::C, ty, &operands, attrs) else {
            return unsupported(format!("a file with a global of its own that is called `{symbol}`"));
        };
        Ok(self.build.call(callee, &operands).into())
    }
}
