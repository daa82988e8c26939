//! Older code for newer intrinsics. It may call other intrinsics, which are then expanded in their turn.

mod floats;
mod ints;
mod library;

use super::error::Lacking;
use super::nvptx;
use crate::align::Align;
use crate::attr::{Attr, AttrKind};
use crate::body::Body;
use crate::builder::Builder;
use crate::conv::CallingConv;
use crate::float::FloatKind;
use crate::handle::{Func, Inst, Type};
use crate::module::Module;
use crate::op::{BinaryOp, CastOp, Flags};
use crate::value::{Const, Value};

/// A builder with the shorthand that expansions need. All of it works lane by lane on vectors.
pub(super) struct Expander<'e, 'b> {
    build: &'e mut Builder<'b>,
    /// The fast-math flags of the call.
    fast_math: Flags,
}

impl<'b> std::ops::Deref for Expander<'_, 'b> {
    type Target = Builder<'b>;

    fn deref(&self) -> &Builder<'b> {
        self.build
    }
}

impl<'b> std::ops::DerefMut for Expander<'_, 'b> {
    fn deref_mut(&mut self) -> &mut Builder<'b> {
        self.build
    }
}

/// Replaces a call of the intrinsic `func`.
pub(super) fn call(module: &Module, body: &mut Body, inst: Inst, func: Func) -> Result<(), Lacking> {
    let (data, arguments, name) = (body[inst], body.arguments(inst).to_vec(), module.global_text(func));
    let lacking = || Lacking(format!("the intrinsic `{}`", module.speller().global(func)));
    // The types of an overload all have digits, and come last.
    let is_type =
        |part: &&str| part.starts_with(['i', 'f', 'p', 'v', 'b', 'n']) && part.contains(|c: char| c.is_ascii_digit());
    let stem = name.split('.').skip(1).take_while(|part| !is_type(part)).collect::<Vec<_>>().join(".");
    if data.op.is_terminator() {
        return Err(lacking());
    }
    let mut build = Builder::before(module, body, inst);
    let mut code = Expander { build: &mut build, fast_math: data.flags & Flags::FAST };
    match (&*stem, &*arguments) {
        ("pseudoprobe" | "fake.use" | "reloc.none" | "var.annotation", _) => body.erase(inst),
        ("ubsantrap", _) => {
            let attrs = module.function_attr_list([AttrKind::NoReturn, AttrKind::NoUnwind].map(Attr::from));
            code.call_named("llvm.trap", CallingConv::C, attrs, Type::VOID, &[]);
            body.erase(inst);
        }
        _ => {
            let result = code.value(&stem, &arguments, data.ty).filter(|&result| code.type_of(result) == data.ty);
            Builder::replace(body, inst, result.ok_or_else(lacking)?);
        }
    }
    Ok(())
}

impl<'e, 'b> Expander<'e, 'b> {
    pub(super) fn new(build: &'e mut Builder<'b>) -> Self {
        Self { build, fast_math: Flags::empty() }
    }

    fn value(&mut self, stem: &str, arguments: &[Value], result: Type) -> Option<Value> {
        match (stem, arguments) {
            (
                "expect.with.probability"
                | "annotation"
                | "ptr.annotation"
                | "threadlocal.address"
                | "preserve.static.offset",
                &[value, ..],
            ) => Some(value),
            ("is.constant", [value]) => {
                Some(Const::from(self.module.as_int(*value).is_some() || self.module.as_float(*value).is_some()).into())
            }
            ("allow.runtime.check" | "allow.ubsan.check" | "experimental.widenable.condition", _) => {
                Some(Const::TRUE.into())
            }
            ("arithmetic.fence", &[value]) => self.fence(value),
            ("ptrmask", &[pointer, mask]) => self.mask_pointer(pointer, mask),
            _ if stem.starts_with("vector.reduce.") => self.reduce(&stem["vector.reduce.".len()..], arguments),
            _ if stem.starts_with("nvvm.") => nvptx::reducing_barrier(self, stem, arguments),
            (_, &[first, ..]) if self.format_of(first).is_some() => {
                self.on_floats(stem, arguments, result).or_else(|| self.library_call(stem, arguments))
            }
            _ => self.on_ints(stem, arguments, result),
        }
    }

