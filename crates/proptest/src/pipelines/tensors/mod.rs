//! From a recipe to steps on a matrix: which buffers each uses, and what it takes to fuse them.

mod kernel;
mod step;

use sinter_gpu::Plan;
use sinter_gpu::plan::{Address, Buffer, Init, Launch, ScalarType};
use sinter_ir::Dialect;
use sinter_passes::fusion::Technique;

use self::step::{Division, Pattern, Shape, Step};
use super::KernelPipeline;
use super::target::Spelling;
use super::text::define;
use crate::recipe::{Choices, Row};
use crate::writer::Unit;

/// A matrix, by its position among all of them.
#[derive(Clone, Copy, PartialEq)]
struct Matrix(usize);

struct Wired {
    step: Step,
    /// One for each read.
    sources: Vec<Matrix>,
    target: Matrix,
}

#[derive(Default)]
struct Program {
    steps: Vec<Wired>,
    /// For each matrix.
    is_temporary: Vec<bool>,
}

pub(super) fn build(settings: &Row, rows: &[Row]) -> KernelPipeline {
    let choices = &mut Choices::new(settings);
    let (spelling, version, is_raw) = (Spelling::any(choices), choices.pick(&[15, 14, 22]), choices.one_in(4));
    let shape = Shape { rows: choices.pick(&[4, 6]), columns: choices.pick(&[8, 12, 20]) };
    let (flags, has_arenas) = (choices.pick(&["", " contract", " reassoc nsz arcp contract"]), choices.one_in(4));
    let (mut program, is_chain) = (Program::default(), choices.one_in(6));
    for row in rows {
        let choices = &mut Choices::new(row);
        let step = Step::any(choices, spelling, shape, flags, is_raw);
        if is_chain { program.append(step.permuting(choices)) } else { program.wire(choices, step) }
    }
    let last = program.steps.last().expect("a recipe has steps").target;
    program.is_temporary[last.0] = false;

    let mut plan = Plan::default();
    let mut addresses = Vec::new();
    for (index, &is_temporary) in program.is_temporary.iter().enumerate() {
        let name =
            if has_arenas { ["arena", "scratch"][usize::from(is_temporary)].to_owned() } else { format!("m{index}") };
        let before = plan.buffers.get(&name).map_or(0, |buffer| buffer.len);
        let init = if is_temporary && index % 2 == 0 { Init::Zero } else { Init::Random(index as u64) };
        plan.buffers.insert(
            &name,
            Buffer::new(ScalarType::F32, before + shape.count()).with_init(init).with_temp(is_temporary),
        );
        addresses.push(Address::new(name, 4 * before));
    }
    let (mut unit, mut kernels) = (Unit::new(Dialect::llvm(version)), Vec::new());
    spelling.start_module(&mut unit);
    for Wired { step, sources, target } in &program.steps {
        let buffers: Vec<Address> = sources.iter().chain([target]).map(|matrix| addresses[matrix.0].clone()).collect();
        let written = kernel::write(&mut unit, spelling, step, &buffers);
        plan.launches.push(Launch::new(
            define(&mut unit, spelling, &mut kernels, &written),
            step.range(),
            written.args,
        ));
    }
    KernelPipeline { text: unit.finish(), version, plan, technique: program.technique() }
}

impl Program {
    fn add(&mut self, is_temporary: bool) -> Matrix {
        self.is_temporary.push(is_temporary);
        Matrix(self.is_temporary.len() - 1)
    }

    /// Adds a step that reads the last one's result, and writes a new temporary.
    fn append(&mut self, step: Step) {
        let source = self.steps.last().map(|last| last.target).unwrap_or_else(|| self.add(false));
        let target = self.add(true);
        self.steps.push(Wired { step, sources: vec![source], target });
    }

