//! Prints how many instructions sinter and LLVM's `opt` leave in each file after the same passes, as a Markdown table.
//!
//! ```text
//! cargo run --release -p sinter-benches --bin instruction-counts -- opt-22 FILE.ll...
//! ```

use std::error::Error;
use std::path::Path;
use std::process::{Command, ExitCode};

use sinter_benches::SCALAR_PASSES;
use sinter_ir::Module;
use sinter_passes::Registry;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some((opt, files)) = arguments.split_first().filter(|(_, files)| !files.is_empty()) else {
        eprintln!("usage: instruction-counts OPT FILE.ll...");
        return ExitCode::from(2);
    };
    println!("| File | Before | sinter | `{opt}` | Ratio |\n|---|--:|--:|--:|--:|");
    for file in files.iter().map(Path::new) {
        match counts(opt, file) {
            Ok([before, ours, theirs]) => {
                let (name, ratio) = (file.file_name().unwrap_or_default().display(), ours as f64 / theirs as f64);
                println!("| `{name}` | {before} | {ours} | {theirs} | {ratio:.3} |");
            }
            Err(error) => {
                eprintln!("{}: {error}", file.display());
                return ExitCode::FAILURE;
            }
        }
    }
    ExitCode::SUCCESS
}

/// The instructions in `file` as it is, after sinter, and after `opt`.
fn counts(opt: &str, file: &Path) -> Result<[usize; 3], Box<dyn Error>> {
    let mut module = sinter_parser::parse(&std::fs::read(file)?)?;
    let before = count(&module);
    Registry::default().parse(SCALAR_PASSES)?.run(&mut module)?;

    let peer = Command::new(opt).args(["-S", "-passes", SCALAR_PASSES]).arg(file).output();
    let peer = peer.map_err(|error| format!("cannot run `{opt}`: {error}"))?;
    if !peer.status.success() {
        return Err(String::from_utf8_lossy(&peer.stderr).into());
    }
    Ok([before, count(&module), count(&sinter_parser::parse(&peer.stdout)?)])
}

fn count(module: &Module) -> usize {
    module.bodies().map(|(_, body)| body.insts().filter(|&inst| !body[inst].op.is_debug()).count()).sum()
}
