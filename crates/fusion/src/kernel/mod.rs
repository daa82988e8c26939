//! What a kernel does under any launch. This is worked out once, from a flattened copy of it.

mod effects;
mod flatten;
mod flow;
mod inputs;
mod origins;
mod properties;
mod strides;
mod work;

use rustc_hash::FxHashMap;
use sinter_gpu::{QuerySite, QuerySites, Target};
use sinter_ir::{Body, Func, GlobalData, Inst, Module, SideTable};

pub(crate) use self::effects::{Effects, Event, Extent, Form, Site};
pub(crate) use self::flatten::run_passes;
pub(crate) use self::flow::Flow;
pub(crate) use self::inputs::{Input, Passing, PointerLayout};
pub(crate) use self::origins::{Origin, Origins};
pub(crate) use self::properties::{Contraction, Properties, Property};
pub(crate) use self::strides::Strides;
use crate::ids::InputId;

pub(crate) struct Kernel {
    /// The function that the plan launches.
    pub(crate) func: Func,
    pub(crate) name: String,
    /// The flattened copy, which is kept out of the module. It only ever reads its by-value parameters.
    pub(crate) header: GlobalData,
    pub(crate) body: Body,
    pub(crate) inputs: Vec<Input>,
    pub(crate) flow: Flow,
    pub(crate) queries: FxHashMap<Inst, QuerySite>,
    pub(crate) origins: Origins,
    pub(crate) effects: Effects,
    pub(crate) properties: Properties,
    /// A rough count of the machine operations in each block.
    pub(crate) operations: SideTable<sinter_ir::Block, u64>,
    pub(crate) has_slow_scalars: bool,
    pub(crate) strides: Strides,
    pub(crate) instructions: u64,
    /// The bytes of its variables in local memory.
    pub(crate) local_bytes: u64,
}

impl Kernel {
    /// Analyses `func` for launches whose by-value arguments hold pointers where `pointers` says.
    pub(crate) fn new(module: &mut Module, target: Target, func: Func, pointers: &PointerLayout) -> Self {
        let flat = flatten::flatten(module, func);
        let inputs = inputs::separate(module, target, flat, pointers);
        flatten::simplify_index_arithmetic(module, flat);
        let header = module[flat].clone();
        let body = module.remove_body(flat).expect("a flattened kernel has a body");
        module.remove_global(flat);

        let (flow, queries) = (Flow::new(&body), QuerySites::of(module, &body));
        let origins = Origins::new(module, target, &body, &flow);
        let effects = Effects::new(module, target, &body, &flow, &origins, &queries);
        let sizes =
            effects.local_variables.iter().filter_map(|&variable| module.alloc_size(module[variable].value_type()));
        Self {
            func,
            local_bytes: sizes.fold(0, u64::saturating_add),
            name: module.global_text(func).into_owned(),
            header,
            effects,
            properties: Properties::of(module, target, func, &body),
            operations: work::operations(module, &body),
            has_slow_scalars: work::has_slow_scalars(module, &body),
            strides: Strides::new(module, &body, &flow, &inputs, &queries),
            instructions: body.insts().count() as u64,
            queries: queries.sites.into_iter().map(|site| (site.inst, site)).collect(),
            inputs,
            flow,
            origins,
            body,
        }
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = (InputId, &Input)> {
        self.inputs.iter().enumerate().map(|(index, input)| (InputId::new(index), input))
    }

    /// Whether it might tell one size of work-group from another.
    pub(crate) fn sees_groups(&self) -> bool {
        let only_traps = self.effects.events.iter().all(|event| event.1 == Event::Trap);
        !only_traps
            || !self.effects.local_variables.is_empty()
            || self.queries.values().any(|site| site.query.concerns_groups())
    }
}
