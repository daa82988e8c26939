//! Constants. Those that can be specialised, and operations on constants, wait for their uses.

use rspirv::spirv::{Decoration, Op as Spv};
use sinter_ir::{Align, CastOp, Const, Flags, Float, Int, Module, Op, Type, Value};

use super::error::{Fault, Result, ensure, malformed, needed, unsupported};
use super::file::{Constant, Entry, File};
use super::fold;
use super::stream::{Id, Instruction, Operands};
use crate::binary::forms::MAX_DEPTH;

/// Composites may share their members, so a few words can stand for a text that could never be printed.
const MAX_WEIGHT: usize = 1 << 26;

pub(super) fn declare<'a>(file: &mut File<'a>, inst: Instruction<'a>) -> Result {
    use Spv::*;
    let mut operands = inst.operands;
    let is_replicated = matches!(inst.op, ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT);
    if inst.op != Undef && !(ConstantTrue..=SpecConstantOp).contains(&inst.op) && !is_replicated {
        return unsupported(format!("Op{:?} outside a function", inst.op));
    }
    let [ty, id] = operands.array()?;
    if file.annotations.of(id).has(Decoration::BuiltIn) {
        return unsupported("a constant that is a builtin");
    }
    let is_known = |member: &Id| matches!(file.entries.get(member), Some(Entry::Const(_)));
    let known = match (inst.op, file.annotations.of(id).number(Decoration::SpecId)?) {
        (SpecConstant | SpecConstantTrue | SpecConstantFalse, Some(number)) => given(file, number, ty)?,
        (ConstantSampler, _) => None,
        // Numbers are worked out now, since a length or an index may need them. Code can compute what fails here.
        (SpecConstantOp, _) => {
            let (op, ir) = (Spv::from_u32(operands.word()?), file.sized(ty)?);
            let is_ready = op.is_some_and(|op| split_literals(op, operands.0).0.iter().all(is_known));
            let is_plain =
                !file.module.is_pointer(ir) && op != Some(ConvertPtrToU) && file.annotations.of(id).0.is_empty();
            (is_ready && is_plain).then(|| evaluate(file, inst, 0).ok()).flatten()
        }
        (op, _)
            if (is_replicated || matches!(op, ConstantComposite | SpecConstantComposite))
                && !operands.0.iter().all(is_known) =>
        {
            None
        }
        _ => Some(evaluate(file, inst, 0)?),
    };
    file.define(id, known.map_or(Entry::Deferred(inst), Entry::Const))
}

/// The value that the caller has for the specialisation constant with this `SpecId`.
fn given(file: &mut File<'_>, number: u32, ty: Id) -> Result<Option<Constant>> {
    let Some(value) = file.spec_constants.get(&number) else { return Ok(None) };
    let value = value.to_constant(&file.module, number, file.sized(ty)?).map_err(Fault::Unfit)?;
    file.specialized.insert(number);
    Ok(Some(Constant { value, ty, weight: 1 }))
}

/// Splits the operands of an operation on constants into ids and the literals that follow them.
fn split_literals(op: Spv, operands: &[u32]) -> (&[Id], &[u32]) {
    let ids = match op {
        Spv::CompositeExtract => 1,
        Spv::CompositeInsert | Spv::VectorShuffle => 2,
        _ => operands.len(),
    };
    operands.split_at(ids.min(operands.len()))
}

