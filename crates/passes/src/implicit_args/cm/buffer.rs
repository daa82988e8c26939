//! The implicit-arguments buffer, through which functions with a fixed signature get their values.

use sinter_ir::{
    Attr, AttrKind, BinaryOp, Builder, CallingConv, CastOp, Flags, Global, GlobalData, GlobalKind, MemoryEffects,
    ModRef, Module, Name, Param, StructBody, Type, Value, Variable,
};

use super::value::Implicit;
use crate::implicit_args::error::{ImplicitArgError, Result};

/// Where a thread finds what it was started with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Payload {
    /// In memory, as on XeHP and later.
    #[default]
    Memory,
    /// In registers, as on older parts.
    Registers,
}

/// A struct type that the runtime defines.
struct Record {
    name: &'static str,
    fields: &'static [Type],
}

const BUFFER: Record = {
    let (byte, word, wide) = (Type::I8, Type::I32, Type::I64);
    Record {
        name: "vc.implicit.args.buf.type",
        fields: &[
            byte, byte, byte, byte, word, word, word, wide, wide, wide, wide, wide, wide, wide, wide, word, word, word,
        ],
    }
};
const LOCAL_ID: Record = Record { name: "vc.ia.local.id.type", fields: &[Type::I16; 3] };

/// Fields of [`BUFFER`]; of a triple, the first.
const LOCAL_SIZE: usize = 4;
const PRINTF_BUFFER: usize = 10;
const LOCAL_ID_TABLE: usize = 14;
const GROUP_COUNT: usize = 15;

/// The variables that stand for registers.
const BUFFER_VARIABLE: &str = "llvm.vc.predef.var.impl.args.buf";
const LOCAL_ID_VARIABLE: &str = "llvm.vc.predef.var.loc.id.buf";

const GLOBAL_SPACE: u32 = 1;
const PAYLOAD_SPACE: u32 = 6;
/// The byte of `r0` that holds the thread's number in its group.
const THREAD_ID_BYTE: i64 = 8;
/// The low bits of the first word of `r0` are not part of the buffer's address.
const ADDRESS_MASK: i64 = -64;

impl Record {
    fn body(&self) -> StructBody {
        StructBody { fields: self.fields.into(), packed: false }
    }

    fn ty(&self, module: &Module) -> Type {
        let ty = module.named_struct(Some(module.name(self.name)));
        module.set_struct_body(ty, self.body());
        ty
    }

    /// The record in address space `space` at the integer `address`.
    fn at(&self, build: &mut Builder<'_>, address: Value, space: u32, name: &str) -> Value {
        let pointer = build.cast(CastOp::IntToPtr, address, build.module.pointer_to(self.ty(build.module), space));
        build.named(pointer, name)
    }

    fn field(&self, build: &mut Builder<'_>, flags: Flags, record: Value, field: usize, name: &str) -> Value {
        let indices = [0, field as i64].map(|index| build.int(Type::I32, index));
        let pointer = build.gep(flags, self.ty(build.module), record, &indices);
        build.named(pointer, name)
    }

    fn load(&self, build: &mut Builder<'_>, record: Value, field: usize, name: &str) -> Value {
        let pointer = self.field(build, Flags::GEP_INBOUNDS, record, field, &format!("{name}.ptr"));
        let value = build.load(self.fields[field], pointer, build.module.align_of(self.fields[field]));
        build.named(value, name)
    }

    /// Three fields from `first` on, as a vector.
    fn load_triple(&self, build: &mut Builder<'_>, record: Value, first: usize, name: &str) -> Value {
        let lanes = [0, 1, 2].map(|axis| self.load(build, record, first + axis, name));
        let mut vector = build.module.undef(build.module.vector_type(self.fields[first], 3)).into();
        for (axis, name) in ["impl.arg.vec.insert.0", "impl.arg.vec.insert.1", "impl.arg.vec"].into_iter().enumerate() {
            vector = build.insert_element(vector, lanes[axis], build.int(Type::I64, axis as i64));
            build.named(vector, name);
        }
        vector
    }
}

