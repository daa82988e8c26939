//! Tries pipelines of passes on generated modules and kernels, for longer than the tests do.

use std::process::ExitCode;

use clap::Parser;
use sinter_passes::{PipelineError, Registry};
use sinter_proptest::{Search, modules, pipelines};

#[derive(Parser)]
struct Args {
    /// The pipelines, each as `sinter opt -passes` takes it
    #[arg(required = true)]
    passes: Vec<String>,
    /// How many modules to try for each; a tenth as many kernel pipelines follow
    #[arg(long, default_value_t = 2000)]
    cases: u32,
    /// Where the random choices start
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> Result<ExitCode, PipelineError> {
    let Args { passes, cases, seed } = Args::parse();
    let mut failed = 0;
    for text in &passes {
        let pipeline = Registry::default().parse(text)?;
        let on_modules = Search::new(cases, seed).preserves_behaviour(modules(), &pipeline);
        let result = on_modules.map_err(|found| found.to_string()).and_then(|()| {
            Search::new(cases / 10, seed).preserves_behaviour(pipelines(), &pipeline).map_err(|found| found.to_string())
        });
        if let Err(found) = result {
            println!("; -passes={text}\n{found}");
            failed += 1;
        }
    }
    println!("{} passed, {failed} failed", passes.len() - failed);
    Ok(ExitCode::from(u8::from(failed > 0)))
}
