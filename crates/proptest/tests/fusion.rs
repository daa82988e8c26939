//! A fused plan has no race, and leaves the buffers that the original leaves.

use std::cell::Cell;

use sinter_gpu::Plan;
use sinter_interp::{AccessKind, Fault, Interpreter, Options};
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

/// `blur` reads what both its neighbours wrote in `square`, and at the edge of a group that is another group's.
const STENCIL: &str = r#"
target triple = "spir64"
declare spir_func i64 @_Z13get_global_idj(i32) nounwind readnone
declare i64 @llvm.smax.i64(i64, i64)
declare i64 @llvm.smin.i64(i64, i64)

define spir_kernel void @square(ptr addrspace(1) %in, ptr addrspace(1) %power) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i
  %to = getelementptr inbounds float, ptr addrspace(1) %power, i64 %i
  %x = load float, ptr addrspace(1) %from
  %square = fmul float %x, %x
  store float %square, ptr addrspace(1) %to
  ret void
}

define spir_kernel void @blur(ptr addrspace(1) %power, ptr addrspace(1) %out) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %before = add i64 %i, -1
  %after = add i64 %i, 1
  %l = call i64 @llvm.smax.i64(i64 %before, i64 0)
  %r = call i64 @llvm.smin.i64(i64 %after, i64 15)
  %pl = getelementptr inbounds float, ptr addrspace(1) %power, i64 %l
  %pr = getelementptr inbounds float, ptr addrspace(1) %power, i64 %r
  %left = load float, ptr addrspace(1) %pl
  %right = load float, ptr addrspace(1) %pr
  %sum = fadd float %left, %right
  %to = getelementptr inbounds float, ptr addrspace(1) %out, i64 %i
  store float %sum, ptr addrspace(1) %to
  ret void
}"#;

const STENCIL_PLAN: &str = r#"{
  "buffers": {"in": {"type": "f32", "len": 16, "init": "iota"}, "power": {"type": "f32", "len": 16, "temp": true},
              "out": {"type": "f32", "len": 16}},
  "launches": [{"kernel": "square", "global": [16], "local": [4], "args": [{"buffer": "in"}, {"buffer": "power"}]},
               {"kernel": "blur", "global": [16], "local": [4], "args": [{"buffer": "power"}, {"buffer": "out"}]}]}"#;

#[test]
fn a_stencil_that_is_fused_by_force_has_a_race() {
    let (mut module, plan) =
        (sinter_parser::parse(STENCIL).unwrap(), Plan::from_json(STENCIL_PLAN.as_bytes()).unwrap());
    Interpreter::new(&module, Options::default()).run(&plan).unwrap();
    assert_eq!(fuse(&mut module.clone(), &plan, &FuseOptions::default()).unwrap().plan.launches.len(), 2);

    let mut options = FuseOptions::default();
    options.trusted = true;
    let forced = fuse(&mut module, &plan, &options).unwrap().plan;
    let error = Interpreter::new(&module, Options::default()).run(&forced).unwrap_err();
    let Fault::Race { object, offset, kind, earlier_kind, earlier } = &*error.fault else { panic!("{error}") };
    assert_eq!((object.as_str(), *offset), ("the buffer `power`", 16));
    assert_eq!((*earlier_kind, earlier.work_item), (AccessKind::Read, Some([3, 0, 0])));
    assert_eq!((*kind, error.at.unwrap().work_item), (AccessKind::Write, Some([4, 0, 0])));
}
