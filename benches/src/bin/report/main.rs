//! Measures sinter against its targets, and rewrites the table and the chart of `docs/performance.md`.
//!
//! Exits with 1 if a target is missed. A row whose commands cannot run is left out, with a message.

mod chart;
mod in_process;
mod processes;
mod table;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use peak_alloc::PeakAlloc;

use crate::processes::{Application, Paths};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let Some(([sinter, corpus], (pairs, []))) =
        arguments.split_first_chunk().map(|(two, rest)| (two, rest.as_chunks()))
    else {
        eprintln!("usage: report SINTER CORPUS-FOLDER [KERNELS.ll PLAN.json]...");
        return Ok(ExitCode::from(2));
    };
    let applications: Vec<_> = pairs.iter().cloned().map(|[kernels, plan]| Application { kernels, plan }).collect();
    let scratch = tempfile::tempdir()?;
    let paths = Paths { sinter: sinter.clone(), corpus: corpus.clone(), scratch: scratch.path().to_owned() };
    // A process starts with its parent's peak of memory, so these come while this one is still small.
    let mut rows = processes::rows(&paths, &applications);
    if rows.is_empty() {
        return Err("no comparison could be run, so nothing is written".into());
    }
    let chart = chart::draw(&rows);
    rows.extend(processes::long_chain_rows(&paths)?);
    sinter_benches::use_one_thread();
    rows.extend(in_process::rows(&HEAP));

    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
    let (table, page) = (table::write(&rows), fs::read_to_string(docs.join("performance.md"))?);
    println!("{table}");
    fs::write(docs.join("performance.md"), table::replace(&page, &table).ok_or("the page has lost its markers")?)?;
    fs::write(docs.join("performance.svg"), chart)?;
    Ok(if rows.iter().all(table::Row::meets_target) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
