//! The header of a fused kernel, and the range that it is launched on.

use sinter_gpu::{Builtins, NdRange, Target};
use sinter_ir::{Attr, AttrKind, Func, Handle, Module, Name, Param, Type};

use super::signature::{Receiver, Signature};
use crate::analysis::{Analysis, Object};
use crate::ids::ArgPart;
use crate::kernel::{Contraction, Properties, Property};
use crate::legality::pinned_ranges;
use crate::merge::{ArgMetadata, FusedParam, Merge, OPENCL_ARG_KEYS, ParamRef, param_metadata_kinds, set_sizes};
use crate::schedule::{FusedLaunch, Scope};
use crate::summary::Binding;

/// The range that `fused` is launched on. Its local size is left to the driver if the plan left it so and nothing has
/// come to depend on it.
pub(super) fn range(analysis: &Analysis<'_>, fused: &FusedLaunch, builtins: Builtins) -> NdRange {
    let is_indifferent = |launch| {
        let (summary, properties) = (analysis.summary(launch), &analysis.kernel(launch).properties);
        summary.binding == Binding::Free
            && summary.range.local().or(properties.required_local).is_none()
            && properties.largest_group.is_none()
    };
    let is_open = builtins.has_global_id()
        && fused.launches().all(is_indifferent)
        && fused.phases.iter().all(|phase| !phase.after_barrier)
        && fused.storage.iter().all(|storage| storage.scope != Scope::Group);
    let (global, pinned) = (fused.grid.global(), pinned_ranges(analysis, fused).next());
    let dims = pinned.map_or_else(|| global.iter().rposition(|&size| size > 1).unwrap_or(0) + 1, |range| range.dims());
    let offset = pinned.map_or([0; 3], |range| range.offset());
    NdRange::new(&global[..dims], (!is_open).then_some(&fused.grid.local[..dims]), Some(&offset[..dims]))
        .expect("a grid is a range")
}

/// Adds the fused kernel without a body, and returns it with the names of its parameters.
pub(super) fn declare(
    module: &mut Module,
    analysis: &Analysis<'_>,
    fused: &FusedLaunch,
    signature: &Signature,
    name: &str,
    range: &NdRange,
) -> (Func, Vec<Name>) {
    let target = analysis.target;
    let kernels: Vec<Func> = signature.callees.iter().map(|callee| analysis.kernel(callee.launch).func).collect();
    let mut parameters: Vec<FusedParam> =
        signature.parameters.iter().map(|receivers| parameter(analysis, signature, receivers)).collect();
    let mut names: Vec<Name> =
        (0..signature.parameters.len()).map(|position| parameter_name(module, analysis, signature, position)).collect();
    for length in 0..signature.lengths {
        parameters.push(FusedParam { ty: Type::I64, members: Vec::new(), has_twin: false });
        names.push(module.name(format!("length{length}")));
    }
    let has_arg_metadata =
        target == Target::Spir || kernels.iter().any(|&kernel| !param_metadata_kinds(module, kernel).is_empty());
    let metadata = ArgMetadata { keys: if has_arg_metadata { OPENCL_ARG_KEYS } else { &[] }, fills_gaps: true };
    let func = Merge::with_params(target, kernels, parameters).declare(module, name.as_bytes(), &names, metadata);
    if !target.is_kernel(module, func) {
        target.annotate_kernel(module, func);
    }

    let members: Vec<&Properties> =
        signature.callees.iter().map(|callee| &analysis.kernel(callee.launch).properties).collect();
    let mut attrs = Vec::new();
    for property in Properties::merge(&members) {
        match property {
            Property::Attribute(attr) => attrs.push(attr),
            Property::Attachment(kind, node) => {
                let key = module.text(kind).into_owned();
                module.attach(func, &key, Some(node));
            }
            Property::Annotation(key, value) => target.annotate(module, func, key, value),
            // Declaring the kernel has copied these.
            Property::ExecutionMode(_) => {}
        }
    }
    if members.iter().any(|member| member.contraction == Contraction::Allowed) {
        attrs.push(Attr::String(module.name(Properties::MAY_CONTRACT), module.name("")));
    }
    attrs.extend(fused.phases.iter().any(|phase| phase.after_barrier).then_some(Attr::from(AttrKind::Convergent)));
    if let Some(local) = range.local() {
        attrs.extend(state_group_size(
            module,
            target,
            func,
            local,
            members.iter().any(|member| member.required_local.is_some()),
        ));
    }
    let (list, attrs) = (module.function(func).attrs, module.attr_set(attrs));
    module.function_mut(func).attrs = module.with_function_attrs(list, attrs);
    mark_distinct_buffers(module, analysis, fused, signature, func);
    (func, names)
}

