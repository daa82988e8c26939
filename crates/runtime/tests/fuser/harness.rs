//! Kernels to launch, and a check that steps do what their batch does.

use sinter_gpu::plan::{self, Init, ScalarType};
use sinter_gpu::{NdRange, Plan};
use sinter_interp::{Interpreter, Outcome};
use sinter_ir::Module;
use sinter_runtime::{Arg, Batch, Buffer, Flushed, Fuser, Kernel, Options, Step};

/// The buffers have the ids below this.
pub(crate) const BUFFERS: u64 = 8;
/// The `i32`s in each.
pub(crate) const LEN: u64 = 320;

pub(crate) fn buffer(id: u64) -> Buffer {
    Buffer::new(id, 4 * LEN)
}

pub(crate) fn range(items: u64) -> NdRange {
    NdRange::new(&[items], None, None).unwrap()
}

/// A kernel `step` that does `out[i] = step(in[i + shift], key)`, where `code` makes `%y` of `%x` and `%key`.
pub(crate) fn kernel_with(code: &str, globals: &str) -> Kernel {
    let text = format!(
        r#"target triple = "spir64"
        {globals}
        declare spir_func i64 @_Z13get_global_idj(i32)
        define spir_func i32 @helper(i32 %x, i32 %key) {{
          {code}
          ret i32 %y
        }}
        define spir_kernel void @step(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %key, i64 %shift) {{
          %i = call spir_func i64 @_Z13get_global_idj(i32 0)
          %j = add i64 %i, %shift
          %from = getelementptr i32, ptr addrspace(1) %in, i64 %j
          %to = getelementptr i32, ptr addrspace(1) %out, i64 %i
          %x = load i32, ptr addrspace(1) %from
          %y = call spir_func i32 @helper(i32 %x, i32 %key)
          store i32 %y, ptr addrspace(1) %to
          ret void
        }}"#
    );
    Kernel::new(&sinter_parser::parse_verified(text, &Default::default()).unwrap().module, "step").unwrap()
}

/// Kernels with different factors differ only in a helper, and no two of their launches commute.
pub(crate) fn kernel(factor: u32) -> Kernel {
    kernel_with(&format!("%scaled = mul i32 %x, {factor}  %y = xor i32 %scaled, %key"), "")
}

pub(crate) fn args(from: u64, to: u64, key: i32, shift: i64) -> [Arg; 4] {
    [buffer(from).into(), buffer(to).into(), key.into(), shift.into()]
}

/// Two launches that fuse, through a temporary.
pub(crate) fn pair(kernel: &Kernel, [from, middle, to]: [u64; 3], items: u64, key: i32) -> Batch {
    let mut batch = Batch::default();
    batch.launch(kernel, range(items), args(from, middle, key, 0));
    batch.launch(kernel, range(items), args(middle, to, key + 1, 0));
    batch.release(buffer(middle));
    batch
}

pub(crate) fn fuser_with(change: impl FnOnce(&mut Options)) -> Fuser {
    let mut options = Options::default();
    change(&mut options);
    Fuser::new(options)
}

/// Flushes `batch`, and checks that the steps leave what it leaves in all buffers but the `released` ones.
pub(crate) fn check(fuser: &Fuser, batch: &Batch, released: &[u64]) -> Flushed {
    let flushed = fuser.flush(batch);
    let given: Vec<Step> = (0..batch.launches().len()).map(Step::AsGiven).collect();
    run(batch, &flushed.steps, released).refines(&run(batch, &given, released)).unwrap();
    flushed
}

fn run(batch: &Batch, steps: &[Step], released: &[u64]) -> Outcome {
    let (mut module, mut launches) = (Module::default(), Vec::new());
    for (index, step) in steps.iter().enumerate() {
        let (kernel, range, args) = match step {
            Step::AsGiven(position) => {
                let launch = &batch.launches()[*position];
                (launch.kernel.clone(), launch.range, &launch.args)
            }
            Step::Fused(fused) => {
                (Kernel::new(&fused.module.to_module(), &fused.kernel).unwrap(), fused.range, &fused.args)
            }
        };
        let (mut own, name) = (kernel.module().clone(), format!("launch{index}"));
        own.rename_global(own.find_global(kernel.name()).unwrap(), Some(own.name(&name)));
        module.link(&own, &Default::default()).unwrap();
        launches.push(plan::Launch::new(name, range, args.iter().map(planned)));
    }
    let buffer =
        |id| plan::Buffer::new(ScalarType::I32, LEN).with_init(Init::Random(id)).with_temp(released.contains(&id));
    let plan = Plan::new((0..BUFFERS).map(|id| (id.to_string(), buffer(id))), launches);
    Interpreter::new(&module, Default::default()).run(&plan).unwrap()
}

fn planned(arg: &Arg) -> plan::Arg {
    match arg {
        Arg::Buffer(address) => plan::Arg::buffer_at(address.buffer.id.to_string(), address.offset),
        Arg::Null => plan::Arg::Null,
        Arg::Local(size) => plan::Arg::Local(*size),
        Arg::Scalar(scalar) => plan::Arg::scalar(*scalar),
        Arg::Bytes { bytes, pointers } => {
            let field = |field: &sinter_runtime::PointerField| {
                plan::PointerField::new(field.at, field.address.buffer.id.to_string(), field.address.offset)
            };
            plan::Arg::bytes(bytes.clone(), pointers.iter().map(field))
        }
    }
}
