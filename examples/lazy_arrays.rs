//! A small array library with one kernel for each operator, which fuses whatever expression its user writes.
//!
//! An operator only records its launch, and dropping an array only records that. Reading an array flushes the batch.
//! The interpreter stands in for a driver.
//!
//! ```sh
//! cargo run --example lazy_arrays
//! ```

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error;

use sinter_gpu::plan::{self, ScalarType};
use sinter_gpu::{KernelBuilder, NdRange, Plan, Target};
use sinter_interp::{Interpreter, Val};
use sinter_ir::{BinaryOp, Module, Type};
use sinter_runtime::{Arg, Batch, Buffer, Fuser, Kernel, ModuleKey, Step};

struct Library {
    add: Kernel,
    mul: Kernel,
    fuser: Fuser,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    batch: Batch,
    /// The buffers that the batch still needs, though their arrays are gone.
    released: Vec<Buffer>,
    programs: HashMap<ModuleKey, Module>,
    driver: Driver,
}

struct Array<'a> {
    library: &'a Library,
    buffer: Buffer,
}

fn elementwise(name: &str, op: BinaryOp) -> Result<Kernel, Box<dyn Error>> {
    let mut module = Target::Spir.new_module();
    let mut k = KernelBuilder::new(&mut module, name)?;
    let [left, right, out] = ["left", "right", "out"].map(|name| k.buffer_param(name, Type::F32));
    let i = k.global_id(0);
    let (left, right) = (k.load(left, i), k.load(right, i));
    let result = k.binary(op, left, right);
    k.store(out, i, result);
    k.finish()?;
    Ok(Kernel::new(&module, name)?)
}

impl Library {
    fn new() -> Result<Self, Box<dyn Error>> {
        let (add, mul) = (elementwise("add", BinaryOp::FAdd)?, elementwise("mul", BinaryOp::FMul)?);
        Ok(Self { add, mul, fuser: Fuser::default(), state: RefCell::default() })
    }

    fn array(&self, numbers: &[f32]) -> Array<'_> {
        let bytes = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        Array { library: self, buffer: self.state.borrow_mut().driver.allocate(bytes) }
    }

    fn apply(&self, kernel: &Kernel, left: Buffer, right: Buffer) -> Array<'_> {
        assert_eq!(left.size, right.size, "the arrays have one length");
        let range = NdRange::new(&[left.size / 4], None, None).expect("the arrays are not empty");
        let mut state = self.state.borrow_mut();
        let out = state.driver.allocate(vec![0; left.size as usize]);
        state.batch.launch(kernel, range, [left.into(), right.into(), out.into()]);
        if state.batch.is_full(self.fuser.limits()) {
            state.flush(&self.fuser).expect("the launches are valid");
        }
        Array { library: self, buffer: out }
    }
}

impl State {
    fn flush(&mut self, fuser: &Fuser) -> Result<(), Box<dyn Error>> {
        let batch = std::mem::take(&mut self.batch);
        let flushed = fuser.flush(&batch);
        for module in flushed.modules() {
            // A real driver would compile here. If it failed, we would `reject` the module and flush again.
            self.programs.entry(module.key()).or_insert_with(|| module.to_module());
        }
        for step in &flushed.steps {
            match step {
                Step::AsGiven(position) => {
                    let given = &batch.launches()[*position];
                    self.driver.launch(given.kernel.module(), given.kernel.name(), given.range, &given.args)?;
                }
                Step::Fused(fused) => {
                    self.driver.launch(&self.programs[&fused.module.key()], &fused.kernel, fused.range, &fused.args)?;
                }
            }
        }
        self.released.drain(..).for_each(|buffer| self.driver.free(buffer));
        Ok(())
    }
}

impl Array<'_> {
    fn to_vec(&self) -> Result<Vec<f32>, Box<dyn Error>> {
        let mut state = self.library.state.borrow_mut();
        state.flush(&self.library.fuser)?;
        Ok(state.driver.memory[&self.buffer.id].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
    }
}

impl Drop for Array<'_> {
    fn drop(&mut self) {
        let mut state = self.library.state.borrow_mut();
        if state.batch.release(self.buffer) { state.released.push(self.buffer) } else { state.driver.free(self.buffer) }
    }
}

