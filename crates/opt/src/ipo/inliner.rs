//! Inlining by cost, callees first.
//!
//! A callee costs as many instructions as it has, less what its constant and stack arguments are likely to save. The
//! calls that come along with a copy were judged when the callee had its turn, and are not judged again.
//! The exception is a chain of large functions with one use each. It is taken in from the top, since from the bottom
//! every link would hold a copy of all that follow.

use std::fmt;

use rustc_hash::FxHashSet;
use sinter_ir::{AttrKind, Body, CastOp, Func, Global, Inst, Module, Op, SideTable};

use super::inline::{InlineOptions, Series};
use crate::analysis::{Address, View};
use crate::manager::{Context, PassError, Preserved, RemarkKind, SccPass};

/// What one use of a constant argument, or of a pointer to the caller's stack, is taken to save.
const SAVING_PER_USE: usize = 2;
/// The threshold's factor for `inlinehint`.
const HINT_FACTOR: usize = 2;
/// The threshold's factor for the last use of a function that can then be removed.
const LAST_CALL_FACTOR: usize = 40;
/// A caller of this many instructions grows no further, unless the policy says so.
const CALLER_LIMIT: usize = 50_000;

/// A call that may be inlined.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Candidate<'a> {
    /// The module.
    pub module: &'a Module,
    /// The caller's body.
    pub body: &'a Body,
    /// The function that makes the call.
    pub caller: Func,
    /// The call.
    pub call: Inst,
    /// The function that is called, which is defined.
    pub callee: Func,
}

/// What a policy wants done with a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// Inline it whatever it costs.
    Inline,
    /// Leave it.
    Keep,
    /// Go by the cost.
    ByCost,
}

type Policy = Box<dyn Fn(Candidate<'_>) -> Decision + Send + Sync>;

/// Inlines the calls that cost little. `noinline` and recursive functions are never inlined.
pub struct Inline {
    threshold: usize,
    policy: Policy,
}

impl Default for Inline {
    fn default() -> Self {
        Self { threshold: 60, policy: Box::new(|_| Decision::ByCost) }
    }
}

impl fmt::Debug for Inline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inline").field("threshold", &self.threshold).finish_non_exhaustive()
    }
}

/// Why a call was left. The message continues "`@f` was not inlined into `@g`: ".
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("it is marked `{}`", .0.keyword())]
    Marked(AttrKind),
    #[error("it is recursive")]
    Recursive,
    #[error("it has a convergent operation, and the call is not `convergent`")]
    Convergent,
    #[error("it has a `noduplicate` call")]
    NoDuplicate,
    #[error("it needs target features that the caller lacks")]
    Features,
    #[error("the policy keeps the call")]
    Policy,
    #[error("it costs more than the threshold of {0}")]
    Costly(usize),
    #[error("the caller is too large")]
    LargeCaller,
    #[error(transparent)]
    Impossible(#[from] super::inline::NotInlined),
}

/// How often each global is named by an instruction. It only guides the cost, so it may lag behind other passes.
#[derive(Default)]
struct Mentions(Option<SideTable<Global, usize>>);

fn mentioned(body: &Body, insts: impl Iterator<Item = Inst>) -> impl Iterator<Item = Global> {
    insts.flat_map(|inst| body.operands(inst)).filter_map(|operand| operand.as_global())
}

impl Mentions {
    fn of<'a>(module: &Module, cx: &'a mut Context) -> &'a mut SideTable<Global, usize> {
        cx.state_mut::<Self>().0.get_or_insert_with(|| {
            let mut counts = SideTable::default();
            module.bodies().flat_map(|(_, body)| mentioned(body, body.insts())).for_each(|global| counts[global] += 1);
            counts
        })
    }
}

impl SccPass for Inline {
    fn name(&self) -> &'static str {
        "inline"
    }

    fn run(&self, scc: &[Func], module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        let mut mentions = std::mem::take(Mentions::of(module, cx));
        let (cycle, mut changed) = (scc.iter().copied().collect(), false);
        for &caller in scc {
            if !module.function_has(caller, AttrKind::OptNone) {
                let mut expansion = Expansion { pass: self, cycle: &cycle, mentions: &mut mentions, caller };
                changed |= module.edit_body(caller, |module, body| expansion.run(module, body, cx)) == Some(true);
            }
        }
        *Mentions::of(module, cx) = mentions;
        Ok(Preserved::NONE.if_changed(changed))
    }
}

impl Inline {
    /// Sets the greatest cost that is inlined, in instructions.
    pub fn threshold(self, threshold: usize) -> Self {
        Self { threshold, ..self }
    }

    /// Has `policy` asked about each call that may be inlined, ahead of the cost.
    pub fn policy(self, policy: impl Fn(Candidate<'_>) -> Decision + Send + Sync + 'static) -> Self {
        Self { policy: Box::new(policy), ..self }
    }
}

/// The inlining into one caller.
struct Expansion<'a> {
    pass: &'a Inline,
    cycle: &'a FxHashSet<Func>,
    mentions: &'a mut SideTable<Global, usize>,
    caller: Func,
}

