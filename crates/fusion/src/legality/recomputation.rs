//! That running a part of a launch anew, where its result is read, gives what the launch would have left there.
//!
//! Let `t[i] = 2 * a[i]` be recomputed for a read of `t[min(j + 1, n - 1)]`. The producer is free and only writes `t`,
//! which nobody needs afterwards. Nothing in the fused launch writes `a`, or writes `t` again. The read is covered by
//! the work-item `i = min(j + 1, n - 1)`, and by only one store of it. So the reader may run that work-item itself,
//! with that store going to a scratch variable, and read from there.

use rustc_hash::FxHashMap;
use sinter_affine::{AffineExpr, IntegerSet, gcd};

use super::coverage::Writer;
use super::{Needs, Prover};
use crate::analysis::{Object, Region};
use crate::ids::{LaunchId, SiteId};
use crate::obstacle::{Obstacle, Resource, Unpromoted};
use crate::schedule::FusedLaunch;
use crate::space::{Point, Role, other};
use crate::summary::{Access, Binding, magnitude, set_magnitude};

/// One read stands for no more copies of its producer than this.
const MOST_CASES: usize = 16;

/// One way in which some bytes of a read come about.
#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub(crate) producer: LaunchId,
    pub(crate) store: SiteId,
    /// The producer's work-item, and the iteration of its outer loop if it has one, in the reader's variables.
    pub(crate) item: Point,
    /// Where that work-item has the bytes.
    pub(crate) condition: IntegerSet,
    /// From the start of the read to that of the store.
    pub(crate) distance: AffineExpr,
    pub(crate) size: u64,
}

/// The cases of each read that is recomputed.
#[derive(Debug, Default)]
pub(crate) struct Recipes(FxHashMap<(LaunchId, SiteId), Vec<Case>>);

impl Recipes {
    pub(crate) fn get(&self, launch: LaunchId, site: SiteId) -> Option<&[Case]> {
        self.0.get(&(launch, site)).map(Vec::as_slice)
    }

    /// The copies of producers that one copy of `launch` holds directly.
    pub(crate) fn cases_within(&self, launch: LaunchId) -> impl Iterator<Item = &Case> {
        self.0.iter().filter(move |(read, _)| read.0 == launch).flat_map(|(_, cases)| cases)
    }
}

