//! The counts for `--stats` and the text for `--report`. Without those the layer writes and prints nothing.

use std::collections::BTreeMap;
use std::fmt::{Arguments, Write as _};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use parking_lot::Mutex;

use crate::settings::Stats;

/// So many pairs of a kernel and a reason are counted.
const MOST_REASONS: usize = 4096;

pub(super) struct Journal {
    stats_file: Option<PathBuf>,
    report_file: Option<PathBuf>,
    /// The process that made the first launch. A child of `fork` must not count its parent's again.
    process: OnceLock<u32>,
    /// What has not been written yet.
    stats: Mutex<Stats>,
    /// For each reason and kernel, how many launches it has kept from being fused.
    reasons: Mutex<BTreeMap<(String, String), u64>>,
}

impl Journal {
    pub(super) fn new(stats_file: Option<PathBuf>, report_file: Option<PathBuf>) -> Self {
        Self { stats_file, report_file, process: OnceLock::new(), stats: Mutex::default(), reasons: Mutex::default() }
    }

    pub(super) fn claim(&self) {
        self.process.get_or_init(std::process::id);
    }

    pub(super) fn is_this_process(&self) -> bool {
        self.process.get() == Some(&std::process::id())
    }

    pub(super) fn count(&self, change: impl FnOnce(&mut Stats)) {
        change(&mut self.stats.lock());
    }

    /// Counts a launch that was not admitted.
    pub(super) fn passed_through(&self, kernel: &str, why: &str) {
        self.count(|stats| *stats += Stats { launches_in: 1, launches_out: 1, ..Stats::default() });
        self.note(kernel, why);
    }

    /// Notes why a launch is not fused.
    pub(super) fn note(&self, kernel: &str, why: &str) {
        if self.report_file.is_some() {
            let (mut reasons, key) = (self.reasons.lock(), (why.to_owned(), kernel.to_owned()));
            if reasons.len() < MOST_REASONS || reasons.contains_key(&key) {
                *reasons.entry(key).or_default() += 1;
            }
        }
    }

    /// Adds to the report, in one write, since other processes may be adding too.
    pub(super) fn say(&self, text: Arguments<'_>) {
        let _ = match &self.report_file {
            Some(path) if path == "-" => io::stderr().write_all(text.to_string().as_bytes()),
            Some(path) => {
                File::options().append(true).open(path).and_then(|mut file| file.write_all(text.to_string().as_bytes()))
            }
            None => Ok(()),
        };
    }

    /// Writes what has been counted since the last time.
    pub(super) fn write_totals(&self) {
        let (stats, reasons) = (std::mem::take(&mut *self.stats.lock()), std::mem::take(&mut *self.reasons.lock()));
        if stats == Stats::default() {
            return;
        }
        let mut text = String::new();
        for same_reason in Vec::from_iter(&reasons).chunk_by(|a, b| a.0.0 == b.0.0) {
            let _ = writeln!(text, "not fused, because {}:", same_reason[0].0.0);
            for &((_, kernel), &count) in same_reason {
                let _ = writeln!(text, "  `{kernel}`, {count} {}", if count == 1 { "launch" } else { "launches" });
            }
        }
        self.say(format_args!("{text}in all: {} launches before, {} after\n", stats.launches_in, stats.launches_out));
        if let Some(path) = &self.stats_file {
            let _ = add_to_file(path, stats);
        }
    }
}

/// Adds to the counts that other processes have left in a file. A pipe or a terminal just gets ours.
fn add_to_file(path: &Path, mut stats: Stats) -> io::Result<()> {
    if path == "-" {
        return io::stderr().write_all(stats.to_json().as_bytes());
    } else if !path.is_file() {
        return File::options().append(true).open(path)?.write_all(stats.to_json().as_bytes());
    }
    let (mut file, mut text) = (File::options().read(true).write(true).open(path)?, String::new());
    file.lock()?;
    file.read_to_string(&mut text)?;
    // What is not ours, such as the program's own output, is left as it is.
    if let Ok(earlier) = serde_json::from_str(&text) {
        stats += earlier;
        file.rewind()?;
    }
    // The counts only grow, so the text covers the old one.
    file.write_all(stats.to_json().as_bytes())
}
