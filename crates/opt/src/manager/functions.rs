//! Function passes, and running a list of them over many bodies at once.
//!
//! Each body goes through the whole list while it is in the processor's cache. What a body yields is gathered apart
//! and merged in the module's order, so no result depends on the number of threads.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sinter_ir::{AttrKind, Body, Func, Module};

use super::context::{Context, Shared};
use super::report::{PassError, Remark, RemarkKind};
use crate::cache::{Cache, FunctionAnalysis, ModuleAnalysis, Preserved};

/// A pass over one body at a time. It sees the rest of the module, apart from other bodies.
///
/// ```
/// use sinter_opt::{FunctionContext, FunctionPass, PassError, Pipeline, Preserved};
///
/// struct CountBlocks;
///
/// impl FunctionPass for CountBlocks {
///     fn name(&self) -> &'static str {
///         "count-blocks"
///     }
///
///     fn run(&self, body: &mut sinter_ir::Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
///         cx.print(&format!("{}: {}\n", cx.module().global_text(cx.func()), body.blocks().count()));
///         Ok(Preserved::ALL)
///     }
/// }
///
/// let mut module = sinter_parser::parse("define void @f() { ret void }")?;
/// assert_eq!(Pipeline::new().function_pass(CountBlocks).run(&mut module)?.printed, "f: 1\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait FunctionPass: Send + Sync {
    /// Its name in pipeline text and in messages.
    fn name(&self) -> &'static str;

    /// Whether the output would be wrong without it, so that it runs on `optnone` functions too.
    fn is_required(&self) -> bool {
        false
    }

    /// Transforms one body.
    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError>;
}

/// What a [`FunctionPass`] gets besides the body.
pub struct FunctionContext<'a> {
    module: &'a Module,
    func: Func,
    pass: &'static str,
    shared: &'a Shared,
    progress: &'a mut Progress,
}

impl std::fmt::Debug for FunctionContext<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FunctionContext").field("func", &self.func).field("pass", &self.pass).finish_non_exhaustive()
    }
}

impl<'a> FunctionContext<'a> {
    /// The module.
    pub fn module(&self) -> &'a Module {
        self.module
    }

    /// The function whose body this is.
    pub fn func(&self) -> Func {
        self.func
    }

    /// An analysis of the body. It can be held while the body is edited, and does not follow the edits.
    pub fn analysis<A: FunctionAnalysis>(&mut self, body: &Body) -> Arc<A> {
        self.progress.analyses.of_body(self.module, body)
    }

    /// Forgets the analyses that this pass's edits so far have made stale.
    pub fn invalidate(&mut self, preserved: Preserved) {
        self.progress.analyses.invalidate(preserved);
    }

    /// An analysis of the module as it was before this run of function passes, if an earlier pass left one.
    pub fn module_analysis<A: ModuleAnalysis>(&self) -> Option<Arc<A>> {
        self.shared.analyses.get()
    }

    /// See [`Context::state`].
    pub fn state<T: Any>(&self) -> Option<&'a T> {
        self.shared.state()
    }

    /// Reports what the pass did, or why it did not.
    pub fn remark(&mut self, kind: RemarkKind, message: impl Into<String>) {
        self.progress.remarks.push(Remark { kind, pass: self.pass, message: message.into(), verbatim: false });
    }

    /// Adds to [`Report::printed`](crate::Report::printed).
    pub fn print(&mut self, text: &str) {
        self.progress.printed.push_str(text);
    }
}

/// What the passes have yielded for one body.
struct Progress {
    analyses: Cache,
    preserved: Preserved,
    remarks: Vec<Remark>,
    printed: String,
    timings: Vec<(&'static str, Duration)>,
    error: Option<PassError>,
}

impl Progress {
    fn new(analyses: Cache) -> Self {
        let (remarks, printed, timings) = Default::default();
        Self { analyses, preserved: Preserved::ALL, remarks, printed, timings, error: None }
    }

    fn run(&mut self, passes: &[Box<dyn FunctionPass>], module: &Module, shared: &Shared, func: Func, body: &mut Body) {
        let optimise = !module.function_has(func, AttrKind::OptNone);
        for pass in passes.iter().filter(|pass| optimise || pass.is_required()) {
            let start = shared.timed.then(Instant::now);
            let result =
                pass.run(body, &mut FunctionContext { module, func, pass: pass.name(), shared, progress: self });
            self.timings.extend(start.map(|start| (pass.name(), start.elapsed())));
            match result {
                Ok(preserved) => {
                    self.analyses.invalidate(preserved);
                    self.preserved &= preserved;
                }
                Err(error) => return self.error = Some(error.in_pass(pass.name())),
            }
        }
    }

    fn merge_into(self, cx: &mut Context, func: Func) -> Result<Preserved, PassError> {
        cx.shared.analyses.invalidate(self.preserved);
        cx.function_analyses.insert(func, self.analyses);
        cx.report.remarks.extend(self.remarks);
        cx.report.printed.push_str(&self.printed);
        for (pass, time) in self.timings {
            cx.report.add_time(pass, time);
        }
        self.error.map_or(Ok(self.preserved), Err)
    }
}

/// Runs `passes` on the functions that `cx` has chosen.
pub(super) fn run(
    passes: &[Box<dyn FunctionPass>],
    module: &mut Module,
    cx: &mut Context,
) -> Result<Preserved, PassError> {
    let mut funcs = cx.functions(module);
    funcs.retain(|&func| module.body(func).is_some());
    let analyses = funcs.iter().map(|func| cx.function_analyses.remove(func).unwrap_or_default());
    let mut progress: Vec<Progress> = analyses.map(Progress::new).collect();

    // Observers look at the whole module, so for them all bodies take each pass in step.
    let stride = if cx.observers.is_empty() { passes.len() } else { 1 };
    let mut observed = Ok(());
    for (round, passes) in passes.chunks(stride).enumerate() {
        let edit = |module: &Module, bodies: &mut [(Func, Body)]| {
            let shared = &cx.shared;
            for_each_body(bodies, &mut progress, |(func, body), own| own.run(passes, module, shared, *func, body));
        };
        if round == 0 {
            module.edit_bodies(&funcs, edit)
        } else {
            module.resume_editing_bodies(&funcs, edit)
        }
        if progress.iter().any(|own| own.error.is_some()) {
            break;
        }
        observed = cx.observe(passes[0].name(), module);
        if observed.is_err() {
            break;
        }
    }

    let mut result = observed.map(|()| Preserved::ALL);
    for (func, own) in funcs.into_iter().zip(progress) {
        let merged = own.merge_into(cx, func);
        result = result.and_then(|preserved| Ok(preserved & merged?));
    }
    result
}

fn for_each_body(
    bodies: &mut [(Func, Body)],
    progress: &mut [Progress],
    run: impl Fn(&mut (Func, Body), &mut Progress) + Sync,
) {
    #[cfg(feature = "parallel")]
    if bodies.len() > 1 && sinter_ir::parallel::worker_count(bodies.iter().map(|(_, body)| body.inst_bound()).sum()) > 1
    {
        use rayon::prelude::*;

        return bodies.par_iter_mut().zip(progress).for_each(|(body, own)| run(body, own));
    }
    bodies.iter_mut().zip(progress).for_each(|(body, own)| run(body, own));
}
