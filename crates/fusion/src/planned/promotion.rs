//! Proving that a temporary can live in private or local memory, and finding each byte a place there.

use std::ops::Range;

use sinter_gpu::plan::Init;
use sinter_ir::{Align, Op, Type, Use};

use super::dependence::reach;
use super::footprint::{Access, Analysis, Footprint, Plain};
use super::layout::Placement;
use super::report::{Reach, Unpromoted};
use crate::sycl::Memory;
use crate::symbolic::{Linear, Question, Side, Varies, gcd};

/// Beyond this many accesses, comparing each with each is not worth it.
const MOST_ACCESSES: usize = 96;

/// Where a byte of the buffer goes: into one of `rows` windows of `window` bytes, the next every `pitch` bytes.
/// That suits a run of elements, one element from each plane, and a tile of an image.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Folding {
    pub(super) window: u64,
    pub(super) pitch: u64,
    pub(super) rows: u64,
}

impl Folding {
    pub(super) fn size(self) -> u64 {
        self.window.saturating_mul(self.rows)
    }
}

/// A temporary that leaves global memory.
pub(super) struct Promoted {
    pub(super) buffer: usize,
    pub(super) memory: Memory,
    pub(super) folding: Folding,
    /// What it is best thought to be an array of, and how that must be aligned.
    pub(super) element: (Type, Align),
    /// Whether it must start out as zeros, because it may be read where nothing has written.
    pub(super) is_zeroed: bool,
    /// Each load and store with its launch, and its place if that is the same for every work-item.
    pub(super) accesses: Vec<(usize, Use, Option<u64>)>,
}

impl Plain<'_> {
    fn owner(&self, memory: Memory) -> &Linear {
        if memory == Memory::Private { &self.of.owner.item } else { &self.of.owner.group }
    }
}

fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().flat_map(|(at, first)| items[at..].iter().map(move |second| (first, second)))
}

