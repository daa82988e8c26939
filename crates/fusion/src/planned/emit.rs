//! Writing the kernel for a run of launches.

use rustc_hash::FxHashMap;
use sinter_gpu::plan::{Arg, Launch};
use sinter_gpu::{Axis, Builtins, Fences, NdRange, Plan, Target};
use sinter_ir::{AttrKind, Body, Builder, Func, GlobalData, Handle, Linkage, Module, Param, Remap, SignatureChange};

use super::footprint::value_bytes;
use super::grouping::Run;
use super::ids::OwnIds;
use super::layout::{Arrangement, Placement};
use super::report::Fact;
use super::stage::Stage;
use super::storage::local_name;
use crate::bake::Baker;
use crate::merge::{ArgMetadata, Guard, Merge, OPENCL_ARG_KEYS, ParamRef, Step, param_metadata_kinds, set_sizes};

/// A run of launches with all that is needed to write its kernel.
pub(super) struct Emitter<'a> {
    pub(super) target: Target,
    pub(super) builtins: Builtins,
    pub(super) plan: &'a Plan,
    /// One for each launch of the run.
    pub(super) stages: &'a [&'a Stage],
    pub(super) run: &'a Run,
    /// What the proofs have relied on.
    pub(super) facts: &'a [Fact],
}

pub(super) struct Emitted {
    pub(super) func: Func,
    pub(super) range: NdRange,
    /// The launch and the argument that each parameter gets.
    pub(super) arguments: Vec<(usize, usize)>,
    /// Likewise, those that are baked in.
    pub(super) baked: Vec<(usize, usize)>,
}