impl Prover<'_> {
    pub(crate) fn check_recomputation(&mut self, fused: &FusedLaunch, needs: &dyn Needs) -> Result<Recipes, Obstacle> {
        let (analysis, mut recipes) = (self.analysis, Recipes::default());
        for &producer in &fused.recomputed {
            let mut outputs = analysis.regions(producer).iter().filter(|region| region.kind.writes());
            let Some(Object::Buffer(buffer)) = outputs.next().map(|region| region.object) else {
                return Err(Obstacle::Map(producer));
            };
            self.check_producer(fused, producer, needs, &mut recipes)
                .map_err(|why| self.temporary_obstacle(buffer, why))?;
        }
        // Producers come ahead of their readers, so this order finds the size of each before it is needed.
        let (mut launches, mut sizes) = (fused.launches().collect::<Vec<_>>(), FxHashMap::<LaunchId, u64>::default());
        launches.sort();
        for launch in launches.into_iter().filter(|_| !fused.recomputed.is_empty()) {
            let copies = recipes.cases_within(launch).map(|case| sizes[&case.producer]);
            sizes.insert(launch, copies.fold(analysis.kernel(launch).instructions, u64::saturating_add));
        }
        let needed =
            fused.members().filter_map(|member| sizes.get(&member.launch).copied()).fold(0, u64::saturating_add);
        let limit = analysis.options.code_budget;
        if needed > limit {
            Err(Obstacle::Limit { resource: Resource::Instructions, needed, limit })
        } else {
            Ok(recipes)
        }
    }

    fn check_producer(
        &mut self,
        fused: &FusedLaunch,
        producer: LaunchId,
        needs: &dyn Needs,
        recipes: &mut Recipes,
    ) -> Result<(), Unpromoted> {
        let (analysis, summary) = (self.analysis, self.analysis.summary(producer));
        let (own, by_iteration) = (analysis.regions(producer), summary.outer_loop.is_some());
        if summary.binding != Binding::Free
            || summary.may_trap
            || self.touches_anywhere(fused.launches())
            || (by_iteration && !self.has_independent_iterations(producer))
        {
            return Err(Unpromoted::NotRecomputable);
        }
        for output in own.iter().filter(|region| region.kind.writes()) {
            let access = analysis.footprint(output);
            if !matches!(output.object, Object::Buffer(buffer) if needs.is_dead(buffer, output.hull)) {
                return Err(Unpromoted::UsedElsewhere);
            } else if !self.is_movable(output)
                || !access.is_certain
                || access
                    .counters
                    .iter()
                    .any(|counter| counter.extent() > 1 && !summary.space(by_iteration).counters.contains(counter))
            {
                return Err(Unpromoted::Unclear);
            }
        }
        // The only conflicts are reads of what a recomputed launch has written before.
        for region in fused.launches().flat_map(|launch| analysis.regions(launch)) {
            for mine in own.iter().filter(|mine| mine.may_conflict(region)) {
                let (write, read) = if mine.kind.writes() { (mine, region) } else { (region, mine) };
                let is_flow =
                    !read.kind.writes() && write.launch < read.launch && fused.recomputed.contains(&write.launch);
                let is_own_write = region.launch == producer && read.kind.writes();
                if !is_flow && !is_own_write {
                    return Err(Unpromoted::NotRecomputable);
                } else if is_flow && !self.is_movable(read) {
                    return Err(Unpromoted::Unclear);
                }
            }
        }
        let stores: Vec<&Access> = summary.accesses.iter().filter(|access| access.kind.writes()).collect();
        if stores.len() > MOST_CASES || !self.stores_are_disjoint(producer, &stores) {
            return Err(Unpromoted::NotRecomputable);
        }
        for reader in fused.launches().filter(|&reader| reader > producer) {
            for read in analysis.summary(reader).accesses.iter().filter(|access| access.kind.reads()) {
                let (object, offset) = analysis.resolve(reader, read);
                let is_read = |output: &Region| {
                    output.kind.writes() && output.object == object && output.hull.overlaps(read.hull().shifted(offset))
                };
                if own.iter().any(is_read) {
                    let cases = self.cases(producer, &stores, reader, read)?;
                    if recipes.0.insert((reader, read.sites[0]), cases).is_some() {
                        return Err(Unpromoted::NotRecomputable);
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether no two stores of one work-item have a byte in common, so that it does not matter which comes last.
    fn stores_are_disjoint(&self, producer: LaunchId, stores: &[&Access]) -> bool {
        let are_disjoint = |first: &Access, second: &Access| {
            let [(object, offset), (other_object, other_offset)] =
                [first, second].map(|store| self.analysis.resolve(producer, store));
            let renamed = |var| (Role::of(var) == Role::Counter).then(|| other(var));
            let gap = &first.address - second.address.substitute(&renamed)
                + (offset - other_offset + i128::from(first.size) - 1);
            let overlap = IntegerSet::in_range(&gap, i128::from(first.size + second.size) - 1);
            object != other_object
                || self.solver.is_empty(&IntegerSet::all([
                    first.domain.clone(),
                    second.domain.substitute(&renamed),
                    overlap,
                ]))
        };
        stores.iter().enumerate().all(|(count, second)| stores[..count].iter().all(|first| are_disjoint(first, second)))
    }

    fn cases(
        &self,
        producer: LaunchId,
        stores: &[&Access],
        reader: LaunchId,
        read: &Access,
    ) -> Result<Vec<Case>, Unpromoted> {
        let (analysis, summary) = (self.analysis, self.analysis.summary(producer));
        let (space, (object, offset)) = (summary.space(summary.outer_loop.is_some()), analysis.resolve(reader, read));
        let stores: Vec<&Access> =
            stores.iter().copied().filter(|store| analysis.resolve(producer, store).0 == object).collect();
        let piece = stores.iter().fold(read.size.into(), |piece, store| gcd(piece, store.size.into()));
        let mut cases = Vec::new();
        for start in (0..i128::from(read.size)).step_by(piece as usize).take(MOST_CASES + 1) {
            let mut missed = read.domain.clone();
            for store in &stores {
                let address = &read.address + (offset - analysis.resolve(producer, store).1);
                let writer = Writer::of(store, &(&address + start), piece, &|_| false);
                if self.solver.is_empty(&(&read.domain & &writer.exists)) {
                    continue;
                }
                missed = missed & !&writer.exists;
                let item = space.point(|var| writer.values.get(&var).cloned().unwrap_or_default());
                cases.push(Case {
                    producer,
                    store: store.sites[0],
                    item,
                    condition: writer.exists,
                    distance: writer.start - address,
                    size: store.size,
                });
            }
            if !self.solver.is_empty(&missed) {
                return Err(Unpromoted::InitialContents);
            }
        }
        let is_computable = |case: &Case| {
            set_magnitude(&case.condition).max(magnitude(&case.distance)) < 1 << 58
                && case.item.coordinates().all(|at| magnitude(at) < 1 << 58)
        };
        (cases.len() <= MOST_CASES && cases.iter().all(is_computable)).then_some(cases).ok_or(Unpromoted::TooLarge)
    }
}
