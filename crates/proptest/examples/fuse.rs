//! Fuses generated pipelines, and checks each result for races and for the buffers of the original.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use sinter_passes::fusion::{FuseOptions, fuse};
use sinter_proptest::{KernelPipeline, Sample, Search, Violation, pipelines};

#[derive(Parser)]
struct Args {
    /// How many pipelines to try, one for each seed
    #[arg(default_value_t = 1000)]
    count: u64,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many failures to shrink and print
    #[arg(long, default_value_t = 3)]
    show: u64,
    /// Also fail where a pipeline that may become one launch does not
    #[arg(long)]
    all: bool,
    /// A folder in which to save each shrunk failure, as SEED.ll and SEED.json
    #[arg(long)]
    save: Option<PathBuf>,
}

/// Returns how many launches are left.
fn fuse_and_check(sample: &KernelPipeline, must_fuse: bool) -> Result<usize, Violation> {
    let mut module = sample.module();
    let fusion = fuse(&mut module, sample.plan(), &FuseOptions::default());
    let fusion = fusion.map_err(|error| Violation::Failed(error.to_string()))?;
    sample.check_with_plan(&module, &fusion.plan)?;
    match fusion.plan.launches.len() {
        2.. if must_fuse && sample.is_fusible() => Err(Violation::Failed(format!("launches stay apart\n{fusion}"))),
        left => Ok(left),
    }
}

fn main() -> std::io::Result<ExitCode> {
    let args = Args::parse();
    let (mut failed, mut fusible, mut fused) = (0, 0, 0);
    for seed in args.seed..args.seed + args.count {
        let search = Search::new(1, seed);
        let sample = search.samples(pipelines()).next().expect("one case is asked for");
        let left = std::panic::catch_unwind(|| fuse_and_check(&sample, args.all).ok()).ok().flatten();
        fusible += u64::from(sample.is_fusible());
        fused += u64::from(sample.is_fusible() && left == Some(1));
        failed += u64::from(left.is_none());
        if left.is_none()
            && failed <= args.show
            && let Err(found) = search.check(pipelines(), |sample| fuse_and_check(sample, args.all).map(drop))
        {
            println!("; seed {seed}\n{found}");
            if let Some(folder) = &args.save {
                std::fs::write(folder.join(format!("{seed}.ll")), found.to_string())?;
                std::fs::write(folder.join(format!("{seed}.json")), found.sample.plan().to_json())?;
            }
        }
    }
    let share = 100.0 * fused as f64 / fusible.max(1) as f64;
    println!("{fused} of the {fusible} that are known to be fusible become one launch ({share:.1}%)");
    println!("{} passed, {failed} failed", args.count - failed);
    Ok(ExitCode::from(u8::from(failed > 0)))
}
