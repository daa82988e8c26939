//! Constants. Those that can be specialised, and operations on constants, wait for their uses.

use rspirv::spirv::{Decoration, Op as Spv};
use sinter_ir::{Align, CastOp, Const, Flags, Float, Int, Module, Op, Type, Value};

use super::error::{Result, ensure, malformed, needed, unsupported};
use super::file::{Constant, Entry, File};
use super::stream::{Id, Instruction, Operands};
use super::types::sized;
use crate::binary::forms::MAX_DEPTH;

/// Composites may share their members, so a few words can stand for a text that could never be printed.
const MAX_WEIGHT: usize = 1 << 26;

pub(super) fn declare<'a>(file: &mut File<'a>, inst: Instruction<'a>) -> Result {
    use Spv::*;
    let mut operands = inst.operands;
    if inst.op != Undef && !(ConstantTrue..=SpecConstantOp).contains(&inst.op) {
        return unsupported(format!("Op{:?} outside a function", inst.op));
    }
    let [_, id] = operands.array()?;
    let is_known = |member| matches!(file.entries.get(member), Some(Entry::Const(_)));
    let waits = match inst.op {
        ConstantComposite | SpecConstantComposite => !operands.0.iter().all(is_known),
        SpecConstant | SpecConstantTrue | SpecConstantFalse => file.annotations.of(id).has(Decoration::SpecId),
        op => matches!(op, ConstantSampler | SpecConstantOp),
    };
    let entry = if waits { Entry::Deferred(inst) } else { Entry::Const(evaluate(file, inst, 0)?) };
    file.define(id, entry)
}

/// The value of `id` where only a constant will do. What could be specialised gets its default.
pub(super) fn fold(file: &mut File<'_>, id: Id) -> Result<Constant> {
    fold_within(file, id, 0)
}

pub(super) fn number(file: &mut File<'_>, id: Id) -> Result<u64> {
    let constant = fold(file, id)?.value;
    needed(file.module.as_u64(constant), "an operand is not an integer constant")
}

fn fold_within(file: &mut File<'_>, id: Id, depth: u32) -> Result<Constant> {
    match file.entries.get(&id) {
        Some(&Entry::Const(constant)) => Ok(constant),
        Some(&Entry::Deferred(inst)) if depth < MAX_DEPTH => {
            file.spend(inst.operands.0.len())?;
            if file.annotations.of(id).has(Decoration::SpecId) {
                file.warn("a specialisation constant in a type, an initialiser or a mode is fixed at its default");
            }
            evaluate(file, inst, depth + 1)
        }
        Some(Entry::Deferred(_)) => unsupported(format!("a constant that nests more than {MAX_DEPTH} deep")),
        _ => malformed(format!("%{id} is not a constant")),
    }
}

fn evaluate(file: &mut File<'_>, inst: Instruction<'_>, depth: u32) -> Result<Constant> {
    let mut operands = inst.operands;
    let [ty, _] = operands.array()?;
    let ir = sized(file, ty)?;
    let op = match inst.op {
        Spv::ConstantComposite | Spv::SpecConstantComposite => Spv::CompositeConstruct,
        Spv::SpecConstantOp => needed(Spv::from_u32(operands.word()?), "it names no operation")?,
        op => return Ok(Constant { value: scalar(&file.module, op, ir, operands)?, ty, weight: 1 }),
    };
    let parts = operands.0.iter().map(|&id| fold_within(file, id, depth)).collect::<Result<Vec<Constant>>>()?;
    let weight = parts.iter().fold(1usize, |sum, part| sum.saturating_add(part.weight));
    if weight > MAX_WEIGHT {
        return unsupported(format!("a constant of more than {MAX_WEIGHT} parts"));
    }
    Ok(Constant { value: operation(file, op, ir, &parts)?, ty, weight })
}

/// A constant that is made of no others.
pub(super) fn scalar(module: &Module, op: Spv, ty: Type, mut operands: Operands<'_>) -> Result<Const> {
    use Spv::*;
    Ok(match (op, module.int_width(ty), module.float_kind(ty)) {
        (Undef, ..) => module.undef(ty),
        (ConstantNull, ..) => module.const_zero(ty),
        (ConstantTrue | SpecConstantTrue, Some(1), _) => Const::TRUE,
        (ConstantFalse | SpecConstantFalse, Some(1), _) => Const::FALSE,
        (Constant | SpecConstant, Some(width @ 2..), _) => module.const_wide(integer(&mut operands, width)?),
        (Constant | SpecConstant, _, Some(kind)) => {
            module.const_float(Float::from_bits(kind, integer(&mut operands, kind.bits())?.low_u64().into()))
        }
        (ConstantSampler, ..) => return unsupported("a sampler in an initialiser"),
        _ => return malformed("it does not fit its type"),
    })
}

