//! Each stage and pass on one thread, with LLVM's `opt` beside it where that does the same work.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::path::Path;
use std::time::Duration;

use criterion::{BatchSize, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use sinter_benches::inputs::{EXAMPLE_KERNELS, EXAMPLE_PLAN, front_end_output};
use sinter_benches::scaling::Work;
use sinter_benches::{Opt, SCALAR_PASSES};
use sinter_gpu::Plan;
use sinter_ir::Module;
use sinter_parser::parse;
use sinter_passes::Registry;
use sinter_passes::analysis::CallGraph;
use sinter_passes::fusion::{FuseOptions, fuse};

/// The size of the input that each pass is timed on, in the units of its shape.
const PASS_INPUT: usize = 2000;

/// Where Debian's `libclc-22` puts it. `SINTER_LIBCLC` names another place.
const LIBCLC: &str = "/usr/lib/clc/amdgcn-amd-amdhsa.bc";

fn opt_on(contents: impl AsRef<[u8]>, name: &str) -> Option<Opt> {
    Opt::on(contents, &Path::new(env!("CARGO_TARGET_TMPDIR")).join(name))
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
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function("parse", |bench| bench.iter(|| parse(&text)));
    group.bench_function("verify", |bench| bench.iter(|| module.verify()));
    group.bench_function("print", |bench| bench.iter(|| print(&module)));
    group.bench_function("call-graph", |bench| bench.iter(|| CallGraph::new(&module)));
}

/// Every registered pass, on the first shape that gives it work.
fn passes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("pass");
    group.sampling_mode(SamplingMode::Flat);
    for work in Work::all() {
        let (Work::Passes(name, pipeline), Some(shape)) = (&work, work.busy_shapes().next()) else { continue };
        let text = (shape.text)(PASS_INPUT);
        let module = parse(&text).unwrap();
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(format!("{name}/{}", shape.name), |bench| {
            bench.iter_batched_ref(|| module.clone(), |module| pipeline.run(module).unwrap(), BatchSize::PerIteration);
        });
    }
}

/// Reading, verifying, transforming and writing: sinter in process, and `opt` as a process.
fn beside_llvm(criterion: &mut Criterion) {
    let text = front_end_output(1000, 8);
    let opt = opt_on(&text, "front-end-output.ll");
    for (name, passes) in [("round-trip", ""), ("inlining", "always-inline"), ("scalar-passes", SCALAR_PASSES)] {
        let mut group = criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function("sinter", |bench| bench.iter(|| read_run_write(&text, passes)));
        if let Some(opt) = &opt {
            group.bench_function("opt", |bench| bench.iter(|| opt.run(&["-S", &format!("-passes={passes}")])));
        }
    }
}

/// Bitcode in and out, verified in between: on generated input, and on libclc where that is installed.
fn bitcode(criterion: &mut Criterion) {
    let generated = sinter_bitcode::write(&parse(front_end_output(1000, 8)).unwrap()).unwrap();
    let path = std::env::var("SINTER_LIBCLC").unwrap_or_else(|_| LIBCLC.to_owned());
    let libclc = std::fs::read(&path).inspect_err(|error| eprintln!("{path}: {error}; libclc's rows are left out"));
    for (name, bytes) in [("generated", generated)].into_iter().chain(libclc.map(|bytes| ("libclc", bytes))) {
        let mut group = criterion.benchmark_group(format!("bitcode/{name}"));
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Bytes(bytes.len() as u64));
        group.bench_function("sinter", |bench| {
            bench.iter(|| {
                let module = sinter_bitcode::read(&bytes).unwrap();
                module.verify().unwrap();
                sinter_bitcode::write(&module).unwrap()
            });
        });
        if let Some(opt) = opt_on(&bytes, &format!("{name}.bc")) {
            group.bench_function("opt", |bench| bench.iter(|| opt.run(&[])));
        }
    }
}

fn fusion(criterion: &mut Criterion) {
    let plan = Plan::from_json(EXAMPLE_PLAN.as_bytes()).unwrap();
    let run = |module: &mut Module| fuse(module, &plan, &FuseOptions::default()).unwrap();
    let [alone, amid] =
        [0, 1000].map(|others| parse(EXAMPLE_KERNELS.to_owned() + &front_end_output(others, 8)).unwrap());
    let mut group = criterion.benchmark_group("fuse");
    group.sampling_mode(SamplingMode::Flat);
    for (name, module) in [("in-process", &alone), ("within-a-large-module", &amid)] {
        group.bench_function(name, |bench| bench.iter_batched_ref(|| module.clone(), run, BatchSize::PerIteration));
    }
    let extracted = || amid.extract(plan.bind(&amid).unwrap().into_iter().map(Into::into));
    group.bench_function("extracted-from-a-large-module", |bench| bench.iter(|| run(&mut extracted())));
    if let Some(opt) = opt_on(&*EXAMPLE_KERNELS, "example.ll") {
        group.bench_function("opt-O2-without-fusing", |bench| bench.iter(|| opt.run(&["-O2", "-S"])));
    }
}

fn configured() -> Criterion {
    sinter_benches::use_one_thread();
    Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
}

criterion_group! {
    name = benches;
    config = configured();
    targets = stages, passes, beside_llvm, bitcode, fusion
}
criterion_main!(benches);
