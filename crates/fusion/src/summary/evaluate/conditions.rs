//! Where a truth value holds, and where a block runs.

use sinter_affine::{AffineExpr, Formula, IntegerSet};
use sinter_gpu::Signedness::{Signed, Unsigned};
use sinter_ir::{BinaryOp, Block, CastOp, Inst, IntPredicate, Intrinsic, Op, Type, Value};

use super::{Consulted, Evaluator, HEAVIEST, LoopFacts, Part, Question};
use crate::ids::{InputSet, LoopId};
use crate::kernel::Origin;
use crate::space::Role;

impl Evaluator<'_> {
    /// A condition of which nothing is known.
    pub(super) fn unknown_set(&mut self, value: Option<Value>) -> IntegerSet {
        IntegerSet::non_negative(AffineExpr::from(self.fresh(2, value)) - 1)
    }

    fn answer(&mut self, question: Question, work: impl FnOnce(&mut Self) -> Option<IntegerSet>) -> IntegerSet {
        if let Some(known) = self.sets.get(&question).cloned() {
            return self.consult(known);
        }
        let found = self.deeper(|this| work(this).filter(|set| set.weight() <= 2 * HEAVIEST)).unwrap_or_else(|| {
            let value = if let Question::Truth(value) = question { Some(value) } else { None };
            let is_bit = value.is_some_and(|value| self.module.type_of(self.body, value) == Type::I1);
            Consulted { result: self.unknown_set(value.filter(|_| is_bit)), inputs: InputSet::default() }
        });
        self.sets.insert(question, found.clone());
        self.consult(found)
    }

    /// Where `value` is true, as the block `at` sees it.
    pub(in crate::summary) fn truth(&mut self, value: Value, at: Block) -> IntegerSet {
        let mut set = self.answer(Question::Truth(value), |this| this.compute_truth(value));
        for id in self.loops_left(value, at) {
            set = self.leave(set, id);
        }
        set
    }

    /// Whether [`truth`](Self::truth) has been asked about `value`.
    pub(in crate::summary) fn has_truth(&self, value: Value) -> bool {
        self.sets.contains_key(&Question::Truth(value))
    }

    fn leave(&mut self, set: IntegerSet, id: LoopId) -> IntegerSet {
        let is_inside = set.mentions(&mut |var| LoopFacts::is_counter_of(var, id));
        if is_inside { set.substitute(&self.loop_facts(id).at_exit()) } else { set }
    }

    fn compute_truth(&mut self, value: Value) -> Option<IntegerSet> {
        if self.module.type_of(self.body, value) != Type::I1 {
            return None;
        }
        let Some(inst) = value.as_inst() else { return self.lowest_bit(value, self.body.entry()) };
        let at = self.body.block_of(inst);
        Some(match (self.body[inst].op, self.body.operands(inst)) {
            (Op::ICmp(predicate), &[left, right]) => self.comparison(predicate, left, right, at)?,
            (Op::Binary(BinaryOp::And), &[left, right]) => self.truth(left, at) & self.truth(right, at),
            (Op::Binary(BinaryOp::Or), &[left, right]) => self.truth(left, at) | self.truth(right, at),
            (Op::Binary(BinaryOp::Xor), &[left, right]) => {
                let (left, right) = (self.truth(left, at), self.truth(right, at));
                (&left & &!&right) | (!left & right)
            }
            (Op::Select, &[condition, yes, no]) => {
                match (self.truth(condition, at), self.truth(yes, at), self.truth(no, at)) {
                    (condition, yes, no) if yes == IntegerSet::UNIVERSE => condition | no,
                    (condition, yes, no) => (&condition & &yes) | (!condition & no),
                }
            }
            (Op::Freeze, &[source]) => self.truth(source, at),
            (Op::Cast(CastOp::Trunc), &[source]) => self.lowest_bit(source, at)?,
            (Op::Phi, _) if self.kernel.flow.loop_at(at).is_none() => self.phi_truth(inst),
            (Op::ExtractValue(_), _) => self.checked_result(inst, 1)?.overflows(),
            (Op::Call(_), &[source, ..])
                if self.module.called_intrinsic(self.body, inst) == Some(Intrinsic::Expect) =>
            {
                self.truth(source, at)
            }
            _ => return None,
        })
    }

    fn lowest_bit(&mut self, value: Value, at: Block) -> Option<IntegerSet> {
        Some(IntegerSet::non_negative(self.expr(value, Part::Whole, at)?.modulo(2) - 1))
    }

    fn phi_truth(&mut self, phi: Inst) -> IntegerSet {
        let block = self.body.block_of(phi);
        let (flow, mut cases) = (&self.kernel.flow, Vec::new());
        for (value, from) in self.body.entries(phi).filter(|entry| flow.cfg.is_reachable(entry.1)) {
            cases.push(self.edge(from, block, flow.loop_of(block)) & self.truth(value, block));
        }
        IntegerSet::any(cases)
    }

    fn comparison(&mut self, predicate: IntPredicate, left: Value, right: Value, at: Block) -> Option<IntegerSet> {
        use IntPredicate::*;
        let ty = self.module.type_of(self.body, left);
        let (part, signedness) = if self.module.is_pointer(ty) {
            let [ours, theirs] = [left, right].map(|pointer| self.origins(pointer).collect::<Vec<_>>());
            match (&ours[..], &theirs[..], predicate) {
                // Within one object addresses do not wrap, and their distances may be negative.
                (&[origin @ (Origin::Input(_) | Origin::Variable(_) | Origin::Null)], &[other], _)
                    if origin == other =>
                {
                    (Part::From(origin), Signed)
                }
                ([Origin::Input(_)], [Origin::Null], Eq | Ne) if right.as_const().is_some() => {
                    return Some((predicate == Ne).into());
                }
                _ => return None,
            }
        } else if ty == Type::I1 {
            return None;
        } else {
            (Part::Whole, if predicate.is_signed() || matches!(predicate, Eq | Ne) { Signed } else { Unsigned })
        };
        let (sides, inputs) = self
            .apart(|this| Some([this.number(left, part, at, signedness)?, this.number(right, part, at, signedness)?]));
        let [left, right] = sides?;
        // Comparing an argument with loaded data proves next to nothing, and would make the argument a constant.
        let is_loaded =
            |side: &AffineExpr| side.mentions(&mut |var| Role::of(var) == Role::Data && var.extent() >= 256);
        if inputs != InputSet::default() && (is_loaded(&left) || is_loaded(&right)) {
            return None;
        }
        self.consulted |= inputs;
        Some(match predicate {
            Eq => IntegerSet::equal(&left, &right),
            Ne => !IntegerSet::equal(&left, &right),
            Ult | Slt => IntegerSet::less(&left, &right),
            Ule | Sle => IntegerSet::at_most(&left, &right),
            Ugt | Sgt => IntegerSet::less(&right, &left),
            Uge | Sge => IntegerSet::at_most(&right, &left),
        })
    }

    /// Where the terminator of `from` goes to `to`.
    pub(in crate::summary) fn branch(&mut self, from: Block, to: Block) -> IntegerSet {
        let last = self.body.terminator(from).expect("a block ends");
        match (self.body[last].op, self.body.operands(last)) {
            (Op::CondBr, &[condition, yes, no]) if yes != no => {
                let truth = self.truth(condition, from);
                if yes == to.into() { truth } else { !truth }
            }
            (Op::Switch, &[value, default, ref cases @ ..]) => {
                let Some(value) = self.number(value, Part::Whole, from, Signed) else { return self.unknown_set(None) };
                let (mut taken, mut listed) = (Vec::new(), Vec::new());
                for case in cases.chunks(2) {
                    let number =
                        self.number(case[0], Part::Whole, from, Signed).expect("a case is as wide as its value");
                    listed.push(IntegerSet::equal(&value, &number));
                    taken.extend(listed.last().cloned().filter(|_| case[1] == to.into()));
                }
                taken.extend((default == to.into()).then(|| !IntegerSet::any(listed)));
                IntegerSet::any(taken)
            }
            _ => IntegerSet::UNIVERSE,
        }
    }

    /// Where control goes from `from` to `to`, within one iteration of the loop `level`, which holds `from`.
    pub(super) fn edge(&mut self, from: Block, to: Block, level: Option<LoopId>) -> IntegerSet {
        let flow = &self.kernel.flow;
        let left: Vec<LoopId> = flow.loops_around(from).take_while(|&id| Some(id) != level).collect();
        if let Some(&outermost) = left.last().filter(|&&id| flow[id].exits == 1) {
            return self.entry(outermost);
        }
        let path = self.path(from);
        if path == IntegerSet::EMPTY {
            return path;
        }
        let set = path & self.branch(from, to);
        left.into_iter().fold(set, |set, id| self.entry(id) & self.leave(set, id))
    }

    /// Where one of the `edges` into `to` is taken.
    pub(super) fn any_edge(&mut self, edges: &[Block], to: Block, level: Option<LoopId>) -> IntegerSet {
        let cfg = &self.kernel.flow.cfg;
        let sets: Vec<_> =
            edges.iter().filter(|&&from| cfg.is_reachable(from)).map(|&from| self.edge(from, to, level)).collect();
        IntegerSet::any(sets)
    }

    /// Where a loop is entered, within one iteration of the loop around it.
    pub(super) fn entry(&mut self, id: LoopId) -> IntegerSet {
        let found = &self.kernel.flow[id];
        self.answer(Question::Entry(id), |this| Some(this.arrival(found.header, &found.entries, found.parent)))
    }

    /// Where `block` runs, within one iteration of the innermost loop around it.
    pub(super) fn path(&mut self, block: Block) -> IntegerSet {
        let flow = &self.kernel.flow;
        if block == self.body.entry() || flow.loop_at(block).is_some() {
            return IntegerSet::UNIVERSE;
        }
        self.answer(Question::Path(block), |this| {
            Some(this.arrival(block, flow.cfg.predecessors(block), flow.loop_of(block)))
        })
    }

    /// A block that always follows its dominator runs where that does, whatever is decided in between.
    fn arrival(&mut self, block: Block, edges: &[Block], level: Option<LoopId>) -> IntegerSet {
        let flow = &self.kernel.flow;
        let mut top = block;
        while let Some(above) = flow.dominators.idom(top).filter(|_| level.is_none_or(|id| flow[id].header != top)) {
            let inner = flow.loops_around(above).take_while(|&id| Some(id) != level).last();
            let above = inner.map_or(above, |id| flow[id].header);
            if !flow.always_reaches(above, top, level) {
                break;
            }
            top = above;
            if self.sets.contains_key(&Question::Path(top)) {
                break;
            }
        }
        match flow.loop_at(top).filter(|&id| Some(id) != level) {
            _ if top == block => self.any_edge(edges, block, level),
            Some(inner) => self.entry(inner),
            None => self.path(top),
        }
    }

    /// The values of the ids and counters at which `block` runs.
    pub(in crate::summary) fn domain(&mut self, block: Block) -> IntegerSet {
        let around = self.kernel.flow.loop_of(block).map_or(IntegerSet::UNIVERSE, |id| self.iterations(id));
        if around == IntegerSet::EMPTY {
            return around;
        }
        // A test at the top of a loop says more than that the iteration before went on.
        let domain = around & self.path(block);
        let is_redundant = |part: &IntegerSet| matches!(part.formula(), Formula::Any(options) if options.iter().any(|option| domain.plainly_implies(option)));
        IntegerSet::all(domain.conjuncts().iter().filter(|part| !is_redundant(part)).cloned())
    }

    /// Where a loop is entered at all.
    pub(super) fn entered(&mut self, id: LoopId) -> IntegerSet {
        let around = self.kernel.flow[id].parent.map_or(IntegerSet::UNIVERSE, |parent| self.iterations(parent));
        if around == IntegerSet::EMPTY { around } else { around & self.entry(id) }
    }

    fn iterations(&mut self, id: LoopId) -> IntegerSet {
        let entered = self.entered(id);
        if entered == IntegerSet::EMPTY { entered } else { &entered & &self.loop_facts(id).reached }
    }
}
