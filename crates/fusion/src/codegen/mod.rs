//! Writing the kernels of a schedule that has been proved. Nothing before this step changes what the module does.

mod accesses;
mod body;
mod header;
mod loops;
mod lower;
mod member;
mod numbers;
mod optimise;
mod rounding;
mod signature;
mod spelling;
mod tidy;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use sinter_affine::{Interval, Solver};
use sinter_gpu::{Builtins, NdRange, Target};
use sinter_ir::{Func, Handle, Module, Param, SignatureChange};

use self::body::Emitter;
use self::signature::{Argument, Signature};
use crate::analysis::Analysis;
use crate::bake::Baker;
use crate::cost::Vectorisation;
use crate::ids::{ArgId, ArgPart, ArgSource, BufferId, InputId, InputSet, KernelId, LaunchId, SummaryId};
use crate::legality::{Proof, Recipes};
use crate::merge::param_metadata_kinds;
use crate::schedule::{Folding, FusedLaunch, Phase, Schedule, Scope};
use crate::space::Grid;

/// One launch of the new plan.
pub(crate) struct Emitted {
    pub(crate) kernel: String,
    pub(crate) range: NdRange,
    pub(crate) dynamic_local: u64,
    pub(crate) arguments: Vec<ArgSource>,
    pub(crate) baked: Vec<ArgSource>,
    pub(crate) pinned: Vec<ArgSource>,
}

/// All that a fused kernel's code depends on, with launches and buffers numbered by first use.
/// The layers of a network repeat, and get one kernel between them.
#[derive(PartialEq, Eq, Hash)]
struct Shape {
    grid: Grid,
    callees: Vec<CalleeShape>,
    phases: Vec<Phase>,
    storage: Vec<(usize, Interval, Scope, Folding)>,
}

#[derive(PartialEq, Eq, Hash)]
struct CalleeShape {
    summary: SummaryId,
    arguments: Vec<Argument>,
    /// The buffer and offset of each input that has them.
    locations: Vec<(usize, u64)>,
    baked: InputSet,
    dynamic_local: u64,
}

impl Shape {
    fn of(analysis: &Analysis<'_>, fused: &FusedLaunch, signature: &Signature) -> Self {
        let mut buffers = indexmap::IndexSet::<BufferId>::new();
        let mut callees = Vec::new();
        for callee in &signature.callees {
            let locations =
                (0..callee.arguments.len()).filter_map(|input| analysis.location(callee.launch, InputId::new(input)));
            callees.push(CalleeShape {
                summary: analysis.summary_id(callee.launch),
                arguments: callee.arguments.clone(),
                locations: locations
                    .map(|location| (buffers.insert_full(location.buffer).0, location.offset))
                    .collect(),
                baked: callee.baked,
                dynamic_local: analysis.launch(callee.launch).dynamic_local,
            });
        }
        let mut phases = fused.phases.clone();
        for member in phases.iter_mut().flat_map(|phase| &mut phase.members) {
            member.launch = LaunchId::new(signature.rank(member.launch));
        }
        let storage = fused.storage.iter().map(|storage| {
            (buffers.insert_full(storage.buffer).0, storage.bytes, storage.scope, storage.folding.clone())
        });
        Self { grid: fused.grid, callees, phases, storage: storage.collect() }
    }
}

/// A fused kernel in the module.
struct Written {
    func: Func,
    range: NdRange,
    /// Whether the device gains if neighbouring scalars are moved as vectors.
    joins_accesses: bool,
    /// The position in its signature from which on the parameters are for lengths, and the values of those.
    first_length: usize,
    lengths: Vec<i64>,
    /// The positions of the parameters that it has kept.
    parameters: Vec<usize>,
}

/// What a launch of the new plan runs.
enum Use {
    /// The kernel at this position among those that were written, with these arguments.
    Fused(usize, Signature),
    Original(LaunchId),
}

struct Generator<'a> {
    analysis: &'a Analysis<'a>,
    solver: Solver,
    /// The flattened kernels that have been put back into the module.
    flat: IndexMap<KernelId, Func>,
    kernels: IndexMap<Shape, Written>,
    /// How many kernels have wanted each name.
    names: FxHashMap<String, usize>,
}

