//! Loops as counters: guess the steps and the number of trips, then prove the guess by induction.
//!
//! Take `for (i = x; i < 1000; i += 256)` with `x < 256`. With `i` left open, the next value is `i + 256` and the loop
//! goes on while `i + 256 < 1000`, so the guess is `i = x + 256*k` with `k < 4`. The loop is then evaluated again under
//! that guess, this time with wrap-around. The next value is the guess at `k + 1`, and at `k = 3` the loop cannot go
//! on, so the guess holds. Iteration `k` is reached where `x + 256*k < 1000`.

use std::rc::Rc;

use sinter_affine::{AffineExpr, Formula, IntegerSet, Var};
use sinter_ir::{BinaryOp, CastOp, Handle, Inst, Op, Value};

use super::{Consulted, Evaluator, Part};
use crate::ids::{InputSet, LoopId};
use crate::kernel::Origin;
use crate::space::Role;

/// The extent of the counter of a loop whose end is not known. It stands for the true count modulo this.
const UNBOUNDED: i128 = 1 << 64;
/// No guess is larger.
const MOST_TRIPS: i128 = 1 << 40;
const LARGEST_STEP: u128 = 1 << 40;

/// A phi of a loop's header that changes by the same step in each iteration.
#[derive(Debug, Clone)]
pub(crate) struct Induction {
    pub(crate) phi: Inst,
    pub(crate) step: i128,
    pub(super) part: Part,
    start: AffineExpr,
    pub(super) value: AffineExpr,
    pub(crate) inputs: InputSet,
}

#[derive(Debug, Clone)]
pub(crate) struct LoopFacts {
    /// The number of the iteration, from 0.
    pub(crate) counter: Var,
    pub(crate) inductions: Vec<Induction>,
    /// The iterations that are reached, once the loop is entered.
    pub(crate) reached: IntegerSet,
    /// The number of the last iteration.
    last: AffineExpr,
    /// Whether all this has been proved, and is no longer a guess.
    pub(super) is_settled: bool,
}

impl LoopFacts {
    pub(crate) fn is_bounded(&self) -> bool {
        self.counter.extent() < UNBOUNDED
    }

    pub(crate) fn is_counter_of(var: Var, id: LoopId) -> bool {
        Role::of(var) == Role::Counter && Role::index(var) == id.index()
    }

    /// The substitution that gives the values of the last iteration.
    pub(super) fn at_exit(self: Rc<Self>) -> impl Fn(Var) -> Option<AffineExpr> {
        move |var| (var == self.counter).then(|| self.last.clone())
    }
}

fn at(counter: Var, value: AffineExpr) -> impl Fn(Var) -> Option<AffineExpr> {
    move |var| (var == counter).then(|| value.clone())
}

