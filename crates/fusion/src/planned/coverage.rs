//! Proving that a read of a temporary sees only what the fused kernel has written, and none of its initial contents.

use super::footprint::{Access, Analysis, Plain};
use crate::symbolic::{Linear, Question, Side, Space, Varies};

/// A read is pieced together from at most this many writes, as a vector is from its lanes.
const MOST_PIECES: u64 = 16;

impl Analysis<'_> {
    /// Whether the writes among `accesses` have surely set all the bytes of `read`, in a buffer of `size` bytes.
    pub(super) fn is_covered(&mut self, read: &Plain<'_>, accesses: &[Plain<'_>], size: u64) -> bool {
        let writes = accesses.iter().filter(|write| write.access.touch.writes);
        let piece = writes.clone().map(|write| write.len).fold(read.len, u64::min).max(read.len.div_ceil(MOST_PIECES));
        (0..read.len).step_by(piece as usize).all(|offset| {
            let part =
                Plain { start: &(read.start.clone() + i128::from(offset)), len: piece.min(read.len - offset), ..*read };
            writes.clone().any(|write| self.covers(write, &part, size))
        })
    }

    /// Whether `write` has surely set all the bytes of `read` by the time that happens.
    fn covers(&mut self, write: &Plain<'_>, read: &Plain<'_>, size: u64) -> bool {
        let Access { conditions, .. } = write.access;
        let is_exact = conditions.suffice
            && conditions.rows.iter().chain([write.start]).all(|form| self.space.varies(form) != Varies::Freely);
        if !is_exact || write.len < read.len {
            return false;
        }
        let happens = read.access.happens(Question::default(), Side::Second, size);
        let spare = i128::from(write.len - read.len);
        let runs =
            |space: &_, writer: Question| conditions.rows.iter().all(|row| writer.implies(space, Side::First, row));

        let same_item = happens.clone().equal(&write.of.owner.item, &read.of.owner.item);
        let misses = [
            same_item.clone().at_least(write.start.clone() - 1, read.start.clone()),
            same_item.clone().at_most(write.start.clone() + spare + 1, read.start.clone()),
        ];
        if self.comes_first(write, read)
            && write
                .of
                .placement
                .admits(&read.of.owner)
                .iter()
                .all(|row| happens.implies(&self.space, Side::Second, row))
            && misses.into_iter().all(|miss| miss.refuted(&self.space))
            && runs(&self.space, same_item)
        {
            return true;
        }
        // Otherwise the writes must lie evenly over a stretch that holds the read.
        let ((least, most), stride) = (self.space.bounds(write.start), write.start.stride().max(write.len.into()));
        let (step, within) = self.space.divide(&(read.start.clone() - least), stride);
        let written = step * stride + least;
        // Of all who would write there, one is enough: the first.
        let others = Space::unused_by(write.start, write.of.ids.local.iter().chain(&write.of.ids.group));
        write.of.launch < read.of.launch
            && self.space.is_dense_in_ids(write.start)
            && (least == most || stride == write.start.stride())
            && [written.clone() - least, Linear::constant(most) - &written, Linear::constant(spare) - &within]
                .iter()
                .all(|row| happens.implies(&self.space, Side::Second, row))
            && runs(&self.space, happens.equal(write.start, &written).at_most(others, Linear::default()))
    }

    fn comes_first(&self, write: &Plain<'_>, read: &Plain<'_>) -> bool {
        if write.of.launch != read.of.launch {
            return write.of.launch < read.of.launch;
        }
        let (body, dominators) = (self.body(write.of.launch), &self.stages[write.of.launch].known.dominators);
        let (write, read) = (write.access.touch.at.user, read.access.touch.at.user);
        match (body.block_of(write), body.block_of(read)) {
            (own, other) if own == other => {
                body.block_insts(own).find(|&inst| inst == write || inst == read) == Some(write)
            }
            (own, other) => dominators.dominates(own, other),
        }
    }
}
