//! How each target spells kernels, work-item functions and barriers.

use sinter_gpu::{Builtins, Query};

use crate::recipe::Choices;
use crate::types::list;
use crate::writer::{Code, Unit};

#[derive(Clone, Copy)]
pub(super) struct Spelling {
    builtins: Builtins,
    /// The other way of the same target: SPIR-V's variables, or CUDA's annotations and flat pointers.
    is_variant: bool,
}

const VECTOR_ALIGNMENTS: &str = "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

impl Spelling {
    pub(super) fn any(choices: &mut Choices<'_>) -> Self {
        use Builtins::*;
        Self { builtins: choices.pick(&[OpenCl, Nvptx, Amdgcn, Spirv, OpenCl]), is_variant: choices.one_in(2) }
    }

    pub(super) fn has_offsets(self) -> bool {
        self.builtins != Builtins::Nvptx
    }

    /// Whether a work-item that has returned counts as present at barriers.
    pub(super) fn allows_early_exits(self) -> bool {
        !self.builtins.has_global_id()
    }

    pub(super) fn has_shuffles(self) -> bool {
        self.builtins == Builtins::Nvptx
    }

    /// Whether a struct is passed as a pointer to a copy.
    pub(super) fn has_byval(self) -> bool {
        self.builtins != Builtins::Amdgcn
    }

    pub(super) fn has_local_arguments(self) -> bool {
        self.builtins != Builtins::Nvptx
    }

    pub(super) fn buffer_space(self) -> u32 {
        if self.builtins == Builtins::Nvptx && self.is_variant { 0 } else { 1 }
    }

    pub(super) fn stack_space(self) -> u32 {
        if self.builtins == Builtins::Amdgcn { 5 } else { 0 }
    }

