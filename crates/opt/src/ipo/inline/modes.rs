//! Whether a callee's code means the same under its caller's float modes, and compiles for its caller's processor.

use std::borrow::Cow;

use sinter_ir::{Body, DenormalEnv, DenormalKind, Func, Module, Value};

use super::{InlineOptions, NotInlined, Site};

/// What a back end may assume of all the float arithmetic in a function.
pub(super) const LIBERTIES: [&str; 6] = [
    "approx-func-fp-math",
    "less-precise-fpmad",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
    "unsafe-fp-math",
];

/// Switches of the float unit, each with the value that it has if the attribute is missing.
const SWITCHES: [(&str, &str); 3] = [("amdgpu-ieee", "true"), ("amdgpu-dx10-clamp", "true"), ("nvptx-f32ftz", "false")];

pub(super) fn check(site: Site<'_>, options: InlineOptions) -> Result<(), NotInlined> {
    let Site { module, caller, callee, source, .. } = site;
    if module.function(caller).attrs == module.function(callee).attrs {
        return Ok(());
    }
    if !runs_on_callers_processor(module, caller, callee) {
        return Err(NotInlined::Differs("processor features"));
    }
    // A merge takes from the caller each liberty that the callee lacks.
    let gains_liberty = !options.merge_attributes
        && LIBERTIES.iter().any(|key| is_set(module, caller, key) && !is_set(module, callee, key));
    if (gains_liberty || !modes_agree(module, caller, callee)) && computes_floats(module, source) {
        return Err(NotInlined::Differs("float modes"));
    }
    Ok(())
}

fn is_set(module: &Module, func: Func, key: &str) -> bool {
    module.string_attr(func, key).is_some_and(|value| value == "true")
}

fn computes_floats(module: &Module, body: &Body) -> bool {
    let is_float = |value: Value| module.float_kind(module.scalar_type(module.type_of(body, value))).is_some();
    body.insts().any(|inst| body.operands(inst).iter().copied().chain([inst.into()]).any(is_float))
}

fn modes_agree(module: &Module, caller: Func, callee: Func) -> bool {
    let switch = |func, (key, default)| module.string_attr(func, key).unwrap_or(Cow::Borrowed(default));
    let [outer, inner] = [caller, callee].map(|func| subnormal_modes(module, func));
    SWITCHES.into_iter().all(|row| switch(caller, row) == switch(callee, row))
        && outer.iter().zip(&inner).all(|(outer, inner)| *inner == DenormalKind::Dynamic || inner == outer)
}

/// What becomes of subnormal results and operands: first of any type, then of `float`.
fn subnormal_modes(module: &Module, func: Func) -> [DenormalKind; 4] {
    let DenormalEnv { default, float } = module.denormal_env(module.attr_sets(module.function(func).attrs).function());
    [default.output, default.input, float.output, float.input]
}

fn runs_on_callers_processor(module: &Module, caller: Func, callee: Func) -> bool {
    // A PTX file has one target, whatever its functions say.
    if module.triple.starts_with("nvptx") {
        return true;
    }
    let [offered, needed] =
        [caller, callee].map(|func| module.string_attr(func, "target-features").unwrap_or_default());
    let is_offered = |feature: &str| !feature.starts_with('+') || offered.split(',').any(|own| own == feature);
    let processor = module.string_attr(callee, "target-cpu");
    needed.split(',').all(is_offered) && (processor.is_none() || processor == module.string_attr(caller, "target-cpu"))
}
