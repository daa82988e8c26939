//! Instructions with a result.

use rspirv::spirv::{Decoration, Op as Spv};
use sinter_ir::{AttrSet, BinaryOp, Call, CastOp, FloatPredicate, IntPredicate, Op, Type, Value};
use smallvec::SmallVec;

use super::constants::{gep_indices, scalar};
use super::error::{Result, ensure, needed, unsupported};
use super::scope::{Scope, Typed};
use super::stream::{Id, Instruction, Operands};
use crate::binary::counterparts::to_ir;
use crate::binary::forms::MAX_DEPTH;
use crate::binary::grammar::Builtin;
use crate::names::lanes;

type Values = SmallVec<[Value; 4]>;

impl Scope<'_, '_> {
    pub(super) fn typed(&mut self, id: Id) -> Result<Typed> {
        self.look_up(id)?.or_else(|deferred| self.materialize(deferred))
    }

    /// The value of the next operand.
    pub(super) fn value(&mut self, operands: &mut Operands<'_>) -> Result<Value> {
        Ok(self.typed(operands.word()?)?.value)
    }

    pub(super) fn values(&mut self, operands: Operands<'_>) -> Result<Values> {
        operands.0.iter().map(|&id| Ok(self.typed(id)?.value)).collect()
    }

    pub(super) fn exactly<const N: usize>(&mut self, operands: Operands<'_>) -> Result<[Value; N]> {
        needed(self.values(operands)?[..].try_into().ok(), "it has the wrong number of operands")
    }

    fn materialize(&mut self, inst: Instruction<'_>) -> Result<Typed> {
        // Far less than for a type, as each level takes much more of the stack.
        if self.depth >= MAX_DEPTH / 4 {
            return unsupported("a constant whose operations nest so deep");
        }
        let mut operands = inst.operands;
        self.file.spend(operands.0.len())?;
        let [ty, id] = operands.array()?;
        self.depth += 1;
        let value = match inst.op {
            Spv::ConstantSampler => self.sampler(operands)?,
            Spv::ConstantComposite | Spv::SpecConstantComposite => self.construct(self.file.sized(ty)?, operands)?,
            Spv::ConstantCompositeReplicateEXT | Spv::SpecConstantCompositeReplicateEXT => {
                self.compute(Spv::CompositeConstructReplicateEXT, [ty, id], operands)?
            }
            Spv::SpecConstantOp => {
                let op = needed(Spv::from_u32(operands.word()?), "a constant names no operation")?;
                ensure(op != Spv::FunctionCall && op != Spv::Load && op != Spv::Variable, "a constant has an effect")?;
                self.compute(op, [ty, id], operands)?
            }
            op => self.specialization(id, scalar(self.module, op, self.file.sized(ty)?, operands)?)?,
        };
        self.depth -= 1;
        ensure(self.build.type_of(value) == self.file.sized(ty)?, "a constant does not fit its type")?;
        Ok(Typed { value, ty })
    }