    pub(super) fn function_conv(self) -> &'static str {
        if self.builtins.has_global_id() { "spir_func " } else { "" }
    }

    pub(super) fn start_module(self, unit: &mut Unit) {
        let (triple, layout) = match self.builtins {
            Builtins::Nvptx => ("nvptx64-nvidia-cuda", "e-i64:64-i128:128-v16:16-v32:32-n16:32:64".to_owned()),
            Builtins::Amdgcn => {
                let version = unit.node(r#"!{i32 1, !"amdhsa_code_object_version", i32 500}"#);
                unit.named_metadata.push(format!("!llvm.module.flags = !{{{version}}}"));
                let pointers = "p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32";
                ("amdgcn-amd-amdhsa", format!("e-{pointers}-i64:64-{VECTOR_ALIGNMENTS}-n32:64-S32-A5-G1-ni:7"))
            }
            _ => ("spir64", format!("e-i64:64-{VECTOR_ALIGNMENTS}")),
        };
        unit.globals.push(format!("target datalayout = \"{layout}\"\ntarget triple = \"{triple}\""));
    }

    /// Defines a kernel with parameters of these types and address spaces, which `rest` lists before its body.
    /// It declares that its groups are no larger than `bound`.
    pub(super) fn define_kernel(
        self,
        unit: &mut Unit,
        name: &str,
        parameters: &[(String, u32)],
        rest: [&str; 2],
        bound: Option<[u64; 3]>,
    ) {
        let annotate = |unit: &mut Unit, key: &str, value: u64| {
            let ty = format!("void ({})", list(parameters.iter().map(|parameter| parameter.0.clone())));
            let entry = unit.node(format!("!{{{} @{name}, !\"{key}\", i32 {value}}}", unit.pointer(ty, 0)));
            unit.named_metadata.push(format!("!nvvm.annotations = !{{{entry}}}"));
        };
        let bound = bound.map_or(String::new(), |[x, y, z]| match self.builtins {
            Builtins::Amdgcn => format!("\"amdgpu-flat-work-group-size\"=\"1,{}\" ", x * y * z),
            Builtins::Nvptx if unit.dialect.version >= 21 => format!("\"nvvm.maxntid\"=\"{}\" ", x * y * z),
            Builtins::Nvptx => {
                annotate(unit, "maxntidx", x * y * z);
                String::new()
            }
            _ => format!("!reqd_work_group_size {} ", unit.node(format!("!{{i32 {x}, i32 {y}, i32 {z}}}"))),
        });
        let (conv, metadata) = match self.builtins {
            Builtins::Amdgcn => ("amdgpu_kernel ", String::new()),
            Builtins::Nvptx if self.is_variant && unit.dialect.version < 20 => {
                annotate(unit, "kernel", 1);
                ("", String::new())
            }
            Builtins::Nvptx => ("ptx_kernel ", String::new()),
            _ => {
                let mut tuple = |entry: &dyn Fn(u32) -> String| {
                    unit.node(format!("!{{{}}}", list(parameters.iter().map(|parameter| entry(parameter.1)))))
                };
                let spaces = tuple(&|space| format!("i32 {space}"));
                let (access, empty) = (tuple(&|_| r#"!"none""#.to_owned()), tuple(&|_| r#"!"""#.to_owned()));
                let types =
                    format!("!kernel_arg_type {empty} !kernel_arg_base_type {empty} !kernel_arg_type_qual {empty}");
                ("spir_kernel ", format!("!kernel_arg_addr_space {spaces} !kernel_arg_access_qual {access} {types} "))
            }
        };
        unit.functions
            .push(format!("define {conv}void @{name}({}) convergent nounwind {bound}{metadata}{}", rest[0], rest[1]));
    }

    /// The answer to `query`, as an `i64`.
    pub(super) fn query(self, unit: &mut Unit, code: &mut Code, query: Query, axis: usize) -> String {
        use Query::*;
        let ask = |unit: &mut Unit, code: &mut Code, query| self.query(unit, code, query, axis);
        match (self.builtins, query) {
            (Builtins::OpenCl | Builtins::Spirv, _) => self.named_query(unit, code, query, axis),
            (_, GlobalId) => {
                let (group, size, item) =
                    (ask(unit, code, GroupId), ask(unit, code, LocalSize), ask(unit, code, LocalId));
                let first = code.value(format_args!("mul nuw nsw i64 {group}, {size}"));
                let id = code.value(format_args!("add nuw nsw i64 {first}, {item}"));
                if !self.has_offsets() {
                    return id;
                }
                let offset = field(unit, code, "implicitarg", 40 + 8 * axis, 64);
                code.value(format_args!("add i64 {id}, {offset}"))
            }
            (Builtins::Nvptx, GlobalSize) => {
                let (groups, size) = (ask(unit, code, NumGroups), ask(unit, code, LocalSize));
                code.value(format_args!("mul nuw nsw i64 {groups}, {size}"))
            }
            (Builtins::Nvptx, LocalId) => register(unit, code, "nvvm.read.ptx.sreg.tid", axis),
            (Builtins::Nvptx, LocalSize) => register(unit, code, "nvvm.read.ptx.sreg.ntid", axis),
            (Builtins::Nvptx, GroupId) => register(unit, code, "nvvm.read.ptx.sreg.ctaid", axis),
            (Builtins::Nvptx, _) => register(unit, code, "nvvm.read.ptx.sreg.nctaid", axis),
            (_, LocalId) => register(unit, code, "amdgcn.workitem.id", axis),
            (_, GroupId) => register(unit, code, "amdgcn.workgroup.id", axis),
            (_, LocalSize) if self.is_variant => field(unit, code, "implicitarg", 12 + 2 * axis, 16),
            (_, LocalSize) => field(unit, code, "dispatch", 4 + 2 * axis, 16),
            _ => field(unit, code, "dispatch", 12 + 4 * axis, 32),
        }
    }

    fn named_query(self, unit: &mut Unit, code: &mut Code, query: Query, axis: usize) -> String {
        let (opencl, spirv) = match query {
            Query::GlobalId => ("get_global_id", "GlobalInvocationId"),
            Query::LocalId => ("get_local_id", "LocalInvocationId"),
            Query::LocalSize => ("get_local_size", "WorkgroupSize"),
            Query::GroupId => ("get_group_id", "WorkgroupId"),
            _ => ("get_global_size", "GlobalSize"),
        };
        let (name, parameter) = if self.builtins == Builtins::OpenCl {
            (opencl.to_owned(), 'j')
        } else {
            (format!("__spirv_BuiltIn{spirv}"), 'i')
        };
        if self.builtins == Builtins::Spirv && self.is_variant {
            unit.declarations.insert(format!("@{name} = external addrspace(1) constant <3 x i64>, align 32"));
            let all = code.value(format_args!("load <3 x i64>, {} @{name}, align 32", unit.pointer("<3 x i64>", 1)));
            return code.value(format_args!("extractelement <3 x i64> {all}, i32 {axis}"));
        }
        let (name, effects) = (
            format!("@_Z{}{name}{parameter}", name.len()),
            if unit.dialect.version < 16 { "readnone" } else { "memory(none)" },
        );
        unit.declarations.insert(format!("declare spir_func i64 {name}(i32) nounwind willreturn {effects}"));
        code.value(format_args!("call spir_func i64 {name}(i32 {axis})"))
    }

    /// A barrier that orders local memory, where the target lets one say so.
    pub(super) fn barrier(self, unit: &mut Unit, code: &mut Code) {
        let (name, arguments): (_, &[u32]) = match self.builtins {
            Builtins::Spirv => ("_Z22__spirv_ControlBarrierjjj", &[2, 2, 0x110]),
            Builtins::Nvptx if unit.dialect.version >= 21 => ("llvm.nvvm.barrier.cta.sync.aligned.all", &[0]),
            Builtins::Nvptx => ("llvm.nvvm.barrier0", &[]),
            Builtins::Amdgcn => ("llvm.amdgcn.s.barrier", &[]),
            _ => ("_Z7barrierj", &[1]),
        };
        let fence = |code: &mut Code, ordering| {
            if self.builtins == Builtins::Amdgcn {
                code.effect(format_args!("fence syncscope(\"workgroup\") {ordering}"));
            }
        };
        let (conv, types) = (self.function_conv(), list(arguments.iter().map(|_| "i32".to_owned())));
        unit.declarations.insert(format!("declare {conv}void @{name}({types}) convergent nounwind"));
        fence(code, "release");
        code.effect(format_args!(
            "call {conv}void @{name}({})",
            list(arguments.iter().map(|number| format!("i32 {number}")))
        ));
        fence(code, "acquire");
    }

    /// Adds an `i32` to an element of a buffer.
    pub(super) fn atomic_add(self, unit: &mut Unit, code: &mut Code, pointer: &str, value: &str) {
        let ty = unit.pointer("i32", self.buffer_space());
        if self.builtins == Builtins::OpenCl {
            unit.declarations.insert(format!("declare spir_func i32 @_Z10atomic_addPU3AS1Vii({ty}, i32) nounwind"));
            code.value(format_args!("call spir_func i32 @_Z10atomic_addPU3AS1Vii({ty} {pointer}, i32 {value})"));
        } else {
            code.value(format_args!("atomicrmw add {ty} {pointer}, i32 {value} monotonic, align 4"));
        }
    }
}

fn register(unit: &mut Unit, code: &mut Code, name: &str, axis: usize) -> String {
    let name = format!("@llvm.{name}.{}", ["x", "y", "z"][axis]);
    unit.declarations.insert(format!("declare i32 {name}() nounwind readnone speculatable willreturn"));
    let narrow = code.value(format_args!("call i32 {name}()"));
    code.value(format_args!("zext i32 {narrow} to i64"))
}

/// Loads a field of one of AMDGCN's records.
fn field(unit: &mut Unit, code: &mut Code, record: &str, offset: usize, width: u32) -> String {
    let (bytes, ty) = (unit.pointer("i8", 4), format!("i{width}"));
    unit.declarations
        .insert(format!("declare {bytes} @llvm.amdgcn.{record}.ptr() nounwind readnone speculatable willreturn"));
    let start = code.value(format_args!("call {bytes} @llvm.amdgcn.{record}.ptr()"));
    let field = code.value(format_args!("getelementptr inbounds i8, {bytes} {start}, i64 {offset}"));
    let field = code.view(unit, &field, ["i8", &ty], 4);
    let value = code.value(format_args!("load {ty}, {} {field}, align {}", unit.pointer(&ty, 4), width / 8));
    if width == 64 { value } else { code.value(format_args!("zext {ty} {value} to i64")) }
}
