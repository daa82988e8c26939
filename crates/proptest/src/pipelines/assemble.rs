//! From a recipe to a pipeline: which buffers each stage uses, and whether the stages may be fused.

use sinter_gpu::Plan;
use sinter_gpu::plan::{Buffer, Init, Launch, ScalarType};
use sinter_ir::Dialect;
use sinter_passes::fusion::Technique;

use super::KernelPipeline;
use super::kernel::{self, Binding};
use super::stage::{Layout, Reach, Stage, Writing, any_range};
use super::target::Spelling;
use super::text::define;
use crate::recipe::{Choices, Row};
use crate::writer::Unit;

/// A stage with its buffers: one for each read, and then the one that it writes.
struct Wired {
    stage: Stage,
    buffers: Vec<usize>,
}

/// One way in which a stage touches a buffer.
struct Touch {
    buffer: usize,
    is_write: bool,
    /// Whether it keeps to elements that the layout gives to this work-group.
    is_near: bool,
}

impl Wired {
    fn touches(&self) -> impl Iterator<Item = Touch> {
        let reads = self.stage.reads.iter().map(|reach| (false, reach.is_own() || reach.is_in_group()));
        let all = reads.chain([(true, self.stage.writing != Writing::Atomically)]);
        self.buffers.iter().zip(all).map(|(&buffer, (is_write, is_near))| Touch { buffer, is_write, is_near })
    }

    fn may_fuse_with(&self, later: &Self) -> bool {
        let (a, b) = (&self.stage, &later.stage);
        let group = |stage: &Stage| stage.range.local().map(|local| local.iter().product::<u64>());
        let ranges_agree = match a.uses_groups() || b.uses_groups() {
            true => a.range == b.range,
            false => a.range.offset() == b.range.offset() && group(a).zip(group(b)).is_none_or(|(a, b)| a == b),
        };
        let is_safe = |first: &Touch, second: Touch| {
            let conflicts = first.buffer == second.buffer && (first.is_write || second.is_write);
            !conflicts || first.is_near && second.is_near && a.layout.agrees_with(b.layout)
        };
        ranges_agree && self.touches().all(|first| later.touches().all(|second| is_safe(&first, second)))
    }
}

pub(super) fn build(settings: &Row, rows: &[Row]) -> KernelPipeline {
    let choices = &mut Choices::new(settings);
    let (spelling, version, is_raw) = (Spelling::any(choices), choices.pick(&[15, 14, 22]), choices.one_in(3));
    let range = any_range(choices, spelling.has_offsets());
    let usual = (range, Layout::any(choices, &range));

    let (mut buffers, mut stages) = (Vec::new(), Vec::<Wired>::new());
    for row in rows {
        let choices = &mut Choices::new(row);
        let (repeats, fresh) = (choices.one_in(8), Stage::any(choices, usual, spelling.has_offsets()));
        let stage = stages.last().filter(|_| repeats).map_or(fresh, |previous| previous.stage.clone());
        let previous = stages.last().and_then(|previous| previous.buffers.last().copied());
        stages.push(wire(choices, stage, previous, &mut buffers));
    }
    // `Next` reads one element beyond the extent, and atomics use the first four.
    let reach = |stage: &Stage| stage.extent() + u64::from(stage.reads.contains(&Reach::Next));
    for (index, buffer) in buffers.iter_mut().enumerate() {
        let users = stages.iter().filter(|wired| wired.buffers.contains(&index));
        buffer.len = users.map(|wired| reach(&wired.stage)).fold(4, u64::max);
        buffer.temp &= stages.last().and_then(|last| last.buffers.last()) != Some(&index);
    }

    let mut unit = Unit::new(Dialect::llvm(version));
    spelling.start_module(&mut unit);
    let mut kernels = Vec::new();
    let launch = |Wired { stage, buffers: used }: &Wired| {
        let binding = |&index: &usize| Binding {
            buffer: format!("b{index}"),
            is_float: buffers[index].ty.is_float(),
            is_unique: used.iter().filter(|&&other| other == index).count() == 1,
        };
        let written = kernel::write(&mut unit, spelling, is_raw, stage, &Vec::from_iter(used.iter().map(binding)));
        Launch::new(define(&mut unit, spelling, &mut kernels, &written), stage.range, written.args)
    };
    let launches: Vec<Launch> = stages.iter().map(launch).collect();
    let buffers = buffers.into_iter().enumerate().map(|(index, buffer)| (format!("b{index}"), buffer));
    let is_fusible =
        (1..stages.len()).all(|later| stages[..later].iter().all(|first| first.may_fuse_with(&stages[later])));
    KernelPipeline {
        text: unit.finish(),
        version,
        plan: Plan::new(buffers, launches),
        technique: is_fusible.then_some(Technique::InPlace),
    }
}

/// Chooses the buffers of a stage. Its first read is usually of what the stage before it wrote.
fn wire(choices: &mut Choices<'_>, stage: Stage, previous: Option<usize>, buffers: &mut Vec<Buffer>) -> Wired {
    let mut used = Vec::new();
    for position in 0..stage.reads.len() {
        let (kind, any) = (choices.below(8), choices.below(buffers.len().max(1)));
        used.push(match (previous, position, kind) {
            (Some(previous), 0, 0..=6) => previous,
            (Some(_), _, 4..) => any,
            _ => {
                let (ty, init) =
                    (choices.pick(&[ScalarType::I32, ScalarType::F32]), Init::Random(buffers.len() as u64));
                buffers.push(Buffer::new(ty, 0).with_init(init));
                buffers.len() - 1
            }
        });
    }
    let is_atomic = stage.writing == Writing::Atomically;
    let (reuses, old) = (choices.one_in(4), choices.below(buffers.len()));
    let would_race =
        used.iter().zip(&stage.reads).any(|(&buffer, reach)| buffer == old && (is_atomic || !reach.is_own()));
    if reuses && !would_race && !(is_atomic && buffers[old].ty.is_float()) {
        used.push(old);
    } else {
        let ty = if choices.one_in(3) && !is_atomic { ScalarType::F32 } else { ScalarType::I32 };
        let init = choices.pick(&[Init::Zero, Init::Iota, Init::Random(buffers.len() as u64)]);
        used.push(buffers.len());
        buffers.push(Buffer::new(ty, 0).with_init(init).with_temp(!choices.one_in(4)));
    }
    Wired { stage, buffers: used }
}
