//! A fused plan has no race, and leaves the buffers that the original leaves.

use std::cell::Cell;

use sinter_passes::fusion::{FuseOptions, fuse};
use sinter_proptest::{Sample, Search, pipelines};

#[test]
fn fusing_preserves_behaviour() {
    let (search, fused) = (Search::new(64, 0), Cell::new(0));
    let result = search.check(pipelines(), |sample| {
        let mut module = sample.module();
        let plan = fuse(&mut module, sample.plan(), &FuseOptions::default()).unwrap().plan;
        fused.set(fused.get() + u32::from(plan.launches.len() < sample.plan().launches.len()));
        sample.check_with_plan(&module, &plan)
    });
    result.unwrap_or_else(|found| panic!("{found}"));
    assert!(fused.get() > search.cases / 2, "only {} pipelines were fused at all", fused.get());
}
