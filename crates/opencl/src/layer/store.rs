//! The layer's files in `$XDG_CACHE_HOME/sinter`.
//!
//! They hold code that will be run, so the folder is used only if it is the user's alone. A file is named after all
//! that its contents follow from, starts with a checksum, and gets its name only when it is whole. So processes need
//! no lock, and any failure is just a miss.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use sha2::{Digest, Sha256};

use crate::ffi::system;

/// Beyond this, the oldest files go.
const MOST_BYTES: u64 = 256 << 20;
const PRIVATE: u32 = 0o700;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// What clang has made of a source.
    Ir,
    /// What the driver has made of a fused module.
    Binary,
    /// What one of the program's own binaries was made from.
    Note,
    /// What a driver's compiler says of its macros.
    Macros,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key(Kind, [u8; 32]);

impl Key {
    pub(super) fn of(kind: Kind, parts: &[&[u8]]) -> Self {
        let mut hash = Sha256::new_with_prefix(env!("CARGO_PKG_VERSION"));
        for part in parts {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        Self(kind, hash.finalize().into())
    }

    fn file_name(self) -> String {
        let hex: String = self.1.iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{hex}.{:?}", self.0).to_lowercase()
    }

    fn checksum(self, contents: &[u8]) -> [u8; 32] {
        Sha256::new_with_prefix(self.file_name()).chain_update(contents).finalize().into()
    }
}

pub(super) struct Store {
    folder: Option<PathBuf>,
    /// What this process has written since it last made room. It starts high, so that the first write does.
    unchecked_bytes: AtomicU64,
}

impl Store {
    pub(super) fn from_environment() -> Self {
        let absolute = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let caches = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")));
        Self { folder: caches.map(|caches| caches.join("sinter")), unchecked_bytes: MOST_BYTES.into() }
    }

    pub(super) fn read(&self, key: Key) -> Option<Vec<u8>> {
        let folder = self.folder.as_ref().filter(|folder| is_ours_alone(folder))?;
        let path = Some(folder.join(key.file_name())).filter(|path| path.is_file() && is_ours_alone(path))?;
        let bytes = fs::read(path).ok()?;
        let (checksum, contents) = bytes.split_first_chunk()?;
        (*checksum == key.checksum(contents)).then(|| contents.to_vec())
    }

    /// This thread must take no signals.
    pub(super) fn write(&self, key: Key, contents: &[u8]) {
        if let Some(folder) = &self.folder {
            let _ = self.try_write(folder, key, contents);
        }
    }

    fn try_write(&self, folder: &Path, key: Key, contents: &[u8]) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(PRIVATE).create(folder)?;
        let found = fs::metadata(folder)?;
        if found.uid() != system::user() {
            return Err(io::ErrorKind::PermissionDenied.into());
        } else if found.mode() & 0o077 != 0 {
            fs::set_permissions(folder, Permissions::from_mode(found.mode() & PRIVATE))?;
        }
        if self.unchecked_bytes.fetch_add(contents.len() as u64, Ordering::Relaxed) >= MOST_BYTES / 16 {
            self.unchecked_bytes.store(0, Ordering::Relaxed);
            make_room(folder, MOST_BYTES)?;
        }
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&key.checksum(contents))?;
        file.write_all(contents)?;
        file.persist(folder.join(key.file_name()))?;
        Ok(())
    }
}

fn is_ours_alone(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| found.uid() == system::user() && found.mode() & 0o022 == 0)
}

/// Removes the oldest files beyond `most_bytes`. What a process has left half written goes in time like any other.
fn make_room(folder: &Path, most_bytes: u64) -> io::Result<()> {
    let entries = fs::read_dir(folder)?.flatten().filter_map(|entry| Some((entry.metadata().ok()?, entry.path())));
    let mut files: Vec<_> = entries.filter(|(found, _)| found.is_file()).collect();
    files.sort_by_key(|(found, _)| std::cmp::Reverse(found.modified().ok()));
    let mut bytes = 0;
    for (found, path) in files {
        bytes += found.len();
        if bytes > most_bytes {
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn the_oldest_files_make_room() {
        let folder = tempfile::tempdir().unwrap();
        for (name, seconds) in [("old", 1), ("newest", 3), ("new", 2)] {
            let file = fs::File::create(folder.path().join(name)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
        }
        make_room(folder.path(), 250).unwrap();
        assert_eq!(["old", "new", "newest"].map(|name| folder.path().join(name).exists()), [false, true, true]);
    }

    #[test]
    fn a_file_that_others_could_have_written_is_not_read() {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("sinter");
        let (store, key) =
            (Store { folder: Some(folder.clone()), unchecked_bytes: 0.into() }, Key::of(Kind::Ir, &[b"a"]));
        for path in [folder.clone(), folder.join(key.file_name())] {
            store.write(key, b"code");
            assert_eq!((store.read(key).unwrap(), fs::metadata(&path).unwrap().mode() & 0o077), (b"code".to_vec(), 0));
            fs::set_permissions(path, Permissions::from_mode(0o777)).unwrap();
            assert_eq!(store.read(key), None);
        }
    }
}
