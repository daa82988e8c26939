//! Atomic operations that an older LLVM lacks. They work on the bits of their values, in a loop where they must.

use super::error::Lacking;
use super::expand::Expander;
use crate::body::{Body, Position};
use crate::builder::Builder;
use crate::dialect::Feature;
use crate::handle::{Inst, Type};
use crate::module::Module;
use crate::op::{Access, BinaryOp, CastOp, Flags, IntPredicate, Op, Ordering, RmwOp};
use crate::value::Value;

pub(super) fn downgrade(module: &Module, body: &mut Body, inst: Inst) -> Result<(), Lacking> {
    let (dialect, op) = (module.dialect, body[inst].op);
    let Some((access, _)) = op.access().filter(|(access, _)| access.ordering.is_some()) else { return Ok(()) };
    let ty = match op {
        Op::Load(_) => body[inst].ty,
        Op::Store(_) => module.type_of(body, body.operand(inst, 0)),
        _ => module.type_of(body, body.operand(inst, 1)),
    };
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
        module.update_through_bits(body, inst);
    }
    Ok(())
}

/// The weakest ordering that is as strong as both.
fn at_least(success: Ordering, failure: Ordering) -> Ordering {
    if (success, failure) == (Ordering::Release, Ordering::Acquire) { Ordering::AcqRel } else { success.max(failure) }
}

impl Module {
    /// Rewrites an atomic `load`, `store` or `atomicrmw` to work on an integer of the size of its value. An
    /// `atomicrmw` other than `xchg` becomes a loop around a `cmpxchg`.
    #[doc(hidden)]
    pub fn update_through_bits(&self, body: &mut Body, inst: Inst) {
        let (data, operands) = (body[inst], body.operands(inst).to_vec());
        let (access, pointer) = data.op.access().map(|(access, at)| (access, operands[at])).expect("it is atomic");
        let mut build = Builder::before(self, body, inst);
        let ty = if matches!(data.op, Op::Store(_)) { build.type_of(operands[0]) } else { data.ty };
        let bits = self.int_type(self.layout(ty).expect("an atomic value has a size").bits() as u32);
        let (pointer, volatile) = (build.pointing_to(pointer, bits), data.flags & Flags::VOLATILE);
        let found = match data.op {
            Op::Load(_) => build.inst(data.op, bits, &[pointer]),
            Op::Store(_) => {
                let value = reinterpret(&mut build, operands[0], bits);
                build.inst(data.op, Type::VOID, &[value, pointer])
            }
            Op::AtomicRmw(RmwOp::Xchg, _) => {
                let value = reinterpret(&mut build, operands[1], bits);
                build.inst(data.op, bits, &[pointer, value])
            }
            Op::AtomicRmw(op, _) => {
                let old = update_in_loop(
                    &mut build,
                    inst,
                    Update { op, access, volatile, pointer, value: operands[1], bits },
                );
                return Expander::replace(body, inst, old);
            }
            _ => unreachable!("every LLVM has `cmpxchg`"),
        };
        build.body[found].flags = volatile;
        if data.ty == Type::VOID {
            return body.erase(inst);
        }
        let result = reinterpret(&mut build, found.into(), ty);
        Expander::replace(body, inst, result);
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

struct Update {
    op: RmwOp,
    access: Access,
    volatile: Flags,
    pointer: Value,
    value: Value,
    bits: Type,
}

/// Returns the old value, which holds from `inst` on.
fn update_in_loop(build: &mut Builder<'_>, inst: Inst, update: Update) -> Value {
    let Update { op, access, volatile, pointer, value, bits } = update;
    let (module, before) = (build.module, build.body.block_of(inst));
    let after = build.body.split_block(inst, None);
    let retry = build.body.create_block(None);
    build.body.place_block(retry, Some(after));

    build.position = Position::End(before);
    let guess = build.inst(Op::Load(Access { ordering: Some(Ordering::Monotonic), ..access }), bits, &[pointer]);
    build.br(retry);

    build.position = Position::End(retry);
    let expected = build.phi(bits, &[(guess.into(), before)]);
    let old = reinterpret(build, expected.into(), build.type_of(value));
    let new = updated(&mut Expander::new(build), op, old, value);
    let new = reinterpret(build, new, bits);
    let op = Op::CmpXchg(access, Ordering::Monotonic);
    let outcome = build.inst(op, module.struct_type(&[bits, Type::I1]), &[pointer, expected.into(), new]);
    build.body[outcome].flags = volatile;
    let (found, is_done) = (build.extract_value(outcome, &[0]), build.extract_value(outcome, &[1]));
    build.body.push_entry(expected, found, retry);
    build.cond_br(is_done, after, retry);
    old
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
