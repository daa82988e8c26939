//! Running a program with and without sinter, in a folder of its own.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub(crate) const SINTER: &str = env!("CARGO_BIN_EXE_sinter");
pub(crate) const CAUTIOUS: &[&str] = &[SINTER, "exec", "--stats", "stats.json", "--report", "report.txt", "--"];
pub(crate) const AGGRESSIVE: &[&str] =
    &[SINTER, "exec", "--aggressive", "--stats", "stats.json", "--report", "report.txt", "--"];

/// It does to a source what the mock driver does.
const CLANG: &str = r#"for word; do case $word in -DFACTOR=*) factor=${word#*=};; esac; done
sed -e '/^#/d' -e "s/FACTOR/$factor/""#;

pub(crate) struct Sandbox {
    folder: tempfile::TempDir,
    /// The value of `MOCK_OPENCL`.
    quirks: &'static str,
}

/// What a run under sinter has told of itself.
pub(crate) struct Run {
    /// The launches that the driver got.
    pub(crate) launches: u64,
    pub(crate) stats: Value,
    pub(crate) report: String,
}

impl Sandbox {
    pub(crate) fn new(quirks: &'static str) -> Self {
        let sandbox = Self { folder: tempfile::tempdir().unwrap(), quirks };
        fs::create_dir(sandbox.path("bin")).unwrap();
        sandbox.set_clang(CLANG);
        sandbox
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A shell writes it, since a file that this process had open for writing could be busy in another test's child.
    pub(crate) fn set_clang(&self, script: &str) {
        let (path, text) = (self.path("bin/clang-15"), format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n"));
        let written = Command::new("/bin/sh").args(["-c", r#"printf %s "$1" >"$0""#]).arg(&path).arg(text).status();
        assert!(written.unwrap().success());
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
    }

    pub(crate) fn cache_files(&self) -> Vec<PathBuf> {
        fs::read_dir(self.path("cache/sinter")).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    pub(crate) fn command(&self, prefix: &[&str], program: &str) -> Command {
        let own = std::env::current_exe().unwrap();
        let words = [prefix, &[own.to_str().unwrap(), "--program", program]].concat();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(&self.folder).env_clear().env("MOCK_OPENCL", self.quirks);
        command.env("PATH", self.path("bin")).env("XDG_CACHE_HOME", self.path("cache"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Checks that `output` is what the program gives without sinter, and returns the launches that the driver got.
    pub(crate) fn expect_same(&self, program: &str, output: Output) -> u64 {
        let plain = self.command(&[], program).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        for run in [&plain, &output] {
            assert_eq!(run.status.code(), Some(3), "{}", text(&run.stderr));
        }
        assert_eq!(text(&output.stdout), text(&plain.stdout));
        // The layer has printed nothing.
        let errors = text(&output.stderr);
        errors.strip_prefix("launches ").and_then(|count| count.trim().parse().ok()).expect(&errors)
    }

    /// Runs a program under a `prefix` that asks for statistics and a report.
    pub(crate) fn check(&self, prefix: &[&str], program: &str) -> Run {
        let launches = self.expect_same(program, self.command(prefix, program).output().unwrap());
        let stats: Value = serde_json::from_slice(&fs::read(self.path("stats.json")).unwrap()).unwrap();
        assert_eq!(stats["launches_out"], launches);
        Run { launches, stats, report: fs::read_to_string(self.path("report.txt")).unwrap() }
    }
}

impl Run {
    #[track_caller]
    pub(crate) fn expect(&self, launches: u64, in_report: &str) {
        assert!(
            self.launches == launches && self.report.contains(in_report),
            "{} launches:\n{}",
            self.launches,
            self.report
        );
    }
}
