//! Looking for a sample on which a transform goes wrong.

use std::fmt;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use sinter_ir::Module;
use sinter_passes::Pipeline;

use crate::behaviour::{Sample, Violation};
use crate::pipelines::pipelines;
use crate::programs::modules;

/// Something that changes a module: a [`Pipeline`] of passes, or a closure.
pub trait Transform {
    /// Changes `module`.
    fn apply(&self, module: &mut Module) -> Result<(), Violation>;
}

impl Transform for Pipeline {
    fn apply(&self, module: &mut Module) -> Result<(), Violation> {
        self.run(module).map(drop).map_err(|error| Violation::Failed(error.to_string()))
    }
}

impl<F: Fn(&mut Module)> Transform for F {
    fn apply(&self, module: &mut Module) -> Result<(), Violation> {
        self(module);
        Ok(())
    }
}

/// The smallest sample that was found to fail.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Counterexample<T> {
    /// The sample.
    pub sample: T,
    /// What goes wrong with it, which may be the message of a panic.
    pub reason: String,
}

impl<T: fmt::Display> fmt::Display for Counterexample<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.reason.lines().try_for_each(|line| writeln!(f, "; {line}"))?;
        write!(f, "{}", self.sample)
    }
}

impl<T: fmt::Display + fmt::Debug> std::error::Error for Counterexample<T> {}

/// Which samples are tried. The same search always tries the same ones.
///
/// ```
/// use sinter_proptest::{Search, modules};
///
/// let strip = |module: &mut sinter_ir::Module| module.strip_debug_info();
/// Search::new(16, 7).preserves_behaviour(modules(), &strip)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Search {
    /// How many.
    pub cases: u32,
    /// Where the random choices start.
    pub seed: u64,
}

impl Default for Search {
    fn default() -> Self {
        Self { cases: 256, seed: 0 }
    }
}

impl Search {
    /// A search through `cases` samples.
    pub fn new(cases: u32, seed: u64) -> Self {
        Self { cases, seed }
    }

    fn runner(self) -> TestRunner {
        TestRunner::new(Config {
            cases: self.cases,
            rng_seed: RngSeed::Fixed(self.seed),
            failure_persistence: None,
            max_shrink_iters: 100_000,
            ..Config::default()
        })
    }

    /// The samples of `strategy` that [`Search::check`] would try.
    pub fn samples<S: Strategy>(self, strategy: S) -> impl Iterator<Item = S::Value> {
        let samples = std::cell::RefCell::new(Vec::new());
        let keep = |sample| {
            samples.borrow_mut().push(sample);
            Ok(())
        };
        self.runner().run(&strategy, keep).unwrap_or_else(|error| panic!("{error}"));
        samples.into_inner().into_iter()
    }

    /// Checks that `property` holds for samples of `strategy`, and shrinks the first for which it does not.
    pub fn check<S: Strategy, E: fmt::Display>(
        self,
        strategy: S,
        property: impl Fn(&S::Value) -> Result<(), E>,
    ) -> Result<(), Counterexample<S::Value>> {
        let test = |sample| property(&sample).map_err(|error| TestCaseError::fail(error.to_string()));
        self.runner().run(&strategy, test).map_err(|error| match error {
            TestError::Fail(reason, sample) => Counterexample { sample, reason: reason.message().to_owned() },
            TestError::Abort(reason) => panic!("the strategy rejects too many values: {reason}"),
        })
    }

    /// Checks that `transform` keeps samples of `strategy` valid, and their behaviour the same.
    pub fn preserves_behaviour<S: Strategy<Value: Sample>>(
        self,
        strategy: S,
        transform: &impl Transform,
    ) -> Result<(), Counterexample<S::Value>> {
        self.check(strategy, |sample| {
            let mut module = sample.module();
            transform.apply(&mut module)?;
            sample.check(&module)
        })
    }
}

/// Tries `transform` on generated [`modules`] and kernel [`pipelines`].
///
/// # Panics
/// With the smallest sample found, if the transform fails, gives invalid IR or changes what the sample does.
#[track_caller]
pub fn assert_preserves_behaviour(transform: impl Transform) {
    let search = Search::default();
    if let Err(found) = search.preserves_behaviour(modules(), &transform) {
        panic!("the transform is wrong for this module:\n{found}");
    }
    if let Err(found) = Search::new(search.cases / 8, search.seed).preserves_behaviour(pipelines(), &transform) {
        panic!("the transform is wrong for these kernels:\n{found}");
    }
}
