//! Running steps. Calls push frames of the machine's own, so the program cannot overflow the host's stack.

use sinter_gpu::NdRange;
use sinter_gpu::collective::SubGroupQuery;
use sinter_ir::{Func, Int, Module, Type};
use smallvec::SmallVec;

use crate::code::{Advance, Apply, CallSite, Pc, Program, Routine, Slot, Step, Transfer};
use crate::contraction::{Joins, Operation};
use crate::error::{AccessKind, Fault, Result, RunError, unsupported};
use crate::freedom::Freedom;
use crate::host::{Externals, Host};
use crate::lane::{Lane, NOWHERE, limb_widths, mask, signed};
use crate::memory::{Memory, Site};
use crate::object::Role;
use crate::scalar;
use crate::shape::{lane_count, lane_widths};
use crate::sharing::Sharing;
use crate::thread::{Frame, Thread};
use crate::value::Val;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pause {
    Finished,
    /// At a barrier or a collective.
    Waiting,
}

/// Where the running work-item is in its launch.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) range: NdRange,
    pub(crate) local: [u64; 3],
    /// The size of a whole sub-group.
    pub(crate) sub_group: u64,
    pub(crate) position: [u64; 3],
    /// The linear local id.
    pub(crate) item: u64,
}

impl Place {
    pub(crate) fn group_size(&self) -> u64 {
        self.local.iter().product()
    }

    pub(crate) fn answer(&self, query: SubGroupQuery) -> u128 {
        query.answer(self.item, self.group_size(), self.sub_group)
    }
}

pub(crate) struct Machine<'a, 'e> {
    pub(crate) module: &'a Module,
    pub(crate) program: &'a Program,
    pub(crate) memory: &'a mut Memory,
    pub(crate) externals: &'a mut Externals<'e>,
    pub(crate) place: Option<Place>,
    /// Only a run that is compared follows the freedom of floats, and notes what was read before it was written.
    pub(crate) joins: Option<&'a mut Joins>,
    pub(crate) step_limit: u64,
    pub(crate) steps: u64,
}