    /// Chooses the matrices of a step. It mostly goes on from the last step, or from the one before in another chain.
    fn wire(&mut self, choices: &mut Choices<'_>, step: Step) {
        let mut sources = Vec::new();
        for position in 0..step.reads.len() {
            let (kind, any) = (choices.below(12), choices.below(self.is_temporary.len().max(1)));
            let result = |back: usize| self.steps.iter().rev().nth(back).map(|wired| wired.target);
            let old = match (position, kind) {
                (0, 0..=7) => result(0),
                (0, 8 | 9) => result(1),
                (_, 8..=10) => (any < self.is_temporary.len()).then_some(Matrix(any)),
                _ => None,
            };
            sources.push(old.unwrap_or_else(|| self.add(kind == 11)));
        }
        let (reuses, old, is_output) =
            (choices.one_in(5), Matrix(choices.below(self.is_temporary.len())), choices.one_in(5));
        let would_race = sources
            .iter()
            .zip(&step.reads)
            .any(|(&source, &pattern)| source == old && (pattern != Pattern::Own || step.reduction.is_some()));
        let target = if reuses && !would_race { old } else { self.add(!is_output) };
        self.steps.push(Wired { step, sources, target });
    }

    /// The patterns with which a step reads what another writes.
    fn dependent_reads(&self) -> impl Iterator<Item = Pattern> + Clone {
        let reads = self.steps.iter().flat_map(|wired| wired.sources.iter().zip(&wired.step.reads));
        reads.filter(|(source, _)| self.steps.iter().any(|wired| wired.target == **source)).map(|(_, &pattern)| pattern)
    }

    /// Whether each matrix is written at most once, and then read by the next step alone.
    fn is_chain(&self) -> bool {
        self.steps.iter().enumerate().all(|(position, writer)| {
            let touches = |other: &Wired| {
                other.sources.iter().chain([&other.target]).filter(|&&matrix| matrix == writer.target).count()
            };
            let next = self.steps.get(position + 1);
            next.is_none_or(|next| next.sources[0] == writer.target)
                && self.steps.iter().map(touches).sum::<usize>() == 1 + next.iter().len()
        })
    }

    fn technique(&self) -> Option<Technique> {
        let steps = self.steps.iter().map(|wired| &wired.step);
        let has = |test: fn(Division) -> bool| steps.clone().any(|step| test(step.division));
        let anchor = steps.clone().find(|step| step.reduction.is_some());
        let fits = |step: &Step| {
            let is_large_enough =
                |anchor: &Step| !step.is_bounded || step.local().iter().product::<u64>() >= anchor.local()[0];
            step.exit.is_none()
                && anchor.is_none_or(|anchor| {
                    is_large_enough(anchor) && (step.reduction.is_none() || step.division == anchor.division)
                })
        };
        let mut reads = self.dependent_reads();
        let is_elementwise = |step: &Step| matches!(step.division, Division::Flat { .. } | Division::Plane { .. });
        if !steps.clone().all(fits) {
            None
        } else if reads.clone().next().is_none()
            && self
                .steps
                .iter()
                .all(|wired| self.steps.iter().filter(|other| other.target == wired.target).count() == 1)
        {
            Some(Technique::SideBySide)
        } else if reads.clone().all(|pattern| matches!(pattern, Pattern::Own | Pattern::RowStart)) {
            // A group for each row can do it all.
            Some(if anchor.is_some() || reads.any(|pattern| pattern == Pattern::RowStart) {
                Technique::MovedToGroup
            } else if has(|division| {
                matches!(division, Division::GridStride { .. } | Division::RowGroups { .. } | Division::RowItems)
            }) {
                Technique::LoopMerged
            } else if has(|division| matches!(division, Division::Vector { .. } | Division::Block { .. })) {
                Technique::Coarsened
            } else {
                Technique::LinedUp
            })
        } else if !self.is_chain() || !steps.clone().all(is_elementwise) {
            None
        } else if reads.clone().all(|pattern| matches!(pattern, Pattern::Own | Pattern::Reversed | Pattern::Transposed))
        {
            Some(Technique::MovedToItem)
        } else {
            let are_temporaries = self.steps.iter().rev().skip(1).all(|wired| self.is_temporary[wired.target.0]);
            (are_temporaries && !reads.any(|pattern| pattern == Pattern::Gather)).then_some(Technique::Recomputed)
        }
    }
}
