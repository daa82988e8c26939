//! Everything agrees with trying each point of a small space, on formulas that are evaluated without this crate.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use sinter_affine::{AffineExpr, IntegerSet, Solver, Var};

const EXTENTS: [i128; 3] = [4, 6, 13];

type Point = [i128; 3];

#[derive(Debug, Clone)]
enum Number {
    Linear([i128; 3], i128),
    Sum(Box<Number>, i128, Box<Number>),
    Div(Box<Number>, i128),
    Mod(Box<Number>, i128),
    /// The two digits of a number, put together with the right scale or a wrong one.
    Digits(Box<Number>, i128, i128),
    Min(Box<Number>, Box<Number>),
    Max(Box<Number>, Box<Number>),
    IfLess(Box<[Number; 4]>),
}

impl Number {
    fn at(&self, point: Point) -> i128 {
        match self {
            Self::Linear(factors, constant) => constant + (0..3).map(|axis| factors[axis] * point[axis]).sum::<i128>(),
            Self::Sum(left, factor, right) => left.at(point) + factor * right.at(point),
            Self::Div(number, divisor) => number.at(point).div_euclid(*divisor),
            Self::Mod(number, divisor) => number.at(point).rem_euclid(*divisor),
            Self::Digits(number, base, scale) => {
                number.at(point).rem_euclid(*base) + scale * number.at(point).div_euclid(*base).rem_euclid(3)
            }
            Self::Min(left, right) => left.at(point).min(right.at(point)),
            Self::Max(left, right) => left.at(point).max(right.at(point)),
            Self::IfLess(parts) => parts[if parts[0].at(point) < parts[1].at(point) { 2 } else { 3 }].at(point),
        }
    }

    fn expr(&self) -> AffineExpr {
        match self {
            Self::Linear(factors, constant) => {
                let term = |axis: usize| AffineExpr::from(Var::new(axis as u32, EXTENTS[axis])) * factors[axis];
                (0..3).map(term).sum::<AffineExpr>() + *constant
            }
            Self::Sum(left, factor, right) => left.expr() + right.expr() * *factor,
            Self::Div(number, divisor) => number.expr().floor_div(*divisor),
            Self::Mod(number, divisor) => number.expr().modulo(*divisor),
            Self::Digits(number, base, scale) => {
                number.expr().modulo(*base) + number.expr().floor_div(*base).modulo(3) * *scale
            }
            Self::Min(left, right) => left.expr().minimum(&right.expr()),
            Self::Max(left, right) => left.expr().maximum(&right.expr()),
            Self::IfLess(parts) => {
                let [left, right, within, outside] = parts.each_ref().map(Self::expr);
                AffineExpr::select(&IntegerSet::less(&left, &right), &within, &outside)
            }
        }
    }
}

#[derive(Debug, Clone)]
enum Condition {
    AtMost(Number, Number),
    Equal(Number, Number),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    fn at(&self, point: Point) -> bool {
        match self {
            Self::AtMost(left, right) => left.at(point) <= right.at(point),
            Self::Equal(left, right) => left.at(point) == right.at(point),
            Self::Not(inner) => !inner.at(point),
            Self::All(parts) => parts.iter().all(|part| part.at(point)),
            Self::Any(parts) => parts.iter().any(|part| part.at(point)),
        }
    }

    fn set(&self) -> IntegerSet {
        match self {
            Self::AtMost(left, right) => IntegerSet::at_most(&left.expr(), &right.expr()),
            Self::Equal(left, right) => IntegerSet::equal(&left.expr(), &right.expr()),
            Self::Not(inner) => !inner.set(),
            Self::All(parts) => IntegerSet::all(parts.iter().map(Self::set)),
            Self::Any(parts) => IntegerSet::any(parts.iter().map(Self::set)),
        }
    }
}

