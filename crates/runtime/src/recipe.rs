//! How to make the steps for any launches that a fusion's facts hold of. This is what the cache keeps.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sinter_gpu::NdRange;

use crate::arg::Arg;
use crate::batch::Part;
use crate::module::{FusedModule, ModuleKey};
use crate::step::{Decision, Flushed, FusedLaunch, Step};

/// What to do with launches of one shape that have these numbers and values.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub(crate) numbers: Vec<u64>,
    pub(crate) values: Vec<Assumed>,
    /// `None` if all run as they are given.
    pub(crate) fused: Option<Fused>,
    pub(crate) before: f64,
    pub(crate) after: f64,
    pub(crate) report: Arc<str>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Fused {
    pub(crate) module: ModuleKey,
    pub(crate) steps: Vec<Template>,
}

/// An argument that a proof has looked at.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Assumed {
    pub(crate) place: Place,
    pub(crate) bytes: Vec<u8>,
}

/// An argument of a launch of the part.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) launch: usize,
    pub(crate) arg: usize,
}

/// A step, with its launches counted from the start of the part.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Template {
    AsGiven(usize),
    Fused { kernel: Arc<str>, range: Sizes, args: Vec<Source>, dynamic_local: u64, launches: Vec<usize> },
}

/// Where an argument of a fused kernel comes from.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Source {
    Whole(Place),
    /// The pointer that starts at this byte of a value.
    Pointer(Place, u64),
    /// The bytes of a value whose pointers nothing reads any more.
    WithoutPointers(Place),
    /// A number that follows from the facts.
    Length(i64),
}

/// An [`NdRange`] that can be saved.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Sizes {
    dims: usize,
    global: [u64; 3],
    local: Option<[u64; 3]>,
    offset: [u64; 3],
}

impl From<NdRange> for Sizes {
    fn from(range: NdRange) -> Self {
        Self { dims: range.dims(), global: range.global(), local: range.local(), offset: range.offset() }
    }
}

impl Sizes {
    fn range(&self) -> NdRange {
        let Self { dims, global, local, offset } = self;
        let range = NdRange::new(&global[..*dims], local.as_ref().map(|local| &local[..*dims]), Some(&offset[..*dims]));
        range.expect("the sizes came from a range")
    }
}

impl Place {
    pub(crate) fn of(self, part: Part<'_>) -> &Arg {
        &part.launches[self.launch].args[self.arg]
    }
}

impl Source {
    fn argument(&self, part: Part<'_>) -> Arg {
        match *self {
            Self::Whole(place) => place.of(part).clone(),
            Self::Pointer(place, at) => {
                let Arg::Bytes { pointers, .. } = place.of(part) else { unreachable!("the shape has a value there") };
                pointers.iter().find(|field| field.at == at).expect("the shape has a pointer there").address.into()
            }
            Self::WithoutPointers(place) => Arg::Bytes { bytes: place.of(part).value().to_vec(), pointers: Vec::new() },
            Self::Length(length) => length.into(),
        }
    }
}

impl Recipe {
    /// One that runs the launches as they are given, whatever their values.
    pub(crate) fn as_given(numbers: Vec<u64>, why: impl std::fmt::Display) -> Self {
        let report = format!("the launches run as they were given: {why}\n").into();
        Self { numbers, values: Vec::new(), fused: None, before: 0.0, after: 0.0, report }
    }

    /// Whether its facts hold of `part`, which has its shape and these numbers.
    pub(crate) fn serves(&self, part: Part<'_>, numbers: &[u64]) -> bool {
        self.numbers == numbers && self.values.iter().all(|value| value.place.of(part).value() == value.bytes)
    }

    /// Adds the steps for `part` to `flushed`. Without its module, the launches run as they are given.
    pub(crate) fn follow(
        &self,
        part: Part<'_>,
        module: Option<&Arc<FusedModule>>,
        is_cached: bool,
        flushed: &mut Flushed,
    ) {
        match self.fused.as_ref().zip(module) {
            Some((fused, module)) => flushed.steps.extend(fused.steps.iter().map(|step| step.fill_in(part, module))),
            None => flushed.steps.extend(part.positions().map(Step::AsGiven)),
        }
        flushed.decisions.push(Decision {
            launches: part.positions(),
            is_cached,
            module: module.cloned(),
            before: self.before,
            after: if module.is_some() { self.after } else { self.before },
            report: self.report.clone(),
        });
    }

    /// The memory that it takes.
    pub(crate) fn size(&self) -> usize {
        let steps = self.fused.as_ref().map_or(&[][..], |fused| &fused.steps);
        let of_step = |step: &Template| match step {
            Template::AsGiven(_) => 0,
            Template::Fused { kernel, args, launches, .. } => {
                allocated(kernel.as_bytes()) + allocated(args) + allocated(launches)
            }
        };
        let of_values: usize = self.values.iter().map(|value| allocated(&value.bytes)).sum();
        let own = size_of::<Self>() + allocated(&self.numbers) + allocated(self.report.as_bytes());
        own + allocated(&self.values) + of_values + allocated(steps) + steps.iter().map(of_step).sum::<usize>()
    }
}

/// The most memory that a list takes: a vector may have room for as much again, and the allocator has a header.
pub(crate) fn allocated<T>(items: &[T]) -> usize {
    2 * size_of_val(items) + 32
}

impl Template {
    fn fill_in(&self, part: Part<'_>, module: &Arc<FusedModule>) -> Step {
        match self {
            Self::AsGiven(launch) => Step::AsGiven(part.first + launch),
            Self::Fused { kernel, range, args, dynamic_local, launches } => Step::Fused(FusedLaunch {
                module: module.clone(),
                kernel: kernel.clone(),
                range: range.range(),
                args: args.iter().map(|source| source.argument(part)).collect(),
                dynamic_local: *dynamic_local,
                launches: launches.iter().map(|launch| part.first + launch).collect(),
            }),
        }
    }
}
