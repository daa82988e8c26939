//! Following lanes and members through the instructions that move them about.

use sinter_ir::{Inst, Op, Value};

use crate::analysis::View;

/// How many insertions and shuffles are looked through.
const STEP_LIMIT: usize = 64;

pub(super) fn simplify(view: View<'_>, inst: Inst) -> Option<Value> {
    let View { module, body } = view;
    match (body[inst].op, body.operands(inst)) {
        (Op::ExtractValue(path), &[aggregate]) => member(view, aggregate, module.indices(path)),
        (Op::InsertValue(path), &[aggregate, member]) => {
            (view.definition(member)? == (Op::ExtractValue(path), &[aggregate][..])).then_some(aggregate)
        }
        (Op::ExtractElement, &[vector, index]) => {
            let (source, lane) = trace_lane(view, vector, module.as_u64(index)?).last()?;
            match lane {
                Some(lane) => module.const_member(source.as_const()?, lane).map(Value::from),
                None => Some(source),
            }
        }
        (Op::InsertElement, &[vector, lane, index]) => {
            (view.definition(lane)? == (Op::ExtractElement, &[vector, index][..])).then_some(vector)
        }
        (Op::ShuffleVector, _) => unshuffled(view, inst),
        _ => None,
    }
}

fn member(view: View<'_>, mut aggregate: Value, mut path: &[u32]) -> Option<Value> {
    for _ in 0..STEP_LIMIT {
        if path.is_empty() {
            return Some(aggregate);
        }
        if let Some(constant) = aggregate.as_const() {
            (aggregate, path) = (view.module.const_member(constant, path[0].into())?.into(), &path[1..]);
            continue;
        }
        let (Op::InsertValue(written), &[rest, inserted]) = view.definition(aggregate)? else { return None };
        let written = view.module.indices(written);
        (aggregate, path) = match path.strip_prefix(written) {
            Some(within) => (inserted, within),
            None if written.starts_with(path) => return None,
            None => (rest, path),
        };
    }
    None
}

/// Where a lane of `vector` has been, going back in time: vectors with a position, and perhaps at last a scalar.
pub(in crate::scalar) fn trace_lane(
    view: View<'_>,
    vector: Value,
    lane: u64,
) -> impl Iterator<Item = (Value, Option<u64>)> {
    let module = view.module;
    let earlier = move |&(vector, lane): &(Value, Option<u64>)| match (view.definition(vector)?, lane?) {
        ((Op::InsertElement, &[rest, scalar, index]), lane) => {
            Some(if module.as_u64(index)? == lane { (scalar, None) } else { (rest, Some(lane)) })
        }
        ((Op::ShuffleVector, &[first, second, mask]), lane) => {
            let picked = module.as_u64(module.const_member(mask.as_const()?, lane)?)?;
            let len = module.member_count(view.ty(first))?;
            Some((if picked < len { first } else { second }, Some(picked % len)))
        }
        _ => None,
    };
    std::iter::successors(Some((vector, Some(lane))), earlier).take(STEP_LIMIT)
}

/// The vector that has all the lanes of `shuffle` in the same places.
fn unshuffled(view: View<'_>, shuffle: Inst) -> Option<Value> {
    let (module, ty) = (view.module, view.ty(shuffle));
    let mask = view.body.operand(shuffle, 2).as_const()?;
    // Before LLVM 17 a lane that the mask leaves open is `undef`, for which a lane that may be poison cannot stand.
    let is_open = |lane| {
        module.dialect.version >= 17
            && module.const_member(mask, lane).is_some_and(|pick| view.is_undefined(pick.into()))
    };
    let mut lanes = (0..module.member_count(ty)?).filter(|&lane| !is_open(lane));
    let first = lanes.next()?;
    let history = |lane| trace_lane(view, shuffle.into(), lane).skip(1).take(3);
    let (source, _) = history(first).find(|&(source, lane)| lane == Some(first) && view.ty(source) == ty)?;
    lanes.all(|lane| history(lane).any(|place| place == (source, Some(lane)))).then_some(source)
}
