//! That a part of a temporary may live in private or local memory.
//!
//! Take `t[i] = ...` and then `... = t[i ^ 1]`, in groups of 64, with 256 bytes for each group from `t[64*G]` on. Each
//! read is covered, so it sees a write of this fused launch. Every conflict on `t` stays within a group, so that write
//! is its own group's. Each write lies within its group's 256 bytes, and so then does each read. No later launch reads
//! `t`, so nobody misses the writes in global memory.

use sinter_affine::{Interval, Var};

use super::{Distance, Needs, Placed, Prover};
use crate::analysis::{Object, Region};
use crate::graph::Edge;
use crate::ids::{BufferId, LaunchId};
use crate::kernel::Form;
use crate::obstacle::Unpromoted;
use crate::schedule::{FusedLaunch, Scope, Storage};
use crate::space::Role;
use crate::summary::{Place, magnitude};

/// A region, and the member that it belongs to.
pub(crate) type Use = (Placed, Region);

impl Scope {
    /// Whether `var` is the same throughout one owner's work.
    pub(crate) fn fixes(self, var: Var) -> bool {
        match Role::of(var) {
            Role::FusedGroup => true,
            Role::FusedLocal => self <= Self::Item,
            Role::Trip => self == Self::Iteration,
            _ => false,
        }
    }
}

impl Prover<'_> {
    /// The regions of `members` that touch these bytes.
    pub(crate) fn uses(&self, members: &[Placed], buffer: BufferId, bytes: Interval) -> Vec<Use> {
        let all = members
            .iter()
            .flat_map(|&member| self.analysis.regions(member.launch).iter().map(move |&region| (member, region)));
        all.filter(|(_, region)| region.object == Object::Buffer(buffer) && region.hull.overlaps(bytes)).collect()
    }

    /// Whether the access can be sent to other memory, or be replaced.
    pub(super) fn is_movable(&self, region: &Region) -> bool {
        let access = self.analysis.footprint(region);
        let has_plain_form =
            matches!(access.form, Form::Plain | Form::Vector(_) | Form::Assembly | Form::CachedLoad | Form::Copy);
        let is_observed = |input| self.analysis.kernel(region.launch).effects.observed.contains(&input);
        has_plain_form && access.is_expressible && matches!(access.place, Place::Input(input) if !is_observed(input))
    }

    pub(super) fn touches_anywhere(&self, mut launches: impl Iterator<Item = LaunchId>) -> bool {
        launches.any(|launch| self.analysis.regions(launch).iter().any(|region| region.object == Object::Anywhere))
    }

    /// The narrowest scope in which these bytes can be kept, apart from how they are folded.
    pub(crate) fn scope(
        &mut self,
        fused: &FusedLaunch,
        members: &[Placed],
        buffer: BufferId,
        bytes: Interval,
        needs: &dyn Needs,
    ) -> Result<Scope, Unpromoted> {
        let uses = self.uses(members, buffer, bytes);
        let is_touched = |region: &Region| region.object == Object::Buffer(buffer) && region.hull.overlaps(bytes);
        if !needs.is_dead(buffer, bytes)
            || fused.recomputed.iter().any(|&launch| self.analysis.regions(launch).iter().any(is_touched))
        {
            return Err(Unpromoted::UsedElsewhere);
        } else if self.touches_anywhere(fused.launches())
            || !uses.iter().all(|(_, region)| bytes.contains(region.hull) && self.is_movable(region))
        {
            return Err(Unpromoted::Unclear);
        }
        for (_, read) in uses.iter().filter(|(_, region)| region.kind.reads()) {
            if !self.is_covered(read, uses.iter().map(|(_, write)| *write)) {
                return Err(Unpromoted::InitialContents);
            }
        }
        let phase_of =
            |launch| fused.phases.iter().position(|phase| phase.members.iter().any(|member| member.launch == launch));
        let mut scope = Scope::Iteration;
        for (count, &(second, later)) in uses.iter().enumerate() {
            if phase_of(later.launch) != phase_of(uses[0].1.launch) {
                scope = scope.max(Scope::Item);
            }
            for &(first, earlier) in uses[..=count].iter().filter(|(_, earlier)| earlier.may_conflict(&later)) {
                scope = scope.max(
                    match self.conflict([first, second], Edge { earlier, later }).map(|conflict| conflict.distance) {
                        None | Some(Distance::Iteration) => Scope::Iteration,
                        Some(Distance::Item) => Scope::Item,
                        // A launch's own barriers need not order local memory.
                        Some(Distance::Group) if first != second => Scope::Group,
                        Some(_) => return Err(Unpromoted::Shared),
                    },
                );
            }
        }
        Ok(scope)
    }

    pub(crate) fn check_storage(
        &mut self,
        fused: &FusedLaunch,
        members: &[Placed],
        storage: &Storage,
        needs: &dyn Needs,
    ) -> Result<(), Unpromoted> {
        let Storage { buffer, bytes, scope, ref folding } = *storage;
        if self.scope(fused, members, buffer, bytes, needs)? > scope {
            return Err(Unpromoted::Shared);
        }
        let uses = self.uses(members, buffer, bytes);
        let is_owners =
            |var| scope.fixes(var) && uses.iter().all(|&(member, _)| self.space(member).vars().any(|own| own == var));
        let is_sound = folding.has_gaps()
            && magnitude(&folding.origin) < 1 << 56
            && !folding.origin.mentions(&mut |var| !is_owners(var));
        let fits = |&(member, write): &Use| {
            let moved = self.moved(member, write.footprint);
            let (_, is_kept) = folding.place(&(&moved.address + write.offset), self.analysis.footprint(&write).size);
            self.solver.implies(&moved.domain, &is_kept)
        };
        (is_sound && folding.window > 0 && uses.iter().filter(|(_, region)| region.kind.writes()).all(fits))
            .then_some(())
            .ok_or(Unpromoted::TooLarge)
    }
}
