//! What a fused kernel is passed, and what each of its members gets for its own parameters.

use indexmap::IndexMap;
use sinter_gpu::plan::Arg;

use super::numbers::MOST_LENGTHS;
use crate::analysis::{Analysis, Location, Object};
use crate::ids::{ArgSource, BufferId, InputId, InputSet, LaunchId};
use crate::kernel::Passing;
use crate::legality::{Proof, Recipes, is_baked_anyway, parameter_bytes};
use crate::schedule::FusedLaunch;
use crate::summary::{Access, Place};

/// What a member gets for one input.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Argument {
    /// The fused kernel's parameter at this position.
    Parameter(usize),
    /// Likewise until the parameter is replaced by these bytes.
    Baked(usize, Vec<u8>),
    Null,
    /// A pointer to nothing, for a temporary that has left global memory. A loop may still count with it.
    StandIn,
}

/// One launch of those that a fused kernel stands for.
pub(super) struct Callee {
    pub(super) launch: LaunchId,
    pub(super) arguments: Vec<Argument>,
    /// The inputs whose values are constants here.
    pub(super) baked: InputSet,
}

/// An input of one of the launches, by the position of that in [`Signature::callees`].
#[derive(Debug, Clone, Copy)]
pub(super) struct Receiver {
    pub(super) callee: usize,
    pub(super) input: InputId,
}

pub(super) struct Signature {
    /// In the order of the plan.
    pub(super) callees: Vec<Callee>,
    /// For each parameter, the inputs that it goes to.
    pub(super) parameters: Vec<Vec<Receiver>>,
    /// How many more parameters there are, for lengths.
    pub(super) lengths: usize,
}

/// Parameters with the same key are one.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Pointer(Location, Passing),
    Own(usize, InputId),
}

/// Where an access goes instead of global memory.
#[derive(Clone, Copy)]
pub(super) enum Diversion {
    /// The storage at this position.
    Storage(usize),
    /// It is a read that is recomputed, or a write of a launch that is.
    Recomputed,
}

pub(super) fn diversion(
    analysis: &Analysis<'_>,
    fused: &FusedLaunch,
    recipes: &Recipes,
    launch: LaunchId,
    access: &Access,
) -> Option<Diversion> {
    if recipes.get(launch, access.sites[0]).is_some() || (access.kind.writes() && fused.recomputed.contains(&launch)) {
        return Some(Diversion::Recomputed);
    }
    let (object, offset) = analysis.resolve(launch, access);
    let mut storage = fused.storage.iter();
    storage
        .position(|storage| {
            Object::Buffer(storage.buffer) == object && storage.bytes.overlaps(access.hull().shifted(offset))
        })
        .map(Diversion::Storage)
}

pub(super) fn value_bytes(arg: &Arg) -> Option<&[u8]> {
    match arg {
        Arg::Scalar { value, .. } => Some(value.bytes()),
        Arg::Bytes { bytes, .. } => Some(bytes),
        _ => None,
    }
}

impl Signature {
    pub(super) fn new(analysis: &Analysis<'_>, fused: &FusedLaunch, proof: &Proof, recipes: &Recipes) -> Self {
        let mut launches: Vec<LaunchId> = fused.launches().collect();
        launches.sort();
        let (mut callees, mut parameters) = (Vec::new(), IndexMap::<Key, Vec<Receiver>>::new());
        for (index, launch) in launches.iter().copied().enumerate() {
            let (kernel, summary) = (analysis.kernel(launch), analysis.summary(launch));
            let mut callee = Callee { launch, arguments: Vec::new(), baked: proof.assumed[launch.index()] };
            for (id, input) in kernel.inputs() {
                let (arg, location) = (analysis.arg(launch, input), analysis.location(launch, id));
                let mut accesses = summary.accesses.iter().filter(|access| access.place == Place::Input(id)).peekable();
                let has_left = accesses.peek().is_some()
                    && accesses.all(|access| diversion(analysis, fused, recipes, launch, access).is_some());
                if *arg == Arg::Null || has_left {
                    callee.arguments.push(if has_left { Argument::StandIn } else { Argument::Null });
                    continue;
                }
                let entry = parameters
                    .entry(location.map_or(Key::Own(index, id), |location| Key::Pointer(location, input.passing)));
                let position = entry.index();
                entry.or_default().push(Receiver { callee: index, input: id });
                let is_baked = input.is_value()
                    && (proof.assumed[launch.index()].contains(InputSet::of(id)) || is_baked_anyway(input, arg));
                callee.arguments.push(match value_bytes(arg).filter(|_| is_baked) {
                    Some(bytes) if !analysis.options.general || is_baked_anyway(input, arg) => {
                        Argument::Baked(position, bytes.to_vec())
                    }
                    _ => Argument::Parameter(position),
                });
                if is_baked && id.index() < InputSet::EXACT {
                    callee.baked |= InputSet::of(id);
                }
            }
            callees.push(callee);
        }
        let room =
            analysis.device.parameter_bytes.saturating_sub(parameter_bytes(analysis, &launches).next_multiple_of(8))
                / 8;
        let lengths = if analysis.options.general { room.min(MOST_LENGTHS) as usize } else { 0 };
        Self { callees, parameters: parameters.into_values().collect(), lengths }
    }

    pub(super) fn callee(&self, launch: LaunchId) -> &Callee {
        &self.callees[self.rank(launch)]
    }

    pub(super) fn rank(&self, launch: LaunchId) -> usize {
        self.callees.partition_point(|callee| callee.launch < launch)
    }

    /// Where the argument for the parameter at `position` comes from.
    pub(super) fn source(&self, analysis: &Analysis<'_>, position: usize) -> ArgSource {
        let Receiver { callee, input } = self.parameters[position][0];
        analysis.source(self.callees[callee].launch, input)
    }

    /// The buffer that the parameter at `position` points into.
    pub(super) fn buffer(&self, analysis: &Analysis<'_>, position: usize) -> Option<BufferId> {
        let Receiver { callee, input } = self.parameters[position][0];
        Some(analysis.location(self.callees[callee].launch, input)?.buffer)
    }

    /// The parameters that are replaced by constants, with their bytes.
    pub(super) fn baked(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let arguments = self.callees.iter().flat_map(|callee| &callee.arguments);
        arguments.filter_map(|argument| {
            if let Argument::Baked(position, bytes) = argument { Some((*position, &bytes[..])) } else { None }
        })
    }
}
