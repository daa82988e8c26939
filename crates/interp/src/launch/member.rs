//! One work-item's operands and result at a meeting.

use sinter_gpu::collective::Extent;
use smallvec::SmallVec;

use crate::code::{Meeting, Operand};
use crate::error::{Result, unsupported};
use crate::lane::{Lane, mask};

/// The lanes of a scalar or a vector.
pub(super) type Value = SmallVec<[Lane; 4]>;

/// A work-item at a meeting.
pub(super) struct Member<'a> {
    /// Its position in the sub-group or work-group.
    pub(super) lane: u64,
    pub(super) meeting: &'a Meeting,
    pub(super) registers: &'a mut [Lane],
}

impl Member<'_> {
    pub(super) fn operands(&self) -> &[Operand] {
        &self.meeting.arguments[self.meeting.collective.first_operand..]
    }

    /// One of the operands that its operation describes. It has no lanes if the call lacks it.
    pub(super) fn operand(&self, position: usize) -> &[Lane] {
        self.operands().get(position).map_or(&[], |operand| &self.registers[operand.slots()])
    }

    pub(super) fn number(&self, position: usize) -> Option<u64> {
        self.operand(position).first().filter(|lane| lane.is_defined()).map(|lane| lane.bits)
    }

    /// The first operand as a mask of lanes.
    pub(super) fn ballot(&self) -> Option<u128> {
        let width = u32::from(self.operands().first()?.width);
        let join = |bits: u128, word: &Lane| word.is_defined().then(|| bits << width | u128::from(word.bits));
        self.operand(0).iter().rev().try_fold(0, join)
    }

    /// A number or a mask, spread over the lanes of the result.
    pub(super) fn spread(&self, mut bits: u128) -> Value {
        let next = |&width: &u8| {
            let lane = Lane::of(bits as u64 & mask(width));
            bits >>= width;
            lane
        };
        self.meeting.result_widths.iter().map(next).collect()
    }

    /// Sets the result. The lanes that `value` lacks are uninitialised.
    pub(super) fn answer(&mut self, value: &[Lane]) {
        for (at, &width) in self.meeting.result_widths.iter().enumerate() {
            let lane = value.get(at).copied().unwrap_or(Lane::undef(width));
            let (bits, unknown) = (lane.bits & mask(width), lane.unknown & mask(width));
            // No compiler follows a value into another work-item.
            self.registers[self.meeting.result as usize + at] = Lane { bits, unknown, ..lane.with_unknown_freedom() };
        }
    }

    pub(super) fn extent(&self, named: Extent) -> Result<Extent> {
        const EXTENTS: [Extent; 4] = [Extent::Reduce, Extent::InclusiveScan, Extent::ExclusiveScan, Extent::Clustered];
        if named != Extent::Argument {
            return Ok(named);
        }
        let number = self.registers[self.meeting.arguments[1].slot as usize].decide("a group operation")?;
        EXTENTS.get(number as usize).copied().ok_or_else(|| unsupported(format!("the group operation {number}")))
    }
}

/// The member in this lane.
pub(super) fn find<'m, 'a>(members: &'m [Member<'a>], lane: u64) -> Option<&'m Member<'a>> {
    members.binary_search_by_key(&lane, |member| member.lane).ok().map(|at| &members[at])
}