    pub(super) fn compute(&mut self, op: Spv, result: [Id; 2], mut operands: Operands<'_>) -> Result<Value> {
        use Spv::*;
        let (module, ty) = (self.module, self.file.ty(result[0])?);
        let decorated = self.file.annotations.of(result[1]);
        match op {
            // The IR's instructions have neither, so the name of a builtin says it.
            _ if decorated.has(Decoration::FPRoundingMode) || decorated.has(Decoration::SaturatedConversion) => {
                if op != ExtInst && Builtin::core(op).is_none() {
                    return unsupported(format!("a rounding mode or saturation on Op{op:?}"));
                }
                return self.builtin(op, Some(result), operands);
            }
            FunctionCall => return self.call(operands),
            _ if ty == Type::VOID => return self.builtin(op, Some(result), operands),
            _ => self.file.sized(result[0])?,
        };
        let is_int = module.int_width(module.scalar_type(ty)).is_some();
        Ok(match op {
            Undef => module.undef(ty).into(),
            Variable => self.variable(result, operands)?,
            Load => self.load(ty, operands)?,
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => {
                let base = self.typed(operands.word()?)?;
                let (source, given) = (self.pointee(base)?, self.values(operands)?);
                let (flags, mut indices) = gep_indices(module, op, source, given.into_iter())?;
                indices.insert(0, base.value);
                let gep = self.build.inst(Op::Gep(source), ty, &indices);
                self.build.body[gep].flags = flags;
                gep.into()
            }
            CopyObject | ExpectKHR => self.value(&mut operands)?,
            CopyLogical => {
                let [value] = self.exactly(operands)?;
                self.copy_as(value, ty)?
            }
            SizeOf if module.int_width(ty).is_some() => {
                let pointer = self.typed(operands.word()?)?;
                self.build.int(ty, module.alloc_size(self.pointee(pointer)?).unwrap_or(0) as i64)
            }
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => self.in_two_halves(op, ty, operands)?,
            FmaKHR => self.float_intrinsic::<3>("fma", ty, operands)?,
            ArithmeticFenceEXT => self.float_intrinsic::<1>("arithmetic.fence", ty, operands)?,
            Select => self.plain::<3>(Op::Select, ty, operands)?,
            FNegate => self.plain::<1>(Op::FNeg, ty, operands)?,
            LessOrGreater => self.plain::<2>(Op::FCmp(FloatPredicate::One), ty, operands)?,
            PtrEqual => self.plain::<2>(Op::ICmp(IntPredicate::Eq), ty, operands)?,
            PtrNotEqual => self.plain::<2>(Op::ICmp(IntPredicate::Ne), ty, operands)?,
            PtrDiff if is_int => self.pointer_difference(ty, operands)?,
            SNegate | Not | LogicalNot if is_int => {
                let [value] = self.exactly(operands)?;
                let (op, constant) = if op == SNegate { (BinaryOp::Sub, 0) } else { (BinaryOp::Xor, -1) };
                self.build.binary(op, self.build.int(ty, constant), value)
            }
            SMod | FMod if is_int == (op == SMod) => self.modulus(ty, is_int, operands)?,
            UConvert
            | SConvert
            | FConvert
            | Bitcast
            | PtrCastToGeneric
            | GenericCastToPtr
            | PtrCastToCrossWorkgroupALTERA
            | CrossWorkgroupCastToPtrALTERA => {
                let [value] = self.exactly(operands)?;
                self.convert(op, value, ty)
            }
            VectorTimesScalar => {
                let [vector, factor] = self.exactly(operands)?;
                let len = needed(lanes(self.module, ty), "its result is not a vector")?;
                let first = self.add(Op::InsertElement, ty, &[module.poison(ty).into(), factor, self.index(0)]);
                let splat = self.shuffle_of([first, module.poison(ty).into()], (0..len).map(|_| Some(0)))?;
                self.build.binary(BinaryOp::FMul, vector, splat)
            }
            VectorExtractDynamic => self.plain::<2>(Op::ExtractElement, ty, operands)?,
            VectorInsertDynamic => self.plain::<3>(Op::InsertElement, ty, operands)?,
            VectorShuffle => self.shuffle(operands)?,
            CompositeConstruct => self.construct(ty, operands)?,
            CompositeConstructReplicateEXT => {
                let count = usize::try_from(module.member_count(ty).unwrap_or(0)).unwrap_or(usize::MAX);
                self.file.spend(count)?;
                self.construct(ty, Operands(&vec![operands.word()?; count]))?
            }
            CompositeExtract => {
                let composite = self.value(&mut operands)?;
                self.extract(composite, operands.0)?
            }
            CompositeInsert => {
                let (member, composite) = (self.value(&mut operands)?, self.value(&mut operands)?);
                self.insert(composite, member, operands.0)?
            }
            _ => match to_ir(op) {
                Some(cast @ Op::Cast(_)) => self.plain::<1>(cast, ty, operands)?,
                Some(Op::Binary(shift @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr))) => {
                    let [value, distance] = self.exactly(operands)?;
                    let distance = self.convert(UConvert, distance, ty);
                    self.build.binary(shift, value, distance)
                }
                Some(op) => self.plain::<2>(op, ty, operands)?,
                None => self.builtin(op, Some(result), operands)?,
            },
        })
    }

    pub(super) fn add(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.build.inst(op, ty, operands).into()
    }

    /// An instruction whose operands are those of SPIR-V's.
    fn plain<const N: usize>(&mut self, op: Op, ty: Type, operands: Operands<'_>) -> Result<Value> {
        let operands: [Value; N] = self.exactly(operands)?;
        Ok(self.add(op, ty, &operands))
    }

    pub(super) fn index(&self, index: u32) -> Value {
        self.build.int(Type::I32, index.into())
    }

    fn call(&mut self, mut operands: Operands<'_>) -> Result<Value> {
        let module = self.module;
        let callee = self.value(&mut operands)?.as_global().and_then(|global| module.as_func(global));
        let (callee, arguments) = (needed(callee, "it calls no function")?, self.values(operands)?);
        ensure(arguments.len() == module.signature(callee).params.len(), "it has the wrong number of arguments")?;
        // How arguments are passed must be said on both sides.
        let function = module.function(callee);
        let attrs = module.with_function_attrs(function.attrs, AttrSet::EMPTY);
        Ok(self.build.call_as(Call::new(module[callee].value_type(), function.conv, attrs), callee, &arguments).into())
    }

    pub(super) fn convert(&mut self, op: Spv, value: Value, to: Type) -> Value {
        let (module, from) = (self.module, self.build.type_of(value));
        let bits = |ty| module.layout(ty).map(|layout| layout.bits());
        let op = match (op, module.is_pointer(from), module.is_pointer(to)) {
            (Spv::UConvert | Spv::SConvert, ..) if bits(from) > bits(to) => CastOp::Trunc,
            (Spv::UConvert, ..) => CastOp::ZExt,
            (Spv::SConvert, ..) => CastOp::SExt,
            (Spv::FConvert, ..) if bits(from) > bits(to) => CastOp::FpTrunc,
            (Spv::FConvert, ..) => CastOp::FpExt,
            (Spv::Bitcast, true, false) | (Spv::Bitcast, false, true)
                if lanes(module, from).or(lanes(module, to)).is_some() =>
            {
                return self.bitcast_address(value, to);
            }
            (Spv::Bitcast, true, false) => CastOp::PtrToInt,
            (Spv::Bitcast, false, true) => CastOp::IntToPtr,
            (Spv::Bitcast, ..) => CastOp::Bitcast,
            _ => CastOp::AddrSpaceCast,
        };
        self.build.cast(op, value, to)
    }
}
