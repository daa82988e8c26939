//! Which bytes of a buffer each work-item of a launch may read and write.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sinter_gpu::Plan;
use sinter_gpu::plan::Arg;
use sinter_ir::{Body, Handle, Module, Param};

use super::layout::{Owner, Placement};
use super::report::Fact;
use super::stage::Stage;
use super::touches::{Size, Touch, Touches};
use crate::symbolic::{Conditions, Evaluator, Ids, Linear, Question, Side, Space, Varies};

/// One instruction's access to one buffer, under one launch.
pub(super) struct Access {
    pub(super) touch: Touch,
    /// The first byte and the number of bytes, unless it may be any.
    pub(super) bytes: Option<(Linear, u64)>,
    pub(super) conditions: Conditions,
}

impl Access {
    /// Adds to `question` that this access happens, on one side.
    pub(super) fn happens(&self, question: Question, side: Side, buffer_size: u64) -> Question {
        // An access outside its buffer is undefined, so it need not be allowed for.
        let within = self
            .bytes
            .iter()
            .flat_map(|(start, len)| [start.clone(), Linear::constant(buffer_size) - start - i128::from(*len)]);
        question.given(side, &self.conditions.rows).given(side, &within.collect::<Vec<_>>())
    }

    /// Whether both accesses happen, and touch the same byte.
    pub(super) fn collides(&self, other: &Self, buffer_size: u64) -> Question {
        let both =
            other.happens(self.happens(Question::default(), Side::First, buffer_size), Side::Second, buffer_size);
        match (&self.bytes, &other.bytes) {
            (Some(own), Some(other)) => both.overlapping((&own.0, own.1), (&other.0, other.1)),
            _ => both,
        }
    }
}

/// One launch's accesses to one buffer, and who makes them in the fused range.
pub(super) struct Footprint {
    pub(super) launch: usize,
    pub(super) placement: Placement,
    pub(super) ids: Ids,
    pub(super) owner: Owner,
    pub(super) accesses: Rc<[Access]>,
}

/// A load or store at a known place.
#[derive(Clone, Copy)]
pub(super) struct Plain<'f> {
    pub(super) of: &'f Footprint,
    pub(super) access: &'f Access,
    pub(super) start: &'f Linear,
    pub(super) len: u64,
}

