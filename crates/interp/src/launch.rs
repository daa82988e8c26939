//! Running one launch: group after group, and within a group each work-item in turn up to its next barrier.

use rustc_hash::FxHashMap;
use sinter_gpu::plan::{Address, Arg, Launch, PointerField};
use sinter_gpu::{NdRange, ParamKind, Record, Target};
use sinter_ir::{Func, Module};

use crate::code::{Pc, Routine};
use crate::error::{Fault, Location, Result, RunError, unsupported};
use crate::lane::{Lane, limb_widths, mask};
use crate::machine::{Machine, Pause, Place, Thread};
use crate::memory::Clock;
use crate::object::{Object, Role, Sharing};
use crate::shape::{lane_count, members, scalar_width};

/// The largest work-group that is chosen for a launch that names no size.
const CHOSEN_GROUP: u64 = 64;
/// OpenCL's fence flags.
const LOCAL_FENCE: u64 = 1;
const GLOBAL_FENCE: u64 = 2;

pub(crate) struct Launcher<'r, 'a, 'e> {
    machine: &'r mut Machine<'a, 'e>,
    routine: &'a Routine,
    range: NdRange,
    local: [u64; 3],
    groups: [u64; 3],
    detects_races: bool,
    arguments: Vec<Lane>,
    /// The memory that starts afresh for each group.
    group_memory: Vec<Lane>,
    /// What was allocated for the arguments.
    owned: Vec<Lane>,
    /// One for each work-item that waits at a barrier, and a spare.
    threads: Vec<Thread>,
}

fn nth(index: u64, size: [u64; 3]) -> [u64; 3] {
    if index < size[0] {
        return [index, 0, 0];
    }
    [index % size[0], index / size[0] % size[1], index / size[0] / size[1]]
}

fn local_size(module: &Module, kernel: Func, range: &NdRange) -> [u64; 3] {
    let required = || Target::of(module).ok()?.required_local_size(module, kernel);
    range.local().or_else(required).unwrap_or([CHOSEN_GROUP.min(1 << range.global()[0].trailing_zeros()), 1, 1])
}

/// Appends the lanes of the value of type `ty` whose image starts at `offset` of `image`.
fn decode(module: &Module, ty: sinter_ir::Type, image: &Object, offset: usize, lanes: &mut Vec<Lane>) -> Result<()> {
    if let Some(width) = scalar_width(module, ty) {
        let starts = (offset..).step_by(8).zip(limb_widths(width));
        lanes.extend(starts.map(|(start, width)| image.load(start..start + usize::from(width.div_ceil(8)), width)));
        return Ok(());
    }
    members(module, ty).enumerate().try_for_each(|(index, member)| {
        let is_packed = !module.is_aggregate(ty)
            && scalar_width(module, member) != module.alloc_size(member).map(|size| size as u32 * 8);
        let start = module.member_offset(ty, index as u64).filter(|_| !is_packed);
        let start = start.ok_or_else(|| unsupported(format!("arguments of type `{}`", module.speller().ty(ty))))?;
        decode(module, member, image, offset + start as usize, lanes)
    })
}

impl<'r, 'a, 'e> Launcher<'r, 'a, 'e> {
    /// Runs a launch that is bound to `kernel`, which has been lowered.
    pub(crate) fn run(
        machine: &'r mut Machine<'a, 'e>,
        (launch, kernel): (&Launch, Func),
        buffers: &FxHashMap<&str, Lane>,
        detects_races: bool,
    ) -> Result<(), RunError> {
        let (program, range) = (machine.program, launch.range);
        let local = local_size(machine.module, kernel, &range);
        let mut launcher = Self {
            routine: program.routines[kernel].as_ref().expect("a kernel is lowered before it is launched"),
            machine,
            range,
            local,
            groups: std::array::from_fn(|axis| range.global()[axis] / local[axis]),
            detects_races,
            arguments: Vec::new(),
            group_memory: program.local_variables.clone(),
            owned: Vec::new(),
            threads: Vec::new(),
        };
        let result = launcher.pass_arguments(launch, kernel, buffers).map_err(RunError::from);
        let result = result.and_then(|()| launcher.run_groups());
        let Self { machine, owned, mut threads, .. } = launcher;
        threads.iter_mut().for_each(|thread| machine.abandon(thread));
        owned.into_iter().for_each(|object| machine.memory.free(object));
        machine.memory.end_launch();
        result
    }

