//! `fuse`: working out from a launch plan what may be fused, and fusing it.
//!
//! Each kernel is flattened into a [`Stage`]. For each launch and buffer, the [`Analysis`] finds the bytes that a
//! work-item touches. The [`Grouper`] lays runs of launches into one range, and proves how far each dependence between
//! them reaches and which temporaries can move. Only then does the [`Emitter`] write anything that stays.

mod coverage;
mod dependence;
mod emit;
mod footprint;
mod grouping;
mod ids;
mod layout;
mod library;
mod promotion;
mod report;
mod stage;
mod storage;
mod tidy;
mod touches;

use indexmap::IndexMap;
pub use report::{Dependence, Fact, Fusion, Group, Hazard, Obstacle, Reach, Unpromoted};
use sinter_gpu::plan::{Arg, Launch};
use sinter_gpu::{BindError, Builtins, Plan, Target};
use sinter_ir::{Func, Module};

use self::emit::{Emitted, Emitter};
use self::footprint::Analysis;
use self::grouping::{Grouper, Run};
use self::stage::Stage;
use sinter_opt::scalar;
use sinter_opt::{Context, Pipeline, Preserved};

/// Choices for [`fuse`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FuseOptions {
    /// The most local memory that fusing may make a work-group need, in bytes. The default is OpenCL's least, 32 KiB.
    pub local_memory: u64,
    /// The most private memory that one temporary may take of each work-item, in bytes. The default is 256.
    pub private_memory: u64,
    /// Takes it on trust that no launch depends on another work-group: where that is not proved, a barrier is put.
    /// If the trust is misplaced, the fused kernel has a race.
    pub trusted: bool,
    /// Keeps the kernels that no launch needs any more.
    pub keep_inputs: bool,
}

impl Default for FuseOptions {
    fn default() -> Self {
        Self { local_memory: 32 << 10, private_memory: 256, trusted: false, keep_inputs: false }
    }
}

/// Fuses each longest run of launches that provably computes the same as one, and returns the new plan with a report.
///
/// The fused kernels are added to `module`, which must be valid; kernels that are still launched stay as they are.
/// The only error is a plan that does not fit the module, and then nothing has changed.
///
/// ```
/// use sinter_fusion::{FuseOptions, fuse};
///
/// # let mut module = sinter_gpu::Target::Spir.new_module();
/// # let mut k = sinter_gpu::KernelBuilder::new(&mut module, "double")?;
/// # let (from, to) = (k.buffer_param("from", sinter_ir::Type::I8), k.buffer_param("to", sinter_ir::Type::I8));
/// # let i = k.global_id(0);
/// # let x = k.load(from, i);
/// # let doubled = k.add(x, x);
/// # k.store(to, i, doubled);
/// # k.finish()?;
/// // `module` has a kernel `double`, which does `to[i] = 2 * from[i]`.
/// let plan = sinter_gpu::Plan::from_json(br#"{
///     "buffers": {"a": {"type": "u8", "len": 64}, "b": {"type": "u8", "len": 64, "temp": true}},
///     "launches": [{"kernel": "double", "global": [64], "args": [{"buffer": "a"}, {"buffer": "b"}]},
///                  {"kernel": "double", "global": [64], "args": [{"buffer": "b"}, {"buffer": "a"}]}]
/// }"#)?;
/// let fusion = fuse(&mut module, &plan, &FuseOptions::default())?;
/// assert_eq!(fusion.plan.launches.len(), 1);
/// assert!(fusion.to_string().contains("b moves to private memory"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fuse(module: &mut Module, plan: &Plan, options: &FuseOptions) -> Result<Fusion, BindError> {
    let (kernels, target, bound) = (plan.bind(module)?, Target::of(module)?, module.global_bound());
    let stages = prepare(module, target, &kernels);
    let stages: Vec<&Stage> = kernels.iter().map(|kernel| &stages[kernel]).collect();

    let mut analysis = Analysis::new(module, plan, stages.clone());
    let runs = Grouper::new(&mut analysis, target, options).runs();
    let mut fusion = Fusion {
        plan: Plan::default(),
        groups: Vec::new(),
        dependences: dependences(&analysis, &runs),
        facts: structure(plan),
    };
    fusion.facts.extend(analysis.facts());
    fusion.plan.buffers = plan.buffers.clone();

    let (mut fused, mut kept) = (Vec::new(), Vec::new());
    for run in &runs {
        let stages = &stages[run.launches.clone()];
        let emitted = if let [only] = stages {
            let (launch, func) = (run.launches.start, only.kernel);
            let arguments = (0..plan.launches[launch].args.len()).map(|position| (launch, position)).collect();
            Emitted { func, range: plan.launches[launch].range, arguments, baked: Vec::new() }
        } else {
            let used = module.reachable_globals(stages.iter().map(|stage| stage.flat.into()));
            let builtins = Builtins::used_by(target, used.into_iter().map(|global| module.global_name(global)));
            let emitted = Emitter { target, builtins, plan, stages, run, facts: &fusion.facts }.emit(module);
            fused.push(emitted.func);
            emitted
        };
        kept.push(emitted.func);
        fusion.add_group(module, plan, run, emitted);
    }
    run_on(module, &scalar::optimize(), &fused);
    let replaced: Vec<Func> = kernels.into_iter().filter(|_| !options.keep_inputs).collect();
    tidy::remove_unused(module, target, &replaced, &kept, bound);
    Ok(fusion)
}

