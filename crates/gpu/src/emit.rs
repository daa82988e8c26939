//! Adding work-item queries and barriers to a body, in the spelling that its module uses.

use sinter_ir::{
    Align, Attr, AttrKind, BinaryOp, Builder, CallingConv, CastOp, Flags, Inst, MemoryEffects, Module, Op, Ordering,
    Type, Value,
};

use crate::builtin::Builtin;
use crate::query::Query;
use crate::target::Target;

/// The memory that a barrier makes consistent within the work-group.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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

    /// Reads the local id, the group id or the global id along `axis`, which is 0, 1 or 2.
    /// Where the global id is put together from the others, it leaves out the offset.
    ///
    /// # Panics
    /// If `query` is any other.
    pub fn id(self, build: &mut Builder<'_>, query: Query, axis: usize) -> Value {
        let (module, suffix) = (build.module, ["x", "y", "z"][axis]);
        let register =
            |build: &mut Builder<'_>, prefix: &str| intrinsic(build, &format!("{prefix}.{suffix}"), Type::I32);
        let (group, size, item) = match (self, query) {
            (Self::OpenCl | Self::Spirv, Query::GlobalId | Query::LocalId | Query::GroupId) => {
                return self.named_id(build, query, axis);
            }
            (Self::Nvptx, Query::LocalId) => return register(build, "llvm.nvvm.read.ptx.sreg.tid"),
            (Self::Nvptx, Query::GroupId) => return register(build, "llvm.nvvm.read.ptx.sreg.ctaid"),
            (Self::Amdgcn, Query::LocalId) => return register(build, "llvm.amdgcn.workitem.id"),
            (Self::Amdgcn, Query::GroupId) => return register(build, "llvm.amdgcn.workgroup.id"),
            (Self::Nvptx, Query::GlobalId) => {
                let (group, size) =
                    (self.id(build, Query::GroupId, axis), register(build, "llvm.nvvm.read.ptx.sreg.ntid"));
                (group, size, self.id(build, Query::LocalId, axis))
            }
            (Self::Amdgcn, Query::GlobalId) => {
                let (group, item) = (self.id(build, Query::GroupId, axis), self.id(build, Query::LocalId, axis));
                let packet = intrinsic(build, "llvm.amdgcn.dispatch.ptr", module.pointer_to(Type::I8, 4));
                let field = build.gep(Flags::GEP_INBOUNDS, Type::I16, packet, &[build.int(Type::I64, 2 + axis as i64)]);
                let size = build.load(Type::I16, field, Align::covering(2));
                (group, build.cast(CastOp::ZExt, size, Type::I32), item)
            }
            _ => panic!("{query:?} is not an id along an axis"),
        };
        let first = build.binary(BinaryOp::Mul, group, size);
        build.binary(BinaryOp::Add, first, item)
    }

    fn named_id(self, build: &mut Builder<'_>, query: Query, axis: usize) -> Value {
        let (module, (opencl, spirv)) = (build.module, query.names().expect("the ids have names"));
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
    #[doc(hidden)]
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
