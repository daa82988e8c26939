//! The header of a fused kernel: its convention, attributes and metadata.

use sinter_gpu::{ParamKind, Target};
use sinter_ir::{Attr, AttrKind, AttrSet, CallingConv, Func, Metadata, Module, Name, Node, NodeData, Type, di};

use super::Merge;
use super::modes::ExecutionMode;
use super::params::{FusedParam, ParamRef};
use crate::error::FusionError;

/// What OpenCL drivers need to know of each parameter.
pub(crate) const OPENCL_ARG_KEYS: &[&str] = &[
    "kernel_arg_addr_space",
    "kernel_arg_access_qual",
    "kernel_arg_type",
    "kernel_arg_base_type",
    "kernel_arg_type_qual",
];

/// These decide what instructions mean, so the inputs must agree on them.
const SEMANTIC_ATTRS: [&str; 5] =
    ["target-cpu", "target-features", "denormal-fp-math", "denormal-fp-math-f32", "spirv-execution-modes"];

const UNIFORM_GROUPS: &str = "uniform-work-group-size";
const SUB_GROUP_SIZE: &str = "intel_reqd_sub_group_size";

/// The per-parameter metadata that a fused kernel gets.
#[derive(Clone, Copy)]
pub(crate) struct ArgMetadata {
    pub(crate) keys: &'static [&'static str],
    /// Whether a key that no input has gets neutral entries, instead of an empty list.
    pub(crate) fills_gaps: bool,
}

fn string_attr(module: &Module, func: Func, key: &str) -> Option<Name> {
    module.function_attrs(module.function(func).attrs).string(module.find_name(key)?)
}

fn denormals(module: &Module, func: Func) -> Option<Attr> {
    module.function_attrs(module.function(func).attrs).get(AttrKind::DenormalFpEnv)
}

pub(super) fn sub_group_size(module: &Module, func: Func) -> Option<Node> {
    module.find_attached(module[func].attachments, SUB_GROUP_SIZE)
}

/// Whether the code of two kernels means the same in one function.
pub(crate) fn check_compatible(module: &Module, first: Func, second: Func) -> Result<(), FusionError> {
    let differs = |key: &&str| string_attr(module, first, key) != string_attr(module, second, key);
    let sizes = sub_group_size(module, first).zip(sub_group_size(module, second));
    let lacks_a_mode = |ours: Func, theirs: Func| {
        let mut binding =
            ExecutionMode::of(module, theirs).filter(|mode| mode.number != ExecutionMode::CONTRACTION_OFF);
        binding.any(|mode| !ExecutionMode::of(module, ours).any(|own| own == mode))
    };
    let conflict = SEMANTIC_ATTRS
        .into_iter()
        .find(differs)
        .or((denormals(module, first) != denormals(module, second)).then_some("denormal_fpenv"))
        .or(sizes.filter(|sizes| sizes.0 != sizes.1).map(|_| SUB_GROUP_SIZE))
        .or((lacks_a_mode(first, second) || lacks_a_mode(second, first)).then_some("spirv.ExecutionMode"));
    let [first, second] = [first, second].map(|func| module.global_text(func));
    conflict.map_or(Ok(()), |property| {
        Err(FusionError::Conflict { property: property.into(), first: first.into(), second: second.into() })
    })
}

/// The kinds of attachment on `func` that have one operand for each parameter.
pub(crate) fn param_metadata_kinds(module: &Module, func: Func) -> Vec<Name> {
    const OTHERS: [&str; 2] = ["spirv.ParameterDecorations", "sycl.kernel.constants"];
    let count = module.signature(func).params.len();
    let is_per_param =
        |key: &str| key.starts_with("kernel_arg_") || key.starts_with("sycl.kernel.promote") || OTHERS.contains(&key);
    let attachments = module.attachments(module[func].attachments).iter();
    attachments
        .filter(|own| is_per_param(&module.text(own.kind)) && module.node(own.node).operands.len() == count)
        .map(|own| own.kind)
        .collect()
}

/// Attaches three sizes, such as those of `reqd_work_group_size`.
pub(crate) fn set_sizes(module: &mut Module, func: Func, key: &str, sizes: [u64; 3]) {
    let node = module.tuple(sizes.map(|size| module.md_int(Type::I32, size as i64)));
    module.attach(func, key, Some(node));
}

impl Merge {
    /// Adds the fused kernel, without a body. Its parameters are to be called `names`.
    pub(crate) fn declare(&self, module: &mut Module, name: &[u8], names: &[Name], metadata: ArgMetadata) -> Func {
        let types: Vec<Type> = self.params.fused.iter().map(|param| param.ty).collect();
        let sets: Vec<AttrSet> = self.params.fused.iter().map(|param| param.attrs(module, &self.kernels)).collect();
        let attrs = module.attr_list(self.function_attrs(module), AttrSet::EMPTY, &sets);
        let func = module.add_function(name, module.function_type(Type::VOID, &types), self.conv(module), attrs);

        for key in metadata.keys {
            let is_known = self
                .params
                .fused
                .iter()
                .flat_map(|param| &param.members)
                .any(|&at| self.entry(module, at, key).is_some());
            let params = self.params.fused.iter().filter(|_| is_known || metadata.fills_gaps);
            let node = module.tuple(params.map(|param| self.fused_entry(module, param, key)));
            module.attach(func, key, Some(node));
        }
        if metadata.keys == OPENCL_ARG_KEYS {
            let node = module.tuple(names.iter().map(|&name| Metadata::string(name)));
            module.attach(func, "kernel_arg_name", Some(node));
        }
        if let Some(size) = self.kernels.iter().find_map(|&kernel| sub_group_size(module, kernel)) {
            module.attach(func, SUB_GROUP_SIZE, Some(size));
        }
        if let Some(model) = self.kernels.iter().find_map(|&kernel| module.subprogram(kernel)) {
            let subprogram = artificial_subprogram(module, model, module.global_name(func));
            module.attach(func, "dbg", Some(subprogram));
        }
        ExecutionMode::inherit(module, func, &self.kernels);
        func
    }

