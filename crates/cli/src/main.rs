//! The `sinter` command: arguments, files and exit codes. The work is done by the library crates.

mod bench;
mod completions;
mod driver;
mod exec;
mod failure;
mod format;
mod fuse;
mod fusing;
mod graph;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod input;
mod layered;
mod link;
mod opt;
mod output;
mod record;
mod run;
mod specialize;
mod threads;

use std::cell::LazyCell;
use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::failure::Failure;

/// Transforms and fuses GPU kernels in LLVM IR.
#[derive(Parser)]
#[command(name = "sinter", version)]
#[command(after_help = "Examples:
  sinter fuse kernels.ll plan.json -o fused.ll --plan-out fused.json
  sinter opt kernels.ll -passes='default<O2>' -o out.ll
  sinter link kernels.ll libclc.ll --only-needed -o out.ll

Long options take one dash or two. `sinter COMMAND --help` says more.")]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// How many threads to use; 1 starts none [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Fuse the launches of a plan, and say what was done and why
    Fuse(fuse::Args),
    /// Read a module, verify it, run passes on it and write it
    Opt(opt::Args),
    /// Run a launch plan in the interpreter, checking for races, and print a digest of its buffers
    Run(run::Args),
    /// Time a launch plan on an OpenCL device, unfused and fused
    Bench(bench::Args),
    /// Run an unchanged OpenCL program with its launches fused
    Exec(exec::Args),
    /// Run an unchanged OpenCL program, and write its launches as modules and plans
    Record(record::Args),
    /// Link modules into one
    Link(link::Args),
    /// Draw the call graph, a function's blocks or a plan's launches, in Graphviz DOT
    Graph(graph::Args),
    /// Print a script that makes a shell complete sinter's arguments
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let cli = Cli::parse_from(with_two_dashes(std::env::args_os()));
    run(cli).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn run(cli: Cli) -> Result<(), Failure> {
    // A driver for the CPU takes its buffers from the heap, and must be timed on the pages that other programs have.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if matches!(cli.command, Command::Opt(_) | Command::Link(_)) {
        heap::use_huge_pages();
    }
    threads::start(cli.threads)?;
    match cli.command {
        Command::Opt(args) => opt::run(args),
        Command::Run(args) => run::run(args),
        Command::Fuse(args) => fuse::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Exec(args) => exec::run(args),
        Command::Record(args) => record::run(args),
        Command::Link(args) => link::run(args),
        Command::Graph(args) => graph::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
    }
}

/// LLVM's tools take long options with one dash, which clap would read as a cluster of short ones.
fn with_two_dashes(args: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let long_options = LazyCell::new(|| {
        let command = Cli::command();
        let options = command.get_subcommands().flat_map(|subcommand| subcommand.get_arguments());
        options.filter_map(|option| option.get_long()).map(|long| format!("-{long}")).collect::<Vec<String>>()
    });
    let mut options_ended = false;
    args.map(move |arg| {
        options_ended |= arg == "--";
        let Some(text) = arg.to_str().filter(|_| !options_ended) else { return arg };
        let word = text.split('=').next().unwrap_or(text);
        // `-oout.ll` is a file, and `-opaque-pointer` a misspelt option.
        let is_output = || word.starts_with("-o") && sinter_ir::nearest(word, &*long_options).is_none();
        match word.as_bytes() {
            [b'-', b'-', _] => text[1..].into(),
            [b'-', first, _, ..] if first.is_ascii_alphabetic() && !is_output() => format!("-{text}").into(),
            _ => arg,
        }
    })
}
