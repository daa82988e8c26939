//! Proposing a map that takes a launch's work-items to whoever touches the same data.
//!
//! The host is the fused range, with the address of a member that is in it already. The guest is the launch to place.
//! Both addresses are read as digits, and going down from the largest stride, whichever digit spans the other's is
//! split there. Digits with equal strides are then paired. The guest's that are left over become loops.

use sinter_affine::{AffineExpr, IntegerSet, Var, gcd};

use super::chart::Chart;
use crate::ids::LaunchId;
use crate::legality::Moved;
use crate::schedule::{Technique, WorkItemMap};
use crate::space::{Grid, Point, Role, Space, delinearize, linearize};
use crate::summary::{Binding, Summary};

/// A map that has yet to be checked.
#[derive(Debug, Clone)]
pub(super) struct Proposal {
    pub(super) trips: Vec<u64>,
    pub(super) map: WorkItemMap,
    pub(super) technique: Technique,
}

/// The guest would fit better if each fused work-item stood for `factor` times as many along `axis`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Coarsening {
    pub(super) axis: usize,
    pub(super) factor: u64,
}

/// A launch to be placed, by its work-items or by the iterations of its outer loop.
#[derive(Clone, Copy)]
pub(super) struct Guest<'a> {
    pub(super) launch: LaunchId,
    pub(super) summary: &'a Summary,
    pub(super) by_iteration: bool,
}

impl Guest<'_> {
    pub(super) fn space(&self) -> Space {
        self.summary.space(self.by_iteration)
    }

    pub(super) fn chart(&self, address: &AffineExpr) -> Chart {
        let (space, is_free) = (self.space(), self.summary.binding == Binding::Free);
        let movable = space.vars().filter(|&var| is_free || Role::of(var) == Role::Group);
        Chart::new(&space, movable, self.summary.live(self.by_iteration), address, &self.lead())
    }

    /// The address of its first write.
    pub(super) fn lead(&self) -> AffineExpr {
        self.summary
            .footprints
            .iter()
            .find(|access| access.kind.writes())
            .map(|access| access.address.clone())
            .unwrap_or_default()
    }
}

/// Two charts whose digits are being paired.
pub(super) struct Alignment {
    fused: Space,
    host: Chart,
    guest: Chart,
    /// Each with the guest's digit, which has no more values.
    pairs: Vec<(Var, Var)>,
    pub(super) coarsening: Option<Coarsening>,
    is_possible: bool,
}

impl Alignment {
    /// Pairs the host's digits among `vars` with the guest's. The addresses count from the same byte.
    pub(super) fn new(
        grid: Grid,
        vars: &[Var],
        host_access: &Moved,
        guest: Guest<'_>,
        guest_address: &AffineExpr,
    ) -> Self {
        let fused = Space::fused(grid, &[]);
        let mut host =
            Chart::new(&fused, vars.iter().copied(), &host_access.domain, &host_access.address, &host_access.address);
        let mut guest = guest.chart(guest_address);
        host.read_address();
        guest.read_address();
        let mut alignment = Self { fused, host, guest, pairs: Vec::new(), coarsening: None, is_possible: true };
        alignment.start_together();
        alignment.pair_digits();
        alignment
    }

    /// A frame has no address to go by, and pairs the digits itself.
    pub(super) fn unpaired(grid: Grid, guest: Chart) -> Self {
        let (fused, none) = (Space::fused(grid, &[]), AffineExpr::default());
        let host = Chart::new(&fused, fused.vars(), &IntegerSet::UNIVERSE, &none, &none);
        Self { fused, host, guest, pairs: Vec::new(), coarsening: None, is_possible: true }
    }

    /// Has the fused work-items along `axis` take the values of the guest's `digit`.
    pub(super) fn pair_with_axis(&mut self, axis: usize, digit: Var) {
        let position = self.host.merge(&[self.fused.local[axis], self.fused.group[axis]]);
        self.pairs.push((position, digit));
    }

