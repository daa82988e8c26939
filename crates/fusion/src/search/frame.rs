//! The range of a fused launch, taken from one of its members: the host.

use sinter_affine::Var;

use super::align::{Alignment, Guest, Proposal};
use crate::analysis::{CHOSEN_GROUP, dividing_group};
use crate::schedule::{Technique, WorkItemMap};
use crate::space::Grid;
use crate::summary::Binding;

/// A group that divides the range is worth having only if it is at least this large.
const SMALLEST_GROUP: u64 = 32;

/// A range for `host`, with groups of at most `largest_group`, in which each work-item runs a `block` of the host's.
/// Work-items that can have no effect are left out, and the iterations of a loop may become work-items.
pub(super) fn frame(
    host: Guest<'_>,
    block: [u64; 3],
    largest_group: u64,
    is_general: bool,
) -> Option<(Grid, Proposal)> {
    let (summary, own) = (host.summary, host.space());
    if summary.binding != Binding::Free {
        return Some((
            summary.grid,
            Proposal { trips: Vec::new(), map: WorkItemMap::identity(&own), technique: Technique::InPlace },
        ));
    }
    let mut chart = host.chart(&host.lead());
    let mut axes: Vec<Var> = if host.by_iteration {
        chart.read_address();
        let mut digits = chart.by_locality(chart.vars());
        let slowest = digits.split_off(digits.len().min(2));
        digits.push(chart.merge(&slowest));
        digits
    } else {
        let positions: Vec<Var> = (0..3).map(|axis| chart.merge(&[own.local[axis], own.group[axis]])).collect();
        positions.into_iter().map(|position| chart.tighten(position)).collect()
    };
    for (axis, factor) in axes.iter_mut().zip(block).filter(|pair| pair.1 > 1) {
        *axis = chart.split(*axis, factor.into())[1];
    }

    let global: [u64; 3] = std::array::from_fn(|axis| axes.get(axis).map_or(1, |axis| axis.extent() as u64));
    let is_given = summary.range.local().is_some() || summary.grid.group_size() > 1;
    let size = if is_given { summary.grid.group_size() } else { CHOSEN_GROUP }.min(largest_group);
    let keeps_shape = is_given && size == summary.grid.group_size() && !host.by_iteration && block == [1; 3];
    let local = match global {
        _ if keeps_shape => summary.grid.local,
        // Padding gives the same group at every length.
        [_, 1, 1] if is_general => [size, 1, 1],
        _ if is_general => padding_group(global, size),
        _ => shape(global, size),
    };
    let grid = Grid { local, groups: std::array::from_fn(|axis| global[axis].div_ceil(local[axis])) };

    let mut alignment = Alignment::unpaired(grid, chart);
    axes.into_iter().enumerate().for_each(|(axis, digit)| alignment.pair_with_axis(axis, digit));
    let technique = match (block, host.by_iteration) {
        ([1, 1, 1], false) => Technique::InPlace,
        ([1, 1, 1], true) => Technique::LoopMerged,
        _ => Technique::Coarsened,
    };
    Some((grid, alignment.propose(technique)?))
}

/// A group of at most `size` work-items for a range that may be rounded up.
fn shape(global: [u64; 3], size: u64) -> [u64; 3] {
    let exact = dividing_group(global, size);
    let is_whole_warps = exact[0].is_multiple_of(SMALLEST_GROUP);
    if is_whole_warps || exact == global { exact } else { padding_group(global, size) }
}

fn padding_group(global: [u64; 3], size: u64) -> [u64; 3] {
    let mut room = size;
    std::array::from_fn(|axis| {
        // A short axis gets a narrow group, so that little of the range is padding.
        let wanted = if global[axis] >= 8 * room {
            room
        } else {
            (global[axis] / 4).next_power_of_two().max(global[axis].next_power_of_two().min(8))
        };
        let width = wanted.min(room).min(if axis == 2 { 64 } else { room });
        room /= width;
        width
    })
}