fn parameter(analysis: &Analysis<'_>, signature: &Signature, receivers: &[Receiver]) -> FusedParam {
    let input = |receiver: &Receiver| {
        &analysis.kernel(signature.callees[receiver.callee].launch).inputs[receiver.input.index()]
    };
    let members =
        receivers.iter().map(|receiver| ParamRef { input: receiver.callee, param: input(receiver).arg.index() });
    // No kernel has promised anything about a pointer that was inside a value.
    let was_inside = receivers.iter().any(|receiver| matches!(input(receiver).part, ArgPart::Pointer(_)));
    let first = receivers[0];
    let ty = analysis.kernel(signature.callees[first.callee].launch).body[Param::from_index(first.input.index())].ty;
    FusedParam { ty, members: members.filter(|_| !was_inside).collect(), has_twin: false }
}

/// A buffer's own name, or else `<kernel>_<parameter>`.
fn parameter_name(module: &Module, analysis: &Analysis<'_>, signature: &Signature, position: usize) -> Name {
    if let Some(buffer) = signature.buffer(analysis, position) {
        return module.name(analysis.buffer_name(buffer).replace('\0', ""));
    }
    let source = signature.source(analysis, position);
    let kernel = analysis.kernel(source.launch);
    let own = kernel.body.name(Param::from_index(source.arg.index()));
    module.name(format!(
        "{:.40}_{}",
        kernel.name,
        own.map_or(source.arg.to_string(), |own| module.text(own).into_owned())
    ))
}

/// Tells the compiler the size of the groups in the target's own way, so that it leaves room for their registers.
fn state_group_size(
    module: &mut Module,
    target: Target,
    func: Func,
    local: [u64; 3],
    was_required: bool,
) -> Option<Attr> {
    if target == Target::Spir || was_required {
        set_sizes(module, func, "reqd_work_group_size", local);
    }
    let size: u64 = local.iter().product();
    let attr = |key, value: String| Some(Attr::String(module.name(key), module.name(value)));
    match target {
        Target::Amdgcn => attr("amdgpu-flat-work-group-size", format!("{size},{size}")),
        Target::Nvptx if module.dialect.version >= 21 => {
            attr("nvvm.maxntid", local.map(|size| size.to_string()).join(","))
        }
        Target::Nvptx => {
            for (key, size) in ["maxntidx", "maxntidy", "maxntidz"].into_iter().zip(local) {
                target.annotate(module, func, module.name(key), module.md_int(Type::I32, size as i64));
            }
            None
        }
        _ => None,
    }
}

/// Says that the kernel is vectorised already, which is what OpenCL has `vec_type_hint` for.
pub(super) fn hint_at_vectors(module: &mut Module, func: Func) {
    let is_signed = module.md_int(Type::I32, 0);
    let hint = module.tuple([module.undef(module.vector_type(Type::I8, 16)).into(), is_signed]);
    module.attach(func, "vec_type_hint", Some(hint));
}

/// Buffers never overlap, so one that a single parameter reaches is `noalias`, unless work-items exchange data:
/// optimisers take that attribute to hold across barriers.
fn mark_distinct_buffers(
    module: &mut Module,
    analysis: &Analysis<'_>,
    fused: &FusedLaunch,
    signature: &Signature,
    func: Func,
) {
    let mut regions = fused.launches().flat_map(|launch| analysis.regions(launch));
    if regions.any(|region| region.object == Object::Anywhere) {
        return;
    }
    let works_alone = fused.items_work_alone(analysis);
    let is_written = |buffer| {
        fused
            .launches()
            .flat_map(|launch| analysis.regions(launch))
            .any(|region| region.object == Object::Buffer(buffer) && region.kind.writes())
    };
    let buffers: Vec<_> =
        (0..signature.parameters.len()).map(|position| signature.buffer(analysis, position)).collect();
    for (position, &buffer) in buffers.iter().enumerate() {
        let is_only_way = buffers.iter().filter(|&&other| other == buffer).count() == 1;
        if buffer.is_some_and(|buffer| !is_written(buffer) || (works_alone && is_only_way))
            && module.layout(module.pointee(module.signature(func).params[position]).unwrap_or(Type::I8)).is_some()
        {
            let list = module.function(func).attrs;
            let attrs = module.add_attrs(module.attr_sets(list).param(position), [AttrKind::NoAlias.into()]);
            module.function_mut(func).attrs = module.with_param_attrs(list, position, attrs);
        }
    }
}
