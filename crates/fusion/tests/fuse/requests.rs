//! Fusion on request, run in the interpreter. What its output looks like is tested in `files/sycl-*`.

use sinter_fusion::{KernelFusion, Memory, ModuleInfo, ParamRef, PromoteBuffers, Promotion, Request};
use sinter_gpu::NdRange;
use sinter_gpu::plan::{Arg, Launch};
use sinter_opt::Pipeline;

use crate::harness::*;

/// Fuses two launches, the first into `temp` and the second out of it, and makes that private.
#[track_caller]
fn check_request(kernels: &[String], launches: [Launch; 2]) {
    let (original, plan) = (module(kernels), plan(launches));
    let mut module = original.clone();
    let inputs =
        plan.launches.iter().map(|launch| (module.find_function(&launch.kernel).unwrap(), launch.range)).collect();
    let mut request = Request::new("fused", inputs).unwrap();
    let temp = ParamRef { input: 0, param: 1 };
    request.identities.push((ParamRef { input: 1, param: 0 }, temp));
    request.promotions.push((temp, Promotion::new(Memory::Private, 1, 4)));
    KernelFusion::default().fuse(&mut module, &request, &mut ModuleInfo::default()).unwrap();
    assert_eq!(Pipeline::new().module_pass(PromoteBuffers::default()).run(&mut module).unwrap().remarks, []);

    let mut fused = plan.clone();
    fused.launches = vec![Launch::new("fused", request.range, ["a", "b"].map(Arg::buffer))];
    assert_same_results((&original, &plan), (&module, &fused));
}

#[test]
fn remapped_ids_keep_the_linear_id() {
    let kernels = [own(), mapper("matrix", "%row = mul i64 %y, %width  %i = add i64 %row, %x", "%i", "%i")];
    check_request(&kernels, [launch("own", &[8], &[], ["a", "temp"]), launch("matrix", &[4, 2], &[], ["temp", "b"])]);
}

#[test]
fn the_guard_leaves_out_the_offset() {
    let shifted = |global, buffers| {
        Launch::new("own", NdRange::new(&[global], None, Some(&[4])).unwrap(), usual("own", buffers).args)
    };
    check_request(&[own()], [shifted(16, ["a", "temp"]), shifted(8, ["temp", "b"])]);
}

#[test]
fn queries_in_helpers_are_remapped() {
    let helper = "define i64 @last() noinline { %n = call i64 @_Z15get_global_sizej(i32 0)  %last = sub i64 %n, 1  ret i64 %last }";
    let kernels = [own(), mapper("reverse", "%last = call i64 @last()  %i = sub i64 %last, %x", "%x", "%i") + helper];
    check_request(&kernels, [usual("own", ["a", "temp"]), launch("reverse", &[32], &[16], ["temp", "b"])]);
}
