//! How far apart the work-items are that two launches must keep in order.

use std::collections::BTreeSet;

use sinter_ir::{Inst, Metadata, Module};

use super::footprint::{Access, Analysis, Footprint};
use super::layout::{Owner, Placement};
use super::report::{Dependence, Hazard, Obstacle, Reach};
use super::touches::Touch;
use crate::symbolic::{Question, Space};

/// Beyond this many pairs of accesses to one buffer, no proof is tried.
const MOST_PAIRS: usize = 1 << 14;

/// A launch in its place.
pub(super) type Placed = (usize, Placement);

pub(super) fn hazard(earlier: &Touch, later: &Touch) -> Option<Hazard> {
    match (earlier.writes, later.writes) {
        (true, _) if later.reads => Some(Hazard::ReadAfterWrite),
        (true, true) => Some(Hazard::WriteAfterWrite),
        (false, true) => Some(Hazard::WriteAfterRead),
        _ => None,
    }
}

/// How far apart two owners may be when `question` holds, unless it never does.
pub(super) fn reach(space: &Space, question: &Question, first: &Owner, second: &Owner) -> Option<Reach> {
    if question.implies_equal(space, &first.item, &second.item) {
        return (!question.clone().refuted(space)).then_some(Reach::Item);
    }
    Some(if question.implies_equal(space, &first.group, &second.group) { Reach::Group } else { Reach::Launch })
}

/// The first pair of touches that must stay in order, if any must.
fn first_hazard<'t>(
    earlier: impl Iterator<Item = &'t Touch> + Clone,
    later: impl Iterator<Item = &'t Touch>,
) -> Option<(Hazard, &'t Touch)> {
    let strongest = earlier.clone().find(|touch| touch.writes).or(earlier.clone().next())?;
    later.into_iter().find_map(|touch| Some((hazard(strongest, touch)?, touch)))
}

impl Analysis<'_> {
    /// The buffers through which `later` may depend on `earlier`, before any proof.
    pub(super) fn hazards(&self, earlier: usize, later: usize) -> impl Iterator<Item = (usize, Hazard)> + use<> {
        let touches = |launch, buffer| self.touches(launch, buffer).flat_map(|touches| &touches.list);
        let buffers: BTreeSet<usize> = self.buffers(later).map(|own| own.1).collect();
        let hazards = buffers
            .into_iter()
            .filter_map(|buffer| Some((buffer, first_hazard(touches(earlier, buffer), touches(later, buffer))?.0)));
        hazards.collect::<Vec<_>>().into_iter()
    }

    /// The farthest-reaching dependence through each buffer, if the launches may share a kernel at all.
    pub(super) fn dependences(&mut self, earlier: Placed, later: Placed) -> Result<Vec<Dependence>, Obstacle> {
        let mut found = Vec::from_iter(self.untraced_dependence(earlier, later));
        for (buffer, _) in self.hazards(earlier.0, later.0) {
            if [earlier.0, later.0]
                .into_iter()
                .any(|launch| self.touches(launch, buffer).any(|touches| touches.reads_as_constant))
            {
                return Err(Obstacle::ConstantCache { buffer: self.buffer_name(buffer).to_owned() });
            }
            let footprints = [earlier, later].map(|(launch, placement)| self.footprint(launch, placement, buffer));
            found.extend(self.dependence(&footprints[0], &footprints[1], buffer));
        }
        Ok(found)
    }

    fn dependence(&self, earlier: &Footprint, later: &Footprint, buffer: usize) -> Option<Dependence> {
        let size = self.plan.buffers[buffer].byte_size();
        let pairs = later.accesses.iter().flat_map(|second| earlier.accesses.iter().map(move |first| (first, second)));
        let mut farthest: Option<(Reach, Hazard, &Access)> = None;
        for (count, (hazard, first, second)) in
            pairs.filter_map(|(first, second)| Some((hazard(&first.touch, &second.touch)?, first, second))).enumerate()
        {
            let reach = if count < MOST_PAIRS {
                reach(&self.space, &first.collides(second, size), &earlier.owner, &later.owner)
            } else {
                Some(Reach::Launch)
            };
            if reach > farthest.map(|farthest| farthest.0) {
                farthest = reach.map(|reach| (reach, hazard, second));
            }
            if reach == Some(Reach::Launch) {
                break;
            }
        }
        let (reach, hazard, access) = farthest?;
        Some(Dependence {
            earlier: earlier.launch,
            later: later.launch,
            buffer: Some(self.buffer_name(buffer).to_owned()),
            hazard,
            reach,
            index: access.bytes.as_ref().and_then(|(start, len)| self.space.describe_index(&later.ids, start, *len)),
            source: self.source(later.launch, access.touch.at.user),
        })
    }

    /// Any pointer of unknown origin may point into any buffer that has escaped.
    fn untraced_dependence(&mut self, earlier: Placed, later: Placed) -> Option<Dependence> {
        let untraced = |launch: usize| {
            let escaped = self.buffers(launch).filter(|own| self.has_escaped(own.1)).flat_map(|own| &own.2.list);
            self.stages[launch].elsewhere.list.iter().chain(escaped)
        };
        let (hazard, &touch) = first_hazard(untraced(earlier.0), untraced(later.0))?;
        let (first, second) = (self.anyone(earlier.1), self.anyone(later.1));
        let reach = reach(&self.space, &Question::default(), &first, &second)?;
        Some(Dependence {
            earlier: earlier.0,
            later: later.0,
            buffer: None,
            hazard,
            reach,
            index: None,
            source: self.source(later.0, touch.at.user),
        })
    }

    fn source(&self, launch: usize, inst: Inst) -> Option<String> {
        let module: &Module = self.module;
        let location = module.location(self.body(launch)[inst].loc?).filter(|location| location.line > 0)?;
        let file = module
            .node(module.node(location.scope).node_field("file")?)
            .field("filename")
            .and_then(Metadata::as_string)?;
        Some(format!("{}:{}", module.text(file), location.line))
    }
}
