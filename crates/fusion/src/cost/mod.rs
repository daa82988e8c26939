//! How long a launch is expected to take.

mod lanes;
mod vectorisation;
mod workload;

use sinter_gpu::Device;

pub(crate) use self::vectorisation::Vectorisation;
pub use self::workload::Workload;
use crate::analysis::Analysis;
use crate::schedule::FusedLaunch;

/// What each of the work-items that fill a device is taken to move: a `float` in, and one out.
const USUAL_BYTES: f64 = 8.0;
/// How many times that a work-item can have on its way at once.
const MOST_IN_FLIGHT: f64 = 8.0;

/// A way to tell how long launches take. A [`Device`] estimates it; an embedder may know better, or measure.
pub trait Cost {
    /// The nanoseconds that `launch` takes, which is legal and may be one of the plan's [alone](FusedLaunch::alone).
    fn time(&self, analysis: &Analysis<'_>, launch: &FusedLaunch) -> f64;

    /// By what fraction a fused launch must be faster than its parts to be kept.
    fn margin(&self) -> f64 {
        0.02
    }
}

impl Cost for Device {
    fn time(&self, analysis: &Analysis<'_>, launch: &FusedLaunch) -> f64 {
        Workload::of(analysis, self, launch).time(self)
    }
}

impl Workload {
    /// The nanoseconds that it takes on `device`: a launch, and its work on as much of the device as it keeps busy.
    pub fn time(&self, device: &Device) -> f64 {
        let resident_groups = match device.local_memory_per_unit.checked_div(self.local_bytes) {
            Some(groups) if device.local_memory_per_unit > 0 => {
                self.groups.min((groups.max(1) * device.compute_units) as f64)
            }
            _ => self.groups,
        };
        let resident_items = self.work_items * resident_groups / self.groups;
        let busy =
            |load: f64| (load / device.filled_by as f64).min(resident_groups / device.compute_units as f64).min(1.0);
        // Memory is kept busy by bytes in flight, whether they are many work-items' or a few's.
        let in_flight = (self.bytes / self.work_items / USUAL_BYTES).clamp(1.0, MOST_IN_FLIGHT);
        let computing = self.operations * device.operation_ns
            + self.divisions * device.division_ns
            + self.gathers * device.gather_ns
            + self.barriers * device.barrier_ns;
        device.launch_ns
            + self.moved_bytes * device.byte_ns / busy(resident_items * in_flight)
            + computing / busy(resident_items)
    }
}