/// Adds the fused kernels to `module`, and removes those that no launch needs any more.
pub(crate) fn generate(
    module: &mut Module,
    analysis: &Analysis<'_>,
    schedule: &Schedule,
    proof: &Proof,
) -> Vec<Emitted> {
    let solver = Solver::new(analysis.options.solver_budget);
    let mut generator =
        Generator { analysis, solver, flat: IndexMap::new(), kernels: IndexMap::new(), names: FxHashMap::default() };
    let mut uses = Vec::new();
    for (fused, own_proof) in schedule.launches.iter().zip(&proof.launches) {
        let is_as_it_was =
            |&launch: &LaunchId| analysis.options.general || proof.assumed[launch.index()] == InputSet::default();
        uses.push(match fused.as_alone() {
            Some(launch) if is_as_it_was(&launch) => Use::Original(launch),
            // The order of the launches rests on some of its arguments.
            Some(launch) => generator.kernel(module, &FusedLaunch::alone(analysis, launch), proof, &own_proof.recipes),
            None => generator.kernel(module, fused, proof, &own_proof.recipes),
        });
    }
    generator.flat.values().for_each(|&flat| module.remove_global(flat));
    let mut kernels: Vec<Written> = generator.kernels.into_values().collect();
    finish(module, analysis, &mut kernels);

    let mut kept: Vec<Func> = kernels.iter().map(|kernel| kernel.func).collect();
    let mut emitted = Vec::new();
    for (found, fused) in uses.into_iter().zip(&schedule.launches) {
        let mut launch = match found {
            Use::Fused(index, signature) => kernels[index].launch(module, analysis, &signature),
            Use::Original(launch) => {
                kept.push(analysis.kernel(launch).func);
                Emitted::unchanged(analysis, launch)
            }
        };
        launch.pinned =
            assumed_values(analysis, fused, proof).filter(|source| !launch.baked.contains(source)).collect();
        emitted.push(launch);
    }
    let replaced: Vec<Func> =
        analysis.kernels.iter().map(|kernel| kernel.func).filter(|_| !analysis.options.keep_inputs).collect();
    tidy::remove_unused(module, analysis.target, &replaced, &kept, analysis.global_bound);
    emitted
}

/// The arguments of `fused`'s launches whose values a proof has looked at.
fn assumed_values<'a>(
    analysis: &'a Analysis<'_>,
    fused: &'a FusedLaunch,
    proof: &'a Proof,
) -> impl Iterator<Item = ArgSource> + 'a {
    fused.launches().flat_map(move |launch| {
        let values = analysis.kernel(launch).inputs().filter(move |(_, input)| {
            input.is_value() && signature::value_bytes(analysis.arg(launch, input)).is_some()
        });
        values
            .filter(move |(id, _)| proof.assumed[launch.index()].contains(InputSet::of(*id)))
            .map(move |(id, _)| analysis.source(launch, id))
    })
}

/// Optimises the fused kernels, and takes away the parameters that they do not use.
fn finish(module: &mut Module, analysis: &Analysis<'_>, kernels: &mut [Written]) {
    let funcs: Vec<Func> = kernels.iter().map(|kernel| kernel.func).collect();
    let with_vectors: Vec<Func> =
        kernels.iter().filter(|kernel| kernel.joins_accesses).map(|kernel| kernel.func).collect();
    optimise::run(module, &funcs, &with_vectors);
    let mut changes = Vec::new();
    for kernel in kernels {
        if analysis.target == Target::Nvptx {
            rounding::round_for_ptx(module, kernel.func);
        }
        kernel.lengths = numbers::pass_as_arguments(module, kernel.func, kernel.first_length);
        let (body, mut change) =
            (module.body(kernel.func).expect("it was defined"), SignatureChange::new(module, kernel.func));
        change.params.retain(|param| param.replaces.is_some_and(|position| body.is_used(Param::from_index(position))));
        change.param_metadata = param_metadata_kinds(module, kernel.func);
        kernel.parameters = change.params.iter().filter_map(|param| param.replaces).collect();
        changes.push(change);
    }
    module.change_signatures(&changes, |_, _| unreachable!("no parameter is new"));
}

impl Written {
    fn launch(&self, module: &Module, analysis: &Analysis<'_>, signature: &Signature) -> Emitted {
        let source = |&position: &usize| match position.checked_sub(self.first_length) {
            Some(length) => ArgSource {
                launch: signature.callees[0].launch,
                arg: ArgId::new(0),
                part: ArgPart::Length(self.lengths[length]),
            },
            None => signature.source(analysis, position),
        };
        Emitted {
            kernel: module.global_text(self.func).into_owned(),
            range: self.range,
            dynamic_local: body::dynamic_local(analysis, signature.callees.iter().map(|callee| callee.launch)),
            arguments: self.parameters.iter().map(source).collect(),
            baked: signature.baked().map(|(position, _)| signature.source(analysis, position)).collect(),
            pinned: Vec::new(),
        }
    }
}