    fn pass_arguments(&mut self, launch: &Launch, kernel: Func, buffers: &FxHashMap<&str, Lane>) -> Result<()> {
        let (module, memory) = (self.machine.module, &mut *self.machine.memory);
        let pointer_to = |Address { buffer, offset }: &Address| {
            let start = buffers[buffer.as_str()];
            Lane { bits: start.bits + offset, ..start }
        };
        let write_pointers = |image: &mut Object, pointers: &[PointerField]| {
            let size = module.data_layout().pointer_bits(Target::GLOBAL_SPACE).min(64) as usize / 8;
            for PointerField { at, address } in pointers {
                image.store(*at as usize..*at as usize + size, pointer_to(address));
            }
        };
        for (position, arg) in launch.args.iter().enumerate() {
            lane_count(module, module.signature(kernel).params[position])?;
            let lane = match (arg, ParamKind::of(module, kernel, position)) {
                (Arg::Buffer(address), _) => pointer_to(address),
                (Arg::Null, _) => Lane::of(0),
                (Arg::Scalar { value, .. }, ParamKind::Value(ty)) => {
                    Lane::of(value.bits() & mask(scalar_width(module, ty).unwrap_or(64) as u8))
                }
                (&Arg::Local(len), _) => {
                    let role = Role::Named(format!("the local memory of argument {position}"));
                    let object = memory.allocate(len, 1, role, Sharing::Local)?;
                    self.group_memory.push(object);
                    self.owned.push(object);
                    object
                }
                (Arg::Bytes { bytes, pointers, .. }, ParamKind::Value(ty)) => {
                    let mut image = Object::default();
                    image.set_contents(bytes.clone());
                    write_pointers(&mut image, pointers);
                    decode(module, ty, &image, 0, &mut self.arguments)?;
                    continue;
                }
                (Arg::Bytes { bytes, pointers, .. }, kind) => {
                    let size = if let ParamKind::Indirect(ty) = kind { module.alloc_size(ty) } else { None };
                    let mut bytes = bytes.clone();
                    bytes.resize(size.map_or(bytes.len(), |size| size as usize), 0);
                    let role = Role::Named(format!("argument {position}"));
                    let object = memory.provide((bytes.len() as u64, 1), role, Sharing::Constant, || Some(bytes))?;
                    write_pointers(memory.object_mut(object), pointers);
                    self.owned.push(object);
                    object
                }
                _ => unreachable!("binding gives each parameter an argument of its kind"),
            };
            self.arguments.push(lane);
        }
        Ok(())
    }

    fn group_size(&self) -> u64 {
        self.local.iter().product()
    }

    fn run_groups(&mut self) -> Result<(), RunError> {
        if self.detects_races && self.range.count() >= u32::MAX.into() {
            return Err(unsupported("finding races among 2^32 or more work-items").into());
        }
        self.machine.place = Some(Place { range: self.range, local: self.local, position: [0; 3] });
        self.fill_records(false);
        (0..self.groups.iter().product()).try_for_each(|group| self.run_group(group))
    }

