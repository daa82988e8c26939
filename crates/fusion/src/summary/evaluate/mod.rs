//! The values of one kernel under one launch's numbers, worked out on demand.
//!
//! The expression for an integer is congruent to it modulo its width, and is wrapped only where its sign or size
//! matters. That for a pointer is its distance in bytes from its origin. What cannot be expressed becomes a new
//! variable, so every formula is exact for some values of those: none needs to be called an approximation.
//!
//! For `if (i < n) t[i + 1] = a[i]` with `i = get_global_id(0)`, groups of 64 and `n = 4000`, the store is at
//! `4*local.x + 256*group.x + 4` where `local.x + 64*group.x < 4000`, and `n` has been consulted.

mod conditions;
mod integers;
mod loops;
mod pointers;

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use sinter_affine::{AffineExpr, IntegerSet, Interval, Solver, Var};
use sinter_gpu::{NdRange, Signedness};
use sinter_ir::{Block, Body, Inst, Module, Type, Value};

pub(super) use self::loops::LoopFacts;
use super::Known;
use crate::ids::{InputSet, LoopId};
use crate::kernel::{Kernel, Origin};
use crate::space::{Grid, Point, Role, Space};

/// Deeper expressions count as unknown, which bounds the recursion.
const DEEPEST: usize = 96;
/// So do larger ones, which bounds the cost of each step.
const HEAVIEST: usize = 96;
/// Numbers stay below this, so that adding two, or scaling one by a size, cannot overflow.
const MAX_MAGNITUDE: u128 = 1 << 84;
/// How often each instruction may be looked at, on average. Guesses about loops are taken back and made again.
const FUEL_PER_INSTRUCTION: u64 = 64;

/// Which number within a value is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Whole,
    Lane(u64),
    /// A pointer's distance from this origin.
    From(Origin),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Truth(Value),
    Path(Block),
    Entry(LoopId),
}

/// A result, with the inputs whose values it rests on.
#[derive(Debug, Clone)]
struct Consulted<T> {
    result: T,
    inputs: InputSet,
}

/// Answers in the order in which they were found, so that those that rest on a guess can be taken back.
type Memo<K, T> = IndexMap<K, Consulted<T>, FxBuildHasher>;

