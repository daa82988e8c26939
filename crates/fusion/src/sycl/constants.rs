//! `sycl-cp`: parameters whose values are known at launch become constants.

use sinter_gpu::ParamKind;
use sinter_ir::{AttrKind, Func, Module, Type};

use super::cleanup::{Fate, clean_up};
use super::dense;
use super::module_info::ModuleInfo;
use crate::bake::{Baker, leaves};
use sinter_opt::{Context, ModulePass, PassError, Preserved, RemarkKind};

/// `sycl-cp`: bakes in the values of `!sycl.kernel.constants`, and removes those parameters.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct PropagateConstants;

impl ModulePass for PropagateConstants {
    fn name(&self) -> &'static str {
        "sycl-cp"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let asked: Vec<_> = cx
            .functions(module)
            .into_iter()
            .filter_map(|func| Some((func, dense::read_constants(module, func)?)))
            .collect();
        if asked.is_empty() {
            return Ok(Preserved::ALL);
        }
        ModuleInfo::of(module, cx)?;
        let mut all_fates = Vec::new();
        for (func, mut constants) in asked {
            let mut fates = vec![Fate::Kept; constants.len()];
            let wanted: Vec<usize> =
                (0..constants.len()).filter(|&at| is_supported(module, func, at, constants[at].len())).collect();
            module.edit_body(func, |module, body| {
                let mut baker = Baker::new(module, func, body, false);
                wanted
                    .into_iter()
                    .filter(|&at| baker.bake(at, &constants[at]))
                    .for_each(|at| fates[at] = Fate::Constant);
            });
            for (at, bytes) in
                constants.iter_mut().enumerate().filter(|(at, bytes)| fates[*at] == Fate::Kept && !bytes.is_empty())
            {
                let why = format!(
                    "{} bytes are no value of integers, floats and doubles for its type",
                    std::mem::take(bytes).len()
                );
                cx.remark(
                    RemarkKind::Warning,
                    format!("parameter {at} of `@{}` stays: {why}", module.global_text(func)),
                );
            }
            dense::write_constants(module, func, &constants);
            all_fates.push((func, fates));
        }
        clean_up(module, cx.state_mut(), &[dense::CONSTANTS], &all_fates);
        Ok(Preserved::NONE)
    }
}

fn is_supported(module: &Module, func: Func, position: usize, len: usize) -> bool {
    let is_number = |ty: Type| module.int_width(ty).is_some() || ty == Type::F32 || ty == Type::F64;
    let is_byval = module.param_attrs(module.function(func).attrs, position).has(AttrKind::ByVal);
    match ParamKind::of(module, func, position) {
        _ if len == 0 => false,
        ParamKind::Value(ty) => is_number(ty),
        ParamKind::Indirect(ty) => {
            is_byval && leaves(module, ty, len).is_some_and(|leaves| leaves.iter().all(|leaf| is_number(leaf.ty)))
        }
        _ => false,
    }
}