    fn run_group(&mut self, group: u64) -> Result<(), RunError> {
        self.group_memory.iter().for_each(|&object| self.machine.memory.renew(object));
        let (size, corner) = (self.group_size(), nth(group, self.groups));
        let first = group * size;
        let mut clock = Clock { group_start: (first as u32).wrapping_add(1), ..Clock::default() };
        let mut is_first_round = true;
        loop {
            // What the first work-item did in this round, which all the others must do too.
            let mut lead = (Pause::Finished, 0);
            let mut fences = LOCAL_FENCE | GLOBAL_FENCE;
            for item in 0..size {
                // Without barriers, one thread serves all work-items.
                let thread = if lead.0 == Pause::Finished && is_first_round { 0 } else { item as usize };
                clock.item = clock.group_start.wrapping_add(item as u32);
                self.switch_to(self.position(corner, item), clock);
                let paused = self.run_item(thread, is_first_round);
                let pc = self.threads[thread].pc;
                let pause = paused.map_err(|fault| self.error(fault, first + item, pc))?;
                if item == 0 {
                    lead = (pause, pc);
                }
                match (lead.0, pause) {
                    (Pause::Finished, Pause::Finished) => {}
                    (Pause::Barrier(_), Pause::Barrier(flags)) if self.threads[thread].is_beside(&self.threads[0]) => {
                        fences &= flags;
                    }
                    (_, Pause::Barrier(_)) => return Err(self.divergence((first + item, pc), (first, lead.1))),
                    (_, Pause::Finished) => return Err(self.divergence((first, lead.1), (first + item, pc))),
                }
            }
            if lead.0 == Pause::Finished {
                return Ok(());
            }
            is_first_round = false;
            clock.local_epoch = clock.local_epoch.wrapping_add((fences & LOCAL_FENCE != 0).into());
            clock.global_epoch = clock.global_epoch.wrapping_add((fences & GLOBAL_FENCE != 0).into());
        }
    }

    fn run_item(&mut self, thread: usize, starts: bool) -> Result<Pause> {
        if self.threads.len() <= thread {
            self.threads.push(Thread::default());
        }
        let thread = &mut self.threads[thread];
        if starts {
            self.machine.start(thread, self.routine, &self.arguments)?;
        } else {
            thread.pc += 1;
        }
        self.machine.resume(thread)
    }

    fn position(&self, group: [u64; 3], item: u64) -> [u64; 3] {
        let within = nth(item, self.local);
        std::array::from_fn(|axis| group[axis] * self.local[axis] + within[axis])
    }

    fn switch_to(&mut self, position: [u64; 3], clock: Clock) {
        self.machine.memory.clock = self.detects_races.then_some(clock);
        if let Some(place) = &mut self.machine.place {
            place.position = position;
        }
        self.fill_records(true);
    }

    /// Writes the ids, or else all that stays the same during the launch. Other fields stay uninitialised.
    fn fill_records(&mut self, ids: bool) {
        let Some(Place { range, local, position }) = &self.machine.place else { return };
        let holds_id = |record| matches!(record, Record::Variable(query, _) if query.is_id());
        for &(record, pointer) in self.machine.program.records.iter().filter(|entry| holds_id(entry.0) == ids) {
            let object = self.machine.memory.object_mut(pointer);
            for (field, axis) in record.fields().flat_map(|field| (0..field.axes()).map(move |axis| (field, axis))) {
                let start = (field.offset + axis * field.size) as usize;
                let bytes = start..start + field.size as usize;
                if bytes.end <= object.bytes.len() {
                    object.store(bytes, Lane::of(field.query.answer(axis, range, *local, *position)));
                }
            }
        }
    }

    /// The global id of a work-item, where they are counted group by group.
    fn global_id(&self, item: u64) -> [u64; 3] {
        let position = self.position(nth(item / self.group_size(), self.groups), item % self.group_size());
        std::array::from_fn(|axis| position[axis] + self.range.offset()[axis])
    }

    fn location(&self, item: u64, pc: Pc) -> Option<Box<Location>> {
        Some(Box::new(Location { work_item: Some(self.global_id(item)), ..self.machine.site(pc).location(pc)? }))
    }

    fn error(&self, mut fault: Box<Fault>, item: u64, pc: Pc) -> RunError {
        if let Fault::Race { earlier, .. } = &mut *fault {
            earlier.work_item = Some(self.global_id(u64::from(self.machine.memory.rival) - 1));
        }
        RunError { fault, at: self.location(item, pc), launch: None }
    }

    fn divergence(&self, waiting: (u64, Pc), other: (u64, Pc)) -> RunError {
        let other = self.location(other.0, other.1).unwrap_or_default();
        self.error(Fault::DivergentBarrier { other }.into(), waiting.0, waiting.1)
    }
}
