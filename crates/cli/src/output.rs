//! Writing results, so that a failure never leaves a file half written.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::Failure;

/// Any number of outputs may go here.
const DISCARDED: &str = "/dev/null";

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

    let target = resolve(path)?;
    let folder = target.parent().unwrap_or(&target);
    let mut file = tempfile::Builder::new().prefix(".sinter").make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    fill(file.as_file_mut())?;
    Ok(Some((file, target)))
}

/// The file that writing to `path` replaces or makes. A symbolic link stays one, even if it leads to nothing yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        found => return found,
    }
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(".".as_ref());
    // `Path` overlooks a final `/` or `/.`, which the system does not.
    let is_spelt = |name: &&OsStr| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes());
    let name = path.file_name().filter(is_spelt).ok_or(ErrorKind::IsADirectory)?;
    match fs::read_link(path) {
        Ok(target) => resolve(&folder.join(target)),
        Err(_) => Ok(fs::canonicalize(folder)?.join(name)),
    }
}

/// A file, pipe or device, however its name is spelt.
#[derive(PartialEq)]
enum Identity {
    #[cfg(unix)]
    Inode {
        device: u64,
        number: u64,
    },
    Path(PathBuf),
}

impl Identity {
    /// That of an output, for which `-` is standard output.
    fn of(path: &Path) -> io::Result<Self> {
        let is_stdout = path == "-";
        match fs::metadata(if is_stdout { "/dev/stdout".as_ref() } else { path }) {
            Ok(found) if found.is_dir() => Err(ErrorKind::IsADirectory.into()),
            #[cfg(unix)]
            Ok(found) => {
                use std::os::unix::fs::MetadataExt;
                Ok(Self::Inode { device: found.dev(), number: found.ino() })
            }
            _ if is_stdout => Ok(Self::Path(path.into())),
            _ => resolve(path).map(Self::Path),
        }
    }
}

/// Whether writing to `path` is writing to standard output.
pub(crate) fn is_stdout(path: &Path) -> bool {
    path == "-"
        || path != DISCARDED
            && Identity::of(path).is_ok_and(|own| Identity::of("-".as_ref()).is_ok_and(|out| own == out))
}

/// A file that a command reads or writes.
#[derive(Clone, Copy)]
pub(crate) struct Role<'a> {
    /// What it holds, such as "the plan". An input may be replaced only by an output that holds the same.
    pub(crate) holds: &'static str,
    pub(crate) path: Option<&'a Path>,
}

/// Refuses, before anything is written, outputs that cannot be, or that would overwrite each other or another input.
pub(crate) fn check_places(inputs: &[Role<'_>], outputs: &[Role<'_>]) -> Result<(), Failure> {
    let is_file = |path: &&Path| *path != "-" && path.is_file();
    let read = inputs.iter().filter_map(|input| Some((input.holds, Identity::of(input.path.filter(is_file)?).ok()?)));
    let (read, mut written): (Vec<_>, Vec<(&str, Identity)>) = (read.collect(), Vec::new());
    for &Role { holds, path } in outputs {
        let Some(path) = path.filter(|&path| path != DISCARDED) else { continue };
        let identity = Identity::of(path).map_err(|error| cannot_write(path, error))?;
        let place = if path == "-" { "standard output".into() } else { path.to_string_lossy() };
        if let Some((other, _)) = written.iter().find(|(_, taken)| *taken == identity) {
            return Err(Failure::usage(format!("{other} and {holds} cannot both go to {place}")));
        } else if let Some((other, _)) = read.iter().find(|(other, taken)| *taken == identity && *other != holds) {
            return Err(Failure::usage(format!("{holds} cannot go to {place}, which {other} is read from")));
        }
        written.push((holds, identity));
    }
    Ok(())
}

fn cannot_write(path: &Path, error: io::Error) -> Failure {
    match error.kind() {
        ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::error(format!("cannot write {}: {error}", path.display())),
    }
}
