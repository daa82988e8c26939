//! `sinter link`: several modules become one, under the option names of LLVM's `llvm-link`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use sinter_ir::{LinkOptions, Module};

use crate::failure::{Failure, say};
use crate::format::Format;
use crate::input;
use crate::specialize::Specialization;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinter link a.ll b.ll -o both.ll
  sinter link kernels.ll libclc.bc --only-needed --internalize -o out.ll")]
pub(crate) struct Args {
    /// The modules to link, each into those before it; `-` is standard input
    #[arg(required = true)]
    inputs: Vec<PathBuf>,

    /// Where to write the module; `-` is standard output
    #[arg(short, default_value = "-", value_name = "FILE")]
    output: PathBuf,

    /// From each module after the first, take only what those before it need
    #[arg(long)]
    only_needed: bool,

    /// Give internal linkage to what is taken from each module after the first, kernels aside
    #[arg(long)]
    internalize: bool,

    /// Has no effect: the output is text unless its name ends in .bc or .spv
    #[arg(short = 'S')]
    _text: bool,

    #[command(flatten)]
    spec: Specialization,

    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    args.format.check(&args.output)?;
    // The process is about to end, which frees modules faster than dropping them would.
    let (mut linked, mut options) = (None::<ManuallyDrop<Module>>, LinkOptions::default());
    for (position, path) in args.inputs.iter().enumerate() {
        let source = match &mut linked {
            Some(program) => input::load_library(path, program, args.only_needed, &args.spec)?,
            None => input::load_module(path, &sinter_parser::Options::default(), &args.spec)?,
        };
        // Even the first module is linked in, which drops what it neither uses nor has to keep.
        let module = linked.get_or_insert_with(|| ManuallyDrop::new(Module::new(source.dialect)));
        let name = input::name(path);
        let done =
            module.link(&source, &options).map_err(|error| Failure::error(format!("linking {name}: {error}")))?;
        done.warnings.iter().for_each(|warning| say(format_args!("warning: linking {name}: {warning}")));
        (options.only_needed, options.internalize) = (args.only_needed, args.internalize);
        if position + 1 == args.inputs.len() {
            std::mem::forget(source);
        }
    }
    args.spec.finish()?;
    let module = linked.expect("there is at least one input");
    module.verify().map_err(|errors| Failure::error(format!("the modules together are not valid IR:\n{errors}")))?;
    args.format.stage(&args.output, &module)?.commit()
}
