//! Finding a clang and running it.

use std::ffi::{CString, OsString};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sinter_ir::Dialect;

use super::dialect::Compilation;
use crate::ffi::system;

const TIME_LIMIT: Duration = Duration::from_secs(60);
/// The only variables that clang gets. Others could change its options or where it looks for files.
const PASSED_ON: [&str; 2] = ["PATH", "LD_LIBRARY_PATH"];

/// The environment is copied at the start, since no thread may read it while the program changes it.
pub(in crate::layer) struct Clang {
    path: OsString,
    environment: Vec<CString>,
}

impl Clang {
    pub(in crate::layer) fn from_environment() -> Self {
        let entry =
            |name: &str| CString::new([name.as_bytes(), b"=", std::env::var_os(name)?.as_bytes()].concat()).ok();
        Self {
            path: std::env::var_os("PATH").unwrap_or_default(),
            environment: PASSED_ON.into_iter().filter_map(entry).collect(),
        }
    }

    /// The newest that has a version in its name which sinter reads, or else plain `clang`.
    fn find(&self) -> Option<PathBuf> {
        let versioned = (Dialect::OLDEST..=Dialect::NEWEST).rev().map(|version| format!("clang-{version}"));
        let is_program = |path: &PathBuf| {
            path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
        };
        let on_path =
            |name: String| std::env::split_paths(&self.path).map(|folder| folder.join(&name)).find(is_program);
        versioned.chain(["clang".to_owned()]).find_map(on_path)
    }

    /// Returns the IR as text. This thread must take no signals.
    pub(in crate::layer) fn compile(&self, compilation: &Compilation) -> Result<Vec<u8>, String> {
        let clang = self.find().ok_or("it is OpenCL C, and there is no clang on PATH")?;
        self.run(&clang, compilation).map_err(|error| format!("{} fails on its source: {error}", clang.display()))
    }

    fn run(&self, clang: &Path, compilation: &Compilation) -> io::Result<Vec<u8>> {
        let (mut source, ir, log) = (system::memory_file()?, system::memory_file()?, system::memory_file()?);
        source.write_all(&compilation.source)?;
        source.rewind()?;
        let arguments =
            [clang.as_os_str().as_bytes()].into_iter().chain(compilation.arguments.iter().map(String::as_bytes));
        let arguments: Vec<CString> = arguments.map(CString::new).collect::<Result<_, _>>()?;
        if system::run_unnoticed(&arguments, &self.environment, [&source, &ir, &log], TIME_LIMIT)? {
            return contents(ir);
        }
        let log = contents(log)?;
        Err(io::Error::other(String::from_utf8_lossy(&log).lines().next().unwrap_or("it does not say why").to_owned()))
    }
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