impl Evaluator<'_> {
    pub(in crate::summary) fn loop_facts(&mut self, id: LoopId) -> Rc<LoopFacts> {
        if let Some(known) = self.loops.get(&id).cloned() {
            return self.consult(known);
        }
        let found = self.deeper(|this| Some(this.analyse_loop(id))).unwrap_or_else(|| {
            let (last, reached) = (self.fresh(UNBOUNDED, None).into(), self.unknown_set(None));
            let counter = Role::Counter.var(id.index(), UNBOUNDED);
            let facts = LoopFacts { counter, inductions: Vec::new(), reached, last, is_settled: true };
            Consulted { result: facts, inputs: InputSet::default() }
        });
        let found = Consulted { result: Rc::new(found.result), inputs: found.inputs };
        self.loops.insert(id, found.clone());
        self.consult(found)
    }

    /// The facts of a loop, if they have been asked for.
    pub(in crate::summary) fn known_loop(&self, id: LoopId) -> Option<&LoopFacts> {
        self.loops.get(&id).map(|known| &*known.result)
    }

    /// Runs `work` with the loop taken to be as said, and then forgets all that it found.
    fn supposing<T>(
        &mut self,
        id: LoopId,
        counter: Var,
        inductions: &[Induction],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let marks = (self.numbers.len(), self.sets.len(), self.loops.len());
        let last = self.fresh(counter.extent(), None).into();
        let facts = LoopFacts {
            counter,
            inductions: inductions.to_vec(),
            reached: IntegerSet::UNIVERSE,
            last,
            is_settled: false,
        };
        self.loops.insert(id, Consulted { result: Rc::new(facts), inputs: InputSet::default() });
        let result = work(self);
        self.numbers.truncate(marks.0);
        self.sets.truncate(marks.1);
        self.loops.truncate(marks.2);
        result
    }

    fn goes_on(&mut self, id: LoopId) -> IntegerSet {
        let found = &self.kernel.flow[id];
        self.any_edge(&found.latches, found.header, Some(id))
    }

    fn next_value(&mut self, id: LoopId, induction: &Induction) -> Option<AffineExpr> {
        self.merge(induction.phi, induction.part, &self.kernel.flow[id].latches, Some(id))?
    }

    fn analyse_loop(&mut self, id: LoopId) -> LoopFacts {
        let entered = self.entered(id);
        let candidates = self.candidates(id);
        let ((mut inductions, mut trips), _) = self.apart(|this| this.guess(id, candidates, &entered));
        // Each round that fails drops the bound or an induction, and the last has nothing left to fail.
        loop {
            let counter = Role::Counter.var(id.index(), trips);
            for induction in &mut inductions {
                induction.value = &induction.start + AffineExpr::from(counter) * induction.step;
            }
            let (goes_on, holding) = self.supposing(id, counter, &inductions, |this| {
                let goes_on = this.goes_on(id);
                let context = &entered & &goes_on;
                let holding: Vec<_> =
                    inductions.iter().filter_map(|induction| this.verified(id, induction, &context)).collect();
                (goes_on, holding)
            });
            let overruns = &entered & &goes_on.substitute(&at(counter, AffineExpr::constant(trips - 1)));
            if holding.len() < inductions.len() {
                inductions = holding;
            } else if trips < UNBOUNDED && !self.solver.is_empty(&overruns) {
                trips = UNBOUNDED;
            } else {
                return self.settle(counter, holding, &goes_on, &entered);
            }
        }
    }

    /// The phis that may be inductions, each as a new variable.
    fn candidates(&mut self, id: LoopId) -> Vec<Induction> {
        let found = &self.kernel.flow[id];
        let mut candidates = Vec::new();
        for phi in self.body.phis(found.header) {
            let part =
                match (self.module.int_width(self.body[phi].ty), &self.origins(phi.into()).collect::<Vec<_>>()[..]) {
                    (Some(2..=64), _) => Part::Whole,
                    (None, &[origin @ (Origin::Input(_) | Origin::Variable(_))]) => Part::From(origin),
                    _ => continue,
                };
            let steps_along = |&latch| self.body.incoming(phi, latch).is_some_and(|next| self.leads_back(next, phi, 8));
            if found.latches.iter().all(steps_along)
                && let (Some(Some(start)), inputs) =
                    self.apart(|this| this.merge(phi, part, &found.entries, found.parent))
            {
                let value = AffineExpr::from(Role::Probe.var(phi.index(), 4 * MOST_TRIPS)) - 2 * MOST_TRIPS;
                candidates.push(Induction { phi, step: 0, part, start, value, inputs });
            }
        }
        candidates
    }

    /// Whether `value` comes from `phi` by a few operations that might amount to adding a constant.
    fn leads_back(&self, value: Value, phi: Inst, steps: u32) -> bool {
        use BinaryOp::{AShr, Add, And, LShr, Or, Shl, Sub};
        let Some(inst) = value.as_inst().filter(|_| steps > 0) else { return false };
        let operands = match self.body[inst].op {
            _ if inst == phi => return true,
            Op::Binary(Add | Sub | Or) | Op::Select | Op::Phi => self.body.operands(inst),
            Op::Binary(Shl | AShr | LShr | And) | Op::Gep(_) | Op::Freeze => &self.body.operands(inst)[..1],
            Op::Cast(CastOp::Trunc | CastOp::SExt | CastOp::ZExt | CastOp::Bitcast) => self.body.operands(inst),
            _ => &[],
        };
        operands.iter().take(4).any(|&operand| self.leads_back(operand, phi, steps - 1))
    }

    /// The inductions with their likely steps, and the likely number of trips.
    fn guess(&mut self, id: LoopId, mut candidates: Vec<Induction>, entered: &IntegerSet) -> (Vec<Induction>, i128) {
        let counter = Role::Counter.var(id.index(), MOST_TRIPS);
        let goes_on = self.supposing(id, counter, &candidates.clone(), |this| {
            let goes_on = this.goes_on(id);
            candidates.retain_mut(|candidate| {
                let next = this.next_value(id, candidate).map(|next| next.gist(&goes_on, this.solver));
                let step = next.and_then(|next| (next - &candidate.value).as_constant());
                candidate.step = step.unwrap_or(0);
                step.is_some_and(|step| step.unsigned_abs() < LARGEST_STEP)
            });
            goes_on
        });
        let guessed = |var: Var| {
            let candidate = candidates.iter().find(|candidate| candidate.value.coefficient(var) == 1)?;
            Some(&candidate.start + AffineExpr::from(counter) * candidate.step - candidate.value.offset())
        };
        let trips = goes_on.conjuncts().iter().filter_map(|test| most_trips(test, &guessed, counter, entered)).min();
        (candidates, trips.filter(|&trips| trips <= MOST_TRIPS).unwrap_or(UNBOUNDED))
    }

    /// `induction` with what its step rests on, if its next value is its value plus that step.
    fn verified(&mut self, id: LoopId, induction: &Induction, context: &IntegerSet) -> Option<Induction> {
        let (next, mut inputs) = self.apart(|this| this.next_value(id, induction));
        let error = (next? - &induction.value - induction.step).modulo(1 << self.width(induction.phi.into())?);
        inputs |= induction.inputs;
        self.solver.implies(context, &IntegerSet::zero(error)).then(|| Induction { inputs, ..induction.clone() })
    }

    fn settle(
        &mut self,
        counter: Var,
        inductions: Vec<Induction>,
        goes_on: &IntegerSet,
        entered: &IntegerSet,
    ) -> LoopFacts {
        let first = IntegerSet::zero(counter.into());
        // A variable for loaded data stands for another value in each iteration, so tests of such are left out.
        let is_expressed = |test: &&IntegerSet| !test.mentions(&mut Role::Data.test());
        let tests: Vec<IntegerSet> =
            goes_on.conjuncts().iter().filter(is_expressed).map(|test| self.as_bound(test, counter, entered)).collect();
        let is_exact = counter.extent() < UNBOUNDED
            && tests.len() == goes_on.conjuncts().len()
            && tests.iter().all(|test| !test.mentions(&mut |var| var == counter) || falling(test, counter).is_some());

        let went_on = IntegerSet::all(tests.iter().cloned()).substitute(&at(counter, AffineExpr::from(counter) - 1));
        let covers_first = self.solver.implies(entered, &went_on.substitute(&at(counter, AffineExpr::default())));
        let mut reached = if covers_first { went_on } else { first | went_on };
        let last = match &tests[..] {
            _ if counter.extent() == 1 => Some(AffineExpr::default()),
            [test] if is_exact => falling(test, counter)
                .map(|Falling { start, slope }| (start.floor_div(slope) + 1).maximum(&AffineExpr::default())),
            _ => None,
        };
        if !is_exact && counter.extent() > 1 {
            reached = reached & self.unknown_set(None);
        }
        let last = last
            .map(|last| last.gist(entered, self.solver))
            .unwrap_or_else(|| self.fresh(counter.extent(), None).into());
        LoopFacts { counter, inductions, reached, last, is_settled: true }
    }

    /// Turns `n - k != 0` into `n - k > 0`, if the counter is sure to come down on `n` from above.
    fn as_bound(&self, test: &IntegerSet, counter: Var, entered: &IntegerSet) -> IntegerSet {
        let Formula::Any(options) = test.formula() else { return test.clone() };
        let bound = options.iter().find(|option| {
            falling(option, counter).is_some_and(|Falling { start, slope }| {
                let gap = &start + 1;
                *test == !IntegerSet::zero(&gap - AffineExpr::from(counter) * slope)
                    && self
                        .solver
                        .implies(entered, &(IntegerSet::zero(gap.modulo(slope)) & IntegerSet::non_negative(gap)))
            })
        });
        bound.unwrap_or(test).clone()
    }
}

