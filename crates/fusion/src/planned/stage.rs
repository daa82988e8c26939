//! A kernel made ready for analysis and fusion: a copy with all its calls inlined and its variables in registers.

use sinter_gpu::{Builtin, ParamKind, QuerySites, Target};
use sinter_ir::{
    AttrKind, Body, Builder, Cfg, ConstKind, Dominators, Func, Global, Inst, Intrinsic, Module, Name, Op,
    PostDominators,
};

use super::library;
use super::touches::{self, Touches};
use crate::symbolic::Known;
use sinter_opt::analysis::named_callee;
use sinter_opt::ipo::inline::{InlineOptions, Series};

/// Inlining stops at this many instructions, which also ends recursion.
const LARGEST_BODY: usize = 200_000;

/// Adds a copy of `kernel` with every call that can be inlined, `noinline` or not, since the callees' accesses and ids
/// must be seen and changed.
pub(super) fn flatten(module: &mut Module, kernel: Func) -> Func {
    let flat = module.clone_function(kernel, [module.global_name(kernel), b".flat"].concat());
    let list = module.function(flat).attrs;
    let attrs = module.retain_attrs(module.attr_sets(list).function(), |attr| attr.kind() != AttrKind::OptNone);
    module.function_mut(flat).attrs = module.with_function_attrs(list, attrs);
    module.edit_body(flat, |module, body| {
        // With each call goes the number of inlined calls that it is within.
        let mut pending: Vec<(Inst, usize)> = body.insts().map(|inst| (inst, 0)).collect();
        let mut series = Series::default();
        while let Some((call, depth)) = pending.pop().filter(|_| body.inst_bound() < LARGEST_BODY) {
            let callee = named_callee(module, body, call).filter(|&callee| depth < 64 && module.is_defined(callee));
            if let Some(Ok(inlined)) =
                callee.map(|callee| series.inline(module, body, flat, call, callee, InlineOptions::KEEP_ATTRIBUTES))
            {
                pending.extend(inlined.insts.into_iter().map(|inst| (inst, depth + 1)));
            }
        }
        series.finish(module, body);
        drop_hints(module, body);
    });
    flat
}

/// Some drivers refuse these intrinsics, and alias scopes are unsound in a loop without their declarations.
fn drop_hints(module: &Module, body: &mut Body) {
    for inst in body.insts().collect::<Vec<Inst>>() {
        match module.called_intrinsic(body, inst) {
            Some(
                Intrinsic::Assume | Intrinsic::NoAliasScopeDecl | Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd,
            ) => Builder::erase(module, body, inst),
            _ => {
                body[inst].attachments = module.retain_attachments(body[inst].attachments, |kind| {
                    kind != Name::ALIAS_SCOPE && kind != Name::NOALIAS
                })
            }
        }
    }
}

/// What a flattened kernel does, under any launch.
pub(super) struct Stage {
    pub(super) kernel: Func,
    pub(super) flat: Func,
    pub(super) known: Known,
    /// For each parameter; empty unless it is a buffer.
    pub(super) buffers: Vec<Touches>,
    pub(super) elsewhere: Touches,
    /// Its variables in local memory.
    pub(super) local_variables: Vec<Global>,
    pub(super) barriers: Vec<Inst>,
    /// Whether its work-groups must stay as they are, because their members work together.
    pub(super) binds_groups: bool,
    /// Whether it can only run in its own range, because it may learn of that in ways that cannot be redirected.
    pub(super) is_pinned: bool,
    /// Whether it has fences, or atomic or volatile accesses.
    pub(super) synchronises: bool,
    /// What it does that rules out fusing it at all.
    pub(super) refusal: Option<String>,
}

