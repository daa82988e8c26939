//! Fuses generated pipelines, or gives the checker random schedules for them, and runs each result.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use sinter_gpu::Device;
use sinter_passes::fusion::{FuseOptions, fuse};
use sinter_proptest::proptest::prop_oneof;
use sinter_proptest::proptest::strategy::Strategy;
use sinter_proptest::{KernelPipeline, Sample, Scheduled, Search, Violation, pipelines, schedules, tensor_pipelines};

#[derive(Parser)]
struct Args {
    /// How many samples to try, one for each seed
    #[arg(default_value_t = 1000)]
    count: u64,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many failures to shrink and print
    #[arg(long, default_value_t = 3)]
    show: u64,
    /// Fuse whatever is proved, whether or not it is expected to pay
    #[arg(long)]
    aggressive: bool,
    /// Likewise, and also fail where a pipeline that may become one launch does not
    #[arg(long)]
    all: bool,
    /// Pass lengths as arguments
    #[arg(long)]
    general: bool,
    /// Fuse for a CPU on which a launch costs nothing, so that small launches too are specialised
    #[arg(long)]
    cpu: bool,
    /// Give the checker random schedules, and run those that it accepts
    #[arg(long)]
    schedules: bool,
    /// A folder in which to save each shrunk failure, as SEED.ll, with its plan in a comment
    #[arg(long)]
    save: Option<PathBuf>,
}

/// The heading under which a sample is counted, and whether it counts as a success there.
struct Tally {
    heading: String,
    is_success: bool,
}

fn fuse_and_check(sample: &KernelPipeline, args: &Args) -> Result<Tally, Violation> {
    let (mut module, mut options) = (sample.module(), FuseOptions::default());
    (options.aggressive, options.general) = (args.aggressive || args.all, args.general);
    if args.cpu {
        options.device.insert(Device::cpu()).launch_ns = 0.0;
    }
    let fusion = fuse(&mut module, sample.plan(), &options).map_err(|error| Violation::Failed(error.to_string()))?;
    sample.check_fusion(&module, &fusion)?;
    // So little data always fits one group, which would not do at a real size.
    let is_one_group =
        |launch: &sinter_gpu::plan::Launch| launch.range.local().is_none_or(|local| local == launch.range.global());
    let is_success = matches!(&fusion.plan.launches[..], [only] if only.range.local().is_none() || !is_one_group(only) || sample.plan().launches.iter().any(is_one_group));
    if args.all && sample.is_fusible() && !is_success {
        return Err(Violation::Failed(format!("it is not one launch of several groups\n{fusion}")));
    }
    let heading = sample.technique().map_or("not known to be fusible", |technique| technique.name());
    Ok(Tally { heading: format!("become one launch ({heading})"), is_success })
}

fn check_schedule(sample: &Scheduled) -> Result<Tally, Violation> {
    let is_success = sample.check()?.is_ok_and(|saved| saved > 0);
    Ok(Tally { heading: "are accepted and save a launch".to_owned(), is_success })
}

fn run<S: Strategy<Value: Display> + Clone>(
    args: &Args,
    strategy: S,
    check: impl Fn(&S::Value) -> Result<Tally, Violation>,
) -> std::io::Result<u64> {
    let (mut failed, mut counts) = (0, BTreeMap::<String, [u64; 2]>::new());
    for seed in args.seed..args.seed + args.count {
        let search = Search::new(1, seed);
        let sample = search.samples(strategy.clone()).next().expect("one case is asked for");
        if let Ok(Ok(tally)) = catch_unwind(AssertUnwindSafe(|| check(&sample))) {
            let [successes, all] = counts.entry(tally.heading).or_default();
            (*successes, *all) = (*successes + u64::from(tally.is_success), *all + 1);
            continue;
        }
        failed += 1;
        if failed <= args.show
            && let Err(found) = search.check(strategy.clone(), |sample| check(sample).map(drop))
        {
            match &args.save {
                Some(folder) => std::fs::write(folder.join(format!("{seed}.ll")), found.to_string())?,
                None => println!("; seed {seed}\n{found}"),
            }
        }
    }
    for (heading, [successes, all]) in counts {
        println!("{successes} of {all}, or {:.1}%, {heading}", 100.0 * successes as f64 / all as f64);
    }
    Ok(failed)
}

fn main() -> std::io::Result<ExitCode> {
    let args = Args::parse();
    let failed = if args.schedules {
        run(&args, schedules(), check_schedule)?
    } else {
        run(&args, prop_oneof![pipelines(), tensor_pipelines()], |sample| fuse_and_check(sample, &args))?
    };
    println!("{} passed, {failed} failed", args.count - failed);
    Ok(ExitCode::from(u8::from(failed > 0)))
}