fn numbers(depth: u32) -> BoxedStrategy<Number> {
    let factor = || prop::sample::select(vec![0, 0, 0, 1, 1, -1, 2, 3, -3, 4, 5, 8, 24]);
    let divisor = || prop::sample::select(vec![1, 2, 3, 4, 6, 7, 8, 12]);
    let linear = ([factor(), factor(), factor()], -9_i128..10).prop_map(|(factors, at)| Number::Linear(factors, at));
    let nested = linear.prop_recursive(depth, 8, 2, move |inner| {
        let boxed = || inner.clone().prop_map(Box::new);
        prop_oneof![
            (boxed(), factor(), boxed()).prop_map(|(left, factor, right)| Number::Sum(left, factor, right)),
            (boxed(), divisor()).prop_map(|(number, divisor)| Number::Div(number, divisor)),
            (boxed(), divisor()).prop_map(|(number, divisor)| Number::Mod(number, divisor)),
            (boxed(), divisor(), 0_i128..2).prop_map(|(number, base, slip)| Number::Digits(number, base, base + slip)),
            (boxed(), boxed()).prop_map(|(left, right)| Number::Min(left, right)),
            (boxed(), boxed()).prop_map(|(left, right)| Number::Max(left, right)),
            prop::array::uniform4(inner.clone()).prop_map(|parts| Number::IfLess(Box::new(parts))),
        ]
    });
    nested.boxed()
}

fn conditions() -> impl Strategy<Value = Condition> {
    let pairs = (numbers(2), numbers(1));
    let comparisons = prop_oneof![
        2 => pairs.clone().prop_map(|(left, right)| Condition::AtMost(left, right)),
        1 => pairs.prop_map(|(left, right)| Condition::Equal(left, right)),
    ];
    comparisons.prop_recursive(2, 6, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(|inner| Condition::Not(Box::new(inner))),
            prop::collection::vec(inner.clone(), 2..4).prop_map(Condition::All),
            prop::collection::vec(inner, 2..3).prop_map(Condition::Any),
        ]
    })
}

fn points() -> impl Iterator<Item = Point> {
    (0..EXTENTS.iter().product()).map(|number: i128| [number % 4, number / 4 % 6, number / 24])
}

fn at(point: Point) -> impl Fn(Var) -> i128 {
    move |var| point[var.id() as usize]
}

