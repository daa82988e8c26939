//! LLVM's atomic instructions as SPIR-V's. Those that core SPIR-V lacks become loops of compare and exchange.

use sinter_ir::{Access, BinaryOp, CastOp, IntPredicate, Op, Ordering, RmwOp, SyncScope, Type, Value};

use super::Outcome::{Remove, Replace};
use super::{Legalizer, Outcome};
use crate::binary::refusal::{Result, refuse};

/// An ordering holds for all memory: that of the work-group and the global.
const ALL_MEMORY: i64 = 0x300;

impl Legalizer<'_> {
    pub(super) fn atomic(&mut self, op: Op, operands: &[Value]) -> Result<Outcome> {
        let Some((access, position)) = op.access() else {
            let Op::Fence(ordering, scope) = op else { unreachable!("only a fence has no address") };
            self.builtin("MemoryBarrier", Type::VOID, &[self.scope(scope)?, self.semantics(Some(ordering))])?;
            return Ok(Remove);
        };
        let ty = if let Op::Load(_) = op { self.ty } else { self.build.type_of(operands[1 - position]) };
        let bits = match self.module.store_size(ty) {
            Some(bytes @ (4 | 8)) if !self.is_vector(ty) => self.module.int_type(8 * bytes as u32),
            _ => return refuse("SPIR-V's atomics work on scalars of 32 or 64 bits"),
        };
        let pointer = self.build.pointing_to(operands[position], bits);
        let (scope, semantics) = (self.scope(access.scope)?, self.semantics(access.ordering));
        // A pointer does not show in the name what it points to, so the result has to.
        let suffix = self.width(bits);
        let found = match op {
            Op::Load(_) => self.builtin(&format!("AtomicLoad_R{suffix}"), bits, &[pointer, scope, semantics])?,
            Op::Store(_) => {
                let value = self.reinterpret(operands[0], bits);
                self.builtin("AtomicStore", Type::VOID, &[pointer, scope, semantics, value])?;
                return Ok(Remove);
            }
            Op::CmpXchg(_, on_failure) => {
                let [expected, new] = [operands[1], operands[2]].map(|value| self.reinterpret(value, bits));
                let found = self.exchange_if(pointer, access, on_failure, [expected, new])?;
                let members = [self.reinterpret(found, ty), self.build.icmp(IntPredicate::Eq, found, expected)];
                return self.assemble(self.ty, |_, index| Ok(members[index as usize])).map(Replace);
            }
            Op::AtomicRmw(op, _) => {
                if let Some(name) = native_name(op) {
                    let value = self.reinterpret(operands[1], bits);
                    let found = self.builtin(name, bits, &[pointer, scope, semantics, value])?;
                    return Ok(Replace(self.reinterpret(found, ty)));
                }
                let first =
                    self.builtin(&format!("AtomicLoad_R{suffix}"), bits, &[pointer, scope, self.semantics(None)])?;
                self.repeat(None, first, |this, expected| {
                    let old = this.reinterpret(expected, ty);
                    let new = this.updated(op, old, operands[1])?;
                    let new = this.reinterpret(new, bits);
                    let found = this.exchange_if(pointer, access, Ordering::Monotonic, [expected, new])?;
                    Ok((found, this.build.icmp(IntPredicate::Ne, found, expected)))
                })?
            }
            _ => unreachable!("nothing else has an address"),
        };
        Ok(Replace(self.reinterpret(found, ty)))
    }

    fn scope(&self, scope: SyncScope) -> Result<Value> {
        let number = match scope.map_or(&b""[..], |name| self.module.bytes(name)) {
            b"" | b"all_svm_devices" | b"all_devices" => 0,
            b"device" | b"agent" => 1,
            b"workgroup" | b"work_group" => 2,
            b"subgroup" | b"sub_group" | b"wavefront" => 3,
            b"singlethread" | b"work_item" => 4,
            _ => return refuse("SPIR-V has no such scope"),
        };
        Ok(self.build.int(Type::I32, number))
    }

    fn semantics(&self, ordering: Option<Ordering>) -> Value {
        let bits = match ordering {
            None | Some(Ordering::Unordered | Ordering::Monotonic) => 0,
            Some(Ordering::Acquire) => 0x2 | ALL_MEMORY,
            Some(Ordering::Release) => 0x4 | ALL_MEMORY,
            Some(Ordering::AcqRel) => 0x8 | ALL_MEMORY,
            Some(Ordering::SeqCst) => 0x10 | ALL_MEMORY,
        };
        self.build.int(Type::I32, bits)
    }

    /// The same bits as an integer, a float or a pointer.
    fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        let op = match [self.build.type_of(value), ty].map(|ty| self.module.is_pointer(ty)) {
            [true, _] => CastOp::PtrToInt,
            [_, true] => CastOp::IntToPtr,
            _ => CastOp::Bitcast,
        };
        self.build.cast(op, value, ty)
    }

    fn exchange_if(
        &mut self,
        pointer: Value,
        access: Access,
        on_failure: Ordering,
        [expected, new]: [Value; 2],
    ) -> Result<Value> {
        // In SPIR-V a failure may not order more than a success.
        let on_success = match (access.ordering, on_failure) {
            (Some(Ordering::Release), Ordering::Acquire) => Some(Ordering::AcqRel),
            (ordering, _) => ordering.max(Some(on_failure)),
        };
        let [on_success, on_failure] = [on_success, Some(on_failure)].map(|ordering| self.semantics(ordering));
        let arguments = [pointer, self.scope(access.scope)?, on_success, on_failure, new, expected];
        self.builtin("AtomicCompareExchange", self.build.type_of(new), &arguments)
    }

    fn updated(&mut self, op: RmwOp, old: Value, value: Value) -> Result<Value> {
        let ty = self.build.type_of(old);
        Ok(match op {
            RmwOp::FAdd => self.build.binary(BinaryOp::FAdd, old, value),
            RmwOp::FSub => self.build.binary(BinaryOp::FSub, old, value),
            RmwOp::FMax => self.builtin("ocl_fmax", ty, &[old, value])?,
            RmwOp::FMin => self.builtin("ocl_fmin", ty, &[old, value])?,
            RmwOp::FMaximum | RmwOp::FMinimum => self.extremum(op == RmwOp::FMaximum, true, [old, value])?,
            RmwOp::Nand => {
                let both = self.build.binary(BinaryOp::And, old, value);
                self.op_const(BinaryOp::Xor, both, -1)
            }
            RmwOp::UIncWrap => {
                let (wraps, next) =
                    (self.build.icmp(IntPredicate::Uge, old, value), self.op_const(BinaryOp::Add, old, 1));
                self.build.select(wraps, self.build.int(ty, 0), next)
            }
            RmwOp::UDecWrap => {
                // Below zero lies the largest number, so one comparison finds both ends.
                let next = self.op_const(BinaryOp::Sub, old, 1);
                let wraps = self.build.icmp(IntPredicate::Uge, next, value);
                self.build.select(wraps, value, next)
            }
            RmwOp::USubCond | RmwOp::USubSat => {
                let (fits, rest) =
                    (self.build.icmp(IntPredicate::Uge, old, value), self.build.binary(BinaryOp::Sub, old, value));
                self.build.select(fits, rest, if op == RmwOp::USubSat { self.build.int(ty, 0) } else { old })
            }
            _ => return refuse("SPIR-V has no such atomic operation"),
        })
    }
}

fn native_name(op: RmwOp) -> Option<&'static str> {
    Some(match op {
        RmwOp::Xchg => "AtomicExchange",
        RmwOp::Add => "AtomicIAdd",
        RmwOp::Sub => "AtomicISub",
        RmwOp::And => "AtomicAnd",
        RmwOp::Or => "AtomicOr",
        RmwOp::Xor => "AtomicXor",
        RmwOp::Max => "AtomicSMax",
        RmwOp::Min => "AtomicSMin",
        RmwOp::UMax => "AtomicUMax",
        RmwOp::UMin => "AtomicUMin",
        _ => return None,
    })
}
