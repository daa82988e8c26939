//! Choosing among schedules by a cost of one's own.

use sinter_fusion::{Analysis, Cost, FuseOptions, FusedLaunch, LaunchId, Schedule, analyze, choose, schedule};
use sinter_gpu::plan::{Arg, Buffer, Launch, ScalarType};
use sinter_gpu::{KernelBuilder, NdRange, Plan, Target};
use sinter_ir::Type;

/// A launch takes 10, and a fused one what the list says under its first launch.
struct Table([f64; 4]);

impl Cost for Table {
    fn time(&self, _: &Analysis<'_>, launch: &FusedLaunch) -> f64 {
        if launch.as_alone().is_some() { 10.0 } else { self.0[launch.launches().min().unwrap().index()] }
    }
}

/// The number of launches in each group that is chosen, where one candidate fuses the first pair and one the second.
fn chosen(first_pair: f64, second_pair: f64) -> Vec<usize> {
    let mut module = Target::Spir.new_module();
    let mut k = KernelBuilder::new(&mut module, "copy").unwrap();
    let (from, to, i) = (k.buffer_param("from", Type::I8), k.buffer_param("to", Type::I8), k.global_id(0));
    let byte = k.load(from, i);
    k.store(to, i, byte);
    k.finish().unwrap();
    let (range, bytes) = (NdRange::new(&[1 << 30], None, None).unwrap(), Buffer::new(ScalarType::U8, 1 << 30));
    let copy = |names: [&str; 2]| Launch::new("copy", range, names.map(Arg::buffer));
    let plan = Plan::new(
        ["a", "b", "c", "x", "y", "z"].map(|name| (name, bytes)),
        [["a", "b"], ["b", "c"], ["x", "y"], ["y", "z"]].map(copy),
    );
    let analysis = analyze(&mut module, &plan, &FuseOptions::default()).unwrap();
    let [first, second] = schedule(&analysis, analysis.device()).launches.try_into().unwrap();
    let alone = |index| FusedLaunch::alone(&analysis, LaunchId::new(index));
    let candidates =
        [vec![first, alone(2), alone(3)], vec![alone(0), alone(1), second]].map(|launches| Schedule { launches });
    let best = choose(&analysis, &candidates, &Table([first_pair, 0.0, second_pair, 0.0]));
    best.launches.iter().map(|launch| launch.launches().count()).collect()
}

#[test]
fn each_piece_comes_from_the_candidate_that_is_fastest_there() {
    assert_eq!(chosen(15.0, 15.0), [2, 2]);
}

#[test]
fn a_group_that_gains_less_than_the_margin_falls_apart() {
    assert_eq!(chosen(19.9, 15.0), [1, 1, 2]);
    assert_eq!(chosen(15.0, 30.0), [2, 1, 1]);
}
