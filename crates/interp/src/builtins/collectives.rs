//! Barriers, collectives and questions about the sub-group.

use sinter_gpu::collective::{Collective, Inspection, Members, Operation, Ordered, Scope, Shuffle, SubGroupQuery};
use sinter_gpu::{Query, Target};
use sinter_ir::{Align, BinaryOp, Flags, Int, IntPredicate, Type};
use sinter_spirv::mangle::{self, Scalar, Signature};

use super::Call;
use crate::code::{Meeting, Operand, Step};
use crate::error::{AccessKind, Result, unsupported};
use crate::lower::{Lowering, Reg};
use crate::shape::lane_widths;

/// Lowers a call to `symbol`, and says whether that is one of these.
pub(super) fn lower(lowering: &mut Lowering<'_>, symbol: &[u8], call: Call<'_>) -> Result<bool> {
    if let Some(collective) = Collective::from_name(symbol) {
        let Some(operands) = call.arguments.get(collective.first_operand..) else { return Ok(false) };
        return match collective.operation {
            Operation::BlockRead | Operation::BlockWrite => block_access(lowering, call),
            Operation::AsyncCopy => async_copy(lowering, collective, symbol, Call { arguments: operands, ..call }),
            operation if operands.len() < least_operands(operation) => Ok(false),
            _ => meet(lowering, collective, call),
        };
    }
    match (SubGroupQuery::from_name(symbol), call.name.strip_prefix("llvm.amdgcn.mbcnt."), call.arguments) {
        _ if !call.all(|reg| lowering.is_int(reg) && lowering.width_of(reg.ty) <= 64) => return Ok(false),
        (Some(query), _, []) => lowering.ask_sub_group(query, call.result),
        (_, Some(half @ ("lo" | "hi")), &[mask, base]) => {
            let (lane, first) = (lowering.sub_group_number(SubGroupQuery::Lane)?, if half == "lo" { 0 } else { 32 });
            lowering.lanewise(call.result, &[mask, base, lane], move |x| {
                let below = (1 << x[2].low_u64().saturating_sub(first).min(32)) - 1;
                Some(Int::new(
                    32,
                    x[1].low_u64().wrapping_add((x[0].low_u64() & below).count_ones().into()) & 0xFFFF_FFFF,
                ))
            });
        }
        _ => return Ok(false),
    }
    Ok(true)
}

impl Lowering<'_> {
    fn ask_sub_group(&mut self, query: SubGroupQuery, result: Reg) {
        let width = self.width_of(result.ty) as u8;
        for (to, shift) in result.slots().zip((0..).step_by(width.into())) {
            self.emit(Step::AskSubGroup { to, width, query, shift });
        }
    }

    fn sub_group_number(&mut self, query: SubGroupQuery) -> Result<Reg> {
        let number = self.temporary(Type::I32)?;
        self.ask_sub_group(query, number);
        Ok(number)
    }
}

fn least_operands(operation: Operation) -> usize {
    match operation {
        Operation::Barrier(Ordered::Everything) | Operation::Elect | Operation::Ballot => 0,
        Operation::Shuffle(Shuffle::Ptx(_) | Shuffle::IntelUp | Shuffle::IntelDown) | Operation::BallotOfComparison => {
            3
        }
        Operation::Barrier(Ordered::Semantics)
        | Operation::InspectBallot(Inspection::Bit)
        | Operation::Broadcast
        | Operation::Shuffle(_) => 2,
        _ => 1,
    }
}

fn meet(lowering: &mut Lowering<'_>, collective: Collective, call: Call<'_>) -> Result<bool> {
    let operand = |&reg: &Reg| {
        let width = Some(lowering.width_of(reg.ty)).filter(|width| (1..=64).contains(width))? as u8;
        Some(Operand { slot: reg.slot, lanes: lowering.vector_len(reg), width, real: lowering.real(reg).ok() })
    };
    let Some(arguments) = call.arguments.iter().map(operand).collect::<Option<Vec<_>>>() else { return Ok(false) };
    if matches!(collective.members, Members::Mask(position) if position >= arguments.len()) {
        return Ok(false);
    }
    let (result, result_widths) = (call.result.slot, lane_widths(lowering.module, call.result.ty));
    lowering.emit(Step::Meet(Box::new(Meeting {
        collective,
        arguments,
        result,
        result_widths,
        point: lowering.point,
    })));
    Ok(true)
}

