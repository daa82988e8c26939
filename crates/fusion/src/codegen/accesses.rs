//! Sending each access of an inlined launch to where its bytes now are.

use sinter_affine::{AffineExpr, IntegerSet, Var, gcd};
use sinter_gpu::VectorLayout;
use sinter_ir::{Align, Body, Builder, Flags, HandleSet, Inst, Module, Op, Position, Type, Value};

use super::body::{Emitter, STORAGE_ALIGN};
use super::lower::{Values, is_computable};
use super::member::{Copy, Instance};
use super::signature::{Diversion, diversion};
use super::{rounding, spelling};
use crate::analysis::{Object, Region};
use crate::kernel::{Form, Site};
use crate::legality::Case;
use crate::space::Role;
use crate::summary::{Access, Place, magnitude};

/// An address with more atoms than this is left as the kernel computes it.
const HEAVIEST_ADDRESS: usize = 24;

impl Emitter<'_> {
    pub(super) fn rewrite_accesses(&self, module: &mut Module, body: &mut Body, copy: &mut Copy<'_>) {
        let (launch, summary) = (copy.instance.launch, copy.summary);
        let others: Vec<&Region> = self
            .fused
            .launches()
            .filter(|&other| other != launch)
            .flat_map(|other| self.analysis.regions(other))
            .collect();
        let is_read_later = |object: Object| {
            others.iter().any(|other| other.launch > launch && other.kind.reads() && other.object.may_be(object))
        };
        if self.seals {
            let passed_on = summary
                .accesses
                .iter()
                .filter(|access| access.kind.writes() && is_read_later(self.analysis.resolve(launch, access).0));
            let sites: Vec<&Site> = passed_on.map(|access| &copy.kernel.effects[access.sites[0]]).collect();
            rounding::fence_stores(module, body, copy, &sites);
        }
        let mut replaced = HandleSet::<Inst>::default();
        for access in &summary.accesses {
            let site = &copy.kernel.effects[access.sites[0]];
            let inst = copy.inst(site.inst);
            if replaced.contains(site.inst) || !body.contains(inst) {
                continue;
            }
            let (object, offset) = self.analysis.resolve(launch, access);
            let is_shared =
                others.iter().any(|other| other.object.may_be(object) && (other.kind.writes() || access.kind.writes()));
            let target = match diversion(self.analysis, self.fused, self.recipes, launch, access) {
                Some(Diversion::Storage(index)) => {
                    let context = copy.within(&access.domain);
                    let address = self.simplified(&(copy.moved(&access.address) + offset), &context);
                    let slot =
                        self.simplified(&self.fused.storage[index].folding.place(&address, access.size).0, &context);
                    let align = Align::covering(gcd(gcd(slot.stride(), slot.offset()), STORAGE_ALIGN.into()) as u64);
                    Some((self.pointer(module, body, copy, site, self.storage[index], &slot), Some(align)))
                }
                Some(Diversion::Recomputed) if access.kind.writes() => match copy.instance.only_store {
                    Some((kept, pointer)) if kept == access.sites[0] => Some((pointer, Some(Align::ONE))),
                    _ => {
                        body.erase(inst);
                        continue;
                    }
                },
                Some(Diversion::Recomputed) => Some(self.recompute(module, body, copy, access)),
                None => self.simpler_pointer(module, body, copy, access, is_shared).map(|pointer| (pointer, None)),
            };
            // A hint that the memory does not change, or assembly that a compiler may move, held for one launch only.
            let is_hinted = is_shared && matches!(site.form, Form::Assembly | Form::CachedLoad);
            if target.is_some() || is_hinted {
                let new = spelling::redirect(module, body, inst, site, target);
                if new != Some(inst) {
                    replaced.insert(site.inst);
                    // The value may be one that a later address is computed from.
                    copy.of[site.inst] = new;
                }
            }
        }
    }

    fn simplified(&self, address: &AffineExpr, context: &IntegerSet) -> AffineExpr {
        address.gist(context, self.solver).linearised(context, self.solver)
    }

    /// The address of a plain access written anew, if all that it rests on is constant here.
    fn simpler_pointer(
        &self,
        module: &Module,
        body: &mut Body,
        copy: &Copy<'_>,
        access: &Access,
        is_shared: bool,
    ) -> Option<Value> {
        let Place::Input(input) = access.place else { return None };
        let is_plain = match access.form {
            Form::Plain | Form::Vector(VectorLayout::Packed) => true,
            Form::Assembly | Form::CachedLoad => is_shared,
            _ => false,
        };
        // The kernel's own arithmetic is the same at any length, but would divide to find its iteration.
        let is_own_better = self.analysis.options.general && copy.instance.item.counters.is_empty();
        if !is_plain
            || is_own_better
            || !access.is_expressible
            || !self.signature.callee(copy.instance.launch).baked.contains(access.inputs)
            || access.address.mentions(&mut Role::Data.test())
        {
            return None;
        }
        let address = self.simplified(&copy.moved(&access.address), &copy.within(&access.domain));
        let site = &copy.kernel.effects[access.sites[0]];
        (address.weight() <= HEAVIEST_ADDRESS && is_computable(magnitude(&address)))
            .then(|| self.pointer(module, body, copy, site, copy.arguments[input.index()], &address))
    }

    /// The values of an instance, with those of the loaded data that `mentions` finds.
    fn with_data(
        &self,
        build: &mut Builder<'_>,
        copy: &Copy<'_>,
        mentions: impl FnOnce(&mut dyn FnMut(Var) -> bool) -> bool,
    ) -> Option<Values> {
        let mut values: Option<Values> = None;
        mentions(&mut |var| {
            let value = Some(var)
                .filter(|&var| Role::of(var) == Role::Data)
                .and_then(|var| copy.summary.data[Role::index(var)]);
            if let Some(value) = value {
                let value = match (value.as_inst(), value.as_param()) {
                    (Some(inst), _) => copy.inst(inst).into(),
                    (_, Some(param)) => copy.arguments[sinter_ir::Handle::index(param)],
                    _ => value,
                };
                // The kernel may have used it only on the side of a choice where it is defined.
                let frozen = build.inst(Op::Freeze, build.type_of(value), &[value]);
                values.get_or_insert_with(|| copy.values.clone()).of_var.insert(var, frozen.into());
            }
            false
        });
        values
    }

    /// `offset` bytes from `base`, right before the copy of `site`.
    fn pointer(
        &self,
        module: &Module,
        body: &mut Body,
        copy: &Copy<'_>,
        site: &Site,
        base: Value,
        offset: &AffineExpr,
    ) -> Value {
        let inst = copy.inst(site.inst);
        let ty = spelling::accessed_type(module, body, inst, site);
        let mut build = Builder::before(module, body, inst);
        let values = self.with_data(&mut build, copy, |test| offset.mentions(test));
        offset_pointer(&mut build, values.as_ref().unwrap_or(&copy.values), base, offset, ty)
    }

    /// Runs the producers of a read right before it, and returns where their bytes then are.
    fn recompute(
        &self,
        module: &mut Module,
        body: &mut Body,
        copy: &Copy<'_>,
        read: &Access,
    ) -> (Value, Option<Align>) {
        let site = &copy.kernel.effects[read.sites[0]];
        let (inst, cases) = (
            copy.inst(site.inst),
            self.recipes.get(copy.instance.launch, read.sites[0]).expect("the read is recomputed"),
        );
        let mut build = Builder::before(module, body, inst);
        let known = self.with_data(&mut build, copy, |test| read.address.mentions(test));

        // The producer has counters and data of its own, so the reader's get other names.
        let mut values = known.unwrap_or_else(|| copy.values.clone());
        let own = values.of_var.iter().filter(|pair| matches!(Role::of(*pair.0), Role::Counter | Role::Data));
        let mut renamed: Vec<(Var, Value)> = own.map(|(&var, &value)| (var, value)).collect();
        renamed.sort_by_key(|pair| pair.0);
        let first_free = values.of_var.keys().filter(|&&var| Role::of(var) == Role::Scratch).count();
        let new_name = |var: Var| {
            Some(Role::Scratch.var(first_free + renamed.iter().position(|pair| pair.0 == var)?, var.extent()))
        };
        values.of_var.retain(|&var, _| new_name(var).is_none());
        values.of_var.extend(renamed.iter().filter_map(|&(var, value)| Some((new_name(var)?, value))));
        let rename = |var| new_name(var).map(AffineExpr::from);
        let is_named = |part: &&IntegerSet| !part.mentions(&mut |var| !values.of_var.contains_key(&var));
        let context =
            IntegerSet::all(copy.within(&read.domain).substitute(&rename).conjuncts().iter().filter(is_named).cloned());

        // A store that is wider than the read may reach beyond it on either side.
        let distances: Vec<AffineExpr> = cases
            .iter()
            .map(|case| copy.moved(&case.distance).substitute(&rename).gist(&context, self.solver))
            .collect();
        let is_inside = |(case, distance): (&Case, &AffineExpr)| {
            distance.as_constant().is_some_and(|at| at >= 0 && at + i128::from(case.size) <= read.size.into())
        };
        let margin = if cases.iter().zip(&distances).all(is_inside) {
            0
        } else {
            cases.iter().map(|case| case.size).max().unwrap_or(0).next_multiple_of(STORAGE_ALIGN)
        };
        let ty = spelling::accessed_type(module, body, inst, site);
        let element = Some(module.scalar_type(ty)).filter(|&lane| !module.is_aggregate(lane)).unwrap_or(Type::I8);
        let scratch_type =
            module.array_type(element, (read.size + 2 * margin).div_ceil(module.alloc_size(element).unwrap_or(1)));
        let scratch = Builder::new(module, body, body.start_of(body.entry()))
            .alloca(scratch_type, Align::covering(STORAGE_ALIGN));

        let mut block = body.block_of(inst);
        let rest = body.split_block(inst, None);
        body.terminator(block).into_iter().for_each(|jump| body.erase(jump));
        for (case, distance) in cases.iter().zip(distances) {
            let condition = copy.moved_set(&case.condition).substitute(&rename).gist(&context, self.solver);
            let skip = (condition != IntegerSet::UNIVERSE)
                .then(|| self.enter_if(module, body, &mut block, &condition, &values));
            let pointer = offset_pointer(
                &mut self.at_end(module, body, block),
                &values,
                scratch,
                &(distance + i128::from(margin)),
                element,
            );
            let context = &context & &condition;
            let moved = |at: &AffineExpr| copy.moved(at).substitute(&rename).gist(&context, self.solver);
            let item = crate::space::Point {
                local: case.item.local.each_ref().map(moved),
                group: case.item.group.each_ref().map(moved),
                counters: case.item.counters.iter().map(moved).collect(),
            };
            let instance = Instance { launch: case.producer, item, context, only_store: Some((case.store, pointer)) };
            block = self.instantiate(module, body, block, &instance, values.clone());
            block = skip.map_or(block, |skip| self.join(module, body, block, skip));
        }
        self.at_end(module, body, block).br(rest);
        let mut build = Builder::new(module, body, Position::Before(inst));
        (
            offset_pointer(&mut build, &values, scratch, &AffineExpr::constant(margin), element),
            Align::new(STORAGE_ALIGN),
        )
    }
}

/// A pointer `offset` bytes from `base`, in steps of `ty` or its lanes where it can be, since compilers look for those.
fn offset_pointer(build: &mut Builder<'_>, values: &Values, base: Value, offset: &AffineExpr, ty: Type) -> Value {
    let (module, unit) = (build.module, gcd(offset.stride(), offset.offset()));
    let size = |ty: Type| module.alloc_size(ty).map_or(0, i128::from);
    let step =
        [ty, module.scalar_type(ty)].into_iter().find(|&ty| size(ty) > 0 && unit % size(ty) == 0).unwrap_or(Type::I8);
    let index = values.expr(build, &offset.floor_div(size(step)));
    build.gep(Flags::GEP_INBOUNDS, step, base, &[index])
}
