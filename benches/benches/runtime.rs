//! What fusing at run time costs a host: a hit beside a miss, the compiles for growing lengths, and memory.
//! It fails if one of the three is beyond its target.

use std::collections::HashSet;
use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use peak_alloc::PeakAlloc;
use sinter_gpu::{KernelBuilder, NdRange, Target};
use sinter_ir::{IntPredicate, Type};
use sinter_runtime::{Batch, Buffer, Fuser, Kernel};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const CHAIN: u64 = 8;
const LENGTHS: u64 = 200;
const SHAPES: u64 = 100_000;

/// `if (i < len) out[i] = in[i] * gain + offset`, where the offset sets one such kernel apart from another.
fn kernel(offset: u64) -> Kernel {
    let mut module = Target::Spir.new_module();
    let mut k = KernelBuilder::new(&mut module, "affine").expect("the module is for a GPU");
    let [from, to] = ["in", "out"].map(|name| k.buffer_param(name, Type::F32));
    let (gain, len, i) = (k.value_param("gain", Type::F32), k.value_param("len", Type::I64), k.global_id(0));
    let is_inside = k.icmp(IntPredicate::Ult, i, len);
    k.if_then(is_inside, |k| {
        let x = k.load(from, i);
        let product = k.mul(x, gain);
        let sum = k.add(product, offset as f64);
        k.store(to, i, sum);
    });
    k.finish().expect("the kernel is valid");
    Kernel::new(&module, "affine").expect("it was just built")
}

/// Each launch reads what the one before wrote. The ids of the buffers and the gain follow from `step`.
fn chain(kernels: &[&Kernel], len: u64, step: u64) -> Batch {
    let range = NdRange::new(&[len.next_multiple_of(64)], Some(&[64]), None).expect("the groups are whole");
    let (mut batch, buffer) = (Batch::default(), |index: usize| Buffer::new(100 * step + index as u64, 4 * len));
    for (index, kernel) in kernels.iter().enumerate() {
        batch.launch(kernel, range, [buffer(index).into(), buffer(index + 1).into(), (step as f32).into(), len.into()]);
        batch.release(buffer(index));
    }
    batch
}

fn median_time(runs: u64, mut run: impl FnMut(u64)) -> Duration {
    let time = |step| {
        let start = Instant::now();
        run(step);
        start.elapsed()
    };
    let mut times: Vec<Duration> = (0..runs).map(time).collect();
    times.sort();
    times[times.len() / 2]
}

/// Recording the batch counts on both sides.
fn hits_are_cheap(kernels: &[&Kernel]) -> bool {
    let flush = |fuser: &Fuser, step| assert_eq!(black_box(fuser.flush(&chain(kernels, 4096, step))).steps.len(), 1);
    let (miss, warm) = (median_time(101, |step| flush(&Fuser::default(), step)), Fuser::default());
    let hit = median_time(10_001, |step| flush(&warm, step));
    let share = hit.as_secs_f64() / miss.as_secs_f64();
    println!(
        "{CHAIN} launches: a hit takes {hit:.1?} and a miss {miss:.1?}, so {:.2}% (target: under 5%)",
        100.0 * share
    );
    share < 0.05
}

fn lengths_share_modules(kernels: &[&Kernel]) -> bool {
    let (fuser, mut compiled) = (Fuser::default(), HashSet::new());
    let time = median_time(LENGTHS, |step| {
        compiled.extend(fuser.flush(&chain(kernels, 1000 + 37 * step, step)).modules().map(|module| module.key()));
    });
    let (compiles, launches) = (compiled.len(), fuser.counters().launches_out);
    println!(
        "{LENGTHS} growing lengths: {launches} launches, {time:.1?} for each proof, {compiles} compiles (target: 3)"
    );
    compiles <= 3 && launches == LENGTHS
}

fn memory_is_bounded() -> bool {
    let (fuser, kernels): (_, Vec<Kernel>) = (Fuser::default(), (0..=SHAPES.isqrt()).map(kernel).collect());
    let (pairs, before) = (kernels.iter().flat_map(|a| kernels.iter().map(move |b| [a, b])), HEAP.current_usage());
    HEAP.reset_peak_usage();
    for (step, pair) in (0..SHAPES).zip(pairs) {
        black_box(fuser.flush(&chain(&pair, 4096, step)));
    }
    let (peak, limit, counters) = (HEAP.peak_usage() - before, fuser.limits().cache_bytes, fuser.counters());
    let (peak_mib, limit_mib) = (peak as f64 / f64::from(1 << 20), limit >> 20);
    println!(
        "{} new shapes: {} are kept, in at most {peak_mib:.1} MiB (limit: {limit_mib} MiB)",
        counters.proofs, counters.cached_shapes
    );
    peak <= limit && counters.proofs == SHAPES
}

fn main() -> ExitCode {
    sinter_benches::use_one_thread();
    let kernels: Vec<Kernel> = (0..CHAIN).map(kernel).collect();
    let kernels: Vec<&Kernel> = kernels.iter().collect();
    let verdicts = [hits_are_cheap(&kernels), lengths_share_modules(&kernels), memory_is_bounded()];
    if verdicts.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
