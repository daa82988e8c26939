//! All objects, and the checks on every access to them.
//!
//! A pointer carries the origin of its object, so an access that strays into a neighbour is still out of bounds.
//! Objects also have addresses that are unique across address spaces, which lets a cast keep the number as it is and
//! lets an integer become a pointer again. The place of a freed object is reused under a new generation.

use std::collections::BTreeMap;
use std::ops::Range;

use sinter_ir::Module;

use crate::code::{Pc, Program};
use crate::error::{AccessKind, Fault, Location, Result, unsupported};
use crate::lane::{Lane, NOWHERE, Origin};
use crate::object::{MAX_TURN, Object, Role};
use crate::race::{Alarm, Clock, Conflict, Now};
use crate::sharing::Sharing;

/// An origin is a generation above this many bits of index.
const INDEX_BITS: u32 = 21;
/// The alignment of every object, and the least gap between two.
const SPACING: u64 = 128;
/// Objects of this size lie above 4 GiB where pointers allow it, so that narrow pointers reach all the small ones.
const LARGE: u64 = 1 << 20;
/// The most bytes of an object whose size changes.
const MAX_RESIZABLE: u64 = LARGE / 2;

/// What is needed to check an access and to describe it.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) module: &'a Module,
    pub(crate) program: &'a Program,
    pub(crate) pc: Pc,
}

impl Site<'_> {
    pub(crate) fn location(self, pc: Pc) -> Option<Location> {
        let (func, inst) = (*self.program.sources.get(pc as usize)?)?;
        let mut speller = self.module.speller();
        let instruction = speller.enter(self.module.body(func)?).inst(inst);
        Some(Location { function: speller.global(func), instruction, work_item: None })
    }

    fn describe(self, object: &Object) -> String {
        match &object.role {
            Role::Named(words) => words.clone(),
            Role::Variable(global) | Role::Missing(global) => format!("`{}`", self.module.speller().global(*global)),
            Role::Function(func) => format!("the function `{}`", self.module.speller().global(*func)),
            Role::Stack(pc) => match self.location(*pc) {
                Some(at) if at.instruction.contains(" = alloca ") => format!("`{}` in {}", at.instruction, at.function),
                _ => "an argument passed by value".to_owned(),
            },
            Role::Free => "freed memory".to_owned(),
        }
    }
}

pub(crate) struct Memory {
    /// The first is a stand-in for [`NOWHERE`].
    objects: Vec<Object>,
    by_address: BTreeMap<u64, usize>,
    /// The places that are free, by the logarithm of their size.
    free: Vec<Vec<usize>>,
    /// The next address for small objects, and for large ones.
    next: [u64; 2],
    has_wide_pointers: bool,
    limit: u64,
    budget: u64,
    /// `None` while races are not looked for.
    pub(crate) clock: Option<Clock>,
    /// The work-item that made the earlier access of the last race.
    pub(crate) rival: u32,
    /// Identifies the stretch of one work-item between two barriers that is running. Within it, a compiler may pass a
    /// stored value straight to a load of shared memory.
    pub(crate) turn: u32,
    last_turn: u32,
}

fn index(origin: Origin) -> usize {
    (origin & ((1 << INDEX_BITS) - 1)) as usize
}

fn size_class(len: u64) -> usize {
    len.max(SPACING).next_power_of_two().ilog2() as usize
}

impl Memory {
    pub(crate) fn new(module: &Module, limit: u64) -> Self {
        let limit = limit.min(1 << 48);
        Self {
            objects: vec![Object::default()],
            by_address: BTreeMap::new(),
            free: vec![Vec::new(); 64],
            next: [1 << 12, 1 << 32],
            has_wide_pointers: [0, 1].iter().all(|&space| module.data_layout().pointer_bits(space) >= 64),
            limit,
            budget: limit,
            clock: None,
            rival: 0,
            turn: 1,
            last_turn: 1,
        }
    }

    /// Counts `bytes` against the limit.
    #[inline]
    pub(crate) fn charge(&mut self, bytes: u64) -> Result<()> {
        self.budget = self.budget.checked_sub(bytes).ok_or(Fault::MemoryLimit(self.limit))?;
        Ok(())
    }

