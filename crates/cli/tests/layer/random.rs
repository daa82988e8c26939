//! Random sequences of OpenCL calls that have no race, and print all that they can see.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use sinter_mock_opencl::cl::*;
use sinter_mock_opencl::{Arg, Client, Handle};

use crate::kernels::*;

const SLOTS: usize = 4;

#[derive(Debug, Clone)]
enum Call {
    Launch {
        program: usize,
        from: usize,
        to: usize,
        shift: u64,
        items: usize,
        local: Option<usize>,
        event: EventUse,
    },
    InvalidLaunch {
        is_too_large: bool,
    },
    /// Releases the buffer of a slot, and puts a new one there.
    Renew(usize),
    /// Likewise, with two that overlap in two slots.
    Split(usize),
    RetainAndRelease(usize),
    Read(usize),
    ReadLater(usize),
    Fill(usize),
    Flush,
    Finish,
    /// Waits for one of the events that have been kept, by polling or not.
    Await {
        event: prop::sample::Index,
        polls: bool,
    },
    SwitchQueue,
    /// Has the next command wait for a user event, which is set only when the program has to wait.
    Gate,
    Rebuild(u32),
}

#[derive(Debug, Clone, Copy)]
enum EventUse {
    None,
    Kept,
    Callback,
}

fn call() -> impl Strategy<Value = Call> {
    use prop::sample::select;
    let sizes = (select(&[0, 0, 0, 3][..]), select(&[ITEMS, ITEMS, 16][..]), select(&[None, None, Some(8)][..]));
    let event = select(&[EventUse::None, EventUse::Kept, EventUse::Callback][..]);
    let launch =
        (0..3_usize, 0..SLOTS, 0..SLOTS, sizes, event).prop_map(|(program, from, to, (shift, items, local), event)| {
            Call::Launch { program, from, to, shift, items, local, event }
        });
    prop_oneof![
        40 => launch,
        1 => any::<bool>().prop_map(|is_too_large| Call::InvalidLaunch { is_too_large }),
        8 => (0..SLOTS).prop_map(Call::Renew),
        1 => (0..SLOTS).prop_map(Call::Split),
        2 => (0..SLOTS).prop_map(Call::RetainAndRelease),
        3 => (0..SLOTS).prop_map(Call::Read),
        2 => (0..SLOTS).prop_map(Call::ReadLater),
        1 => (0..SLOTS).prop_map(Call::Fill),
        1 => select(vec![Call::Flush, Call::Finish]),
        2 => (any::<prop::sample::Index>(), any::<bool>()).prop_map(|(event, polls)| Call::Await { event, polls }),
        3 => Just(Call::SwitchQueue),
        2 => Just(Call::Gate),
        1 => (1..4_u32).prop_map(|half| Call::Rebuild(2 * half + 9)),
    ]
}

#[derive(Clone, Copy)]
struct Slot {
    buffer: Handle,
    /// Slots with the same number may overlap.
    memory: u32,
}

struct Program {
    cl: Client,
    /// The first is the one in use.
    queues: [Handle; 2],
    programs: [Handle; 3],
    slots: [Slot; SLOTS],
    /// What the next command must wait for.
    waits: Vec<Handle>,
    /// The event of the last command, if it has been kept.
    last: Option<Handle>,
    /// Those of launches, with their queues.
    events: Vec<(Handle, Handle)>,
    markers: Vec<Handle>,
    gates: Vec<Handle>,
    reads: Vec<Box<dyn FnOnce() -> Vec<u8>>>,
    callbacks_to_come: Arc<AtomicU32>,
    count: u32,
}

/// Runs each sequence several times, so that a layer that waits for repeats gets some.
pub(crate) fn run(sequences: usize, repeats: usize) {
    let mut runner = TestRunner::new(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() });
    for _ in 0..sequences {
        let calls = prop::collection::vec(call(), 10..40).new_tree(&mut runner).unwrap().current();
        let mut program = Program::new();
        for call in (0..repeats).flat_map(|_| calls.iter().chain([&Call::Finish])) {
            program.make(call);
        }
        program.end();
    }
}

impl Program {
    fn new() -> Self {
        let cl = Client::load();
        Self {
            cl,
            queues: [cl.queue(), cl.queue()],
            programs: [from_source(cl, 3), from_spirv(cl, 5), from_binary(cl, 7)],
            slots: [0, 1, 2, 3].map(|memory| Slot { buffer: numbers(cl, memory, BYTES), memory }),
            waits: Vec::new(),
            last: None,
            events: Vec::new(),
            markers: Vec::new(),
            gates: Vec::new(),
            reads: Vec::new(),
            callbacks_to_come: Arc::default(),
            count: SLOTS as u32,
        }
    }

    /// The events that a new command waits for.
    fn command(&mut self) -> Vec<Handle> {
        self.last = None;
        std::mem::take(&mut self.waits)
    }

    fn open_gates(&mut self) {
        for gate in self.gates.drain(..) {
            assert_eq!(self.cl.complete(gate), 0);
            self.markers.push(gate);
        }
    }

    fn replace(&mut self, slot: usize, buffer: Handle) {
        self.cl.release_buffer(std::mem::replace(&mut self.slots[slot], Slot { buffer, memory: self.count }).buffer);
    }

