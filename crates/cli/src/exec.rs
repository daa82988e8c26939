//! `sinter exec`: an unchanged OpenCL program, with its launches fused.

use std::ffi::OsString;
use std::path::PathBuf;

use sinter_opencl::{Mode, Settings, Stats};

use crate::failure::Failure;
use crate::layered::{find_layer, replace_process, start_file};
use crate::output::{self, Role};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sinter exec --report - -- python app.py")]
pub(crate) struct Args {
    /// Fuse all that is proved, at first sight, even if the program has to wait for it
    #[arg(long)]
    aggressive: bool,

    /// Write the numbers of launches, builds and cache hits there, as JSON; `-` is standard error
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,

    /// Write there what was fused, and why the rest was not; `-` is standard error
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// The program and its arguments
    #[arg(last = true, required = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let layer = find_layer()?;
    let files = [("the statistics", &args.stats), ("the report", &args.report)];
    output::check_places(
        &[],
        &files.map(|(holds, path)| Role { holds, path: path.as_deref().filter(|&path| path != "-") }),
    )?;
    let settings = Settings {
        mode: if args.aggressive { Mode::Aggressive } else { Mode::Cautious },
        stats: args.stats.map(|path| start_file(&path, &Stats::default().to_json())).transpose()?,
        report: args.report.map(|path| start_file(&path, "")).transpose()?,
    };
    Err(replace_process(layer, &settings, &args.command))
}