fn run_on(module: &mut Module, pipeline: &Pipeline, funcs: &[Func]) -> Preserved {
    pipeline.run_on(module, funcs, &mut Context::default()).expect("the scalar passes do not fail")
}

fn prepare(module: &mut Module, target: Target, kernels: &[Func]) -> IndexMap<Func, Stage> {
    let mut flattened = IndexMap::new();
    for &kernel in kernels {
        flattened.entry(kernel).or_insert_with(|| stage::flatten(module, kernel));
    }
    let funcs: Vec<Func> = flattened.values().copied().collect();
    run_on(module, &scalar::canonicalize(), &funcs);
    // Unrolling gives each element that a short loop touches a place of its own, which can become a register.
    let unroll = Pipeline::new().function_pass(scalar::LoopUnroll::default());
    let unrolled: Vec<Func> =
        funcs.into_iter().filter(|&func| run_on(module, &unroll, &[func]) != Preserved::ALL).collect();
    run_on(module, &scalar::canonicalize(), &unrolled);
    flattened.into_iter().map(|(kernel, flat)| (kernel, Stage::new(module, target, kernel, flat))).collect()
}

/// The kernels, ranges and memory of all launches, on which every proof rests.
fn structure(plan: &Plan) -> Vec<Fact> {
    let mut facts = vec![Fact::Launches(plan.launches.len())];
    for (at, launch) in plan.launches.iter().enumerate() {
        facts.push(Fact::Launch(at, launch.kernel.clone(), launch.range));
        let memory = launch.args.iter().enumerate().filter(|(_, arg)| matches!(arg, Arg::Buffer(_) | Arg::Local(_)));
        facts.extend(memory.map(|(position, arg)| Fact::Argument(at, position, arg.clone())));
    }
    facts
}

fn dependences(analysis: &Analysis<'_>, runs: &[Run]) -> Vec<Dependence> {
    let mut found = Vec::new();
    for run in runs {
        for later in run.launches.clone() {
            let mut buffers: Vec<usize> = analysis.buffers(later).map(|own| own.1).collect();
            for earlier in (0..run.launches.start).rev() {
                for (buffer, hazard) in analysis
                    .hazards(earlier, later)
                    .filter(|found| buffers.extract_if(.., |own| *own == found.0).count() > 0)
                {
                    let buffer = Some(analysis.buffer_name(buffer).to_owned());
                    found.push(Dependence {
                        earlier,
                        later,
                        buffer,
                        hazard,
                        reach: Reach::Launch,
                        index: None,
                        source: None,
                    });
                }
            }
        }
        found.extend(run.dependences.iter().cloned());
    }
    found
}

impl Fusion {
    fn add_group(&mut self, module: &Module, plan: &Plan, run: &Run, emitted: Emitted) {
        let arg = |&(launch, position): &(usize, usize)| plan.launches[launch].args[position].clone();
        let name = |buffer: usize| plan.buffers.name(buffer).unwrap_or_default().to_owned();
        let mut facts: Vec<Fact> = emitted.baked.iter().map(|at| Fact::Argument(at.0, at.1, arg(at))).collect();
        for promoted in &run.promoted {
            self.plan.buffers.remove(&name(promoted.buffer));
            facts.push(Fact::Temporary(name(promoted.buffer)));
            facts.extend(promoted.is_zeroed.then(|| Fact::Zeroed(name(promoted.buffer))));
        }
        facts.retain(|fact| !self.facts.contains(fact));
        self.facts.append(&mut facts);

        let args = emitted.arguments.iter().map(arg);
        self.plan.launches.push(Launch::new(module.global_text(emitted.func), emitted.range, args));
        let moved = run.promoted.iter().map(|promoted| (name(promoted.buffer), Ok(promoted.memory)));
        self.groups.push(Group {
            launches: run.launches.clone(),
            kernels: plan.launches[run.launches.clone()].iter().map(|launch| launch.kernel.clone()).collect(),
            arguments: emitted.arguments,
            barriers: run.barriers.clone(),
            temporaries: moved.chain(run.unpromoted.iter().map(|&(buffer, why)| (name(buffer), Err(why)))).collect(),
            constants: emitted.baked.len(),
            apart: run.apart.clone(),
        });
    }
}
