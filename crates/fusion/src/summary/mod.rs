//! What a kernel does under one launch's numbers: which bytes each work-item touches, and what ties it to others.
//!
//! A summary knows the kernel's inputs but not the buffers behind them, so all launches with the same range and
//! integers share one.

mod access;
mod evaluate;
mod print;
mod uniformity;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use sinter_affine::{IntegerSet, Solver, Var};
use sinter_gpu::{NdRange, Target};
use sinter_ir::{Block, Inst, Module, Op, Value};

pub(crate) use self::access::{Access, Place, magnitude, set_magnitude};
use self::evaluate::{Evaluator, LoopFacts};
use crate::ids::{InputSet, KernelId, LoopId, SiteId};
use crate::kernel::{Event, Form, Kernel, Origin, Site};
use crate::obstacle::Opacity;
use crate::space::{Grid, Role, Space};

/// No range is larger, so that the product of a size and a stride is always a small number to the solver.
const MOST_ITEMS: u64 = 1 << 48;
/// What the cost model takes for a loop whose end is not known.
const USUAL_TRIPS: f64 = 8.0;

/// What a launch tells about one input.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Known {
    Buffer,
    Null,
    Local,
    Bytes(Vec<u8>),
    /// A value that no proof may look at.
    Value,
}

/// How much of its range a launch must keep. Each demands what those before it do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    /// Its work-items may run anywhere, in any order.
    Free,
    /// Its groups stay whole, since their members work together.
    Groups,
    /// Its groups keep their shape too, on which the sub-groups depend.
    SubGroups,
    /// It runs on its own range, which it may learn of in ways that cannot be redirected.
    Range,
}

/// A loop that holds all the writes of a free launch, and carries nothing from one iteration to the next in registers.
/// If it carries nothing in memory either, each iteration can be moved as if it were a work-item.
#[derive(Debug, Clone)]
pub(crate) struct OuterLoop {
    pub(crate) id: LoopId,
    pub(crate) counter: Var,
    /// Each phi of the header with its step.
    pub(crate) steps: Vec<(Inst, i128)>,
    /// As [`Summary::live`], of the iterations.
    pub(crate) live: IntegerSet,
}

/// A conditional branch whose condition has been expressed.
#[derive(Debug, Clone)]
pub(crate) struct Branch {
    pub(crate) inst: Inst,
    pub(crate) domain: IntegerSet,
    pub(crate) taken: IntegerSet,
    /// Whether the domain of some access rests on it.
    pub(crate) is_asked: bool,
    /// If it is the latch of a loop whose end is known, the counter of that.
    pub(crate) counter: Option<Var>,
}

/// Operations and barriers, as often as one work-item runs them.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Work {
    pub(crate) operations: f64,
    /// Those of the operations that lie outside the [`OuterLoop`].
    pub(crate) outside_loop: f64,
    pub(crate) barriers: f64,
}

/// Divisions of integers that are cheap once some inputs are constants.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Divisions {
    pub(crate) inputs: InputSet,
    /// How often one work-item runs them.
    pub(crate) count: f64,
}

#[derive(Debug)]
pub(crate) struct Summary {
    pub(crate) kernel: KernelId,
    pub(crate) range: NdRange,
    pub(crate) grid: Grid,
    /// One for each site and origin that can occur.
    pub(crate) accesses: Vec<Access>,
    /// The same bytes in fewer pieces.
    pub(crate) footprints: Vec<Access>,
    /// A set of work-items outside which none has any effect.
    pub(crate) live: IntegerSet,
    pub(crate) outer_loop: Option<OuterLoop>,
    pub(crate) binding: Binding,
    /// Whether work-items may leave while others wait for them.
    pub(crate) has_divergent_exit: bool,
    pub(crate) may_trap: bool,
    pub(crate) opacity: Option<Opacity>,
    pub(crate) branches: Vec<Branch>,
    /// The counter of each loop that a formula here may mention.
    pub(crate) counters: Vec<(LoopId, Var)>,
    /// The value behind each variable of [`Role::Data`].
    pub(crate) data: Vec<Option<Value>>,
    /// The inputs whose values decide where the sites and events occur.
    pub(crate) control_inputs: InputSet,
    pub(crate) work: Work,
    pub(crate) divisions: Vec<Divisions>,
}

/// A launch as far as its summary depends on it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Numbers {
    pub(crate) kernel: KernelId,
    pub(crate) range: NdRange,
    pub(crate) local: [u64; 3],
    pub(crate) inputs: Vec<Known>,
}

