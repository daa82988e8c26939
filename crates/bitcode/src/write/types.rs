//! The table of types.

use sinter_ir::{FloatKind, Name, StructBody, TypeKind};

use super::encoder::Encoder;
use super::shapes;
use crate::schema::codes::types;

impl Encoder<'_> {
    pub(super) fn types(&mut self) {
        let all = self.survey.types.items();
        self.out.enter_defining(&shapes::TYPES);
        self.out.record(types::COUNT, &[all.len() as u64]);
        for &ty in all {
            let code = self.type_fields(self.module.ty(ty));
            self.emit(code);
        }
        self.out.leave();
    }

    fn type_fields(&mut self, kind: &TypeKind) -> u32 {
        match *kind {
            TypeKind::Void => types::VOID,
            TypeKind::Label => types::LABEL,
            TypeKind::Metadata => types::METADATA,
            TypeKind::Token => types::TOKEN,
            TypeKind::X86Mmx => types::X86_MMX,
            TypeKind::X86Amx => types::X86_AMX,
            TypeKind::Float(FloatKind::Half) => types::HALF,
            TypeKind::Float(FloatKind::BFloat) => types::BFLOAT,
            TypeKind::Float(FloatKind::Float) => types::FLOAT,
            TypeKind::Float(FloatKind::Double) => types::DOUBLE,
            TypeKind::Float(FloatKind::X86Fp80) => types::X86_FP80,
            TypeKind::Float(FloatKind::Fp128) => types::FP128,
            TypeKind::Float(FloatKind::PpcFp128) => types::PPC_FP128,
            TypeKind::Int(width) | TypeKind::Byte(width) => {
                self.push(width);
                if matches!(kind, TypeKind::Int(_)) { types::INTEGER } else { types::BYTE }
            }
            TypeKind::Ptr { space, pointee } => {
                pointee.into_iter().for_each(|pointee| self.push_type(pointee));
                self.push(space);
                if pointee.is_some() { types::TYPED_POINTER } else { types::POINTER }
            }
            TypeKind::Array { len, element } => {
                self.push(len);
                self.push_type(element);
                types::ARRAY
            }
            TypeKind::Vector { len, element, scalable } => {
                self.push(len);
                self.push_type(element);
                self.fields.extend(scalable.then_some(1));
                types::VECTOR
            }
            TypeKind::Struct(ref body) => {
                self.struct_fields(Some(body));
                types::STRUCT
            }
            TypeKind::Named(ref named) => {
                named.name().into_iter().for_each(|name| self.type_name(name));
                self.struct_fields(named.body());
                if named.body().is_some() { types::NAMED_STRUCT } else { types::OPAQUE_STRUCT }
            }
            TypeKind::Function(ref signature) => {
                self.push(signature.variadic);
                kind.parts().for_each(|part| self.push_type(part));
                types::FUNCTION
            }
            TypeKind::Target(ref target) => {
                self.type_name(target.name);
                self.push(target.types.len() as u64);
                target.types.iter().for_each(|&part| self.push_type(part));
                target.ints.iter().for_each(|&int| self.push(int));
                types::TARGET
            }
            _ => unreachable!("every type has a record"),
        }
    }

    fn type_name(&mut self, name: Name) {
        self.out.text_record(types::NAME, &[], self.module.bytes(name));
    }

    fn struct_fields(&mut self, body: Option<&StructBody>) {
        self.push(body.is_some_and(|body| body.packed));
        body.into_iter().flat_map(|body| &body.fields).for_each(|&field| self.push_type(field));
    }
}
