//! `sinter graph`

use std::path::PathBuf;

use sinter_ir::{Body, Handle, Module, Op, nearest};
use sinter_passes::analysis::CallGraph;
use sinter_passes::fusion::{escape_dot, fuse};

use crate::failure::Failure;
use crate::fusing::Fusing;
use crate::output::Role;
use crate::specialize::Specialization;
use crate::{input, output};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sinter graph kernels.ll --plan plan.json | dot -Tsvg > plan.svg")]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub(crate) struct Args {
    /// The module; `-` is standard input
    input: PathBuf,

    /// Draw which function calls which
    #[arg(long, group = "subject")]
    calls: bool,

    /// Draw the blocks of this function
    #[arg(long, value_name = "FUNCTION", group = "subject")]
    cfg: Option<String>,

    /// Draw the launches of this plan, their dependences, and the groups that `fuse` makes of them
    #[arg(long, value_name = "PLAN.json", group = "subject")]
    plan: Option<PathBuf>,

    #[command(flatten)]
    spec: Specialization,

    /// Where to write the graph
    #[arg(short, value_name = "OUT", default_value = "-")]
    output: PathBuf,

    #[command(flatten)]
    fusing: Fusing,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let inputs =
        [Role { holds: "the module", path: Some(&args.input) }, Role { holds: "the plan", path: args.plan.as_deref() }];
    output::check_places(&inputs, &[Role { holds: "the graph", path: Some(&args.output) }])?;
    let mut module = input::load_module(&args.input, &Default::default(), &args.spec)?;
    args.spec.finish()?;
    if let Some(path) = &args.plan {
        let options = args.fusing.options(&module)?;
        let fusion = fuse(&mut module, &input::load_plan(path)?, &options);
        let fusion = fusion.map_err(|error| Failure::error(format!("{}: {error}", input::name(path))))?;
        return output::write(&args.output, |out| out.write_all(fusion.to_dot().as_bytes()));
    }
    let lines = if let Some(name) = &args.cfg {
        blocks(&module, find_body(&module, name.trim_start_matches('@'))?)
    } else {
        calls(&module)
    };
    output::write(&args.output, |out| writeln!(out, "digraph {{\n  node [shape=box];\n  {}\n}}", lines.join("\n  ")))
}

fn find_body<'a>(module: &'a Module, name: &str) -> Result<&'a Body, Failure> {
    module.find_function(name).and_then(|func| module.body(func)).ok_or_else(|| {
        let advice = nearest(name, module.bodies().map(|(func, _)| module.global_text(func)))
            .map(|name| format!("; did you mean `{name}`?"));
        Failure::error(format!("the module defines no function `{name}`{}", advice.unwrap_or_default()))
    })
}

fn calls(module: &Module) -> Vec<String> {
    let (graph, mut lines) = (CallGraph::new(module), Vec::new());
    for func in module.functions().filter(|&func| module.intrinsic(func).is_none()) {
        let style = if module.is_defined(func) { "solid" } else { "dashed" };
        lines.push(format!("f{} [label=\"{}\", style={style}];", func.index(), escape_dot(&module.global_text(func))));
        let callees = graph.callees(func).filter(|&callee| module.intrinsic(callee).is_none());
        lines.extend(callees.map(|callee| format!("f{} -> f{};", func.index(), callee.index())));
        lines.extend(
            graph.calls_indirectly(func).then(|| format!("f{} -> \"(indirect)\" [style=dotted];", func.index())),
        );
    }
    lines
}

fn blocks(module: &Module, body: &Body) -> Vec<String> {
    let (mut speller, mut lines) = (module.speller(), Vec::new());
    speller.enter(body);
    for block in body.blocks() {
        let mut label = escape_dot(&speller.value(block)) + ":\\l";
        for inst in body.block_insts(block).filter(|&inst| !body[inst].op.is_debug()) {
            label += &format!("  {}\\l", escape_dot(&speller.inst(inst)));
        }
        lines.push(format!("b{} [label=\"{label}\", fontname=monospace];", block.index()));
        let is_conditional = body.terminator(block).is_some_and(|last| body[last].op == Op::CondBr);
        for (at, next) in body.successors(block).enumerate() {
            let label = if is_conditional { [" [label=true]", " [label=false]"][at] } else { "" };
            lines.push(format!("b{} -> b{}{label};", block.index(), next.index()));
        }
    }
    lines
}
