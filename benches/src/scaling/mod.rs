//! How time and memory grow when the input grows tenfold, for each stage and each registered pass.
//!
//! One module of the large size is set against ten of the small, so that both sides start with as much in the
//! processor's caches. Time is the thread's own, the least of a few tries. Memory is the heap's peak, with the module.

mod shapes;

use std::time::Duration;

use cpu_time::ThreadTime;
use peak_alloc::PeakAlloc;
pub use shapes::{Growth, SHAPES, Shape};
use sinter_ir::Module;
use sinter_passes::{Context, Pipeline, Preserved, Registry};

/// How many times larger the large input is.
pub const FACTOR: usize = 10;

/// The size of the small input, unless another is asked for.
pub const SMALL: usize = 1000;

const TRIES: usize = 3;

/// A pass that has less to do than this on the large input is lost in the clock's noise.
const MEASURABLE: Duration = Duration::from_millis(1);

/// Something that is done to a module.
pub enum Work {
    /// Reading its text.
    Parse,
    /// Verifying it.
    Verify,
    /// Writing its text.
    Print,
    /// Running passes, named by their text.
    Passes(String, Pipeline),
}

/// How many times as much the large input costs as the small.
#[derive(Debug, Clone, Copy)]
pub struct Ratios {
    /// Of time.
    pub time: f64,
    /// Of memory.
    pub memory: f64,
    /// The time for the large input.
    pub large: Duration,
}

/// A member of a shape.
pub struct Input {
    text: String,
    module: Module,
}

impl Input {
    /// The member of this size.
    pub fn new(shape: &Shape, size: usize) -> Self {
        let text = (shape.text)(size);
        let module = sinter_parser::parse(&text).unwrap_or_else(|error| panic!("{}: {error}", shape.name));
        Self { text, module }
    }
}

impl Work {
    /// The stages, each registered pass, and the pipelines that users run most.
    pub fn all() -> Vec<Self> {
        let registry = Registry::default();
        let passes = registry
            .passes()
            .map(|(name, _)| name)
            .chain(["default<O2>", "sycl-fusion"])
            .map(|name| Self::Passes(name.to_owned(), registry.parse(name).expect("no pass needs an option")));
        [Self::Parse, Self::Verify, Self::Print].into_iter().chain(passes).collect()
    }

    /// What tables call it.
    pub fn name(&self) -> &str {
        match self {
            Self::Parse => "parse",
            Self::Verify => "verify",
            Self::Print => "print",
            Self::Passes(name, _) => name,
        }
    }

    /// Returns whether there was anything to do, or `None` if a pass refuses the module.
    fn run(&self, text: &str, module: &mut Module) -> Option<bool> {
        match self {
            Self::Parse => *module = sinter_parser::parse(text).ok()?,
            Self::Verify => module.verify().ok()?,
            Self::Print => module.write_to(&mut std::io::sink()).ok()?,
            Self::Passes(_, pipeline) => {
                let mut cx = Context::default();
                let preserved = pipeline.run_with(module, &mut cx).ok()?;
                return Some(preserved != Preserved::ALL || !cx.take_report().printed.is_empty());
            }
        }
        Some(true)
    }

    /// The time for `copies` of the input, and the peak of bytes for one.
    fn cost(&self, input: &Input, copies: usize, heap: &PeakAlloc) -> Option<(Duration, usize)> {
        let before = heap.current_usage();
        let fresh = || if let Self::Parse = self { Module::default() } else { input.module.clone() };
        let mut modules: Vec<Module> = (0..copies).map(|_| fresh()).collect();
        let (held, mut peak) = ((heap.current_usage() - before) / copies, 0);
        let start = ThreadTime::now();
        for module in &mut modules {
            let before = heap.current_usage();
            heap.reset_peak_usage();
            self.run(&input.text, module)?;
            peak = held + heap.peak_usage() - before;
        }
        Some((start.elapsed(), peak))
    }

    /// Compares the two inputs, unless the work is refused or too brief to time. `heap` is the global allocator.
    pub fn compare(&self, small: &Input, large: &Input, heap: &PeakAlloc) -> Option<Ratios> {
        let (mut all_small, mut one_large) = ((Duration::MAX, 0), (Duration::MAX, 0));
        for _ in 0..TRIES {
            one_large = one_large.min(self.cost(large, 1, heap).filter(|cost| cost.0 >= MEASURABLE)?);
            all_small = all_small.min(self.cost(small, FACTOR, heap)?);
        }
        Some(Ratios {
            time: FACTOR as f64 * one_large.0.div_duration_f64(all_small.0),
            memory: one_large.1 as f64 / all_small.1 as f64,
            large: one_large.0,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Growth, Input, SHAPES, Work};

    #[test]
    fn every_shape_is_valid_and_stays_so() {
        for shape in SHAPES {
            let Input { text, module } = Input::new(shape, 8);
            for work in Work::all() {
                let mut module = module.clone();
                work.run(&text, &mut module);
                assert_eq!(module.verify(), Ok(()), "{} on {}", work.name(), shape.name);
            }
        }
    }

    #[test]
    fn every_pass_has_work_that_grows_both_ways() {
        let is_idle = |&(work, growth): &(&Work, Growth)| {
            let mut inputs = SHAPES.iter().filter(|shape| shape.growth == growth).map(|shape| Input::new(shape, 8));
            !inputs.any(|mut input| work.run(&input.text, &mut input.module) == Some(true))
        };
        let all = Work::all();
        let cases = all.iter().flat_map(|work| [(work, Growth::Functions), (work, Growth::Body)]);
        let idle: Vec<_> = cases.filter(is_idle).map(|(work, growth)| (work.name(), growth)).collect();
        assert_eq!(idle, []);
    }
}