/// The value of `id` where only a constant will do.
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
            let decorated = file.annotations.of(id);
            if let Some(number) = decorated.number(Decoration::SpecId)? {
                return Err(Fault::OpenConstant(number));
            } else if decorated.has(Decoration::FPRoundingMode) || decorated.has(Decoration::SaturatedConversion) {
                return unsupported("a rounding mode or saturation in a type or an initialiser");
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
    let ir = file.sized(ty)?;
    let op = match inst.op {
        Spv::ConstantComposite | Spv::SpecConstantComposite => Spv::CompositeConstruct,
        Spv::ConstantCompositeReplicateEXT | Spv::SpecConstantCompositeReplicateEXT => {
            Spv::CompositeConstructReplicateEXT
        }
        Spv::SpecConstantOp => needed(Spv::from_u32(operands.word()?), "it names no operation")?,
        op => return Ok(Constant { value: scalar(&file.module, op, ir, operands)?, ty, weight: 1 }),
    };
    let (ids, literals) = split_literals(op, operands.0);
    let mut parts = ids.iter().map(|&id| fold_within(file, id, depth)).collect::<Result<Vec<Constant>>>()?;
    if let (Spv::CompositeConstructReplicateEXT, &[part]) = (op, &parts[..]) {
        let count = usize::try_from(file.module.member_count(ir).unwrap_or(0)).unwrap_or(usize::MAX);
        file.spend(count)?;
        parts = vec![part; count];
    }
    let weight = parts.iter().fold(1usize, |sum, part| sum.saturating_add(part.weight));
    if weight > MAX_WEIGHT {
        return unsupported(format!("a constant of more than {MAX_WEIGHT} parts"));
    }
    let value = operation(file, op, ir, &parts, literals)?;
    // A number that has been worked out no longer has parts.
    let is_number = file.module.as_int(value).is_some() || file.module.as_float(value).is_some();
    Ok(Constant { value, ty, weight: if is_number { 1 } else { weight } })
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

fn operation(file: &File<'_>, op: Spv, ty: Type, parts: &[Constant], literals: &[u32]) -> Result<Const> {
    use Spv::*;
    let module = &file.module;
    let values: Vec<Const> = parts.iter().map(|part| part.value).collect();
    let (is_pointer, width) = (module.is_pointer(ty), module.int_width(ty));
    let from_pointer = values.first().is_some_and(|&first| module.is_pointer(module.const_type(first)));
    let cast = |op| module.const_expr(ty, Op::Cast(op), Flags::empty(), &values);
    Ok(match (op, &values[..], width) {
        (CompositeConstruct | CompositeConstructReplicateEXT, ..) => {
            let fits = |(&member, index)| module.member_type(ty, index) == Some(module.const_type(member));
            let is_whole = module.member_count(ty) == Some(values.len() as u64);
            ensure(is_whole && values.iter().zip(0..).all(fits), "its members do not fit its type")?;
            module.const_aggregate(ty, &values)
        }
        (Bitcast | PtrCastToGeneric | GenericCastToPtr, &[pointer], ..) if is_pointer && from_pointer => {
            module.const_pointer_cast(pointer, ty)
        }
        (ConvertPtrToU, [_], Some(_)) if from_pointer => cast(CastOp::PtrToInt),
        (ConvertUToPtr, &[int], ..) if is_pointer && module.int_width(module.const_type(int)).is_some() => {
            cast(CastOp::IntToPtr)
        }
        (AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain, [base, indices @ ..], ..) => {
            let source = file.sized(file.pointee(parts[0].ty)?)?;
            ensure(module.const_type(*base) == ty, "its result is not in the storage class of its base")?;
            let (flags, indices) = gep_indices(module, op, source, indices.iter().map(|&index| index.into()))?;
            let operands: Vec<Const> =
                [*base].into_iter().chain(indices.iter().flat_map(|index| index.as_const())).collect();
            module.const_expr(ty, Op::Gep(source), flags, &operands)
        }
        _ => match fold::composite(module, op, ty, &values, literals)
            .or_else(|| fold::lanewise(module, op, ty, &values))
        {
            Some(value) => value,
            None => return unsupported(format!("this use of Op{op:?} in a type or an initialiser")),
        },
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
        Some(_) => return unsupported("an alignment that depends on an open specialisation constant"),
        None => decorated.number(Decoration::Alignment)?.map(u64::from),
    };
    bytes.filter(|&bytes| bytes != 0).map(align).transpose()
}
