//! Inlining all the calls that a policy picks, in an order that copies no more than it must.
//!
//! Callees go first, so that each is expanded once and then copied whole. The exception is a function with a single
//! use, which is about to die: its calls are expanded after it has been copied. Otherwise every link of a chain would
//! hold a copy of all that follow.

use rustc_hash::{FxHashMap, FxHashSet};
use sinter_ir::{Body, Func, HandleSet, Inst, Module};

use super::{InlineOptions, NotInlined, Series, check, is_straight};
use crate::analysis::{CallGraph, GlobalUses, User, named_callee};
use crate::manager::{Context, RemarkKind};

/// Inlines the direct calls that `wanted` accepts, given the caller's body, the call and a defined callee, in the
/// functions that `cx` has chosen. Each refusal is a warning. Returns whether anything changed.
pub fn inline_calls(
    module: &mut Module,
    cx: &mut Context,
    wanted: impl Fn(&Module, &Body, Inst, Func) -> bool,
) -> bool {
    let wanted =
        |module: &Module, body: &Body, call, callee| module.is_defined(callee) && wanted(module, body, call, callee);
    let graph = CallGraph::of_calls(module, |body, call, callee| wanted(module, body, call, callee));
    if graph.graph().edge_count() == 0 {
        return false;
    }
    let chosen: HandleSet<Func> = cx.functions(module).into_iter().collect();
    let mut order: Vec<Func> = graph.bottom_up().flatten().copied().collect();
    order.retain(|&func| graph.callees(func).next().is_some());

    let uses = cx.analysis::<GlobalUses>(module);
    let is_passing = |func: Func| {
        module[func].symbol.linkage.is_discardable()
            && matches!(uses.direct(func), [User::Inst { .. }])
            && graph.callers(func).next().is_some()
    };
    let waiting = order.iter().copied().filter(|&func| is_passing(func) || !chosen.contains(func)).collect();
    order.retain(|&func| chosen.contains(func));

    let (absorbed, refusals, reported, series) = Default::default();
    let mut driver = Driver { wanted, graph: &graph, waiting, absorbed, refusals, reported, series, changed: false };
    for &func in &order {
        if !driver.waiting.contains(func) {
            driver.expand(module, cx, func);
        }
    }
    // Those whose one call was refused live on.
    for &func in order.iter().rev() {
        if !driver.absorbed.contains(func) && driver.waiting.remove(func) {
            driver.expand(module, cx, func);
        }
    }
    driver.changed
}

struct Driver<'a, Policy> {
    wanted: Policy,
    graph: &'a CallGraph,
    /// The functions whose own calls have not been expanded.
    waiting: HandleSet<Func>,
    /// Those of `waiting` that have been inlined.
    absorbed: HandleSet<Func>,
    /// Whether each callee rules out all its calls, so that a large one is not searched again for each.
    refusals: FxHashMap<Func, Result<(), NotInlined>>,
    reported: FxHashSet<(Func, Func, NotInlined)>,
    series: Series,
    changed: bool,
}

impl<Policy: Fn(&Module, &Body, Inst, Func) -> bool> Driver<'_, Policy> {
    /// Calls that split their block go from last to first, which leaves little to move each time. The others go first,
    /// in order.
    fn expand(&mut self, module: &mut Module, cx: &mut Context, caller: Func) {
        module.edit_body(caller, |module, body| {
            let mut pending = self.calls_among(module, body, &body.insts().collect::<Vec<_>>(), None);
            let mut splitting = Vec::new();
            loop {
                let (call, callee) = match pending.pop() {
                    Some(next) if module.body(next.1).is_none_or(is_straight) => next,
                    Some(next) => {
                        splitting.push(next);
                        continue;
                    }
                    None => match splitting.pop() {
                        Some(next) => next,
                        None => break,
                    },
                };
                match self.inline(module, body, caller, call, callee) {
                    Ok(copies) if self.waiting.contains(callee) => {
                        self.absorbed.insert(callee);
                        pending.extend(self.calls_among(module, body, &copies, Some(callee)));
                    }
                    Ok(_) => {}
                    Err(reason) => self.report(module, cx, caller, callee, reason),
                }
            }
            std::mem::take(&mut self.series).finish(module, body);
        });
    }

    /// The calls to inline, last first. In a copy of `origin` these are only calls that it made by name: the graph
    /// knows that those lead to no cycle, and does not know it of a function pointer that inlining made constant.
    fn calls_among(&self, module: &Module, body: &Body, insts: &[Inst], origin: Option<Func>) -> Vec<(Inst, Func)> {
        let named: Option<FxHashSet<Func>> = origin.map(|origin| self.graph.callees(origin).collect());
        let calls = insts.iter().rev().filter_map(|&inst| Some((inst, named_callee(module, body, inst)?)));
        let is_named = |callee| named.as_ref().is_none_or(|named| named.contains(&callee));
        calls.filter(|&(call, callee)| is_named(callee) && (self.wanted)(module, body, call, callee)).collect()
    }

    fn inline(
        &mut self,
        module: &mut Module,
        body: &mut Body,
        caller: Func,
        call: Inst,
        callee: Func,
    ) -> Result<Vec<Inst>, NotInlined> {
        let source = module.body(callee).filter(|_| !self.graph.is_recursive(callee)).ok_or(NotInlined::Recursive)?;
        (*self.refusals.entry(callee).or_insert_with(|| check::callee(module, callee, source)))?;
        let inlined = self.series.inline(module, body, caller, call, callee, InlineOptions::default())?;
        self.changed = true;
        Ok(inlined.insts)
    }

    fn report(&mut self, module: &Module, cx: &mut Context, caller: Func, callee: Func, reason: NotInlined) {
        if self.reported.insert((caller, callee, reason)) {
            let [caller, callee] = [caller, callee].map(|func| module.global_text(func));
            cx.remark(RemarkKind::Warning, format!("`@{callee}` was not inlined into `@{caller}`: {reason}"));
        }
    }
}
