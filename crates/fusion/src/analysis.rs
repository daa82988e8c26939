//! All that is known of a plan before anything is decided: a summary of each launch, and the buffers behind it.

use std::fmt;

use indexmap::IndexMap;
use sinter_affine::{AffineExpr, Interval, Solver};
use sinter_gpu::plan::{Address, Arg, Launch};
use sinter_gpu::{BindError, Device, Plan, Target};
use sinter_ir::{Func, Global, ModRef, Module, Type};

use crate::ids::{ArgPart, ArgSource, BufferId, InputId, KernelId, LaunchId, SummaryId};
use crate::kernel::{Input, Kernel, PointerLayout};
use crate::options::FuseOptions;
use crate::space::{self, Grid, Role, Space};
use crate::summary::{Access, Binding, Known, Numbers, Place, Summary};

/// The most work-items in a group whose size is left to us. Every GPU allows this many.
pub(crate) const CHOSEN_GROUP: u64 = 256;

/// Memory that launches may share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Object {
    Buffer(BufferId),
    Variable(Global),
    Console,
    Anywhere,
}

impl Object {
    pub(crate) fn may_be(self, other: Self) -> bool {
        self == other || self == Self::Anywhere || other == Self::Anywhere
    }
}

/// A byte of a buffer that an input points to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub(crate) buffer: BufferId,
    pub(crate) offset: u64,
}

/// A footprint of a summary, in the memory of one launch.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Region {
    pub(crate) launch: LaunchId,
    /// Its position in [`Summary::footprints`].
    pub(crate) footprint: usize,
    pub(crate) object: Object,
    /// What is added to the footprint's addresses.
    pub(crate) offset: i128,
    pub(crate) hull: Interval,
    pub(crate) kind: ModRef,
}

impl Region {
    pub(crate) fn may_overlap(&self, other: &Self) -> bool {
        let is_traced = self.object != Object::Anywhere && other.object != Object::Anywhere;
        self.object.may_be(other.object) && (!is_traced || self.hull.overlaps(other.hull))
    }

    pub(crate) fn may_conflict(&self, other: &Self) -> bool {
        (self.kind.writes() || other.kind.writes()) && self.may_overlap(other)
    }
}

struct Bound {
    summary: SummaryId,
    /// For each input.
    locations: Vec<Option<Location>>,
    regions: Vec<Region>,
}

/// What the launches of a plan do. It comes from [`analyze`], and prints as a summary of each.
pub struct Analysis<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) options: FuseOptions,
    pub(crate) device: Device,
    pub(crate) target: Target,
    /// Whether the target's ids have 32 bits.
    pub(crate) has_narrow_ids: bool,
    pub(crate) kernels: Vec<Kernel>,
    /// How many globals the module had; those beyond were added on the way.
    pub(crate) global_bound: usize,
    summaries: Vec<Summary>,
    launches: Vec<Bound>,
    /// How many questions used up the solver's budget.
    pub(crate) undecided: usize,
}

/// Works out what each launch of `plan` does. The only error is a plan that does not fit the module.
///
/// Each kernel is copied and simplified within `module`, which afterwards has at most a few more declarations.
pub fn analyze<'a>(module: &mut Module, plan: &'a Plan, options: &FuseOptions) -> Result<Analysis<'a>, BindError> {
    let (funcs, target) = (plan.bind(module)?, Target::of(module)?);
    let (global_bound, solver) = (module.global_bound(), Solver::new(options.solver_budget));
    let mut kernels = IndexMap::<(Func, PointerLayout), Kernel>::new();
    let mut summaries = IndexMap::<Numbers, Summary>::new();
    let (mut launches, mut previous_local) = (Vec::with_capacity(funcs.len()), None);
    for (index, (launch, &func)) in plan.launches.iter().zip(&funcs).enumerate() {
        let entry = kernels.entry((func, PointerLayout::of(launch)));
        let id = KernelId::new(entry.index());
        let kernel = &*entry.or_insert_with_key(|(_, pointers)| Kernel::new(module, target, func, pointers));

        let next_local = plan.launches.get(index + 1).and_then(|next| next.range.local());
        let local = local_size(launch, kernel, [previous_local, next_local]);
        previous_local = Some(local).filter(|&local| local != [1; 3]).or(previous_local);
        let inputs = kernel.inputs.iter().map(|input| known(input, &launch.args[input.arg.index()])).collect();
        let entry = summaries.entry(Numbers { kernel: id, range: launch.range, local, inputs });
        let id = SummaryId::new(entry.index());
        let summary = entry.or_insert_with_key(|numbers| Summary::new(module, target, kernel, numbers, &solver));

        let locations: Vec<_> =
            kernel.inputs.iter().map(|input| location(plan, input, &launch.args[input.arg.index()])).collect();
        let region = |(footprint, access): (usize, &Access)| {
            let (object, offset) = resolve(&locations, access.place);
            Region {
                launch: LaunchId::new(index),
                footprint,
                object,
                offset,
                hull: access.hull().shifted(offset),
                kind: access.kind,
            }
        };
        launches.push(Bound {
            summary: id,
            regions: summary.footprints.iter().enumerate().map(region).collect(),
            locations,
        });
    }
    Ok(Analysis {
        plan,
        options: options.clone(),
        device: options.device_for(target),
        target,
        has_narrow_ids: target.index_type(module) == Type::I32,
        kernels: kernels.into_values().collect(),
        global_bound,
        summaries: summaries.into_values().collect(),
        launches,
        undecided: solver.exhausted(),
    })
}