fn check<S: Strategy>(strategy: S, property: impl Fn(S::Value)) {
    let config = Config { cases: 600, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&strategy, |value| {
        property(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn a_simplified_expression_has_the_same_values_and_true_bounds() {
    check(numbers(4), |number| {
        let (expr, bounds) = (number.expr(), number.expr().bounds());
        for point in points() {
            assert_eq!(expr.evaluate(&at(point)), number.at(point), "{expr} at {point:?}");
            assert!((bounds.least..=bounds.most).contains(&number.at(point)), "{expr} within {bounds:?}");
        }
    });
}

#[test]
fn substituting_is_composing() {
    check((numbers(3), numbers(1)), |(outer, inner)| {
        let replacement = inner.expr().modulo(EXTENTS[2]);
        let composed = outer.expr().substitute(&|var| (var.id() == 2).then(|| replacement.clone()));
        for point @ [x, y, _] in points() {
            assert_eq!(composed.evaluate(&at(point)), outer.at([x, y, inner.at(point).rem_euclid(EXTENTS[2])]));
        }
    });
}

#[test]
fn a_set_is_empty_exactly_if_no_point_is_in_it() {
    let (empty, undecided) = (Cell::new(0), Cell::new(0));
    check(prop::collection::vec(conditions(), 1..4).prop_map(Condition::All), |condition| {
        let (set, solver) = (condition.set(), Solver::default());
        assert!(points().all(|point| set.contains(&at(point)) == condition.at(point)), "{set}");
        let (expected, found) = (!points().any(|point| condition.at(point)), solver.is_empty(&set));
        assert!(found == expected || (!found && solver.exhausted() == 1), "{set}");
        empty.set(empty.get() + u32::from(found));
        undecided.set(undecided.get() + solver.exhausted());
    });
    assert!((100..500).contains(&empty.get()) && undecided.get() < 12, "{empty:?} empty, {undecided:?} undecided");
}

#[test]
fn a_gist_is_the_same_within_its_context() {
    check((numbers(2), conditions(), numbers(1)), |(number, condition, limit)| {
        let (context, solver) = (IntegerSet::in_range(&limit.expr(), 7), Solver::default());
        let (expr, set) = (number.expr().gist(&context, &solver), condition.set().gist(&context, &solver));
        for point in points().filter(|&point| (0..7).contains(&limit.at(point))) {
            assert_eq!((expr.evaluate(&at(point)), set.contains(&at(point))), (number.at(point), condition.at(point)));
        }
    });
}

#[test]
fn bounds_within_a_context_hold_there() {
    check((numbers(2), numbers(1), conditions()), |(number, limit, condition)| {
        let context = IntegerSet::in_range(&limit.expr(), 7) & condition.set();
        let bounds = number.expr().bounds_within(&context);
        for point in points().filter(|&point| context.contains(&at(point))) {
            assert!((bounds.least..=bounds.most).contains(&number.at(point)), "{} within {context}", number.expr());
        }
    });
    let (lane, round) = (AffineExpr::from(Var::new(0, 8)), AffineExpr::from(Var::new(1, 2)));
    assert_eq!(round.bounds_within(&IntegerSet::in_range(&(&lane + &round * 8), 8)).most, 0);
    let next = AffineExpr::select(&IntegerSet::in_range(&lane, 7), &(&lane + 1), &lane);
    assert_eq!(next.bounds_within(&IntegerSet::UNIVERSE).most, 7);
}

#[test]
fn digits_go_back_together_and_print() {
    let index = AffineExpr::from(Var::new(0, 1000));
    let digits = index.delinearize(&[4, 5, 50]);
    assert_eq!(digits.iter().map(ToString::to_string).collect::<Vec<_>>(), ["(v0 % 4)", "((v0 / 4) % 5)", "(v0 / 20)"]);
    assert_eq!(AffineExpr::linearize(digits.into_iter().zip([4, 5, 50])), index);
    assert_eq!(IntegerSet::in_range(&(index * 2 - 6), 100).to_string(), "v0 >= 3 && v0 < 53");
}

/// The bytes of two guarded accesses to rows of `pitch` bytes, by lanes in groups of 2 and of 3.
#[test]
fn the_digits_of_guarded_addresses_are_read_rightly() {
    const EXTENTS: [i128; 6] = [2, 4, 3, 3, 3, 3];
    let var = |id: usize| AffineExpr::from(Var::new(id as u32, EXTENTS[id]));
    let (found, empty) = (Cell::new(0), Cell::new(0));
    let sides = || (1_i128..4, 1_i128..10);
    check((sides(), sides(), 4_i128..20, -20_i128..20, 1_i128..4), |(first, second, pitch, shift, size)| {
        let (left, right) = (var(0) + var(1) * 2, var(3) + var(4) * 3);
        let distance = &left * first.0 - &right * second.0 + (var(2) - var(5)) * pitch + shift;
        let guards = IntegerSet::in_range(&left, first.1) & IntegerSet::in_range(&right, second.1);
        let (set, solver) = (guards & IntegerSet::in_range(&distance, size), Solver::default());
        let exprs: Vec<AffineExpr> =
            (-2..=2).flat_map(|step| [var(2) - var(5) + step, &left - &right + step]).collect();
        let zeros = solver.plainly_zero(&set, &exprs);

        let mut is_empty = true;
        for number in 0..EXTENTS.iter().product() {
            let point = |var: Var| number / EXTENTS[..var.id() as usize].iter().product::<i128>() % var.extent();
            if set.contains(&point) {
                is_empty = false;
                assert!(exprs.iter().zip(&zeros).all(|(expr, &zero)| !zero || expr.evaluate(&point) == 0), "{set}");
            }
        }
        assert_eq!(solver.is_empty(&set), is_empty, "{set}");
        found.set(found.get() + u32::from(!is_empty && zeros.contains(&true)));
        empty.set(empty.get() + u32::from(is_empty));
    });
    assert!(found.get() > 100 && empty.get() > 20, "{found:?} with a digit, {empty:?} empty");
}