impl Stage {
    pub(super) fn new(module: &Module, target: Target, kernel: Func, flat: Func) -> Self {
        let body = module.body(flat).expect("a flattened kernel has a body");
        let (cfg, queries) = (Cfg::new(body), QuerySites::of(module, body));
        let known = Known {
            dominators: Dominators::new(&cfg),
            post_dominators: PostDominators::new(&cfg),
            cfg,
            queries: queries.sites.into_iter().map(|site| (site.inst, site)).collect(),
            argument_loads: Default::default(),
        };
        let mut stage = Self {
            kernel,
            flat,
            known,
            buffers: Vec::new(),
            elsewhere: touches::elsewhere(module, target, body),
            local_variables: Vec::new(),
            barriers: Vec::new(),
            binds_groups: false,
            is_pinned: !queries.unclear.is_empty(),
            synchronises: false,
            refusal: None,
        };
        for (position, param) in body.params().enumerate() {
            let (kind, touches) = (ParamKind::of(module, flat, position), || {
                Touches::through(module, target, body, body.uses(param).collect())
            });
            stage.buffers.push(if kind == ParamKind::Buffer { touches() } else { Touches::default() });
            if let Some(touches) =
                matches!(kind, ParamKind::Indirect(_)).then(touches).filter(|touches| !touches.writes())
            {
                stage.known.argument_loads.extend(touches.list.iter().map(|touch| (touch.at.user, param)));
            }
        }
        for inst in body.insts() {
            stage.note_variables(module, body, inst);
            stage.synchronises |= match body[inst].op {
                Op::Fence(..) => true,
                Op::Call(_) => {
                    Builtin::called_by(module, body, inst) == Some(Builtin::Fence)
                        || library::is_atomic(module, body, inst)
                }
                op => op.access().is_some() && !module.is_simple_access(body, inst),
            };
            if body[inst].op.as_call().is_some() {
                stage.note_call(module, body, inst);
            }
        }
        if !body.addressed_blocks().is_empty() {
            stage.refusal = Some("takes the address of a block".to_owned());
        }
        stage
    }

    fn note_variables(&mut self, module: &Module, body: &Body, inst: Inst) {
        for constant in body.operands(inst).iter().filter_map(|operand| operand.as_const()) {
            touches::mentions(module, constant, |global| {
                if let Some(global) = global.filter(|&global| {
                    module[global].address_space() == Target::LOCAL_SPACE && !self.local_variables.contains(&global)
                }) {
                    self.local_variables.push(global);
                    self.binds_groups = true;
                    if module[global].as_variable().is_none_or(|variable| variable.initializer.is_none()) {
                        self.refusal = Some(format!(
                            "uses `@{}`, local memory whose size only the launch knows",
                            module.global_text(global)
                        ));
                    }
                }
                false
            });
        }
    }

    fn note_call(&mut self, module: &Module, body: &Body, call: Inst) {
        let asm = body
            .callee(call)
            .and_then(|callee| module.const_kind(callee))
            .and_then(|kind| if let ConstKind::Asm(asm) = kind { Some(asm) } else { None });
        let intrinsic = module.called_intrinsic(body, call);
        let refusal = match (named_callee(module, body, call), asm) {
            _ if !matches!(body[call].op, Op::Call(_)) => "may unwind or jump out of a call".to_owned(),
            (_, Some(asm)) if asm.side_effects => "has inline assembly with side effects".to_owned(),
            (None, None) => "calls through a pointer".to_owned(),
            (Some(callee), _) if module.is_defined(callee) => {
                format!("calls `@{}`, which cannot be inlined", module.global_text(callee))
            }
            (Some(callee), _)
                if module.call_has(body, call, AttrKind::NoReturn) && intrinsic == Some(Intrinsic::Other)
                    || module.global_name(callee) == b"llvm.nvvm.exit" =>
            {
                format!("ends work-items early with `@{}`", module.global_text(callee))
            }
            _ => {
                match (Builtin::called_by(module, body, call), intrinsic) {
                    (Some(builtin), _) => {
                        self.binds_groups |= builtin.binds_groups();
                        self.barriers.extend((builtin == Builtin::Barrier).then_some(call));
                    }
                    (_, Some(_)) => self.binds_groups |= module.call_has(body, call, AttrKind::Convergent),
                    _ => {
                        self.is_pinned |=
                            !library::is_self_contained(module, body, call) && !library::is_printf(module, body, call)
                    }
                }
                return;
            }
        };
        self.refusal.get_or_insert(refusal);
    }

    /// The bytes of its variables in local memory.
    pub(super) fn local_bytes(&self, module: &Module) -> u64 {
        self.local_variables
            .iter()
            .filter_map(|&global| module.alloc_size(module[global].value_type()))
            .fold(0, u64::saturating_add)
    }
}
