//! Rewriting short chains of instructions into shorter or cheaper ones.
//!
//! The rules are those that index arithmetic needs. Each one makes the code smaller, narrower or closer to one spelling,
//! so they cannot undo each other.

mod addresses;
mod arithmetic;
mod casts;
mod conditions;
mod division;

use sinter_ir::{BinaryOp, Body, Builder, Cfg, Dominators, Flags, Inst, Int, Op, Value};

use super::simplify::{simplify, trace_lane};
use super::worklist::{Rewrite, rewrite_all};
use crate::analysis::{Bounds, View, is_transfer};
use crate::manager::{FunctionContext, FunctionPass, PassError, Preserved};

/// Does all that [`InstSimplify`](super::InstSimplify) does, and also makes new instructions.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct InstCombine;

impl FunctionPass for InstCombine {
    fn name(&self) -> &'static str {
        "instcombine"
    }

    fn run(&self, body: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let (module, cfg, dominators) = (cx.module(), cx.analysis::<Cfg>(body), cx.analysis::<Dominators>(body));
        let changed = rewrite_all(module, body, &cfg, |body, inst| {
            let simpler = simplify(View::new(module, body), &dominators, inst).map(Rewrite::Replace);
            simpler.or_else(|| Combiner { build: Builder::before(module, body, inst), inst }.combine())
        });
        Ok(Preserved::CFG.if_changed(changed))
    }
}

/// The instruction that is being rewritten. A rule builds nothing unless it applies.
struct Combiner<'a> {
    build: Builder<'a>,
    inst: Inst,
}

impl Combiner<'_> {
    fn combine(&mut self) -> Option<Rewrite> {
        let view = self.view();
        let value = match (view.body[self.inst].op, view.body.operands(self.inst)) {
            (Op::Binary(op), &[left, right]) if op.is_commutative() && !left.is_local() && right.is_local() => {
                return self.change(Op::Binary(op), &[right, left]);
            }
            (Op::ICmp(predicate), &[left, right]) if !left.is_local() && right.is_local() => {
                return self.change(Op::ICmp(predicate.swapped()), &[right, left]);
            }
            (Op::Binary(op), &[left, right]) if !op.is_float() => self.arithmetic(op, left, right),
            (Op::Cast(op), &[source]) if !view.is_redefined(self.inst) => self.cast(op, source),
            (Op::ICmp(predicate), &[left, right]) => self.compare(predicate, left, right),
            (Op::Select, &[condition, yes, no]) => return self.select(condition, yes, no),
            (Op::Gep(source), _) => self.address(source),
            (Op::ExtractElement, &[vector, index]) => self.extract(vector, index),
            (Op::Store(_), &[value, _]) if view.is_undefined(value) => {
                return view.module.is_simple_access(view.body, self.inst).then_some(Rewrite::Erase);
            }
            (Op::Call(_), &[to, from, size, ..]) if is_transfer(view, self.inst) => {
                return (view.is_zero(size) || to == from).then_some(Rewrite::Erase);
            }
            _ => None,
        };
        value.map(Rewrite::Replace)
    }

    /// Takes a lane from the vector that had it first.
    fn extract(&mut self, vector: Value, index: Value) -> Option<Value> {
        let (source, lane) = trace_lane(self.view(), vector, self.build.module.as_u64(index)?).skip(1).last()?;
        let lane = self.build.int(sinter_ir::Type::I32, lane? as i64);
        Some(self.build.extract_element(source, lane))
    }

    fn view(&self) -> View<'_> {
        View::new(self.build.module, self.build.body)
    }

    fn flags(&self) -> Flags {
        self.build.body[self.inst].flags
    }

    fn is_non_negative(&self, value: Value) -> bool {
        Bounds::of(self.view(), value).is_some_and(Bounds::is_non_negative)
    }

    fn change(&mut self, op: Op, operands: &[Value]) -> Option<Rewrite> {
        self.build.body[self.inst].op = op;
        self.build.body.set_operands(self.inst, operands);
        Some(Rewrite::Changed)
    }

    fn binary(&mut self, op: BinaryOp, flags: Flags, left: Value, right: Value) -> Option<Value> {
        let inst = self.build.binary(op, left, right).as_inst()?;
        self.build.body[inst].flags = flags & op.allowed_flags();
        Some(inst.into())
    }

    fn with_int(&mut self, op: BinaryOp, flags: Flags, left: Value, right: Int) -> Option<Value> {
        let right = self.view().splat(self.build.type_of(left), right);
        self.binary(op, flags, left, right)
    }
}
