//! `sinter bench`: a plan on a real device, unfused and fused.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sinter_opencl::{Accelerator, Comparison};
use sinter_passes::fusion::{Fusion, fuse};

use crate::failure::Failure;
use crate::fusing::Fusing;
use crate::specialize::Specialization;
use crate::{driver, input, output};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sinter bench kernels.spv plan.json\n  sinter bench --calibrate > device.json")]
pub(crate) struct Args {
    /// The module that holds the kernels, for SPIR or SPIR-V; `-` is standard input
    #[arg(required_unless_present = "calibrate")]
    input: Option<PathBuf>,

    /// The launch plan
    #[arg(required_unless_present = "calibrate")]
    plan: Option<PathBuf>,

    /// Measure the device's costs instead, and print the JSON that --device takes
    #[arg(long, conflicts_with_all = ["input", "plan", "measure", "Fusing"])]
    calibrate: bool,

    /// The OpenCL device whose name, or whose platform's, has this text [default: the first GPU, or else the first]
    #[arg(long, value_name = "TEXT")]
    on: Option<String>,

    /// Fuse as `fuse --measure` does
    #[arg(long, conflicts_with = "aggressive")]
    measure: bool,

    /// Print the times as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    fusing: Fusing,

    #[command(flatten)]
    spec: Specialization,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    if let (Some(input), Some(plan)) = (&args.input, &args.plan) {
        return bench(&args, input, plan);
    }
    let accelerator = driver::open(args.on.as_deref())?;
    let device = driver::with_progress(|progress| accelerator.calibrate(progress)).map_err(Failure::error)?;
    output::write("-".as_ref(), |out| out.write_all(device.to_json().as_bytes()))
}

fn bench(args: &Args, input: &Path, plan_path: &Path) -> Result<(), Failure> {
    let plan = input::load_plan(plan_path)?;
    let original = input::load_module(input, &Default::default(), &args.spec)?;
    args.spec.finish()?;
    let accelerator = driver::open_for(&original, args.on.as_deref())?;
    let options = args.fusing.options_on(&original, &accelerator)?;

    let mut module = original.clone();
    let measured = driver::with_progress(|progress| {
        let fusion = if args.measure {
            accelerator.fuse(&mut module, &plan, &options, progress)?
        } else {
            fuse(&mut module, &plan, &options)?
        };
        Ok((accelerator.compare(&original, &plan, &module, &fusion, progress)?, fusion))
    });
    let (times, fusion) = measured.map_err(|error| driver::failure(plan_path, error))?;
    let report =
        if args.json { as_json(&accelerator, &fusion, &times) } else { as_table(&accelerator, &fusion, &times) };
    output::write("-".as_ref(), |out| out.write_all(report.as_bytes()))?;

    if times.different.is_empty() {
        return Ok(());
    }
    let mut message = format!("the fused plan leaves other bytes in `{}`", times.different.join("`, `"));
    if !times.unsteady.is_empty() {
        let names = times.unsteady.join("`, `");
        message += &format!("\ntwo runs of the unfused plan differ too, in `{names}`; `sinter run` finds races");
    }
    Err(Failure::error(message))
}

fn milliseconds(nanoseconds: f64) -> f64 {
    nanoseconds.round() / 1e6
}

fn as_json(accelerator: &Accelerator, fusion: &Fusion, times: &Comparison) -> String {
    let groups = fusion.groups.iter().zip(&fusion.plan.launches).zip(&times.groups).map(|((group, launch), times)| {
        json!({
            "kernel": launch.kernel,
            "launches": group.launches.iter().map(|launch| launch.index()).collect::<Value>(),
            "unfused_ms": milliseconds(times.before),
            "fused_ms": milliseconds(times.after),
            "estimated_unfused_ms": milliseconds(group.before.nanoseconds),
            "estimated_fused_ms": milliseconds(group.after.nanoseconds),
        })
    });
    let report = json!({
        "device": accelerator.name(),
        "unfused_ms": milliseconds(times.unfused),
        "fused_ms": milliseconds(times.fused),
        "noise": times.noise,
        "same": times.different.is_empty(),
        "groups": groups.collect::<Value>(),
    });
    format!("{report:#}\n")
}

fn as_table(accelerator: &Accelerator, fusion: &Fusion, times: &Comparison) -> String {
    let cells = |before: f64, after: f64| {
        format!("{:9.3} {:9.3} {:6.2}x", milliseconds(before), milliseconds(after), before / after.max(1.0))
    };
    let mut table = format!("on {}, in ms\n{:>27}   {:>27}\n", accelerator.name(), "measured", "estimated");
    table += &format!("{0}   {0}   launches  kernel\n", "  unfused     fused    gain");
    let (mut before, mut after) = (0.0, 0.0);
    for ((group, launch), times) in fusion.groups.iter().zip(&fusion.plan.launches).zip(&times.groups) {
        let (measured, estimated) =
            (cells(times.before, times.after), cells(group.before.nanoseconds, group.after.nanoseconds));
        let _ = writeln!(table, "{measured}   {estimated}   {:8}  {}", group.launches.len(), launch.kernel);
        (before, after) = (before + group.before.nanoseconds, after + group.after.nanoseconds);
    }
    let launches: usize = fusion.groups.iter().map(|group| group.launches.len()).sum();
    let _ = writeln!(table, "{}   {}   {launches:8}  in all", cells(times.unfused, times.fused), cells(before, after));
    let verdict = if times.different.is_empty() { "are the same" } else { "differ" };
    table + &format!("the noise is {:.1}%, and the buffers {verdict}\n", 100.0 * times.noise)
}
