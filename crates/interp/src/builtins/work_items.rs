//! Work-item functions and fences.

use sinter_gpu::Builtin;
use sinter_ir::Type;

use super::Call;
use crate::code::Step;
use crate::error::Result;
use crate::lower::Lowering;

pub(super) fn lower(lowering: &mut Lowering<'_>, builtin: Builtin, call: Call<'_>) -> Result<bool> {
    let is_number = |ty| lowering.module.int_width(ty).is_some_and(|width| width <= 64);
    if !call.arguments.iter().all(|argument| is_number(argument.ty)) {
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
        (Builtin::Fence, _) => {}
        _ => return Ok(false),
    }
    Ok(true)
}
