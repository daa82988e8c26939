//! Starting the command.

use std::path::Path;
use std::process::Command;

/// What the command prints: on standard output if it succeeds, and else on standard error.
pub(crate) fn sinter(folder: &Path, args: &[&str]) -> Result<String, String> {
    let output = Command::new(env!("CARGO_BIN_EXE_sinter")).args(args).current_dir(folder).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(out) } else { Err(err) }
}
