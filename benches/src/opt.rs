//! LLVM's `opt` as a peer for criterion's rows.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// LLVM's `opt`, and a file for it to read.
#[derive(Debug)]
pub struct Opt {
    program: &'static str,
    input: PathBuf,
}

impl Opt {
    /// Writes `contents` to `input`, if there is an `opt` on `PATH` to read it. Says so if there is none.
    pub fn on(contents: impl AsRef<[u8]>, input: &Path) -> Option<Self> {
        let answers = |program: &&str| Command::new(program).arg("--version").output().is_ok();
        let Some(program) = ["opt-22", "opt"].into_iter().find(answers) else {
            eprintln!("LLVM's opt is not on PATH, so its rows are left out");
            return None;
        };
        std::fs::write(input, contents).expect("the benchmark's input can be written");
        Some(Self { program, input: input.to_owned() })
    }

    /// Runs it as a process of its own.
    pub fn run(&self, arguments: &[&str]) {
        let mut command = Command::new(self.program);
        let output =
            command.args(arguments).arg(&self.input).stdout(Stdio::null()).output().expect("it started before");
        assert!(output.status.success(), "{} failed: {}", self.program, String::from_utf8_lossy(&output.stderr));
    }
}
