//! Learning which batches are worth holding back.
//!
//! A launch that is held back does not run while the program prepares the next, so holding has a price even if the
//! batch is fused in the end. By default a launch is held only if the launches so far start a batch whose plan is
//! ready and has paid, or is expected to. A batch is known here by its signature: its kernels and their ranges.

use std::time::{Duration, Instant};

use hashlink::LinkedHashMap;
use rustc_hash::FxHashMap;

const MOST_HABITS: usize = 1024;
/// The first batches of a program are prepared at first sight, since an earlier run may have left their binaries.
const EAGER_HABITS: u64 = 8;
/// A batch is held only if it is expected to take at most this part of its time.
const EXPECTED_SHARE: f64 = 0.95;
/// From this sighting on, a batch runs unfused whenever the count has doubled, to see if that is still slower.
const FIRST_PROBE: u64 = 32;

/// What became of a batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Passed,
    /// It was held back, but there was no plan for its buffers and scalars.
    Missed,
    Fused,
}

pub(super) struct Sighting<'a> {
    /// The signature of each of its prefixes, the last of which is its own.
    pub(super) signatures: &'a [u64],
    /// The time from its first launch to its end.
    pub(super) span: Duration,
    /// The part of that which the program took, and not the driver.
    pub(super) host: Duration,
    pub(super) fate: Fate,
}

/// A batch whose results the program may be about to wait for.
pub(super) struct Cycle {
    pub(super) signature: u64,
    pub(super) fate: Fate,
    pub(super) start: Instant,
}

/// The estimates for a batch, in nanoseconds.
#[derive(Clone, Copy)]
pub(super) struct Gain {
    pub(super) before: f64,
    pub(super) after: f64,
}

/// The last few of some times.
#[derive(Default)]
struct Recent(Vec<Duration>);

impl Recent {
    fn push(&mut self, time: Duration) {
        const KEPT: usize = 5;
        self.0.push(time);
        self.0.drain(..self.0.len().saturating_sub(KEPT));
    }

    /// The nanoseconds of the shortest, which noise has touched least, if there are `enough`.
    fn best(&self, enough: usize) -> Option<f64> {
        self.0.iter().min().filter(|_| self.0.len() >= enough).map(|time| time.as_nanos() as f64)
    }
}

/// All that is known of the batches with one signature.
#[derive(Default)]
struct Habit {
    prefixes: Vec<u64>,
    sightings: u64,
    hits: u64,
    misses: u64,
    host: Recent,
    span: Recent,
    /// The times from the first launch until the program had its results.
    unfused: Recent,
    fused: Recent,
    /// It is there once a plan is ready.
    gain: Option<Gain>,
    is_held: bool,
}

impl Habit {
    /// Unfused, the device works while the program does. Fused, it starts when the program is done.
    fn is_expected_to_pay(&self, gain: Gain) -> bool {
        // The first sighting may include the program's own compiling.
        let unfused = self.unfused.best(2).unwrap_or_else(|| self.span.best(1).unwrap_or(0.0).max(gain.before));
        self.host.best(1).unwrap_or(0.0) + unfused * gain.after / gain.before < EXPECTED_SHARE * unfused
    }

    fn verdict(&self) -> Result<(), &'static str> {
        let gain =
            self.gain.ok_or("its batch had not repeated, was still being built, or has nothing that pays to fuse")?;
        match (self.fused.best(3), self.unfused.best(1)) {
            _ if self.misses > self.hits / 4 + 2 => {
                Err("its batch keeps changing its buffers or the scalars that proofs use")
            }
            _ if self.sightings >= FIRST_PROBE && self.sightings.is_power_of_two() => {
                Err("its batch was timed unfused")
            }
            (Some(fused), Some(unfused)) if fused < unfused => Ok(()),
            (Some(_), Some(_)) => Err("its batch was measured to be no faster fused"),
            _ if self.is_expected_to_pay(gain) => Ok(()),
            _ => Err("the device would idle for longer than fusing its batch saves"),
        }
    }
}

#[derive(Default)]
pub(super) struct Forecast {
    /// The one that was seen last is last.
    habits: LinkedHashMap<u64, Habit>,
    habits_seen: u64,
    /// For the signature of each prefix of a batch that is held, how many such batches have it.
    expected: FxHashMap<u64, usize>,
}

impl Forecast {
    /// Whether to hold back the launch that gives a batch this signature.
    pub(super) fn expects(&self, signature: u64) -> bool {
        self.expected.contains_key(&signature)
    }

