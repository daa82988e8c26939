//! The records of instructions.

use sinter_ir::{Access, Body, Feature, Flags, Inst, InstData, Name, Op, Ordering, SyncScope, Type, TypeKind, Value};

use super::encoder::Encoder;
use crate::schema::Coded;
use crate::schema::codes::{ELEMENTWISE, alloca_bit, inst};
use crate::schema::operators::{binary_code, flags_code, predicate_code};
use crate::stream::to_signed;

impl Encoder<'_> {
    /// Adds the fields of an instruction, and returns its code.
    #[inline(always)]
    pub(super) fn inst(&mut self, body: &Body, inst: Inst) -> u32 {
        let (data, operands) = (&body[inst], body.operands(inst));
        let code = match (&data.op, operands) {
            (&Op::Binary(op), &[left, right]) => {
                self.operand_pair(left, right);
                self.push(binary_code(op));
                inst::BINARY
            }
            (Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                self.operand_pair(left, right);
                self.push(predicate_code(&data.op));
                inst::COMPARE
            }
            (&Op::Cast(op), &[value]) => {
                self.typed_operand(value);
                self.push_type(data.ty);
                self.push(op.code());
                inst::CAST
            }
            (Op::FNeg, &[value]) => {
                self.typed_operand(value);
                self.push(0u64);
                inst::UNARY
            }
            (Op::Select, &[condition, yes, no]) => {
                self.operand_pair(yes, no);
                self.typed_operand(condition);
                inst::SELECT
            }
            (Op::Phi, _) => {
                self.push_type(data.ty);
                for entry in operands.chunks_exact(2) {
                    self.push(to_signed(i64::from(self.next_value) - i64::from(self.value_id(entry[0]))));
                    self.absolute(&entry[1..]);
                }
                inst::PHI
            }
            _ => return self.inst_without_last_flags(body, inst),
        };
        self.push_flags(&data.op, data.flags);
        code
    }

    #[inline(always)]
    pub(super) fn push_flags(&mut self, op: &Op, flags: Flags) {
        if !flags.is_empty() {
            self.push(flags_code(op, flags));
        }
    }

    #[inline(always)]
    fn operand_pair(&mut self, first: Value, second: Value) {
        self.typed_operand(first);
        self.operand(second);
    }

    #[inline(always)]
    fn typed_operands(&mut self, operands: &[Value]) {
        operands.iter().for_each(|&operand| self.typed_operand(operand));
    }

    #[inline(always)]
    fn inst_without_last_flags(&mut self, body: &Body, inst: Inst) -> u32 {
        let (data, operands) = (&body[inst], body.operands(inst));
        match (&data.op, operands) {
            (Op::Call(call) | Op::Invoke(call) | Op::CallBr(call), _) => self.call(body, inst, call),
            (&Op::Load(access), &[pointer]) => {
                self.typed_operand(pointer);
                self.push_type(data.ty);
                self.access(access, data.flags, [inst::LOAD, inst::ATOMIC_LOAD])
            }
            (&Op::Store(access), &[value, pointer]) => {
                self.typed_operands(&[pointer, value]);
                self.access(access, data.flags, [inst::STORE, inst::ATOMIC_STORE])
            }
            (&Op::Gep(source), _) => {
                self.push(flags_code(&data.op, data.flags));
                self.push_type(source);
                self.typed_operands(operands);
                inst::GEP
            }
            (Op::InsertElement | Op::ShuffleVector, &[first, second, third]) => {
                self.operand_pair(first, second);
                self.typed_operand(third);
                if matches!(data.op, Op::InsertElement) { inst::INSERT_ELEMENT } else { inst::SHUFFLE }
            }
            (Op::ExtractElement | Op::Ret, _) => {
                self.typed_operands(operands);
                if matches!(data.op, Op::Ret) { inst::RET } else { inst::EXTRACT_ELEMENT }
            }
            (Op::Br, _) => {
                self.absolute(operands);
                inst::BR
            }
            (Op::CondBr, [condition, targets @ ..]) => {
                self.absolute(targets);
                self.operand(*condition);
                inst::BR
            }
            (&Op::Debug(debug), _) => self.debug_call(body, inst, debug),
            _ => self.rare_inst(data, operands),
        }
    }

    #[inline(never)]
    fn rare_inst(&mut self, data: &InstData, operands: &[Value]) -> u32 {
        match (data.op, operands) {
            (Op::ExtractValue(path) | Op::InsertValue(path), _) => {
                self.typed_operands(operands);
                self.module.indices(path).iter().for_each(|&index| self.push(index));
                if operands.len() == 1 { inst::EXTRACT_VALUE } else { inst::INSERT_VALUE }
            }
            (Op::Freeze | Op::Resume, _) => {
                self.typed_operands(operands);
                if data.op == Op::Freeze { inst::FREEZE } else { inst::RESUME }
            }
            (Op::Switch | Op::IndirectBr | Op::VaArg, &[first, ref rest @ ..]) => {
                self.push_type(self.type_of(first));
                self.operand(first);
                self.absolute(rest);
                match data.op {
                    Op::Switch => inst::SWITCH,
                    Op::IndirectBr => inst::INDIRECT_BR,
                    _ => {
                        self.push_type(data.ty);
                        inst::VA_ARG
                    }
                }
            }
            (Op::Unreachable, _) => inst::UNREACHABLE,
            (Op::Alloca { ty, align }, &[count]) => self.alloca(data, ty, align.code(), count),
            (Op::Fence(ordering, scope), _) => {
                self.synchronisation(Some(ordering), scope);
                inst::FENCE
            }
            (Op::CmpXchg(..) | Op::AtomicRmw(..), _) => self.atomic_update(data, operands),
            _ => self.exception_inst(data, operands),
        }
    }

    fn exception_inst(&mut self, data: &InstData, operands: &[Value]) -> u32 {
        if let Op::LandingPad { cleanup } = data.op {
            self.push_type(data.ty);
            self.fields.extend([cleanup.into(), operands.len() as u64]);
            for &clause in operands {
                self.push(matches!(self.module.ty(self.type_of(clause)), TypeKind::Array { .. }));
                self.typed_operand(clause);
            }
            return inst::LANDING_PAD;
        }
        let (&parent, rest) = operands.split_first().expect("a valid instruction has its operands");
        self.operand(parent);
        match data.op {
            Op::CatchPad | Op::CleanupPad => {
                self.push(rest.len() as u64);
                self.typed_operands(rest);
                if data.op == Op::CatchPad { inst::CATCH_PAD } else { inst::CLEANUP_PAD }
            }
            Op::CatchSwitch { unwinds } => {
                self.push(rest.len() as u64 - u64::from(unwinds));
                self.absolute(rest);
                inst::CATCH_SWITCH
            }
            Op::CatchRet | Op::CleanupRet => {
                self.absolute(rest);
                if data.op == Op::CatchRet { inst::CATCH_RET } else { inst::CLEANUP_RET }
            }
            other => unreachable!("`{}` has a record", other.keyword()),
        }
    }

    fn alloca(&mut self, data: &InstData, ty: Type, align: u64, count: Value) -> u32 {
        self.push_type(ty);
        self.push_type(self.type_of(count));
        self.absolute(&[count]);
        let bit = |flag, place: u32| u64::from(data.flags.contains(flag)) << place;
        let words = bit(Flags::INALLOCA, alloca_bit::INALLOCA) | bit(Flags::SWIFTERROR, alloca_bit::SWIFTERROR);
        self.push(align & 31 | align >> 5 << alloca_bit::HIGH_ALIGN | 1 << alloca_bit::HAS_TYPE | words);
        let (space, layout) = (self.module.address_space(data.ty).unwrap_or(0), self.module.data_layout());
        if space != layout.alloca_space() {
            self.push(space);
        }
        inst::ALLOCA
    }

    #[inline(always)]
    fn access(&mut self, access: Access, flags: Flags, [plain, atomic]: [u32; 2]) -> u32 {
        self.push(access.align.code());
        self.push(flags.contains(Flags::VOLATILE));
        if access.ordering.is_none() {
            return plain;
        }
        self.synchronisation(access.ordering, access.scope);
        atomic
    }

    fn synchronisation(&mut self, ordering: Option<Ordering>, scope: SyncScope) {
        self.push(ordering.code());
        self.push(self.survey.sync_scopes.id(scope.unwrap_or(Name::EMPTY)));
    }

    fn atomic_update(&mut self, data: &InstData, operands: &[Value]) -> u32 {
        let (is_current, is_volatile) = (self.has(Feature::AtomicAlignment), data.flags.contains(Flags::VOLATILE));
        self.typed_operand(operands[0]);
        let (access, code) = match data.op {
            Op::CmpXchg(access, failure) => {
                self.operand_pair(operands[1], operands[2]);
                self.push(is_volatile);
                self.synchronisation(access.ordering, access.scope);
                self.fields.extend([failure.code(), data.flags.contains(Flags::WEAK).into()]);
                (access, inst::CMPXCHG)
            }
            Op::AtomicRmw(op, access) => {
                if is_current {
                    self.typed_operand(operands[1])
                } else {
                    self.operand(operands[1])
                }
                self.push(op.code() | if data.flags.contains(Flags::ELEMENTWISE) { ELEMENTWISE } else { 0 });
                self.push(is_volatile);
                self.synchronisation(access.ordering, access.scope);
                (access, if is_current { inst::ATOMIC_RMW } else { inst::UNTYPED_ATOMIC_RMW })
            }
            _ => unreachable!("only these two update memory"),
        };
        self.fields.extend(is_current.then(|| access.align.code()));
        code
    }
}