/// A plan with its kernels, and all that has been worked out about their accesses so far.
pub(super) struct Analysis<'a> {
    pub(super) module: &'a Module,
    pub(super) plan: &'a Plan,
    /// One for each launch.
    pub(super) stages: Vec<&'a Stage>,
    pub(super) space: Space,
    /// Under a launch and the local size that it sees.
    evaluators: FxHashMap<(usize, [u64; 3]), Evaluator<'a>>,
    accesses: FxHashMap<(usize, [u64; 3], usize), Rc<[Access]>>,
    /// The buffers whose addresses some launch lets out.
    escaped: BTreeSet<usize>,
    /// The buffers whose sizes the proofs have used.
    measured: BTreeSet<usize>,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(module: &'a Module, plan: &'a Plan, stages: Vec<&'a Stage>) -> Self {
        let (space, evaluators, accesses, escaped, measured) = Default::default();
        let mut analysis = Self { module, plan, stages, space, evaluators, accesses, escaped, measured };
        let all = (0..plan.launches.len()).flat_map(|launch| analysis.buffers(launch));
        analysis.escaped = all.filter(|(_, _, touches)| touches.escapes).map(|(_, buffer, _)| buffer).collect();
        analysis
    }

    pub(super) fn body(&self, launch: usize) -> &'a Body {
        self.module.body(self.stages[launch].flat).expect("a flattened kernel has a body")
    }

    /// The position of each buffer argument of a launch, the buffer's position in the plan, and what is done with it.
    pub(super) fn buffers(&self, launch: usize) -> impl Iterator<Item = (usize, usize, &'a Touches)> + Clone + use<'a> {
        let (plan, stage) = (self.plan, self.stages[launch]);
        plan.launches[launch].args.iter().enumerate().filter_map(move |(position, arg)| match arg {
            Arg::Buffer(to) => Some((position, plan.buffers.position(&to.buffer)?, &stage.buffers[position])),
            _ => None,
        })
    }

    pub(super) fn touches(&self, launch: usize, buffer: usize) -> impl Iterator<Item = &'a Touches> + Clone + use<'a> {
        self.buffers(launch).filter(move |own| own.1 == buffer).map(|own| own.2)
    }

    pub(super) fn has_escaped(&self, buffer: usize) -> bool {
        self.escaped.contains(&buffer)
    }

    pub(super) fn buffer_name(&self, buffer: usize) -> &'a str {
        self.plan.buffers.name(buffer).unwrap_or_default()
    }

    fn start_evaluating(&mut self, launch: usize, placement: Placement) {
        let (body, known) = (self.body(launch), &self.stages[launch].known);
        self.evaluators.entry((launch, placement.local)).or_insert_with(|| {
            let arguments = self.plan.launches[launch].args.iter().map(value_bytes).collect();
            Evaluator::new(
                self.module,
                body,
                known,
                Ids::new(&mut self.space, placement.range, placement.local),
                arguments,
            )
        });
    }

    /// Whether the ids may send only part of a work-group to one of a launch's barriers. CUDA lets that pass if the
    /// others have returned, but in a fused kernel they go on.
    pub(super) fn splits_at_barrier(&mut self, launch: usize, placement: Placement) -> bool {
        self.start_evaluating(launch, placement);
        let (body, space) = (self.body(launch), &mut self.space);
        let evaluator = self.evaluators.get_mut(&(launch, placement.local)).expect("it has been started");
        self.stages[launch].barriers.iter().any(|&barrier| {
            let rows = evaluator.conditions(space, body.block_of(barrier)).rows;
            let one_arrives = Question::default().given(Side::First, &rows);
            let in_one_group = evaluator.ids.group.iter().fold(one_arrives, |question, id| question.equal(id, id));
            rows.iter()
                .any(|row| space.varies(row) == Varies::ByItem && !in_one_group.implies(space, Side::Second, row))
        })
    }

    pub(super) fn footprint(&mut self, launch: usize, placement: Placement, buffer: usize) -> Footprint {
        self.start_evaluating(launch, placement);
        let (body, uses, space) = (self.body(launch), self.buffers(launch), &mut self.space);
        let evaluator = self.evaluators.get_mut(&(launch, placement.local)).expect("it has been started");
        let accesses = self.accesses.entry((launch, placement.local, buffer)).or_insert_with(|| {
            let touches = uses
                .filter(|own| own.1 == buffer)
                .flat_map(|(position, _, touches)| touches.list.iter().map(move |&touch| (position, touch)));
            touches
                .map(|(position, touch)| evaluate(evaluator, space, body, Param::from_index(position), touch))
                .collect()
        });
        self.measured.insert(buffer);
        let ids = evaluator.ids.clone();
        Footprint { launch, placement, owner: placement.owner(space, &ids), ids, accesses: accesses.clone() }
    }

    /// Who runs the work-items of a launch whose accesses do not matter.
    pub(super) fn anyone(&mut self, placement: Placement) -> Owner {
        let ids = Ids::new(&mut self.space, placement.range, placement.local);
        placement.owner(&mut self.space, &ids)
    }

    /// The values and sizes that have been looked at.
    pub(super) fn facts(&self) -> impl Iterator<Item = Fact> {
        let consulted = self
            .evaluators
            .iter()
            .flat_map(|(&(launch, _), evaluator)| evaluator.consulted.iter().map(move |&position| (launch, position)));
        let arguments = consulted.collect::<BTreeSet<_>>().into_iter().map(|(launch, position)| {
            Fact::Argument(launch, position, self.plan.launches[launch].args[position].clone())
        });
        arguments.chain(
            self.measured
                .iter()
                .map(|&buffer| Fact::Size(self.buffer_name(buffer).to_owned(), self.plan.buffers[buffer].byte_size())),
        )
    }
}

/// The bytes of an argument that is passed by value.
pub(super) fn value_bytes(arg: &Arg) -> Option<&[u8]> {
    match arg {
        Arg::Scalar { value, .. } => Some(value.bytes()),
        Arg::Bytes { bytes, .. } => Some(bytes),
        _ => None,
    }
}

fn evaluate(evaluator: &mut Evaluator<'_>, space: &mut Space, body: &Body, base: Param, touch: Touch) -> Access {
    let len = match touch.size {
        Size::Bytes(len) => Some(len),
        Size::Value(len) => evaluator.number(space, len, false).and_then(|len| len.as_constant()?.try_into().ok()),
        Size::Unknown => None,
    };
    let bytes = len.and_then(|len| {
        Some((evaluator.offset(space, body.operand(touch.at.user, touch.at.position), base, touch.index)?, len))
    });
    Access { touch, bytes, conditions: evaluator.conditions(space, body.block_of(touch.at.user)) }
}