fn known(input: &Input, arg: &Arg) -> Known {
    match (input.part, arg) {
        (ArgPart::Pointer(_), _) | (_, Arg::Buffer(_)) => Known::Buffer,
        (_, Arg::Null) => Known::Null,
        (_, Arg::Local(_)) => Known::Local,
        (_, Arg::Scalar { value, .. }) if !value.ty().is_float() => Known::Bytes(value.bytes().to_vec()),
        (_, Arg::Bytes { bytes, .. }) if input.is_plain_data => Known::Bytes(bytes.clone()),
        _ => Known::Value,
    }
}

/// The address that this part of `arg` is, if it is one.
pub(crate) fn address(arg: &Arg, part: ArgPart) -> Option<&Address> {
    match (arg, part) {
        (Arg::Buffer(address), _) => Some(address),
        (Arg::Bytes { pointers, .. }, ArgPart::Pointer(at)) => {
            Some(&pointers.iter().find(|pointer| pointer.at == at)?.address)
        }
        _ => None,
    }
}

fn location(plan: &Plan, input: &Input, arg: &Arg) -> Option<Location> {
    let address = address(arg, input.part)?;
    Some(Location { buffer: BufferId::new(plan.buffers.position(&address.buffer)?), offset: address.offset })
}

fn resolve(locations: &[Option<Location>], place: Place) -> (Object, i128) {
    match place {
        Place::Input(input) => {
            let location = locations[input.index()].expect("only buffers are accessed");
            (Object::Buffer(location.buffer), location.offset.into())
        }
        Place::Variable(global) => (Object::Variable(global), 0),
        Place::Console => (Object::Console, 0),
        Place::Anywhere => (Object::Anywhere, 0),
    }
}

/// The size of the groups that a launch is to see. Where the plan leaves that open, a neighbour's is the best guess.
fn local_size(launch: &Launch, kernel: &Kernel, neighbours: [Option<[u64; 3]>; 2]) -> [u64; 3] {
    let (global, limit) = (launch.range.global(), kernel.properties.largest_group.unwrap_or(u64::MAX));
    let fits = |local: &[u64; 3]| {
        (0..3).all(|axis| global[axis].is_multiple_of(local[axis])) && local.iter().product::<u64>() <= limit
    };
    let has_local_argument = launch.args.iter().any(|arg| matches!(arg, Arg::Local(_)));
    match launch.range.local().or(kernel.properties.required_local) {
        Some(local) => local,
        None if !kernel.sees_groups() && !has_local_argument => [1; 3],
        None => neighbours
            .into_iter()
            .flatten()
            .find(fits)
            .unwrap_or_else(|| dividing_group(global, limit.min(CHOSEN_GROUP))),
    }
}

/// The largest group of at most `room` work-items that divides `global`, filling the fastest axis first.
pub(crate) fn dividing_group(global: [u64; 3], mut room: u64) -> [u64; 3] {
    std::array::from_fn(|axis| {
        // CUDA allows no more than 64 along z.
        let most = if axis == 2 { room.min(64) } else { room };
        let size = (1..=most).rev().find(|&size| global[axis].is_multiple_of(size)).unwrap_or(1);
        room /= size;
        size
    })
}