    /// Makes the guest's digits count from the byte that the host's do.
    fn start_together(&mut self) {
        let mut distance = self.host.base() - self.guest.base();
        let mut digits = self.guest.vars();
        digits.sort_by_key(|&var| -self.guest.stride(var));
        for var in digits.into_iter().filter(|&var| self.guest.stride(var) > 0).collect::<Vec<_>>() {
            let steps = distance / self.guest.stride(var);
            if steps < var.extent() && steps > -(1 << 40) {
                distance -= steps * self.guest.stride(var);
                self.guest.start_at(var, steps);
            }
        }
    }

    fn pair_digits(&mut self) {
        let with_stride =
            |chart: &Chart| chart.vars().into_iter().filter(|&var| chart.stride(var) > 0).collect::<Vec<_>>();
        let (mut hosts, mut guests) = (with_stride(&self.host), with_stride(&self.guest));
        let widest_guest = guests.iter().map(|&var| self.guest.stride(var)).max().unwrap_or(0);
        loop {
            for (digits, chart) in [(&mut hosts, &self.host), (&mut guests, &self.guest)] {
                digits.retain(|var| var.extent() > 1);
                digits.sort_by_key(|&var| chart.stride(var));
            }
            let (Some(&host), Some(&guest)) = (hosts.last(), guests.last()) else { break };
            let (ours, theirs) = (self.host.stride(host), self.guest.stride(guest));
            if ours >= theirs.saturating_mul(guest.extent()) {
                hosts.pop();
            } else if theirs >= ours.saturating_mul(host.extent()) {
                guests.pop();
            } else if ours == theirs {
                self.pairs.push((host, self.guest.split(guest, host.extent())[0]));
                hosts.pop();
                guests.pop();
            } else if ours % theirs == 0 {
                guests.pop();
                guests.extend(self.guest.split(guest, ours / theirs));
            } else if theirs % ours == 0 {
                hosts.pop();
                hosts.extend(self.host.split(host, theirs / ours));
            } else {
                self.is_possible = false;
                return self.ask_for(host, theirs / gcd(ours, theirs));
            }
        }
        // Several of the host's work-items touch what one of the guest's does.
        let crowded = self.unpaired_hosts().into_iter().filter(|&var| self.host.stride(var) < widest_guest);
        if let Some(var) = crowded.min_by_key(|&var| (self.host.stride(var) == 0, self.host.stride(var))) {
            self.ask_for(var, var.extent());
        }
    }

    fn ask_for(&mut self, digit: Var, factor: i128) {
        let mut axis = usize::MAX;
        self.host.value(digit).mentions(&mut |var| {
            axis = axis.min(Role::index(var));
            false
        });
        self.coarsening = u64::try_from(factor).ok().filter(|_| axis < 3).map(|factor| Coarsening { axis, factor });
    }

    fn unpaired_hosts(&self) -> Vec<Var> {
        self.host.vars().into_iter().filter(|&var| !self.pairs.iter().any(|pair| pair.0 == var)).collect()
    }

    fn unpaired_guests(&self) -> Vec<Var> {
        self.guest.by_locality(
            self.guest.vars().into_iter().filter(|&var| !self.pairs.iter().any(|pair| pair.1 == var)).collect(),
        )
    }

    /// Shares the guest's digits that are left among the work-items of each group.
    pub(super) fn spread_over_group(&mut self) {
        let left = self.guest.merge(&self.unpaired_guests());
        let locals = self.fused.local.into_iter().filter(|var| var.extent() > 1);
        self.host.digits.extend(locals.map(|var| super::chart::Digit { var, value: var.into() }));
        let lane = self.host.merge(&self.fused.local);
        self.pairs.push((lane, self.guest.split(left, lane.extent())[0]));
    }

