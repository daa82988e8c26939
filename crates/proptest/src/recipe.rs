//! The description from which every sample is built, and how it shrinks.
//!
//! A recipe is rows of bytes: one for the settings, then one for each statement or launch. A builder reads its choices
//! from them, and makes something valid of any bytes at all. So shrinking is free to drop rows and lower bytes, and
//! builders list the simplest alternative first.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use proptest::prelude::RngExt;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

const ROW_LEN: usize = 48;

pub(crate) type Row = [u8; ROW_LEN];

/// Reads choices from a row; beyond its end, each is the first alternative.
pub(crate) struct Choices<'a>(&'a [u8]);

impl<'a> Choices<'a> {
    pub(crate) fn new(row: &'a [u8]) -> Self {
        Self(row)
    }

    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    /// A number below `count`, which is at most 256.
    pub(crate) fn below(&mut self, count: usize) -> usize {
        usize::from(self.byte()) % count
    }

    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub(crate) fn pick<T: Clone>(&mut self, alternatives: &[T]) -> T {
        alternatives[self.below(alternatives.len())].clone()
    }

    /// A position in a list of `len` things, more often near its end.
    pub(crate) fn recent(&mut self, len: usize) -> usize {
        let byte = usize::from(self.byte());
        len - 1 - (if byte < 128 { byte % 2 } else { byte }) % len
    }

    /// Any 64 bits, but mostly those at which arithmetic has its corner cases.
    pub(crate) fn bits(&mut self, width: u32) -> u64 {
        let (kind, byte, width) = (self.below(8), self.byte(), width.min(64));
        let power = 1_u64 << (u32::from(byte) % width);
        let bits = match kind {
            0..=2 => u64::from(byte % 5),
            3 => !u64::from(byte % 3),
            4 => power,
            5 => power - 1,
            6 => (1_u64 << (width - 1)) - u64::from(byte % 2),
            _ => u64::from(byte).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29),
        };
        bits & u64::MAX >> (64 - width)
    }
}

/// A strategy for what `build` makes of the settings and of a number of further `rows`.
#[derive(Debug, Clone)]
pub(crate) struct Recipes<T> {
    pub(crate) rows: RangeInclusive<usize>,
    pub(crate) build: fn(&Row, &[Row]) -> T,
}

impl<T: Debug + Clone + PartialEq> Strategy for Recipes<T> {
    type Tree = Shrinker<T>;
    type Value = T;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let rng = runner.rng();
        let recipe: Vec<Row> = (0..=rng.random_range(self.rows.clone())).map(|_| rng.random()).collect();
        let best = Built { value: (self.build)(&recipe[0], &recipe[1..]), recipe };
        Ok(Shrinker { recipes: self.clone(), best, trial: None, edits: Vec::new(), improved: true })
    }
}

struct Built<T> {
    recipe: Vec<Row>,
    value: T,
}

#[derive(Clone, Copy)]
enum Edit {
    Drop { first: usize, count: usize },
    Lower { row: usize, column: usize, to: u8 },
}

/// Tries edits in rounds, keeping each that still fails, until a whole round brings nothing.
pub(crate) struct Shrinker<T> {
    recipes: Recipes<T>,
    best: Built<T>,
    trial: Option<Built<T>>,
    /// The rest of this round, last first.
    edits: Vec<Edit>,
    improved: bool,
}

impl<T: PartialEq> Shrinker<T> {
    /// Rows are dropped from the end, so that the earlier edits of a round do not move the later ones.
    fn round(&self) -> Vec<Edit> {
        let len = self.best.recipe.len();
        let places = (0..len).rev().flat_map(|row| (0..ROW_LEN).rev().map(move |column| (row, column)));
        let lowerings = places.flat_map(|(row, column)| [1, 0].map(|to| Edit::Lower { row, column, to }));
        let drops = [1, 2, 4, 16].into_iter().flat_map(|count| {
            (1..len).step_by(if count > 2 { count } else { 1 }).map(move |first| Edit::Drop { first, count })
        });
        lowerings.chain(drops).collect()
    }

    fn edited(&self, edit: Edit) -> Option<Vec<Row>> {
        let mut recipe = self.best.recipe.clone();
        match edit {
            Edit::Drop { first, count } => {
                let fits = first + count <= recipe.len() && recipe.len() - count > *self.recipes.rows.start();
                fits.then(|| drop(recipe.drain(first..first + count)))?;
            }
            Edit::Lower { row, column, to } => *recipe.get_mut(row)?.get_mut(column).filter(|byte| **byte > to)? = to,
        }
        Some(recipe)
    }

    fn next_trial(&mut self) -> bool {
        self.trial = None;
        while !self.edits.is_empty() || std::mem::take(&mut self.improved) {
            if self.edits.is_empty() {
                self.edits = self.round();
            }
            let Some(recipe) = self.edits.pop().and_then(|edit| self.edited(edit)) else { continue };
            let built = Built { value: (self.recipes.build)(&recipe[0], &recipe[1..]), recipe };
            if built.value != self.best.value {
                self.trial = Some(built);
                return true;
            }
            self.best = built;
        }
        false
    }
}

impl<T: Debug + Clone + PartialEq> ValueTree for Shrinker<T> {
    type Value = T;

    fn current(&self) -> T {
        self.trial.as_ref().unwrap_or(&self.best).value.clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(trial) = self.trial.take() {
            (self.best, self.improved) = (trial, true);
        }
        self.next_trial()
    }

    fn complicate(&mut self) -> bool {
        self.trial.is_some() && self.next_trial()
    }
}
