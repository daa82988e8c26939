//! `sinter run`: a launch plan in the interpreter.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use sinter_gpu::plan::{Scalar, ScalarType};
use sinter_interp::{Fault, Interpreter, Mismatch, Options, RunError, Workload, compare};

use crate::failure::{Failure, say};
use crate::specialize::Specialization;
use crate::{input, output};

/// How many values of each buffer are shown.
const HEAD: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sinter run kernels.ll plan.json")]
pub(crate) struct Args {
    /// The module, or `-` for standard input
    input: PathBuf,

    /// The launch plan
    plan: PathBuf,

    /// Do not look for data races, which is faster and takes less memory
    #[arg(long)]
    no_races: bool,

    #[command(flatten)]
    spec: Specialization,

    #[command(flatten)]
    limits: Limits,
}

#[derive(clap::Args)]
pub(crate) struct Limits {
    /// Stop the interpreter after this many steps, each about one scalar instruction
    #[arg(long, value_name = "N", default_value_t = Options::default().step_limit)]
    max_steps: u64,

    /// Stop the interpreter if it needs more memory than this
    #[arg(long, value_name = "MIB", default_value_t = Options::default().memory_limit >> 20)]
    max_memory: u64,

    /// The interpreter's sub-group size for SPIR kernels that require none
    #[arg(long, value_name = "N", default_value_t = Options::default().sub_group_size)]
    sub_group_size: u64,
}

impl Limits {
    fn options(&self) -> Options {
        let mut options = Options::default();
        (options.step_limit, options.memory_limit) = (self.max_steps, self.max_memory.saturating_mul(1 << 20));
        options.sub_group_size = self.sub_group_size;
        options
    }

    /// `fuse --check`
    pub(crate) fn check(&self, original: Workload<'_>, fused: Workload<'_>) -> Result<(), Failure> {
        let comparison =
            compare(original, fused, self.options()).map_err(|mismatch| Failure::error(describe(&mismatch)))?;
        say("checked: neither plan has a race, and both leave the same buffers");
        if !comparison.unvaried.is_empty() {
            let names = comparison.unvaried.join("`, `");
            say(format_args!("note: `{names}` started only as `init` says; the plan fails with other contents there"));
        }
        Ok(())
    }
}

fn describe(mismatch: &Mismatch) -> String {
    match mismatch {
        Mismatch::OriginalFails(error) => format!("the plan fails before it is fused: {}", explain(error)),
        Mismatch::Fails(error) => format!("the fused plan fails: {}", explain(error)),
        other => format!("the fused plan is wrong: {other}"),
    }
}

fn explain(error: &RunError) -> String {
    match *error.fault {
        Fault::StepLimit(_) => format!("{error}\n--max-steps raises the limit"),
        Fault::MemoryLimit(_) => format!("{error}\n--max-memory raises the limit"),
        _ => error.to_string(),
    }
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let module = input::load_module(&args.input, &sinter_parser::Options::default(), &args.spec)?;
    args.spec.finish()?;
    let plan = input::load_plan(&args.plan)?;
    let mut options = args.limits.options();
    options.detect_races = !args.no_races;
    let outcome = Interpreter::new(&module, options).run(&plan).map_err(|error| Failure::error(explain(&error)))?;

    let mut buffers = Map::new();
    for (name, contents) in &outcome.buffers {
        if let Some(offset) = contents.first_undefined() {
            say(format_args!("warning: the buffer `{name}` is left uninitialised or poison at byte {offset}"));
        }
        let (ty, bytes) = (plan.buffers[name.as_str()].ty, contents.bytes());
        let head: Vec<Value> = bytes.chunks_exact(ty.size()).take(HEAD).map(|element| number(ty, element)).collect();
        buffers.insert(name.clone(), json!({"sha256": format!("{:x}", Sha256::digest(bytes)), "head": head}));
    }
    output::write("-".as_ref(), |out| writeln!(out, "{}", json!({"buffers": buffers})))
}

/// JSON has no numbers for NaN and the infinities, so they become strings.
fn number(ty: ScalarType, element: &[u8]) -> Value {
    let bits = element.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let scalar = Scalar::from_bits(ty, bits);
    match scalar.to_f64() {
        Some(float) if float.is_finite() => float.into(),
        Some(float) => float.to_string().to_lowercase().into(),
        None => scalar.to_string().parse().expect("an integer is valid JSON"),
    }
}