    #[inline]
    pub(crate) fn refund(&mut self, bytes: u64) {
        self.budget += bytes;
    }

    /// Makes an object of `len` uninitialised bytes.
    pub(crate) fn allocate(&mut self, len: u64, align: u64, role: Role, sharing: Sharing) -> Result<Lane> {
        let pointer = self.reserve(len, align, role, sharing)?;
        self.object_mut(pointer).reset(len as usize);
        Ok(pointer)
    }

    /// Makes an object of `len` bytes, which `fill` is asked for only if they are within the limit.
    pub(crate) fn provide(
        &mut self,
        (len, align): (u64, u64),
        role: Role,
        sharing: Sharing,
        fill: impl FnOnce() -> Option<Vec<u8>>,
    ) -> Result<Lane> {
        let pointer = self.reserve(len, align, role, sharing)?;
        let bytes = fill().ok_or(Fault::MemoryLimit(self.limit))?;
        self.object_mut(pointer).set_contents(bytes);
        Ok(pointer)
    }

    /// Makes an empty object that can be [resized](Self::resize), and is never freed.
    pub(crate) fn allocate_resizable(&mut self, align: u64, role: Role, sharing: Sharing) -> Result<Lane> {
        let index = self.new_place(size_class(MAX_RESIZABLE), align)?;
        Ok(self.occupy(index, role, sharing))
    }

    pub(crate) fn resize(&mut self, pointer: Lane, len: u64) -> Result<()> {
        if len > MAX_RESIZABLE {
            return Err(unsupported(format!("more than {MAX_RESIZABLE} bytes of dynamic local memory")));
        }
        self.charge(len)?;
        let object = &mut self.objects[index(pointer.origin)];
        self.budget += object.bytes.len() as u64;
        object.reset(len as usize);
        Ok(())
    }

    pub(crate) fn new_turn(&mut self) -> u32 {
        self.last_turn = self.last_turn % MAX_TURN + 1;
        self.last_turn
    }

    fn reserve(&mut self, len: u64, align: u64, role: Role, sharing: Sharing) -> Result<Lane> {
        self.charge(len)?;
        let class = size_class(len);
        let reused = self.free[class].pop_if(|&mut index| self.objects[index].base.is_multiple_of(align));
        let index = reused.map_or_else(|| self.new_place(class, align), Ok)?;
        Ok(self.occupy(index, role, sharing))
    }

    fn occupy(&mut self, index: usize, role: Role, sharing: Sharing) -> Lane {
        let object = &mut self.objects[index];
        (object.role, object.sharing) = (role, sharing);
        Lane { origin: object.origin, ..Lane::of(object.base) }
    }

    fn new_place(&mut self, class: usize, align: u64) -> Result<usize> {
        let (index, is_high) = (self.objects.len(), self.has_wide_pointers && 1 << class >= LARGE);
        let base = self.next[usize::from(is_high)].next_multiple_of(align.max(SPACING));
        let end = base + (1 << class) + SPACING;
        if index >> INDEX_BITS != 0 || !is_high && end > 1 << 32 {
            return Err(unsupported("this many objects at once"));
        }
        self.next[usize::from(is_high)] = end;
        self.by_address.insert(base, index);
        self.objects.push(Object::default());
        (self.objects[index].origin, self.objects[index].base) = (index as Origin, base);
        Ok(index)
    }

    pub(crate) fn free(&mut self, pointer: Lane) {
        let object = &mut self.objects[index(pointer.origin)];
        let len = object.bytes.len() as u64;
        object.origin = (object.origin + (1 << INDEX_BITS)) & (Origin::MAX >> 1);
        object.role = Role::Free;
        object.bytes.clear();
        if len >= LARGE {
            object.set_contents(Vec::new());
        }
        if object.sharing != Sharing::Private {
            object.shadow.clear(&mut self.budget);
        }
        self.budget += len;
        self.free[size_class(len)].push(index(pointer.origin));
    }

    /// The object that `pointer` was derived from, if it is still there.
    #[inline]
    pub(crate) fn object(&self, pointer: Lane) -> Option<&Object> {
        let object = self.objects.get(index(pointer.origin))?;
        (object.origin == pointer.origin && pointer.origin != NOWHERE).then_some(object)
    }

