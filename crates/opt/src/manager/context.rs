//! What lasts from one pass to the next.

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;
use sinter_ir::{Body, Func, Module};

use super::report::{PassError, Remark, RemarkKind, Report};
use crate::cache::{Cache, FunctionAnalysis, ModuleAnalysis, Preserved};

type Observer = Box<dyn FnMut(&str, &Module) -> Result<(), PassError> + Send>;

/// What function passes may read, from any thread.
#[derive(Default)]
pub(super) struct Shared {
    pub(super) analyses: Cache,
    states: Vec<Box<dyn Any + Send + Sync>>,
    pub(super) timed: bool,
}

impl Shared {
    pub(super) fn state<T: Any>(&self) -> Option<&T> {
        self.states.iter().find_map(|state| state.downcast_ref())
    }
}

/// The analyses, shared state, instrumentation and report of the passes that run on one module.
#[derive(Default)]
pub struct Context {
    pub(super) shared: Shared,
    pub(super) function_analyses: FxHashMap<Func, Cache>,
    pub(super) report: Report,
    pub(super) observers: Vec<Observer>,
    /// The functions that the running pipeline is limited to.
    pub(super) chosen: Option<Vec<Func>>,
    pass: &'static str,
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Context").field("report", &self.report).finish_non_exhaustive()
    }
}

impl Context {
    /// Calls `observer` with the name of each pass that has run and the module that it left. An error ends the
    /// pipeline. A walk over the call graph counts as one pass.
    pub fn after_each_pass(&mut self, observer: impl FnMut(&str, &Module) -> Result<(), PassError> + Send + 'static) {
        self.observers.push(Box::new(observer));
    }

    /// Makes it an error for a pass to leave the module invalid.
    pub fn verify_each(&mut self) {
        let blame = |errors| PassError::new(format!("the pass left invalid IR:\n{errors}"));
        self.after_each_pass(move |_, module| module.verify().map_err(blame));
    }

    /// Fills in [`Report::timings`]. Without this, the clock is never read.
    pub fn time_passes(&mut self) {
        self.shared.timed = true;
    }

    /// Hands over what the passes have reported so far, even if one of them failed.
    pub fn take_report(&mut self) -> Report {
        std::mem::take(&mut self.report)
    }

    /// The functions that the pipeline is [limited to](crate::Pipeline::run_on), if it is.
    pub fn chosen_functions(&self) -> Option<&[Func]> {
        self.chosen.as_deref()
    }

    /// The defined functions that the running pass should work on.
    pub fn functions(&self, module: &Module) -> Vec<Func> {
        let mut funcs = self.chosen.clone().unwrap_or_else(|| module.functions().collect());
        funcs.retain(|&func| module.is_defined(func));
        funcs
    }

    /// An analysis of the module. It does not follow the running pass's edits.
    pub fn analysis<A: ModuleAnalysis>(&mut self, module: &Module) -> Arc<A> {
        self.shared.analyses.of_module(module)
    }

    /// An analysis of `body`, which is that of `func`. It does not follow the running pass's edits.
    pub fn function_analysis<A: FunctionAnalysis>(&mut self, module: &Module, func: Func, body: &Body) -> Arc<A> {
        self.function_analyses.entry(func).or_default().of_body(module, body)
    }

    /// Forgets the analyses that edits anywhere in the module have made stale.
    pub fn invalidate(&mut self, preserved: Preserved) {
        if preserved != Preserved::ALL {
            self.shared.analyses.invalidate(preserved);
            self.function_analyses.values_mut().for_each(|cache| cache.invalidate(preserved));
        }
    }

    /// Forgets the analyses that edits to one function have made stale.
    pub fn invalidate_function(&mut self, func: Func, preserved: Preserved) {
        self.shared.analyses.invalidate(preserved);
        if let Some(cache) = self.function_analyses.get_mut(&func) {
            cache.invalidate(preserved);
        }
    }

    /// The value of this type that the passes share, if one has been made. Unlike an analysis, it is never forgotten.
    pub fn state<T: Any>(&self) -> Option<&T> {
        self.shared.state()
    }

    /// The value of this type that the passes share, which starts out as its default.
    pub fn state_mut<T: Any + Default + Send + Sync>(&mut self) -> &mut T {
        if self.state::<T>().is_none() {
            self.shared.states.push(Box::new(T::default()));
        }
        self.shared.states.iter_mut().find_map(|state| state.downcast_mut()).expect("the state was just added")
    }

    /// Reports what the running pass did, or why it did not.
    pub fn remark(&mut self, kind: RemarkKind, message: impl Into<String>) {
        self.report.remarks.push(Remark { kind, pass: self.pass, message: message.into(), verbatim: false });
    }

    /// Warns in words that other tools match, so nothing is shown between `warning: ` and them.
    #[doc(hidden)]
    pub fn warn_verbatim(&mut self, message: String) {
        self.report.remarks.push(Remark { kind: RemarkKind::Warning, pass: self.pass, message, verbatim: true });
    }

    /// Adds to [`Report::printed`].
    pub fn print(&mut self, text: &str) {
        self.report.printed.push_str(text);
    }

    /// Runs `run` as the pass of this name, which gets its remarks, its errors and its time.
    pub(super) fn as_pass<R>(
        &mut self,
        pass: &'static str,
        run: impl FnOnce(&mut Self) -> Result<R, PassError>,
    ) -> Result<R, PassError> {
        let outer = std::mem::replace(&mut self.pass, pass);
        let start = self.shared.timed.then(Instant::now);
        let result = run(self);
        if let Some(start) = start {
            self.report.add_time(pass, start.elapsed());
        }
        self.pass = outer;
        result.map_err(|error| error.in_pass(pass))
    }

    pub(super) fn observe(&mut self, pass: &'static str, module: &Module) -> Result<(), PassError> {
        self.observers.iter_mut().try_for_each(|observer| observer(pass, module)).map_err(|error| error.in_pass(pass))
    }
}
