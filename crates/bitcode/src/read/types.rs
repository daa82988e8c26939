//! The table of types. Only a named struct may be mentioned ahead of its record, so those are made first.

use rustc_hash::FxHashSet;
use sinter_ir::{FloatKind, MAX_INT_WIDTH, Module, Name, Signature, StructBody, TargetType, Type, TypeKind};

use super::budget::{Budget, Extent};
use super::decoder::missing;
use crate::error::{Decoded, Fault};
use crate::schema::codes::types;
use crate::stream::{BlockReader, Entry, Fields};

struct Record {
    at: usize,
    code: u32,
    fields: Box<[u64]>,
    /// That of a struct or target type.
    name: Box<[u8]>,
}

pub(super) struct Records(Vec<Record>);

impl Records {
    pub(super) fn read(mut contents: BlockReader<'_, '_>) -> Decoded<Self> {
        let (mut records, mut fields, mut name) = (Vec::new(), Vec::new(), Box::default());
        loop {
            match contents.next(&mut fields)? {
                Entry::Record(types::COUNT) | Entry::Block(_) => {}
                Entry::Record(types::NAME) => name = Fields(&fields).bytes().collect(),
                Entry::Record(code) => {
                    let (at, name) = (contents.entry_at, std::mem::take(&mut name));
                    records.push(Record { at, code, fields: fields[..].into(), name });
                }
                Entry::End => return Ok(Self(records)),
            }
        }
    }

    /// Whether the pointers are typed, if there are any.
    pub(super) fn typed_pointers(&self) -> Option<bool> {
        let has = |code| self.0.iter().any(|record| record.code == code);
        if has(types::POINTER) { Some(false) } else { has(types::TYPED_POINTER).then_some(true) }
    }

    pub(super) fn intern(&self, module: &Module, budget: &Budget) -> Decoded<Vec<Type>> {
        let (mut table, mut names) = (Table { module, known: Vec::new(), parts: Vec::new() }, FxHashSet::default());
        for record in &self.0 {
            let is_named = matches!(record.code, types::NAMED_STRUCT | types::OPAQUE_STRUCT);
            let name = (is_named && !record.name.is_empty()).then(|| module.name(&record.name));
            if name.is_some_and(|name| !names.insert(name)) {
                return Err(Fault::from("two structs have this name").at(record.at));
            }
            table.known.push(is_named.then(|| (module.named_struct(name), Extent::LEAF)));
        }
        for (id, record) in self.0.iter().enumerate() {
            table.define(id, record, budget).map_err(|fault| fault.at(record.at))?;
        }
        Ok(table.known.into_iter().flatten().map(|(ty, _)| ty).collect())
    }
}

struct Table<'a> {
    module: &'a Module,
    known: Vec<Option<(Type, Extent)>>,
    /// Those of the type that is being read.
    parts: Vec<Extent>,
}

impl Table<'_> {
    fn define(&mut self, id: usize, record: &Record, budget: &Budget) -> Decoded<()> {
        let mut fields = Fields(&record.fields);
        match self.known[id] {
            Some((named, _)) if record.code == types::NAMED_STRUCT => {
                let body = self.struct_body(fields)?;
                self.module.set_struct_body(named, body);
                Extent::around(self.parts.drain(..), budget)?;
            }
            Some(_) => {}
            None => {
                let kind = self.kind(record.code, &mut fields, self.module.name(&record.name))?;
                self.known[id] = Some((self.module.intern_type(kind), Extent::around(self.parts.drain(..), budget)?));
            }
        }
        Ok(())
    }

    fn part(&mut self, id: u64) -> Decoded<Type> {
        let known = usize::try_from(id).ok().and_then(|index| *self.known.get(index)?);
        let (ty, extent) = known.ok_or_else(|| missing("earlier type", id))?;
        self.parts.push(extent);
        Ok(ty)
    }

    fn list(&mut self, ids: Fields<'_>) -> Decoded<Box<[Type]>> {
        ids.0.iter().map(|&id| self.part(id)).collect()
    }

    fn struct_body(&mut self, mut fields: Fields<'_>) -> Decoded<StructBody> {
        Ok(StructBody { packed: fields.next()? != 0, fields: self.list(fields)? })
    }

    fn kind(&mut self, code: u32, fields: &mut Fields<'_>, name: Name) -> Decoded<TypeKind> {
        Ok(match code {
            types::VOID => TypeKind::Void,
            types::LABEL => TypeKind::Label,
            types::METADATA => TypeKind::Metadata,
            types::TOKEN => TypeKind::Token,
            types::X86_MMX => TypeKind::X86Mmx,
            types::X86_AMX => TypeKind::X86Amx,
            types::HALF => TypeKind::Float(FloatKind::Half),
            types::BFLOAT => TypeKind::Float(FloatKind::BFloat),
            types::FLOAT => TypeKind::Float(FloatKind::Float),
            types::DOUBLE => TypeKind::Float(FloatKind::Double),
            types::X86_FP80 => TypeKind::Float(FloatKind::X86Fp80),
            types::FP128 => TypeKind::Float(FloatKind::Fp128),
            types::PPC_FP128 => TypeKind::Float(FloatKind::PpcFp128),
            types::INTEGER => TypeKind::Int(width(fields.next_u32()?)?),
            types::BYTE => TypeKind::Byte(width(fields.next_u32()?)?),
            types::POINTER => TypeKind::Ptr { space: address_space(fields.next()?)?, pointee: None },
            types::TYPED_POINTER => {
                let pointee = Some(self.part(fields.next()?)?).filter(|_| self.module.dialect.typed_pointers);
                TypeKind::Ptr { space: address_space(fields.or_zero())?, pointee }
            }
            types::ARRAY => TypeKind::Array { len: fields.next()?, element: self.part(fields.next()?)? },
            types::VECTOR => {
                let (len, element) = (fields.next_u32()?, self.part(fields.next()?)?);
                let lane = self.module.ty(element);
                if len == 0
                    || !(lane.parts().next().is_none() || matches!(lane, TypeKind::Ptr { .. } | TypeKind::Target(_)))
                {
                    return Err("a vector has at least one lane, and its lanes are scalars".into());
                }
                TypeKind::Vector { len, element, scalable: fields.or_zero() != 0 }
            }
            types::STRUCT => TypeKind::Struct(self.struct_body(*fields)?),
            types::FUNCTION => {
                let (variadic, result) = (fields.next()? != 0, self.part(fields.next()?)?);
                TypeKind::Function(Signature { result, params: self.list(*fields)?, variadic })
            }
            types::TARGET => {
                let count = fields.next()?;
                let types = self.list(fields.take(count)?)?;
                let ints = (0..fields.len()).map(|_| fields.next_u32()).collect::<Decoded<_>>()?;
                TypeKind::Target(Box::new(TargetType { name, types, ints }))
            }
            _ => return Err(Fault::unknown("type", code)),
        })
    }
}

fn width(bits: u32) -> Decoded<u32> {
    match bits {
        1..=MAX_INT_WIDTH => Ok(bits),
        _ => Err(format!("an integer has 1 to {MAX_INT_WIDTH} bits").into()),
    }
}

pub(super) fn address_space(number: u64) -> Decoded<u32> {
    if number < 1 << 24 { Ok(number as u32) } else { Err("an address space has at most 24 bits".into()) }
}
