//! The driver's objects, and the order in which its commands run.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use opencl_sys::*;
use sinter_ir::Module;

pub(crate) type Id = usize;
pub(crate) type Memory = Arc<Mutex<Vec<u8>>>;
pub(crate) type Callback = Box<dyn FnOnce(cl_int) + Send>;

pub(crate) enum Object {
    Context,
    Queue { commands: VecDeque<Command>, flushed: usize },
    Buffer(View),
    Program { text: String, module: Option<Arc<Module>> },
    Kernel { name: String, module: Arc<Module>, arguments: Vec<Option<Argument>> },
    Event { queue: Id, kind: cl_command_type, status: cl_int, time: u64, callbacks: Vec<Callback> },
}

#[derive(Clone)]
pub(crate) struct View {
    pub(crate) memory: Memory,
    pub(crate) offset: usize,
    pub(crate) size: usize,
}

#[derive(Clone)]
pub(crate) enum Argument {
    Buffer(Id),
    Bytes(Vec<u8>),
}

pub(crate) struct Command {
    event: Id,
    waits: Vec<Id>,
    work: Box<dyn FnOnce() + Send>,
}

struct Slot {
    references: u32,
    /// The object that this one keeps alive, or 0.
    parent: Id,
    object: Object,
}

pub(crate) struct World {
    slots: Vec<Option<Slot>>,
    clock: u64,
    /// The callbacks that are due. Each holds a reference to its event.
    due: Vec<(Id, Callback, cl_int)>,
    pub(crate) launches: u64,
}

static WORLD: Mutex<World> = Mutex::new(World { slots: Vec::new(), clock: 0, due: Vec::new(), launches: 0 });

pub(crate) fn has_quirk(word: &str) -> bool {
    std::env::var("MOCK_OPENCL").is_ok_and(|words| words.split(' ').any(|own| own == word))
}

/// Does `work` on the driver, and then calls the callbacks that it has made due.
pub(crate) fn with_world<T>(work: impl FnOnce(&mut World) -> T) -> T {
    let mut world = WORLD.lock().unwrap();
    let (result, due) = (work(&mut world), std::mem::take(&mut world.due));
    drop(world);
    for (event, callback, status) in due {
        callback(status);
        WORLD.lock().unwrap().release(event);
    }
    result
}

impl World {
    const FIRST: Id = 0x10_0000;

    pub(crate) fn add(&mut self, parent: Id, object: Object) -> Id {
        if parent != 0 {
            self.retain(parent);
        }
        let index = self.slots.iter().position(Option::is_none).unwrap_or(self.slots.len());
        self.slots.resize_with(self.slots.len().max(index + 1), || None);
        self.slots[index] = Some(Slot { references: 1, parent, object });
        Self::FIRST + index
    }

    fn slot(&mut self, id: Id) -> &mut Slot {
        self.slots.get_mut(id.wrapping_sub(Self::FIRST)).and_then(Option::as_mut).expect("the handle is alive")
    }

    pub(crate) fn get(&mut self, id: Id) -> &mut Object {
        &mut self.slot(id).object
    }

    pub(crate) fn view(&mut self, id: Id) -> View {
        let Object::Buffer(view) = self.get(id) else { panic!("the handle is a buffer's") };
        view.clone()
    }

    pub(crate) fn status(&mut self, id: Id) -> cl_int {
        let Object::Event { status, .. } = self.get(id) else { panic!("the handle is an event's") };
        *status
    }

    pub(crate) fn context(&mut self, mut id: Id) -> Id {
        while self.slot(id).parent != 0 {
            id = self.slot(id).parent;
        }
        id
    }

    pub(crate) fn has_children(&self, id: Id) -> bool {
        self.slots.iter().flatten().any(|slot| slot.parent == id)
    }

    pub(crate) fn live_objects(&self) -> usize {
        self.slots.iter().flatten().count()
    }

    pub(crate) fn retain(&mut self, id: Id) {
        self.slot(id).references += 1;
    }

    pub(crate) fn release(&mut self, id: Id) {
        self.slot(id).references -= 1;
        let Slot { references, parent, .. } = *self.slot(id);
        if references == 0 {
            self.slots[id - Self::FIRST] = None;
            if parent != 0 {
                self.release(parent);
            }
        }
    }

    pub(crate) fn add_event(&mut self, parent: Id, queue: Id, kind: cl_command_type) -> Id {
        self.add(parent, Object::Event { queue, kind, status: CL_SUBMITTED, time: 0, callbacks: Vec::new() })
    }

    /// Returns the command's event, of which the caller has a reference.
    pub(crate) fn enqueue(
        &mut self,
        queue: Id,
        kind: cl_command_type,
        waits: &[Id],
        work: impl FnOnce() + Send + 'static,
    ) -> Id {
        let event = self.add_event(queue, queue, kind);
        waits.iter().chain([&event]).for_each(|&id| self.retain(id));
        let Object::Queue { commands, .. } = self.get(queue) else { panic!("the handle is a queue's") };
        commands.push_back(Command { event, waits: waits.to_vec(), work: Box::new(work) });
        if !has_quirk("lazy") {
            self.flush(queue);
        }
        event
    }

    pub(crate) fn flush(&mut self, queue: Id) {
        let Object::Queue { commands, flushed } = self.get(queue) else { panic!("the handle is a queue's") };
        *flushed = commands.len();
        self.run();
    }

    /// Runs all that is flushed and waits for nothing.
    pub(crate) fn run(&mut self) {
        while let Some(command) = (0..self.slots.len()).rev().find_map(|index| self.take_ready(index)) {
            (command.work)();
            self.end(command.event, CL_COMPLETE);
            command.waits.iter().chain([&command.event]).for_each(|&id| self.release(id));
        }
    }

    fn take_ready(&mut self, index: usize) -> Option<Command> {
        let Object::Queue { commands, flushed: 1.. } = &self.slots[index].as_ref()?.object else { return None };
        let is_ready = commands[0].waits.clone().into_iter().all(|event| self.status(event) == CL_COMPLETE);
        let Object::Queue { commands, flushed } = self.get(Self::FIRST + index) else { return None };
        *flushed -= usize::from(is_ready);
        is_ready.then(|| commands.pop_front())?
    }

    pub(crate) fn end(&mut self, event: Id, outcome: cl_int) {
        self.clock += 1000;
        let now = self.clock;
        let Object::Event { status, time, callbacks, .. } = self.get(event) else { panic!("the handle is an event's") };
        (*status, *time) = (outcome, now);
        let callbacks = std::mem::take(callbacks);
        self.due.extend(callbacks.into_iter().map(|callback| (event, callback, outcome)));
    }

    pub(crate) fn on_end(&mut self, event: Id, callback: Callback) {
        self.retain(event);
        match self.get(event) {
            Object::Event { status: 1.., callbacks, .. } => callbacks.push(callback),
            &mut Object::Event { status, .. } => self.due.push((event, callback, status)),
            _ => panic!("the handle is an event's"),
        }
    }

    pub(crate) fn wait(&mut self, event: Id) {
        if let Object::Event { queue: queue @ 1.., .. } = *self.get(event) {
            self.flush(queue);
        }
        assert_eq!(self.status(event), CL_COMPLETE, "a wait ends");
    }
}
