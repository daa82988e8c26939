//! The implicit-argument lowerings on chains of calls and ladders of diamonds. If time is linear in size, the
//! functions per second stay level as a shape grows.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use sinter_benches::inputs::{chain, implicit_argument_users, ladder};
use sinter_ir::Type;
use sinter_passes::implicit_args::{HiddenParam, HiddenParams};
use sinter_passes::{Pipeline, Registry};

fn lowerings(criterion: &mut Criterion) {
    sinter_benches::use_one_thread();
    let named = |passes| Registry::default().parse(passes).expect("the passes are registered");
    let hidden = HiddenParam::new("llvm.genx.print.buffer", "buffer", Type::I64);
    let pipelines = [
        ("cm", named("cmimpparam<no-cmrt>")),
        ("igc", named("igc-callgraphscc-analysis,igc-add-implicit-args")),
        ("hidden", Pipeline::new().module_pass(HiddenParams(vec![hidden]))),
    ];
    let chains = [1_000, 10_000, 100_000].map(|depth| ("chain", depth, chain(depth)));
    let ladders = [100, 1_000, 10_000].map(|diamonds| ("ladder", diamonds, ladder(diamonds)));

    let mut group = criterion.benchmark_group("implicit-args");
    group.sampling_mode(SamplingMode::Flat);
    for (kind, size, shape) in chains.into_iter().chain(ladders) {
        let module = sinter_parser::parse(implicit_argument_users(&shape)).expect("the generated text is valid");
        group.throughput(Throughput::Elements(shape.len() as u64));
        for (name, pipeline) in &pipelines {
            group.bench_function(BenchmarkId::new(format!("{name}/{kind}"), size), |bencher| {
                let lower = |module: &mut _| pipeline.run(module).expect("the module can be lowered");
                bencher.iter_batched_ref(|| module.clone(), lower, BatchSize::PerIteration);
            });
        }
    }
    group.finish();
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    targets = lowerings
}
criterion_main!(benches);
