//! Proposing where the temporaries of a fused launch live.

use std::collections::BTreeMap;

use sinter_affine::{AffineExpr, Interval};

use crate::analysis::Object;
use crate::ids::BufferId;
use crate::legality::{Needs, Placed, Prover, Use};
use crate::obstacle::Unpromoted;
use crate::schedule::{Folding, FusedLaunch, Level, Scope, Storage};

/// Gives each part of a temporary that `fused` writes the narrowest storage that is legal and fits.
pub(super) fn assign(prover: &mut Prover<'_>, fused: &mut FusedLaunch, needs: &dyn Needs) {
    (fused.storage, fused.unpromoted) = (Vec::new(), Vec::new());
    let Ok(members) = prover.place_all(fused) else { return };
    for (buffer, parts) in written_parts(prover, &members) {
        for bytes in parts {
            if let Err(why) = promote(prover, fused, &members, buffer, bytes, needs) {
                fused.unpromoted.extend((fused.unpromoted.last() != Some(&(buffer, why))).then_some((buffer, why)));
            }
        }
    }
}

/// For each temporary, the intervals that no access crosses the ends of, and in which something is written.
fn written_parts(prover: &Prover<'_>, members: &[Placed]) -> BTreeMap<BufferId, Vec<Interval>> {
    let mut touched = BTreeMap::<BufferId, Vec<(Interval, bool)>>::new();
    for region in members.iter().flat_map(|member| prover.analysis.regions(member.launch)) {
        if let Object::Buffer(buffer) = region.object
            && prover.analysis.is_temporary(buffer)
        {
            touched.entry(buffer).or_default().push((region.hull, region.kind.writes()));
        }
    }
    let joined = |mut parts: Vec<(Interval, bool)>| {
        parts.sort();
        parts.dedup_by(|next, part| {
            let overlaps = part.0.overlaps(next.0);
            *part = if overlaps { (part.0.hull(next.0), part.1 || next.1) } else { *part };
            overlaps
        });
        parts.into_iter().filter(|part| part.1).map(|part| part.0).collect()
    };
    touched.into_iter().map(|(buffer, parts)| (buffer, joined(parts))).collect()
}

fn promote(
    prover: &mut Prover<'_>,
    fused: &mut FusedLaunch,
    members: &[Placed],
    buffer: BufferId,
    bytes: Interval,
    needs: &dyn Needs,
) -> Result<(), Unpromoted> {
    let narrowest = prover.scope(fused, members, buffer, bytes, needs)?;
    let mut writes = prover.uses(members, buffer, bytes);
    writes.retain(|(_, region)| region.kind.writes());
    for scope in [Scope::Iteration, Scope::Item, Scope::Group].into_iter().filter(|&scope| scope >= narrowest) {
        let Some(mut folding) = fold(prover, &writes, scope) else { continue };
        if prover.analysis.options.general {
            // Then it has the same size at many lengths.
            let outermost = folding.levels.first_mut().map_or(&mut folding.window, |level| &mut level.count);
            *outermost = outermost.checked_next_power_of_two().unwrap_or(*outermost);
        }
        let storage = Storage { buffer, bytes, scope, folding };
        fused.storage.push(storage.clone());
        if prover.check_range(fused).is_ok() && prover.check_storage(fused, members, &storage, needs).is_ok() {
            return Ok(());
        }
        fused.storage.pop();
    }
    Err(Unpromoted::TooLarge)
}

/// Takes the owner's part out of the addresses, and then the gaps that are left between rows.
fn fold(prover: &mut Prover<'_>, writes: &[Use], scope: Scope) -> Option<Folding> {
    struct Write {
        rest: AffineExpr,
        domain: sinter_affine::IntegerSet,
        size: i128,
    }
    let mut all = Vec::new();
    for &(member, region) in writes {
        let moved = prover.moved(member, region.footprint);
        all.push(Write {
            rest: &moved.address + region.offset,
            domain: moved.domain.clone(),
            size: prover.analysis.footprint(&region).size.into(),
        });
    }
    let simplest = &all.iter().min_by_key(|write| write.rest.weight())?.rest;
    let owners = simplest.part(|term| !term.atom.mentions(&mut |var| !scope.fixes(var)));
    let least = all.iter().map(|write| (&write.rest - &owners).bounds_within(&write.domain).least).min()?;
    let origin = owners + least;
    all.iter_mut().for_each(|write| write.rest = &write.rest - &origin);

    let span = |rests: &mut dyn Iterator<Item = (AffineExpr, &Write)>| {
        rests.map(|(rest, write)| rest.bounds_within(&write.domain).most + write.size).max().unwrap_or(0)
    };
    let mut pitches: Vec<i128> =
        all.iter().flat_map(|write| write.rest.terms()).map(|term| term.coefficient.abs()).collect();
    pitches.extend(all.iter().map(|write| write.rest.offset()));
    pitches.sort_by_key(|&pitch| -pitch);
    pitches.dedup();
    let mut levels: Vec<Level> = Vec::new();
    for &pitch in pitches.iter().filter(|&&pitch| pitch > 1) {
        let before = span(&mut all.iter().map(|write| (write.rest.clone(), write)));
        let within = span(&mut all.iter().map(|write| (write.rest.modulo(pitch), write)));
        let count = (before + pitch - 1) / pitch;
        if within < pitch && count > 1 {
            levels.push(Level { pitch: pitch.try_into().ok()?, count: count.try_into().ok()? });
            all.iter_mut().for_each(|write| write.rest = write.rest.modulo(pitch));
        }
    }
    let window = span(&mut all.iter().map(|write| (write.rest.clone(), write))).try_into().ok()?;
    Some(Folding { origin, levels, window })
}
