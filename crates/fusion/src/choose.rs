//! Making one schedule of the best parts of several, by a cost that knows better than the search did.
//!
//! Where all schedules have run the same launches so far, the plan is cut. Each piece is then taken from the schedule
//! that is fastest there, and of that only the fused launches that beat their parts.

use rustc_hash::FxHashSet;

use crate::analysis::Analysis;
use crate::cost::Cost;
use crate::ids::LaunchId;
use crate::legality::check;
use crate::obstacle::Obstacle;
use crate::schedule::{Apart, FusedLaunch, Schedule};

/// A legal schedule of fused launches from `candidates`, each of which is faster than its parts by `cost`.
///
/// The cost is asked only about the launches of the candidates and those of the plan, so it can be a table of times.
pub fn choose(analysis: &Analysis<'_>, candidates: &[Schedule], cost: &dyn Cost) -> Schedule {
    let time = |launches: &[FusedLaunch]| launches.iter().map(|launch| cost.time(analysis, launch)).sum::<f64>();
    let pruned = |launches: &[FusedLaunch]| -> Vec<FusedLaunch> {
        launches.iter().flat_map(|launch| keep_or_dissolve(analysis, launch, cost)).collect()
    };
    let by_time = |a: &Vec<FusedLaunch>, b: &Vec<FusedLaunch>| time(a).total_cmp(&time(b));
    let fastest = |piece: Vec<&[FusedLaunch]>| piece.into_iter().map(pruned).min_by(by_time);
    let mixed = pieces(candidates).into_iter().filter_map(fastest).flatten().collect();

    // That a temporary is dead after one piece may rest on how a later piece is fused, so the mix may not be legal.
    let mut unmixed: Vec<_> = candidates.iter().map(|candidate| pruned(&candidate.launches)).collect();
    unmixed.sort_by(by_time);
    let mut schedules = [mixed].into_iter().chain(unmixed).map(|launches| Schedule { launches });
    schedules.find(|schedule| check(analysis, schedule).is_ok()).unwrap_or_else(|| Schedule {
        launches: analysis.launches().map(|launch| FusedLaunch::alone(analysis, launch)).collect(),
    })
}

/// For each piece of the plan, what each of `schedules` makes of it.
fn pieces(schedules: &[Schedule]) -> Vec<Vec<&[FusedLaunch]>> {
    let mut rests: Vec<&[FusedLaunch]> = schedules.iter().map(|schedule| &schedule.launches[..]).collect();
    let mut pieces = Vec::new();
    while let Some(first) = rests.iter().find_map(|rest| rest.first()) {
        let mut piece: FxHashSet<LaunchId> = first.launches().collect();
        // How many fused launches each schedule has in the piece, and how many launches those stand for.
        let (mut taken, mut covered) = (vec![0; rests.len()], vec![0; rests.len()]);
        while let Some(behind) =
            (0..rests.len()).find(|&index| covered[index] < piece.len() && taken[index] < rests[index].len())
        {
            let next = &rests[behind][taken[behind]];
            piece.extend(next.launches());
            covered[behind] += next.launches().count();
            taken[behind] += 1;
        }
        let cut = rests.iter_mut().zip(taken).filter_map(|(rest, taken)| rest.split_off(..taken.max(1)));
        pieces.push(cut.collect());
    }
    pieces
}

fn keep_or_dissolve(analysis: &Analysis<'_>, fused: &FusedLaunch, cost: &dyn Cost) -> Vec<FusedLaunch> {
    let mut launches: Vec<LaunchId> = fused.launches().collect();
    launches.sort();
    let mut parts: Vec<FusedLaunch> = launches.iter().map(|&launch| FusedLaunch::alone(analysis, launch)).collect();
    let (time, apart) = (cost.time(analysis, fused), parts.iter().map(|part| cost.time(analysis, part)).sum());
    if parts.is_empty() || time * (1.0 + cost.margin()) < apart {
        return vec![fused.clone()];
    }
    parts[0].apart.clone_from(&fused.apart);
    for (part, pair) in parts[1..].iter_mut().zip(launches.windows(2)) {
        part.apart = Some(Apart { launch: pair[1], from: pair[0], obstacle: Obstacle::Slower { apart, fused: time } });
    }
    parts
}
