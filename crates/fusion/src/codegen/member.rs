//! One launch's code within a fused kernel.
//!
//! The flattened kernel is inlined, and what its summary has expressed is then written anew from the formulas, with the
//! map put in: the ids, the conditions of branches, and the addresses. So the map that was proved is the one that runs,
//! and the divisions and tests that the plan's numbers decide are gone.

use sinter_affine::{AffineExpr, IntegerSet, Var};
use sinter_gpu::{Axis, Query, QuerySite, Target};
use sinter_ir::{
    AttrSet, BinaryOp, Block, Body, Builder, Call, CastOp, Flags, Handle, Inst, IntPredicate, Module, Op, Param, Remap,
    SideTable, Type, Value,
};
use sinter_opt::ipo::inline::{InlineOptions, inline_call};

use super::body::{Emitter, new_block_after};
use super::loops::{count_iterations, run_one_iteration};
use super::lower::{Values, is_computable};
use super::signature::Argument;
use crate::ids::{InputId, LaunchId, SiteId};
use crate::kernel::{Kernel, Origin};
use crate::space::{Point, Role, Space};
use crate::summary::{Binding, Summary, set_magnitude};

/// A condition with more atoms than this is left as the kernel computes it.
const HEAVIEST_TEST: usize = 12;

/// A run of one of a launch's work-items, or of one iteration of it.
pub(super) struct Instance {
    pub(super) launch: LaunchId,
    pub(super) item: Point,
    /// What is known to hold where it runs.
    pub(super) context: IntegerSet,
    /// If it is recomputed: the one store that is made, and where that goes.
    pub(super) only_store: Option<(SiteId, Value)>,
}

/// An instance that has been inlined.
pub(super) struct Copy<'a> {
    pub(super) instance: &'a Instance,
    pub(super) kernel: &'a Kernel,
    pub(super) summary: &'a Summary,
    pub(super) own: Space,
    /// The copy of each instruction.
    pub(super) of: SideTable<Inst, Option<Inst>>,
    /// The value of each input.
    pub(super) arguments: Vec<Value>,
    pub(super) values: Values,
}

impl Copy<'_> {
    pub(super) fn inst(&self, original: Inst) -> Inst {
        self.of[original].expect("each instruction but a return is copied")
    }

    pub(super) fn block(&self, body: &Body, original: Block) -> Block {
        body.block_of(self.inst(self.kernel.body.terminator(original).expect("a block ends")))
    }

    /// A set of the summary in the variables of the fused kernel, with what the instance knows.
    pub(super) fn within(&self, domain: &IntegerSet) -> IntegerSet {
        &self.instance.context & &self.moved_set(domain)
    }

    pub(super) fn moved_set(&self, set: &IntegerSet) -> IntegerSet {
        set.substitute(&self.own.at(&self.instance.item))
    }

    pub(super) fn moved(&self, expr: &AffineExpr) -> AffineExpr {
        expr.substitute(&self.own.at(&self.instance.item))
    }
}

