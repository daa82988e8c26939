//! The state of one work-item: its frames, and how far it has come.

use smallvec::SmallVec;

use crate::code::{Pc, Point, Program, Step};
use crate::lane::Lane;

pub(crate) struct Frame {
    /// Its registers are `base..end` of the thread's.
    pub(crate) base: usize,
    pub(crate) end: usize,
    /// How many stack objects its callers have.
    pub(crate) stack_len: usize,
    /// Where the caller goes on, and where in the thread's registers it wants the result.
    pub(crate) return_to: Pc,
    pub(crate) result: usize,
}

impl Frame {
    pub(crate) fn cost(&self) -> u64 {
        ((self.end - self.base) * size_of::<Lane>() + size_of::<Self>()) as u64
    }
}

/// A work-item, or a call from the host.
#[derive(Default)]
pub(crate) struct Thread {
    /// The step that it is at, or stopped at.
    pub(crate) pc: Pc,
    /// After the last return, the result is at the start.
    pub(crate) registers: Vec<Lane>,
    pub(crate) frames: Vec<Frame>,
    pub(crate) stack: Vec<Lane>,
}

/// How far a waiting thread has come. Threads with equal progress are at one call, through the same calls, in the same
/// iteration of each loop. A thread can only ever catch up with one whose progress is greater.
///
/// For each frame from the outermost, it lists the rank and the iteration of each loop that the thread is in, and then
/// the rank of its block and its step. So in `for (i...) { A; if (c) B; C; } D;` the order is `A` to `C` with `i = 0`,
/// the same with `i = 1` and so on, then `D`.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Progress(SmallVec<[u64; 8]>);

impl Thread {
    /// The registers of the innermost frame.
    pub(crate) fn own_registers(&mut self) -> &mut [Lane] {
        let base = self.frames.last().map_or(0, |frame| frame.base);
        &mut self.registers[base..]
    }

    /// The step that each frame is at, from the outermost.
    fn steps(&self) -> impl Iterator<Item = Pc> {
        self.frames.iter().skip(1).map(|frame| frame.return_to - 1).chain([self.pc])
    }

    /// Whether both came to the same step through the same calls, in whichever iteration.
    pub(crate) fn is_at_same_call(&self, other: &Self) -> bool {
        self.steps().eq(other.steps())
    }

    pub(crate) fn progress(&self, program: &Program) -> Progress {
        let mut path = SmallVec::new();
        for (frame, pc) in self.frames.iter().zip(self.steps()) {
            let Point { rank, mut innermost } = match &program.steps[pc as usize] {
                Step::Call(call) => call.point,
                Step::Meet(meeting) => meeting.point,
                _ => unreachable!("a frame waits only for a callee or for other threads"),
            };
            let start = path.len();
            path.extend([pc.into(), rank.into()]);
            while let Some(around) = innermost.map(|id| &program.loops[id.0 as usize]) {
                path.extend([self.registers[frame.base + around.counter as usize].bits, around.header.rank.into()]);
                innermost = around.header.innermost;
            }
            path[start..].reverse();
        }
        Progress(path)
    }
}
