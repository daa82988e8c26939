//! Putting included files into a source when the program builds it. By the time that clang runs they may have changed.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::scan::{directive, names, without_comments};

/// A source that grows beyond this is not read.
const MOST_BYTES: usize = 16 << 20;
const MOST_DEPTH: usize = 32;

struct Includer<'a> {
    folders: &'a [PathBuf],
    /// The files so far. The position of one names the guard that stands for its `#pragma once`.
    files: Vec<PathBuf>,
    text: String,
}

/// `source` with each file that it includes in the place of the directive.
pub(in crate::layer) fn with_includes(source: &[u8], folders: &[PathBuf]) -> Result<Vec<u8>, String> {
    let plain = without_comments(source);
    if !String::from_utf8_lossy(&plain).lines().any(is_inclusion) {
        return Ok(source.to_vec());
    }
    let mut includer = Includer { folders, files: Vec::new(), text: String::new() };
    includer.add(&plain, None, 0)?;
    if names(&includer.text).any(|name| name == "__LINE__") {
        return Err("its source includes files and uses `__LINE__`".into());
    }
    Ok(includer.text.into_bytes())
}

fn is_inclusion(line: &str) -> bool {
    directive(line).is_some_and(|(name, _)| ["include", "include_next", "import", "embed"].contains(&name))
}

impl Includer<'_> {
    fn add(&mut self, plain: &[u8], own_folder: Option<&Path>, depth: usize) -> Result<(), String> {
        for line in str::from_utf8(plain).map_err(|_| "its source is not UTF-8")?.lines() {
            match directive(line) {
                Some(("pragma", "once")) => {}
                Some(("include", operand)) => self.include(operand, own_folder, depth)?,
                // Each of these errors counts only if the preprocessor gets to it.
                _ if is_inclusion(line) => {
                    self.text += "#error \"a file is included in a way that sinter does not follow\"\n"
                }
                _ => _ = writeln!(self.text, "{line}"),
            }
        }
        if self.text.len() > MOST_BYTES { Err("its source includes too much".into()) } else { Ok(()) }
    }

    fn include(&mut self, operand: &str, own_folder: Option<&Path>, depth: usize) -> Result<(), String> {
        let found = self.find(operand, own_folder).filter(|_| depth < MOST_DEPTH);
        let Some((path, source)) = found.and_then(|path| std::fs::read(&path).ok().map(|source| (path, source))) else {
            let _ = writeln!(self.text, "#error {:?}", format!("sinter does not know which file {operand} is"));
            return Ok(());
        };
        let plain = without_comments(&source);
        let is_once = String::from_utf8_lossy(&plain).lines().any(|line| directive(line) == Some(("pragma", "once")));
        if is_once {
            let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
            let guard = self.files.iter().position(|known| *known == identity).unwrap_or(self.files.len());
            self.files.push(identity);
            let _ = writeln!(self.text, "#ifndef sinter_once_{guard}\n#define sinter_once_{guard}");
        }
        self.add(&plain, path.parent(), depth + 1)?;
        self.text += if is_once { "#endif\n" } else { "" };
        Ok(())
    }

    /// Drivers differ in whether and when they look in the current folder, so a file there must be the only candidate.
    fn find(&self, operand: &str, own_folder: Option<&Path>) -> Option<PathBuf> {
        let between = |open, close| operand.strip_prefix(open)?.strip_suffix(close);
        let (quoted, bracketed) = (between('"', '"'), between('<', '>'));
        let name = quoted.or(bracketed)?;
        let candidate = |folder: &Path| Some(folder.join(name)).filter(|path| path.is_file());
        if let Some(beside) = own_folder.filter(|_| quoted.is_some()).and_then(candidate) {
            return Some(beside);
        }
        match (self.folders.iter().find_map(|folder| candidate(folder)), candidate(".".as_ref())) {
            (Some(listed), Some(here)) => (listed.canonicalize().ok() == here.canonicalize().ok()).then_some(listed),
            (Some(listed), None) => Some(listed),
            // In brackets it might be one of the driver's own headers.
            (None, here) => here.filter(|_| quoted.is_some()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_put_in_once_or_each_time_and_missing_ones_become_errors() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("inner")).unwrap();
        std::fs::write(folder.path().join("inner/a.h"), "\u{feff}#pragma once\r\n#include \"b.h\"").unwrap();
        std::fs::write(folder.path().join("inner/b.h"), "b /* */").unwrap();
        let source = b"#include <inner/a.h>\n/* #include <c.h> */\n#include \"inner/../inner/a.h\"\n#include NAME";
        let text = String::from_utf8(with_includes(source, &[folder.path().into()]).unwrap()).unwrap();
        let once = "#ifndef sinter_once_0\n#define sinter_once_0\nb  \n#endif\n";
        assert_eq!(text, format!("{once} \n{once}#error \"sinter does not know which file NAME is\"\n"));
    }

    #[test]
    fn a_file_that_includes_itself_ends() {
        let folder = tempfile::tempdir().unwrap();
        let twice = format!("{}\n#include \"a.h\"\n#include \"a.h\"", "x".repeat(10_000));
        std::fs::write(folder.path().join("a.h"), twice).unwrap();
        assert_eq!(
            with_includes(b"#include <a.h>", &[folder.path().into()]).unwrap_err(),
            "its source includes too much"
        );
    }
}
