//! That a map runs each work-item exactly once, and keeps what the launch must keep.
//!
//! A map comes with its opposite, so there is nothing to count. Let rows of 500 elements go to groups of 128, with
//! `item = 500*G + L + 128*T` where `L + 128*T < 500`, and `owner = (G: i / 500, L: i % 500 % 128, T: i % 500 / 128)`.
//! Every `i` has an owner that is in range, passes the guard and runs `i`: so each is run at least once. Every point
//! that passes the guard is the owner of what it runs: so none is run twice.

use std::rc::Rc;

use sinter_affine::{AffineExpr, IntegerSet, Solver};

use super::Prover;
use crate::ids::{LaunchId, PlacementId, SummaryId};
use crate::obstacle::Obstacle;
use crate::schedule::WorkItemMap;
use crate::space::{Point, Role, Space};
use crate::summary::{Binding, Summary, magnitude, set_magnitude};

/// No number in a map is larger, so that all that is built from it can be computed in 64 bits.
const MAX_MAGNITUDE: u128 = 1 << 54;

/// A launch under a map that has been checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Placed {
    pub(crate) launch: LaunchId,
    pub(crate) placement: PlacementId,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key {
    summary: SummaryId,
    space: Space,
    map: WorkItemMap,
}

/// A footprint in the variables of the fused space.
#[derive(Debug)]
pub(crate) struct Moved {
    pub(crate) address: AffineExpr,
    pub(crate) domain: IntegerSet,
}

pub(super) struct Placement {
    is_valid: bool,
    /// For each footprint, once it has been asked for.
    moved: Vec<Option<Rc<Moved>>>,
}

impl Prover<'_> {
    pub(crate) fn place(&mut self, launch: LaunchId, space: &Space, map: &WorkItemMap) -> Result<Placed, Obstacle> {
        let summary = self.analysis.summary(launch);
        let entry = self.placements.entry(Key {
            summary: self.analysis.summary_id(launch),
            space: space.clone(),
            map: map.clone(),
        });
        let placement = PlacementId::new(entry.index());
        let known = entry.or_insert_with(|| Placement {
            is_valid: is_well_formed(summary, space, map)
                && keeps_binding(summary, space, map)
                && is_bijection(summary, space, map, &self.solver),
            moved: vec![None; summary.footprints.len()],
        });
        let is_valid = known.is_valid && (!map.is_by_iteration() || self.has_independent_iterations(launch));
        is_valid.then_some(Placed { launch, placement }).ok_or(Obstacle::Map(launch))
    }

    fn key(&self, placed: Placed) -> &Key {
        self.placements.get_index(placed.placement.index()).expect("it was placed here").0
    }

    pub(crate) fn space(&self, placed: Placed) -> &Space {
        &self.key(placed).space
    }

    pub(crate) fn map(&self, placed: Placed) -> &WorkItemMap {
        &self.key(placed).map
    }

    pub(crate) fn moved(&mut self, placed: Placed, footprint: usize) -> Rc<Moved> {
        let summary = self.analysis.summary(placed.launch);
        let (Key { map, .. }, placement) =
            self.placements.get_index_mut(placed.placement.index()).expect("it was placed here");
        let move_it = || {
            let (own, access) = (summary.space(map.is_by_iteration()), &summary.footprints[footprint]);
            let domain = &map.guard & &access.domain.substitute(&own.at(&map.item));
            let address = access.address.substitute(&own.at(&map.item)).gist(&domain, &self.solver);
            Rc::new(Moved { address, domain })
        };
        placement.moved[footprint].get_or_insert_with(move_it).clone()
    }
}

/// Whether each half of the map has the shape of its space, and mentions only the variables of the other.
fn is_well_formed(summary: &Summary, fused: &Space, map: &WorkItemMap) -> bool {
    let own = summary.space(map.is_by_iteration());
    let is_over = |point: &Point, space: &Space| {
        point
            .coordinates()
            .all(|at| magnitude(at) < MAX_MAGNITUDE && !at.mentions(&mut |var| !space.vars().any(|own| own == var)))
    };
    map.item.counters.len() == own.counters.len()
        && map.owner.counters.len() == fused.counters.len()
        && is_over(&map.item, fused)
        && is_over(&map.owner, &own)
        && set_magnitude(&map.guard) < MAX_MAGNITUDE
        && !map.guard.mentions(&mut |var| !fused.vars().any(|own| own == var))
}

fn keeps_binding(summary: &Summary, fused: &Space, map: &WorkItemMap) -> bool {
    let only = |role: Role| move |var| Role::of(var) != role;
    // Then a fused group runs one whole group of the launch or nothing, since the map is a bijection.
    let keeps_groups = fused.counters.is_empty()
        && !map.guard.mentions(&mut only(Role::FusedGroup))
        && !map.item.group.iter().any(|id| id.mentions(&mut only(Role::FusedGroup)))
        && !map.item.local.iter().any(|id| id.mentions(&mut only(Role::FusedLocal)));
    let keeps_lanes = fused.grid().local == summary.grid.local && map.item.local == fused.identity().local;
    match summary.binding {
        Binding::Free => true,
        Binding::Groups => keeps_groups,
        Binding::SubGroups => keeps_groups && keeps_lanes,
        Binding::Range => keeps_groups && fused.grid() == summary.grid && map.item == fused.identity(),
    }
}

fn is_bijection(summary: &Summary, fused: &Space, map: &WorkItemMap, solver: &Solver) -> bool {
    let (own, live) = (summary.space(map.is_by_iteration()), summary.live(map.is_by_iteration()));
    let WorkItemMap { item, guard, owner } = map;
    let is_itself = |point: Point, space: &Space| {
        IntegerSet::all(point.coordinates().zip(space.vars()).map(|(at, var)| IntegerSet::equal(at, &var.into())))
    };
    // A substitution means something only within the range of its variable, so that is proved first.
    let runs_at_most_once = || {
        solver.implies(guard, &own.holds(item))
            && solver
                .implies(&(guard & &live.substitute(&own.at(item))), &is_itself(owner.substitute(&own.at(item)), fused))
    };
    let runs_at_least_once = || {
        solver.implies(live, &fused.holds(owner))
            && solver.implies(live, &guard.substitute(&fused.at(owner)))
            && solver.implies(live, &is_itself(item.substitute(&fused.at(owner)), &own))
    };
    runs_at_most_once() && runs_at_least_once()
}
