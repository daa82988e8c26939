//! How time and memory grow when the input grows tenfold, for each stage and each registered pass.
//!
//! One module of the large size is set against ten of the small, so that both sides start with as much in the
//! processor's caches. Time is the thread's own, the least of two or more tries. Memory is the heap's peak, with the module.

pub mod launches;
mod shapes;

use std::time::Duration;

use cpu_time::ThreadTime;
use peak_alloc::PeakAlloc;
pub use shapes::{Growth, SHAPES, Shape, arithmetic_chain};
use sinter_ir::Module;
use sinter_passes::{Context, Pipeline, Registry};

/// How many times larger the large input is.
pub const FACTOR: usize = 10;

/// The size of the small input, unless another is asked for.
pub const SMALL: usize = 300;

/// A ratio above this is often noise, and is measured with more care.
const DOUBTFUL: f64 = 11.5;
const MOST_TRIES: usize = 15;

/// A pass that has less to do than this on the large input is lost in the clock's noise.
const MEASURABLE: Duration = Duration::from_millis(1);

/// Something that is done to a module.
#[derive(Debug)]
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
#[derive(Debug)]
struct Input {
    text: String,
    module: Module,
}

impl Input {
    fn new(shape: &Shape, size: usize) -> Self {
        let text = (shape.text)(size);
        let module = sinter_parser::parse(&text).unwrap_or_else(|error| panic!("{}: {error}", shape.name));
        Self { text, module }
    }
}

/// A small and a large member of one shape.
#[expect(missing_debug_implementations, reason = "the allocator has none")]
pub struct Pair<'a> {
    shape: &'a Shape,
    size: usize,
    small: Input,
    large: Input,
    heap: &'a PeakAlloc,
}

impl<'a> Pair<'a> {
    /// `size` is that of the small one, and `heap` is the global allocator.
    pub fn new(shape: &'a Shape, size: usize, heap: &'a PeakAlloc) -> Self {
        Self { shape, size, small: Input::new(shape, size), large: Input::new(shape, FACTOR * size), heap }
    }

    /// How the cost of `work` grows, unless it is refused or too brief to time.
    pub fn compare(&self, work: &Work) -> Option<Ratios> {
        let (mut small, mut large) = (Cost::UNKNOWN, Cost::UNKNOWN);
        let time = |small: Cost, large: Cost| FACTOR as f64 * large.time.div_duration_f64(small.time);
        for tries in 0..MOST_TRIES {
            large = large.min(work.cost(&self.large, 1, self.heap).filter(|cost| cost.time >= MEASURABLE)?);
            small = small.min(work.cost(&self.small, FACTOR, self.heap)?);
            if tries >= 1 && time(small, large) <= DOUBTFUL {
                break;
            }
        }
        let memory = large.bytes as f64 / small.bytes as f64;
        let memory = if memory <= DOUBTFUL { memory } else { self.mean_memory_ratio(work)? };
        Some(Ratios { time: time(small, large), memory, large: large.time })
    }

    /// Tables double as they grow, so one pair of sizes can give anything from 8 to 16. These sizes span one doubling.
    fn mean_memory_ratio(&self, work: &Work) -> Option<f64> {
        let bytes = |size| Some(work.cost(&Input::new(self.shape, size), 1, self.heap)?.bytes as f64);
        let sizes = [100, 119, 141, 168].map(|percent| self.size * percent / 100);
        let ratios = sizes.iter().map(|&size| Some(bytes(FACTOR * size)? / bytes(size)?));
        Some(ratios.sum::<Option<f64>>()? / sizes.len() as f64)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    /// For all copies.
    time: Duration,
    /// The peak for one.
    bytes: usize,
}

impl Cost {
    const UNKNOWN: Self = Self { time: Duration::MAX, bytes: 0 };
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

    /// The shapes in which there is something to do.
    pub fn busy_shapes(&self) -> impl Iterator<Item = &'static Shape> {
        SHAPES.iter().filter(|shape| {
            let (Input { text, mut module }, mut cx) = (Input::new(shape, 8), Context::default());
            let before = module.to_string();
            self.run(&text, &mut module, &mut cx).is_some()
                && (!matches!(self, Self::Passes(..))
                    || module.to_string() != before
                    || !cx.take_report().printed.is_empty())
        })
    }

    /// Gives `None` if a pass refuses the module.
    fn run(&self, text: &str, module: &mut Module, cx: &mut Context) -> Option<()> {
        match self {
            Self::Parse => sinter_parser::parse(text).ok().map(|parsed| *module = parsed),
            Self::Verify => module.verify().ok(),
            Self::Print => module.write_to(&mut std::io::sink()).ok(),
            Self::Passes(_, pipeline) => pipeline.run_with(module, cx).ok().map(drop),
        }
    }

    fn cost(&self, input: &Input, copies: usize, heap: &PeakAlloc) -> Option<Cost> {
        let before = heap.current_usage();
        let fresh = || if let Self::Parse = self { Module::default() } else { input.module.clone() };
        let mut modules: Vec<(Module, Context)> = (0..copies).map(|_| (fresh(), Context::default())).collect();
        let (held, mut peak) = ((heap.current_usage() - before) / copies, 0);
        let start = ThreadTime::now();
        for (module, cx) in &mut modules {
            let before = heap.current_usage();
            heap.reset_peak_usage();
            self.run(&input.text, module, cx)?;
            peak = held + heap.peak_usage() - before;
        }
        Some(Cost { time: start.elapsed(), bytes: peak })
    }
}

#[cfg(test)]
mod tests {
    use super::{Context, Growth, Input, SHAPES, Work};

    #[test]
    fn every_shape_is_valid_and_stays_so() {
        let works = Work::all();
        for shape in SHAPES {
            let Input { text, module } = Input::new(shape, 8);
            for work in &works {
                let mut module = module.clone();
                work.run(&text, &mut module, &mut Context::default());
                assert_eq!(module.verify(), Ok(()), "{} on {}", work.name(), shape.name);
            }
        }
    }

    #[test]
    fn every_pass_has_work_that_grows_both_ways() {
        let is_idle = |&(work, growth): &(&Work, Growth)| work.busy_shapes().all(|shape| shape.growth != growth);
        let all = Work::all();
        let cases = all.iter().flat_map(|work| [(work, Growth::Functions), (work, Growth::Body)]);
        let idle: Vec<_> = cases.filter(is_idle).map(|(work, growth)| (work.name(), growth)).collect();
        assert_eq!(idle, []);
    }
}
