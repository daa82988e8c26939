//! How often code and initializers mention each global, kept up at a cost that follows the edits.
//!
//! A global's own mentions are taken out of the counts before it is changed, and put back when someone next asks. A
//! constant passes on one mention to each of its parts for as long as it has any itself.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::Module;
use crate::handle::{Global, HandleSet, SideTable};
use crate::value::Const;

#[derive(Clone, Default)]
pub(super) struct Mentions {
    counts: SideTable<Const, u32>,
    /// The globals whose own mentions are not in the counts.
    uncounted: HandleSet<Global>,
    /// Those of `uncounted`, and maybe some that have been counted since.
    pending: Vec<Global>,
}

impl Mentions {
    /// Adds `step`, 1 or -1, for all that `global` mentions. `woken` hears of each global that gets its first mention.
    fn tally(&mut self, module: &Module, global: Global, step: i32, mut woken: impl FnMut(Global)) {
        let mut mention = |constant: Const| {
            if self.passes_on(constant, step) {
                let mut pending: SmallVec<[Const; 8]> = smallvec![constant];
                while let Some(constant) = pending.pop() {
                    constant.as_global().into_iter().for_each(&mut woken);
                    pending
                        .extend(module.constant(constant).kind.mentions().filter(|&part| self.passes_on(part, step)));
                }
            }
        };
        module[global].kind.operands().for_each(&mut mention);
        if let Some(body) = module.as_func(global).and_then(|func| module.body(func)) {
            body.constants().for_each(mention);
        }
    }

    /// Counts one mention, and returns whether it is the first to come or the last to go.
    #[inline]
    fn passes_on(&mut self, constant: Const, step: i32) -> bool {
        let count = &mut self.counts[constant];
        *count = count.wrapping_add_signed(step);
        *count == u32::from(step > 0)
    }
}

impl Module {
    fn tally(&mut self, global: Global, step: i32, woken: impl FnMut(Global)) {
        let mut mentions = std::mem::take(&mut self.mentions);
        mentions.tally(self, global, step, woken);
        self.mentions = mentions;
    }

    /// Must come before any change to what `global` mentions.
    pub(super) fn uncount(&mut self, global: Global) {
        if self.note_uncounted(global) && !self.is_removed(global) {
            self.tally(global, -1, drop);
        }
    }

    /// Returns whether `global` was counted until now.
    pub(super) fn note_uncounted(&mut self, global: Global) -> bool {
        let was_counted = self.mentions.uncounted.insert(global);
        self.mentions.pending.extend(was_counted.then_some(global));
        was_counted
    }

    pub(super) fn count(&mut self, global: Global, woken: impl FnMut(Global)) {
        if self.mentions.uncounted.remove(global) && !self.is_removed(global) {
            self.tally(global, 1, woken);
        }
    }

    fn count_pending(&mut self) {
        std::mem::take(&mut self.mentions.pending).into_iter().for_each(|global| self.count(global, drop));
    }

    /// Whether any code or initializer mentions `global`, its own included.
    pub(crate) fn is_mentioned(&mut self, global: Global) -> bool {
        self.count_pending();
        self.mentions.counts[global.into()] > 0
    }

    /// Those of `candidates` that no other global's code or initializer leads to, even through the candidates.
    ///
    /// The cost follows the size of the candidates and of what was edited since the last call, not that of the module.
    pub fn unreached_among(&mut self, candidates: &[Global]) -> Vec<Global> {
        self.count_pending();
        candidates.iter().for_each(|&global| self.uncount(global));
        let is_mentioned = |&global: &Global| self.mentions.counts[global.into()] > 0;
        let mut pending: Vec<Global> = candidates.iter().copied().filter(is_mentioned).collect();
        while let Some(global) = pending.pop() {
            self.count(global, |woken| pending.push(woken));
        }
        let mut listed = FxHashSet::default();
        candidates
            .iter()
            .copied()
            .filter(|&global| self.mentions.uncounted.contains(global) && listed.insert(global))
            .collect()
    }
}
