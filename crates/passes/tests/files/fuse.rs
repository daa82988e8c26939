//! `sinter fuse %s %PLAN [--aggressive] [--device=cpu] [--explain] [--check]`, with the plan in the lines `; PLAN:`.
//!
//! What is checked is the summaries, the graph and the schedule if they are asked for, the report, the new plan and the
//! module, in that order.

use sinter_gpu::{Device, Plan};
use sinter_interp::{Workload, compare};
use sinter_passes::fusion::{FuseOptions, Graph, analyze, apply, schedule};

use crate::Outcome;

pub(crate) fn run(text: &str, flags: &[&str]) -> Outcome<String> {
    let json: String = text.lines().filter_map(|line| line.strip_prefix("; PLAN:")).collect();
    let (plan, original) =
        (Plan::from_json(json.as_bytes())?, sinter_parser::parse_verified(text, &Default::default())?.module);
    let (mut module, mut options) = (original.clone(), FuseOptions::default());
    options.aggressive = flags.contains(&"aggressive");
    options.device = flags.contains(&"device=cpu").then(Device::cpu);
    let analysis = analyze(&mut module, &plan, &options)?;
    let schedule = schedule(&analysis, analysis.device());
    let fusion = apply(&mut module, &analysis, &schedule)?;
    module.verify()?;
    if flags.contains(&"check") {
        compare(
            Workload { module: &original, plan: &plan },
            Workload { module: &module, plan: &fusion.plan },
            Default::default(),
        )?;
    }
    let steps = if flags.contains(&"explain") {
        format!("{analysis}{}{schedule}", Graph::new(&analysis))
    } else {
        String::new()
    };
    Ok(format!("{steps}{fusion}{}{module}", fusion.plan.to_json()))
}
