//! Kernel fusion: fewer and faster kernels that provably compute the same.
//!
//! [`fuse`] takes a launch plan and works out by itself what may be fused. It is the shorthand for three steps:
//!
//! | Step | Gives |
//! |---|---|
//! | [`analyze`] | An [`Analysis`]: which bytes each work-item of each launch touches. [`Graph`] orders the launches by that |
//! | [`schedule`] | A [`Schedule`]: plain data that says which launches share a kernel, and who runs what. It is a guess |
//! | [`apply`] | The kernels, the new plan and a report, once [`check`] has proved the schedule |
//!
//! [`KernelFusion`], [`PromoteBuffers`] and [`PropagateConstants`] prove nothing, and do as they are told by a
//! [`Request`] or by the metadata of a SYCL runtime.

mod analysis;
mod bake;
mod choose;
mod codegen;
mod cost;
mod error;
mod graph;
mod ids;
mod kernel;
mod legality;
mod merge;
mod obstacle;
mod options;
mod reach;
mod report;
mod schedule;
mod search;
mod space;
mod summary;
mod sycl;

pub use analysis::{Analysis, analyze};
pub use choose::choose;
pub use cost::{Cost, Workload};
pub use error::FusionError;
pub use graph::Graph;
pub use ids::{ArgId, ArgPart, ArgSource, BufferId, LaunchId};
pub use legality::{Proof, check};
pub use merge::ParamRef;
pub use obstacle::{Dependence, Hazard, Obstacle, Opacity, Reach, Resource, Unpromoted};
pub use options::FuseOptions;
pub use report::{Estimate, Fact, Fate, Fusion, Group, Temporary, escape_dot};
pub use schedule::{
    Apart, Folding, FusedLaunch, Level, Member, Phase, Schedule, Scope, Storage, Technique, WorkItemMap,
};
pub use search::schedule;
pub use sinter_affine as affine;
use sinter_gpu::{BindError, Plan};
use sinter_ir::Module;
pub use space::{Grid, Point, Space};
pub use summary::Binding;
pub use sycl::{
    KernelFusion, KernelInfo, Memory, ModuleInfo, PrintModuleInfo, PromoteBuffers, Promotion, PropagateConstants,
    Request, SlotKind, combine_ranges,
};

use crate::legality::Prover;

/// Fuses the launches of `plan` wherever that is proved and expected to pay, and returns the new plan with a report.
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
    let analysis = analyze(module, plan, options)?;
    let mut search = search::Search::new(&analysis, analysis.device());
    let schedule = search.run();
    Ok(apply_with(module, &mut search.prover, &schedule).expect("the search proposes only what it has had checked"))
}

/// Checks `schedule`, and then writes its kernels into `module`, which must be the one that was analysed, unchanged.
/// If the schedule is not legal, nothing is written.
pub fn apply(module: &mut Module, analysis: &Analysis<'_>, schedule: &Schedule) -> Result<Fusion, Obstacle> {
    apply_with(module, &mut Prover::new(analysis), schedule)
}

fn apply_with(module: &mut Module, prover: &mut Prover<'_>, schedule: &Schedule) -> Result<Fusion, Obstacle> {
    let (proof, analysis) = (prover.check(schedule)?, prover.analysis);
    let emitted = codegen::generate(module, analysis, schedule, &proof);
    Ok(Fusion::new(analysis, &prover.graph, schedule, &proof, emitted, analysis.undecided + prover.solver.exhausted()))
}
