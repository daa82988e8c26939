//! Fusing by measurement.
//!
//! The candidates are whole schedules: the one that the estimates favour, and the aggressive one. Each is run as a
//! whole plan, so that every launch finds the data that it expects, in the caches where the launch before left it.

use sinter_fusion::{Analysis, Cost, FuseOptions, FusedLaunch, Fusion, Schedule, analyze, apply, choose, schedule};
use sinter_gpu::Plan;
use sinter_ir::Module;

use super::Progress;
use super::compare::differences;
use super::samples::Samples;
use crate::accelerator::Accelerator;
use crate::buffers::Buffers;
use crate::error::Error;
use crate::executable::Executable;

/// A gain must be this many times the noise.
const STANDARD_ERRORS: f64 = 2.0;
/// However quiet the machine is, a smaller gain may not be there in the next process.
const LEAST_MARGIN: f64 = 0.03;

/// The times of the launches of the plan, and of those of the candidates.
struct Measured<'a> {
    unfused: &'a Samples,
    schedules: &'a [Schedule],
    samples: &'a [Samples],
}

impl Cost for Measured<'_> {
    fn time(&self, _: &Analysis<'_>, launch: &FusedLaunch) -> f64 {
        if let Some(alone) = launch.as_alone() {
            return self.unfused.launch(alone.index());
        }
        let time = |(schedule, samples): (&Schedule, &Samples)| {
            Some(samples.launch(schedule.launches.iter().position(|own| own == launch)?))
        };
        self.schedules.iter().zip(self.samples).find_map(time).unwrap_or(f64::INFINITY)
    }

    fn margin(&self) -> f64 {
        let noisiest = self.samples.iter().map(Samples::noise).fold(0.0, f64::max);
        (STANDARD_ERRORS * self.unfused.noise().hypot(noisiest)).max(LEAST_MARGIN)
    }
}

impl Accelerator {
    /// Like [`sinter_fusion::fuse`], but a group is kept only if it is faster here by more than the noise.
    ///
    /// The device of `options` is this one's unless it is set, and `aggressive` makes no difference.
    pub fn fuse(
        &self,
        module: &mut Module,
        plan: &Plan,
        options: &FuseOptions,
        progress: &dyn Fn(Progress<'_>),
    ) -> Result<Fusion, Error> {
        let mut options = options.clone();
        options.device.get_or_insert_with(|| self.device().clone());
        let buffers = Buffers::new(self, plan)?;
        progress(Progress::Building("the unfused plan"));
        let unfused = Executable::new(&buffers, module, plan)?;
        unfused.run()?;
        let expected = buffers.results()?;
        unfused.run()?;
        let unsteady = differences(&expected, &buffers.results()?);

        let (mut schedules, mut executables) = (Vec::new(), Vec::new());
        for (aggressive, name) in [(false, "the fusion that is expected to pay"), (true, "the aggressive fusion")] {
            options.aggressive = aggressive;
            let mut copy = module.extract(plan.bind(module)?.into_iter().map(Into::into));
            let analysis = analyze(&mut copy, plan, &options)?;
            let candidate = schedule(&analysis, analysis.device());
            if schedules.contains(&candidate) {
                continue;
            }
            progress(Progress::Building(name));
            let fusion = apply(&mut copy, &analysis, &candidate).expect("the search proposes only what is legal");
            let tried = Executable::new(&buffers, &copy, &fusion.plan).and_then(|executable| {
                executable.run()?;
                Ok((executable, differences(&expected, &buffers.results()?)))
            });
            match tried {
                Ok((executable, different)) if different.iter().all(|name| unsteady.contains(name)) => {
                    schedules.push(candidate);
                    executables.push(executable);
                }
                Ok((_, different)) => {
                    progress(Progress::Discarded(&format!(
                        "{name} leaves other bytes in `{}`",
                        different.join("`, `")
                    )));
                }
                Err(error) => progress(Progress::Discarded(&format!("{name} does not run: {error}"))),
            }
        }

        let plans: Vec<&Executable<'_>> = [&unfused].into_iter().chain(&executables).collect();
        let samples = Samples::take(&plans, progress)?;
        let measured = Measured { unfused: &samples[0], schedules: &schedules, samples: &samples[1..] };
        let analysis = analyze(module, plan, &options)?;
        let chosen = choose(&analysis, &schedules, &measured);
        Ok(apply(module, &analysis, &chosen).expect("what is chosen is legal"))
    }
}
