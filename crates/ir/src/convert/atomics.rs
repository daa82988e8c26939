//! Atomic operations that an older LLVM lacks. They work on the bits of their values, in a loop where they must.

use super::error::Lacking;
use super::expand::Expander;
use crate::body::Body;
use crate::builder::Builder;
use crate::dialect::Feature;
use crate::handle::{Inst, Type};
use crate::module::Module;
use crate::op::{Access, BinaryOp, CastOp, Flags, IntPredicate, Op, Ordering, RmwOp};
use crate::value::Value;

pub(super) fn downgrade(module: &Module, body: &mut Body, inst: Inst) -> Result<(), Lacking> {
    let (dialect, op) = (module.dialect, body[inst].op);
    let Some((access, _)) = op.access().filter(|(access, _)| access.ordering.is_some()) else { return Ok(()) };
    let ty = module.accessed_type(body, inst);
    let is_update = matches!(op, Op::CmpXchg(..) | Op::AtomicRmw(..));
    if is_update && !dialect.has(Feature::AtomicAlignment) && module.store_size(ty) > Some(access.align.bytes()) {
        return Err(Lacking("an atomic update that is aligned to less than its size".into()));
    }
    if let (Op::CmpXchg(access, failure), false) = (&mut body[inst].op, dialect.has(Feature::AnyFailureOrdering)) {
        access.ordering = access.ordering.map(|success| at_least(success, *failure));
    }
    let flags = Feature::of_flags(&op, body[inst].flags).map(|(feature, _)| feature);
    let needed = [Feature::of_op(&op), module.atomic_feature(&op, ty), flags];
    if needed.into_iter().flatten().any(|feature| !dialect.has(feature)) {
        match op {
            Op::AtomicRmw(update, _) if update != RmwOp::Xchg => module.update_in_loop(body, inst),
            _ => module.access_as_bits(body, inst),
        }
    }
    Ok(())
}

/// The weakest ordering that is as strong as both.
fn at_least(success: Ordering, failure: Ordering) -> Ordering {
    if (success, failure) == (Ordering::Release, Ordering::Acquire) { Ordering::AcqRel } else { success.max(failure) }
}

/// For sinter's other rewrites of atomic operations.
#[doc(hidden)]
impl Module {
    /// Rewrites an atomic `load`, `store`, `cmpxchg` or `atomicrmw xchg` to work on an integer of its value's size.
    pub fn access_as_bits(&self, body: &mut Body, inst: Inst) {
        let (data, mut operands) = (body[inst], body.operands(inst).to_vec());
        let (_, pointer) = data.op.access().expect("it is atomic");
        let ty = self.accessed_type(body, inst);
        let (mut build, bits) = (Builder::before(self, body, inst), self.bits_of(ty));
        for (position, operand) in operands.iter_mut().enumerate() {
            *operand = if position == pointer {
                build.pointing_to(*operand, bits)
            } else {
                reinterpret(&mut build, *operand, bits)
            };
        }
        let result = match data.op {
            Op::Store(_) => Type::VOID,
            Op::CmpXchg(..) => self.struct_type(&[bits, Type::I1]),
            _ => bits,
        };
        let found = build.inst(data.op, result, &operands);
        build.body[found].flags = data.flags & (Flags::VOLATILE | Flags::WEAK);
        let result = match data.op {
            Op::Store(_) => return body.erase(inst),
            Op::CmpXchg(..) => {
                let (old, is_done) = (build.extract_value(found, &[0]), build.extract_value(found, &[1]));
                let old = reinterpret(&mut build, old, ty);
                build.pair(old, is_done)
            }
            _ => reinterpret(&mut build, found.into(), ty),
        };
        Builder::replace(body, inst, result);
    }

