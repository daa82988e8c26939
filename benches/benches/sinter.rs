//! `cargo bench`: each stage on one thread, with LLVM's `opt` beside it where that does the same work.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::path::Path;
use std::time::Duration;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use sinter_benches::Opt;
use sinter_benches::inputs::{EXAMPLE_KERNELS, EXAMPLE_PLAN, front_end_output};
use sinter_gpu::Plan;
use sinter_ir::Module;
use sinter_parser::parse;
use sinter_passes::Registry;
use sinter_passes::analysis::CallGraph;
use sinter_passes::fusion::{FuseOptions, fuse};

const PASSES: [&str; 14] = [
    "always-inline",
    "inline",
    "mem2reg",
    "sroa",
    "sccp",
    "instsimplify",
    "instcombine",
    "early-cse",
    "dse",
    "simplifycfg",
    "adce",
    "loop-unroll",
    "globaldce",
    "default<O2>",
];

fn opt_on(text: &str, name: &str) -> Option<Opt> {
    Opt::on(text, &Path::new(env!("CARGO_TARGET_TMPDIR")).join(name))
}

fn print(module: &Module) {
    module.write_to(&mut std::io::sink()).unwrap();
}

fn read_run_write(text: &str, passes: &str) {
    let mut module = parse(text).unwrap();
    module.verify().unwrap();
    if !passes.is_empty() {
        Registry::default().parse(passes).unwrap().run(&mut module).unwrap();
        module.verify().unwrap();
    }
    print(&module);
}

fn stages(criterion: &mut Criterion) {
    let text = front_end_output(1000, 8);
    let (module, mut group) = (parse(&text).unwrap(), criterion.benchmark_group("stage"));
    group.throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function("parse", |bench| bench.iter(|| parse(&text)));
    group.bench_function("verify", |bench| bench.iter(|| module.verify()));
    group.bench_function("print", |bench| bench.iter(|| print(&module)));
    group.bench_function("call-graph", |bench| bench.iter(|| CallGraph::new(&module)));
    for name in PASSES {
        let pipeline = Registry::default().parse(name).unwrap();
        group.bench_function(name, |bench| {
            bench.iter_batched_ref(|| module.clone(), |module| pipeline.run(module), BatchSize::LargeInput)
        });
    }
}

fn beside_llvm(criterion: &mut Criterion) {
    let text = front_end_output(1000, 8);
    let opt = opt_on(&text, "front-end-output.ll");
    for (name, passes) in [
        ("round-trip", ""),
        ("scalar-passes", "always-inline,sroa,sccp,instsimplify,early-cse,simplifycfg,adce,globaldce"),
    ] {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function("sinter", |bench| bench.iter(|| read_run_write(&text, passes)));
        if let Some(opt) = &opt {
            group.bench_function("opt", |bench| bench.iter(|| opt.run(&["-S", &format!("-passes={passes}")])));
        }
    }
}

/// The same work as more functions and as one larger function; the throughput should not fall.
fn scaling(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scaling");
    for (functions, loops) in [(100, 8), (1000, 8), (1, 800), (1, 8000)] {
        let text = front_end_output(functions, loops);
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(format!("{functions}-functions-of-{loops}-loops"), |bench| {
            bench.iter(|| read_run_write(&text, "default<O2>"))
        });
    }
}

fn fusion(criterion: &mut Criterion) {
    let (module, plan) = (parse(EXAMPLE_KERNELS).unwrap(), Plan::from_json(EXAMPLE_PLAN.as_bytes()).unwrap());
    let mut group = criterion.benchmark_group("fuse");
    let run = |module: &mut Module| fuse(module, &plan, &FuseOptions::default()).unwrap();
    group.bench_function("in-process", |bench| bench.iter_batched_ref(|| module.clone(), run, BatchSize::SmallInput));

    let large = parse(EXAMPLE_KERNELS.to_owned() + &front_end_output(1000, 8)).unwrap();
    let extracted = || large.extract(plan.bind(&large).unwrap().into_iter().map(Into::into));
    group.bench_function("out-of-a-large-module", |bench| bench.iter(|| run(&mut extracted())));
    if let Some(opt) = opt_on(EXAMPLE_KERNELS, "example.ll") {
        group.bench_function("opt-O2-without-fusing", |bench| bench.iter(|| opt.run(&["-O2", "-S"])));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = stages, beside_llvm, scaling, fusion
}
criterion_main!(benches);
