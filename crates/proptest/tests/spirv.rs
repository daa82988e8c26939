//! Generated kernels compute the same after they have been written as SPIR-V and read back, and still fuse.

use proptest::strategy::Strategy;
use sinter_ir::Module;
use sinter_passes::fusion::{FuseOptions, fuse};
use sinter_proptest::{Sample, Search, pipelines};

fn round_trip(module: &Module) -> Module {
    sinter_spirv::read(&sinter_spirv::write(module).unwrap().to_bytes()).unwrap().module
}

#[test]
fn kernels_survive_a_round_trip_on_either_side_of_fusion() {
    let kernels = pipelines().prop_filter("is for SPIR", |sample| sample.text().contains("triple = \"spir"));
    let result = Search::new(48, 0).check(kernels, |sample| {
        let mut module = round_trip(&sample.module());
        sample.check(&module)?;
        let plan = fuse(&mut module, sample.plan(), &FuseOptions::default()).unwrap().plan;
        assert!(!sample.is_fusible() || plan.launches.len() == 1, "launches stay apart");
        sample.check_with_plan(&round_trip(&module), &plan)
    });
    result.unwrap_or_else(|found| panic!("{found}"));
}
