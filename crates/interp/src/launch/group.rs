//! Taking turns within a work-group.
//!
//! Each work-item runs until it finishes or comes to a barrier or a collective. A sub-group goes as far as it can on
//! its own before the next one starts. When all that are left wait for the work-group, they meet, and it starts over.

use sinter_gpu::collective::{Members, Operation, Scope};

use super::arguments::Arguments;
use super::member::Member;
use super::{collectives, records};
use crate::code::{Meeting, Pc, Routine, Step};
use crate::error::{Fault, Location, Result, RunError, unsupported};
use crate::machine::{Machine, Pause, Place};
use crate::race::{Clock, Fenced};
use crate::thread::{Progress, Thread};

/// A work-item that has started and not finished.
#[derive(Default)]
struct WorkItem {
    /// Its linear local id.
    index: u64,
    thread: Thread,
    /// What it waits for, unless it can run.
    wait: Option<Wait>,
    /// See [`Clock::met`].
    met: Vec<Fenced>,
    /// See [`Memory::turn`](crate::memory::Memory::turn).
    turn: u32,
}

struct Wait {
    is_for_sub_group: bool,
    progress: Progress,
}

impl WorkItem {
    fn progress(&self) -> Option<&Progress> {
        self.wait.as_ref().map(|wait| &wait.progress)
    }

    fn waits_for_sub_group(&self) -> bool {
        self.wait.as_ref().is_some_and(|wait| wait.is_for_sub_group)
    }
}

/// The last step of a work-item of the running group.
#[derive(Clone, Copy)]
struct Stop {
    index: u64,
    pc: Pc,
}

pub(super) struct Scheduler<'r, 'a, 'e> {
    machine: &'r mut Machine<'a, 'e>,
    routine: &'a Routine,
    arguments: &'r Arguments,
    /// The shape of the launch; its position is the first of the running group.
    place: Place,
    detects_races: bool,
    /// The number of the running group.
    group: u64,
    /// Its work-items that wait, in the order of their indices.
    waiting: Vec<WorkItem>,
    /// The last of its work-items that finished.
    finished: Option<Stop>,
    /// Work-items that are done, whose storage is used again.
    spare: Vec<WorkItem>,
}

fn nth(index: u64, size: [u64; 3]) -> [u64; 3] {
    if index < size[0] {
        return [index, 0, 0];
    }
    [index % size[0], index / size[0] % size[1], index / size[0] / size[1]]
}

impl<'r, 'a, 'e> Scheduler<'r, 'a, 'e> {
    pub(super) fn new(
        machine: &'r mut Machine<'a, 'e>,
        routine: &'a Routine,
        arguments: &'r Arguments,
        place: Place,
        detects_races: bool,
    ) -> Self {
        let (waiting, spare) = (Vec::new(), Vec::new());
        Self { machine, routine, arguments, place, detects_races, group: 0, waiting, finished: None, spare }
    }

    pub(super) fn run(mut self) -> Result<(), RunError> {
        self.machine.place = Some(self.place);
        records::fill_shape(self.machine);
        let result =
            (0..self.place.range.count() / self.place.group_size()).try_for_each(|group| self.run_group(group));
        self.waiting.iter_mut().for_each(|item| self.machine.abandon(&mut item.thread));
        result
    }

