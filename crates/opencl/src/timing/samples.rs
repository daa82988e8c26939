//! Running plans in turns until their times are known well enough.

use std::time::{Duration, Instant};

use super::Progress;
use crate::error::Error;
use crate::executable::Executable;

/// Timing ends once the median of each plan is known to within this fraction.
const STEADY: f64 = 0.01;
/// It also ends after this long, if the least rounds are done.
const PATIENCE: Duration = Duration::from_secs(3);
const LEAST_ROUNDS: usize = 9;
const MOST_ROUNDS: usize = 1000;

/// The nanoseconds that each launch of a plan took, for each round.
#[derive(Debug, Default)]
pub(super) struct Samples {
    rounds: Vec<Vec<f64>>,
}

impl Samples {
    /// Times `plans`, each of which has run before. They take turns, so that a change in the machine's load hits all.
    pub(super) fn take(plans: &[&Executable<'_>], progress: &dyn Fn(Progress<'_>)) -> Result<Vec<Self>, Error> {
        let mut all: Vec<Self> = plans.iter().map(|_| Self::default()).collect();
        let start = Instant::now();
        for round in 1..=MOST_ROUNDS {
            progress(Progress::Round(round));
            for (plan, samples) in plans.iter().zip(&mut all) {
                samples.rounds.push(plan.run()?);
            }
            if round >= LEAST_ROUNDS && (start.elapsed() > PATIENCE || all.iter().all(|one| one.noise() < STEADY)) {
                break;
            }
        }
        Ok(all)
    }

    /// The median time of one launch.
    pub(super) fn launch(&self, index: usize) -> f64 {
        quantile(self.rounds.iter().map(|round| round[index]), 0.5)
    }

    /// The median time of the whole plan.
    pub(super) fn total(&self) -> f64 {
        quantile(self.totals(), 0.5)
    }

    /// The standard error of [`total`](Self::total), as a fraction of it.
    pub(super) fn noise(&self) -> f64 {
        // Of a normal distribution, the middle half is 1.35 deviations wide, and the median of n samples has an error
        // of 1.25 deviations over the root of n. Unlike the variance, the quartiles are not thrown by a few stalls.
        let deviation = (quantile(self.totals(), 0.75) - quantile(self.totals(), 0.25)) / 1.35;
        1.25 * deviation / (self.rounds.len() as f64).sqrt() / self.total().max(1.0)
    }

    fn totals(&self) -> impl Iterator<Item = f64> {
        self.rounds.iter().map(|round| round.iter().sum())
    }
}

fn quantile(values: impl Iterator<Item = f64>, fraction: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * fraction).round() as usize]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stall_moves_neither_the_times_nor_the_noise() {
        let mut samples = Samples { rounds: vec![vec![100.0, 200.0]; 8] };
        samples.rounds.push(vec![100.0, 90_000.0]);
        assert_eq!((samples.launch(1), samples.total(), samples.noise()), (200.0, 300.0, 0.0));
    }

    #[test]
    fn noise_falls_with_the_root_of_the_rounds() {
        let noise = |rounds| Samples { rounds: [90.0, 100.0, 110.0].repeat(rounds).chunks(1).map(Vec::from).collect() };
        assert!((noise(3).noise() / noise(12).noise() - 2.0).abs() < 1e-9);
    }
}
