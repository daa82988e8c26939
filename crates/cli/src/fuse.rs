//! `sinter fuse`

use std::path::PathBuf;

use sinter_interp::Workload;
use sinter_passes::fusion::{Graph, analyze, fuse, schedule};

use crate::failure::{Failure, say};
use crate::format::Format;
use crate::fusing::Fusing;
use crate::output::Role;
use crate::run::Limits;
use crate::specialize::Specialization;
use crate::{driver, input, output};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sinter fuse kernels.ll plan.json -o fused.ll --plan-out fused.json")]
pub(crate) struct Args {
    /// The module that holds the kernels; `-` is standard input
    input: PathBuf,

    /// The launch plan
    plan: PathBuf,

    /// Where to write the new module; `-` is standard output. Without this, only the report is printed
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Where to write the new plan
    #[arg(long, value_name = "OUT.json")]
    plan_out: Option<PathBuf>,

    /// Fail unless one launch is left; this implies --aggressive
    #[arg(long)]
    all: bool,

    /// Time the candidates on an OpenCL device, and keep only the groups that are faster there
    #[arg(long, conflicts_with_all = ["all", "aggressive", "explain"])]
    measure: bool,

    /// The device for --measure, by a part of its name or its platform's [default: the first GPU, or else the first]
    #[arg(long, value_name = "TEXT", requires = "measure")]
    on: Option<String>,

    /// Run both plans in the interpreter, and fail on a race, on other results or on new contractions
    #[arg(long)]
    check: bool,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    /// Also print what each launch touches, the dependence graph and the schedule, to standard error
    #[arg(long)]
    explain: bool,

    #[command(flatten)]
    fusing: Fusing,

    #[command(flatten)]
    spec: Specialization,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    limits: Limits,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    args.output.as_deref().map_or(Ok(()), |path| args.format.check(path))?;
    let roles = |module, plan| [Role { holds: "the module", path: module }, Role { holds: "the plan", path: plan }];
    output::check_places(
        &roles(Some(&*args.input), Some(&*args.plan)),
        &roles(args.output.as_deref(), args.plan_out.as_deref()),
    )?;
    let plan = input::load_plan(&args.plan)?;
    // The process is about to end, which frees the module faster than dropping it would.
    let mut module = std::mem::ManuallyDrop::new(input::load_module(&args.input, &Default::default(), &args.spec)?);
    args.spec.finish()?;

    let original = args.check.then(|| (*module).clone());

    let mut options = args.fusing.options(&module)?;
    options.aggressive |= args.all;
    let misfit = |error| Failure::error(format!("{}: {error}", input::name(&args.plan)));
    if args.explain {
        let mut copy = (*module).clone();
        let analysis = analyze(&mut copy, &plan, &options).map_err(misfit)?;
        say(format!("{analysis}{}{}", Graph::new(&analysis), schedule(&analysis, analysis.device())).trim_end());
    }
    let fusion = if args.measure {
        let accelerator = driver::open_for(&module, args.on.as_deref())?;
        let options = args.fusing.options_on(&module, &accelerator)?;
        driver::with_progress(|progress| accelerator.fuse(&mut module, &plan, &options, progress))
            .map_err(|error| driver::failure(&args.plan, error))?
    } else {
        fuse(&mut module, &plan, &options).map_err(misfit)?
    };
    module
        .verify()
        .map_err(|errors| Failure::error(format!("fusion left invalid IR, which is a bug in sinter:\n{errors}")))?;
    if args.all && fusion.groups.len() > 1 {
        return Err(Failure::error(format!(
            "`--all` asks for one launch, but more are left:\n{}",
            fusion.to_string().trim_end()
        )));
    }

    if let Some(original) = &original {
        args.limits
            .check(Workload { module: original, plan: &plan }, Workload { module: &module, plan: &fusion.plan })?;
    }

    let staged_module = args.output.as_deref().map(|path| args.format.stage(path, &module)).transpose()?;
    let staged_plan = args
        .plan_out
        .as_deref()
        .map(|path| output::stage(path, |out| out.write_all(fusion.plan.to_json().as_bytes())))
        .transpose()?;
    [staged_module, staged_plan].into_iter().flatten().try_for_each(output::Staged::commit)?;

    let report = if args.json { fusion.to_json() } else { fusion.to_string() };
    if [&args.output, &args.plan_out].into_iter().flatten().any(|path| output::is_stdout(path)) {
        say(report.trim_end());
        return Ok(());
    }
    output::write("-".as_ref(), |out| out.write_all(report.as_bytes()))
}