    /// The object behind a pointer that is known to be valid.
    pub(crate) fn object_mut(&mut self, pointer: Lane) -> &mut Object {
        &mut self.objects[index(pointer.origin)]
    }

    /// Makes an object uninitialised and forgets who accessed it.
    pub(crate) fn renew(&mut self, pointer: Lane) {
        let object = &mut self.objects[index(pointer.origin)];
        object.reset(object.bytes.len());
        if object.sharing != Sharing::Private {
            object.shadow.clear(&mut self.budget);
        }
    }

    /// The end of a launch orders all its accesses before later ones.
    pub(crate) fn end_launch(&mut self) {
        self.clock = None;
        self.objects.iter_mut().for_each(|object| object.shadow.clear(&mut self.budget));
    }

    /// The origin of the object at an address, which may be its end.
    pub(crate) fn origin_at(&self, address: u64) -> Option<Origin> {
        let object = &self.objects[*self.by_address.range(..=address).next_back()?.1];
        (object.role != Role::Free && address - object.base <= object.bytes.len() as u64).then_some(object.origin)
    }

    /// Checks an access to `size` bytes at `offset` from `pointer`, and says where they are.
    #[inline]
    pub(crate) fn access(
        &mut self,
        site: Site<'_>,
        kind: AccessKind,
        pointer: Lane,
        (offset, size): (u64, u64),
        align_mask: u64,
    ) -> Result<(&mut Object, Range<usize>)> {
        let start = self.object(pointer).and_then(|object| {
            let start = pointer.bits.wrapping_sub(object.base).wrapping_add(offset);
            let is_allowed = pointer.is_defined()
                && pointer.bits & align_mask == 0
                && !(kind.writes() && object.sharing == Sharing::Constant);
            (is_allowed && start.checked_add(size)? <= object.bytes.len() as u64).then_some(start)
        });
        let Some(start) = start else { return Err(self.refusal(site, kind, pointer, (offset, size), align_mask)) };
        let (range, object) = (start as usize..(start + size) as usize, &mut self.objects[index(pointer.origin)]);
        if let (Some(clock), Sharing::Local | Sharing::Global) = (&self.clock, object.sharing) {
            let now = Now { clock, sharing: object.sharing, pc: site.pc };
            match object.shadow.record(range.clone(), object.bytes.len(), kind, now, &mut self.budget) {
                Ok(()) => {}
                Err(Alarm::OutOfMemory) => return Err(Fault::MemoryLimit(self.limit).into()),
                Err(Alarm::Race(Conflict { offset, kind: earlier_kind, earlier })) => {
                    self.rival = earlier.item;
                    let (object, earlier) =
                        (site.describe(object), site.location(earlier.pc).unwrap_or_default().into());
                    return Err(Fault::Race { object, offset, kind, earlier_kind, earlier }.into());
                }
            }
        }
        Ok((object, range))
    }

    #[cold]
    fn refusal(
        &self,
        site: Site<'_>,
        kind: AccessKind,
        pointer: Lane,
        part: (u64, u64),
        align_mask: u64,
    ) -> Box<Fault> {
        let undefined = pointer.decide("an address").err();
        let Some(found) = self.object(pointer).filter(|_| pointer.unknown == 0) else {
            return undefined.unwrap_or_else(|| Fault::InvalidPointer { kind, address: pointer.bits }.into());
        };
        let (object, len) = (site.describe(found), found.bytes.len() as u64);
        let (offset, size) = (pointer.bits.wrapping_sub(found.base).wrapping_add(part.0), part.1);
        // Leaving an object makes an `inbounds` pointer poison, but the cause is the better thing to report.
        Box::new(match (&found.role, undefined) {
            (Role::Missing(global), _) => Fault::UndefinedSymbol(site.module.global_text(*global).into()),
            _ if offset.saturating_add(size) > len => {
                Fault::OutOfBounds { kind, object, offset: offset as i64, size, len }
            }
            (_, Some(undefined)) => *undefined,
            _ if pointer.bits & align_mask != 0 => Fault::Misaligned { kind, object, offset, align: align_mask + 1 },
            _ => Fault::ReadOnly { object },
        })
    }
}
