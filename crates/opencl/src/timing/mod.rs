//! Timing plans on a device: to compare them, to choose among them, and to learn the device's costs.

mod calibrate;
mod compare;
mod measure;
mod probes;
mod samples;

use std::fmt;

pub use self::compare::{Comparison, GroupTimes};

/// What a long measurement is doing now. It prints as a line for people.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// The driver is compiling the kernels of this plan.
    Building(&'a str),
    /// The plans are about to be timed for this time, counted from 1.
    Round(usize),
    /// This field of a [`Device`](sinter_gpu::Device) is being measured.
    Calibrating(&'a str),
    /// A candidate is left out, for this reason. Unlike the others, this is worth keeping on the screen.
    Discarded(&'a str),
}

impl fmt::Display for Progress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Building(plan) => write!(f, "building {plan}"),
            Self::Round(round) => write!(f, "timing, round {round}"),
            Self::Calibrating(field) => write!(f, "measuring {field}"),
            Self::Discarded(why) => write!(f, "a candidate is left out: {why}"),
        }
    }
}
