//! The copy of a module that is written.

use rustc_hash::FxHashSet;
use sinter_ir::di::Kind;
use sinter_ir::{Const, Func, Global, GlobalKind, Module};

use super::error::{Place, WriteError, inexpressible};
use super::promises::{respect_fences, thaw};
use crate::binary::counterparts::{LISTED_MODES, data_layout};
use crate::binary::entry_points::separate_called_kernels;
use crate::binary::forms::Layouts;
use crate::binary::legalize::legalize;
use crate::translate::{opencl_to_spirv, partial_loads_to_calls, work_item_calls_to_globals};
use crate::unused::remove_unused;

pub(super) struct Prepared {
    pub(super) module: Module,
    /// What has been learnt of its types.
    pub(super) layouts: Layouts,
    /// The functions that had an `llvm.arithmetic.fence`.
    pub(super) fenced: FxHashSet<Global>,
    pub(super) warnings: Vec<String>,
}

pub(super) fn prepare(original: &Module) -> Result<Prepared, WriteError> {
    let mut module = original.clone();
    settle_target(&mut module)?;
    module.verify().map_err(WriteError::Invalid)?;
    resolve_function_aliases(&mut module);
    let mut warnings: Vec<String> = opencl_to_spirv(&mut module).iter().map(ToString::to_string).collect();
    if has_debug_detail(&module) {
        warnings.push("debug info keeps its lines, but not its variables, types and scopes".to_owned());
    }
    partial_loads_to_calls(&mut module);
    separate_called_kernels(&mut module);
    let (mut layouts, mut fenced) = (Layouts::default(), FxHashSet::default());
    for func in module.functions().collect::<Vec<Func>>() {
        let legalized = module.edit_body(func, |module, body| {
            fenced.extend(respect_fences(module, body).then_some(Global::from(func)));
            legalize(module, body, &mut layouts).map(|()| thaw(body))
        });
        if let Some(Err((inst, refusal))) = legalized {
            return Err(inexpressible(original, &module, Place::Inst(func, inst), refusal));
        }
    }
    work_item_calls_to_globals(&mut module);
    remove_unused(&mut module, |module, global| !module.is_defined(global));
    Ok(Prepared { module, layouts, fenced, warnings })
}

/// SPIR-V gives a function one name. Calls go to the function itself, and a visible alias becomes a copy of it.
fn resolve_function_aliases(module: &mut Module) {
    let aliasee = |global: Global| match module[global].kind {
        GlobalKind::Alias(target) => module.strip_const_casts(target).as_global(),
        _ => None,
    };
    // The verifier has ruled out cycles.
    let resolved = |alias: Global| {
        Some((alias, module.as_func(std::iter::successors(aliasee(alias), |&next| aliasee(next)).last()?)?))
    };
    let aliases: Vec<(Global, Func)> = module.globals().filter_map(resolved).collect();
    if aliases.is_empty() {
        return;
    }
    module.replace_globals(&aliases.iter().map(|&(alias, func)| (alias, Const::from(func))).collect::<Vec<_>>());
    for (alias, func) in aliases {
        let (name, linkage) = (module.global_name(alias).to_vec(), module[alias].symbol.linkage);
        module.remove_global(alias);
        if !linkage.is_local() && !name.is_empty() {
            let copy = module.clone_function(func, name);
            module[copy].symbol.linkage = linkage;
            copy_listed_modes(module, func, copy);
        }
    }
}

fn copy_listed_modes(module: &mut Module, kernel: Func, copy: Func) {
    let entries = module.named_metadata(LISTED_MODES).unwrap_or_default().iter().map(|&entry| module.node(entry));
    let own = entries.filter(|entry| {
        entry.operand(0).and_then(|subject| module.function_under_casts(subject.as_const()?)) == Some(kernel)
    });
    let copies: Vec<_> = own
        .map(|entry| module.tuple([copy.into()].into_iter().chain(entry.operands[1..].iter().flatten().copied())))
        .collect();
    if !copies.is_empty() {
        module.named_metadata_mut(LISTED_MODES).extend(copies);
    }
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