impl Emitter<'_> {
    /// Writes `instance` at the end of `block`, and returns the block in which it ends.
    pub(super) fn instantiate(
        &self,
        module: &mut Module,
        body: &mut Body,
        block: Block,
        instance: &Instance,
        values: Values,
    ) -> Block {
        let (kernel, summary) = (self.analysis.kernel(instance.launch), self.analysis.summary(instance.launch));
        let flat = self.flat[self.signature.rank(instance.launch)];
        let end = new_block_after(body, block);
        let mut build = self.at_end(module, body, block);
        let inputs = self.signature.callee(instance.launch).arguments.iter().zip(&build.module.signature(flat).params);
        let arguments: Vec<Value> = inputs.map(|(argument, &ty)| argument_value(&mut build, argument, ty)).collect();
        let header = module.function(flat);
        let call =
            Call::new(module[flat].value_type(), header.conv, module.with_function_attrs(header.attrs, AttrSet::EMPTY));
        let call = build.call_as(call, flat, &arguments);
        build.br(end);
        let inlined = inline_call(module, body, self.func, call, flat, InlineOptions::KEEP_ATTRIBUTES);
        let copies = inlined.expect("a flattened kernel whose properties agree can be inlined").insts;

        let mut of = SideTable::default();
        let originals =
            kernel.body.insts().filter(|&inst| !kernel.body[inst].op.is_debug() && kernel.body[inst].op != Op::Ret);
        originals
            .zip(copies.iter().filter(|&&inst| !body[inst].op.is_debug()))
            .for_each(|(original, &copy)| of[original] = Some(copy));
        let own = summary.space(!instance.item.counters.is_empty());
        let mut copy = Copy { instance, kernel, summary, own, of, arguments, values };

        self.own_local_variables(module, body, &copy, &copies);
        count_iterations(module, body, &mut copy);
        self.keep_tile_loops_rolled(module, body, &copy);
        self.rewrite_branches(module, body, &copy);
        self.rewrite_pointer_uses(module, body, &copy);
        if !instance.item.counters.is_empty() {
            run_one_iteration(module, body, &copy, end);
        }
        self.rewrite_accesses(module, body, &mut copy);
        if summary.binding != Binding::Range {
            let queries = kernel.body.insts().filter_map(|inst| kernel.queries.get(&inst));
            queries.for_each(|site| answer(module, body, &copy, site));
        }
        end
    }

    /// Each launch gets its own local memory, since it may still be reading when the next starts to write.
    fn own_local_variables(&self, module: &mut Module, body: &mut Body, copy: &Copy<'_>, insts: &[Inst]) {
        let (variables, mut map) = (&copy.kernel.effects.local_variables, Remap::default());
        for &old in variables {
            if module.is_defined(old) {
                let name = module.global_name(old).rsplit(|&byte| byte == b'.').next().unwrap_or_default().to_vec();
                let (ty, kind, align) = (module[old].value_type(), module[old].kind.clone(), module[old].symbol.align);
                map.map_global(old, self.local_variable(module, &name, ty, kind, align));
            } else {
                let bytes = module.const_pointer_cast(old.into(), module.pointer_to(Type::I8, Target::LOCAL_SPACE));
                let offset = module.const_int(Type::I32, self.dynamic_local_offset(copy.instance.launch) as i64);
                let moved =
                    module.const_expr(module.const_type(bytes), Op::Gep(Type::I8), Flags::empty(), &[bytes, offset]);
                map.map_global(old, module.const_pointer_cast(moved, module.const_type(old.into())));
            }
        }
        let mut mapper = map.within(module);
        for &inst in insts.iter().filter(|_| !variables.is_empty()) {
            body.map_operands(
                inst,
                |operand| if operand.as_const().is_some() { mapper.value(operand) } else { operand },
            );
        }
    }

    fn rewrite_branches(&self, module: &Module, body: &mut Body, copy: &Copy<'_>) {
        // In terms of its counter the test of a loop may be the same for all work-items, so that it can be unrolled and
        // a private temporary become registers. Other loops are better left for the driver to unroll or not.
        let has_private_storage = self.private_accesses(copy).next().is_some();
        for branch in copy.summary.branches.iter().filter(|branch| has_private_storage || branch.is_asked) {
            let context = copy.within(&branch.domain);
            let mut taken = copy.moved_set(&branch.taken).gist(&context, self.solver);
            if let Some(counter) =
                branch.counter.filter(|counter| has_private_storage && !copy.own.counters.contains(counter))
            {
                let goes_on = IntegerSet::in_range(&counter.into(), counter.extent() - 1);
                let is_same = |set: &IntegerSet| {
                    self.solver.implies(&(&context & &taken), set) && self.solver.implies(&(&context & set), &taken)
                };
                taken = [!&goes_on, goes_on].into_iter().find(is_same).unwrap_or(taken);
            }
            let is_known = |var: Var| Role::of(var) != Role::Data && copy.values.of_var.contains_key(&var);
            // Which of the others are decided changes from one length to the next.
            let is_lasting = || {
                let around = copy.kernel.flow.loop_of(copy.kernel.body.block_of(branch.inst));
                let taken_apart = copy.summary.outer_loop.as_ref().filter(|_| !copy.own.counters.is_empty());
                !taken.mentions(&mut |_| true) && (around.is_none() || around == taken_apart.map(|outer| outer.id))
            };
            if (!self.analysis.options.general || is_lasting())
                && taken.weight() <= HEAVIEST_TEST
                && is_computable(set_magnitude(&taken))
                && !taken.mentions(&mut |var| !is_known(var))
            {
                let inst = copy.inst(branch.inst);
                let condition = copy.values.set(&mut Builder::before(module, body, inst), &taken);
                body.set_operand(inst, 0, condition);
            }
        }
    }

    /// Decides the tests of buffers for null, and lets a stand-in go beyond the bounds that it does not have.
    fn rewrite_pointer_uses(&self, module: &Module, body: &mut Body, copy: &Copy<'_>) {
        let (Kernel { body: original, origins, .. }, launch) = (copy.kernel, copy.instance.launch);
        let only_input = |pointer: Value| match origins.of(module, original, pointer)[..] {
            [Origin::Input(input)] => Some(input),
            _ => None,
        };
        let is_stand_in = |input: InputId| self.signature.callee(launch).arguments[input.index()] == Argument::StandIn;
        for inst in original.insts() {
            match (original[inst].op, original.operands(inst)) {
                (Op::Gep(_), &[base, ..]) if only_input(base).is_some_and(is_stand_in) => {
                    body[copy.inst(inst)].flags = Flags::empty()
                }
                (Op::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)), &[pointer, null])
                    if null.as_const().is_some_and(|null| module.is_zero(null))
                        && only_input(pointer).is_some_and(|input| self.analysis.location(launch, input).is_some()) =>
                {
                    body.replace_uses(
                        copy.inst(inst),
                        module.const_int(Type::I1, (predicate == IntPredicate::Ne).into()),
                    );
                }
                _ => {}
            }
        }
    }
}

