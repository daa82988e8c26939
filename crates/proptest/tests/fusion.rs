//! A fused plan has no race, and leaves the buffers that the original leaves, whoever made its schedule.

use std::cell::Cell;

use sinter_gpu::Device;
use sinter_passes::fusion::{FuseOptions, fuse};
use sinter_proptest::proptest::strategy::Strategy;
use sinter_proptest::{KernelPipeline, Sample, Search, Violation, pipelines, schedules, tensor_pipelines};

#[track_caller]
fn check_fusing(strategy: impl Strategy<Value = KernelPipeline>, adjust: fn(&mut FuseOptions)) {
    let (search, fused) = (Search::new(40, 0), Cell::new(0));
    let result = search.check(strategy, |sample| {
        let (mut module, mut options) = (sample.module(), FuseOptions::default());
        adjust(&mut options);
        let fusion = fuse(&mut module, sample.plan(), &options).unwrap();
        fused.set(fused.get() + u32::from(fusion.groups.len() < sample.plan().launches.len()));
        sample.check_fusion(&module, &fusion)
    });
    result.unwrap_or_else(|found| panic!("{found}"));
    assert!(fused.get() > search.cases / 2, "only {} pipelines were fused at all", fused.get());
}

#[test]
fn fusing_preserves_behaviour() {
    check_fusing(pipelines(), |_| ());
    check_fusing(tensor_pipelines(), |_| ());
}

#[test]
fn fusing_aggressively_preserves_behaviour() {
    check_fusing(pipelines(), |options| options.aggressive = true);
    check_fusing(tensor_pipelines(), |options| options.aggressive = true);
}

#[test]
fn fusing_for_a_cpu_preserves_behaviour() {
    check_fusing(tensor_pipelines(), |options| (options.aggressive, options.device) = (true, Some(Device::cpu())));
}

#[test]
fn passing_lengths_as_arguments_preserves_behaviour() {
    check_fusing(tensor_pipelines(), |options| (options.aggressive, options.general) = (true, true));
}

#[test]
fn every_schedule_that_is_accepted_is_right() {
    let (search, accepted) = (Search::new(192, 0), Cell::new(0));
    let result = search.check(schedules(), |sample| {
        accepted.set(accepted.get() + u32::from(sample.check()?.is_ok_and(|saved| saved > 0)));
        Ok::<(), Violation>(())
    });
    result.unwrap_or_else(|found| panic!("{found}"));
    assert!((search.cases / 8..search.cases / 2).contains(&accepted.get()), "{} were accepted", accepted.get());
}
