//! `igc-callgraphscc-analysis`: pushing the lists of implicit arguments up the call graph.

use sinter_ir::{Attr, AttrKind, Func, Module};

use super::arg::{Arg, Class};
use super::functions::Functions;
use super::trace::in_caller;
use super::{REFERENCED_INDIRECTLY, STACK_CALL, inlines_all};
use crate::analysis::GlobalUses;
use crate::implicit_args::attrs::{edit_attrs, has_string_attr};
use crate::implicit_args::calls::Calls;
use crate::implicit_args::error::{ImplicitArgError, Result};
use crate::{Context, ModulePass, PassError, PassOptions, PipelineError, Preserved, RemarkKind};

/// Adds to each function's list in `!igc.functions` all that its callees need.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct PropagateImplicitArgs {
    /// Every call is going to be inlined, so there is nothing to do.
    pub inline_all: bool,
    /// Subroutines do not list the values that an intrinsic can give them.
    pub arg_as_intrinsic: bool,
    /// Stack calls that need implicit arguments, and their callers, become `alwaysinline`.
    pub force_inline_stack_calls: bool,
    /// Stack calls can read their values from a side buffer.
    pub global_state_buffer: bool,
    /// Without that buffer, it is an error if such a function may be called indirectly.
    pub lib_compile_errors: bool,
}

impl Default for PropagateImplicitArgs {
    fn default() -> Self {
        Self {
            inline_all: false,
            arg_as_intrinsic: true,
            force_inline_stack_calls: true,
            global_state_buffer: false,
            lib_compile_errors: false,
        }
    }
}

impl ModulePass for PropagateImplicitArgs {
    fn name(&self) -> &'static str {
        "igc-callgraphscc-analysis"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        if self.inline_all {
            return Ok(Preserved::ALL);
        }
        let mut functions = Functions::read(module)?;
        let defined: Vec<Func> = module.bodies().map(|(func, _)| func).collect();
        defined.iter().try_for_each(|&func| check_definition(module, &functions, func))?;

        let calls = Calls::new(module, &cx.analysis::<GlobalUses>(module));
        let own = defined.iter().flat_map(|&func| functions.args(func).iter().map(move |&arg| (func, arg)));
        let needs = calls.propagate(own, |site, arg, _| in_caller(module, site, arg).map(Some))?;
        for &func in &defined {
            let entry = functions.get_mut(func).expect("every definition has an entry");
            let has_intrinsics =
                self.arg_as_intrinsic && !entry.is_kernel && !has_string_attr(module, func, STACK_CALL);
            let mut args: Vec<Arg> = needs[func].iter().copied().collect();
            args.retain(|arg| !has_intrinsics || arg.id.class() != Class::Intrinsic);
            args.sort_by_key(Arg::rank);
            entry.clear();
            args.into_iter().for_each(|arg| entry.push(module, arg));
        }
        let inlined = self.to_inline(module, &calls, &functions, &defined, cx)?;

        let changed = functions.write(module);
        inlined.iter().for_each(|&func| force_inline(module, func));
        Ok(Preserved::CFG.if_changed(changed || !inlined.is_empty()))
    }
}

impl PropagateImplicitArgs {
    pub(crate) fn from_options(options: &mut PassOptions<'_>) -> Result<Self, PipelineError> {
        let usual = Self::default();
        Ok(Self {
            inline_all: inlines_all(options)?,
            arg_as_intrinsic: options.flag("arg-as-intrinsic")?.unwrap_or(usual.arg_as_intrinsic),
            force_inline_stack_calls: options
                .flag("force-inline-stack-calls")?
                .unwrap_or(usual.force_inline_stack_calls),
            global_state_buffer: options.flag("global-state-buffer")?.unwrap_or(usual.global_state_buffer),
            lib_compile_errors: options.flag("lib-compile-errors")?.unwrap_or(usual.lib_compile_errors),
        })
    }

    /// The stack calls that need implicit arguments, and all that lies between them and the kernels.
    fn to_inline(
        self,
        module: &Module,
        calls: &Calls,
        functions: &Functions,
        defined: &[Func],
        cx: &mut Context,
    ) -> Result<Vec<Func>> {
        if !self.force_inline_stack_calls {
            return Ok(Vec::new());
        }
        let is_needy = |&func: &Func| has_string_attr(module, func, STACK_CALL) && !functions.args(func).is_empty();
        let above = calls.above(defined.iter().copied().filter(is_needy));
        let collected = defined.iter().copied().filter(|&func| above.contains(func) && !functions.is_kernel(func));
        if let Some(func) = collected.clone().find(|&func| has_string_attr(module, func, "hasRecursion")) {
            let name = module.global_text(func);
            cx.remark(RemarkKind::Missed, format!("no stack call is forced inline, because `@{name}` is recursive"));
            return Ok(Vec::new());
        }
        let (exported, inlined): (Vec<Func>, _) =
            collected.partition(|&func| has_string_attr(module, func, REFERENCED_INDIRECTLY));
        match exported.first() {
            Some(&func) if self.lib_compile_errors && !self.global_state_buffer => {
                Err(ImplicitArgError::ExportedStackCall { function: module.global_text(func).into() })
            }
            _ => Ok(inlined),
        }
    }
}

fn check_definition(module: &Module, functions: &Functions, func: Func) -> Result<()> {
    let reason = match (functions.contains(func), module.signature(func).variadic) {
        (false, _) => "it has no entry in `!igc.functions`",
        (true, true) => "it is variadic",
        (true, false) => return Ok(()),
    };
    Err(ImplicitArgError::InvalidFunction { function: module.global_text(func).into(), reason })
}

fn force_inline(module: &mut Module, func: Func) {
    let stack_call = module.name(STACK_CALL);
    let keep = |attr| match attr {
        Attr::String(key, _) => key != stack_call,
        other => !matches!(other.kind(), AttrKind::NoInline | AttrKind::OptNone),
    };
    edit_attrs(module, func, keep, Attr::Flag(AttrKind::AlwaysInline));
}