    /// NVPTX kernels that are marked by an annotation alone give another such kernel.
    fn conv(&self, module: &Module) -> CallingConv {
        let is_annotated = self.target == Target::Nvptx
            && self.kernels.iter().all(|&kernel| module.function(kernel).conv != CallingConv::PTX_KERNEL);
        if is_annotated { CallingConv::C } else { self.target.kernel_conv() }
    }

    fn function_attrs(&self, module: &Module) -> AttrSet {
        let agreed = |key: &str| {
            let value = string_attr(module, self.kernels[0], key)?;
            self.kernels
                .iter()
                .all(|&kernel| string_attr(module, kernel, key) == Some(value))
                .then(|| Attr::String(module.name(key), value))
        };
        let keys = SEMANTIC_ATTRS.into_iter().chain((self.target != Target::Spir).then_some(UNIFORM_GROUPS));
        let of_any = |&kind: &AttrKind| self.kernels.iter().any(|&kernel| module.function_has(kernel, kind));
        let flags = [AttrKind::Convergent, AttrKind::NullPointerIsValid, AttrKind::StrictFp].into_iter().filter(of_any);
        module.attr_set(keys.filter_map(agreed).chain(flags.map(Attr::from)).chain(denormals(module, self.kernels[0])))
    }

    fn entry(&self, module: &Module, at: ParamRef, key: &str) -> Option<Metadata> {
        module.node(module.find_attached(module[self.kernels[at.input]].attachments, key)?).operand(at.param)
    }

    fn fused_entry(&self, module: &Module, param: &FusedParam, key: &str) -> Metadata {
        let mut entries = param.members.iter().map(|&at| self.entry(module, at, key));
        if key == "kernel_arg_type_qual" {
            // Like their attributes, `const` must hold of every member, and `restrict` no longer holds.
            let lists: Vec<_> = entries
                .map(|entry| entry.and_then(Metadata::as_string).map(|words| module.text(words)).unwrap_or_default())
                .collect();
            let holds = |word: &&str| {
                (*word != "restrict" || self.kernels.len() == 1) && lists.iter().all(|list| list.contains(word))
            };
            return module.md_string(
                lists
                    .iter()
                    .take(1)
                    .flat_map(|list| list.split_whitespace())
                    .filter(holds)
                    .collect::<Vec<_>>()
                    .join(" "),
            );
        }
        let kind = param.members.first().map(|first| ParamKind::of(module, self.kernels[first.input], first.param));
        entries.find_map(|entry| entry).unwrap_or_else(|| match key {
            "kernel_arg_addr_space" => {
                // OpenCL numbers the spaces as SPIR does, whatever the target.
                let space = match kind.unwrap_or(ParamKind::Buffer) {
                    _ if !module.is_pointer(param.ty) => 0,
                    ParamKind::Buffer if module.address_space(param.ty) == Some(self.target.constant_space()) => 2,
                    ParamKind::Buffer => 1,
                    ParamKind::Local => 3,
                    _ => 0,
                };
                module.md_int(Type::I32, space)
            }
            "kernel_arg_access_qual" => module.md_string("none"),
            "kernel_arg_buffer_location" => module.md_int(Type::I32, -1),
            "kernel_arg_runtime_aligned" | "kernel_arg_exclusive_ptr" => module.md_int(Type::I1, 0),
            _ => module.md_string(""),
        })
    }
}

/// A subprogram for the inputs' debug locations to be inlined into, in the unit and file of `model`.
fn artificial_subprogram(module: &Module, model: Node, name: &[u8]) -> Node {
    let (kind, model) = (di::Kind::Subprogram, module.node(model));
    let node = |kind: di::Kind, distinct, field: &dyn Fn(&str) -> Option<Metadata>| {
        module.intern_node(NodeData {
            kind: Some(kind),
            distinct,
            operands: kind.fields().iter().map(|own| field(own.name)).collect(),
        })
    };
    let no_types = module.tuple::<Metadata>([]);
    let ty = node(di::Kind::SubroutineType, false, &|field| (field == "types").then_some(no_types.into()));
    node(kind, true, &|field| match field {
        "name" => Some(module.md_string(name)),
        "scope" | "file" => model.field("file"),
        "unit" => model.field("unit"),
        "type" => Some(ty.into()),
        "flags" => Some(module.md_number(di::dw::DIFlagArtificial.into())),
        "spFlags" => Some(module.md_number(di::dw::DISPFlagDefinition.into())),
        _ => None,
    })
}