impl Expansion<'_> {
    fn run(&mut self, module: &mut Module, body: &mut Body, cx: &mut Context) -> bool {
        let mut calls: Vec<(Inst, Func)> = body.insts().filter_map(|inst| direct_call(module, body, inst)).collect();
        let (mut series, mut size, mut changed) = (Series::default(), body.insts().count(), false);
        // From last to first, so that splitting a block leaves little to move.
        while let Some((call, callee)) = calls.pop() {
            let candidate = Candidate { module, body, caller: self.caller, call, callee };
            let outcome = self.judge(candidate, size).and_then(|()| {
                Ok(series.inline(module, body, self.caller, call, callee, InlineOptions::default())?.insts)
            });
            let [from, to] = [callee, self.caller].map(|func| module.global_text(func));
            match outcome {
                Ok(copies) => {
                    (size, changed) = (size + copies.len(), true);
                    // The mentions in a callee that is about to die have only moved.
                    if self.is_last_call(module, callee) {
                        let moved = copies.into_iter().filter_map(|copy| direct_call(module, body, copy));
                        calls.extend(moved.filter(|&(_, next)| self.is_last_call(module, next)));
                    } else {
                        mentioned(body, copies.into_iter()).for_each(|global| self.mentions[global] += 1);
                    }
                    self.mentions[callee.into()] = self.mentions[callee.into()].saturating_sub(1);
                    cx.remark(RemarkKind::Done, format!("`@{from}` was inlined into `@{to}`"));
                }
                Err(why) => cx.remark(RemarkKind::Missed, format!("`@{from}` was not inlined into `@{to}`: {why}")),
            }
        }
        series.finish(module, body);
        changed
    }

    fn is_last_call(&self, module: &Module, callee: Func) -> bool {
        module[callee].symbol.linkage.is_local() && self.mentions[callee.into()] == 1
    }

    fn judge(&self, candidate: Candidate<'_>, caller_size: usize) -> Result<(), Refusal> {
        let Candidate { module, body, caller, call, callee } = candidate;
        let has = |kind| module.call_has(body, call, kind);
        let refuse_if = |condition, why| if condition { Err(why) } else { Ok(()) };
        [AttrKind::NoInline, AttrKind::OptNone]
            .into_iter()
            .try_for_each(|kind| refuse_if(has(kind), Refusal::Marked(kind)))?;
        let source = module.body(callee).filter(|_| !self.cycle.contains(&callee)).ok_or(Refusal::Recursive)?;
        refuse_if(!has_features_of(module, caller, callee), Refusal::Features)?;
        let is_link = self.is_last_call(module, caller) && !module.function_has(caller, AttrKind::NoInline);
        // Its turn is sure to come, when the caller is inlined.
        let can_wait =
            is_link && self.is_last_call(module, callee) && module.function_has(caller, AttrKind::AlwaysInline);
        match (self.pass.policy)(candidate) {
            Decision::Keep => return Err(Refusal::Policy),
            Decision::ByCost if !has(AttrKind::AlwaysInline) || can_wait => {
                let hint = if has(AttrKind::InlineHint) { HINT_FACTOR } else { 1 };
                let factor = if self.is_last_call(module, callee) && !is_link { LAST_CALL_FACTOR } else { hint };
                let threshold = self.pass.threshold.saturating_mul(factor);
                refuse_if(caller_size > CALLER_LIMIT, Refusal::LargeCaller)?;
                refuse_if(!is_cheap(candidate, source, threshold), Refusal::Costly(threshold))?;
            }
            _ => {}
        }
        let view = View::new(module, source);
        source.insts().filter(|&inst| source[inst].op.as_call().is_some()).try_for_each(|inner| {
            refuse_if(module.called_function(source, inner) == Some(callee), Refusal::Recursive)?;
            refuse_if(module.call_has(source, inner, AttrKind::NoDuplicate), Refusal::NoDuplicate)?;
            refuse_if(!has(AttrKind::Convergent) && view.is_convergent(inner), Refusal::Convergent)
        })
    }
}

fn direct_call(module: &Module, body: &Body, inst: Inst) -> Option<(Inst, Func)> {
    module.called_function(body, inst).filter(|&callee| module.is_defined(callee)).map(|callee| (inst, callee))
}

fn has_features_of(module: &Module, caller: Func, callee: Func) -> bool {
    let features = |func| {
        let list = module.function_attrs(module.function(func).attrs).string(module.find_name("target-features")?)?;
        Some(module.bytes(list))
    };
    let [ours, theirs] = [caller, callee].map(|func| features(func).unwrap_or_default());
    let enabled = |list| <[u8]>::split(list, |&byte| byte == b',').filter(|feature| feature.starts_with(b"+"));
    ours == theirs || enabled(theirs).all(|needed| enabled(ours).any(|feature| feature == needed))
}

/// Whether the cost is at most `threshold`. No more of a large callee is looked at than it takes to tell.
fn is_cheap(Candidate { module, body, call, .. }: Candidate<'_>, source: &Body, threshold: usize) -> bool {
    let (view, arguments) = (View::new(module, body), body.arguments(call));
    let helps = |argument| {
        let base = Address::of(view, argument).base;
        base.as_const().is_some() || matches!(view.definition(base), Some((Op::Alloca { .. }, _)))
    };
    let helped = source.params().zip(arguments).filter(|&(_, &argument)| helps(argument));
    let uses = helped.flat_map(|(param, _)| source.uses(param)).take(threshold).count();
    let allowance = threshold.saturating_add(uses * SAVING_PER_USE + arguments.len() + 1);
    let is_free = |inst: Inst| {
        matches!(
            source[inst].op,
            Op::Debug(_) | Op::Phi | Op::Br | Op::Ret | Op::Alloca { .. } | Op::Cast(CastOp::Bitcast)
        ) || View::new(module, source).is_lifetime_marker(inst)
    };
    source.insts().filter(|&inst| !is_free(inst)).nth(allowance).is_none()
}