impl Emitted {
    fn unchanged(analysis: &Analysis<'_>, id: LaunchId) -> Self {
        let launch = analysis.launch(id);
        let arguments =
            (0..launch.args.len()).map(|arg| ArgSource { launch: id, arg: ArgId::new(arg), part: ArgPart::Whole });
        Self {
            kernel: launch.kernel.clone(),
            range: launch.range,
            dynamic_local: launch.dynamic_local,
            arguments: arguments.collect(),
            baked: Vec::new(),
            pinned: Vec::new(),
        }
    }
}

impl Generator<'_> {
    fn kernel(&mut self, module: &mut Module, fused: &FusedLaunch, proof: &Proof, recipes: &Recipes) -> Use {
        let analysis = self.analysis;
        let signature = Signature::new(analysis, fused, proof, recipes);
        let shape = Shape::of(analysis, fused, &signature);
        if let Some(index) = self.kernels.get_index_of(&shape) {
            return Use::Fused(index, signature);
        }
        let flat: Vec<Func> =
            signature.callees.iter().map(|callee| self.flat_function(module, callee.launch)).collect();
        let used = module.reachable_globals(flat.iter().map(|&func| func.into()));
        let builtins = Builtins::used_by(analysis.target, used.into_iter().map(|global| module.global_name(global)));
        let (range, name) = (header::range(analysis, fused, builtins), self.free_name(module, &signature));
        let (func, names) = header::declare(module, analysis, fused, &signature, &name, &range);
        let is_loose = |callee: &signature::Callee| analysis.kernel(callee.launch).properties.has_loose_floats;
        let seals = rounding::is_for_libnvvm(module, analysis.target) || signature.callees.iter().any(is_loose);
        let solver = &self.solver;
        Emitter {
            analysis,
            solver,
            fused,
            recipes,
            signature: &signature,
            flat: &flat,
            func,
            builtins,
            range,
            seals,
            storage: Vec::new(),
            loc: None,
        }
        .emit(module, &names);
        module.edit_body(func, |module, body| {
            let mut baker = Baker::new(module, func, body, true);
            signature
                .baked()
                .for_each(|(position, bytes)| assert!(baker.bake(position, bytes), "plain data can be baked in"));
        });
        tidy::drop_hints(module, analysis.target, func);
        let vectorisation = (analysis.device.gather_ns > 0.0).then(|| Vectorisation::of(analysis, fused));
        if vectorisation == Some(Vectorisation::OnlyOwnVectors) && analysis.target == Target::Spir {
            header::hint_at_vectors(module, func);
        }
        let written = Written {
            func,
            range,
            joins_accesses: vectorisation.is_some_and(|way| way != Vectorisation::AcrossItems),
            first_length: signature.parameters.len(),
            lengths: Vec::new(),
            parameters: Vec::new(),
        };
        Use::Fused(self.kernels.insert_full(shape, written).0, signature)
    }

    fn flat_function(&mut self, module: &mut Module, launch: LaunchId) -> Func {
        let kernel = self.analysis.kernel(launch);
        *self.flat.entry(self.analysis.summary(launch).kernel).or_insert_with(|| {
            let global = module.add_global(kernel.header.clone());
            let func = module.as_func(global).expect("a kernel is a function");
            module.set_body(func, kernel.body.clone());
            func
        })
    }

    fn free_name(&mut self, module: &Module, signature: &Signature) -> String {
        let names: Vec<&str> =
            signature.callees.iter().map(|callee| &*self.analysis.launch(callee.launch).kernel).collect();
        let whole = names.join("_");
        let wanted =
            if whole.len() <= 48 { whole } else { format!("{:.20}_to_{:.20}", names[0], names[names.len() - 1]) };
        let wanted = format!("fused_{}", wanted.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        let count = self.names.entry(wanted.clone()).or_default();
        loop {
            *count += 1;
            let name = if *count == 1 { wanted.clone() } else { format!("{wanted}_{count}") };
            if module.find_global(&name).is_none() {
                return name;
            }
        }
    }
}