pub(super) struct Evaluator<'a> {
    module: &'a Module,
    kernel: &'a Kernel,
    body: &'a Body,
    solver: &'a Solver,
    known: &'a [Known],
    range: NdRange,
    grid: Grid,
    item: Point,
    /// `None` for a pointer that cannot come from the origin that was asked about.
    numbers: Memo<(Value, Part), Option<AffineExpr>>,
    sets: Memo<Question, IntegerSet>,
    loops: Memo<LoopId, Rc<LoopFacts>>,
    /// For each variable of [`Role::Data`], the value that it is, read as unsigned, if there is one.
    pub(super) data: Vec<Option<Value>>,
    /// The inputs that have been consulted since this was last cleared.
    pub(super) consulted: InputSet,
    depth: usize,
    fuel: u64,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(
        module: &'a Module,
        kernel: &'a Kernel,
        solver: &'a Solver,
        range: NdRange,
        grid: Grid,
        known: &'a [Known],
    ) -> Self {
        Self {
            module,
            kernel,
            body: &kernel.body,
            solver,
            known,
            range,
            grid,
            item: Space::own(grid).identity(),
            numbers: Memo::default(),
            sets: Memo::default(),
            loops: Memo::default(),
            data: Vec::new(),
            consulted: InputSet::default(),
            depth: 0,
            fuel: kernel.instructions * FUEL_PER_INSTRUCTION,
        }
    }

    /// Runs `work`, and returns what it consulted instead of noting that.
    pub(super) fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, InputSet) {
        let outer = std::mem::take(&mut self.consulted);
        let result = work(self);
        (result, std::mem::replace(&mut self.consulted, outer))
    }

    /// Runs `work` one level deeper, unless a limit has been reached.
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<Consulted<T>> {
        if self.depth == DEEPEST || self.fuel == 0 {
            return None;
        }
        (self.depth, self.fuel) = (self.depth + 1, self.fuel - 1);
        let (result, inputs) = self.apart(work);
        self.depth -= 1;
        Some(Consulted { result: result?, inputs })
    }

    fn consult<T>(&mut self, known: Consulted<T>) -> T {
        self.consulted |= known.inputs;
        known.result
    }

    fn fresh(&mut self, extent: i128, value: Option<Value>) -> Var {
        self.data.push(value);
        Role::Data.var(self.data.len() - 1, extent)
    }

    /// A number of which only the bounds are known.
    fn somewhere_in(&mut self, bounds: Interval) -> Option<AffineExpr> {
        (bounds.count() <= 1 << 64).then(|| AffineExpr::from(self.fresh(bounds.count(), None)) + bounds.least)
    }

    /// The width of an integer or its lanes that expressions can stand for, or that of a pointer's offset.
    fn width(&self, value: Value) -> Option<u32> {
        let ty = self.module.scalar_type(self.module.type_of(self.body, value));
        let of_pointer = || Some(self.module.data_layout().index_bits(self.module.address_space(ty)?));
        self.module.int_width(ty).or_else(of_pointer).filter(|&width| width <= 64)
    }

    /// The expression for a part of `value` where it is defined.
    fn defined(&mut self, value: Value, part: Part) -> Option<AffineExpr> {
        if let Some(known) = self.numbers.get(&(value, part)).cloned() {
            return self.consult(known);
        }
        let width = self.width(value)?;
        let is_manageable = |expr: &AffineExpr| expr.weight() <= HEAVIEST && expr.bounds().magnitude() < MAX_MAGNITUDE;
        let found = self.deeper(|this| {
            let found = match part {
                Part::From(origin) => this.distance(value, origin)?,
                _ => Some(this.integer(value, part)?),
            };
            found.as_ref().is_none_or(is_manageable).then_some(found)
        });
        let found = found.unwrap_or_else(|| {
            let var = self.fresh(1 << width, (part == Part::Whole).then_some(value));
            Consulted { result: Some(var.into()), inputs: InputSet::default() }
        });
        self.numbers.insert((value, part), found.clone());
        self.consult(found)
    }

    /// The expression for a part of `value` as the block `at` sees it.
    pub(super) fn expr(&mut self, value: Value, part: Part, at: Block) -> Option<AffineExpr> {
        let mut expr = self.defined(value, part)?;
        for id in self.loops_left(value, at) {
            if expr.mentions(&mut |var| LoopFacts::is_counter_of(var, id)) {
                expr = expr.substitute(&self.loop_facts(id).at_exit());
            }
        }
        Some(expr)
    }

    /// The loops that hold the definition of `value` but not `at`, from the inside out.
    fn loops_left(&self, value: Value, at: Block) -> impl Iterator<Item = LoopId> + use<'a> {
        let flow = &self.kernel.flow;
        let around = value.as_inst().map(|inst| flow.loops_around(self.body.block_of(inst)));
        around.into_iter().flatten().take_while(move |&id| !flow.contains(id, at))
    }

    /// The value of an integer, or the distance of a pointer.
    pub(super) fn number(&mut self, value: Value, part: Part, at: Block, signedness: Signedness) -> Option<AffineExpr> {
        Some(wrapped(self.expr(value, part, at)?, self.width(value)?, signedness))
    }

    /// The value of a phi that is no loop's, or the one with which a loop's phi starts.
    /// Returns `Some(None)` for a pointer that cannot come from the origin on any of these edges.
    fn merge(&mut self, phi: Inst, part: Part, edges: &[Block], level: Option<LoopId>) -> Option<Option<AffineExpr>> {
        let block = self.body.block_of(phi);
        let mut options: Vec<(Block, AffineExpr)> = Vec::new();
        for &from in edges.iter().filter(|&&from| self.kernel.flow.cfg.is_reachable(from)) {
            let value = self.body.incoming(phi, from)?;
            options.extend(self.expr(value, part, block).map(|expr| (from, expr)));
        }
        let Some((_, mut merged)) = options.pop() else { return Some(None) };
        if options.iter().all(|option| option.1 == merged) {
            return Some(Some(merged));
        }
        // What holds on every edge tells nothing about which was taken.
        let shared = match self.kernel.flow.dominators.idom(block) {
            Some(above) if self.kernel.flow.loop_of(above) == level => self.path(above),
            _ => IntegerSet::UNIVERSE,
        };
        for (from, expr) in options {
            merged = AffineExpr::select(&self.edge(from, block, level).without(&shared), &expr, &merged);
        }
        Some(Some(merged))
    }

    fn phi(&mut self, phi: Inst, part: Part) -> Option<Option<AffineExpr>> {
        let (flow, block) = (&self.kernel.flow, self.body.block_of(phi));
        let Some(id) = flow.loop_at(block) else {
            return self.merge(phi, part, flow.cfg.predecessors(block), flow.loop_of(block));
        };
        let facts = self.loop_facts(id);
        if facts.counter.extent() == 1 && facts.is_settled {
            return self.merge(phi, part, &flow[id].entries, flow[id].parent);
        }
        let induction = facts.inductions.iter().find(|induction| induction.phi == phi && induction.part == part)?;
        self.consulted |= induction.inputs;
        Some(Some(induction.value.clone()))
    }

    fn select(&mut self, inst: Inst, part: Part) -> Option<Option<AffineExpr>> {
        let (&[condition, yes, no], at) = (self.body.operands(inst), self.body.block_of(inst)) else { return None };
        if self.module.type_of(self.body, condition) != Type::I1 {
            return None;
        }
        Some(match (self.expr(yes, part, at), self.expr(no, part, at)) {
            (Some(yes), Some(no)) if yes != no => Some(AffineExpr::select(&self.truth(condition, at), &yes, &no)),
            (yes, no) => yes.or(no),
        })
    }
}

/// The value of an integer of `width` bits that is congruent to `expr`. A guess about a loop is taken not to wrap.
fn wrapped(expr: AffineExpr, width: u32, signedness: Signedness) -> AffineExpr {
    let least = if signedness == Signedness::Signed { -(1 << (width - 1)) } else { 0 };
    let fits = Interval::new(least, least + (1 << width) - 1).contains(expr.bounds());
    if fits || expr.mentions(&mut Role::Probe.test()) { expr } else { (expr - least).modulo(1 << width) + least }
}

/// `expr` times `factor`, unless that is too large to work with.
fn scaled(expr: &AffineExpr, factor: i128) -> Option<AffineExpr> {
    let size = expr.bounds().magnitude().checked_mul(factor.unsigned_abs())?;
    (size < MAX_MAGNITUDE).then(|| expr * factor)
}
