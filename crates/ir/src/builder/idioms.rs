//! Sequences that several of sinter's own rewrites build.

use smallvec::SmallVec;

use super::Builder;
use crate::attr::{Attr, AttrKind, MemoryEffects};
use crate::body::{Body, Position};
use crate::constant::{ConstKind, InlineAsm};
use crate::conv::CallingConv;
use crate::float::FloatKind;
use crate::handle::{AttrList, Inst, Type};
use crate::op::{Call, CastOp};
use crate::types::TypeKind;
use crate::value::Value;

#[doc(hidden)]
impl Builder<'_> {
    /// Puts `new` in the place of `inst`, under its name if it has none.
    pub fn replace(body: &mut Body, inst: Inst, new: Value) {
        if new.as_inst().is_some() && body.name(new).is_none() {
            body.set_name(new, body[inst].name);
        }
        body.replace(inst, new);
    }

    /// Calls a function that neither touches memory nor unwinds, and declares it so if it is new.
    pub fn call_pure(&mut self, name: &str, conv: CallingConv, result: Type, arguments: &[Value]) -> Value {
        self.call_named(name, conv, self.pure_attrs(), result, arguments).into()
    }

    /// Calls inline assembly. Without side effects, it does not touch memory either.
    pub fn call_asm(&mut self, asm: InlineAsm, result: Type, arguments: &[Value]) -> Inst {
        let module = self.module;
        let params: SmallVec<[Type; 8]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let ty = module.function_type(result, &params);
        let attrs = match asm.side_effects {
            true => module.function_attr_list([AttrKind::Convergent, AttrKind::NoUnwind].map(Attr::from)),
            false => self.pure_attrs(),
        };
        let asm = module.intern_const(module.pointer_to(ty, 0), ConstKind::Asm(Box::new(asm)));
        self.call_as(Call::new(ty, CallingConv::C, attrs), asm, arguments)
    }

    fn pure_attrs(&self) -> AttrList {
        self.module.function_attr_list(self.module.memory_attrs(MemoryEffects::NONE).chain([AttrKind::NoUnwind.into()]))
    }

    /// A struct of two members.
    pub fn pair(&mut self, first: Value, second: Value) -> Value {
        let ty = self.module.struct_type(&[self.type_of(first), self.type_of(second)]);
        let half = self.insert_value(self.module.undef(ty), first, &[0]);
        self.insert_value(half, second, &[1])
    }

    /// Puts a loop ahead of `inst`, and goes on before that. From a state that starts as `first`, `step` adds straight
    /// code that gives the next state and whether the loop is done.
    pub fn repeat_before(&mut self, inst: Inst, first: Value, step: impl FnOnce(&mut Self, Value) -> (Value, Value)) {
        let before = self.body.block_of(inst);
        let after = self.body.split_block(inst, None);
        let again = self.body.create_block(None);
        self.body.place_block(again, Some(after));
        self.position = Position::End(before);
        self.br(again);

        self.position = Position::End(again);
        let state = self.phi(self.type_of(first), &[(first, before)]);
        let (next, is_done) = step(self, state.into());
        self.body.push_entry(state, next, again);
        self.cond_br(is_done, after, again);
        self.position = Position::Before(inst);
    }

    /// The lanes of a vector whose length is fixed, or a scalar by itself.
    pub fn lanes(&mut self, value: Value) -> Option<Vec<Value>> {
        let TypeKind::Vector { len, scalable, .. } = *self.module.ty(self.type_of(value)) else {
            return Some(vec![value]);
        };
        let lane = |index: u32| self.extract_element(value, self.int(Type::I32, index.into()));
        (!scalable).then(|| (0..len).map(lane).collect())
    }

    /// Applies `each` to the same lane of all `arguments`, and puts the results together as the type of the first.
    /// A scalar among vectors serves every lane.
    pub fn lanewise(
        &mut self,
        arguments: &[Value],
        mut each: impl FnMut(&mut Self, &[Value]) -> Option<Value>,
    ) -> Option<Value> {
        let ty = self.type_of(arguments[0]);
        if self.module.scalar_type(ty) == ty {
            return each(self, arguments);
        }
        let columns = arguments.iter().map(|&argument| self.lanes(argument)).collect::<Option<Vec<_>>>()?;
        let mut result: Value = self.module.undef(ty).into();
        for index in 0..columns[0].len() {
            let lane = each(self, &columns.iter().map(|column| column[index % column.len()]).collect::<Vec<_>>())?;
            result = self.insert_element(result, lane, self.int(Type::I32, index as i64));
        }
        Some(result)
    }

    /// As [`Self::lanewise`], for an operation that only `float` and `double` have. Narrower lanes go through `float`.
    pub fn floatwise(
        &mut self,
        arguments: &[Value],
        mut each: impl FnMut(&mut Self, &[Value]) -> Value,
    ) -> Option<Value> {
        let ty = self.module.scalar_type(self.type_of(arguments[0]));
        let wide = match self.module.float_kind(ty)? {
            FloatKind::Half | FloatKind::BFloat | FloatKind::Float => Type::F32,
            FloatKind::Double => Type::F64,
            _ => return None,
        };
        self.lanewise(arguments, |build, lane| {
            let widen = |&value: &Value| {
                if build.type_of(value) == ty { build.cast(CastOp::FpExt, value, wide) } else { value }
            };
            let widened: SmallVec<[Value; 4]> = lane.iter().map(widen).collect();
            let result = each(build, &widened);
            Some(build.cast(CastOp::FpTrunc, result, ty))
        })
    }
}