struct Summariser<'a> {
    kernel: &'a Kernel,
    solver: &'a Solver,
    evaluator: Evaluator<'a>,
    /// `None` for a block that never runs.
    domains: FxHashMap<Block, Option<IntegerSet>>,
}

impl Summary {
    pub(crate) fn new(module: &Module, target: Target, kernel: &Kernel, numbers: &Numbers, solver: &Solver) -> Self {
        let grid = Grid::new(&numbers.range, numbers.local);
        let mut summary = Self {
            kernel: numbers.kernel,
            range: numbers.range,
            grid,
            accesses: Vec::new(),
            footprints: Vec::new(),
            live: IntegerSet::UNIVERSE,
            outer_loop: None,
            binding: Binding::Free,
            has_divergent_exit: false,
            may_trap: false,
            opacity: None,
            branches: Vec::new(),
            counters: Vec::new(),
            data: Vec::new(),
            control_inputs: InputSet::default(),
            work: Work::default(),
            divisions: Vec::new(),
        };
        if !kernel.flow.is_reducible {
            return summary.opaque(Opacity::ControlFlow);
        } else if grid.count() > MOST_ITEMS {
            return summary.opaque(Opacity::HugeRange);
        }
        let evaluator = Evaluator::new(module, kernel, solver, numbers.range, grid, &numbers.inputs);
        let mut summariser = Summariser { kernel, solver, evaluator, domains: FxHashMap::default() };
        if let Err(opacity) = summariser.note_events(&mut summary, module, target) {
            return summary.opaque(opacity);
        }
        if !kernel.effects.local_variables.is_empty() || numbers.inputs.contains(&Known::Local) {
            summary.binding = summary.binding.max(Binding::Groups);
        }
        for (id, site) in kernel.effects.sites() {
            summariser.note_site(&mut summary, id, site);
        }
        summary.footprints = access::footprints(&summary.accesses);
        if summary.binding == Binding::Free && !summary.may_trap {
            summary.live = summary.live_within(&Space::own(grid));
            summary.outer_loop = summariser.outer_loop(&summary);
        }
        summary.control_inputs = summariser.evaluator.consulted;
        summary.branches = summariser.branches(summary.control_inputs);
        summary.work = summariser.work(&mut summary);
        summary.data = summariser.evaluator.data;
        summary
    }

    /// A launch that cannot be followed may touch anything.
    fn opaque(mut self, opacity: Opacity) -> Self {
        (self.opacity, self.binding) = (Some(opacity), Binding::Range);
        self.accesses = vec![Access::anywhere()];
        self.footprints = self.accesses.clone();
        self
    }

    /// The work-items, or the iterations of the outer loop in each.
    pub(crate) fn space(&self, by_iteration: bool) -> Space {
        let counter = self.outer_loop.as_ref().filter(|_| by_iteration).map(|outer| outer.counter);
        Space { counters: counter.into_iter().collect(), ..Space::own(self.grid) }
    }

    /// The points of [`space`](Self::space) that may have an effect.
    pub(crate) fn live(&self, by_iteration: bool) -> &IntegerSet {
        self.outer_loop.as_ref().filter(|_| by_iteration).map_or(&self.live, |outer| &outer.live)
    }

    /// Whether it loads or stores whole vectors.
    pub(crate) fn moves_vectors(&self) -> bool {
        self.footprints.iter().any(|footprint| footprint.elements > footprint.pieces)
    }

    /// The operations at one point of [`space`](Self::space).
    pub(crate) fn operations(&self, by_iteration: bool) -> f64 {
        let Work { operations, outside_loop, .. } = self.work;
        let trips = self.outer_loop.as_ref().filter(|_| by_iteration).map_or(1, |outer| outer.counter.extent());
        outside_loop + (operations - outside_loop) / trips as f64
    }

    /// What the domains of all writes say about `space`.
    fn live_within(&self, space: &Space) -> IntegerSet {
        let writes = || self.accesses.iter().filter(|access| access.kind.writes());
        let is_shared = |part: &&IntegerSet| {
            !part.mentions(&mut |var| !space.vars().any(|own| own == var))
                && writes().all(|write| write.domain.plainly_implies(part))
        };
        IntegerSet::all(writes().take(2).flat_map(|write| write.domain.conjuncts()).filter(is_shared).cloned())
    }
}

