//! Builds two kernels, fuses them, and writes SPIR-V for a driver, or LLVM IR for `llc`.
//!
//! ```sh
//! cargo run --example build_and_fuse -- spir fused.spv
//! cargo run --example build_and_fuse -- nvptx fused.ll
//! ```

use std::error::Error;

use sinter_gpu::plan::{Arg, Buffer, Init, Launch, ScalarType};
use sinter_gpu::{BuildError, KernelBuilder, Math, NdRange, Plan, Target};
use sinter_interp::Interpreter;
use sinter_ir::{Func, IntPredicate, Module, Type};
use sinter_passes::fusion::{FuseOptions, fuse};

const LEN: u64 = 4096;
const GROUP: u64 = 64;

/// `out[i] = max(in[i] - threshold, 0)`
fn excess(module: &mut Module) -> Result<Func, BuildError> {
    let mut k = KernelBuilder::new(module, "excess")?;
    let (input, output) = (k.buffer_param("in", Type::F32), k.buffer_param("out", Type::F32));
    let threshold = k.value_param("threshold", Type::F32);
    let i = k.global_id(0);
    let x = k.load(input, i);
    let above = k.sub(x, threshold);
    let clamped = k.math(Math::Max, &[above, 0.into()]);
    k.store(output, i, clamped);
    k.finish()
}

/// `sums[group]` is the sum of the elements of `in` that a work-group has.
fn sum_groups(module: &mut Module) -> Result<Func, BuildError> {
    let mut k = KernelBuilder::new(module, "sum_groups")?;
    let (input, sums) = (k.buffer_param("in", Type::F32), k.buffer_param("sums", Type::F32));
    let tile = k.local_array("tile", Type::F32, GROUP);
    let (i, item, group) = (k.global_id(0), k.local_id(0), k.group_id(0));
    let x = k.load(input, i);
    k.store(tile, item, x);
    k.barrier();
    let is_first = k.icmp(IntPredicate::Eq, item, 0);
    k.if_then(is_first, |k| {
        let sum = k.var("sum", Type::F32, 0);
        k.for_range(0, GROUP, |k, at| {
            let (so_far, next) = (k.get(sum), k.load(tile, at));
            let total = k.add(so_far, next);
            k.set(sum, total);
        });
        let total = k.get(sum);
        k.store(sums, group, total);
    });
    k.finish()
}

fn plan() -> Result<Plan, Box<dyn Error>> {
    let range = NdRange::new(&[LEN], Some(&[GROUP]), None)?;
    let buffers = [
        ("samples", Buffer::new(ScalarType::F32, LEN).with_init(Init::Random(1))),
        ("peaks", Buffer::new(ScalarType::F32, LEN).with_temp(true)),
        ("sums", Buffer::new(ScalarType::F32, LEN / GROUP)),
    ];
    let launches = [
        Launch::new("excess", range, [Arg::buffer("samples"), Arg::buffer("peaks"), Arg::constant(0.75_f32)]),
        Launch::new("sum_groups", range, [Arg::buffer("peaks"), Arg::buffer("sums")]),
    ];
    Ok(Plan::new(buffers, launches))
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (target, path) = match &args[..] {
        [target, path] => (Target::from_triple(target).ok_or("the targets are spir, nvptx and amdgcn")?, path),
        _ => return Err("usage: build_and_fuse TARGET OUT".into()),
    };

    let (mut module, plan) = (target.new_module(), plan()?);
    excess(&mut module)?;
    sum_groups(&mut module)?;
    let expected = Interpreter::new(&module, Default::default()).run(&plan)?;

    let fusion = fuse(&mut module, &plan, &FuseOptions::default())?;
    Interpreter::new(&module, Default::default()).run(&fusion.plan)?.refines(&expected)?;
    print!("{fusion}{}", fusion.plan.to_json());

    let bytes =
        if path.ends_with(".spv") { sinter_spirv::write(&module)?.to_bytes() } else { module.to_string().into() };
    std::fs::write(path, bytes)?;
    Ok(())
}