pub(super) fn integer(operands: &mut Operands<'_>, width: u32) -> Result<Int> {
    Ok(Int::from_le_bytes(width, &operands.number(width)?))
}

fn operation(file: &File<'_>, op: Spv, ty: Type, parts: &[Constant]) -> Result<Const> {
    use Spv::*;
    let module = &file.module;
    let values: Vec<Const> = parts.iter().map(|part| part.value).collect();
    let ints: Option<Vec<&Int>> = values.iter().map(|&value| module.as_int(value)).collect();
    let (is_pointer, width) = (module.is_pointer(ty), module.int_width(ty));
    let from_pointer = values.first().is_some_and(|&first| module.is_pointer(module.const_type(first)));
    let cast = |op| module.const_expr(ty, Op::Cast(op), Flags::empty(), &values);
    Ok(match (op, &values[..], ints.as_deref(), width) {
        (CompositeConstruct, ..) => {
            let fits = |(&member, index)| module.member_type(ty, index) == Some(module.const_type(member));
            let is_whole = module.member_count(ty) == Some(values.len() as u64);
            ensure(is_whole && values.iter().zip(0..).all(fits), "its members do not fit its type")?;
            module.const_aggregate(ty, &values)
        }
        (Bitcast | PtrCastToGeneric | GenericCastToPtr, &[pointer], ..) if is_pointer && from_pointer => {
            module.const_pointer_cast(pointer, ty)
        }
        (ConvertPtrToU, [_], _, Some(_)) if from_pointer => cast(CastOp::PtrToInt),
        (ConvertUToPtr, &[int], ..) if is_pointer && module.int_width(module.const_type(int)).is_some() => {
            cast(CastOp::IntToPtr)
        }
        (AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain, [base, indices @ ..], ..) => {
            let source = sized(file, file.pointee(parts[0].ty)?)?;
            ensure(module.const_type(*base) == ty, "its result is not in the storage class of its base")?;
            let (flags, indices) = gep_indices(module, op, source, indices.iter().map(|&index| index.into()))?;
            let operands: Vec<Const> =
                [*base].into_iter().chain(indices.iter().flat_map(|index| index.as_const())).collect();
            module.const_expr(ty, Op::Gep(source), flags, &operands)
        }
        (IAdd | ISub | IMul, _, Some([a, b]), Some(width)) if [a.width(), b.width()] == [width; 2] => module
            .const_wide(match op {
                IAdd => a.wrapping_add(b),
                ISub => a.wrapping_sub(b),
                _ => a.wrapping_mul(b),
            }),
        (UConvert | SConvert, _, Some([int]), Some(width)) => module.const_wide(match op {
            _ if width <= int.width() => int.trunc(width),
            UConvert => int.zext(width),
            _ => int.sext(width),
        }),
        _ => return unsupported(format!("this use of Op{op:?} in a type or an initialiser")),
    })
}

/// The flags and indices of the `getelementptr` for an access chain over `source`.
pub(super) fn gep_indices(
    module: &Module,
    op: Spv,
    source: Type,
    given: impl Iterator<Item = Value>,
) -> Result<(Flags, Vec<Value>)> {
    let stays = matches!(op, Spv::AccessChain | Spv::InBoundsAccessChain).then(|| module.const_zero(Type::I32).into());
    let mut indices: Vec<Value> = stays.into_iter().chain(given).collect();
    let mut ty = source;
    for index in indices.iter_mut().skip(1) {
        let mut field = 0;
        if module.struct_body(ty).is_some() {
            field = needed(module.as_u64(*index), "a struct is indexed by something other than a constant")?;
            *index = module.const_int(Type::I32, field as i64).into();
        }
        ty = needed(module.member_type(ty, field), "an index does not fit the type")?;
    }
    let in_bounds = matches!(op, Spv::InBoundsAccessChain | Spv::InBoundsPtrAccessChain);
    Ok((if in_bounds { Flags::GEP_INBOUNDS } else { Flags::empty() }, indices))
}

pub(super) fn align(bytes: u64) -> Result<Align> {
    needed(Align::new(bytes), "an alignment is not a power of two")
}

/// The alignment that the decorations of `id` give.
pub(super) fn decorated_align(file: &File<'_>, id: Id) -> Result<Option<Align>> {
    let decorated = file.annotations.of(id);
    let bytes = match decorated.number(Decoration::AlignmentId)?.map(|id| file.entries.get(&id)) {
        Some(Some(Entry::Const(constant))) => file.module.as_u64(constant.value),
        Some(_) => return unsupported("an alignment that can be specialised"),
        None => decorated.number(Decoration::Alignment)?.map(u64::from),
    };
    bytes.filter(|&bytes| bytes != 0).map(align).transpose()
}
