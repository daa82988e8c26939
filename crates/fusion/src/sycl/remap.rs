//! Copies of an input and its callees in which every question about the range gets the input's own answer.

use rustc_hash::FxHashMap;
use sinter_gpu::{Axis, Builtin, NdRange, Query, QuerySite, QuerySites, Record, Target};
use sinter_ir::{Body, Builder, CastOp, ConstKind, Func, Inst, Module, Op, Type, Value};

use super::getters::{Getters, call_getter};
use super::ranges::needs_ids;
use crate::error::FusionError;
use crate::merge::forget_register_promises;
use crate::reach::{reachable, reachable_bodies};
use sinter_opt::analysis::named_callee;

/// Calls to these report on the launch to a profiler; the fused kernel gets its own.
pub(super) fn is_instrumentation(module: &Module, func: Func) -> bool {
    module.global_name(func).starts_with(b"__itt_offload")
}

/// One input's range within the fused one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Mapping {
    pub(super) target: Target,
    pub(super) source: NdRange,
    pub(super) fused: NdRange,
}

impl Mapping {
    /// Whether the hardware's answer to `query` may not be the input's.
    fn replaces(&self, query: Query) -> bool {
        let (source, fused) = (&self.source, &self.fused);
        let regrouped = match source.local() {
            Some(local) => fused.local() != Some(local),
            None => self.target != Target::Spir,
        };
        match query {
            Query::GlobalSize | Query::GlobalOffset => true,
            Query::GlobalId => needs_ids(source, fused) || source.offset() != fused.offset(),
            Query::LocalId | Query::GroupId | Query::LocalLinearId => needs_ids(source, fused) || regrouped,
            Query::WorkDim => source.dims() != fused.dims(),
            Query::GlobalLinearId => false,
            _ => source.local().is_some() || self.replaces(Query::LocalId),
        }
    }

    /// A barrier or group operation needs all of a work-group to arrive, with the ids that it had.
    pub(super) fn check_groups(&self, module: &Module, kernel: Func, is_remapped: bool) -> Result<(), FusionError> {
        let is_cut = self.source.count() != self.fused.count() && self.source.local().is_none();
        if !(is_cut || is_remapped && self.replaces(Query::LocalId)) {
            return Ok(());
        }
        let binds = |&func: &Func| {
            matches!(Builtin::from_name(module.global_name(func)), Some(Builtin::Barrier | Builtin::Collective))
        };
        reachable(module, kernel).into_iter().find(binds).map_or(Ok(()), |builtin| {
            Err(FusionError::GroupsTorn {
                kernel: module.global_text(kernel).into(),
                builtin: module.global_text(builtin).into(),
            })
        })
    }

    pub(super) fn check_remappable(&self, module: &Module, kernel: Func) -> Result<(), FusionError> {
        for (func, body) in reachable_bodies(module, kernel) {
            let found = QuerySites::of(module, body);
            let has_no_remapper = |site: &&QuerySite| {
                let is_unsafe = site.query == Query::EnqueuedLocalSize
                    || (site.query == Query::WorkDim && self.target == Target::Spir);
                is_unsafe || (self.replaces(site.query) && !site.query.has_axis())
            };
            let sites = found.sites.iter().filter(has_no_remapper).map(|site| site.inst);
            let calls = body.insts().filter(|&inst| is_unmappable_call(module, body, inst));
            if let Some(inst) = calls.chain(found.unclear).chain(sites).next() {
                return Err(FusionError::Unmappable {
                    function: module.global_text(func).into(),
                    inst: module.speller().enter(body).inst(inst),
                });
            }
        }
        Ok(())
    }
}

fn is_unmappable_call(module: &Module, body: &Body, inst: Inst) -> bool {
    const REGISTERS: [&str; 8] = ["%tid", "%ntid", "%ctaid", "%nctaid", "%laneid", "%warpid", "%cluster", "mbcnt"];
    let Some(callee) = body.callee(inst) else { return false };
    if let Some(ConstKind::Asm(asm)) = module.const_kind(callee) {
        return REGISTERS.iter().any(|register| module.text(asm.text).contains(register));
    }
    match Builtin::called_by(module, body, inst) {
        Some(Builtin::SubGroupQuery | Builtin::Record(Record::ImplicitArgs)) => true,
        Some(Builtin::Record(Record::Offsets)) => !module.is_pointer(body[inst].ty) || body[inst].op.is_terminator(),
        Some(_) => false,
        // A builtin whose name is mangled in some other way cannot be answered for either.
        None => named_callee(module, body, inst).is_none_or(|callee| {
            let name = module.global_text(callee);
            !module.is_defined(callee) && name.contains("spirv") && name.contains("BuiltIn")
        }),
    }
}

pub(super) struct Remapper {
    pub(super) getters: Getters,
    copies: FxHashMap<(Func, Mapping), Func>,
    /// Every copy made, in order.
    pub(super) made: Vec<Func>,
}

impl Remapper {
    pub(super) fn new(getters: Getters) -> Self {
        Self { getters, copies: FxHashMap::default(), made: Vec::new() }
    }