    fn format_of(&self, value: Value) -> Option<FloatKind> {
        self.module.float_kind(self.module.scalar_type(self.type_of(value)))
    }

    /// The type that has as many lanes as `value`, each a `lane`.
    fn shaped(&self, value: Value, lane: Type) -> Type {
        self.module.shaped_like(self.type_of(value), lane)
    }

    pub(super) fn int_like(&self, value: Value, number: i64) -> Value {
        self.int(self.type_of(value), number)
    }

    pub(super) fn with_constant(&mut self, op: BinaryOp, value: Value, number: i64) -> Value {
        let constant = self.int_like(value, number);
        self.binary(op, value, constant)
    }

    /// Calls an intrinsic that has the type of its first argument, and is named after that alone.
    pub(super) fn intrinsic(&mut self, stem: &str, arguments: &[Value]) -> Value {
        let ty = self.type_of(arguments[0]);
        let name = format!("llvm.{stem}.{}", self.module.overload_name(ty));
        self.pure_call(&name, CallingConv::C, ty, arguments)
    }

    fn pure_call(&mut self, name: &str, conv: CallingConv, result: Type, arguments: &[Value]) -> Value {
        let call = self.call_pure(name, conv, result, arguments);
        self.with_fast_math(call)
    }

    fn with_fast_math(&mut self, value: Value) -> Value {
        if let Some(inst) = value.as_inst().filter(|_| self.format_of(value).is_some()) {
            self.build.body[inst].flags = self.fast_math;
        }
        value
    }

    /// The lanes are taken in order, as a reduction of floats demands.
    fn reduce(&mut self, operation: &str, arguments: &[Value]) -> Option<Value> {
        let (&vector, start) = arguments.split_last()?;
        let lanes = self.lanes(vector)?;
        let combine = |all, lane| match (BinaryOp::from_keyword(operation.as_bytes()), operation) {
            (Some(op), _) => {
                let combined = self.binary(op, all, lane);
                self.with_fast_math(combined)
            }
            (_, "fmax" | "fmin") => self.intrinsic(&format!("{}num", &operation[1..]), &[all, lane]),
            _ => self.intrinsic(operation.trim_start_matches('f'), &[all, lane]),
        };
        start.iter().copied().chain(lanes).reduce(combine)
    }

    /// Moves the pointer by what the mask takes from its address, which keeps its provenance.
    fn mask_pointer(&mut self, pointer: Value, mask: Value) -> Option<Value> {
        let ty = self.type_of(pointer);
        self.module.address_space(ty)?;
        let mask_type = self.type_of(mask);
        let address = self.cast(CastOp::PtrToInt, pointer, mask_type);
        let masked = self.binary(BinaryOp::And, address, mask);
        let offset = self.binary(BinaryOp::Sub, masked, address);
        let moved = self.gep(Flags::empty(), Type::I8, pointer, &[offset]);
        Some(self.adapt(moved, ty))
    }

    /// Hides `value` from the optimiser, so that nothing is reassociated or contracted across it.
    fn fence(&mut self, value: Value) -> Option<Value> {
        if self.module.triple.starts_with("nvptx") {
            return self.floatwise(&[value], |build, lane| nvptx::fence(build, lane[0]));
        }
        let (ty, position) = (self.type_of(value), self.position);
        self.position = self.body.start_of(self.body.entry());
        let align: Align = self.module.align_of(ty);
        let slot = self.alloca(ty, align);
        self.position = position;
        let (store, load) = (self.store(value, slot, align), self.load(ty, slot, align));
        for access in [store].into_iter().chain(load.as_inst()) {
            self.body[access].flags = Flags::VOLATILE;
        }
        Some(load)
    }
}
