//! Adding work-item queries and barriers to a body, in the spelling that its module uses.

use sinter_ir::{
    Align, Attr, AttrKind, BinaryOp, Builder, CallingConv, CastOp, Flags, Inst, MemoryEffects, Module, Op, Ordering,
    Type, Value,
};

use crate::builtin::Builtin;
use crate::query::{Query, Record};
use crate::target::Target;

/// The memory that a barrier makes consistent within the work-group.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fences {
    /// Local memory.
    pub local: bool,
    /// Buffers.
    pub global: bool,
}

impl Fences {
    /// Both kinds of memory.
    pub const ALL: Self = Self { local: true, global: true };
    /// Neither; such a barrier is left out.
    pub const NONE: Self = Self { local: false, global: false };
}

/// One set of names for the work-item builtins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Builtins {
    /// `get_global_id` and `barrier`.
    OpenCl,
    /// `__spirv_BuiltInGlobalInvocationId` and `__spirv_ControlBarrier`.
    Spirv,
    /// `llvm.nvvm.*`
    Nvptx,
    /// `llvm.amdgcn.*`
    Amdgcn,
}

impl Builtins {
    /// The names that a target has of its own.
    pub fn native(target: Target) -> Self {
        match target {
            Target::Spir => Self::Spirv,
            Target::Nvptx => Self::Nvptx,
            Target::Amdgcn => Self::Amdgcn,
        }
    }

    /// The names that these declarations use. SPIR code that uses none gets OpenCL's, which every driver takes.
    pub fn used_by<'a>(target: Target, names: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let builtins: Vec<&[u8]> = names.into_iter().filter(|name| Builtin::from_name(name).is_some()).collect();
        let is_native = |name: &&[u8]| name.starts_with(b"llvm.") || name.windows(8).any(|part| part == b"__spirv_");
        if builtins.iter().any(is_native) || (builtins.is_empty() && target != Target::Spir) {
            Self::native(target)
        } else {
            Self::OpenCl
        }
    }

    /// Whether the global id has a builtin of its own, which includes the offset.
    pub fn has_global_id(self) -> bool {
        matches!(self, Self::OpenCl | Self::Spirv)
    }

    /// The type of the ids.
    pub fn index_type(self, module: &Module) -> Type {
        match Target::of(module) {
            _ if !self.has_global_id() => Type::I32,
            Ok(target @ Target::Spir) => target.index_type(module),
            _ => module.int_type(module.data_layout().pointer_bits(Target::GLOBAL_SPACE)),
        }
    }

    /// Reads the answer to `query` along `axis`, which is 0, 1 or 2, in the type that the target has it in.
    /// Where the global id is put together from the others, it leaves out the offset.
    ///
    /// # Panics
    /// If the target has neither a builtin nor a field for `query`.
    pub fn query(self, build: &mut Builder<'_>, query: Query, axis: usize) -> Value {
        let register = match (self, query) {
            (Self::OpenCl | Self::Spirv, _) => return self.named_query(build, query, axis),
            (_, Query::GlobalId) => {
                let group = self.query(build, Query::GroupId, axis);
                let (size, item) = if self == Self::Nvptx {
                    (self.query(build, Query::LocalSize, axis), self.query(build, Query::LocalId, axis))
                } else {
                    let (item, size) =
                        (self.query(build, Query::LocalId, axis), self.query(build, Query::LocalSize, axis));
                    (build.cast(CastOp::ZExt, size, Type::I32), item)
                };
                let first = build.binary(BinaryOp::Mul, group, size);
                return build.binary(BinaryOp::Add, first, item);
            }
            (Self::Nvptx, Query::LocalId) => "nvvm.read.ptx.sreg.tid",
            (Self::Nvptx, Query::GroupId) => "nvvm.read.ptx.sreg.ctaid",
            (Self::Nvptx, Query::LocalSize) => "nvvm.read.ptx.sreg.ntid",
            (Self::Nvptx, Query::NumGroups) => "nvvm.read.ptx.sreg.nctaid",
            (Self::Nvptx, _) => panic!("NVPTX has no register for {query:?}"),
            (Self::Amdgcn, Query::LocalId) => "amdgcn.workitem.id",
            (Self::Amdgcn, Query::GroupId) => "amdgcn.workgroup.id",
            (Self::Amdgcn, _) => return amdgcn_field(build, query, axis),
        };
        intrinsic(build, &format!("llvm.{register}.{}", ["x", "y", "z"][axis]), Type::I32)
    }

    fn named_query(self, build: &mut Builder<'_>, query: Query, axis: usize) -> Value {
        let (module, (opencl, spirv)) = (build.module, query.names().expect("SPIR has a builtin for this query"));
        let (name, parameter) =
            if self == Self::OpenCl { (opencl.to_owned(), 'j') } else { (format!("__spirv_BuiltIn{spirv}"), 'i') };
        let memory = module.memory_attrs(MemoryEffects::NONE).filter(|_| self == Self::OpenCl);
        let attrs = module.function_attr_list(memory.chain([AttrKind::NoUnwind, AttrKind::WillReturn].map(Attr::from)));
        let (name, axis) = (format!("_Z{}{name}{parameter}", name.len()), build.int(Type::I32, axis as i64));
        let call = build.call_named(&name, function_conv(module), attrs, self.index_type(module), &[axis]);
        adopt_callee_attrs(build, call);
        call.into()
    }

    /// Makes the work-group wait for all its members, and see each other's writes afterwards.
    pub fn barrier(self, build: &mut Builder<'_>, fences: Fences) {
        if fences != Fences::NONE {
            self.barrier_without_acquire(build, fences);
            if self == Self::Amdgcn {
                build.inst(Op::Fence(Ordering::Acquire, Some(build.module.name("workgroup"))), Type::VOID, &[]);
            }
        }
    }

    /// A barrier that on AMDGCN may leave stale lines in the cache, for matching tools that have this defect.
    pub fn barrier_without_acquire(self, build: &mut Builder<'_>, fences: Fences) {
        let module = build.module;
        let flags = i64::from(fences.local) | i64::from(fences.global) << 1;
        let (name, conv, arguments): (_, _, &[i64]) = match self {
            Self::OpenCl => ("_Z7barrierj", function_conv(module), &[flags]),
            // Work-group scope twice, then sequential consistency with a bit for each kind of memory.
            Self::Spirv => ("_Z22__spirv_ControlBarrierjjj", function_conv(module), &[2, 2, 16 | flags << 8]),
            Self::Nvptx if module.dialect.version >= 21 => {
                ("llvm.nvvm.barrier.cta.sync.aligned.all", CallingConv::C, &[0])
            }
            Self::Nvptx => ("llvm.nvvm.barrier0", CallingConv::C, &[]),
            Self::Amdgcn => {
                build.inst(Op::Fence(Ordering::SeqCst, Some(module.name("workgroup"))), Type::VOID, &[]);
                ("llvm.amdgcn.s.barrier", CallingConv::C, &[])
            }
        };
        let attrs = module.function_attr_list([AttrKind::Convergent, AttrKind::NoUnwind].map(Attr::from));
        let arguments: Vec<Value> = arguments.iter().map(|&number| build.int(Type::I32, number)).collect();
        let call = build.call_named(name, conv, attrs, Type::VOID, &arguments);
        if let Some(call) = build.body[call].op.as_call_mut().filter(|_| self.has_global_id()) {
            call.attrs = attrs;
        }
    }
}

