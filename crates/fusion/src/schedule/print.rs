//! A schedule as text. `L` and `G` are the fused local and group ids, and `T` counts the trips of a phase.

use std::fmt;

use sinter_affine::IntegerSet;

use super::{FusedLaunch, Schedule, WorkItemMap};
use crate::space::{Grid, name};

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.launches.iter().try_for_each(|launch| launch.fmt(f))
    }
}

impl fmt::Display for FusedLaunch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Grid { local, groups } = self.grid;
        writeln!(f, "on {groups:?} groups of {local:?}:")?;
        self.recomputed.iter().try_for_each(|launch| writeln!(f, "  launch {launch} is recomputed"))?;
        for phase in &self.phases {
            if phase.after_barrier {
                writeln!(f, "  barrier")?;
            }
            if !phase.trips.is_empty() {
                writeln!(f, "  for T in {:?}:", phase.trips)?;
            }
            let indent = if phase.trips.is_empty() { 2 } else { 4 };
            phase
                .members
                .iter()
                .try_for_each(|member| writeln!(f, "{:indent$}launch {}: {}", "", member.launch, member.map))?;
        }
        for storage in &self.storage {
            let (size, origin) = (storage.folding.size(), storage.folding.origin.named(&name));
            writeln!(f, "  buffer {}: {size} bytes for each {:?}, from {origin}", storage.buffer, storage.scope)?;
        }
        Ok(())
    }
}

impl fmt::Display for WorkItemMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let axes = |what: &'static str| ["x", "y", "z"].map(|axis| format!("{what}.{axis}"));
        let names = axes("local").into_iter().chain(axes("group")).chain(["iteration".to_owned()]);
        let used = names.zip(self.item.coordinates()).filter(|(_, value)| value.as_constant() != Some(0));
        f.write_str(
            &used.map(|(what, value)| format!("{what} = {}", value.named(&name))).collect::<Vec<_>>().join(", "),
        )?;
        if self.guard != IntegerSet::UNIVERSE {
            write!(f, " where {}", self.guard.named(&name))?;
        }
        Ok(())
    }
}