    /// Rewrites an `atomicrmw` as a loop around a `cmpxchg` of an integer.
    pub fn update_in_loop(&self, body: &mut Body, inst: Inst) {
        let (data, [pointer, value]) = (body[inst], [0, 1].map(|position| body.operand(inst, position)));
        let Op::AtomicRmw(op, access) = data.op else { unreachable!("it is an `atomicrmw`") };
        let (mut build, bits) = (Builder::before(self, body, inst), self.bits_of(data.ty));
        let pointer = build.pointing_to(pointer, bits);
        let guess = build.inst(Op::Load(Access { ordering: Some(Ordering::Monotonic), ..access }), bits, &[pointer]);
        let mut old = value;
        build.repeat_before(inst, guess.into(), |build, expected| {
            old = reinterpret(build, expected, data.ty);
            let new = updated(&mut Expander::new(build), op, old, value);
            let operands = [pointer, expected, reinterpret(build, new, bits)];
            let outcome =
                build.inst(Op::CmpXchg(access, Ordering::Monotonic), self.struct_type(&[bits, Type::I1]), &operands);
            build.body[outcome].flags = data.flags & Flags::VOLATILE;
            (build.extract_value(outcome, &[0]), build.extract_value(outcome, &[1]))
        });
        Builder::replace(body, inst, old);
    }

    /// The type of the value in memory of a `load`, `store`, `cmpxchg` or `atomicrmw`.
    pub fn accessed_type(&self, body: &Body, inst: Inst) -> Type {
        match body[inst].op {
            Op::Load(_) => body[inst].ty,
            Op::Store(_) => self.type_of(body, body.operand(inst, 0)),
            _ => self.type_of(body, body.operand(inst, 1)),
        }
    }

    fn bits_of(&self, ty: Type) -> Type {
        self.int_type(self.layout(ty).expect("an atomic value has a size").bits() as u32)
    }
}

/// The same bits as another type, of which one is an integer.
fn reinterpret(build: &mut Builder<'_>, value: Value, to: Type) -> Value {
    let (module, from) = (build.module, build.type_of(value));
    let as_ints = |ty| {
        let space = module.address_space(module.scalar_type(ty))?;
        Some(module.shaped_like(ty, module.int_type(module.data_layout().pointer_bits(space))))
    };
    let value = as_ints(from).map_or(value, |ints| build.cast(CastOp::PtrToInt, value, ints));
    let value = build.cast(CastOp::Bitcast, value, as_ints(to).unwrap_or(to));
    build.cast(CastOp::IntToPtr, value, to)
}

fn updated(code: &mut Expander<'_, '_>, op: RmwOp, old: Value, value: Value) -> Value {
    let mut intrinsic = |name| code.intrinsic(name, &[old, value]);
    let binary = match op {
        RmwOp::Add => BinaryOp::Add,
        RmwOp::Sub => BinaryOp::Sub,
        RmwOp::And => BinaryOp::And,
        RmwOp::Or => BinaryOp::Or,
        RmwOp::Xor => BinaryOp::Xor,
        RmwOp::FAdd => BinaryOp::FAdd,
        RmwOp::FSub => BinaryOp::FSub,
        RmwOp::Xchg => return value,
        RmwOp::Max => return intrinsic("smax"),
        RmwOp::Min => return intrinsic("smin"),
        RmwOp::UMax => return intrinsic("umax"),
        RmwOp::UMin => return intrinsic("umin"),
        RmwOp::USubSat => return intrinsic("usub.sat"),
        RmwOp::FMax => return intrinsic("maxnum"),
        RmwOp::FMin => return intrinsic("minnum"),
        RmwOp::FMaximum => return intrinsic("maximum"),
        RmwOp::FMinimum => return intrinsic("minimum"),
        RmwOp::FMaximumNum => return intrinsic("maximumnum"),
        RmwOp::FMinimumNum => return intrinsic("minimumnum"),
        RmwOp::Nand => {
            let both = code.binary(BinaryOp::And, old, value);
            return code.with_constant(BinaryOp::Xor, both, -1);
        }
        RmwOp::UIncWrap => {
            let (wraps, next) = (code.icmp(IntPredicate::Uge, old, value), code.with_constant(BinaryOp::Add, old, 1));
            let zero = code.int_like(old, 0);
            return code.select(wraps, zero, next);
        }
        RmwOp::UDecWrap => {
            // Below zero lies the largest number, so one comparison finds both ends.
            let next = code.with_constant(BinaryOp::Sub, old, 1);
            let wraps = code.icmp(IntPredicate::Uge, next, value);
            return code.select(wraps, value, next);
        }
        RmwOp::USubCond => {
            let (fits, rest) = (code.icmp(IntPredicate::Uge, old, value), code.binary(BinaryOp::Sub, old, value));
            return code.select(fits, rest, old);
        }
    };
    code.binary(binary, old, value)
}