impl Summariser<'_> {
    fn domain(&mut self, block: Block) -> Option<IntegerSet> {
        let Self { domains, evaluator, solver, .. } = self;
        domains
            .entry(block)
            .or_insert_with(|| Some(evaluator.domain(block)).filter(|domain| !solver.is_empty(domain)))
            .clone()
    }

    fn note_events(&mut self, summary: &mut Summary, module: &Module, target: Target) -> Result<(), Opacity> {
        let mut waits = Vec::new();
        for (inst, event) in &self.kernel.effects.events {
            let block = self.kernel.body.block_of(*inst);
            if !self.kernel.flow.cfg.is_reachable(block) || self.domain(block).is_none() {
                continue;
            }
            summary.binding = summary.binding.max(match event {
                Event::Opaque(opacity) => return Err(opacity.clone()),
                Event::Trap => Binding::Free,
                Event::Barrier | Event::Synchronisation => Binding::Groups,
                Event::Collective | Event::SubGroupCollective | Event::SubGroupQuery => Binding::SubGroups,
                Event::UnknownQuery | Event::MayExit => Binding::Range,
            });
            summary.may_trap |= *event == Event::Trap;
            summary.has_divergent_exit |= *event == Event::MayExit;
            if matches!(event, Event::Barrier | Event::Collective | Event::SubGroupCollective) {
                waits.push(uniformity::Wait { block, within_sub_group: *event == Event::SubGroupCollective });
            }
        }
        let uniformity =
            uniformity::Uniformity { module, target, kernel: self.kernel, solver: self.solver, grid: summary.grid };
        summary.has_divergent_exit |= !uniformity.all_arrive(&waits, &mut self.evaluator);
        Ok(())
    }

    fn note_site(&mut self, summary: &mut Summary, id: SiteId, site: &Site) {
        let place = |origin| match origin {
            _ if site.form == Form::Print => Some(Place::Console),
            Origin::Input(input) => Some(Place::Input(input)),
            Origin::Variable(global) => Some(Place::Variable(global)),
            Origin::Unknown => Some(Place::Anywhere),
            Origin::ReadOnly | Origin::Private | Origin::Local | Origin::Null => None,
        };
        let origins: Vec<Origin> = site.origins.iter().map(|&origin| self.evaluator.resolve(origin)).collect();
        let block = self.kernel.body.block_of(site.inst);
        let is_shared = origins.iter().any(|&origin| place(origin).is_some());
        let Some(domain) = is_shared.then(|| self.domain(block)).flatten() else { return };
        let counters: Vec<Var> =
            self.kernel.flow.loops_around(block).map(|id| self.evaluator.loop_facts(id).counter).collect();

        // Reaching memory through a null pointer is undefined, so that origin does not count.
        let has_one_origin = origins.iter().filter(|&&origin| origin != Origin::Null).count() == 1;
        for (origin, place) in origins.into_iter().filter_map(|origin| Some((origin, place(origin)?))) {
            let (Some(bytes), inputs) = self.evaluator.apart(|evaluator| evaluator.bytes(site, origin)) else {
                continue;
            };
            let address = bytes.start.gist(&domain, self.solver);
            let is_precise = has_one_origin && bytes.is_exact;
            summary.accesses.push(Access {
                place,
                kind: site.access,
                form: site.form,
                is_certain: is_precise
                    && !domain.mentions(&mut Role::Data.test())
                    && !address.mentions(&mut Role::Data.test()),
                is_expressible: is_precise
                    && access::is_expressible(&address, |var| self.is_available(var, site.inst, &counters)),
                address,
                size: bytes.size,
                domain: domain.clone(),
                sites: [id, id],
                counters: counters.clone(),
                inputs,
                scales: site.pointer.map(|pointer| self.kernel.strides.scales(pointer)).unwrap_or_default(),
                pieces: 1,
                elements: site.lanes,
            });
        }
    }

    /// Whether code at `inst`, within loops of these `counters`, can compute `var`.
    fn is_available(&self, var: Var, inst: Inst, counters: &[Var]) -> bool {
        let Kernel { body, flow, .. } = self.kernel;
        match Role::of(var) {
            Role::Counter => counters.contains(&var),
            Role::Data => self.evaluator.data[Role::index(var)].is_some_and(|value| {
                // The address is computed from it, so within one block it comes first.
                value
                    .as_inst()
                    .is_none_or(|defined| flow.dominators.dominates(body.block_of(defined), body.block_of(inst)))
            }),
            _ => true,
        }
    }

    fn outer_loop(&mut self, summary: &Summary) -> Option<OuterLoop> {
        let Kernel { body, flow, effects, .. } = self.kernel;
        let outermost = |site: &Site| flow.loops_around(body.block_of(site.inst)).last();
        let mut writes = summary
            .accesses
            .iter()
            .filter(|access| access.kind.writes())
            .map(|access| outermost(&effects[access.sites[0]]));
        let id = writes.next()??;
        let writes_privately =
            effects.sites().any(|(_, site)| site.access.writes() && site.origins.contains(&Origin::Private));
        if writes_privately || flow[id].entries.len() != 1 || !writes.all(|other| other == Some(id)) {
            return None;
        }
        let facts: Rc<LoopFacts> = self.evaluator.loop_facts(id);
        let step =
            |phi| facts.inductions.iter().find(|induction| induction.phi == phi).map(|induction| (phi, induction.step));
        let steps = body.phis(flow[id].header).map(step).collect::<Option<Vec<_>>>()?;
        if facts.counter.extent() == 1 || facts.reached.mentions(&mut Role::Data.test()) || !facts.is_bounded() {
            return None;
        }
        facts.inductions.iter().for_each(|induction| self.evaluator.consulted |= induction.inputs);
        let space = Space { counters: vec![facts.counter], ..Space::own(summary.grid) };
        let live = &summary.live_within(&space) & &facts.reached;
        (space.count() <= MOST_ITEMS.into()).then(|| OuterLoop { id, counter: facts.counter, steps, live })
    }

    /// The branches that have been expressed from the `baked` inputs alone.
    fn branches(&mut self, baked: InputSet) -> Vec<Branch> {
        let Kernel { body, flow, .. } = self.kernel;
        let mut branches = Vec::new();
        for &block in &flow.order {
            let inst = body.terminator(block).expect("a block ends");
            if body[inst].op != Op::CondBr {
                continue;
            }
            let ended = flow.loop_of(block).filter(|&id| flow[id].latches == [block]);
            let facts = ended.and_then(|id| self.evaluator.known_loop(id)).filter(|facts| facts.is_bounded());
            let counter = facts.map(|facts| facts.counter);
            let is_asked = self.evaluator.has_truth(body.operand(inst, 0));
            if is_asked || counter.is_some() {
                let (branch, inputs) = self.evaluator.apart(|evaluator| Branch {
                    inst,
                    domain: evaluator.domain(block),
                    taken: evaluator.truth(body.operand(inst, 0), block),
                    is_asked,
                    counter,
                });
                branches.extend(baked.contains(inputs).then_some(branch));
            }
        }
        branches
    }

    /// Counts the work, and on the way notes the counter of each loop.
    fn work(&mut self, summary: &mut Summary) -> Work {
        let Kernel { body, flow, effects, operations, .. } = self.kernel;
        let (mut work, mut runs) = (Work::default(), FxHashMap::<Block, f64>::default());
        for &block in &flow.order {
            let mut count = flow.loop_of(block).and_then(|id| runs.get(&flow[id].header).copied()).unwrap_or(1.0);
            if let Some(id) = flow.loop_at(block) {
                let facts = self.evaluator.loop_facts(id);
                summary.counters.push((id, facts.counter));
                count = flow[id].parent.map_or(1.0, |parent| runs[&flow[parent].header]);
                count *= if facts.counter.extent() < 1 << 24
                    || summary.outer_loop.as_ref().is_some_and(|outer| outer.id == id)
                {
                    facts.counter.extent() as f64
                } else {
                    USUAL_TRIPS
                };
            }
            runs.insert(block, count);
            if self.domains.get(&block) != Some(&None) {
                let is_outside = summary.outer_loop.as_ref().is_none_or(|outer| !flow.contains(outer.id, block));
                work.operations += count * operations[block] as f64;
                work.outside_loop += if is_outside { count * operations[block] as f64 } else { 0.0 };
            }
        }
        let divisions =
            self.kernel.strides.divisions.iter().filter(|division| self.domains.get(&division.block) != Some(&None));
        summary.divisions =
            divisions.map(|division| Divisions { inputs: division.inputs, count: runs[&division.block] }).collect();
        let barriers = effects.events.iter().filter(|event| event.1 == Event::Barrier);
        work.barriers = barriers.filter_map(|event| runs.get(&body.block_of(event.0))).sum();
        work
    }
}