/// An intrinsic that reaches the payload.
#[derive(Clone, Copy)]
enum Access {
    R0Word,
    R0,
    ReadVariable,
    WriteVariable,
}

impl Access {
    fn name_and_type(self, module: &Module) -> (String, Type) {
        let (variable, int) = (module.pointer_to(Type::I64, 0), Type::I32);
        let pointer = if module.dialect.typed_pointers { "p0i64" } else { "p0" };
        match self {
            Self::R0Word => ("llvm.genx.r0.i32".into(), module.function_type(int, &[])),
            Self::R0 => ("llvm.genx.r0.v4i32".into(), module.function_type(module.vector_type(int, 4), &[])),
            Self::ReadVariable => (
                format!("llvm.vc.internal.read.variable.region.i64.{pointer}"),
                module.function_type(Type::I64, &[variable, int, int, int, int]),
            ),
            Self::WriteVariable => (
                format!("llvm.vc.internal.write.variable.region.{pointer}.i64.i1"),
                module.function_type(Type::VOID, &[variable, Type::I64, int, int, Type::I1]),
            ),
        }
    }

    fn call(self, build: &mut Builder<'_>, arguments: &[Value]) -> Value {
        let module = build.module;
        let (name, ty) = self.name_and_type(module);
        let access = if matches!(self, Self::WriteVariable) { ModRef::Write } else { ModRef::Read };
        let memory = module.memory_attrs(MemoryEffects::everywhere(access));
        let attrs = module.function_attr_list(memory.chain([Attr::Flag(AttrKind::NoUnwind)]));
        let callee = module.as_func(module.declare(name, ty, CallingConv::C, attrs));
        build.call(callee.expect("reserved names were checked"), arguments).into()
    }
}

impl Payload {
    /// Makes sure that whatever the module has under the names that are needed can be reused.
    pub(super) fn check_names(self, module: &Module) -> Result<()> {
        let clash = |name: String| Err(ImplicitArgError::ReservedName { name });
        for record in [BUFFER, LOCAL_ID] {
            let known = module.find_name(record.name).and_then(|name| module.find_named_struct(name));
            if known.and_then(|ty| module.struct_body(ty)).is_some_and(|body| *body != record.body()) {
                return clash(format!("%{}", record.name));
            }
        }
        let (accesses, variables): (_, &[&str]) = match self {
            Self::Memory => ([Access::R0Word, Access::R0], &[]),
            Self::Registers => ([Access::ReadVariable, Access::WriteVariable], &[BUFFER_VARIABLE, LOCAL_ID_VARIABLE]),
        };
        let functions = accesses.map(|access| access.name_and_type(module));
        for (name, ty) in functions.into_iter().chain(variables.iter().map(|&name| (name.into(), Type::I64))) {
            let fits = |known: &GlobalData| match known.kind {
                GlobalKind::Variable(_) => known.value_type() == ty && known.address_space() == 0,
                GlobalKind::Function(_) => known.value_type() == ty,
                GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
            };
            if module.find_global(&name).is_some_and(|known| !fits(&module[known])) {
                return clash(format!("@{name}"));
            }
        }
        Ok(())
    }

    /// Adds the predefined variables that this payload needs and the module lacks.
    pub(super) fn declare_variables(self, module: &mut Module) {
        for name in [BUFFER_VARIABLE, LOCAL_ID_VARIABLE] {
            if self == Self::Registers && module.find_global(name).is_none() {
                let mut variable = Variable::new(None);
                variable.attrs = module.attr_set([Attr::String(module.name("VCPredefinedVariable"), Name::EMPTY)]);
                let data = GlobalData::new(Some(module.name(name)), Type::I64, 0, GlobalKind::Variable(variable));
                module.add_global(data);
            }
        }
    }

