//! Measures the parser and the verifier against `llvm-as`, on valid files that have been given one random change.
//!
//! The index has a header line, then a path and an LLVM version on each line, with a tab between them. A mutant is
//! valid if that LLVM or the newest accepts it: the newest reads typed pointers as opaque, whatever they point to, and
//! so does sinter where nothing else makes the text valid.

mod mutate;

use std::error::Error;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;

use mutate::{Mutant, Random};
use sinter_ir::Dialect;

#[derive(Parser)]
struct Options {
    /// The list of valid files; paths are relative to it.
    index: PathBuf,
    /// How many mutants to judge.
    #[arg(long, default_value_t = 5000)]
    count: usize,
    /// The same seed gives the same mutants.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Where to save the mutants that the two disagree on.
    #[arg(long)]
    keep: Option<PathBuf>,
}

/// A valid file.
struct Original {
    path: String,
    llvm: String,
    text: String,
}

/// The newest LLVM whose `llvm-as` is installed.
const NEWEST_ORACLE: u8 = 22;

/// Why a text is rejected, if it is.
type Verdict = Result<(), String>;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let options = Options::parse();
    let originals = read_index(&options)?;
    let mut random = Random(options.seed);
    let newest = NEWEST_ORACLE.to_string();
    let (mut invalid, mut missed, mut refused, mut same_as_own) = (0, 0, 0, 0);
    for number in 0..options.count {
        let (original, mutant) = next_mutant(&originals, &mut random).ok_or("the files have nothing to change")?;
        let (ours, mut theirs) = (judge(&mutant.text), judge_with_llvm(&mutant.text, &original.llvm)?);
        same_as_own += usize::from(ours.is_ok() == theirs.is_ok());
        if theirs.is_err() && original.llvm != newest {
            theirs = judge_with_llvm(&mutant.text, &newest)?;
        }
        invalid += usize::from(theirs.is_err());
        let (who, why, tally) = match (ours, theirs) {
            (Ok(()), Err(why)) => ("LLVM", why, &mut missed),
            (Err(why), Ok(())) => ("sinter", why, &mut refused),
            _ => continue,
        };
        *tally += 1;
        println!("{number}: {}:{}: {}", original.path, mutant.line, mutant.change);
        println!("    only {who} rejects it: {}", why.lines().next().unwrap_or_default());
        if let Some(directory) = &options.keep {
            std::fs::create_dir_all(directory)?;
            std::fs::write(directory.join(format!("{number}.ll")), &mutant.text)?;
        }
    }
    let failed = missed + refused;
    println!("LLVM rejects {invalid} mutants, of which sinter accepts {missed}; sinter rejects {refused} of the rest");
    println!("{same_as_own} verdicts are also those of the file's own LLVM alone");
    println!("{} passed, {failed} failed", options.count - failed);
    Ok(if refused == 0 && failed * 100 <= options.count { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read_index(options: &Options) -> Result<Vec<Original>, Box<dyn Error>> {
    let read = |path: &PathBuf| std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()));
    let index = String::from_utf8(read(&options.index)?)?;
    let original = |line: &str| {
        let (path, llvm) = line.split_once('\t').ok_or_else(|| format!("no tab in the index line `{line}`"))?;
        let text = String::from_utf8_lossy(&read(&options.index.with_file_name(path))?).into_owned();
        Ok(Original { path: path.to_owned(), llvm: llvm.to_owned(), text })
    };
    index.lines().skip(1).map(original).collect()
}

fn next_mutant<'a>(originals: &'a [Original], random: &mut Random) -> Option<(&'a Original, Mutant)> {
    const TRIES: usize = 10_000;
    // The kind of change is drawn first, so that those which few files allow are as common as the rest.
    let change = *random.pick(mutate::CHANGES)?;
    let mut draw = |change| {
        let original = random.pick(originals)?;
        Some((original, mutate::apply(change, &original.text, random)?))
    };
    let mut changes = std::iter::repeat_n(change, TRIES).chain(mutate::CHANGES.iter().copied().cycle().take(TRIES));
    changes.find_map(&mut draw)
}

fn judge(text: &str) -> Verdict {
    let read = sinter_parser::parse_verified(text, &Default::default()).map_err(|error| error.to_string())?;
    // No oracle reads what only the oldest or a newer LLVM does.
    match read.module.dialect.version {
        Dialect::OLDEST..=NEWEST_ORACLE => Ok(()),
        version => Err(format!("this is the text of LLVM {version}")),
    }
}

fn judge_with_llvm(text: &str, version: &str) -> Result<Verdict, Box<dyn Error>> {
    let tool = format!("llvm-as-{version}");
    let mut command = Command::new(&tool);
    command.arg("-disable-output").env("LLVM_DISABLE_SYMBOLIZATION", "1").stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| format!("{tool}: {error}"))?;
    child.stdin.take().expect("the input is piped").write_all(text.as_bytes())?;
    let output = child.wait_with_output()?;
    let complaint = String::from_utf8_lossy(&output.stderr).lines().take(2).collect::<Vec<_>>().join(" ");
    Ok(if output.status.success() { Ok(()) } else { Err(complaint) })
}
