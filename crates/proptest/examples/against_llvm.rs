//! Holds the generator and the interpreter against LLVM: each module must assemble with the `llvm-as` of its own
//! version, and observe under `lli-22` what it observes in the interpreter.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::process::{Command, ExitCode};

use clap::Parser;
use sinter_interp::Val;
use sinter_ir::{Float, Int};
use sinter_proptest::{Program, Sample, Search, modules, pipelines};

/// How many modules one `lli` runs.
const BATCH: usize = 100;

/// Prints each observation as a letter and its bits.
const OBSERVERS: &str = r#"
@format = constant [9 x i8] c"%c %llx\0A\00"
declare i32 @printf(ptr, ...)
define void @show(i32 %letter, i64 %bits) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %letter, i64 %bits)
  ret void
}
define void @observe.int(i64 %value) {
  call void @show(i32 105, i64 %value)
  ret void
}
define void @observe.float(double %value) {
  %bits = bitcast double %value to i64
  call void @show(i32 102, i64 %bits)
  ret void
}
"#;

#[derive(Parser)]
struct Args {
    /// How many modules to try; a tenth as many kernel pipelines are assembled too
    #[arg(default_value_t = 2000)]
    count: u32,
    /// Where the random choices start
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn tool(folder: &Path, name: &str, args: &[&str]) -> Result<String> {
    let output =
        Command::new(name).args(args).current_dir(folder).output().map_err(|error| format!("{name}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{name}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

fn assemble(folder: &Path, name: &str, version: u8, text: &str) -> Result<String> {
    let (source, bitcode) = (format!("{name}.ll"), format!("{name}.bc"));
    std::fs::write(folder.join(&source), text)?;
    tool(folder, &format!("llvm-as-{version}"), &[&source, "-o", &bitcode])?;
    Ok(bitcode)
}

/// Returns what each program prints. They are linked into one module, each under a prefix of its own.
fn run_in_lli(folder: &Path, programs: &[Program]) -> Result<Vec<String>> {
    let (mut files, mut declarations, mut calls) = (Vec::new(), String::new(), String::new());
    for (index, program) in programs.iter().enumerate() {
        let text = program.text().replace("@test.", &format!("@p{index}."));
        files.push(assemble(folder, &index.to_string(), program.llvm_version(), &text)?);
        writeln!(declarations, "declare i32 @p{index}.main(i32, i64, i8)")?;
        for (call, (a, b, c)) in program.inputs().iter().enumerate() {
            writeln!(calls, "%r{index}.{call} = call i32 @p{index}.main(i32 {a}, i64 {b}, i8 {c})")?;
            writeln!(calls, "%w{index}.{call} = zext i32 %r{index}.{call} to i64")?;
            writeln!(calls, "call void @show(i32 114, i64 %w{index}.{call})")?;
        }
        writeln!(calls, "call void @show(i32 35, i64 0)")?;
    }
    files.push(assemble(
        folder,
        "main",
        22,
        &format!("{OBSERVERS}{declarations}define i32 @main() {{\n{calls}ret i32 0\n}}"),
    )?);
    tool(folder, "llvm-link-22", &Vec::from_iter(files.iter().map(String::as_str).chain(["-o", "all.bc"])))?;
    Ok(tool(folder, "lli-22", &["-O0", "all.bc"])?.split_terminator("# 0\n").map(str::to_owned).collect())
}

/// Returns how many observations are not poison.
fn compare(program: &Program, printed: &str) -> Result<usize> {
    let expected = program.observations(&program.module())?;
    if expected.len() != printed.lines().count() {
        return Err(format!("{} observations here, and {} in lli", expected.len(), printed.lines().count()).into());
    }
    for (index, (expected, line)) in expected.iter().zip(printed.lines()).enumerate() {
        let bits = u64::from_str_radix(&line[2..], 16)?;
        let found = match &line[..1] {
            "f" => Val::Float(Float::from_f64(f64::from_bits(bits))),
            letter => Val::Int(Int::new(if letter == "r" { 32 } else { 64 }, bits)),
        };
        if !found.refines(expected) {
            return Err(format!("observation {index} is `{expected}` here, and `{found}` in lli").into());
        }
    }
    Ok(expected.iter().filter(|value| **value != Val::Poison).count())
}

fn main() -> Result<ExitCode> {
    let (Args { count, seed }, scratch) = (Args::parse(), tempfile::tempdir()?);
    let (folder, mut passed, mut failed, mut compared) = (scratch.path(), 0, 0, 0);
    let mut report = |sample: &dyn Sample, result: Result<usize>| match result {
        Ok(observations) => (passed, compared) = (passed + 1, compared + observations),
        Err(error) => {
            failed += 1;
            println!("; {}\n{sample}", error.to_string().replace('\n', "\n; "));
        }
    };
    let programs: Vec<Program> = Search::new(count, seed).samples(modules()).collect();
    for batch in programs.chunks(BATCH) {
        let together = run_in_lli(folder, batch).unwrap_or_default();
        for (index, program) in batch.iter().enumerate() {
            // If the batch failed, running each alone tells which is to blame.
            let alone = || Ok(run_in_lli(folder, std::slice::from_ref(program))?.concat());
            report(
                program,
                together.get(index).cloned().map_or_else(alone, Ok).and_then(|text| compare(program, &text)),
            );
        }
    }
    for pipeline in Search::new(count / 10, seed).samples(pipelines()) {
        report(&pipeline, assemble(folder, "kernels", pipeline.llvm_version(), pipeline.text()).map(|_| 0));
    }
    println!("{compared} values compared\n{passed} passed, {failed} failed");
    Ok(ExitCode::from(u8::from(failed > 0)))
}