    fn run_group(&mut self, group: u64) -> Result<(), RunError> {
        let (size, lanes) = (self.place.group_size(), self.place.sub_group);
        (self.group, self.finished, self.place.position) = (group, None, self.corner(group));
        for &object in self.machine.program.local_variables.iter().chain(&self.arguments.local) {
            self.machine.memory.renew(object);
        }
        self.machine.memory.clock = self.detects_races.then(|| Clock::new((group * size) as u32 + 1, lanes as u32));

        // Where nobody waits, one work-item's storage serves them all.
        let mut item = self.spare.pop().unwrap_or_default();
        for first in (0..size).step_by(lanes as usize) {
            let start = self.waiting.len();
            for index in first..size.min(first + lanes) {
                self.start(&mut item, index)?;
                if self.advance(&mut item)? == Pause::Waiting {
                    self.waiting.push(std::mem::replace(&mut item, self.spare.pop().unwrap_or_default()));
                }
            }
            self.run_sub_group(start)?;
        }
        self.spare.push(item);
        while !self.waiting.is_empty() {
            self.meet_as_work_group()?;
            let mut released = std::mem::take(&mut self.waiting).into_iter().peekable();
            while let Some(sub_group) = released.peek().map(|item| item.index / lanes) {
                let start = self.waiting.len();
                self.waiting.extend(std::iter::from_fn(|| released.next_if(|item| item.index / lanes == sub_group)));
                if let Err(error) = self.resume_from(start).and_then(|()| self.run_sub_group(start)) {
                    self.waiting.extend(released);
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    fn start(&mut self, item: &mut WorkItem, index: u64) -> Result<(), RunError> {
        (item.index, item.turn) = (index, self.machine.memory.new_turn());
        item.met.clear();
        let started = self.machine.start(&mut item.thread, self.routine, &self.arguments.lanes);
        started.map_err(|fault| self.error(fault, item))
    }

    /// Runs a work-item until it waits or finishes. After a fault it holds nothing any more.
    fn advance(&mut self, item: &mut WorkItem) -> Result<Pause, RunError> {
        let pause = self.take_turn(item).map_err(|fault| {
            self.machine.abandon(&mut item.thread);
            self.error(fault, item)
        })?;
        if pause == Pause::Finished {
            self.finished = Some(Stop { index: item.index, pc: item.thread.pc });
        }
        Ok(pause)
    }

    fn take_turn(&mut self, item: &mut WorkItem) -> Result<Pause> {
        let position = self.position(self.place.position, item.index);
        if let Some(place) = &mut self.machine.place {
            (place.position, place.item) = (position, item.index);
        }
        records::fill_ids(self.machine);
        self.machine.memory.turn = item.turn;
        if let Some(clock) = &mut self.machine.memory.clock {
            clock.switch_to(item.index as u32, &item.met);
        }
        let pause = self.machine.resume(&mut item.thread)?;
        if pause == Pause::Waiting {
            let is_for_sub_group = match self.meeting(item).collective.scope {
                Scope::SubGroup => true,
                Scope::WorkGroup => false,
                Scope::Argument => collectives::is_sub_group_scope(self.argument(item, 0)?)?,
            };
            item.wait = Some(Wait { is_for_sub_group, progress: item.thread.progress(self.machine.program) });
        }
        Ok(pause)
    }

    /// Lets those of `waiting[start..]` go on that have been released.
    fn resume_from(&mut self, start: usize) -> Result<(), RunError> {
        let mut items = self.waiting.split_off(start).into_iter();
        let result = items.try_for_each(|mut item| {
            let waits = item.wait.is_some() || self.advance(&mut item)? == Pause::Waiting;
            if waits { &mut self.waiting } else { &mut self.spare }.push(item);
            Ok(())
        });
        self.waiting.extend(items);
        result
    }

    /// Holds the meetings of the sub-group in `waiting[start..]`, until it can only wait for the others.
    fn run_sub_group(&mut self, start: usize) -> Result<(), RunError> {
        while let Some(party) = self.next_party(start)? {
            self.meet(&party)?;
            self.resume_from(start)?;
        }
        Ok(())
    }

    /// Finds work-items of the sub-group in `waiting[start..]` that can meet. Those that are furthest behind go first,
    /// so that lanes which took different branches come together again as soon as they can.
    fn next_party(&self, start: usize) -> Result<Option<Party>, RunError> {
        let candidates = (start..self.waiting.len()).filter(|&at| self.waiting[at].waits_for_sub_group());
        let mut candidates: Vec<usize> = candidates.collect();
        candidates.sort_by_key(|&at| self.waiting[at].progress());
        let mut first_absence = None;
        for leader in candidates {
            match self.gather(start, &self.waiting[leader])? {
                Ok(party) => return Ok(Some(party)),
                Err(absent) => _ = first_absence.get_or_insert((leader, absent)),
            }
        }
        first_absence.map_or(Ok(None), |(leader, absent)| Err(self.divergence(&self.waiting[leader], absent)))
    }

    /// The party that `leader` belongs to, or else one of the sub-group that it waits for in vain.
    fn gather(&self, start: usize, leader: &WorkItem) -> Result<Result<Party, Absent<'_>>, RunError> {
        let (lanes, collective) = (self.place.sub_group, self.meeting(leader).collective);
        let mut mask = None;
        if let Members::Mask(position) = collective.members {
            let own = self.argument(leader, position).map_err(|fault| self.error(fault, leader))?;
            if u128::from(own) >> (leader.index % lanes) & 1 == 0 {
                return Err(self.error(Fault::Undefined("a lane is not in the mask that it gives").into(), leader));
            }
            mask = Some((position, own));
        }
        let mut party = Party { members: Vec::new(), lanes: Some(mask.map_or(0, |(_, own)| own.into())) };
        for (at, item) in self.waiting.iter().enumerate().skip(start) {
            let (is_expected, is_present) = match mask {
                Some((position, own)) => (
                    u128::from(own) >> (item.index % lanes) & 1 != 0,
                    self.meeting(item).collective == collective && self.argument(item, position) == Ok(own),
                ),
                None => (collective.members != Members::Active, item.progress() == leader.progress()),
            };
            if is_present && (is_expected || mask.is_none()) {
                party.members.push(at);
                party.lanes = party.lanes.map(|present| present | 1 << (item.index % lanes));
            } else if is_expected {
                return Ok(Err(Absent::Waiting(item)));
            }
        }
        let size = lanes.min(self.place.group_size() - leader.index / lanes * lanes);
        if collective.members == Members::All && (party.members.len() as u64) < size {
            return Ok(Err(Absent::Finished));
        }
        Ok(Ok(party))
    }

    fn meet_as_work_group(&mut self) -> Result<(), RunError> {
        let leader = &self.waiting[0];
        let collective = self.meeting(leader).collective;
        let is_present = |item: &WorkItem| match collective.members {
            Members::RunningAnywhere => {
                self.meeting(item).collective == collective && self.argument(item, 0) == self.argument(leader, 0)
            }
            _ => item.progress() == leader.progress(),
        };
        if let Some(other) = self.waiting.iter().find(|item| !is_present(item)) {
            return Err(self.divergence(leader, Absent::Waiting(other)));
        } else if self.finished.is_some() && !matches!(collective.members, Members::Running | Members::RunningAnywhere)
        {
            return Err(self.divergence(leader, Absent::Finished));
        }
        self.meet(&Party { members: (0..self.waiting.len()).collect(), lanes: None })
    }

    /// Does what the party has come together for, and releases it.
    fn meet(&mut self, party: &Party) -> Result<(), RunError> {
        let (program, place) = (self.machine.program, self.place);
        let (first, mut chosen) = (party.members[0], party.members.iter().peekable());
        let items = self.waiting.iter_mut().enumerate().skip(first);
        let mut items: Vec<&mut WorkItem> =
            items.filter_map(|(at, item)| chosen.next_if_eq(&&at).map(|_| item)).collect();

        let shape = if party.lanes.is_some() { [place.sub_group, 1, 1] } else { place.local };
        let size: u64 = shape.iter().product();
        let mut members: Vec<Member<'_>> = Vec::with_capacity(items.len());
        for item in &mut items {
            let Step::Meet(meeting) = &program.steps[item.thread.pc as usize] else { unreachable!("it waits") };
            members.push(Member { lane: item.index % size, meeting, registers: item.thread.own_registers() });
        }
        let fences = match collectives::perform(&mut members, shape) {
            Ok(fences) => fences,
            Err(fault) => return Err(self.error(fault, &self.waiting[first])),
        };

        if let (Some(fences), Some(clock)) = (fences, &mut self.machine.memory.clock) {
            match party.lanes {
                Some(lanes) => clock.sub_group_barrier(fences, lanes, items.iter_mut().map(|item| &mut item.met)),
                None => clock.work_group_barrier(fences),
            }
        }
        for item in items {
            item.wait = None;
            item.thread.pc += 1;
            if fences.is_some() {
                item.turn = self.machine.memory.new_turn();
            }
        }
        Ok(())
    }

    fn meeting(&self, item: &WorkItem) -> &'a Meeting {
        match &self.machine.program.steps[item.thread.pc as usize] {
            Step::Meet(meeting) => meeting,
            _ => unreachable!("a work-item waits only at a meeting"),
        }
    }

    /// The scope, mask or barrier id that a waiting work-item gives.
    fn argument(&self, item: &WorkItem, position: usize) -> Result<u64> {
        let base = item.thread.frames.last().map_or(0, |frame| frame.base);
        let argument = self.meeting(item).arguments.get(position).ok_or_else(|| unsupported("this call"))?;
        item.thread.registers[base + argument.slot as usize].decide("the scope or mask of a collective")
    }

    /// The position of the first work-item of a group.
    fn corner(&self, group: u64) -> [u64; 3] {
        let Place { range, local, .. } = self.place;
        let id = nth(group, std::array::from_fn(|axis| range.global()[axis] / local[axis]));
        std::array::from_fn(|axis| id[axis] * local[axis])
    }

    fn position(&self, corner: [u64; 3], index: u64) -> [u64; 3] {
        let within = nth(index, self.place.local);
        std::array::from_fn(|axis| corner[axis] + within[axis])
    }

    fn global_id(&self, group: u64, index: u64) -> [u64; 3] {
        let position = self.position(self.corner(group), index);
        std::array::from_fn(|axis| position[axis] + self.place.range.offset()[axis])
    }

    fn location(&self, Stop { index, pc }: Stop) -> Option<Box<Location>> {
        let work_item = Some(self.global_id(self.group, index));
        Some(Box::new(Location { work_item, ..self.machine.site(pc).location(pc)? }))
    }

    fn error(&self, mut fault: Box<Fault>, item: &WorkItem) -> RunError {
        if let Fault::Race { earlier, .. } = &mut *fault {
            let (rival, size) = (u64::from(self.machine.memory.rival) - 1, self.place.group_size());
            earlier.work_item = Some(self.global_id(rival / size, rival % size));
        }
        RunError { fault, at: self.location(Stop { index: item.index, pc: item.thread.pc }), launch: None }
    }

    fn divergence(&self, waiting: &WorkItem, absent: Absent<'_>) -> RunError {
        let (stop, is_at_same_call) = match absent {
            Absent::Waiting(item) => (
                Some(Stop { index: item.index, pc: item.thread.pc }),
                item.thread.is_at_same_call(&waiting.thread) && item.progress() != waiting.progress(),
            ),
            Absent::Finished => (self.finished, false),
        };
        let other = stop.and_then(|stop| self.location(stop)).unwrap_or_default();
        let is_barrier = matches!(self.meeting(waiting).collective.operation, Operation::Barrier(_));
        let fault = if is_at_same_call {
            Fault::DivergentIteration { other }
        } else if is_barrier && !waiting.waits_for_sub_group() {
            Fault::DivergentBarrier { other }
        } else {
            Fault::DivergentCollective { other }
        };
        self.error(fault.into(), waiting)
    }
}

/// Work-items that meet.
struct Party {
    /// Their positions among those that wait, in order.
    members: Vec<usize>,
    /// Within a sub-group, the lanes that count as present; some may have finished.
    lanes: Option<u128>,
}

/// A work-item that does not come to a meeting.
#[derive(Clone, Copy)]
enum Absent<'a> {
    Waiting(&'a WorkItem),
    Finished,
}