/// The test `start - slope*k >= 0`, which never holds again once it has failed.
struct Falling {
    start: AffineExpr,
    slope: i128,
}

fn falling(test: &IntegerSet, counter: Var) -> Option<Falling> {
    let Formula::NonNegative(slack) = test.formula() else { return None };
    let slope = -slack.coefficient(counter);
    let start = slack + AffineExpr::from(counter) * slope;
    (slope > 0 && !start.mentions(&mut |var| var == counter)).then_some(Falling { start, slope })
}

/// How many iterations there may be if the loop goes on only while `test` holds of the `guessed` values.
fn most_trips(
    test: &IntegerSet,
    guessed: &dyn Fn(Var) -> Option<AffineExpr>,
    counter: Var,
    entered: &IntegerSet,
) -> Option<i128> {
    match test.formula() {
        Formula::Any(options) if options.is_empty() => Some(1),
        Formula::Any(options) => {
            options.iter().filter_map(|option| most_trips(option, guessed, counter, entered)).max()
        }
        Formula::NonNegative(slack) => {
            let slack = slack.substitute(guessed);
            let slope = Some(-slack.coefficient(counter)).filter(|&slope| slope > 0)?;
            let start = slack + AffineExpr::from(counter) * slope;
            Some((start.bounds_within(entered).most.div_euclid(slope) + 2).max(1))
        }
        _ => None,
    }
}