/// No lane needs another's value, so none waits.
fn block_access(lowering: &mut Lowering<'_>, call: Call<'_>) -> Result<bool> {
    let (kind, base, value) = match *call.arguments {
        [base] => (AccessKind::Read, base, call.result),
        [base, value] if call.result.ty == Type::VOID => (AccessKind::Write, base, value),
        _ => return Ok(false),
    };
    let size = u64::from(lowering.width_of(value.ty) / 8);
    if !lowering.is_pointer(base) || !size.is_power_of_two() {
        return Ok(false);
    }
    let (lane, lanes) =
        (lowering.sub_group_number(SubGroupQuery::Lane)?, lowering.sub_group_number(SubGroupQuery::MaxSize)?);
    let pointer = lowering.temporary(base.ty)?;
    lowering.advance(pointer, base, (lane, size), false);
    for element in 0..lowering.vector_len(value) {
        lowering.transfer(kind, lowering.element(value, element), pointer, 0, Align::covering(size))?;
        lowering.advance(pointer, pointer, (lanes, size), false);
    }
    Ok(true)
}

/// The first work-item copies everything at once, and waiting for the event is a barrier.
fn async_copy(lowering: &mut Lowering<'_>, collective: Collective, symbol: &[u8], call: Call<'_>) -> Result<bool> {
    const WORK_GROUP: u64 = 2;
    let (to, from, count, stride, event) = match *call.arguments {
        [to, from, count, event] => (to, from, count, lowering.number(count.ty, 1)?, event),
        [to, from, count, stride, event] => (to, from, count, stride, event),
        _ => return Ok(false),
    };
    let is_count = |reg: Reg| lowering.module.int_width(reg.ty).is_some_and(|width| width <= 64);
    let Some(size) = element_size(symbol, collective.first_operand) else { return Ok(false) };
    if !(lowering.is_pointer(to) && lowering.is_pointer(from) && is_count(count) && is_count(stride)) {
        return Ok(false);
    } else if collective.scope == Scope::Argument && lowering.module.as_u64(call.values[0]) != Some(WORK_GROUP) {
        return Err(unsupported("asynchronous copies by anything but a work-group"));
    }

    let (zero, one, len) =
        (lowering.number(count.ty, 0)?, lowering.number(count.ty, 1)?, lowering.number(Type::I64, size as i64)?);
    let (id, left, goes_on) =
        (lowering.temporary(count.ty)?, lowering.temporary(count.ty)?, lowering.temporary(Type::I1)?);
    lowering.emit(Step::Query {
        to: id.slot,
        width: lowering.width_of(id.ty) as u8,
        query: Query::LocalLinearId,
        axis: zero.slot,
    });
    lowering.icmp(IntPredicate::Eq, Flags::empty(), goes_on, id, zero);
    lowering.select(left, goes_on, count, zero);
    // The stride is for the side in global memory.
    let is_gather = lowering.module.address_space(to.ty) == Some(Target::LOCAL_SPACE);
    let (target, source) = (lowering.temporary(to.ty)?, lowering.temporary(from.ty)?);
    lowering.copy(target, to);
    lowering.copy(source, from);

    let top = lowering.here();
    lowering.icmp(IntPredicate::Ne, Flags::empty(), goes_on, left, zero);
    lowering.when(goes_on.slot, |lowering| {
        lowering.emit(Step::Memmove { to: target.slot, from: source.slot, len: len.slot, may_overlap: false });
        lowering.advance(target, target, (if is_gather { one } else { stride }, size), false);
        lowering.advance(source, source, (if is_gather { stride } else { one }, size), false);
        lowering.binary(BinaryOp::Sub, Flags::empty(), left, left, one)?;
        lowering.emit(Step::Jump(top));
        Ok(())
    })?;
    lowering.copy(call.result, event);
    Ok(true)
}

/// The size of what a parameter points to, which only the mangled name says when pointers are opaque.
fn element_size(symbol: &[u8], position: usize) -> Option<u64> {
    let signature = Signature::demangle(symbol).ok()?;
    let (lanes, scalar) = match *signature.params.types.get(position)?.pointee()?.0 {
        mangle::Type::Scalar(scalar) => (1, scalar),
        mangle::Type::Vector(lanes, scalar) => (lanes.checked_next_power_of_two()?, scalar),
        _ => return None,
    };
    let size = match scalar {
        Scalar::Char | Scalar::SChar | Scalar::UChar => 1,
        Scalar::Short | Scalar::UShort | Scalar::Half | Scalar::Float16 => 2,
        Scalar::Int | Scalar::UInt | Scalar::Float => 4,
        Scalar::Long | Scalar::ULong | Scalar::LongLong | Scalar::ULongLong | Scalar::Double => 8,
        _ => return None,
    };
    Some(size * u64::from(lanes))
}