impl<'a> std::ops::Add for &Array<'a> {
    type Output = Array<'a>;

    fn add(self, other: Self) -> Array<'a> {
        self.library.apply(&self.library.add, self.buffer, other.buffer)
    }
}

impl<'a> std::ops::Mul for &Array<'a> {
    type Output = Array<'a>;

    fn mul(self, other: Self) -> Array<'a> {
        self.library.apply(&self.library.mul, self.buffer, other.buffer)
    }
}

/// What OpenCL or CUDA would do for a real library.
#[derive(Default)]
struct Driver {
    memory: HashMap<u64, Vec<u8>>,
    allocated: u64,
}

impl Driver {
    fn allocate(&mut self, bytes: Vec<u8>) -> Buffer {
        self.allocated += 1;
        let buffer = Buffer::new(self.allocated, bytes.len() as u64);
        self.memory.insert(buffer.id, bytes);
        buffer
    }

    fn free(&mut self, buffer: Buffer) {
        self.memory.remove(&buffer.id);
    }

    /// A plan starts from fresh buffers, so it first has each one filled by a call back to us.
    fn launch(&mut self, module: &Module, kernel: &str, range: NdRange, args: &[Arg]) -> Result<(), Box<dyn Error>> {
        let (mut plan, mut planned) = (Plan::default(), Vec::new());
        for arg in args {
            planned.push(match arg {
                Arg::Buffer(address) => {
                    let (Buffer { id, size }, one) = (address.buffer, NdRange::new(&[1], None, None)?);
                    plan.buffers.insert(id.to_string(), plan::Buffer::new(ScalarType::U8, size));
                    let args = [plan::Arg::buffer(id.to_string()), plan::Arg::scalar(id)];
                    plan.launches.push(plan::Launch::new("upload", one, args));
                    plan::Arg::buffer_at(id.to_string(), address.offset)
                }
                Arg::Scalar(scalar) => plan::Arg::scalar(*scalar),
                other => return Err(format!("this library's kernels take no {other:?}").into()),
            });
        }
        plan.launches.push(plan::Launch::new(kernel, range, planned));

        let mut module = module.clone();
        module.link(&sinter_parser::parse(UPLOAD)?, &Default::default())?;
        let mut interpreter = Interpreter::new(&module, Default::default());
        interpreter.define("fill", |host, args| {
            let [Val::Pointer(to), Val::Int(id)] = args else { unreachable!("`upload` passes these") };
            host.write(*to, &self.memory[&id.low_u64()])?;
            Ok(Val::Void)
        });
        let outcome = interpreter.run(&plan)?;
        drop(interpreter);
        for (id, contents) in outcome.buffers {
            self.memory.insert(id.parse()?, contents.bytes().to_vec());
        }
        Ok(())
    }
}

const UPLOAD: &str = "
declare spir_func void @fill(ptr addrspace(1), i64)
define spir_kernel void @upload(ptr addrspace(1) %to, i64 %id) {
  call spir_func void @fill(ptr addrspace(1) %to, i64 %id)
  ret void
}";

fn main() -> Result<(), Box<dyn Error>> {
    let library = Library::new()?;
    for len in [100, 100, 130, 160, 190, 160] {
        let numbers: Vec<f32> = (0..len).map(|i| i as f32 / 7.0).collect();
        let x = library.array(&numbers);
        // Three of the four results are dropped at the end of this statement, so they are temporaries.
        let y = &(&(&x * &x) + &x) * &(&x + &x);
        assert_eq!(y.to_vec()?, numbers.iter().map(|x| (x * x + x) * (x + x)).collect::<Vec<f32>>());

        let (counters, compiled) = (library.fuser.counters(), library.state.borrow().programs.len());
        println!(
            "{len} numbers; so far {} launches have become {}, with {} proofs and {compiled} compiles",
            counters.launches_in, counters.launches_out, counters.proofs
        );
    }
    assert_eq!(library.fuser.counters().launches_out, 6, "each expression is one launch");
    Ok(())
}
