//! `sinter record`: the batches of an unchanged OpenCL program, as modules and plans.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use sinter_opencl::{Mode, Settings};

use crate::failure::Failure;
use crate::layered::{find_layer, replace_process, start_file};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sinter record -o batches -- python app.py")]
pub(crate) struct Args {
    /// The folder, which must be new or empty. Each batch becomes DIR/NNN, with a module and plan.json
    #[arg(short, value_name = "DIR")]
    output: PathBuf,

    /// The program and its arguments
    #[arg(last = true, required = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let layer = find_layer()?;
    let folder = empty_folder(&args.output)
        .map_err(|error| Failure::error(format!("cannot record to {}: {error}", args.output.display())))?;
    let report = start_file(&folder.join("report.txt"), "")?;
    let settings = Settings { mode: Mode::Record(folder), stats: None, report: Some(report) };
    Err(replace_process(layer, &settings, &args.command))
}

fn empty_folder(path: &Path) -> io::Result<PathBuf> {
    std::fs::create_dir_all(path)?;
    if std::fs::read_dir(path)?.next().is_some() {
        return Err(io::ErrorKind::DirectoryNotEmpty.into());
    }
    std::path::absolute(path)
}
