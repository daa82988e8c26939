//! Translation between OpenCL C's builtins and SPIR-V's.
//!
//! Each family of builtins has a file, with both directions side by side. Only calls to declarations are translated.
//! One with an unknown name stays; so does one that cannot be translated faithfully, and the caller is told why.

mod atomics;
mod barriers;
mod conversions;
mod dot;
mod enqueue;
mod groups;
mod image_queries;
mod images;
mod intel;
mod math;
mod memory_model;
mod pipes;
mod pointers;
mod relational;
mod site;
mod vectors;
mod work_item_globals;
mod work_items;

use std::fmt;

use sinter_ir::{Body, Builder, Func, Global, HandleSet, Inst, Module};

pub use self::site::OpenClVersion;
pub(crate) use self::site::{CONSTANT, GENERIC};
use self::site::{Outcome, Site, Skip};
pub(crate) use self::work_item_globals::partial_loads_to_calls;
pub use self::work_item_globals::work_item_calls_to_globals;
pub(crate) use self::work_items::is_indexed_variable;
use crate::rules::Rules;
use crate::unused::remove_unused;

type Family = fn(&mut Site<'_>) -> Outcome;

macro_rules! families {
    ($($family:ident),*) => {
        const TO_SPIRV: &[Family] = &[$($family::to_spirv),*];
        const TO_OPENCL: &[Family] = &[$($family::to_opencl),*];
    };
}

families!(
    work_items,
    math,
    conversions,
    relational,
    vectors,
    dot,
    barriers,
    atomics,
    images,
    image_queries,
    groups,
    intel,
    pipes,
    pointers,
    enqueue
);

/// A use of a known builtin that was left as it was.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Untranslated {
    /// The function that uses it.
    pub function: String,
    /// The builtin's symbol.
    pub builtin: String,
    /// Why.
    pub reason: String,
}

impl fmt::Display for Untranslated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`@{}` in `@{}` is not translated: {}", self.builtin, self.function, self.reason)
    }
}

/// Whether the module says that it was compiled from OpenCL C.
pub fn is_opencl_c(module: &Module) -> bool {
    const OPENCL_C: u64 = 3;
    first_number(module, "spirv.Source") == Some(OPENCL_C) || module.named_metadata("opencl.ocl.version").is_some()
}

/// The version of OpenCL that the module needs: 2.0 if it says so or has an order or a scope that 1.2 would lose, and
/// else 1.2.
pub fn version_of(module: &Module) -> OpenClVersion {
    let is_modern = first_number(module, "opencl.ocl.version").is_some_and(|major| major >= 2)
        || module.bodies().any(|(_, body)| body.insts().any(|inst| memory_model::needs_orders(module, body, inst)));
    if is_modern { OpenClVersion::Cl20 } else { OpenClVersion::Cl12 }
}

fn first_number(module: &Module, name: &str) -> Option<u64> {
    module.md_as_u64(module.node(*module.named_metadata(name)?.first()?).operand(0)?)
}

/// Turns calls to OpenCL C's builtins into calls to SPIR-V's, then removes unused declarations and internal functions.
///
/// ```
/// use sinter_spirv::translate::{OpenClVersion, opencl_to_spirv, spirv_to_opencl};
///
/// let mut module = sinter_parser::parse("
///     declare spir_func i32 @_Z3maxjj(i32, i32)
///     define i32 @at_least_one(i32 %n) {
///       %m = call spir_func i32 @_Z3maxjj(i32 %n, i32 1)
///       ret i32 %m
///     }")?;
/// assert!(opencl_to_spirv(&mut module).is_empty());
/// assert!(module.find_function("_Z17__spirv_ocl_u_maxii").is_some());
/// assert!(spirv_to_opencl(&mut module, OpenClVersion::Cl12).is_empty());
/// assert!(module.find_function("_Z3maxjj").is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn opencl_to_spirv(module: &mut Module) -> Vec<Untranslated> {
    let left = translate_calls(module, TO_SPIRV, Rules::Spirv, OpenClVersion::Cl20);
    remove_unused(module, |module, global| {
        is_declared_function(module, global)
            || module.as_func(global).is_some() && module[global].symbol.linkage.is_local()
    });
    left
}

/// Turns SPIR-V's builtin calls and globals into calls to OpenCL C's builtins, then removes unused declarations.
pub fn spirv_to_opencl(module: &mut Module, version: OpenClVersion) -> Vec<Untranslated> {
    // Other targets have no library of conversions to call.
    let converts = module.triple.starts_with("spir");
    let has_builtin_globals = work_item_globals::has_builtins(module);
    for func in module.functions().collect::<Vec<Func>>() {
        module.edit_body(func, |module, body| {
            if has_builtin_globals {
                work_item_globals::loads_to_calls(module, body, |_, _| true);
            }
            if converts {
                conversions::vector_casts_to_calls(module, func, body);
            }
        });
    }
    let mut left = translate_calls(module, TO_OPENCL, Rules::OpenCl, version);
    left.extend(work_item_globals::remaining_uses(module).into_iter().map(|(func, global)| Untranslated {
        function: module.global_text(func).into_owned(),
        builtin: module.global_text(global).into_owned(),
        reason: "it is used by something other than a load of known elements".to_owned(),
    }));
    remove_unused(module, |module, global| {
        is_declared_function(module, global) || work_item_globals::is_builtin(module, global)
    });
    left
}

fn is_declared_function(module: &Module, global: Global) -> bool {
    module.as_func(global).is_some() && !module.is_defined(global)
}

fn translate_calls(
    module: &mut Module,
    families: &[Family],
    rules: Rules,
    version: OpenClVersion,
) -> Vec<Untranslated> {
    let mut left = Vec::new();
    // Whether a family knows a call depends on its name and its types, so one call speaks for all of a callee.
    let mut unknown = HandleSet::<Func>::default();
    for func in module.functions().collect::<Vec<Func>>() {
        module.edit_body(func, |module, body| {
            for call in body.insts().filter(|&inst| body[inst].op.as_call().is_some()).collect::<Vec<Inst>>() {
                let callee = body.contains(call).then(|| module.called_function(body, call)).flatten();
                let Some(callee) =
                    callee.filter(|&callee| callee != func && !module.is_defined(callee) && !unknown.contains(callee))
                else {
                    continue;
                };
                let previous = body.prev_inst(call);
                let Some(mut site) = Site::new(Builder::before(module, body, call), call, rules, version) else {
                    continue;
                };
                let outcome =
                    families.iter().map(|family| family(&mut site)).find(|tried| *tried != Err(Skip::Unknown));
                if outcome.is_none() && !module.signature(callee).variadic {
                    unknown.insert(callee);
                }
                if let Some(Err(Skip::Refused(reason))) = outcome {
                    undo_since(body, previous, call);
                    let [function, builtin] = [func, callee].map(|func| module.global_text(func).into_owned());
                    left.push(Untranslated { function, builtin, reason });
                }
            }
        });
    }
    memory_model::define_switches(module);
    left
}

/// Erases what was put before `call` in preparation for an edit that did not come about.
fn undo_since(body: &mut Body, previous: Option<Inst>, call: Inst) {
    while let Some(added) = body.prev_inst(call).filter(|&inst| Some(inst) != previous) {
        body.erase(added);
    }
}