impl Analysis<'_> {
    /// The plan that was analysed.
    pub fn plan(&self) -> &Plan {
        self.plan
    }

    /// The device that it is to be fused for.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The launches of the plan, in order.
    pub fn launches(&self) -> impl DoubleEndedIterator<Item = LaunchId> + ExactSizeIterator + use<> {
        (0..self.launches.len()).map(LaunchId::new)
    }

    /// How much of its range a launch must keep.
    pub fn binding(&self, launch: LaunchId) -> Binding {
        self.summary(launch).binding
    }

    /// The work-items of a launch, in the variables that a [`WorkItemMap`](crate::WorkItemMap) has for them.
    pub fn work_items(&self, launch: LaunchId) -> Space {
        self.summary(launch).space(false)
    }

    /// Likewise with the counter of the loop that holds all its writes, if its iterations might be moved one by one.
    pub fn iterations(&self, launch: LaunchId) -> Option<Space> {
        self.summary(launch).outer_loop.as_ref().map(|_| self.summary(launch).space(true))
    }

    pub(crate) fn launch(&self, launch: LaunchId) -> &Launch {
        &self.plan.launches[launch.index()]
    }

    pub(crate) fn summary_id(&self, launch: LaunchId) -> SummaryId {
        self.launches[launch.index()].summary
    }

    pub(crate) fn summary(&self, launch: LaunchId) -> &Summary {
        &self.summaries[self.summary_id(launch).index()]
    }

    pub(crate) fn kernel(&self, launch: LaunchId) -> &Kernel {
        &self.kernels[self.summary(launch).kernel.index()]
    }

    pub(crate) fn regions(&self, launch: LaunchId) -> &[Region] {
        &self.launches[launch.index()].regions
    }

    pub(crate) fn footprint(&self, region: &Region) -> &Access {
        &self.summary(region.launch).footprints[region.footprint]
    }

    pub(crate) fn location(&self, launch: LaunchId, input: InputId) -> Option<Location> {
        self.launches[launch.index()].locations[input.index()]
    }

    /// The object that an access of `launch` goes to, and what is added to its addresses.
    pub(crate) fn resolve(&self, launch: LaunchId, access: &Access) -> (Object, i128) {
        resolve(&self.launches[launch.index()].locations, access.place)
    }

    pub(crate) fn source(&self, launch: LaunchId, input: InputId) -> ArgSource {
        let input = &self.kernel(launch).inputs[input.index()];
        ArgSource { launch, arg: input.arg, part: input.part }
    }

    pub(crate) fn arg(&self, launch: LaunchId, input: &Input) -> &Arg {
        &self.launch(launch).args[input.arg.index()]
    }

    pub(crate) fn buffer_name(&self, buffer: BufferId) -> &str {
        self.plan.buffers.name(buffer.index()).expect("the buffer is the plan's")
    }

    pub(crate) fn is_temporary(&self, buffer: BufferId) -> bool {
        self.plan.buffers[buffer.index()].temp
    }

    /// The element of its buffer that a region starts at, as its author would write it, unless that depends on data.
    pub(crate) fn describe_index(&self, region: &Region) -> Option<String> {
        let (Object::Buffer(buffer), summary) = (region.object, self.summary(region.launch)) else { return None };
        let element = self.plan.buffers[buffer.index()].ty.size() as i128;
        let by_ids = (&self.footprint(region).address + region.offset).floor_div(element);
        let by_position = by_ids.substitute(&Space::own(summary.grid).by_position());
        let index: AffineExpr = if by_position.weight() <= by_ids.weight() { by_position } else { by_ids };
        let Grid { local, groups } = summary.grid;
        let is_line = local[1..] == [1, 1] && groups[1..] == [1, 1];
        let name = |var| match Role::of(var) {
            Role::Position if is_line => "i".to_owned(),
            Role::Counter if summary.counters.len() == 1 => "k".to_owned(),
            _ => space::name(var),
        };
        let text = match (i128::from(self.footprint(region).size) - 1) / element {
            0 => index.named(&name).to_string(),
            more => format!("{} to {}", index.named(&name), (&index + more).named(&name)),
        };
        (!index.mentions(&mut Role::Data.test())).then_some(text)
    }
}

impl fmt::Debug for Analysis<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analysis").field("launches", &self.launches.len()).finish_non_exhaustive()
    }
}

impl fmt::Display for Analysis<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for launch in self.launches() {
            let Grid { local, groups } = self.summary(launch).grid;
            writeln!(f, "launch {launch}: `{}` on {groups:?} groups of {local:?}", self.kernel(launch).name)?;
            self.summary(launch).write(f, &|place| match resolve(&self.launches[launch.index()].locations, place) {
                (Object::Buffer(buffer), 0) => self.buffer_name(buffer).to_owned(),
                (Object::Buffer(buffer), offset) => format!("{}+{offset}", self.buffer_name(buffer)),
                (Object::Variable(_), _) => "a variable".to_owned(),
                (Object::Console, _) => "the output".to_owned(),
                (Object::Anywhere, _) => "any memory".to_owned(),
            })?;
        }
        Ok(())
    }
}
