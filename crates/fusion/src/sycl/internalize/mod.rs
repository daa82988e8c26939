//! `sycl-internalization`: buffers that only pass data between fused kernels move to private or local memory.
//!
//! Each owner gets `N` elements, and every index is taken modulo `N`.

mod check;
mod rewrite;

use sinter_gpu::Target;
use sinter_ir::{Func, Module};

use super::cleanup::{Fate, clean_up};
use super::dense;
use super::module_info::ModuleInfo;
use super::request::{Memory, Promotion};
use sinter_opt::{Context, ModulePass, PassError, Preserved, RemarkKind};

/// `sycl-internalization`: moves the buffers that `!sycl.kernel.promote` lists. One that cannot move stays, with a warning.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct PromoteBuffers;

impl ModulePass for PromoteBuffers {
    fn name(&self) -> &'static str {
        "sycl-internalization"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let read = |func| Some((func, dense::read_promotions(module, func)?));
        let mut asked: Vec<(Func, Vec<Option<Promotion>>)> =
            cx.functions(module).into_iter().filter_map(read).collect();
        if asked.is_empty() {
            return Ok(Preserved::ALL);
        }
        let target = Target::of(module).map_err(PassError::new)?;
        ModuleInfo::of(module, cx)?;
        for (func, promotions) in &mut asked {
            for (position, promotion) in promotions.iter_mut().enumerate() {
                if let Some(Err(why)) =
                    promotion.map(|promotion| check::promotable(module, target, *func, position, promotion))
                {
                    cx.remark(
                        RemarkKind::Warning,
                        format!(
                            "parameter {position} of `@{}` stays in global memory: {why}",
                            module.global_text(*func)
                        ),
                    );
                    *promotion = None;
                }
            }
            dense::write_promotions(module, *func, promotions);
        }
        for (memory, (func, promotions)) in
            [Memory::Private, Memory::Local].into_iter().flat_map(|memory| asked.iter().map(move |own| (memory, own)))
        {
            for (position, promotion) in promotions.iter().enumerate() {
                if let Some(promotion) = promotion.filter(|promotion| promotion.memory == memory) {
                    rewrite::promote(module, target, *func, position, promotion);
                }
            }
        }
        let fate = |promotion: &Option<Promotion>| match promotion.map(|promotion| promotion.memory) {
            None => Fate::Kept,
            Some(Memory::Private) => Fate::Private,
            Some(Memory::Local) => Fate::Local,
        };
        let fates: Vec<_> =
            asked.iter().map(|(func, promotions)| (*func, promotions.iter().map(fate).collect())).collect();
        clean_up(module, cx.state_mut(), &dense::PROMOTION_KEYS, &fates);
        Ok(Preserved::NONE)
    }
}
