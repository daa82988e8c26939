//! Work-item functions, barriers and fences.

use sinter_gpu::Builtin;
use sinter_ir::{Int, Type};

use super::Call;
use crate::code::Step;
use crate::error::{Result, unsupported};
use crate::lower::Lowering;

/// SPIR-V's number for the scope of a work-group.
const WORK_GROUP_SCOPE: u64 = 2;

pub(super) fn lower(lowering: &mut Lowering<'_>, builtin: Builtin, call: Call<'_>) -> Result<bool> {
    let is_number = |ty| lowering.module.int_width(ty).is_some_and(|width| width <= 64);
    if !call.arguments.iter().all(|argument| is_number(argument.ty)) && builtin != Builtin::Collective {
        return Ok(false);
    }
    match (builtin, call.arguments) {
        (Builtin::Query(query, axis), [] | [_]) if is_number(call.result.ty) => {
            let axis = match (axis, call.arguments) {
                (None, &[chosen]) => chosen,
                (None, _) if query.has_axis() => return Ok(false),
                _ => lowering.number(Type::I32, axis.unwrap_or(0).into())?,
            };
            let width = lowering.width_of(call.result.ty) as u8;
            lowering.emit(Step::Query { to: call.result.slot, width, query, axis: axis.slot });
        }
        (Builtin::Record(record), []) if lowering.is_pointer(call.result) => {
            let address = lowering.record(record, call.result.ty)?;
            lowering.copy(call.result, address);
        }
        (Builtin::Barrier, &[scope, _, semantics]) if call.name.starts_with("__spirv_") => {
            let (is_other, flags) = (lowering.temporary(Type::I1)?, lowering.temporary(Type::I32)?);
            lowering.lanewise(is_other, &[scope], |x| Some(Int::new(1, (x[0].low_u64() != WORK_GROUP_SCOPE).into())));
            lowering.when(is_other.slot, |lowering| {
                lowering.emit(Step::Fail(unsupported("barriers of any scope but the work-group")));
                Ok(())
            })?;
            // The bits for work-group and cross-work-group memory are OpenCL's flags, 8 places higher.
            lowering.lanewise(flags, &[semantics], |x| Some(Int::new(32, x[0].low_u64() >> 8 & 3)));
            lowering.emit(Step::Barrier(flags.slot));
        }
        (Builtin::Barrier, _) if call.name.starts_with("llvm.") => {
            let all_memory = lowering.number(Type::I32, 3)?;
            lowering.emit(Step::Barrier(all_memory.slot));
        }
        (Builtin::Barrier, &[flags] | &[flags, _]) => lowering.emit(Step::Barrier(flags.slot)),
        (Builtin::Fence, _) => {}
        (Builtin::Collective | Builtin::SubGroupQuery, _) => {
            return Err(unsupported(format!("sub-groups and group operations such as `{}`", call.name)));
        }
        _ => return Ok(false),
    }
    Ok(true)
}
