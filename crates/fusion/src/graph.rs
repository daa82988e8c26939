//! Which launches must stay in order, going by the intervals that they touch.
//!
//! Each object keeps its last writers and the readers since, so the graph is built in linear time. A write takes the
//! place of all that it covers: whatever must follow those must follow it, and it follows them. So the graph has a
//! path, though not always an edge, between any two launches that conflict.

use std::fmt;

use rustc_hash::FxHashSet;

use crate::analysis::{Analysis, Object, Region};
use crate::ids::LaunchId;
use crate::obstacle::Hazard;

/// With more writers or readers than this to look at, a write is ordered after all of them and takes their place.
const LONGEST_FRONTIER: usize = 128;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) earlier: Region,
    pub(crate) later: Region,
}

impl Edge {
    pub(crate) fn hazard(&self) -> Hazard {
        match (self.earlier.kind.writes(), self.later.kind.reads()) {
            (true, true) => Hazard::ReadAfterWrite,
            (true, false) => Hazard::WriteAfterWrite,
            (false, _) => Hazard::WriteAfterRead,
        }
    }
}

/// The dependence graph of a plan. It prints as a line for each edge.
#[derive(Debug)]
pub struct Graph {
    /// For each launch, one edge from each launch and object that it directly follows.
    edges: Vec<Vec<Edge>>,
}

#[derive(Default)]
struct Frontier {
    writers: Vec<Region>,
    readers: Vec<Region>,
}

impl Graph {
    /// The graph of the plan that was analysed.
    pub fn new(analysis: &Analysis<'_>) -> Self {
        let mut frontiers = indexmap::IndexMap::<Object, Frontier>::new();
        // The last launch that may touch anything. All before it come first, and all after it follow.
        let mut fence: Option<Region> = None;
        let mut all = Vec::with_capacity(analysis.launches().len());
        for launch in analysis.launches() {
            let regions = analysis.regions(launch);
            let mut edges: Vec<Edge> =
                fence.zip(regions.first()).map(|(earlier, &later)| Edge { earlier, later }).into_iter().collect();
            if let Some(&later) = regions.iter().find(|region| region.object == Object::Anywhere) {
                let everything =
                    frontiers.drain(..).flat_map(|(_, frontier)| frontier.writers.into_iter().chain(frontier.readers));
                edges.extend(everything.map(|earlier| Edge { earlier, later }));
                fence = Some(later);
            } else {
                for region in regions {
                    frontiers.entry(region.object).or_default().visit(*region, &mut edges);
                }
            }
            let mut first = FxHashSet::default();
            edges.retain(|edge| {
                edge.earlier.launch != launch && first.insert((edge.earlier.launch, edge.earlier.object))
            });
            all.push(edges);
        }
        Self { edges: all }
    }

    pub(crate) fn edges_into(&self, launch: LaunchId) -> &[Edge] {
        &self.edges[launch.index()]
    }

    /// The launches that `launch` directly follows. One may be named twice.
    pub fn predecessors(&self, launch: LaunchId) -> impl Iterator<Item = LaunchId> {
        self.edges_into(launch).iter().map(|edge| edge.earlier.launch)
    }
}

impl Frontier {
    fn visit(&mut self, mut later: Region, edges: &mut Vec<Edge>) {
        let original = later;
        if later.kind.writes() && self.writers.len() + self.readers.len() > LONGEST_FRONTIER {
            later.hull =
                self.writers.iter().chain(&self.readers).fold(later.hull, |hull, region| hull.hull(region.hull));
        }
        let candidates = self.writers.iter().chain(if later.kind.writes() { &self.readers[..] } else { &[] });
        edges.extend(
            candidates
                .filter(|earlier| earlier.hull.overlaps(later.hull))
                .map(|&earlier| Edge { earlier, later: original }),
        );
        if later.kind.writes() {
            self.writers.retain(|earlier| !later.hull.contains(earlier.hull));
            self.readers.retain(|earlier| !later.hull.contains(earlier.hull));
            self.writers.push(later);
        } else {
            self.readers.push(later);
        }
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut edges = self.edges.iter().flatten();
        edges.try_for_each(|edge| writeln!(f, "{} -> {}: {:?}", edge.earlier.launch, edge.later.launch, edge.hazard()))
    }
}
