//! Types. A pointer inside an aggregate points to numbers or else to bytes, so no type leads back to itself.

use rspirv::spirv::{Capability, Decoration, Op, StorageClass};
use sinter_ir::{Type, TypeKind};

use super::sections::Id;
use super::type_table::ImageType;
use super::writer::Writer;
use crate::binary::counterparts::storage_class;
use crate::binary::forms::{Form, carrier, form};
use crate::binary::refusal::{Result, needed, refuse};
use crate::opaque::{Access, Image, Opaque};

pub(super) fn class_of(space: u32) -> Result<StorageClass> {
    storage_class(space).map_or_else(|| refuse(format!("SPIR-V has no address space {space}")), Ok)
}

impl Writer<'_> {
    /// The type of values of type `ty`. An opaque pointer points to bytes.
    pub(super) fn ty(&mut self, ty: Type) -> Result<Id> {
        if let Some(&id) = self.types.by_ir.get(&ty) {
            return Ok(id);
        }
        let id = self.nested(|this| this.new_type(ty))?;
        self.types.by_ir.insert(ty, id);
        Ok(id)
    }

    /// [`Self::ty`] for something that is computed with. Without that, `half` needs a lesser capability.
    pub(super) fn value_type(&mut self, ty: Type) -> Result<Id> {
        if self.module.scalar_type(ty) == Type::F16 {
            self.out.require(Capability::Float16)?;
        }
        self.ty(ty)
    }

    /// The type of a `ty` inside an aggregate.
    pub(super) fn member_type(&mut self, ty: Type) -> Result<Id> {
        let module = self.module;
        let is_number =
            |pointee| !module.is_pointer(pointee) && module.layout(pointee).is_some() && !module.is_aggregate(pointee);
        match module.address_space(ty) {
            Some(space) if !module.pointee(ty).is_some_and(is_number) && Opaque::from_type(module, ty).is_none() => {
                self.pointer_to(Type::I8, class_of(space)?)
            }
            _ => self.ty(ty),
        }
    }

    /// The type of memory that holds a `ty`.
    pub(super) fn memory_type(&mut self, ty: Type) -> Result<Id> {
        if let TypeKind::Named(named) = self.module.ty(ty)
            && named.body().is_none()
        {
            return self.ty(ty);
        }
        let stored = self.layouts.storage_type(self.module, ty);
        self.ty(stored)
    }

    pub(super) fn pointer_to(&mut self, pointee: Type, class: StorageClass) -> Result<Id> {
        let pointee = self.memory_type(pointee)?;
        self.pointer(class, pointee)
    }

    pub(super) fn pointer(&mut self, class: StorageClass, pointee: Id) -> Result<Id> {
        if let Some(&id) = self.types.pointers.get(&(class, pointee)) {
            return Ok(id);
        }
        if class == StorageClass::Generic {
            self.out.require(Capability::GenericPointer)?;
        }
        let id = self.distinct(Op::TypePointer, &[class as u32, pointee])?;
        self.types.pointers.insert((class, pointee), id);
        self.types.pointer_parts.insert(id, (class, pointee));
        Ok(id)
    }

    pub(super) fn unique(&mut self, op: Op, operands: &[u32]) -> Result<Id> {
        let words = [&[op as u32], operands].concat();
        if let Some(&id) = self.types.by_words.get(&words) {
            return Ok(id);
        }
        let id = self.distinct(op, operands)?;
        self.types.by_words.insert(words, id);
        Ok(id)
    }

    fn distinct(&mut self, op: Op, operands: &[u32]) -> Result<Id> {
        let id = self.out.fresh_id();
        self.out.globals.push_all(op, &[&[id], operands])?;
        Ok(id)
    }

    fn new_type(&mut self, ty: Type) -> Result<Id> {
        let module = self.module;
        if let Some((opaque, _)) = Opaque::from_type(module, ty) {
            let id = self.handle_type(&opaque)?;
            self.types.handles.insert(id);
            return Ok(id);
        }
        match (module.ty(ty), form(module, ty)) {
            (TypeKind::Void, _) => self.unique(Op::TypeVoid, &[]),
            (TypeKind::Int(_), Form::Truth) => self.unique(Op::TypeBool, &[]),
            (&TypeKind::Int(width), Form::Narrow) => self.ty(carrier(module, width)),
            (&TypeKind::Int(width), Form::Wide) => self.array(Type::I64, width.div_ceil(64).into()),
            (&TypeKind::Int(width), _) => {
                let needs = [(8, Capability::Int8), (16, Capability::Int16), (64, Capability::Int64)];
                needs.into_iter().filter(|row| row.0 == width).try_for_each(|row| self.out.require(row.1))?;
                self.unique(Op::TypeInt, &[width, 0])
            }
            (TypeKind::Float(kind), _) if matches!(ty, Type::F16 | Type::F32 | Type::F64) => {
                let needs = [(Type::F16, Capability::Float16Buffer), (Type::F64, Capability::Float64)];
                needs.into_iter().filter(|row| row.0 == ty).try_for_each(|row| self.out.require(row.1))?;
                self.unique(Op::TypeFloat, &[kind.bits()])
            }
            (&TypeKind::Vector { len, element, scalable: false }, Form::Scattered) => self.array(element, len.into()),
            (&TypeKind::Vector { len, element, scalable: false }, _) => {
                if len > 4 {
                    self.out.require(Capability::Vector16)?;
                }
                let lane = self.ty(element)?;
                self.unique(Op::TypeVector, &[lane, len])
            }
            (&TypeKind::Array { len, element }, _) => self.array(element, len),
            (&TypeKind::Ptr { space, pointee }, _) => self.pointer_to(pointee.unwrap_or(Type::I8), class_of(space)?),
            (TypeKind::Struct(_) | TypeKind::Named(_), _) => self.structure(ty),
            _ => refuse(format!("SPIR-V has no type `{}`", self.spell(ty))),
        }
    }

    fn array(&mut self, element: Type, len: u64) -> Result<Id> {
        // An empty array is never in memory, where its length would matter.
        let len = self.module.const_int(if len >> 32 == 0 { Type::I32 } else { Type::I64 }, len.max(1) as i64);
        let operands = [self.member_type(element)?, self.at_top_level(|this| this.constant(len))?.id];
        self.unique(Op::TypeArray, &operands)
    }

    fn structure(&mut self, ty: Type) -> Result<Id> {
        let module = self.module;
        let name =
            if let TypeKind::Named(named) = module.ty(ty) { named.name().map(|name| module.bytes(name)) } else { None };
        let Some(body) = module.struct_body(ty) else {
            let id = self.out.fresh_id();
            self.out.globals.push_described(Op::TypeOpaque, id, name.unwrap_or_default());
            return Ok(id);
        };
        let fields = body.fields.iter().map(|&field| self.member_type(field)).collect::<Result<Vec<Id>>>()?;
        let id = self.distinct(Op::TypeStruct, &fields)?;
        if body.packed {
            self.out.decorations.push(Op::Decorate, [id, Decoration::CPacked as u32]);
        }
        name.into_iter().for_each(|name| self.out.names.push_described(Op::Name, id, name));
        Ok(id)
    }

    fn handle_type(&mut self, opaque: &Opaque) -> Result<Id> {
        let (op, capability) = match (opaque.kind.as_str(), &opaque.ints[..]) {
            ("Image", _) => return self.image_type(opaque),
            ("SampledImage", _) => {
                let image = self.image_type(opaque)?;
                return self.sampled_image_type(image);
            }
            ("Sampler", []) => (Op::TypeSampler, Capability::ImageBasic),
            ("Event", []) => (Op::TypeEvent, Capability::Kernel),
            ("DeviceEvent", []) => (Op::TypeDeviceEvent, Capability::DeviceEnqueue),
            ("Queue", []) => (Op::TypeQueue, Capability::DeviceEnqueue),
            ("ReserveId", []) => (Op::TypeReserveId, Capability::Pipes),
            ("Pipe", [0..=2]) => (Op::TypePipe, Capability::Pipes),
            _ => return refuse(format!("the type `{}` is not supported", opaque.struct_name(self.module))),
        };
        self.out.require(capability)?;
        self.unique(op, &opaque.ints)
    }

    pub(super) fn sampled_image_type(&mut self, image: Id) -> Result<Id> {
        if !self.types.images.contains_key(&image) {
            return refuse("what it samples is not an image");
        }
        let id = self.unique(Op::TypeSampledImage, &[image])?;
        self.types.sampled_images.insert(id, image);
        self.types.handles.insert(id);
        Ok(id)
    }

    fn image_type(&mut self, image: &Opaque) -> Result<Id> {
        let parts = image.element.zip(image.shape()).filter(|_| matches!(image.ints.len(), 6 | 7));
        let (sampled, shape) = needed(parts, "an image type has the wrong parameters")?;
        let needs = [
            (true, Capability::ImageBasic),
            (image.access() == Some(Access::ReadWrite), Capability::ImageReadWrite),
            (sampled == Type::I64, Capability::Int64ImageEXT),
            (shape.dim == 0, Capability::Sampled1D),
            (shape.dim == Image::BUFFER, Capability::SampledBuffer),
        ];
        needs.into_iter().filter(|row| row.0).try_for_each(|row| self.out.require(row.1))?;
        let operands = [&[self.ty(sampled)?], &image.ints[..]].concat();
        let id = self.unique(Op::TypeImage, &operands)?;
        self.types.images.insert(id, ImageType { shape, sampled });
        Ok(id)
    }
}
