//! `sinter opt`: read, verify, transform, verify, write, under the option names of LLVM's `opt`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use sinter_ir::Module;
use sinter_passes::{Context, Pipeline, Preserved, Registry, RemarkKind, Report};

use crate::failure::{Failure, say};
use crate::format::Format;
use crate::specialize::Specialization;
use crate::{input, output};

#[derive(clap::Args)]
#[command(args_override_self = true)]
#[command(after_help = "Examples:
  sinter opt kernels.ll -passes='default<O2>' -o out.ll
  sinter opt kernels.ll -passes='sroa,loop-unroll<threshold=800>' -verify-each
  sinter opt -print-passes

Long options take one dash or two.")]
pub(crate) struct Args {
    /// The module to read; `-` is standard input
    #[arg(default_value = "-")]
    input: PathBuf,

    /// Where to write the module; `-` is standard output
    #[arg(short, default_value = "-", value_name = "FILE")]
    output: PathBuf,

    /// The passes to run, as in `a,b<key=value;flag;no-flag>,function(c,d)`
    #[arg(long, short, default_value = "", hide_default_value = true, value_name = "PIPELINE")]
    passes: String,

    /// Has no effect: the output is text unless its name ends in .bc or .spv
    #[arg(short = 'S')]
    _text: bool,

    #[command(flatten)]
    spec: Specialization,

    #[command(flatten)]
    format: Format,

    /// Write no module
    #[arg(long)]
    disable_output: bool,

    /// Do not verify the result, nor the input unless passes or the output need it valid
    #[arg(long)]
    disable_verify: bool,

    /// Verify the module after each pass
    #[arg(long)]
    verify_each: bool,

    /// Print the module to standard error after each pass
    #[arg(long)]
    print_after_all: bool,

    /// Print the time that each pass took to standard error
    #[arg(long)]
    time_passes: bool,

    /// List the passes, and exit
    #[arg(long)]
    print_passes: bool,

    /// Say what passes did and did not do, besides their warnings
    #[arg(long)]
    remarks: bool,

    /// Read typed pointers as `ptr`
    #[arg(long)]
    opaque_pointers: bool,

    /// Give this "target-cpu" to every function that has none
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,

    /// Override the module's target triple
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let registry = Registry::default();
    if args.print_passes {
        return output::write(Path::new("-"), |out| write!(out, "{registry}"));
    }
    let pipeline = registry.parse(&args.passes).map_err(Failure::usage)?;
    if !args.disable_output {
        args.format.check(&args.output)?;
    }

    let mut options = sinter_parser::Options::default();
    options.opaque_pointers = args.opaque_pointers;
    // Passes and conversions rely on valid input, so it is verified for them in any case.
    let is_relied_on = !pipeline.is_empty()
        || !args.spec.is_empty()
        || args.opaque_pointers
        || args.format.needs_valid_module(&args.output);
    let load = if args.disable_verify && !is_relied_on { input::parse_module } else { input::load_module };
    // The process is about to end, which frees the module faster than dropping it would.
    let mut module = std::mem::ManuallyDrop::new(load(&args.input, &options, &args.spec)?);
    args.spec.finish()?;
    if let Some(triple) = &args.mtriple {
        module.triple.clone_from(triple);
    }
    if let Some(cpu) = args.mcpu.as_deref().filter(|cpu| !cpu.is_empty()) {
        module.set_default_function_attr("target-cpu", cpu);
    }

    transform(&args, &pipeline, &mut module)?;
    if args.disable_output { Ok(()) } else { args.format.stage(&args.output, &module)?.commit() }
}

fn transform(args: &Args, pipeline: &Pipeline, module: &mut Module) -> Result<(), Failure> {
    let mut cx = Context::default();
    if args.print_after_all {
        cx.after_each_pass(|pass, module| {
            say(format_args!("; *** IR Dump After {pass} ***\n{module}"));
            Ok(())
        });
    }
    if args.verify_each {
        cx.verify_each();
    }
    if args.time_passes {
        cx.time_passes();
    }
    let result = pipeline.run_with(module, &mut cx);
    show(args, &cx.take_report())?;
    let changed = result.map_err(Failure::error)? != Preserved::ALL;
    if changed && !args.disable_verify && !args.verify_each {
        module.verify().map_err(|errors| Failure::error(format!("the passes left invalid IR:\n{errors}")))?;
    }
    Ok(())
}

fn show(args: &Args, report: &Report) -> Result<(), Failure> {
    report.remarks.iter().filter(|remark| args.remarks || remark.kind == RemarkKind::Warning).for_each(say);
    if args.time_passes {
        let total: Duration = report.timings.iter().map(|timing| timing.1).sum();
        for (pass, time) in report.timings.iter().chain(&[("total", total)]) {
            say(format_args!("{:10.3} ms  {pass}", time.as_secs_f64() * 1e3));
        }
    }
    output::write(Path::new("-"), |out| out.write_all(report.printed.as_bytes()))
}