fn amdgcn_field(build: &mut Builder<'_>, query: Query, axis: usize) -> Value {
    let records =
        [(Record::DispatchPacket, "llvm.amdgcn.dispatch.ptr"), (Record::ImplicitArgs, "llvm.amdgcn.implicitarg.ptr")];
    let find = |(record, getter): (Record, _)| Some((getter, record.fields().find(|field| field.query == query)?));
    let (getter, field) = records.into_iter().find_map(find).expect("AMDGCN has a field for this query");
    let (module, index) = (build.module, field.offset / field.size + axis as u64);
    let (ty, record) =
        (module.int_type(8 * field.size as u32), intrinsic(build, getter, module.pointer_to(Type::I8, 4)));
    let address = build.gep(Flags::GEP_INBOUNDS, ty, record, &[build.int(Type::I64, index as i64)]);
    build.load(ty, address, Align::covering(field.size))
}

fn function_conv(module: &Module) -> CallingConv {
    Target::of(module).map_or(CallingConv::C, Target::function_conv)
}

fn intrinsic(build: &mut Builder<'_>, name: &str, ty: Type) -> Value {
    let flags = [AttrKind::NoUnwind, AttrKind::Speculatable, AttrKind::WillReturn].map(Attr::from);
    let attrs = build.module.function_attr_list(build.module.memory_attrs(MemoryEffects::NONE).chain(flags));
    build.call_named(name, CallingConv::C, attrs, ty, &[]).into()
}

fn adopt_callee_attrs(build: &mut Builder<'_>, inst: Inst) {
    let module = build.module;
    if let Some(callee) = module.called_function(build.body, inst)
        && let Some(call) = build.body[inst].op.as_call_mut()
    {
        let attrs = module.function_attrs(module.function(callee).attrs).iter();
        call.attrs = module.function_attr_list(attrs.filter(|attr| attr.kind() != AttrKind::String));
    }
}