    /// The version of `kernel` for this mapping, which has been [checked](Mapping::check_remappable).
    pub(super) fn remap(&mut self, module: &mut Module, kernel: Func, mapping: Mapping) -> Func {
        // Depth first, so that generated functions appear in the order in which the code needs them.
        let mut open = Vec::new();
        let remapped = self.copy(module, kernel, mapping, &mut open);
        while let Some((func, pending)) = open.last_mut() {
            let (func, next) = (*func, pending.pop());
            let Some(mut body) = module.take_body(func) else { unreachable!("only definitions are copied") };
            let mut callee = None;
            match next {
                Some(Pending::Query(site)) => self.answer(module, &mut body, site, mapping),
                Some(Pending::Offsets(call)) => {
                    let getter = self.getters.offsets(module, body[call].ty, &mapping.source, &mapping.fused);
                    let offsets = call_getter(&mut Builder::before(module, &mut body, call), getter, &[]);
                    body.replace(call, offsets);
                }
                Some(Pending::Call(call, original)) => callee = Some((call, original)),
                None => {
                    forget_register_promises(module, func, &mut body);
                    open.pop();
                }
            }
            if let Some((call, original)) = callee {
                let (copy, last) = (self.copy(module, original, mapping, &mut open), body.operands(call).len() - 1);
                body.set_operand(
                    call,
                    last,
                    module.const_pointer_cast(copy.into(), module.type_of(&body, body.operand(call, last))),
                );
            }
            module.set_body(func, body);
        }
        remapped
    }

    fn copy(
        &mut self,
        module: &mut Module,
        func: Func,
        mapping: Mapping,
        open: &mut Vec<(Func, Vec<Pending>)>,
    ) -> Func {
        if let Some(&copy) = self.copies.get(&(func, mapping)) {
            return copy;
        }
        let pending = module.body(func).map(|body| Pending::all_in(module, body, mapping)).unwrap_or_default();
        let copy =
            if pending.is_empty() { func } else { module.clone_function(func, Vec::from(module.global_name(func))) };
        if copy != func {
            self.made.push(copy);
            open.push((copy, pending));
        }
        self.copies.insert((func, mapping), copy);
        copy
    }

    fn answer(&mut self, module: &mut Module, body: &mut Body, site: QuerySite, mapping: Mapping) {
        let (ty, Mapping { source, fused, .. }) = (body[site.inst].ty, mapping);
        let mut on_axis = |module: &mut Module, body: &mut Body, axis: Value| {
            let fixed = module.as_u64(axis).filter(|&axis| axis < 3 && mapping.target != Target::Spir);
            let getter = self.getters.remapper(module, site.query, fixed.map(|axis| axis as usize), &source, &fused);
            let mut build = Builder::before(module, body, site.inst);
            let axis = fixed.is_none().then(|| build.resize(CastOp::ZExt, axis, Type::I32));
            let answer = call_getter(&mut build, getter, axis.as_slice());
            build.resize(CastOp::ZExt, answer, module.scalar_type(ty))
        };
        let constant = |module: &Module, number: u64| Value::from(module.const_int(Type::I32, number as i64));
        let answer = match site.axis {
            Axis::Fixed(axis @ 3..) => {
                module.const_int(ty, site.query.answer(axis, &source, [1; 3], [0; 3]) as i64).into()
            }
            Axis::Fixed(axis) => on_axis(module, body, constant(module, axis)),
            Axis::Chosen(axis) => on_axis(module, body, axis),
            Axis::Lanes(first) => (0..module.member_count(ty).unwrap_or(0).min(3 - first)).fold(
                module.const_zero(ty).into(),
                |whole: Value, lane| {
                    let answer = on_axis(module, body, constant(module, first + lane));
                    Builder::before(module, body, site.inst).insert_element(whole, answer, constant(module, lane))
                },
            ),
        };
        body.replace_uses(site.inst, answer);
        if !matches!(body[site.inst].op, Op::Load(_)) {
            body.erase(site.inst);
        }
    }
}

/// An instruction of a copy that has yet to be changed.
enum Pending {
    Query(QuerySite),
    Offsets(Inst),
    Call(Inst, Func),
}

impl Pending {
    /// The calls in program order and then the loads, last first.
    fn all_in(module: &Module, body: &Body, mapping: Mapping) -> Vec<Self> {
        let sites = QuerySites::of(module, body)
            .sites
            .into_iter()
            .filter(|site| mapping.replaces(site.query) && site.record != Some(Record::Offsets));
        let (loads, calls): (Vec<_>, Vec<_>) = sites.partition(|site| site.record.is_some());
        let calls: FxHashMap<Inst, QuerySite> = calls.into_iter().map(|site| (site.inst, site)).collect();
        let change = |inst: Inst| match (calls.get(&inst), Builtin::called_by(module, body, inst)) {
            (Some(&site), _) => Some(Self::Query(site)),
            (_, Some(Builtin::Record(Record::Offsets))) => Some(Self::Offsets(inst)),
            _ => named_callee(module, body, inst)
                .filter(|&callee| module.is_defined(callee) && !is_instrumentation(module, callee))
                .map(|callee| Self::Call(inst, callee)),
        };
        let mut pending: Vec<Self> =
            body.insts().filter_map(change).chain(loads.into_iter().map(Self::Query)).collect();
        pending.reverse();
        pending
    }
}
