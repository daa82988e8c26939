//! The implicit-argument lowerings on chains of calls and ladders of diamonds. If time is linear in size, the
//! functions per second stay level as a shape grows.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::fmt::Write;
use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use sinter_ir::Type;
use sinter_passes::implicit_args::{HiddenParam, HiddenParams};
use sinter_passes::{Pipeline, Registry};

/// The callees of each function. The first is the kernel, and the last, which calls none, needs the value.
type Shape = Vec<Vec<usize>>;

fn chain(depth: usize) -> Shape {
    (1..=depth).map(|next| vec![next]).chain([Vec::new()]).collect()
}

fn ladder(diamonds: usize) -> Shape {
    let diamond = |top: usize| [vec![top + 1, top + 2], vec![top + 3], vec![top + 3]];
    (0..diamonds).flat_map(|rung| diamond(3 * rung)).chain([Vec::new()]).collect()
}

/// A module that each of the lowerings has work in.
fn text(shape: &Shape) -> String {
    let mut text = r#"declare i64 @llvm.genx.print.buffer()
        !genx.kernels = !{!0}
        !0 = !{ptr @f0, !"f0", !{i32 0}, i32 0, i32 0, !{}, !{}}
        !1 = !{!{!"function_type", i32 0}}
        !2 = !{!{!"function_type", i32 2}}
        !3 = !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 11}, !{i32 21, !{!"explicit_arg_num", i32 0}}}}
        "#
    .to_owned();
    for (func, callees) in shape.iter().enumerate() {
        let (header, info, read) = match (func, callees.len()) {
            (0, _) => ("dllexport spir_kernel", 1, ""),
            (_, 0) => ("internal", 3, "call i64 @llvm.genx.print.buffer()"),
            _ => ("internal", 2, ""),
        };
        let calls: Vec<String> = callees.iter().map(|callee| format!("call void @f{callee}(ptr %image)")).collect();
        _ = writeln!(text, "define {header} void @f{func}(ptr %image) {{ {read} {} ret void }}", calls.join(" "));
        _ = writeln!(text, "!igc.functions = !{{!{0}}}  !{0} = !{{ptr @f{func}, !{info}}}", func + 4);
    }
    text
}

fn lowerings(criterion: &mut Criterion) {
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
        let module = sinter_parser::parse(text(&shape)).expect("the generated text is valid");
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
