//! Branches, loops and calls. Regions are opened and closed by statements of their own, so dropping one while
//! shrinking keeps what was inside.

use super::function::{Cycle, Function, Helper, Need, REPEATS, Region, Value, Variable};
use crate::recipe::Choices;
use crate::types::Ty;

const MAX_DEPTH: usize = 3;
/// A function makes no more calls once it costs this much.
const MAX_COST: u32 = 1000;

impl Function<'_> {
    fn region(&mut self, ty: Ty) -> Region {
        let (scope, exit) = ((self.values.len(), self.variables.len()), self.code.name("exit"));
        Region { scope, exit, ty, entries: Vec::new(), arms: Vec::new(), cycle: None }
    }

    /// The entry of a phi for an edge from this block.
    fn entry(&self, value: &str) -> String {
        format!("[ {value}, {} ]", self.code.block)
    }

    pub(super) fn open_branch(&mut self, choices: &mut Choices<'_>) {
        if self.regions.len() == MAX_DEPTH {
            return self.next_arm();
        }
        let (kind, skipped) = (choices.below(4), self.any(choices, Need::Safe));
        let (first, second, third) = (self.code.name("arm"), self.code.name("arm"), self.code.name("arm"));
        let mut region = self.region(skipped.ty);
        if kind == 3 {
            let (case, exit) = (self.operand(choices, &Ty::Int(8), Need::Safe), &region.exit);
            let case = self.code.value(format_args!("and {case}, 7"));
            let cases = format!(
                "i8 0, label {second} i8 1, label {third} i8 7, label {third} i8 2, label {exit} i8 4, label {exit}"
            );
            self.code.effect(format_args!("switch i8 {case}, label {first} [ {cases} ]"));
            (region.arms, region.entries) = (vec![third, second], vec![self.entry(&skipped.text); 2]);
        } else {
            let condition = self.condition(choices, Need::Safe);
            let otherwise = if kind == 0 { &region.exit } else { &second };
            self.code.effect(format_args!("br {condition}, label {first}, label {otherwise}"));
            if kind == 0 { region.entries.push(self.entry(&skipped.text)) } else { region.arms.push(second) }
        }
        self.code.start(&first);
        self.regions.push(region);
    }

    pub(super) fn open_loop(&mut self, choices: &mut Choices<'_>) {
        if self.regions.len() == MAX_DEPTH {
            return self.next_arm();
        }
        let (initial, bound) = (self.any(choices, Need::Safe), self.index(choices, REPEATS).text);
        let mut region = self.region(initial.ty.clone());
        let [head, latch, counter, carried] = ["head", "latch", "i", "carried"].map(|stem| self.code.name(stem));
        let (before, ty) = (self.code.fall_into(&head), &initial.ty);
        self.code.effect(format_args!("{counter} = phi i32 [ 0, {before} ], [ {counter}.next, {latch} ]"));
        self.code
            .effect(format_args!("{carried} = phi {ty} [ {}, {before} ], [ {carried}.next, {latch} ]", initial.text));
        let tests_first = choices.one_in(2);
        if tests_first {
            let (more, body) =
                (self.code.value(format_args!("icmp slt i32 {counter}, {bound}")), self.code.name("body"));
            self.code.effect(format_args!("br i1 {more}, label {body}, label {}", region.exit));
            region.entries.push(self.entry(&carried));
            self.code.start(&body);
        }
        self.values
            .extend([Value::safe(&carried, ty.clone()), Value::safe(&counter, Ty::I32)].map(|value| (value, true)));
        region.cycle = Some(Cycle { head, latch, counter, carried, bound: (!tests_first).then_some(bound) });
        self.regions.push(region);
    }

    /// Under some condition, goes to the end of an open region or returns.
    pub(super) fn leave(&mut self, choices: &mut Choices<'_>) {
        let (condition, rest) = (self.condition(choices, Need::Safe), self.code.name("rest"));
        if self.regions.is_empty() || choices.one_in(8) {
            let (result, early) = (self.outcome(&Ty::I32), self.code.name("early"));
            // Most of a function would never run if it often returned early.
            let is_chosen = self.code.value("icmp eq i32 %a, 1");
            let condition = self.code.value(format_args!("and {condition}, {is_chosen}"));
            self.code.effect(format_args!("br i1 {condition}, label {early}, label {rest}"));
            self.code.start(&early);
            self.code.effect(format_args!("ret i32 {result}"));
        } else {
            let index = choices.recent(self.regions.len());
            let result = self.outcome(&self.regions[index].ty.clone());
            self.code.effect(format_args!("br {condition}, label {}, label {rest}", self.regions[index].exit));
            let entry = self.entry(&result);
            self.regions[index].entries.push(entry);
        }
        self.code.start(&rest);
    }

    /// Ends an arm of the innermost region, and the region itself if that was the last.
    pub(super) fn next_arm(&mut self) {
        let Some(mut region) = self.regions.pop() else { return };
        let (result, ty, exit) = (self.outcome(&region.ty), &region.ty, &region.exit);
        self.end_scope(region.scope);
        if let Some(Cycle { head, latch, counter, carried, bound }) = &region.cycle {
            self.code.fall_into(latch);
            let add = if ty.is_float() { "fadd" } else { "add" };
            self.code.effect(format_args!("{carried}.next = {add} {ty} {carried}, {result}"));
            self.code.effect(format_args!("{counter}.next = add nuw nsw i32 {counter}, 1"));
            if let Some(bound) = bound {
                let more = self.code.value(format_args!("icmp ult i32 {counter}, {bound}"));
                self.code.effect(format_args!("br i1 {more}, label {head}, label {exit}"));
                region.entries.push(self.entry(&format!("{carried}.next")));
            } else {
                self.code.effect(format_args!("br label {head}"));
            }
        } else {
            self.code.effect(format_args!("br label {exit}"));
            region.entries.push(self.entry(&result));
        }
        if let Some(arm) = region.arms.pop() {
            self.code.start(&arm);
            return self.regions.push(region);
        }
        self.code.start(exit);
        let phi = self.code.value(format_args!("phi {ty} {}", region.entries.join(", ")));
        self.values.push((Value::safe(phi, region.ty), false));
    }

    pub(super) fn close_all(&mut self) {
        while !self.regions.is_empty() {
            self.next_arm();
        }
    }

    pub(super) fn call(&mut self, choices: &mut Choices<'_>) {
        let may_recurse = !self.is_recursive && self.frequency() == 1 && self.regions.len() < MAX_DEPTH;
        if let Some(own) = self.own.filter(|_| may_recurse && choices.one_in(3)) {
            let (mut region, deeper) = (self.region(Ty::I32), self.code.name("deeper"));
            let has_fuel = self.code.value("icmp sgt i32 %fuel, 0");
            self.code.effect(format_args!("br i1 {has_fuel}, label {deeper}, label {}", region.exit));
            region.entries.push(self.entry("%a"));
            self.regions.push(region);
            self.code.start(&deeper);
            let fuel = self.code.value("sub nsw i32 %fuel, 1");
            self.call_with(choices, own, &fuel);
            self.is_recursive = true;
            return self.next_arm();
        }
        let Some(position) = (!self.helpers.is_empty()).then(|| choices.recent(self.helpers.len())) else {
            return self.binary(choices);
        };
        let helper = &self.helpers[position];
        if self.cost + self.frequency() * helper.cost <= MAX_COST {
            let fuel = self.index(choices, REPEATS).text;
            self.call_with(choices, helper, &fuel);
            self.cost += self.frequency() * helper.cost;
            self.has_called_last_helper |= position + 1 == self.helpers.len();
        }
    }

    /// Each function calls the one before it, so that all of them run.
    pub(super) fn call_unused(&mut self) {
        if let Some(helper) =
            self.helpers.last().filter(|helper| !self.has_called_last_helper && helper.cost <= MAX_COST)
        {
            self.call_with(&mut Choices::new(&[]), helper, "1");
            self.cost += helper.cost;
        }
    }

    fn call_with(&mut self, choices: &mut Choices<'_>, helper: &Helper, fuel: &str) {
        let (argument, words) =
            (self.operand(choices, &Ty::I32, Need::Safe), self.variable(choices, Some(&Variable::words()), true));
        let pointer = format!("{}{} {}", self.unit.pointer(&words.ty, 0), helper.passing, words.pointer);
        self.define(format!("call i32 {}({argument}, i32 {fuel}, {pointer})", helper.name), Ty::I32, false);
    }
}
