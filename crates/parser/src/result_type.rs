//! The type of an operation's result, where its operands decide it. Instructions and constant expressions agree.

use sinter_ir::{Op, Type, TypeKind, Value};

use crate::error::Parsed;
use crate::parser::Parser;

impl Parser<'_, '_> {
    #[inline(always)]
    pub(crate) fn type_of(&self, value: Value) -> Type {
        self.module().type_of(&self.locals.body, value)
    }

    /// `at` is the place of the operation's word.
    pub(crate) fn derived_type(&self, at: usize, op: Op, operands: &[Value]) -> Parsed<Type> {
        let module = self.module();
        let is_vector = |ty| matches!(module.ty(ty), TypeKind::Vector { .. });
        let first = operands.first().map_or(Type::VOID, |&first| self.type_of(first));
        let (ty, rule) = match (op, operands) {
            (Op::Gep(source), _) => {
                self.check_pointee(at, first, source)?;
                let ty = module.gep_type(source, operands, |operand| self.type_of(operand));
                (ty, "takes a pointer and integer indices that fit its type; a struct's index is a constant `i32`")
            }
            (Op::ICmp(_) | Op::FCmp(_), [_, _]) => (Some(module.shaped_like(first, Type::I1)), ""),
            (Op::Select, &[_, yes, _]) => (Some(self.type_of(yes)), ""),
            (Op::ExtractElement, [_, _]) => (is_vector(first).then(|| module.scalar_type(first)), "takes a vector"),
            (Op::ShuffleVector, &[_, _, mask]) => {
                let mask = self.type_of(mask);
                let ty =
                    (is_vector(first) && is_vector(mask)).then(|| module.shaped_like(mask, module.scalar_type(first)));
                (ty, "takes two vectors and a mask")
            }
            (Op::ExtractValue(path), [_]) => {
                (module.extracted_type(first, module.indices(path)), "has an index that does not fit its aggregate")
            }
            (Op::FNeg | Op::Freeze, [_])
            | (Op::Binary(_) | Op::InsertValue(_), [_, _])
            | (Op::InsertElement, [_, _, _]) => (Some(first), ""),
            _ => (None, "has the wrong number of operands"),
        };
        ty.ok_or_else(|| self.back_at(at).fault_about(rule))
    }

    /// Text that reaches one type through a pointer to another is valid only with opaque pointers.
    #[inline]
    pub(crate) fn check_pointee(&self, at: usize, pointer: Type, pointee: Type) -> Parsed<()> {
        if self.typed_pointers && self.module().pointee(self.module().scalar_type(pointer)) != Some(pointee) {
            return Err(self.back_at(at).fault("this pointer points to another type"));
        }
        Ok(())
    }
}
