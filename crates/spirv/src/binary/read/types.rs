//! Types. Pointers are opaque in the IR, so their pointees are kept here, under their ids.

use rspirv::spirv::{Decoration, Op};
use sinter_ir::{StructBody, Type};

use super::error::{Result, ensure, needed, unsupported};
use super::file::{Entry, File, TypeEntry};
use super::stream::{Id, Operands};
use super::{constants, layouts};
use crate::binary::counterparts::address_space;
use crate::binary::forms::MAX_DEPTH;
use crate::opaque::{Opaque, Spelling};
use crate::recorded::Recorded;

/// Far more than any device has, and few enough that one instruction may be expanded lane by lane.
const MAX_LANES: u32 = 256;
const MAX_INT_WIDTH: u32 = 4096;

pub(super) fn declare(file: &mut File<'_>, op: Op, mut operands: Operands<'_>) -> Result {
    let id = operands.word()?;
    let (mut parts, mut depth, mut opaque): (&[Id], _, _) = (&[], 0, None);
    let ir = match op {
        Op::TypeVoid => Type::VOID,
        Op::TypeBool => Type::I1,
        Op::TypeInt => match operands.word()? {
            width @ 2..=MAX_INT_WIDTH => file.module.int_type(width),
            width => return unsupported(format!("an integer of {width} bits")),
        },
        Op::TypeFloat => match operands.0 {
            [16] => Type::F16,
            [32] => Type::F32,
            [64] => Type::F64,
            _ => return unsupported("a float other than half, float and double"),
        },
        Op::TypeVector => {
            let (lane, len) = (file.ty(operands.word()?)?, operands.word()?);
            let is_number = file.module.int_width(lane).is_some() || file.module.float_kind(lane).is_some();
            ensure(is_number, "its components are not numbers or booleans")?;
            if !(1..=MAX_LANES).contains(&len) {
                return unsupported(format!("a vector of {len} components"));
            }
            file.module.vector_type(lane, len)
        }
        Op::TypeArray => {
            let element = member(file, operands.word()?, &mut depth)?;
            let len = constants::number(file, operands.word()?)?;
            let bytes = file.module.alloc_size(element).and_then(|size| size.checked_mul(len));
            ensure(bytes.is_some_and(|bytes| bytes < 1 << 48), "it is larger than any memory")?;
            file.module.array_type(element, len)
        }
        Op::TypeStruct => {
            let fields = operands.0.iter().map(|&field| member(file, field, &mut depth)).collect::<Result<_>>()?;
            let ty = fresh_struct(file, id, file.annotations.name(id));
            file.module
                .set_struct_body(ty, StructBody { fields, packed: file.annotations.of(id).has(Decoration::CPacked) });
            ensure(file.module.alloc_size(ty).is_some_and(|bytes| bytes < 1 << 48), "it is larger than any memory")?;
            ty
        }
        Op::TypeOpaque => fresh_struct(file, id, Some(file.module.name(operands.string()?))),
        Op::TypePointer | Op::TypeForwardPointer => {
            let class = operands.word()?;
            let Some(space) = address_space(class) else { return unsupported(format!("storage class {class}")) };
            let ir = file.module.pointer_to(Type::I8, space);
            if op == Op::TypePointer {
                parts = operands.take(1)?;
                let is_announced =
                    |entry: &TypeEntry| entry.ir == ir && entry.parts.is_empty() && entry.opaque.is_none();
                if matches!(file.entries.get(&id), Some(Entry::Type(entry)) if is_announced(entry)) {
                    file.entries.remove(&id);
                }
            }
            ir
        }
        Op::TypeFunction => {
            let result = operands.word()?;
            let result = if file.ty(result)? == Type::VOID { Type::VOID } else { member(file, result, &mut depth)? };
            parts = operands.0;
            let params = parts.iter().map(|&param| member(file, param, &mut depth)).collect::<Result<Vec<Type>>>()?;
            file.module.function_type(result, &params)
        }
        _ => {
            let handle = opaque.insert(Box::new(handle(file, op, operands)?));
            file.module.pointer_to(Type::I8, handle.address_space())
        }
    };
    if depth > MAX_DEPTH {
        return unsupported(format!("a type that nests more than {MAX_DEPTH} deep"));
    }
    if op != Op::TypeForwardPointer {
        layouts::check(file, id, ir, parts.first().copied().filter(|_| op == Op::TypePointer))?;
    }
    file.define(id, Entry::Type(TypeEntry { ir, parts: parts.into(), opaque, depth }))
}

/// A type that has values, as part of one that nests at least `depth` deep.
fn member(file: &File<'_>, id: Id, depth: &mut u32) -> Result<Type> {
    *depth = (*depth).max(file.type_entry(id)?.depth + 1);
    file.sized(id)
}

/// A struct without a body, which no other id stands for.
fn fresh_struct(file: &File<'_>, id: Id, name: Option<sinter_ir::Name>) -> Type {
    let module = &file.module;
    let mut name = name.map_or_else(Vec::new, |name| module.bytes(name).to_vec());
    if name.is_empty() {
        name = b"struct".to_vec();
    }
    while module.find_named_struct(module.name(&name)).is_some() {
        name.extend(format!(".{id}").bytes());
    }
    module.named_struct(Some(module.name(name)))
}

fn handle(file: &File<'_>, op: Op, mut operands: Operands<'_>) -> Result<Opaque> {
    Ok(match op {
        Op::TypeImage => {
            let sampled = file.ty(operands.word()?)?;
            ensure(sampled == Type::VOID || file.module.member_count(sampled).is_none(), "it samples no scalar")?;
            let ints = [operands.take(6)?, &[operands.optional().unwrap_or(0)]].concat();
            Opaque { element: Some(sampled), ints, ..Opaque::plain("Image") }
        }
        Op::TypeSampledImage => {
            let image = file.type_entry(operands.word()?)?.opaque.as_ref();
            needed(image.and_then(|image| image.with_kind("Image", "SampledImage")), "it is not made of an image")?
        }
        Op::TypePipe => Opaque { ints: vec![operands.word()?], ..Opaque::plain("Pipe") },
        Op::TypeSampler | Op::TypeEvent | Op::TypeDeviceEvent | Op::TypeReserveId | Op::TypeQueue => {
            Opaque::plain(&format!("{op:?}")["Type".len()..])
        }
        _ => return unsupported(format!("Op{op:?}")),
    })
}

/// The type `id` as a builtin's name records it.
pub(super) fn recorded(file: &File<'_>, id: Id) -> Result<Recorded> {
    // Pointers can point to themselves, and no builtin looks further than this.
    fn within(file: &File<'_>, id: Id, levels: u32) -> Result<Recorded> {
        let entry = file.type_entry(id)?;
        Ok(match (&entry.opaque, file.module.address_space(entry.ir)) {
            (Some(opaque), _) => Recorded::Opaque((**opaque).clone(), Spelling::Struct),
            (None, Some(space)) => {
                let pointee = entry.parts.first().filter(|_| levels > 0);
                let pointee = pointee.map(|&pointee| within(file, pointee, levels - 1)).transpose()?;
                Recorded::Pointer(space, pointee.map(Box::new))
            }
            (None, None) => Recorded::Plain(entry.ir),
        })
    }
    within(file, id, 2)
}
