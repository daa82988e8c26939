//! `igc-add-implicit-args`: turning the lists of implicit arguments into parameters.

use rustc_hash::FxHashMap;
use sinter_ir::{Func, HandleSet, Module, Param};

use super::arg::{Arg, Id};
use super::functions::Functions;
use super::module_md::ModuleMd;
use super::trace::{cannot_forward, in_caller};
use super::{REFERENCED_INDIRECTLY, STACK_CALL, disguised, inlines_all};
use crate::analysis::GlobalUses;
use crate::implicit_args::append::NewParams;
use crate::implicit_args::attrs::has_string_attr;
use crate::implicit_args::calls::{Calls, Site};
use crate::implicit_args::error::{ImplicitArgError, Result};
use crate::{Context, ModulePass, PassError, PassOptions, PipelineError, Preserved};

/// A kernel that only holds the symbol table, and is never started.
const SYMBOL_TABLE_KERNEL: &str = "Intel_Symbol_Table_Void_Program";

/// Gives each function a parameter for each entry of its list in `!igc.functions`, and makes calls forward them.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct AddImplicitArgs {
    /// Kernels get an offset for each buffer, even if the module does not ask for them.
    pub buffer_offset: bool,
    /// They get none, whoever asks.
    pub positive_pointer: bool,
    /// A function that gains parameters may have uses other than direct calls.
    pub function_pointers: bool,
}

impl Default for AddImplicitArgs {
    fn default() -> Self {
        Self { buffer_offset: false, positive_pointer: false, function_pointers: true }
    }
}

impl ModulePass for AddImplicitArgs {
    fn name(&self) -> &'static str {
        "igc-add-implicit-args"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let (mut functions, settings) = (Functions::read(module)?, ModuleMd::read(module)?);
        let calls = Calls::with_disguised(module, &cx.analysis::<GlobalUses>(module), |body, user, callee| {
            if self.function_pointers { None } else { disguised::call_behind(module, body, user, callee) }
        });
        self.settle_lists(module, &calls, &settings, &mut functions);
        let (new, sites) = self.plan(module, &calls, &functions)?;

        let changed = functions.write(module);
        for site in sites {
            module.edit_body(site.caller, |module, body| {
                disguised::make_direct(module, body, site);
                if let Some(call) = body[site.call].op.as_call_mut() {
                    call.conv = module.function(site.callee).conv;
                }
            });
        }
        Ok(Preserved::CFG.if_changed(new.apply(module) || changed))
    }
}

impl AddImplicitArgs {
    pub(crate) fn from_options(options: &mut PassOptions<'_>) -> Result<Self, PipelineError> {
        // Both passes take the same controls, but a call that is left has to be rewritten in every mode.
        inlines_all(options)?;
        let usual = Self::default();
        Ok(Self {
            buffer_offset: options.flag("buffer-offset")?.unwrap_or(usual.buffer_offset),
            positive_pointer: options.flag("positive-pointer")?.unwrap_or(usual.positive_pointer),
            function_pointers: options.flag("function-pointers")?.unwrap_or(usual.function_pointers),
        })
    }

    /// Empties the lists of functions that keep their signatures, and adds offsets to those of kernels.
    fn settle_lists(self, module: &Module, calls: &Calls, settings: &ModuleMd, functions: &mut Functions) {
        let fixed = fixed_signatures(module, calls, settings);
        let wants_buffer_offsets = !self.positive_pointer && (self.buffer_offset || settings.wants_buffer_offsets);
        let offsets = [
            wants_buffer_offsets.then_some(Id::BUFFER_OFFSET),
            settings.wants_bindless_offsets.then_some(Id::BINDLESS_OFFSET),
        ];
        for (func, _) in module.bodies() {
            let Some(entry) = functions.get_mut(func) else { continue };
            if fixed.contains(func) && !entry.args().is_empty() {
                entry.clear();
            } else if !fixed.contains(func) && entry.is_kernel {
                for id in offsets.into_iter().flatten() {
                    for param in settings.buffer_params(module, func) {
                        entry.push(module, Arg { id, param: Some(param), offset: None });
                    }
                }
            }
        }
    }

    /// The new parameters with what is passed for them, and the calls concerned.
    fn plan(self, module: &Module, calls: &Calls, functions: &Functions) -> Result<(NewParams, Vec<Site>)> {
        let (mut new, mut sites) = (NewParams::default(), Vec::new());
        let mut gained: Vec<(Func, Arg, Param)> = Vec::new();
        for (func, _) in module.bodies().filter(|&(func, _)| !functions.args(func).is_empty()) {
            if !self.function_pointers && calls.is_address_taken(func) {
                return Err(ImplicitArgError::FunctionPointer { function: module.global_text(func).into() });
            }
            for &arg in functions.args(func) {
                gained.push((func, arg, new.push(module, func, arg.id.name(), arg.id.ty(module))));
            }
            sites.extend(calls.to(func));
        }
        // Reversed, so that the first of two equal entries wins.
        let params: FxHashMap<_, _> = gained.iter().rev().map(|&(func, arg, param)| ((func, arg), param)).collect();
        for (callee, arg, to) in gained {
            for &site in calls.to(callee) {
                let from = params.get(&(site.caller, in_caller(module, site, arg)?)).ok_or_else(|| {
                    cannot_forward(module, site, arg, "the caller has no such implicit argument itself".into())
                })?;
                new.forward(site, *from, to);
            }
        }
        new.check(module)?;
        Ok((new, sites))
    }
}

/// The functions that may run under a stack call, which passes no implicit arguments.
fn fixed_signatures(module: &Module, calls: &Calls, settings: &ModuleMd) -> HandleSet<Func> {
    let is_stack_root = |&func: &Func| {
        has_string_attr(module, func, STACK_CALL)
            || has_string_attr(module, func, REFERENCED_INDIRECTLY) && !settings.continuations.contains(func)
    };
    let mut fixed = calls.below(module.functions().filter(is_stack_root));
    if let Some(kernel) = module.find_function(SYMBOL_TABLE_KERNEL) {
        fixed.insert(kernel);
    }
    fixed
}
