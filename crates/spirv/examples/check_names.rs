//! Checks a table of mangled names: each must demangle to the text beside it, and mangle back to itself.
//!
//! The table is tab-separated, with a header and the columns `mangled` and `demangled`.

use std::process::ExitCode;

use sinter_spirv::mangle::Signature;

fn main() -> ExitCode {
    let Some(path) = std::env::args().nth(1) else {
        eprintln!("usage: check_names TABLE.tsv");
        return ExitCode::from(2);
    };
    let table = match std::fs::read_to_string(&path) {
        Ok(table) => table,
        Err(error) => {
            eprintln!("{path}: {error}");
            return ExitCode::FAILURE;
        }
    };
    let (mut passed, mut failed) = (0, 0);
    for row in table.lines().skip(1).filter(|row| !row.is_empty()) {
        match check(row) {
            Ok(()) => passed += 1,
            Err(reason) => {
                eprintln!("{row}\n    {reason}");
                failed += 1;
            }
        }
    }
    println!("{passed} passed, {failed} failed");
    if passed > 0 && failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn check(row: &str) -> Result<(), String> {
    let (mangled, demangled) = row.split_once('\t').ok_or("the row has only one column")?;
    let signature = Signature::demangle(mangled.as_bytes()).map_err(|error| error.to_string())?;
    if signature.to_string() != demangled {
        return Err(format!("demangles to {signature}"));
    }
    if signature.mangle() != mangled {
        return Err(format!("mangles back to {}", signature.mangle()));
    }
    Ok(())
}
