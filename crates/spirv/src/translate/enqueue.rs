//! Events, queues, ND-ranges and clocks. `enqueue_kernel` and its queries, which take blocks, are left alone.

use sinter_ir::{Attr, AttrKind, Type, TypeKind};

use super::memory_model::{DEVICE, SUB_GROUP, WORK_GROUP};
use super::site::{Names, Outcome, PRIVATE, Site, expected, known, opencl_name, require, spirv_name};
use crate::recorded::{Arg, Recorded};

const RENAMED: &Names = &[
    ("enqueue_marker", "EnqueueMarker"),
    ("retain_event", "RetainEvent"),
    ("release_event", "ReleaseEvent"),
    ("create_user_event", "CreateUserEvent"),
    ("is_valid_event", "IsValidEvent"),
    ("set_user_event_status", "SetUserEventStatus"),
    ("capture_event_profiling_info", "CaptureEventProfilingInfo"),
    ("get_default_queue", "GetDefaultQueue"),
    ("is_valid_reserve_id", "IsValidReserveId"),
];

const CLOCKS: [(&str, u32); 3] = [("device", DEVICE), ("work_group", WORK_GROUP), ("sub_group", SUB_GROUP)];

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    if let Some(clock) = site.name.strip_prefix("clock_read_") {
        let (_, scope) = known(CLOCKS.into_iter().find(|row| row.0 == clock.trim_start_matches("hilo_")))?;
        let name = format!("ReadClockKHR{}", site.result_suffix(site.result)?);
        return site.commit(site.edit(&name).append_arg(site.int(scope)));
    }
    match site.name {
        "ndrange_1D" => range_to_spirv(site, 1),
        "ndrange_2D" => range_to_spirv(site, 2),
        "ndrange_3D" => range_to_spirv(site, 3),
        name => site.rename(spirv_name(RENAMED, name)?),
    }
}

/// OpenCL passes `([offset,] global[, local])`, and SPIR-V `(global, local, offset)`.
fn range_to_spirv(site: &mut Site<'_>, dimensions: u64) -> Outcome {
    let (module, first) = (site.module, usize::from(site.result == Type::VOID));
    require((1..=3).contains(&site.args.len().saturating_sub(first)))?;
    let size_t = module.int_type(module.data_layout().pointer_bits(PRIVATE));
    let ty = if dimensions == 1 { site.ty(first)? } else { module.array_type(size_t, dimensions) };
    let mut sizes = Vec::new();
    for position in first..site.args.len() {
        let mut size = site.value(position)?;
        if dimensions > 1 {
            site.space(position)?;
            size = site.build.load(ty, size, module.align_of(size_t));
        }
        sizes.push(site.arg(size));
    }
    if sizes.len() == 3 {
        sizes.rotate_left(1);
    }
    sizes.resize(3, site.arg(module.const_zero(ty)));
    site.commit(site.edit(&format!("BuildNDRange_{dimensions}D")).remove_args(first..).append_args(sizes))
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    match site.name {
        "ReadClockKHR" => {
            let scope = site.constant(0)?;
            let (clock, _) = expected(CLOCKS.into_iter().find(|row| u64::from(row.1) == scope))?;
            let halves = if site.lanes(site.result).is_some() { "hilo_" } else { "" };
            site.commit(site.edit(&format!("clock_read_{halves}{clock}")).remove_arg(0))
        }
        "BuildNDRange" => range_to_opencl(site),
        name => site.rename(opencl_name(RENAMED, name)?),
    }
}

/// OpenCL takes arrays, and gives the struct, through pointers.
fn range_to_opencl(site: &mut Site<'_>) -> Outcome {
    let (module, result, first) = (site.module, site.result, usize::from(site.result == Type::VOID));
    require(site.args.len() == first + 3 && (first == 1 || module.struct_body(result).is_some()))?;
    let dimensions = module.member_count(site.ty(first)?).unwrap_or(1);
    let mut editor = site.edit(&format!("ndrange_{dimensions}D")).move_arg(first + 2, first).passing_stack(module);
    for position in first..first + 3 {
        let size = editor.arg(position).value;
        let ty = site.build.type_of(size);
        if let TypeKind::Array { element, .. } = *module.ty(ty) {
            let slot = site.stack_slot(ty);
            site.build.store(size, slot, module.align_of(ty));
            editor = editor.replace_arg(position, Arg::pointer(&mut site.build, slot, element, PRIVATE));
        }
    }
    if first == 1 {
        return site.commit(match site.args[0].ty.pointee() {
            Some(&Recorded::Plain(range)) if module.layout(range).is_some() => {
                editor.add_arg_attr(module, 0, Attr::Type(AttrKind::StructRet, range))
            }
            _ => editor,
        });
    }
    let slot = site.stack_slot(result);
    let editor = editor.insert_arg(0, site.arg(slot)).add_arg_attr(module, 0, Attr::Type(AttrKind::StructRet, result));
    site.commit(editor.returning(Type::VOID, move |build, _| build.load(result, slot, build.module.align_of(result))))
}