impl Emitter<'_> {
    fn launches(&self) -> &[Launch] {
        &self.plan.launches[self.run.launches.clone()]
    }

    fn arg(&self, at: ParamRef) -> &Arg {
        &self.launches()[at.input].args[at.param]
    }

    /// The parameters of all launches that get the buffer at this position in the plan.
    fn receivers(&self, buffer: usize) -> impl Iterator<Item = ParamRef> {
        let all = self
            .launches()
            .iter()
            .enumerate()
            .flat_map(|(input, launch)| (0..launch.args.len()).map(move |param| ParamRef { input, param }));
        all.filter(
            move |&at| matches!(self.arg(at), Arg::Buffer(to) if self.plan.buffers.position(&to.buffer) == Some(buffer)),
        )
    }

    /// The kernel holds only for these values anyway, so equal ones can be one parameter, and tests of them one test.
    fn equal_scalars(&self) -> Vec<(ParamRef, ParamRef)> {
        let mut first_with = FxHashMap::default();
        let relied_on = self.facts.iter().filter_map(|fact| match *fact {
            Fact::Argument(launch, param, Arg::Scalar { value, constant: false })
                if self.run.launches.contains(&launch) =>
            {
                Some((value, ParamRef { input: launch - self.run.launches.start, param }))
            }
            _ => None,
        });
        relied_on.map(|(value, at)| (*first_with.entry(value).or_insert(at), at)).collect()
    }

    pub(super) fn emit(&self, module: &mut Module) -> Emitted {
        let kernels: Vec<Func> = self.stages.iter().map(|stage| stage.kernel).collect();
        let same_buffer = |buffer| self.receivers(buffer).zip(self.receivers(buffer).skip(1));
        let identities: Vec<_> =
            (0..self.plan.buffers.len()).flat_map(same_buffer).chain(self.equal_scalars()).collect();
        let merge = Merge::new(module, kernels.clone(), &identities).expect("the kernels of a run have been checked");

        let mut names = merge.params.names(module, &kernels);
        for (name, param) in names.iter_mut().zip(&merge.params.fused) {
            if let Arg::Buffer(buffer) = self.arg(param.members[0]) {
                *name = module.name(buffer.buffer.replace('\0', ""));
            }
        }
        let has_arg_metadata = |&kernel: &Func| !param_metadata_kinds(module, kernel).is_empty();
        let keys =
            if self.target == Target::Spir || kernels.iter().any(has_arg_metadata) { OPENCL_ARG_KEYS } else { &[] };
        let func =
            merge.declare(module, self.free_name(module).as_bytes(), &names, ArgMetadata { keys, fills_gaps: true });
        if !self.target.is_kernel(module, func) {
            self.target.annotate_kernel(module, func);
        }

        let steps: Vec<Step<'_>> = (0..kernels.len()).map(|input| self.step(module, func, input)).collect();
        let kept = merge.define(module, func, &names, &steps, |build| self.builtins.barrier(build, Fences::ALL));
        steps
            .iter()
            .filter(|step| kept.iter().all(|kept| kept.0 != step.callee))
            .for_each(|step| module.remove_global(step.callee));

        let (promoted, baked) = module
            .edit_body(func, |module, body| self.fill_in(module, func, body, &merge))
            .expect("it was just defined");
        let source = |position: usize| {
            merge.params.fused[position].members.first().map(|at| (self.run.launches.start + at.input, at.param))
        };
        let kept: Vec<usize> =
            (0..names.len()).filter(|position| !promoted.contains(position) && !baked.contains(position)).collect();
        self.settle_params(module, func, &merge, &kept);
        let range = self.range(module, func);
        Emitted {
            func,
            range,
            arguments: kept.into_iter().filter_map(source).collect(),
            baked: baked.into_iter().filter_map(source).collect(),
        }
    }

    fn free_name(&self, module: &Module) -> String {
        let names: Vec<&str> = self.launches().iter().map(|launch| &*launch.kernel).collect();
        let whole = names.join("_");
        let wanted =
            if whole.len() <= 48 { whole } else { format!("{:.20}_to_{:.20}", names[0], names[names.len() - 1]) };
        let wanted = format!("fused_{}", wanted.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        [wanted.clone()].into_iter().chain(numbered).find(|name| module.find_global(name).is_none()).unwrap_or_default()
    }

    /// A copy of one launch's code that works anywhere in the fused range, on storage of its own.
    fn step(&self, module: &mut Module, fused: Func, input: usize) -> Step<'static> {
        let (stage, launch) = (self.stages[input], self.run.launches.start + input);
        let ids = OwnIds { builtins: self.builtins, placement: self.run.layout[input] };
        let callee = module.clone_function(stage.flat, Vec::from(module.global_name(stage.kernel)));
        module.edit_body(callee, |module, body| {
            for promoted in &self.run.promoted {
                let params: Vec<Param> = self
                    .receivers(promoted.buffer)
                    .filter(|at| at.input == input)
                    .map(|at| Param::from_index(at.param))
                    .collect();
                if !params.is_empty() {
                    promoted.redirect(module, body, launch, &params);
                }
            }
            let queries = body.insts().filter_map(|inst| stage.known.queries.get(&inst).copied());
            for mut site in queries.collect::<Vec<_>>() {
                // The axis may be the answer to a query that has just been replaced.
                if let Axis::Chosen(axis) = &mut site.axis {
                    *axis = body.operand(site.inst, 0);
                }
                let answer = ids.answer_site(&mut Builder::before(module, body, site.inst), site);
                body.replace(site.inst, answer);
            }
            own_local_variables(module, fused, stage, body);
        });
        let by_group = stage.binds_groups;
        let guard = ids.needs_guard().then(|| -> Guard<'static> { Box::new(move |build| ids.guard(build, by_group)) });
        Step { callee, guard, barrier_before: self.run.barriers.iter().any(|barrier| barrier.later == launch) }
    }

    /// Puts storage and constants in place of parameters, and returns the positions of each kind.
    fn fill_in(&self, module: &mut Module, func: Func, body: &mut Body, merge: &Merge) -> (Vec<usize>, Vec<usize>) {
        let mut baker = Baker::new(module, func, body, true);
        let is_baked = |&position: &usize| match self.arg(merge.params.fused[position].members[0]) {
            arg @ (Arg::Scalar { constant: true, .. } | Arg::Bytes { constant: true, .. }) => {
                value_bytes(arg).is_some_and(|bytes| baker.bake(position, bytes))
            }
            _ => false,
        };
        let baked = (0..merge.params.fused.len()).filter(is_baked).collect();
        let mut replaced = Vec::new();
        for promoted in &self.run.promoted {
            let params: Vec<Param> = self
                .receivers(promoted.buffer)
                .map(|at| Param::from_index(merge.params.positions[at.input][at.param]))
                .collect();
            let name = self.plan.buffers.name(promoted.buffer).unwrap_or_default().replace('\0', "");
            promoted.allocate(module, func, body, &name, &params);
            replaced.extend(params.iter().map(|param| param.index()));
        }
        (replaced, baked)
    }

    /// Keeps only the parameters at `kept`. Buffers never overlap, so one that a single parameter reaches is `noalias`,
    /// unless work-items exchange data through it: optimisers take that attribute to hold across barriers.
    fn settle_params(&self, module: &mut Module, func: Func, merge: &Merge, kept: &[usize]) {
        let synchronises = |stage: &&Stage| {
            stage.binds_groups || stage.is_pinned || stage.synchronises || !stage.elsewhere.list.is_empty()
        };
        let works_alone = self.run.barriers.is_empty() && !self.stages.iter().any(synchronises);
        let mut change = SignatureChange::new(module, func);
        for (param, fused) in change.params.iter_mut().zip(&merge.params.fused) {
            let escapes = fused.members.iter().any(|at| self.stages[at.input].buffers[at.param].escapes);
            if works_alone && !fused.has_twin && !escapes && matches!(self.arg(fused.members[0]), Arg::Buffer(_)) {
                param.attrs = module.add_attrs(param.attrs, [AttrKind::NoAlias.into()]);
            }
        }
        change.params.retain(|param| param.replaces.is_some_and(|position| kept.contains(&position)));
        change.param_metadata = param_metadata_kinds(module, func);
        module.change_signatures(&[change], |_, _| unreachable!("no parameter is new"));
    }

    /// The local size is left to the driver if the plan left it so and nothing has come to depend on it.
    fn range(&self, module: &mut Module, func: Func) -> NdRange {
        let (fused, dims) = (self.run.layout[0].fused, self.run.layout[0].fused.dims());
        if self.stages.iter().any(|stage| self.target.required_local_size(module, stage.kernel).is_some()) {
            set_sizes(module, func, "reqd_work_group_size", self.run.layout[0].fused_local());
        }
        let is_indifferent = |stage: &&Stage| {
            !stage.binds_groups
                && !stage.is_pinned
                && stage.known.queries.values().all(|site| !site.query.concerns_groups())
        };
        let is_open =
            |placement: &Placement| placement.range.local().is_none() && placement.arrangement != Arrangement::Groups;
        let is_free = self.builtins.has_global_id()
            && self.run.barriers.is_empty()
            && self.stages.iter().all(is_indifferent)
            && self.run.layout.iter().all(is_open);
        NdRange::new(&fused.global()[..dims], None, Some(&fused.offset()[..dims]))
            .ok()
            .filter(|_| is_free)
            .unwrap_or(fused)
    }
}

/// Each launch gets its own copy of a variable, since it may still be reading when the next starts to write.
fn own_local_variables(module: &mut Module, fused: Func, stage: &Stage, body: &mut Body) {
    let mut map = Remap::default();
    for &old in &stage.local_variables {
        let own = module.global_name(old).rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        let mut data = GlobalData::new(
            Some(local_name(module, fused, own)),
            module[old].value_type(),
            Target::LOCAL_SPACE,
            module[old].kind.clone(),
        );
        (data.symbol.linkage, data.symbol.align) = (Linkage::Internal, module[old].symbol.align);
        map.map_global(old, module.add_global(data));
    }
    let mut mapper = map.within(module);
    body.map_all_operands(|operand| if operand.as_const().is_some() { mapper.value(operand) } else { operand });
}
