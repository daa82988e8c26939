//! What `sinter exec` and `sinter record` tell the layer through the environment, and what it tells them in a file.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

const AGGRESSIVE: &str = "SINTER_AGGRESSIVE";
const RECORD: &str = "SINTER_RECORD";
const STATS: &str = "SINTER_STATS";
const REPORT: &str = "SINTER_REPORT";

/// What the layer does with the launches.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Mode {
    /// It fuses what repeats and is expected to pay, and makes the program wait for nothing.
    #[default]
    Cautious,
    /// It fuses all that is proved, at first sight.
    Aggressive,
    /// It fuses nothing, and writes each batch into this folder.
    Record(PathBuf),
}

/// The settings of the layer. The paths are absolute, since the program may change its folder.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Settings {
    /// What it does.
    pub mode: Mode,
    /// The file to whose [`Stats`] each process adds its own as it ends.
    pub stats: Option<PathBuf>,
    /// The file to which it appends what it has fused, and why it has not fused the rest.
    pub report: Option<PathBuf>,
}

impl Settings {
    /// Each variable with its value, or with `None` if it must be unset.
    pub fn to_environment(&self) -> [(&'static str, Option<OsString>); 4] {
        let folder = if let Mode::Record(folder) = &self.mode { Some(folder.into()) } else { None };
        [
            (AGGRESSIVE, (self.mode == Mode::Aggressive).then(|| "1".into())),
            (RECORD, folder),
            (STATS, self.stats.clone().map(Into::into)),
            (REPORT, self.report.clone().map(Into::into)),
        ]
    }

    /// Those of this process.
    pub fn from_environment() -> Self {
        let path = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let fusing = if path(AGGRESSIVE).is_some() { Mode::Aggressive } else { Mode::Cautious };
        Self { mode: path(RECORD).map_or(fusing, Mode::Record), stats: path(STATS), report: path(REPORT) }
    }
}

/// What the layer has done, as `--stats` gives it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stats {
    /// The launches that the program made and that were accepted.
    pub launches_in: u64,
    /// Those that the driver got and accepted.
    pub launches_out: u64,
    /// The fused programs that the driver built, from SPIR-V or from a saved binary.
    pub fusions_built: u64,
    /// The batches that ran fused with no new proof.
    pub cache_hits: u64,
}

impl Stats {
    /// The contents of the file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("these are numbers") + "\n"
    }
}

impl std::ops::AddAssign for Stats {
    fn add_assign(&mut self, other: Self) {
        self.launches_in += other.launches_in;
        self.launches_out += other.launches_out;
        self.fusions_built += other.fusions_built;
        self.cache_hits += other.cache_hits;
    }
}