    /// Reads each value from the buffer, and stores it to its global.
    pub(super) fn fill(self, build: &mut Builder<'_>, values: impl Iterator<Item = (Implicit, Global)>) {
        let buffer = self.buffer(build);
        for (value, global) in values {
            let read = match value {
                Implicit::PrintBuffer => BUFFER.load(build, buffer, PRINTF_BUFFER, "printf.buffer.ptr"),
                Implicit::GroupCount => BUFFER.load_triple(build, buffer, GROUP_COUNT, "impl.arg.vec.elem"),
                Implicit::LocalSize => BUFFER.load_triple(build, buffer, LOCAL_SIZE, "impl.arg.vec.elem"),
                Implicit::LocalId16 => {
                    let ids = self.local_ids(build, buffer);
                    LOCAL_ID.load_triple(build, ids, 0, "ia.local.id.elem")
                }
                _ => unreachable!("only the CM runtime has {value:?}, and it has no buffer"),
            };
            build.store(read, global, build.module.align_of(build.type_of(read)));
        }
    }

    fn buffer(self, build: &mut Builder<'_>) -> Value {
        let (address, space) = match self {
            Self::Memory => {
                let word = Access::R0Word.call(build, &[]);
                build.named(word, "r0.0");
                let address = build.binary(BinaryOp::And, word, build.int(Type::I32, ADDRESS_MASK));
                (build.named(address, "indir.data.heap.ptr.int"), PAYLOAD_SPACE)
            }
            Self::Registers => (read_variable(build, BUFFER_VARIABLE, "rd.var.rgn"), GLOBAL_SPACE),
        };
        BUFFER.at(build, address, space, "indir.data.heap.ptr")
    }

    fn local_ids(self, build: &mut Builder<'_>, buffer: Value) -> Value {
        if self == Self::Registers {
            let address = read_variable(build, LOCAL_ID_VARIABLE, "ia.local.id.ptr.intptr");
            return LOCAL_ID.at(build, address, GLOBAL_SPACE, "ia.local.id.ptr");
        }
        let address = BUFFER.load(build, buffer, LOCAL_ID_TABLE, "ia.local.id.ptr.base.int");
        let table = LOCAL_ID.at(build, address, GLOBAL_SPACE, "ia.local.id.ptr.base");
        let r0 = Access::R0.call(build, &[]);
        let bytes = build.cast(CastOp::Bitcast, r0, build.module.vector_type(Type::I8, 16));
        let thread = build.extract_element(bytes, build.int(Type::I64, THREAD_ID_BYTE));
        let ids = build.gep(Flags::empty(), LOCAL_ID.ty(build.module), table, &[thread]);
        for (value, name) in [(r0, "r0"), (bytes, "r0.bytes"), (thread, "r0.tid")] {
            build.named(value, name);
        }
        build.named(ids, "ia.local.id.ptr")
    }
}

/// The prologue of a kernel whose payload is in registers: it tells its callees where the buffer and the ids are.
pub(super) fn publish(build: &mut Builder<'_>, buffer: Param, local_id: Param) {
    write_variable(build, BUFFER_VARIABLE, buffer.into());
    let ty = LOCAL_ID.ty(build.module);
    let slot = build.alloca(ty, build.module.preferred_align_of(ty));
    build.named(slot, "loc.id.buffer");
    for axis in 0..3 {
        let id = build.extract_element(local_id, build.int(Type::I64, axis as i64));
        build.named(id, format!("loc.id.{axis}"));
        let field = LOCAL_ID.field(build, Flags::empty(), slot, axis, &format!("loc.id.ptr.{axis}"));
        build.store(id, field, build.module.align_of(Type::I16));
    }
    let address = build.cast(CastOp::PtrToInt, slot, Type::I64);
    build.named(address, "loc.id.buf.int.ptr");
    write_variable(build, LOCAL_ID_VARIABLE, address);
}

fn variable(module: &Module, name: &str) -> Value {
    module.find_global(name).expect("the predefined variables were declared").into()
}

fn read_variable(build: &mut Builder<'_>, from: &str, name: &str) -> Value {
    let [zero, one] = [0, 1].map(|number| build.int(Type::I32, number));
    let value = Access::ReadVariable.call(build, &[variable(build.module, from), zero, one, one, zero]);
    build.named(value, name)
}

fn write_variable(build: &mut Builder<'_>, to: &str, value: Value) {
    let [zero, one] = [0, 1].map(|number| build.int(Type::I32, number));
    Access::WriteVariable.call(build, &[variable(build.module, to), value, one, zero, build.int(Type::I1, 1)]);
}