fn argument_value(build: &mut Builder<'_>, argument: &Argument, ty: Type) -> Value {
    match argument {
        Argument::Parameter(position) | Argument::Baked(position, _) => build.adapt(Param::from_index(*position), ty),
        Argument::Null => build.module.const_zero(ty).into(),
        // Far enough from both ends of the address space that no offset within a buffer wraps around.
        Argument::StandIn => {
            let bits = build.module.data_layout().pointer_bits(build.module.address_space(ty).unwrap_or(0));
            build.cast(CastOp::IntToPtr, build.int(build.module.int_type(bits), 1 << (bits.min(64) - 2)), ty)
        }
    }
}

/// Puts what the launch itself would have answered in place of a query.
fn answer(module: &Module, body: &mut Body, copy: &Copy<'_>, site: &QuerySite) {
    let inst = copy.inst(site.inst);
    let (ty, mut build) = (body[inst].ty, Builder::before(module, body, inst));
    let along = |build: &mut Builder<'_>, axis: u64| {
        // An offset may take all 64 bits, and is added as the hardware would.
        let answer = copy.instance.item.answer(site.query, axis, &copy.summary.range, copy.summary.grid);
        if let (Query::GlobalSize | Query::NumGroups, 0, Some(size)) = (site.query, axis, answer.as_constant()) {
            return copy.values.length(build, module.scalar_type(ty), size);
        }
        let is_small = is_computable(answer.offset().unsigned_abs() << 4);
        let value = copy.values.expr(build, &if is_small { answer.clone() } else { answer.part(|_| true) });
        let value = build.resize(CastOp::SExt, value, module.scalar_type(ty));
        if is_small {
            value
        } else {
            build.binary(BinaryOp::Add, value, build.int(module.scalar_type(ty), answer.offset() as i64))
        }
    };
    let value = match site.axis {
        Axis::Fixed(axis) => along(&mut build, axis),
        Axis::Chosen(_) => (0..3).fold(along(&mut build, 3), |others, axis| {
            let chosen = build.body.operand(inst, 0);
            let (is_chosen, answer) = (
                build.icmp(IntPredicate::Eq, chosen, build.int(build.type_of(chosen), axis)),
                along(&mut build, axis as u64),
            );
            build.select(is_chosen, answer, others)
        }),
        Axis::Lanes(first) => {
            (0..module.member_count(ty).unwrap_or(0).min(4)).fold(module.const_zero(ty).into(), |whole: Value, lane| {
                let answer = along(&mut build, first + lane);
                build.insert_element(whole, answer, build.int(Type::I32, lane as i64))
            })
        }
    };
    body.replace(inst, value);
}
