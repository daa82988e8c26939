//! A list of passes of any kind, which is itself a pass.

use sinter_ir::{Func, HandleSet, Module};

use super::context::Context;
use super::functions::{self, FunctionPass};
use super::pass::{ModulePass, SccPass};
use super::report::{PassError, Report};
use crate::analysis::CallGraph;
use crate::cache::Preserved;

enum Step {
    Module(Box<dyn ModulePass>),
    Scc(Box<dyn SccPass>),
    /// Never empty.
    Functions(Vec<Box<dyn FunctionPass>>),
    BottomUp(Pipeline),
}

/// Passes to run in order.
///
/// ```
/// use sinter_opt::scalar::{LoopUnroll, Sroa};
///
/// let mut unroll = LoopUnroll::default();
/// unroll.threshold = 800;
/// let pipeline = sinter_opt::Pipeline::new().function_pass(Sroa::default()).function_pass(unroll);
///
/// let mut module = sinter_parser::parse("define void @f() { %unused = alloca i32  ret void }")?;
/// pipeline.run(&mut module)?;
/// assert!(!module.to_string().contains("alloca"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
#[must_use = "a pipeline does nothing until it is run"]
pub struct Pipeline {
    steps: Vec<Step>,
}

impl std::fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pipeline").field("steps", &self.steps.len()).finish_non_exhaustive()
    }
}

impl Pipeline {
    /// A pipeline that does nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether it has no passes.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Adds a module pass.
    pub fn module_pass(self, pass: impl ModulePass + 'static) -> Self {
        self.step(Step::Module(Box::new(pass)))
    }

    /// Adds a pass that walks the call graph, on its own or as part of [`Pipeline::bottom_up`].
    pub fn scc_pass(self, pass: impl SccPass + 'static) -> Self {
        self.step(Step::Scc(Box::new(pass)))
    }

    /// Adds a function pass. Each function goes through adjacent ones without waiting for the others.
    pub fn function_pass(self, pass: impl FunctionPass + 'static) -> Self {
        self.step(Step::Functions(vec![Box::new(pass)]))
    }

    /// Adds one walk up the call graph, in which each SCC goes through all of `passes` before its callers do.
    pub fn bottom_up(self, passes: Pipeline) -> Self {
        if passes.is_empty() { self } else { self.step(Step::BottomUp(passes)) }
    }

    /// Adds all of `passes`.
    pub fn then(self, passes: Pipeline) -> Self {
        passes.steps.into_iter().fold(self, Self::step)
    }

    /// Its function passes as pipeline text, without their options.
    #[doc(hidden)]
    pub fn function_pass_names(&self) -> String {
        let passes =
            self.steps.iter().flat_map(|step| if let Step::Functions(passes) = step { &passes[..] } else { &[] });
        passes.map(|pass| pass.name()).collect::<Vec<_>>().join(",")
    }

    fn step(mut self, step: Step) -> Self {
        match (self.steps.last_mut(), step) {
            (Some(Step::Functions(passes)), Step::Functions(more)) => passes.extend(more),
            (_, step) => self.steps.push(step),
        }
        self
    }

    /// Runs the passes, and returns what they have to say.
    pub fn run(&self, module: &mut Module) -> Result<Report, PassError> {
        let mut cx = Context::default();
        self.run_with(module, &mut cx)?;
        Ok(cx.take_report())
    }

    /// Runs the passes with the instrumentation, state and analyses of `cx`, where they leave their report.
    pub fn run_with(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        self.steps.iter().try_fold(Preserved::ALL, |preserved, step| Ok(preserved & step.run(module, cx)?))
    }

    /// Runs the passes on `funcs` alone. Module passes learn of the limit from [`Context::functions`].
    pub fn run_on(&self, module: &mut Module, funcs: &[Func], cx: &mut Context) -> Result<Preserved, PassError> {
        let mut seen = HandleSet::default();
        let funcs = funcs.iter().copied().filter(|&func| seen.insert(func)).collect();
        let outer = cx.chosen.replace(funcs);
        let result = self.run_with(module, cx);
        cx.chosen = outer;
        result
    }
}

impl ModulePass for Pipeline {
    fn name(&self) -> &'static str {
        "module"
    }

    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        self.run_with(module, cx)
    }
}

impl Step {
    fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let (name, preserved) = match self {
            Self::Functions(passes) => return functions::run(passes, module, cx),
            Self::Module(pass) => {
                let preserved = cx.as_pass(pass.name(), |cx| pass.run(module, cx))?;
                cx.invalidate(preserved);
                (pass.name(), preserved)
            }
            Self::Scc(pass) => (pass.name(), self.walk_call_graph(module, cx)?),
            Self::BottomUp(_) => ("cgscc", self.walk_call_graph(module, cx)?),
        };
        cx.observe(name, module)?;
        Ok(preserved)
    }

    /// The order is that of the call graph at the start; functions that passes add are not visited.
    fn walk_call_graph(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let graph = cx.analysis::<CallGraph>(module);
        let chosen: HandleSet<Func> = cx.functions(module).into_iter().collect();
        // Looking at the whole module after each SCC would be quadratic.
        let outer = (cx.chosen.take(), std::mem::take(&mut cx.observers));
        let result = graph.bottom_up().try_fold(Preserved::ALL, |preserved, scc| {
            cx.chosen = Some(scc.iter().copied().filter(|&func| chosen.contains(func)).collect());
            Ok(preserved & self.run_on_scc(module, cx)?)
        });
        (cx.chosen, cx.observers) = outer;
        result
    }

    fn run_on_scc(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let scc = cx.functions(module);
        match self {
            _ if scc.is_empty() => Ok(Preserved::ALL),
            Self::Scc(pass) => {
                let preserved = cx.as_pass(pass.name(), |cx| pass.run(&scc, module, cx))?;
                scc.iter().for_each(|&func| cx.invalidate_function(func, preserved));
                Ok(preserved)
            }
            Self::BottomUp(Pipeline { steps }) => {
                steps.iter().try_fold(Preserved::ALL, |preserved, step| Ok(preserved & step.run_on_scc(module, cx)?))
            }
            Self::Module(_) | Self::Functions(_) => self.run(module, cx),
        }
    }
}