impl<'a> Machine<'a, '_> {
    pub(crate) fn site(&self, pc: Pc) -> Site<'a> {
        Site { module: self.module, program: self.program, pc }
    }

    /// Runs `routine` outside any launch, and gives back the thread with the result in it.
    pub(crate) fn run_alone(&mut self, routine: &Routine, arguments: &[Lane]) -> Result<Thread, RunError> {
        let mut thread = Thread::default();
        let paused = self.start(&mut thread, routine, arguments).and_then(|()| self.resume(&mut thread));
        self.abandon(&mut thread);
        let fault = match paused {
            Ok(Pause::Finished) => return Ok(thread),
            Ok(Pause::Waiting) => unsupported("barriers and collectives outside a launch"),
            Err(fault) => fault,
        };
        Err(RunError { fault, at: self.site(0).location(thread.pc).map(Box::new), launch: None })
    }

    pub(crate) fn start(&mut self, thread: &mut Thread, routine: &Routine, arguments: &[Lane]) -> Result<()> {
        thread.pc = routine.entry;
        self.push_frame(thread, routine, 0, 0)?;
        thread.registers[..arguments.len()].copy_from_slice(arguments);
        Ok(())
    }

    /// Frees what a thread holds, wherever it stopped.
    pub(crate) fn abandon(&mut self, thread: &mut Thread) {
        thread.stack.drain(..).for_each(|object| self.memory.free(object));
        thread.frames.drain(..).for_each(|frame| self.memory.refund(frame.cost()));
    }

    /// Registers are not cleared, since every one is written before it is read.
    fn push_frame(&mut self, thread: &mut Thread, routine: &Routine, return_to: Pc, result: usize) -> Result<usize> {
        let base = thread.frames.last().map_or(0, |frame| frame.end);
        let frame =
            Frame { base, end: base + routine.slots as usize, stack_len: thread.stack.len(), return_to, result };
        self.memory.charge(frame.cost())?;
        if thread.registers.len() < frame.end {
            thread.registers.resize(frame.end, Lane::default());
        }
        routine.constants.iter().for_each(|&(slot, lane)| thread.registers[base + slot as usize] = lane);
        thread.frames.push(frame);
        Ok(base)
    }

    /// Runs until the thread finishes or comes to a meeting, where its `pc` stays.
    pub(crate) fn resume(&mut self, thread: &mut Thread) -> Result<Pause> {
        while let Some(&Frame { base, stack_len, return_to, result, .. }) = thread.frames.last() {
            self.run_frame(&mut thread.pc, &mut thread.registers[base..], &mut thread.stack, stack_len)?;
            match &self.program.steps[thread.pc as usize] {
                Step::Call(call) => self.call(thread, base, call)?,
                Step::Meet(_) => return Ok(Pause::Waiting),
                Step::Exit if self.place.is_none() => return Err(unsupported("ending a work-item outside a launch")),
                Step::Exit => self.abandon(thread),
                &Step::Return { first, count } => {
                    let first = base + first as usize;
                    thread.registers.copy_within(first..first + count as usize, result);
                    thread.stack.drain(stack_len..).for_each(|object| self.memory.free(object));
                    self.memory.refund(thread.frames.pop().map_or(0, |frame| frame.cost()));
                    if !thread.frames.is_empty() {
                        thread.pc = return_to;
                    }
                }
                _ => unreachable!("a frame is left only by a call, a return or a meeting"),
            }
        }
        Ok(Pause::Finished)
    }

    fn place(&self) -> Result<&Place> {
        self.place.as_ref().ok_or_else(|| unsupported("work-item functions outside a launch"))
    }

    /// The running turn, if this run is one that is compared.
    #[inline]
    fn observed_turn(&self) -> Option<u32> {
        self.joins.is_some().then_some(self.memory.turn)
    }

    #[inline]
    fn count(&mut self, steps: u64) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.step_limit { Err(Fault::StepLimit(self.step_limit).into()) } else { Ok(()) }
    }

    /// Runs up to the next call, return or meeting. The frame's own stack objects start at `stack_len`.
    fn run_frame(
        &mut self,
        pc: &mut Pc,
        registers: &mut [Lane],
        stack: &mut Vec<Lane>,
        stack_len: usize,
    ) -> Result<()> {
        let steps = &self.program.steps[..];
        loop {
            self.count(1)?;
            let get = |slot: Slot| registers[slot as usize];
            let at = *pc;
            let (to, lane) = match steps[at as usize] {
                Step::Copy { to, from } => (to, get(from)),
                Step::Int { op, flags, width, to, left, right } => {
                    (to, scalar::int(op, flags, width, get(left), get(right))?)
                }
                Step::Float { op, flags, real, is_instruction, to, left, right } => {
                    let mut lane = scalar::float(op, flags, real, get(left), get(right));
                    if let Some(joins) = self.joins.as_mut().filter(|_| is_instruction) {
                        let operation = Operation {
                            op,
                            flags: flags | joins.implied_flags,
                            real,
                            operands: [get(left), get(right)],
                        };
                        joins.observe(&operation, at);
                        lane.freedom = operation.freedom(lane.bits);
                    }
                    (to, lane)
                }
                Step::Negate { flags, real, to, from } => (to, scalar::negate(flags, real, get(from))),
                Step::FixRounding { to, from } => (to, Lane { freedom: Freedom::FIXED, ..get(from) }),
                Step::ICmp { predicate, flags, width, to, left, right } => {
                    (to, scalar::icmp(predicate, flags, width, get(left), get(right)))
                }
                Step::FCmp { predicate, flags, real, to, left, right } => {
                    (to, scalar::fcmp(predicate, flags, real, get(left), get(right)))
                }
                Step::Resize { to, from, widths, is_signed, flags } => {
                    (to, scalar::resize(widths.0, widths.1, is_signed, flags, get(from)))
                }
                Step::Select { to, condition, if_true, if_false } => {
                    (to, scalar::select(get(condition), get(if_true), get(if_false)))
                }
                Step::Freeze { to, from } => (to, Lane { unknown: 0, poison: false, ..get(from) }),
                Step::Splice { to, from, shifts, len } => (to, splice(get(to), get(from), shifts, len)),
                Step::Advance { to, from, by } => (to, self.advance(get(from), get(by.index), by)),
                Step::Locate(slot) => (slot, self.locate(get(slot))),
                Step::IsIn { to, pointer, sharing } => {
                    get(pointer).decide("a pointer whose address space is asked for")?;
                    let object = self.memory.object(get(pointer));
                    (to, Lane::of(object.is_some_and(|object| object.sharing == sharing).into()))
                }
                Step::Load { transfer, is_pointer } => {
                    (transfer.value, self.load(at, transfer, get(transfer.pointer), is_pointer)?)
                }
                Step::Alloca { to, count, size, align } => {
                    let len = get(count).decide("the size of an `alloca`")?.saturating_mul(size);
                    let object = self.memory.allocate(len, align, Role::Stack(at), Sharing::Private)?;
                    stack.push(object);
                    self.count(len / BYTES_PER_STEP)?;
                    (to, object)
                }
                Step::StackSave(to) => (to, Lane::of(stack.len() as u64)),
                Step::Query { to, width, query, axis } => {
                    let place = self.place()?;
                    let axis = get(axis).decide("the dimension of a work-item function")?;
                    (to, Lane::of(query.answer(axis, &place.range, place.local, place.position) & mask(width)))
                }
                Step::AskSubGroup { to, width, query, shift } => {
                    (to, Lane::of(self.place()?.answer(query).unbounded_shr(shift) as u64 & mask(width)))
                }
                Step::Jump(target) => {
                    *pc = target;
                    continue;
                }
                Step::Branch { condition, if_true, if_false } => {
                    *pc = if get(condition).decide("the condition of a branch")? != 0 { if_true } else { if_false };
                    continue;
                }
                Step::Switch { value, default, ref cases } => {
                    let value = get(value).decide("the value of a switch")?;
                    *pc = cases.binary_search_by_key(&value, |case| case.0).map_or(default, |found| cases[found].1);
                    continue;
                }
                Step::Call(_) | Step::Return { .. } | Step::Meet(_) | Step::Exit => return Ok(()),
                ref step => {
                    self.effect(at, step, registers, stack, stack_len)?;
                    *pc += 1;
                    continue;
                }
            };
            registers[to as usize] = lane;
            *pc += 1;
        }
    }

    /// Runs a step that does not simply give one lane.
    #[inline]
    fn effect(&mut self, pc: Pc, step: &Step, registers: &mut [Lane], stack: &mut Vec<Lane>, own: usize) -> Result<()> {
        let (get, site, turn) = (|slot: Slot| registers[slot as usize], self.site(pc), self.observed_turn());
        match *step {
            Step::Store(Transfer { value, pointer, offset, align_mask, width, kind }) => {
                let part = (offset.into(), width.div_ceil(8).into());
                let (object, range) = self.memory.access(site, kind, get(pointer), part, align_mask.into())?;
                if let Some(turn) = turn {
                    object.note_write(range.clone(), get(value).freedom, turn);
                }
                object.store(range, get(value));
            }
            Step::Apply(ref formula) => apply(formula, registers),
            Step::Memmove { to, from, len, may_overlap } => {
                if let len @ 1.. = get(len).decide("the length of a copy")? {
                    self.copy_bytes(pc, [get(to), get(from)], len, may_overlap)?;
                }
            }
            Step::Memset { to, byte, len } => {
                if let len @ 1.. = get(len).decide("the length of a `memset`")? {
                    let (object, range) = self.memory.access(site, AccessKind::Write, get(to), (0, len), 0)?;
                    if let Some(turn) = turn {
                        object.note_write(range.clone(), Freedom::empty(), turn);
                    }
                    range.for_each(|at| object.store(at..at + 1, get(byte)));
                    self.count(len)?;
                }
            }
            Step::Forget(pointer) => {
                let object = self.memory.object(get(pointer)).filter(|object| matches!(object.role, Role::Stack(_)));
                if let Some(len) = object.map(|object| object.bytes.len() as u64) {
                    self.memory.renew(get(pointer));
                    self.count(len / BYTES_PER_STEP)?;
                }
            }
            Step::StackRestore(saved) => {
                let len = (get(saved).decide("a saved stack")? as usize).clamp(own, stack.len());
                stack.drain(len..).for_each(|object| self.memory.free(object));
            }
            Step::RequireDefined(slot, what) => drop(get(slot).decide(what)?),
            Step::Require(slot, otherwise) => {
                if get(slot).decide("a condition that must hold")? == 0 {
                    return Err(Fault::Undefined(otherwise).into());
                }
            }
            Step::Fail(ref fault) => return Err(fault.clone()),
            _ => unreachable!("the other steps give one lane"),
        }
        Ok(())
    }

    #[inline]
    fn load(&mut self, pc: Pc, transfer: Transfer, pointer: Lane, is_pointer: bool) -> Result<Lane> {
        let (site, part) = (self.site(pc), (transfer.offset.into(), transfer.width.div_ceil(8).into()));
        let turn = self.observed_turn();
        let (object, range) = self.memory.access(site, transfer.kind, pointer, part, transfer.align_mask.into())?;
        let mut lane = object.load(range.clone(), transfer.width);
        if let Some(turn) = turn {
            lane.freedom = object.note_read(range, turn);
        }
        Ok(if is_pointer && lane.origin == NOWHERE { self.locate(lane) } else { lane })
    }

    fn copy_bytes(&mut self, pc: Pc, [to, from]: [Lane; 2], len: u64, may_overlap: bool) -> Result<()> {
        let (site, turn) = (self.site(pc), self.observed_turn());
        let (object, range) = self.memory.access(site, AccessKind::Read, from, (0, len), 0)?;
        let bytes = object.cut(range.clone());
        let freedoms: Vec<Freedom> = range.map_while(|at| Some(object.note_read(at..at + 1, turn?))).collect();
        let (object, range) = self.memory.access(site, AccessKind::Write, to, (0, len), 0)?;
        if !may_overlap && (1..len).contains(&to.bits.abs_diff(from.bits)) {
            return Err(Fault::Undefined("a `memcpy` whose source and destination overlap").into());
        }
        if let Some(turn) = turn {
            range.clone().zip(freedoms).for_each(|(at, freedom)| object.note_write(at..at + 1, freedom, turn));
        }
        object.paste(range, &bytes);
        self.count(len / BYTES_PER_STEP)
    }

    fn locate(&self, pointer: Lane) -> Lane {
        Lane { origin: self.memory.origin_at(pointer.bits).unwrap_or(pointer.origin), ..pointer }
    }

    #[inline]
    fn advance(&self, pointer: Lane, index: Lane, by: Advance) -> Lane {
        let distance = (signed(index.bits, by.index_width) as u64).wrapping_mul(by.stride);
        let bits = pointer.bits.wrapping_add(distance) & mask(by.pointer_width);
        let strays = by.inbounds
            && distance != 0
            && self.memory.object(pointer).is_some_and(|object| {
                [pointer.bits, bits].iter().any(|address| address.wrapping_sub(object.base) > object.bytes.len() as u64)
            });
        let unknown = if pointer.unknown | index.unknown == 0 { 0 } else { mask(by.pointer_width) };
        Lane {
            bits: bits & !unknown,
            unknown,
            origin: pointer.origin,
            poison: pointer.poison | index.poison | strays,
            ..Lane::default()
        }
    }

    fn call(&mut self, thread: &mut Thread, base: usize, call: &CallSite) -> Result<()> {
        let (module, callee) = (self.module, thread.registers[base + call.callee as usize]);
        let address = callee.decide("a callee")?;
        let object = self.memory.object(callee).filter(|object| object.base == address);
        let Some(&Role::Function(func)) = object.map(|object| &object.role) else {
            return Err(Fault::Undefined("a call through a pointer that is not a function").into());
        };
        let Some(routine) = &self.program.routines[func] else { return self.call_external(thread, base, call, func) };
        if call.ty != module[func].value_type() && !is_callable_as(module, func, call)? {
            return Err(Fault::Undefined("a call whose type does not fit the callee").into());
        }
        let callee_base = self.push_frame(thread, routine, thread.pc + 1, base + call.result as usize)?;
        // A variadic callee has no slots for the arguments beyond its own.
        for (position, &argument) in call.arguments.iter().enumerate().take(routine.slots as usize) {
            thread.registers[callee_base + position] = thread.registers[base + argument as usize];
        }
        thread.pc = routine.entry;
        Ok(())
    }

    fn call_external(&mut self, thread: &mut Thread, base: usize, call: &CallSite, func: Func) -> Result<()> {
        let (module, site) = (self.module, self.site(thread.pc));
        let function = module.global_text(func);
        let external = self.externals.get_mut(module.global_name(func));
        let external = external.ok_or_else(|| Fault::UndefinedSymbol(function.to_string()))?;
        let mut lanes: Vec<Lane> = call.arguments.iter().map(|&slot| thread.registers[base + slot as usize]).collect();
        let mut rest = &lanes[..];
        let arguments: Vec<Val> = call.argument_types.iter().map(|&ty| Val::read(module, ty, &mut rest)).collect();
        let result = external(&mut Host { memory: self.memory, site }, &arguments).map_err(|error| {
            error.downcast::<RunError>().map_or_else(
                |error| Fault::External { function: function.into(), message: error.to_string() }.into(),
                |error| error.fault,
            )
        })?;
        lanes.clear();
        result.write(module, result_type(module, call.ty), &mut lanes)?;
        thread.registers[base + call.result as usize..][..lanes.len()].copy_from_slice(&lanes);
        thread.pc += 1;
        Ok(())
    }
}