    /// Returns whether it is time to prepare a plan for the batch.
    pub(super) fn note(&mut self, sighting: &Sighting<'_>) -> bool {
        let Some(&signature) = sighting.signatures.last() else { return false };
        if self.habits.to_back(&signature).is_none() {
            self.habits_seen += 1;
            if let Some((&oldest, _)) = self.habits.front().filter(|_| self.habits.len() >= MOST_HABITS) {
                self.change(oldest, |habit| habit.gain = None);
                self.habits.pop_front();
            }
            self.habits.insert(signature, Habit { prefixes: sighting.signatures.to_vec(), ..Habit::default() });
        }
        let (is_eager, mut is_due) = (self.habits_seen <= EAGER_HABITS, false);
        self.change(signature, |habit| {
            habit.sightings += 1;
            habit.host.push(sighting.host);
            let is_round = match habit.sightings {
                1 => is_eager,
                sightings => sightings <= 4 || sightings.is_power_of_two(),
            };
            match sighting.fate {
                Fate::Passed => habit.span.push(sighting.span),
                Fate::Missed => habit.misses += 1,
                Fate::Fused => habit.hits += 1,
            }
            // A run of misses is forgiven in time.
            if is_round && sighting.fate == Fate::Passed {
                habit.misses /= 2;
            }
            is_due = if habit.gain.is_some() { sighting.fate == Fate::Missed } else { is_round };
        });
        is_due
    }

    pub(super) fn note_cycle(&mut self, cycle: &Cycle, time: Duration) {
        self.change(cycle.signature, |habit| match cycle.fate {
            Fate::Passed => habit.unfused.push(time),
            Fate::Missed => {}
            Fate::Fused => habit.fused.push(time),
        });
    }

    pub(super) fn is_worth_building(&self, signature: u64, gain: Gain) -> bool {
        self.habits.get(&signature).is_some_and(|habit| habit.sightings >= 2 && habit.is_expected_to_pay(gain))
    }

    /// A plan is ready, if there is a `gain`.
    pub(super) fn prepared(&mut self, signature: u64, gain: Option<Gain>) {
        self.change(signature, |habit| habit.gain = gain.or(habit.gain));
    }

    /// Why a batch has not been fused. It completes "a kernel is not fused, because".
    pub(super) fn explain(&self, signature: u64) -> &'static str {
        let verdict = self.habits.get(&signature).and_then(|habit| habit.verdict().err());
        verdict.unwrap_or("its batch was timed unfused, or had buffers or scalars that were not proved yet")
    }

    fn change(&mut self, signature: u64, change: impl FnOnce(&mut Habit)) {
        let Some(habit) = self.habits.get_mut(&signature) else { return };
        change(habit);
        if habit.is_held == habit.verdict().is_ok() {
            return;
        }
        habit.is_held = !habit.is_held;
        for &prefix in &habit.prefixes {
            let count = self.expected.entry(prefix).or_default();
            *count = if habit.is_held { *count + 1 } else { *count - 1 };
            if *count == 0 {
                self.expected.remove(&prefix);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HALVED: Gain = Gain { before: 2e6, after: 1e6 };

    /// A batch of two launches on which the program spends `host` ms, and whose results take `cycle` ms in all.
    fn see(forecast: &mut Forecast, fate: Fate, host: u64, cycle: u64) -> bool {
        let [host, time] = [host, cycle].map(Duration::from_millis);
        let is_due = forecast.note(&Sighting { signatures: &[1, 2], span: host, host, fate });
        forecast.note_cycle(&Cycle { signature: 2, fate, start: Instant::now() }, time);
        is_due
    }

    fn ready(host: u64) -> Forecast {
        let mut forecast = Forecast::default();
        see(&mut forecast, Fate::Passed, 900, 1000);
        assert!(
            !forecast.is_worth_building(2, HALVED)
                && see(&mut forecast, Fate::Passed, host, 10)
                && !forecast.expects(1)
        );
        forecast.prepared(2, Some(HALVED));
        forecast
    }

    #[test]
    fn a_batch_is_held_once_its_plan_is_ready_unless_the_device_would_idle() {
        assert_eq!([1, 2, 3].map(|prefix| ready(1).expects(prefix)), [true, true, false]);
        assert!(!ready(8).expects(1) && !ready(8).is_worth_building(2, HALVED));
    }

    #[test]
    fn measurement_overrules_the_estimate() {
        let mut forecast = ready(1);
        (0..3).for_each(|_| _ = see(&mut forecast, Fate::Fused, 1, 11));
        assert!(!forecast.expects(1) && forecast.explain(2).contains("no faster"));
    }

    #[test]
    fn a_batch_that_pays_is_still_timed_unfused_now_and_then() {
        let mut forecast = ready(1);
        let fate = |forecast: &Forecast| if forecast.expects(1) { Fate::Fused } else { Fate::Passed };
        let fates = (0..200).map(|_| {
            let fate = fate(&forecast);
            see(&mut forecast, fate, 1, if fate == Fate::Fused { 5 } else { 10 });
            fate
        });
        assert_eq!(fates.filter(|&fate| fate == Fate::Passed).count(), 3);
    }

    #[test]
    fn a_batch_that_keeps_missing_is_not_held() {
        let mut forecast = ready(1);
        assert!((0..3).all(|_| see(&mut forecast, Fate::Missed, 1, 10)) && !forecast.expects(1));
    }
}
