//! What one condition says about another.

use std::cmp::Ordering;

use sinter_ir::{IntPredicate, Value};

use super::bounds::Bounds;
use super::view::View;

/// How many levels of "and", "or" and "not" are looked through, on both sides together.
const DEPTH_LIMIT: u32 = 4;

type Comparison = (IntPredicate, Value, Value);

/// The value of the condition `asked` wherever the condition `known` has the value `truth`, if that settles it.
pub(crate) fn implied(view: View<'_>, known: Value, truth: bool, asked: Value) -> Option<bool> {
    at_depth(view, known, truth, asked, 0)
}

fn at_depth(view: View<'_>, known: Value, truth: bool, asked: Value, depth: u32) -> Option<bool> {
    if known == asked {
        return Some(truth);
    }
    if let (Some((predicate, left, right)), Some(asked)) = (view.icmp(known), view.icmp(asked)) {
        return by_comparison(view, (if truth { predicate } else { predicate.inverse() }, left, right), asked);
    }
    let deeper = |known, truth, asked| (depth < DEPTH_LIMIT).then(|| at_depth(view, known, truth, asked, depth + 1))?;
    if let Some(inner) = view.negated(known) {
        return deeper(inner, !truth, asked);
    }
    if let Some(inner) = view.negated(asked) {
        return deeper(known, truth, inner).map(|answer| !answer);
    }
    for joint in [true, false] {
        match view.both_sides(asked, joint).map(|sides| sides.map(|side| deeper(known, truth, side))) {
            Some(answers) if answers.contains(&Some(!joint)) => return Some(!joint),
            Some(answers) if answers == [Some(joint); 2] => return Some(joint),
            _ => {}
        }
    }
    view.both_sides(known, truth)?.into_iter().find_map(|side| deeper(side, truth, asked))
}

fn by_comparison(view: View<'_>, known: Comparison, asked: Comparison) -> Option<bool> {
    let both_ways =
        |(predicate, left, right): Comparison| [(predicate, left, right), (predicate.swapped(), right, left)];
    let mut pairs = both_ways(known).into_iter().flat_map(|known| both_ways(asked).map(|asked| (known, asked)));
    let ((given, subject, limit), (wanted, _, other)) =
        pairs.find(|(known, asked)| known.1 == asked.1 && known.1.as_const().is_none())?;
    let is_equality = |predicate| matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
    if limit == other && (given.is_signed() == wanted.is_signed() || is_equality(given) || is_equality(wanted)) {
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
        let mut answers = orders.filter(|&order| given.accepts(order)).map(|order| wanted.accepts(order));
        let first = answers.next()?;
        return answers.all(|answer| answer == first).then_some(first);
    }
    Bounds::of(view, subject)?.given(given, Bounds::of(view, limit)?).compare(wanted, Bounds::of(view, other)?)
}