/// What work on whole blocks of memory counts as, so that the step limit bounds the time.
const BYTES_PER_STEP: u64 = 16;

fn result_type(module: &Module, function: Type) -> Type {
    module.as_signature(function).map_or(Type::VOID, |signature| signature.result)
}

/// Typed pointers make calls through a cast common, which is harmless while the values have the same bits.
#[cold]
fn is_callable_as(module: &Module, func: Func, call: &CallSite) -> Result<bool> {
    let signature = module.signature(func);
    let fits = |expected: Type, found: Type| -> Result<bool> {
        lane_count(module, expected)?;
        Ok(lane_widths(module, expected) == lane_widths(module, found))
    };
    let mut fit = signature.params.len() == call.argument_types.len();
    for (&expected, &found) in signature.params.iter().zip(&call.argument_types) {
        fit &= fits(expected, found)?;
    }
    Ok(fit && fits(signature.result, result_type(module, call.ty))?)
}

fn splice(into: Lane, from: Lane, shifts: (u8, u8), len: u8) -> Lane {
    let moved = |bits: u64| (bits >> shifts.0 & mask(len)) << shifts.1;
    let piece = Lane { bits: moved(from.bits), unknown: moved(from.unknown), ..from };
    if shifts.1 == 0 {
        return piece;
    }
    Lane {
        bits: into.bits | piece.bits,
        unknown: into.unknown | piece.unknown,
        poison: into.poison | piece.poison,
        freedom: if into.freedom == piece.freedom { into.freedom } else { Freedom::empty() },
        ..into
    }
}

fn apply(Apply { result, operands, formula }: &Apply, registers: &mut [Lane]) {
    let lanes = || operands.iter().flat_map(|operand| &registers[operand.slots()]);
    let (is_poison, is_unknown) = (lanes().any(|lane| lane.poison), lanes().any(|lane| lane.unknown != 0));
    let values: SmallVec<[Int; 3]> =
        operands.iter().map(|operand| Lane::join(&registers[operand.slots()], operand.width)).collect();
    let out = &mut registers[result.slots()];
    match if is_poison { None } else { formula(&values) } {
        None => out.fill(Lane::POISON),
        Some(_) if is_unknown => {
            out.iter_mut().zip(limb_widths(result.width)).for_each(|(to, width)| *to = Lane::undef(width))
        }
        Some(value) if value.width() <= 64 => out[0] = Lane::of(value.low_u64() & mask(result.width.min(64) as u8)),
        Some(value) => out.iter_mut().zip(Lane::split(&value)).for_each(|(to, limb)| *to = limb),
    }
}
