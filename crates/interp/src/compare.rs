//! Holding a transformed plan, such as a fused one, against the original.

use std::collections::BTreeSet;

use sinter_gpu::Plan;
use sinter_gpu::plan::{Buffer, Init};
use sinter_ir::Module;

use crate::contraction::Joins;
use crate::error::{Location, RunError};
use crate::freedom::Freedom;
use crate::interpreter::{Interpreter, Observation};
use crate::options::Options;
use crate::outcome::Difference;

/// How many times the plans are run again with other contents, at most.
const MAX_VARIATIONS: usize = 16;
/// With other contents a kernel may loop for ever, so it gets only this many times the steps that it took before.
const PATIENCE: u64 = 16;

/// A module, and a plan that runs on it.
#[derive(Debug, Clone, Copy)]
pub struct Workload<'a> {
    /// The kernels.
    pub module: &'a Module,
    /// Their launches.
    pub plan: &'a Plan,
}

/// What [`compare`] could not try.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// The buffers that were tried only with their `init`, since the original fails with anything else in them.
    pub unvaried: Vec<String>,
}

/// Why a transformed plan cannot take the place of the original.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Mismatch {
    #[error("the original plan fails: {0}")]
    OriginalFails(RunError),
    #[error("it fails: {0}")]
    Fails(RunError),
    #[error("{0}")]
    Differs(Difference),
    #[error("its launch {launch} lets a compiler contract a product and a sum that were rounded apart\n  {at}")]
    Contraction { launch: usize, at: Box<Location> },
    #[error("its launch {launch} lets a compiler reassociate operations that were rounded apart\n  {at}")]
    Reassociation { launch: usize, at: Box<Location> },
    #[error("with other contents in `{}` before the first launch, {mismatch}", .buffers.join("`, `"))]
    OtherContents { buffers: Vec<String>, mismatch: Box<Mismatch> },
}

/// Runs both plans, and checks that `new` can take the place of `original`:
///
/// - Neither has a race or other undefined behaviour, and every bit that the original defines is the same.
/// - No compiler may contract or reassociate two float operations that it could not before.
/// - That holds too when the temporaries and the zeroed buffers start with other contents.
///
/// The new plan's buffers start as the original's of the same name do, whatever its own `init` says.
///
/// ```
/// use sinter_interp::{Workload, compare};
///
/// let kernel = |body: &str| {
///     let header = "target triple = \"spir64\" define spir_kernel void @k(ptr addrspace(1) %x)";
///     sinter_parser::parse(format!("{header} {{ %old = load i8, ptr addrspace(1) %x  {body}  ret void }}"))
/// };
/// let adds = kernel("%new = add i8 %old, 1  store i8 %new, ptr addrspace(1) %x")?;
/// let sets = kernel("store i8 1, ptr addrspace(1) %x")?;
/// let plan = &sinter_gpu::Plan::from_json(br#"{"buffers": {"x": {"type": "u8", "len": 1}},
///     "launches": [{"kernel": "k", "global": [1], "args": [{"buffer": "x"}]}]}"#)?;
///
/// let (adds, sets) = (Workload { module: &adds, plan }, Workload { module: &sets, plan });
/// assert!(compare(adds, adds, Default::default()).is_ok());
/// assert!(compare(adds, sets, Default::default()).is_err(), "they agree only while `x` starts as 0");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn compare(original: Workload<'_>, new: Workload<'_>, mut options: Options) -> Result<Comparison, Mismatch> {
    let first = run_both(original, new, options, &[])?;
    options.step_limit = options.step_limit.min(first.steps.saturating_mul(PATIENCE).max(1 << 20));

    // What nobody read before it was written cannot matter. Other test data is already far from any constant.
    let buffer = |name: &str| original.plan.buffers.get(name).or(new.plan.buffers.get(name)).copied();
    let inputs = first.inputs.iter().filter_map(|name| Some((name.as_str(), buffer(name)?)));
    let inputs: Vec<(&str, Buffer)> = inputs.filter(|(_, buffer)| buffer.temp || buffer.init == Init::Zero).collect();
    let mut attempts = 0..MAX_VARIATIONS;
    let mut passes_with =
        |changes: &[(&str, Init)]| match attempts.next().map(|_| run_both(original, new, options, changes)) {
            Some(Ok(_)) => Ok(true),
            Some(Err(Mismatch::OriginalFails(_))) | None => Ok(false),
            Some(Err(mismatch)) => {
                let buffers = changes.iter().map(|(name, _)| name.to_string()).collect();
                Err(Mismatch::OtherContents { buffers, mismatch: mismatch.into() })
            }
        };

    let garbage = |position: usize| Init::Random(0x6A09_E667_F3BC_C908 ^ (position as u64) << 32);
    let all: Vec<_> = inputs.iter().enumerate().map(|(position, &(name, _))| (name, garbage(position))).collect();
    let mut comparison = Comparison::default();
    if all.is_empty() || passes_with(&all)? {
        return Ok(comparison);
    }
    // Some hold indices or counts, for which garbage is undefined behaviour and small numbers may not be.
    for (position, &(name, buffer)) in inputs.iter().enumerate() {
        let small = if buffer.init == Init::Iota { Init::Zero } else { Init::Iota };
        if !(passes_with(&[(name, garbage(position))])? || passes_with(&[(name, small)])?) {
            comparison.unvaried.push(name.to_owned());
        }
    }
    Ok(comparison)
}

/// What a pair of runs that agree tells about the next.
struct Agreement {
    /// The buffers of which either read a byte before it was written.
    inputs: BTreeSet<String>,
    steps: u64,
}

fn run_both(
    original: Workload<'_>,
    new: Workload<'_>,
    options: Options,
    changes: &[(&str, Init)],
) -> Result<Agreement, Mismatch> {
    let (mut original_plan, mut new_plan) = (original.plan.clone(), new.plan.clone());
    let inits = original.plan.buffers.iter().map(|(name, buffer)| (name, buffer.init)).chain(changes.iter().copied());
    for (name, init) in inits {
        let buffers = [original_plan.buffers.get_mut(name), new_plan.buffers.get_mut(name)];
        buffers.into_iter().flatten().for_each(|buffer| buffer.init = init);
    }

    // The new plan goes first, so that the original has only its joins to look for.
    let mut joins = Joins::default();
    let mut interpreter = Interpreter::new(new.module, options);
    let found = interpreter.observe(&new_plan, Some(&mut joins));
    joins.is_reviewing = true;
    let expected = Interpreter::new(original.module, options).observe(&original_plan, Some(&mut joins));
    let Observation { outcome, mut inputs, steps } = expected.map_err(Mismatch::OriginalFails)?;
    let found = found.map_err(Mismatch::Fails)?;
    found.outcome.refines(&outcome).map_err(Mismatch::Differs)?;

    if let Some(join) = joins.first_new() {
        let (launch, at) = (join.launch, Box::new(interpreter.location(join.pc).unwrap_or_default()));
        return Err(match join.excess().contains(Freedom::CONTRACT) {
            true => Mismatch::Contraction { launch, at },
            false => Mismatch::Reassociation { launch, at },
        });
    }
    inputs.extend(found.inputs);
    Ok(Agreement { inputs, steps: steps.max(found.steps) })
}
