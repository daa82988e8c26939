//! Where to cut an `alloca`, and what type each piece gets.

use std::ops::Range;

use sinter_ir::{Module, Type, TypeKind};
use smallvec::SmallVec;

use super::slices::{Action, Slice, Slices};
use crate::scalar::convert::{common_int, is_convertible, plain_size};

/// The most values into which a run of bytes that are only copied is cut; a longer run stays in memory.
const GUESS_LIMIT: usize = 32;
/// The most copies of pieces that splitting may make for each use, beyond a fixed allowance.
const GROWTH_LIMIT: (usize, usize) = (16, 1024);

/// A run of bytes that gets an `alloca` of its own. Bytes whose contents cannot matter lie in no piece.
#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub(super) bytes: Range<u64>,
    /// The type of the value that it becomes; `None` if it stays in memory.
    pub(super) ty: Option<Type>,
}

pub(super) struct Plan {
    /// In order, without overlaps.
    pub(super) pieces: SmallVec<[Piece; 4]>,
    /// Whether some bytes are never loaded or stored, so that their type had to be guessed.
    pub(super) has_guesses: bool,
}

/// The positions of the pieces that share bytes with `bytes`.
pub(super) fn overlapping(pieces: &[Piece], bytes: &Range<u64>) -> Range<usize> {
    let first = pieces.partition_point(|piece| piece.bytes.end <= bytes.start);
    first..pieces.partition_point(|piece| piece.bytes.start < bytes.end).max(first)
}