    pub(super) fn propose(&self, technique: Technique) -> Option<Proposal> {
        let loops = self.unpaired_guests();
        let trips: Vec<u64> = loops.iter().map(|var| var.extent() as u64).collect();
        let counters = Space::fused(self.fused.grid(), &trips).counters;
        let from_fused = |var: Var| match self.pairs.iter().find(|pair| pair.1 == var) {
            Some(&(host, _)) => Some(self.host.value(host)),
            None => Some(counters[loops.iter().position(|&own| own == var)?].into()),
        };
        let guest_of = |host: Var| self.pairs.iter().find(|pair| pair.0 == host).map(|pair| pair.1);
        let host_digits = self.host.vars();
        let from_guest = |var: Var| {
            host_digits.contains(&var).then(|| guest_of(var).map(|guest| self.guest.value(guest)).unwrap_or_default())
        };

        let is_used = |&host: &Var| IntegerSet::in_range(&self.host.value(host), guest_of(host).map_or(1, Var::extent));
        let guard = self.host.reached.clone()
            & IntegerSet::all(host_digits.iter().map(is_used))
            & self.guest.guard.substitute(&from_fused);
        let counters = loops.iter().map(|&var| self.guest.value(var)).collect();
        let owner = Point { counters, ..self.host.point.substitute(&from_guest) };
        let map = WorkItemMap { item: self.guest.point.substitute(&from_fused), guard, owner };
        self.is_possible.then_some(Proposal { trips, map, technique })
    }
}

impl Proposal {
    /// Completes a map of whole groups: each work-item keeps its place in its group's linear order.
    pub(super) fn keeping_lanes(mut self, fused: Grid, own: Grid) -> Option<Self> {
        let (ours, theirs) = (Space::fused(fused, &[]).identity().local, Space::own(own).identity().local);
        (self.map.item.local, self.map.owner.local) = if fused.local == own.local {
            (ours, theirs)
        } else {
            (
                delinearize(&linearize(ours, fused.local), own.local),
                delinearize(&linearize(theirs, own.local), fused.local),
            )
        };
        (fused.group_size() == own.group_size() && self.trips.is_empty()).then_some(self)
    }

    /// Runs each of the guest's work-items where the one at the same position runs of a neighbour under `map`.
    pub(super) fn beside(neighbour: Guest<'_>, trips: Vec<u64>, map: &WorkItemMap, guest: Guest<'_>) -> Self {
        let (theirs, ours) = (neighbour.space(), guest.space());
        let convert = |point: &Point, from: Grid, to: Grid| match from.local == to.local {
            true => point.clone(),
            false => Point { counters: point.counters.clone(), ..Point::at_position(to, point.position(from)) },
        };
        let item = convert(&map.item, theirs.grid(), ours.grid());
        let owner = map.owner.substitute(&theirs.at(&convert(&ours.identity(), ours.grid(), theirs.grid())));
        let technique = if guest.by_iteration { Technique::LoopMerged } else { Technique::InPlace };
        Self { trips, map: WorkItemMap { guard: &map.guard & &ours.holds(&item), item, owner }, technique }
    }

    /// Lines the guest's work-items up against the fused ones, each with the first axis fastest.
    pub(super) fn lined_up(fused: Grid, guest: Guest<'_>) -> Option<Self> {
        let mut chart = guest.chart(&AffineExpr::default());
        let (own, space) = (guest.space(), Space::fused(fused, &[]));
        let in_order =
            |space: &Space| (0..3).flat_map(|axis| [space.local[axis], space.group[axis]]).collect::<Vec<Var>>();
        let is_free = guest.summary.binding == Binding::Free;
        let line = chart.merge(&if is_free { in_order(&own) } else { own.group.to_vec() });
        let line = chart.tighten(line);
        let mut alignment = Alignment::unpaired(fused, chart);
        if !is_free {
            alignment.host.digits.retain(|digit| space.group.contains(&digit.var));
        }
        let host = alignment.host.merge(&if is_free { in_order(&space) } else { space.group.to_vec() });
        alignment.pairs.push((host, alignment.guest.split(line, host.extent())[0]));
        let proposal = alignment.propose(Technique::LinedUp)?;
        if is_free { Some(proposal) } else { proposal.keeping_lanes(fused, own.grid()) }
    }
}
