//! The copy of a module that is written.

use sinter_ir::di::Kind;
use sinter_ir::{Func, Module};

use super::error::{Place, WriteError, inexpressible};
use crate::binary::counterparts::data_layout;
use crate::binary::entry_points::separate_called_kernels;
use crate::binary::forms::Layouts;
use crate::binary::legalize::legalize;
use crate::translate::{opencl_to_spirv, partial_loads_to_calls, work_item_calls_to_globals};
use crate::unused::remove_unused;

/// Returns the copy, what has been learnt of its types, and warnings.
pub(super) fn prepare(original: &Module) -> Result<(Module, Layouts, Vec<String>), WriteError> {
    let mut module = original.clone();
    settle_target(&mut module)?;
    module.verify().map_err(WriteError::Invalid)?;
    let mut warnings: Vec<String> = opencl_to_spirv(&mut module).iter().map(ToString::to_string).collect();
    if has_debug_detail(&module) {
        warnings.push("debug info keeps its lines, but not its variables, types and scopes".to_owned());
    }
    partial_loads_to_calls(&mut module);
    separate_called_kernels(&mut module);
    let mut layouts = Layouts::default();
    for func in module.functions().collect::<Vec<Func>>() {
        if let Some(Err((inst, refusal))) = module.edit_body(func, |module, body| legalize(module, body, &mut layouts))
        {
            return Err(inexpressible(original, &module, Place::Inst(func, inst), refusal));
        }
    }
    work_item_calls_to_globals(&mut module);
    remove_unused(&mut module, |module, global| !module.is_defined(global));
    Ok((module, layouts, warnings))
}

/// A module that says nothing of its target is taken to be for `spir64`.
fn settle_target(module: &mut Module) -> Result<(), WriteError> {
    let refuse = |reason: String| Err(WriteError::Target { reason });
    let layout = module.data_layout();
    let pointer_bits = match module.triple.split('-').next().unwrap_or_default() {
        "" if layout.pointer_bits(0) == 32 => 32,
        "" | "spir64" => 64,
        "spir" => 32,
        name if name.starts_with("spirv64") => 64,
        name if name.starts_with("spirv32") => 32,
        _ => return refuse(format!("is for `{}`", module.triple)),
    };
    if layout.as_str().is_empty() {
        module.set_data_layout(data_layout(pointer_bits));
    } else if layout.is_big_endian() || (0..=6).any(|space| layout.pointer_bits(space) != pointer_bits) {
        return refuse(format!(
            "has the data layout `{}`, not a little-endian one with {pointer_bits}-bit pointers",
            layout.as_str()
        ));
    }
    Ok(())
}

fn has_debug_detail(module: &Module) -> bool {
    const FULL_DEBUG: i128 = 1;
    let units = module.named_metadata("llvm.dbg.cu").unwrap_or_default().iter().map(|&unit| module.node(unit));
    let mut kinds = units.filter(|unit| unit.is(Kind::CompileUnit)).filter_map(|unit| unit.field("emissionKind"));
    kinds.any(|kind| module.md_as_number(kind) == Some(FULL_DEBUG))
}