/// How to split, unless that would gain nothing.
pub(super) fn plan(module: &Module, all: &Slices) -> Option<Plan> {
    let mut cuts: SmallVec<[u64; 16]> =
        all.slices.iter().flat_map(|slice| [slice.bytes.start, slice.bytes.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let typed: SmallVec<[&Slice; 8]> = all.slices.iter().filter(|slice| slice.ty().is_some()).collect();
    let mut plan = Plan { pieces: SmallVec::new(), has_guesses: false };
    let (mut typed, mut started, mut cuts) = (&typed[..], all.slices.iter().peekable(), &cuts[..]);
    let (mut read_until, mut written_until) = (0, 0);
    while let [start, next, ..] = *cuts {
        while let Some(slice) = started.next_if(|slice| slice.bytes.start <= start) {
            let is_read = matches!(slice.action, Action::Load(_) | Action::CopyOut);
            let until = if is_read { &mut read_until } else { &mut written_until };
            *until = slice.bytes.end.max(*until);
        }
        // The loads and stores that overlap each other from here on must agree on their pieces.
        let (mut end, mut count) = (next, 0);
        while let Some(slice) = typed.get(count).filter(|slice| slice.bytes.start < end) {
            (end, count) = (end.max(slice.bytes.end), count + 1);
        }
        let last = cuts.partition_point(|&cut| cut < end);
        if count > 0 {
            plan.add_accessed(module, &typed[..count], &cuts[..=last]);
        } else if read_until > start && written_until > start {
            plan.add_copied(module, all.ty, start..end);
        }
        (typed, cuts) = (&typed[count..], &cuts[last..]);
    }
    let copies: usize = all.slices.iter().map(|slice| overlapping(&plan.pieces, &slice.bytes).len()).sum();
    let gains = plan.pieces.is_empty() || plan.pieces.iter().any(|piece| piece.ty.is_some());
    // Such types have no bytes to speak of, or bits that a copy through them would lose.
    let is_odd = |ty| plain_size(module, ty).is_none() && !module.is_pointer(module.scalar_type(ty));
    let is_lossy = |slice: &Slice| {
        let mut types = plan.pieces[overlapping(&plan.pieces, &slice.bytes)].iter().filter_map(|piece| piece.ty);
        let is_target = |ty| matches!(module.ty(ty), TypeKind::Target(_));
        slice.ty().is_none() && types.any(|ty| is_odd(ty) && (slice.action == Action::Fill || !is_target(ty)))
    };
    (gains && copies <= all.slices.len() * GROWTH_LIMIT.0 + GROWTH_LIMIT.1 && !all.slices.iter().any(is_lossy))
        .then_some(plan)
}

impl Plan {
    /// Adds the bytes that `accesses` cover. `cuts` are the places there at which any use starts or ends.
    fn add_accessed(&mut self, module: &Module, accesses: &[&Slice], cuts: &[u64]) {
        let bytes = cuts[0]..cuts[cuts.len() - 1];
        let types = || accesses.iter().filter_map(|slice| slice.ty());
        let ty = match cuts {
            [_, _] => shared_type(module, types()),
            _ => types().find(|&ty| has_lanes_for(module, ty, types(), cuts)),
        };
        let is_integral = |ty| {
            plain_size(module, ty)
                .is_some_and(|size| module.int_width(ty).is_some() || common_int(module, size).is_some())
        };
        if ty.is_some() || !types().all(is_integral) {
            return self.pieces.push(Piece { bytes, ty });
        }
        // A wide access is put together from narrow pieces, so that poison in one does not spread to the others.
        for pair in cuts.windows(2) {
            self.pieces.extend(tile(pair[0]..pair[1], |at| widest_int(module, at, pair[1])));
        }
    }

    /// Adds bytes that are only copied, as the members that `declared` has there.
    fn add_copied(&mut self, module: &Module, declared: Type, bytes: Range<u64>) {
        let guess = |at| member_at(module, declared, at, bytes.end).unwrap_or_else(|end| widest_int(module, at, end));
        let before = self.pieces.len();
        self.pieces.extend(tile(bytes.clone(), guess).take(GUESS_LIMIT + 1));
        self.has_guesses = true;
        if self.pieces.len() - before > GUESS_LIMIT {
            self.pieces.truncate(before);
            self.pieces.push(Piece { bytes, ty: None });
        }
    }
}

/// Covers `bytes` with the pieces that `next` gives, as a type and a size, for each offset.
fn tile(mut bytes: Range<u64>, next: impl Fn(u64) -> (Type, u64)) -> impl Iterator<Item = Piece> {
    std::iter::from_fn(move || {
        let (start, (ty, size)) = (!bytes.is_empty()).then(|| (bytes.start, next(bytes.start)))?;
        bytes.start += size;
        Some(Piece { bytes: start..bytes.start, ty: Some(ty) })
    })
}

fn widest_int(module: &Module, start: u64, end: u64) -> (Type, u64) {
    let size = 1 << (end - start).ilog2().min(start.trailing_zeros()).min(3);
    (module.int_type(size as u32 * 8), size)
}

/// The member of `ty` that starts at `start` and ends by `end`. If there is none, where to look for the next.
fn member_at(module: &Module, mut ty: Type, start: u64, mut end: u64) -> Result<(Type, u64), u64> {
    let mut offset = start;
    while module.is_aggregate(ty) {
        let index = match *module.ty(ty) {
            // Front ends spell "no type" this way.
            TypeKind::Array { element: Type::I8, len } if offset < len => return Err(end.min(start + len - offset)),
            TypeKind::Array { element, .. } => module.alloc_size(element).and_then(|size| offset.checked_div(size)),
            _ => module.layout(ty).and_then(|layout| {
                let following = layout.field_offsets().partition_point(|&field| field <= offset);
                end = layout.field_offsets().get(following).map_or(end, |next| end.min(start + next - offset));
                (following as u64).checked_sub(1)
            }),
        };
        let index = index.filter(|&index| Some(index) < module.member_count(ty)).ok_or(end)?;
        offset -= module.member_offset(ty, index).ok_or(end)?;
        ty = module.member_type(ty, index).ok_or(end)?;
    }
    let is_opaque = matches!(module.ty(ty), TypeKind::Target(_) | TypeKind::Ptr { .. });
    let size = if is_opaque { module.store_size(ty) } else { plain_size(module, ty) };
    size.filter(|&size| offset == 0 && size > 0 && size <= end - start).map(|size| (ty, size)).ok_or(end)
}

/// A type that all of `types` convert to. Pointers keep what they are based on, and lanes keep their poison apart.
fn shared_type(module: &Module, mut types: impl Iterator<Item = Type> + Clone) -> Option<Type> {
    let rank = |&ty: &Type| (!module.is_pointer(ty), std::cmp::Reverse(module.member_count(ty)));
    let best = types.clone().min_by_key(rank)?;
    types.all(|ty| is_convertible(module, ty, best)).then_some(best)
}

/// Whether `vector` spans `cuts`, each of which falls between its lanes, and all `types` convert to runs of lanes.
fn has_lanes_for(module: &Module, vector: Type, mut types: impl Iterator<Item = Type>, cuts: &[u64]) -> bool {
    let Some(lane) = plain_size(module, module.scalar_type(vector)) else { return false };
    module.scalar_type(vector) != vector
        && plain_size(module, vector) == Some(cuts[cuts.len() - 1] - cuts[0])
        && cuts.iter().all(|cut| (cut - cuts[0]).is_multiple_of(lane))
        && types.all(|ty| {
            plain_size(module, ty).is_some_and(|size| is_convertible(module, ty, lanes(module, vector, size)))
        })
}

/// The type of `size` bytes of `vector`: one lane, or a shorter vector.
pub(super) fn lanes(module: &Module, vector: Type, size: u64) -> Type {
    let lane = module.scalar_type(vector);
    match size / module.store_size(lane).unwrap_or(1) {
        1 => lane,
        count => module.vector_type(lane, count as u32),
    }
}
