//! Writing results, so that a failure never leaves a file half written.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::Failure;

/// Output that is complete, and has yet to take the place of its file. Dropping it leaves the file as it was.
#[must_use]
pub(crate) struct Staged(Option<(NamedTempFile, PathBuf)>);

impl Staged {
    pub(crate) fn commit(self) -> Result<(), Failure> {
        let Some((file, path)) = self.0 else { return Ok(()) };
        file.persist(&path).map(drop).map_err(|failed| cannot_write(&path, failed.error))
    }
}

/// Replaces the file at `path` with what `fill` writes. `-` is standard output.
pub(crate) fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    stage(path, fill)?.commit()
}

/// The first half of [`write()`], for a command that must replace several files or none.
pub(crate) fn stage(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Staged, Failure> {
    try_stage(path, fill).map(Staged).map_err(|error| cannot_write(path, error))
}

fn try_stage(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let fill = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        fill(&mut out).and_then(|()| out.flush())
    };
    if path == "-" || path == "/dev/stdout" {
        return fill(&mut io::stdout().lock()).map(|()| None);
    }
    let existing = fs::metadata(path).ok();
    // A device or pipe cannot be replaced, and a descriptor's file is open elsewhere.
    if existing.as_ref().is_some_and(|found| !found.is_file()) || path.starts_with("/dev/fd") || path == "/dev/stderr" {
        return fill(&mut File::options().append(true).open(path)?).map(|()| None);
    }

    // A symbolic link stays one.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    let mut file = tempfile::Builder::new().prefix(".sinter").make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    fill(file.as_file_mut())?;
    Ok(Some((file, target)))
}

fn cannot_write(path: &Path, error: io::Error) -> Failure {
    match error.kind() {
        ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::error(format!("cannot write {}: {error}", path.display())),
    }
}
