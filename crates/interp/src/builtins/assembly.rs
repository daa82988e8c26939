//! Inline PTX that is one load, one store or one float instruction.

use sinter_gpu::Target;
use sinter_gpu::ptx::{Direction, ElementKind, MemoryAccess, Operand, Semantics};
use sinter_ir::{Align, CastOp, ConstKind, Flags, Inst, Type};

use super::{Call, ptx_floats};
use crate::error::{AccessKind, Result, unsupported};
use crate::lower::{Lowering, Reg};

/// Lowers the call `inst`, and says whether it is one of assembly.
pub(super) fn lower(lowering: &mut Lowering<'_>, inst: Inst, call: Call<'_>) -> Result<bool> {
    let (module, body) = (lowering.module, call.body);
    let Some(ConstKind::Asm(asm)) = body.callee(inst).and_then(|callee| module.const_kind(callee)) else {
        return Ok(false);
    };
    let text = module.text(asm.text);
    // Compilers see an empty statement as a barrier to their own reordering; it does nothing when it runs.
    if text.trim().is_empty() && call.result.ty == Type::VOID {
        return Ok(true);
    }
    if Target::of(module) == Ok(Target::Nvptx) {
        if let Some(access) = MemoryAccess::of_call(module, body, inst) {
            return access_memory(lowering, &access, call).map(|()| true);
        }
        if let Some(name) = plain_instruction(&text, call.arguments.len())
            && ptx_floats::lower(lowering, Call { name, ..call })?
        {
            return Ok(true);
        }
    }
    Err(unsupported("this inline assembly"))
}

/// The instruction, if the text is just one whose operands are the result and then each argument in order.
fn plain_instruction(text: &str, arguments: usize) -> Option<&str> {
    let statement =
        text.trim_matches(|letter: char| letter.is_whitespace() || "{}".contains(letter)).strip_suffix(';')?;
    let (name, operands) = statement.split_once(char::is_whitespace)?;
    operands
        .split(',')
        .map(|operand| operand.trim().strip_prefix('$')?.parse().ok())
        .eq((0..=arguments).map(Some))
        .then_some(name)
}

fn access_memory(lowering: &mut Lowering<'_>, access: &MemoryAccess, call: Call<'_>) -> Result<()> {
    let (module, address) = (lowering.module, call.arguments[access.address]);
    let pointer = lowering.temporary(module.pointer_to(Type::I8, 0))?;
    lowering.cast(CastOp::IntToPtr, Flags::empty(), pointer, address)?;
    if module.is_pointer(address.ty) {
        lowering.copy(pointer, address);
    }
    let offset = lowering.number(Type::I64, access.offset)?;
    lowering.advance(pointer, pointer, (offset, 1), false);

    let is_atomic = !matches!(access.semantics, Semantics::Weak | Semantics::Volatile);
    let kind = match (access.direction, is_atomic) {
        (Direction::Load, false) => AccessKind::Read,
        (Direction::Load, true) => AccessKind::AtomicRead,
        (Direction::Store, false) => AccessKind::Write,
        (Direction::Store, true) => AccessKind::AtomicWrite,
    };
    let element = lowering.temporary(module.int_type(8 * access.element.bytes as u32))?;
    for (position, &value) in (0..).zip(&access.values) {
        let register = match value {
            Operand::Result(at) if module.is_aggregate(call.result.ty) => lowering.member(call.result, at as u32),
            Operand::Result(_) => call.result,
            Operand::Argument(at) => call.arguments[at],
            Operand::Immediate(number) => lowering.number(element.ty, number)?,
        };
        if kind.writes() {
            move_bits(lowering, false, element, register);
        }
        lowering.transfer(kind, element, pointer, position * access.element.bytes, Align::covering(access.bytes()))?;
        if !kind.writes() {
            move_bits(lowering, access.element.kind == ElementKind::Signed, register, element);
        }
    }
    Ok(())
}

/// No compiler follows a value into assembly, or out of it.
fn move_bits(lowering: &mut Lowering<'_>, is_signed: bool, to: Reg, from: Reg) {
    lowering.resize(is_signed, Flags::empty(), to, from);
    lowering.fix_rounding(to, to);
}
