//! Which lane's value each member of a shuffle gets.

use sinter_gpu::collective::{Shuffle, Source};

use super::member::{Member, Value, find};
use crate::error::{Result, unsupported};
use crate::lane::Lane;

/// The patterns of `ds.swizzle` from this one on are rotations and FFT orders.
const FIRST_SPECIAL_SWIZZLE: u64 = 0xC000;

/// The result of each member, in a sub-group of `size` lanes. One without lanes is uninitialised.
pub(super) fn perform(members: &[Member<'_>], shuffle: Shuffle, size: u64) -> Result<Vec<Value>> {
    if shuffle == Shuffle::Swizzle && members[0].number(1) >= Some(FIRST_SPECIAL_SWIZZLE) {
        return Err(unsupported("`ds.swizzle` as a rotation or for an FFT"));
    }
    Ok(members.iter().map(|member| result(members, member, shuffle, size).unwrap_or_default()).collect())
}

fn result(members: &[Member<'_>], member: &Member<'_>, shuffle: Shuffle, size: u64) -> Option<Value> {
    let read = |lane: u64, position: usize| Some(Value::from(find(members, lane)?.operand(position)));
    let or_zero = |value: Option<Value>| value.or(Some(Value::from_elem(Lane::of(0), 1)));
    let own = member.lane;
    match shuffle {
        Shuffle::Plain(source) => read(plain_lane(source, own, member.number(1)?)?, 0),
        Shuffle::Ptx(source) => {
            let lane = ptx_lane(source, own, member.number(1)?, member.number(2)?);
            let mut value = read(lane.unwrap_or(own), 0).unwrap_or(Value::from_elem(Lane::undef(32), 1));
            value.push(Lane::of(lane.is_some().into()));
            Some(value)
        }
        Shuffle::Rotate => {
            let cluster = if member.operand(2).is_empty() { size } else { member.number(2)? };
            read(own - own.checked_rem(cluster)? + own.wrapping_add(member.number(1)?) % cluster, 0)
        }
        Shuffle::IntelUp | Shuffle::IntelDown => {
            // The first operand has the lower half of twice as many lanes.
            let distance = member.number(2)?;
            let lane = if shuffle == Shuffle::IntelUp {
                (own + size).checked_sub(distance)
            } else {
                own.checked_add(distance)
            };
            lane.filter(|&lane| lane < 2 * size).and_then(|lane| read(lane % size, (lane / size) as usize))
        }
        Shuffle::Pull => or_zero(read(member.number(0)? / 4 % size, 1)),
        Shuffle::Push => {
            let sender = members.iter().rfind(|other| other.number(0).is_some_and(|address| address / 4 % size == own));
            or_zero(sender.map(|sender| sender.operand(1).into()))
        }
        Shuffle::Swizzle => or_zero(read(swizzled_lane(own, member.number(1)?), 0)),
        _ => None,
    }
}

fn plain_lane(source: Source, own: u64, number: u64) -> Option<u64> {
    match source {
        Source::Index => Some(number),
        Source::Xor => Some(own ^ number),
        Source::Up => own.checked_sub(number),
        Source::Down => own.checked_add(number),
    }
}

/// The source of a `shfl`, unless it is out of range. `control` has a bound in its low 5 bits, and from bit 8 a mask of
/// the bits that number a segment of the warp.
fn ptx_lane(source: Source, own: u64, number: u64, control: u64) -> Option<u64> {
    let (number, segment_bits) = (number & 31, control >> 8 & 31);
    let within_segment = |lane: u64| own & segment_bits | lane & !segment_bits;
    let bound = within_segment(control & 31);
    let lane = if source == Source::Index { within_segment(number) } else { plain_lane(source, own, number)? };
    if source == Source::Up { lane >= bound } else { lane <= bound }.then_some(lane)
}

fn swizzled_lane(own: u64, pattern: u64) -> u64 {
    const WITHIN_QUADS: u64 = 1 << 15;
    if pattern & WITHIN_QUADS != 0 {
        return own & !3 | pattern >> (2 * (own & 3)) & 3;
    }
    let [and, or, xor] = [0, 5, 10].map(|shift| pattern >> shift & 31);
    own & !31 | (own & and | or) ^ xor
}
