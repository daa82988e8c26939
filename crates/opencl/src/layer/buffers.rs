//! The program's buffers: which overlap, and whose contents nobody can see once they are released.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};

use parking_lot::Mutex;

use super::table::{Released, Table};
use crate::ffi::{Context, Mem, Queue};

/// The memory behind a new buffer.
#[derive(Clone, Copy)]
pub(crate) enum Backing {
    Own,
    /// The program's, from this address on.
    Host(usize),
}

/// In the place of a buffer's id, the program's own memory.
const HOST: u64 = 0;

pub(crate) struct Buffer {
    /// Unlike its handle, it is never given to another.
    pub(super) id: u64,
    pub(super) handle: Mem,
    pub(super) context: Context,
    /// The id of the buffer whose memory it has, and which of its bytes.
    whole: u64,
    bytes: Range<usize>,
    users: Mutex<Users>,
    /// Whether there is a way to its contents that does not need its handle.
    is_exposed: AtomicBool,
    is_released: AtomicBool,
}

/// The queues that have had a command on a buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Users {
    None,
    One(Queue),
    Several,
}

impl Buffer {
    pub(super) fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// Whether `other` is another handle for some of its bytes.
    pub(super) fn aliases(&self, other: &Self) -> bool {
        let overlaps = self.bytes.start < other.bytes.end && other.bytes.start < self.bytes.end;
        self.id != other.id && self.whole == other.whole && overlaps
    }

    /// Whether it may alias another at all.
    pub(super) fn is_exposed(&self) -> bool {
        self.is_exposed.load(SeqCst)
    }

    pub(super) fn expose(&self) {
        self.is_exposed.store(true, SeqCst);
    }

    pub(super) fn is_released(&self) -> bool {
        self.is_released.load(SeqCst)
    }

    /// Whether nobody will see what it holds. A command that is on another queue already might, however long ago it came.
    pub(super) fn is_dead(&self) -> bool {
        self.is_released() && !self.is_exposed() && *self.users.lock() != Users::Several
    }

    /// Notes a command on `queue`, and returns who had used it before.
    pub(super) fn used_by(&self, queue: Queue) -> Users {
        let mut users = self.users.lock();
        let is_alone = *users == Users::None || *users == Users::One(queue);
        std::mem::replace(&mut users, if is_alone { Users::One(queue) } else { Users::Several })
    }
}

#[derive(Default)]
pub(crate) struct Buffers {
    table: Table<Mem, Arc<Buffer>>,
    count: AtomicU64,
}

impl Buffers {
    pub(crate) fn add(&self, handle: Mem, context: Context, size: usize, backing: Backing) {
        match backing {
            Backing::Own => self.insert(handle, context, None, 0..size),
            Backing::Host(start) => self.insert(handle, context, Some(HOST), start..start + size),
        }
    }

    /// A part of a buffer that is not known stays unknown too.
    pub(crate) fn add_part(&self, handle: Mem, parent: Mem, origin: usize, size: usize) {
        if let Some(parent) = self.get(parent) {
            let start = parent.bytes.start + origin;
            self.insert(handle, parent.context, Some(parent.whole), start..start + size);
        }
    }

    fn insert(&self, handle: Mem, context: Context, whole: Option<u64>, bytes: Range<usize>) {
        let id = self.count.fetch_add(1, SeqCst) + HOST + 1;
        let (users, is_exposed, is_released) = (Mutex::new(Users::None), whole.is_some().into(), false.into());
        let buffer = Buffer { id, handle, context, whole: whole.unwrap_or(id), bytes, users, is_exposed, is_released };
        self.table.insert(handle, buffer.into());
    }

    pub(crate) fn get(&self, handle: Mem) -> Option<Arc<Buffer>> {
        self.table.get(handle)
    }

    pub(crate) fn expose(&self, handle: Mem) {
        self.table.with(handle, |buffer| buffer.expose());
    }

    pub(crate) fn retain(&self, handle: Mem) {
        self.table.retain(handle);
    }

    pub(crate) fn release(&self, handle: Mem) {
        if let Released::Gone(buffer) = self.table.release(handle) {
            buffer.is_released.store(true, SeqCst);
        }
    }
}
