//! Fusing some launches anew, and noting how to do the same for others.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};

use sinter_fusion::{ArgPart, ArgSource, Fact, FuseOptions, Fusion, Group, fuse};
use sinter_gpu::plan;

use crate::assemble::assemble;
use crate::batch::Part;
use crate::module::FusedModule;
use crate::recipe::{Assumed, Fused, Place, Recipe, Source, Template};

/// A recipe, with the module that it needs.
pub(crate) struct Proved {
    pub(crate) recipe: Recipe,
    pub(crate) module: Option<FusedModule>,
}

/// Whatever goes wrong, the result is a recipe: at worst one that runs the launches as they are given.
pub(crate) fn prove(part: Part<'_>, numbers: &[u64], options: &FuseOptions) -> Proved {
    // A bug in fusion must not take the host down, which can do without it. Nothing that is shared has been changed.
    let outcome = catch_unwind(AssertUnwindSafe(|| try_prove(part, numbers, options)));
    let outcome = outcome.unwrap_or_else(|_| Err("fusing them panicked, which is a bug in sinter".into()));
    outcome.unwrap_or_else(|why| Proved { recipe: Recipe::as_given(numbers.to_vec(), why), module: None })
}

fn try_prove(part: Part<'_>, numbers: &[u64], options: &FuseOptions) -> Result<Proved, Box<dyn Error>> {
    let (mut module, plan) = assemble(part)?;
    let fusion = fuse(&mut module, &plan, options)?;
    let launches = || fusion.groups.iter().zip(&fusion.plan.launches);
    let mut recipe = Recipe {
        numbers: numbers.to_vec(),
        values: Vec::new(),
        fused: None,
        before: fusion.groups.iter().map(|group| group.before.nanoseconds).sum(),
        after: fusion.groups.iter().map(|group| group.after.nanoseconds).sum(),
        report: fusion.to_string().into(),
    };
    if !fusion.groups.iter().any(is_fused) {
        return Ok(Proved { recipe, module: None });
    }

    let kernels = launches().filter(|(group, _)| is_fused(group));
    let module = module.extract(kernels.filter_map(|(_, launch)| module.find_global(&launch.kernel)));
    module.verify().map_err(|errors| format!("fusion left invalid IR, which is a bug in sinter: {errors}"))?;
    let module = FusedModule::new(&module);
    let steps = launches().map(|(group, launch)| template(group, launch)).collect::<Result<_, _>>()?;
    recipe.values = values_relied_on(part, &fusion)?;
    recipe.fused = Some(Fused { module: module.key(), steps });
    Ok(Proved { recipe, module: Some(module) })
}

/// Fusion may make a new kernel of a single launch, with arguments baked in. The host's own does the same for them.
fn is_fused(group: &Group) -> bool {
    group.launches.len() > 1
}

fn values_relied_on(part: Part<'_>, fusion: &Fusion) -> Result<Vec<Assumed>, Box<dyn Error>> {
    let mut values = Vec::new();
    for fact in &fusion.facts {
        match fact {
            Fact::Argument(launch, arg, plan::Arg::Scalar { .. } | plan::Arg::Bytes { .. }) => {
                let place = Place { launch: launch.index(), arg: arg.index() };
                values.push(Assumed { place, bytes: place.of(part).value().to_vec() });
            }
            // The shape and the numbers have these.
            Fact::Launches(_) | Fact::Launch { .. } | Fact::Pointers(..) | Fact::Temporary(_) => {}
            Fact::Argument(_, _, plan::Arg::Buffer(_) | plan::Arg::Null | plan::Arg::Local(_)) => {}
            other => return Err(format!("the cache cannot keep the fact {other:?}").into()),
        }
    }
    Ok(values)
}

fn template(group: &Group, launch: &plan::Launch) -> Result<Template, Box<dyn Error>> {
    if !is_fused(group) {
        return Ok(Template::AsGiven(group.launches[0].index()));
    }
    let args = group.arguments.iter().copied().map(source);
    Ok(Template::Fused {
        kernel: launch.kernel.as_str().into(),
        range: launch.range.into(),
        args: args.collect::<Result<_, _>>()?,
        dynamic_local: launch.dynamic_local,
        launches: group.launches.iter().map(|launch| launch.index()).collect(),
    })
}

fn source(from: ArgSource) -> Result<Source, Box<dyn Error>> {
    let place = Place { launch: from.launch.index(), arg: from.arg.index() };
    Ok(match from.part {
        ArgPart::Whole => Source::Whole(place),
        ArgPart::Pointer(at) => Source::Pointer(place, at),
        ArgPart::WithoutPointers => Source::WithoutPointers(place),
        ArgPart::Length(length) => Source::Length(length),
        _ => return Err(format!("the cache cannot keep the argument {from:?}").into()),
    })
}