    fn make(&mut self, call: &Call) {
        let (cl, queue) = (self.cl, self.queues[0]);
        self.count += 1;
        match *call {
            Call::Launch { program, from, to, shift, items, local, event } => {
                // Within one launch, a buffer may meet only itself, and only in the same work-item.
                let (from, shift) =
                    if self.slots[from].memory == self.slots[to].memory { (to, 0) } else { (from, shift) };
                let kernel =
                    step(cl, self.programs[program], [from, to].map(|slot| self.slots[slot].buffer), self.count, shift);
                let (mut made, waits) = (Client::NONE, self.command());
                let wanted = (!matches!(event, EventUse::None)).then_some(&mut made);
                assert_eq!(cl.launch(queue, kernel, items, local, &waits, wanted), 0);
                cl.release_kernel(kernel);
                self.use_event(made, event);
            }
            Call::InvalidLaunch { is_too_large } => {
                let kernel = step(cl, self.programs[1], [self.slots[0].buffer; 2], 0, 0);
                let bare = cl.kernel(self.programs[1], "step");
                let (launched, size) = if is_too_large { (kernel, 128) } else { (bare, 8) };
                println!(
                    "{} {}",
                    cl.set_arg(bare, 2, Arg::Long(0)),
                    cl.launch(queue, launched, size, Some(size), &[], None)
                );
                [kernel, bare].into_iter().for_each(|kernel| cl.release_kernel(kernel));
            }
            Call::Renew(slot) => self.replace(slot, numbers(cl, self.count, BYTES)),
            Call::Split(slot) => {
                let whole = numbers(cl, self.count, 2 * BYTES);
                self.replace(slot, whole);
                self.replace((slot + 1) % SLOTS, cl.sub_buffer(whole, 64, BYTES));
            }
            Call::RetainAndRelease(slot) => {
                cl.retain_buffer(self.slots[slot].buffer);
                cl.release_buffer(self.slots[slot].buffer);
            }
            Call::Read(slot) => {
                self.open_gates();
                println!("{}", digest(&cl.read(queue, self.slots[slot].buffer, BYTES, &self.command())));
            }
            Call::ReadLater(slot) => {
                let read = cl.read_later(queue, self.slots[slot].buffer, BYTES, &self.command());
                self.reads.push(read);
            }
            Call::Fill(slot) => cl.fill(queue, self.slots[slot].buffer, self.count as u8, BYTES / 2, &self.command()),
            Call::Flush => cl.flush(queue),
            Call::Finish => {
                self.open_gates();
                cl.finish(queue);
            }
            Call::Await { event, polls } if !self.events.is_empty() => {
                self.await_event(event.index(self.events.len()), polls)
            }
            Call::Await { .. } => {}
            Call::SwitchQueue => {
                let mut event = self.last.unwrap_or(Client::NONE);
                if self.last.is_none() {
                    cl.marker(queue, &self.command(), Some(&mut event));
                    self.markers.push(event);
                }
                cl.flush(queue);
                self.waits.push(event);
                self.queues.reverse();
            }
            Call::Gate => {
                self.gates.push(cl.user_event());
                self.waits.extend(self.gates.last());
            }
            Call::Rebuild(factor) => assert_eq!(cl.build(self.programs[0], &format!("-DFACTOR={factor}")), 0),
        }
    }

    fn use_event(&mut self, event: Handle, how: EventUse) {
        let (cl, to_come) = (self.cl, self.callbacks_to_come.clone());
        match how {
            EventUse::None => {}
            EventUse::Kept => {
                self.last = Some(event);
                self.events.push((event, self.queues[0]));
            }
            EventUse::Callback => {
                to_come.fetch_add(1, Ordering::SeqCst);
                cl.on_complete(event, move |own, status| {
                    assert_eq!((own, status, cl.event_number(own, CL_EVENT_COMMAND_EXECUTION_STATUS)), (event, 0, 0));
                    to_come.fetch_sub(1, Ordering::SeqCst);
                });
                cl.release_event(event);
            }
        }
    }

    fn await_event(&mut self, index: usize, polls: bool) {
        let (cl, (event, queue)) = (self.cl, self.events[index]);
        let status = |event| cl.event_number(event, CL_EVENT_COMMAND_EXECUTION_STATUS);
        println!(
            "{:x} {} {}",
            cl.event_number(event, CL_EVENT_COMMAND_TYPE),
            cl.event_queue(event) == queue,
            cl.complete(event)
        );
        self.open_gates();
        cl.retain_event(event);
        if polls {
            cl.flush(queue);
            until(|| status(event) == CL_COMPLETE);
        } else {
            cl.wait(event);
        }
        cl.release_event(event);
        // Each command has waited for the one before, so all that are earlier are done, and took their time in order.
        let earlier = self.events[..=index].iter().map(|&(event, _)| event);
        let times = earlier.flat_map(|event| {
            [CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END].map(|name| cl.event_time(event, name))
        });
        println!("in order: {}", times.is_sorted());
    }

    fn end(mut self) {
        (0..SLOTS).for_each(|slot| self.make(&Call::Read(slot)));
        let cl = self.cl;
        self.reads.into_iter().for_each(|read| println!("{}", digest(&read())));
        until(|| self.callbacks_to_come.load(Ordering::SeqCst) == 0);
        self.events.iter().map(|event| event.0).chain(self.markers).for_each(|event| cl.release_event(event));
        self.slots.into_iter().for_each(|slot| cl.release_buffer(slot.buffer));
        self.programs.into_iter().for_each(|program| cl.release_program(program));
        self.queues.into_iter().for_each(|queue| cl.release_queue(queue));
        cl.release_context();
        // The layer must have let go of all that it has made or kept.
        until(|| Client::live_objects() == 0);
    }
}