impl Analysis<'_> {
    /// `room` is how many bytes each owner may take, in private and in local memory.
    pub(super) fn promote(
        &mut self,
        launches: Range<usize>,
        layout: &[Placement],
        buffer: usize,
        room: impl Fn(Memory) -> u64,
    ) -> Result<Promoted, Unpromoted> {
        let users: Vec<usize> =
            (0..self.plan.launches.len()).filter(|&launch| self.touches(launch, buffer).next().is_some()).collect();
        if !users.iter().all(|user| launches.contains(user)) {
            return Err(Unpromoted::UsedElsewhere);
        }
        if users
            .iter()
            .flat_map(|&user| self.touches(user, buffer))
            .any(|touches| touches.escapes || touches.is_compared)
        {
            return Err(Unpromoted::Unclear);
        }
        let footprints: Vec<Footprint> =
            users.iter().map(|&user| self.footprint(user, layout[user - launches.start], buffer)).collect();
        let all = footprints.iter().flat_map(|of| of.accesses.iter().map(move |access| (of, access)));
        let plain = |(of, access): (_, _)| self.plain(of, access);
        let accesses = all
            .map(plain)
            .collect::<Option<Vec<Plain<'_>>>>()
            .filter(|all| all.len() <= MOST_ACCESSES)
            .ok_or(Unpromoted::Unclear)?;

        let size = self.plan.buffers[buffer].byte_size();
        let memory = self.confinement(&accesses, size).ok_or(Unpromoted::Shared)?;
        let is_zeroed =
            !accesses.iter().filter(|read| read.access.touch.reads).all(|read| self.is_covered(read, &accesses, size));
        if is_zeroed && (memory == Memory::Local || self.plan.buffers[buffer].init != Init::Zero) {
            return Err(Unpromoted::InitialContents);
        }
        // The strides of the writes alone often show the shape better than those of intricate reads.
        let writes: Vec<Plain<'_>> = accesses.iter().copied().filter(|plain| plain.access.touch.writes).collect();
        let mut foldings = [&writes, &accesses].map(|some| self.foldings(some, memory, size)).concat();
        foldings.retain(|folding| folding.size() <= room(memory));
        foldings.sort_by_key(|folding| (folding.size(), folding.rows, folding.pitch));
        foldings.dedup();
        let (folding, slots) = foldings
            .into_iter()
            .find_map(|folding| Some((folding, self.slots(&accesses, memory, folding, size)?)))
            .ok_or(Unpromoted::TooLarge)?;
        let place = |(plain, slot): (&Plain<'_>, Linear)| {
            (plain.of.launch, plain.access.touch.at, slot.as_constant().map(|slot| slot as u64))
        };
        Ok(Promoted {
            buffer,
            memory,
            folding,
            element: self.element(&accesses, folding),
            is_zeroed,
            accesses: accesses.iter().zip(slots).map(place).collect(),
        })
    }

    fn plain<'f>(&self, of: &'f Footprint, access: &'f Access) -> Option<Plain<'f>> {
        let (start, len) = access.bytes.as_ref().filter(|bytes| bytes.1 > 0)?;
        self.module.is_simple_access(self.body(of.launch), access.touch.at.user).then_some(Plain {
            of,
            access,
            start,
            len: *len,
        })
    }

    /// The narrowest memory whose owners share no byte that anyone writes.
    fn confinement(&self, accesses: &[Plain<'_>], size: u64) -> Option<Memory> {
        let mut memory = Memory::Private;
        for (first, second) in pairs(accesses).filter(|pair| pair.0.access.touch.writes || pair.1.access.touch.writes) {
            match reach(&self.space, &first.access.collides(second.access, size), &first.of.owner, &second.of.owner) {
                None | Some(Reach::Item) => {}
                // Within one launch, the barrier between the two might order only global memory.
                Some(Reach::Group) if first.of.launch != second.of.launch => memory = Memory::Local,
                Some(_) => return None,
            }
        }
        Some(memory)
    }

    /// Guesses, from the strides of the accesses, for [`Self::slots`] to check.
    fn foldings(&self, accesses: &[Plain<'_>], memory: Memory, size: u64) -> Vec<Folding> {
        let limit = if memory == Memory::Private { Varies::ByItem } else { Varies::ByGroup };
        let inner: Vec<Linear> =
            accesses.iter().map(|plain| self.space.part_beyond(plain.start, limit) + plain.start.constant).collect();
        let between_owners =
            accesses.iter().zip(&inner).fold(0, |all, (plain, inner)| gcd(all, (plain.start.clone() - inner).stride()));
        let widest = i128::from(accesses.iter().map(|plain| plain.len).fold(1, u64::max));
        let group = if memory == Memory::Private {
            1
        } else {
            accesses[0].of.placement.fused_local().iter().product::<u64>().into()
        };
        let least = inner.iter().map(|inner| self.space.bounds(inner).0).fold(size.into(), i128::min).max(0);
        let extent = accesses
            .iter()
            .zip(&inner)
            .map(|(plain, inner)| self.space.bounds(inner).1 + i128::from(plain.len))
            .fold(0, i128::max)
            .min(size.into())
            - least;

        let mut foldings = Vec::new();
        for window in
            [widest, widest * group, between_owners, extent, size.into()].into_iter().filter(|&window| window >= widest)
        {
            let strides = inner.iter().flat_map(|inner| inner.terms.iter().map(|term| term.1));
            let planes = inner.iter().map(|inner| (self.space.bounds(inner).0 - least) / window * window);
            let pitch = strides.chain(planes).filter(|stride| stride.abs() >= window).fold(0, gcd);
            let in_rows = (pitch > 0 && pitch % window == 0).then(|| (pitch, (extent + pitch - 1) / pitch));
            for (pitch, rows) in [(window, 1)].into_iter().chain(in_rows).filter(|shape| shape.1 > 0) {
                let narrow = |number: i128| u64::try_from(number).unwrap_or(u64::MAX);
                foldings.push(Folding { window: narrow(window), pitch: narrow(pitch), rows: narrow(rows) });
            }
        }
        foldings
    }

    /// Where each access starts under `folding`, if that keeps apart all the bytes that one owner touches.
    fn slots(&mut self, accesses: &[Plain<'_>], memory: Memory, folding: Folding, size: u64) -> Option<Vec<Linear>> {
        let mut slots = Vec::new();
        for plain in accesses {
            let column = self.space.divide(plain.start, folding.window.into()).1;
            let stays_in_window = Linear::constant(folding.window) - &column - i128::from(plain.len);
            plain
                .access
                .happens(Question::default(), Side::First, size)
                .implies(&self.space, Side::First, &stays_in_window)
                .then_some(())?;
            let row = if folding.rows > 1 {
                self.space.divide(plain.start, folding.pitch.into()).0
            } else {
                Linear::default()
            };
            slots.push(self.space.divide(&row, folding.rows.into()).1 * folding.window.into() + &column);
        }
        let placed: Vec<_> = accesses.iter().zip(&slots).collect();
        let keeps_apart = pairs(&placed).all(|(&(first, first_slot), &(second, second_slot))| {
            let both =
                second.access.happens(first.access.happens(Question::default(), Side::First, size), Side::Second, size);
            let meet = both
                .equal(first.owner(memory), second.owner(memory))
                .overlapping((first_slot, first.len), (second_slot, second.len));
            meet.implies_equal(&self.space, &(first.start.clone() - first_slot), &(second.start.clone() - second_slot))
        });
        keeps_apart.then_some(slots)
    }

    fn element(&self, accesses: &[Plain<'_>], folding: Folding) -> (Type, Align) {
        let typed = |plain: &Plain<'_>| {
            let (body, inst) = (self.body(plain.of.launch), plain.access.touch.at.user);
            let ty = if let Op::Load(_) = body[inst].op {
                body[inst].ty
            } else {
                self.module.type_of(body, body.operand(inst, 0))
            };
            (ty, body[inst].op.access().map_or(Align::ONE, |access| access.0.align))
        };
        let tiles = |&ty: &Type| {
            !self.module.is_aggregate(ty)
                && self
                    .module
                    .alloc_size(ty)
                    .is_some_and(|size| folding.window.is_multiple_of(size) && Some(size) == self.module.store_size(ty))
        };
        let ty = accesses
            .iter()
            .map(|plain| typed(plain).0)
            .find(|ty| tiles(ty) && self.module.layout(*ty).is_some_and(|layout| layout.bits() % 8 == 0))
            .unwrap_or(Type::I8);
        (ty, accesses.iter().map(|plain| typed(plain).1).fold(self.module.align_of(ty), Align::max))
    }
}
