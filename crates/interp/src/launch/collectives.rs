//! What work-items that have met give each other.
//!
//! Values are combined in the order of the lanes. What depends on an ill-defined value, or on a lane that is not there,
//! is uninitialised, so it is an error only if it comes to decide something.

use sinter_gpu::collective::{Combiner, Extent, Inspection, Operation, Ordered, Vote};
use sinter_ir::{BinaryOp, Flags, FloatPredicate, IntPredicate};

use super::member::{Member, Value, find};
use super::shuffles;
use crate::code::Operand;
use crate::error::{Fault, Result, unsupported};
use crate::lane::{Lane, mask};
use crate::race::Fences;
use crate::scalar;

/// Whether SPIR-V's number for a scope is that of a sub-group rather than a work-group.
pub(super) fn is_sub_group_scope(scope: u64) -> Result<bool> {
    match scope {
        2 => Ok(false),
        3 => Ok(true),
        _ => Err(unsupported("barriers and collectives of any scope but a work-group or a sub-group")),
    }
}

/// Gives each member its result, and says which memory is ordered if it is a barrier. The members are in the order of
/// their lanes, in a sub-group or work-group of this `shape`.
pub(super) fn perform(members: &mut [Member<'_>], shape: [u64; 3]) -> Result<Option<Fences>> {
    let (operation, size) = (members[0].meeting.collective.operation, shape.iter().product());
    let each = |answer: &dyn Fn(&Member<'_>) -> Option<u128>| -> Vec<Value> {
        members.iter().map(|member| answer(member).map(|bits| member.spread(bits)).unwrap_or_default()).collect()
    };
    let all = |answer: Option<u128>| each(&|_| answer);
    let answers = match operation {
        Operation::Barrier(ordered) => return fences(members, ordered).map(Some),
        Operation::Vote(kind) | Operation::BarrierVote(kind) => all(vote(members, kind)),
        Operation::Elect => each(&|member| Some((member.lane == members[0].lane).into())),
        Operation::Ballot if members[0].operands().is_empty() => all(lanes_where(members, |_| Some(true))),
        Operation::Ballot => all(lanes_where(members, |member| Some(member.number(0)? != 0))),
        Operation::BallotOfComparison => all(lanes_where(members, comparison)),
        Operation::InspectBallot(Inspection::Count(extent)) => {
            let inspection = Inspection::Count(members[0].extent(extent)?);
            each(&|member| inspect(member, inspection, size))
        }
        Operation::InspectBallot(inspection) => each(&|member| inspect(member, inspection, size)),
        Operation::MatchAny => {
            each(&|member| lanes_where(members, |other| Some(other.number(0)? == member.number(0)?)))
        }
        Operation::MatchAll => {
            let present = lanes_where(members, |_| Some(true));
            all(vote(members, Vote::Equal).zip(present).map(|(equal, lanes)| equal * (1 << 32 | lanes)))
        }
        Operation::Combine(combiner, extent) => combine(members, combiner, members[0].extent(extent)?)?,
        Operation::BroadcastFirst => vec![members[0].operand(0).into(); members.len()],
        Operation::Broadcast => members.iter().map(|member| broadcast(members, member, shape)).collect(),
        Operation::Shuffle(shuffle) => shuffles::perform(members, shuffle, size)?,
        _ => return Err(unsupported("this collective")),
    };
    members.iter_mut().zip(answers).for_each(|(member, value)| member.answer(&value));
    Ok(matches!(operation, Operation::BarrierVote(_)).then_some(Fences::all()))
}

/// The memory that all members order.
fn fences(members: &[Member<'_>], ordered: Ordered) -> Result<Fences> {
    // SPIR-V's bits for work-group and cross-work-group memory are OpenCL's flags, 8 places higher.
    let (position, shift) = match ordered {
        Ordered::Flags => (0, 0),
        Ordered::Semantics => (1, 8),
        Ordered::Everything => return Ok(Fences::all()),
    };
    members.iter().try_fold(Fences::all(), |common, member| {
        let flags = member.operand(position)[0].decide("a barrier's flags")?;
        Ok(common & Fences::from_bits_truncate((flags >> shift) as u8))
    })
}

fn lanes_where(members: &[Member<'_>], holds: impl Fn(&Member<'_>) -> Option<bool>) -> Option<u128> {
    let add = |lanes, member: &Member<'_>| Some(lanes | u128::from(holds(member)?).unbounded_shl(member.lane as u32));
    members.iter().try_fold(0, add)
}

fn vote(members: &[Member<'_>], kind: Vote) -> Option<u128> {
    let counts = |member: &Member<'_>| match kind {
        Vote::Equal => is_equal(member, &members[0]),
        _ => Some(member.number(0)? != 0),
    };
    let count = members.iter().try_fold(0, |count, member| Some(count + u128::from(counts(member)?)))?;
    Some(match kind {
        Vote::All | Vote::Equal => (count == members.len() as u128).into(),
        Vote::Any => (count > 0).into(),
        Vote::Count => count,
    })
}

fn is_equal(member: &Member<'_>, other: &Member<'_>) -> Option<bool> {
    let Operand { width, real, .. } = member.operands()[0];
    member.operand(0).iter().zip(other.operand(0)).try_fold(true, |so_far, (&left, &right)| {
        let equal = match real {
            Some(real) => scalar::fcmp(FloatPredicate::Oeq, Flags::empty(), real, left, right),
            None => scalar::icmp(IntPredicate::Eq, Flags::empty(), width, left, right),
        };
        equal.is_defined().then_some(so_far && equal.bits != 0)
    })
}

fn comparison(member: &Member<'_>) -> Option<bool> {
    use IntPredicate::*;
    // LLVM numbers these from 32.
    let predicate = [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle].get(member.number(2)?.checked_sub(32)? as usize)?;
    let (left, right) = (member.operand(0)[0], member.operand(1)[0]);
    let holds = scalar::icmp(*predicate, Flags::empty(), member.operands()[0].width, left, right);
    holds.is_defined().then_some(holds.bits != 0)
}

fn inspect(member: &Member<'_>, inspection: Inspection, size: u64) -> Option<u128> {
    let ballot = member.ballot()?;
    let below = |lane: u64| ballot & 1_u128.unbounded_shl(lane as u32).wrapping_sub(1);
    let bit = |lane: u64| (lane < size).then(|| ballot.unbounded_shr(lane as u32) & 1);
    match inspection {
        Inspection::OwnBit => bit(member.lane),
        Inspection::Bit => bit(member.number(1)?),
        Inspection::Count(Extent::InclusiveScan) => Some(below(member.lane + 1).count_ones().into()),
        Inspection::Count(Extent::ExclusiveScan) => Some(below(member.lane).count_ones().into()),
        Inspection::Count(_) => Some(below(size).count_ones().into()),
        Inspection::Lowest => (below(size) != 0).then(|| ballot.trailing_zeros().into()),
        Inspection::Highest => below(size).checked_ilog2().map(u128::from),
    }
}

fn broadcast(members: &[Member<'_>], member: &Member<'_>, shape: [u64; 3]) -> Value {
    let ids: Value = (1..=3).flat_map(|position| member.operand(position)).copied().collect();
    let lane = ids
        .iter()
        .zip(shape)
        .rev()
        .try_fold(0, |lane, (id, size)| (id.is_defined() && id.bits < size).then(|| lane * size + id.bits));
    lane.and_then(|lane| find(members, lane)).map(|source| source.operand(0).into()).unwrap_or_default()
}

fn combine(members: &[Member<'_>], combiner: Combiner, extent: Extent) -> Result<Vec<Value>> {
    let operand = members[0].operands()[0];
    let cluster = match extent {
        Extent::Clustered => members[0].number(1).filter(|size| size.is_power_of_two()),
        _ => Some(u64::MAX),
    };
    let cluster = cluster.ok_or(Fault::Undefined("the size of a cluster is not a power of two"))?;
    let mut answers = Vec::with_capacity(members.len());
    for cluster in members.chunk_by(|left, right| left.lane / cluster == right.lane / cluster) {
        let (start, mut total) = (answers.len(), Value::from_elem(identity(combiner, operand), operand.lanes as usize));
        for member in cluster {
            if extent == Extent::ExclusiveScan {
                answers.push(total.clone());
            }
            let is_first = member.lane == cluster[0].lane;
            for (so_far, &next) in total.iter_mut().zip(member.operand(0)) {
                // Adding the identity would turn a lone -0 into +0.
                *so_far =
                    if is_first && operand.real.is_some() { next } else { apply(combiner, operand, *so_far, next)? };
            }
            if extent == Extent::InclusiveScan {
                answers.push(total.clone());
            }
        }
        answers.resize(start + cluster.len(), total);
    }
    Ok(answers)
}

fn identity(combiner: Combiner, Operand { width, real, .. }: Operand) -> Lane {
    let (float, integer) = match combiner {
        Combiner::Add | Combiner::Or | Combiner::Xor | Combiner::LogicalOr | Combiner::LogicalXor => (0.0, 0),
        Combiner::Mul | Combiner::LogicalAnd => (1.0, 1),
        Combiner::SignedMin => (f64::INFINITY, mask(width) >> 1),
        Combiner::SignedMax => (f64::NEG_INFINITY, 1 << (width - 1)),
        Combiner::UnsignedMin | Combiner::And => (f64::INFINITY, mask(width)),
        Combiner::UnsignedMax => (f64::NEG_INFINITY, 0),
    };
    Lane::of(real.map_or(integer, |real| real.encode(float)))
}

fn apply(combiner: Combiner, Operand { width, real, .. }: Operand, left: Lane, right: Lane) -> Result<Lane> {
    let none = Flags::empty();
    let int = |op, right| scalar::int(op, none, width, left, right);
    let truth = || scalar::icmp(IntPredicate::Ne, none, width, right, Lane::of(0));
    let choose = |integers, floats| match real {
        // A NaN loses to any number.
        Some(real) if real.decode(left.bits).is_nan() => right,
        Some(real) => scalar::select(scalar::fcmp(floats, none, real, right, left), right, left),
        None => scalar::select(scalar::icmp(integers, none, width, right, left), right, left),
    };
    Ok(match (combiner, real) {
        (Combiner::Add, Some(real)) => scalar::float(BinaryOp::FAdd, none, real, left, right),
        (Combiner::Mul, Some(real)) => scalar::float(BinaryOp::FMul, none, real, left, right),
        (Combiner::Add, None) => int(BinaryOp::Add, right)?,
        (Combiner::Mul, None) => int(BinaryOp::Mul, right)?,
        (Combiner::SignedMin, _) => choose(IntPredicate::Slt, FloatPredicate::Olt),
        (Combiner::SignedMax, _) => choose(IntPredicate::Sgt, FloatPredicate::Ogt),
        (Combiner::UnsignedMin, _) => choose(IntPredicate::Ult, FloatPredicate::Olt),
        (Combiner::UnsignedMax, _) => choose(IntPredicate::Ugt, FloatPredicate::Ogt),
        (Combiner::And, _) => int(BinaryOp::And, right)?,
        (Combiner::Or, _) => int(BinaryOp::Or, right)?,
        (Combiner::Xor, _) => int(BinaryOp::Xor, right)?,
        (Combiner::LogicalAnd, _) => int(BinaryOp::And, truth())?,
        (Combiner::LogicalOr, _) => int(BinaryOp::Or, truth())?,
        (Combiner::LogicalXor, _) => int(BinaryOp::Xor, truth())?,
    })
}
