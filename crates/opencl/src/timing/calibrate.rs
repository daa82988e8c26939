//! Measuring the costs of a device.
//!
//! Each cost has a probe whose time is mostly that cost, and gets the value for which the planner's own estimate of the
//! probe is the time that was measured. So the costs are always in the units in which the planner counts.

use opencl_sys::*;
use sinter_fusion::{Cost, FuseOptions, FusedLaunch, LaunchId, analyze};
use sinter_gpu::{Device, Plan};
use sinter_ir::Module;

use super::Progress;
use super::probes::{GROUP, Probe};
use super::samples::Samples;
use crate::accelerator::Accelerator;
use crate::buffers::Buffers;
use crate::error::Error;
use crate::executable::Executable;
use crate::ffi::{Code, Subject};

/// Each probe has a little of the other costs in it, so they are fitted in turns, this often.
const REFITS: usize = 4;

/// A probe, and the nanoseconds that one launch of it took.
struct Observation {
    module: Module,
    plan: Plan,
    time: f64,
}

impl Observation {
    /// The function that estimates its time on a device.
    fn estimator(&mut self) -> impl Fn(&Device) -> f64 {
        let analysis = analyze(&mut self.module, &self.plan, &FuseOptions::default()).expect("the plan is the probe's");
        let launch = FusedLaunch::alone(&analysis, LaunchId::new(0));
        move |device| device.time(&analysis, &launch)
    }

    /// Sets a field of `device`, with which the estimate grows, so that the estimate is the time observed.
    fn fit_time(&mut self, device: &mut Device, field: fn(&mut Device) -> &mut f64) {
        let (observed, estimate) = (self.time, self.estimator());
        let (mut low, mut high): (f64, f64) = (1e-6, 1e9);
        while high / low > 1.0001 {
            let middle = (low * high).sqrt();
            *field(device) = middle;
            if estimate(device) < observed { low = middle } else { high = middle }
        }
        *field(device) = format!("{low:.2e}").parse().expect("a number was printed");
    }
}

/// Sets a field of `device` to the one of `choices` that best explains all `observations`.
fn fit_count(
    observations: &mut [Observation],
    device: &mut Device,
    field: fn(&mut Device) -> &mut u64,
    choices: impl Iterator<Item = u64>,
) {
    let estimators: Vec<_> = observations.iter_mut().map(|seen| (seen.time, seen.estimator())).collect();
    let mut misfit = |choice: u64| -> f64 {
        *field(device) = choice;
        estimators.iter().map(|(observed, estimate)| (estimate(device) / observed).ln().powi(2)).sum()
    };
    let best = choices.map(|choice| (choice, misfit(choice))).min_by(|a, b| a.1.total_cmp(&b.1));
    *field(device) = best.expect("there is a choice").0;
}

fn powers_of_two(least: u64, most: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(least), move |&power| Some(2 * power).filter(|&next| next <= most))
}

impl Accelerator {
    /// Its limits, with costs that are measured now. That takes some seconds, and wants a quiet machine.
    pub fn calibrate(&self, progress: &dyn Fn(Progress<'_>)) -> Result<Device, Error> {
        let observe = |field, probe, items, launches| {
            progress(Progress::Calibrating(field));
            self.observe(probe, items, launches)
        };
        let mut launch = observe("launch_ns", Probe::Stream, GROUP, 64)?;
        let mut stream = observe("byte_ns", Probe::Stream, Probe::SQUARE, 1)?;
        let mut transpose = [observe("transaction_bytes", Probe::Transpose, Probe::SQUARE, 1)?];
        // A GPU's lanes each have their own address, and what that costs is in `transaction_bytes`.
        let mut gather =
            self.properties.is_cpu.then(|| observe("gather_ns", Probe::Gather, Probe::SQUARE, 1)).transpose()?;
        let mut division = observe("division_ns", Probe::Division, Probe::SQUARE, 1)?;
        let mut arithmetic = observe("operation_ns", Probe::Arithmetic(64), Probe::SQUARE / 4, 1)?;
        let mut reduction = observe("barrier_ns", Probe::Reduction, Probe::SQUARE / 4, 1)?;
        // A CPU is full as soon as each core has a group, which `compute_units` says.
        let widths = powers_of_two(GROUP, Probe::SQUARE / 32).step_by(2).filter(|_| !self.properties.is_cpu);
        let narrow = widths.map(|items| observe("filled_by", Probe::Arithmetic(1024), items, 8));
        let mut narrow = narrow.collect::<Result<Vec<_>, _>>()?;

        let mut device = self.device().clone();
        device.sub_group_size = self.lanes()?.clamp(1, device.group_size);
        for _ in 0..REFITS {
            launch.fit_time(&mut device, |device| &mut device.launch_ns);
            stream.fit_time(&mut device, |device| &mut device.byte_ns);
            arithmetic.fit_time(&mut device, |device| &mut device.operation_ns);
            if let Some(gather) = &mut gather {
                gather.fit_time(&mut device, |device| &mut device.gather_ns);
            }
            division.fit_time(&mut device, |device| &mut device.division_ns);
            reduction.fit_time(&mut device, |device| &mut device.barrier_ns);
            fit_count(&mut transpose, &mut device, |device| &mut device.transaction_bytes, powers_of_two(4, 128));
            if !narrow.is_empty() {
                let choices = powers_of_two(GROUP, Probe::SQUARE / 32);
                fit_count(&mut narrow, &mut device, |device| &mut device.filled_by, choices);
            }
        }
        Ok(device)
    }

    fn observe(&self, probe: Probe, items: u64, launches: usize) -> Result<Observation, Error> {
        let (module, plan) = (probe.module(), probe.plan(items, launches));
        let buffers = Buffers::new(self, &plan)?;
        let executable = Executable::new(&buffers, &module, &plan)?;
        executable.run()?;
        let time = Samples::take(&[&executable], &|_| {})?[0].total() / launches as f64;
        Ok(Observation { module, plan, time })
    }

    /// How many work-items run in step.
    fn lanes(&self) -> Result<u64, Error> {
        let Self { driver, properties, context, .. } = self;
        if properties.is_cpu {
            return Ok(driver.number(Subject::Device(properties.id), CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)?);
        }
        let spirv = properties.spirv_of(&Probe::Stream.module())?;
        let kernel = driver.create_kernel(*properties.build(*driver, **context, Code::Spirv(&spirv), "")?, "probe")?;
        Ok(driver.number(Subject::WorkGroup(*kernel, properties.id), CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn as_if_on(device: &Device, probe: Probe, items: u64) -> Observation {
        let mut observation = Observation { module: probe.module(), plan: probe.plan(items, 1), time: 0.0 };
        let time = observation.estimator()(device);
        Observation { time, ..observation }
    }

    #[test]
    fn fitting_finds_the_costs_that_made_the_times() {
        let mut real = Device::gpu(sinter_gpu::Target::Spir);
        (real.barrier_ns, real.transaction_bytes) = (0.25, 16);
        let mut fitted = real.clone();
        (fitted.barrier_ns, fitted.transaction_bytes) = (7.0, 128);
        let transpose = as_if_on(&real, Probe::Transpose, Probe::SQUARE);
        fit_count(&mut [transpose], &mut fitted, |device| &mut device.transaction_bytes, powers_of_two(4, 128));
        as_if_on(&real, Probe::Reduction, 1 << 20).fit_time(&mut fitted, |device| &mut device.barrier_ns);
        assert_eq!(fitted, real);
    }
}
