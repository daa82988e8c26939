//! Writes generated kernels and programs as SPIR-V, has `spirv-val` look at each binary, reads it back and runs it.

use std::process::{Command, ExitCode};

use clap::Parser;
use proptest::strategy::Strategy;
use sinter_proptest::{Sample, Search, Violation, functions, pipelines};

#[derive(Parser)]
struct Args {
    /// How many of each to try
    #[arg(default_value_t = 1000)]
    count: u32,
    /// The seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn failed(error: impl ToString) -> Violation {
    Violation::Failed(error.to_string())
}

fn round_trip(sample: &impl Sample) -> Result<(), Violation> {
    let bytes = sinter_spirv::write(&sample.module()).map_err(failed)?.to_bytes();
    let file = tempfile::NamedTempFile::new().expect("a temporary file can be made");
    std::fs::write(&file, &bytes).expect("a temporary file can be written");
    let verdict = Command::new("spirv-val").arg(file.path()).output().expect("spirv-val is on PATH");
    if !verdict.status.success() {
        return Err(failed(String::from_utf8_lossy(&verdict.stderr)));
    }
    sample.check(&sinter_spirv::read(&bytes).map_err(failed)?.module)
}

fn main() -> ExitCode {
    let args = Args::parse();
    let search = Search::new(args.count, args.seed);
    let kernels = pipelines().prop_filter("is for SPIR", |sample| sample.text().contains("triple = \"spir"));
    let failures = [
        search.check(kernels, round_trip).err().map(|found| found.to_string()),
        search.check(functions(), round_trip).err().map(|found| found.to_string()),
    ];
    for (kind, failure) in ["pipelines", "programs"].iter().zip(&failures) {
        println!("{}", failure.clone().unwrap_or_else(|| format!("{} {kind} passed", args.count)));
    }
    ExitCode::from(u8::from(failures.iter().any(Option::is_some)))
}
