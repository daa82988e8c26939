//! Branches and loops. A value that is made inside one ends with it; a [`Var`](super::Var) carries one out.

use sinter_ir::{BinaryOp, Block, IntPredicate, Type};

use super::{Expr, KernelBuilder, Misuse};

impl KernelBuilder<'_> {
    /// Runs what `then` builds if `condition`, an `i1`, holds.
    pub fn if_then(&mut self, condition: Expr, then: impl FnOnce(&mut Self)) {
        self.attempt(|k| {
            let [yes, end] = k.fork("if_then", condition, ["then", "endif"])?;
            k.fill(yes, end, then);
            k.enter(end);
            Ok(())
        });
    }

    /// Runs what `then` builds if `condition` holds, and what `otherwise` builds if not.
    pub fn if_else(&mut self, condition: Expr, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        self.attempt(|k| {
            let [yes, no] = k.fork("if_else", condition, ["then", "else"])?;
            let end = k.new_block("endif");
            k.fill(yes, end, then);
            k.fill(no, end, otherwise);
            k.enter(end);
            Ok(())
        });
    }

    /// Runs what `body` builds for as long as what `condition` builds holds.
    pub fn while_loop(&mut self, condition: impl FnOnce(&mut Self) -> Expr, body: impl FnOnce(&mut Self)) {
        self.attempt(|k| {
            let head = k.new_block("while");
            k.build().br(head);
            k.enter(head);
            let condition = condition(k);
            let [inside, end] = k.fork("while_loop", condition, ["do", "endwhile"])?;
            k.fill(inside, head, body);
            k.enter(end);
            Ok(())
        });
    }

    /// Runs what `body` builds for each integer from `start` up to, and without, `end`. They are compared as signed,
    /// and two Rust numbers count in `i64`.
    pub fn for_range(&mut self, start: impl Into<Expr>, end: impl Into<Expr>, body: impl FnOnce(&mut Self, Expr)) {
        let bounds = [start.into(), end.into()];
        self.attempt(|k| {
            let ty = bounds.into_iter().find_map(|bound| k.type_of(bound)).unwrap_or(Type::I64);
            let (start, end) = (k.typed("for_range", bounds[0], ty)?, k.typed("for_range", bounds[1], ty)?);
            k.expect("for_range", start, k.module.int_width(ty).is_some(), || "integers")?;
            let (head, latch) = (k.new_block("for"), k.new_block("next"));
            k.build().br(head);
            let before = k.block;
            k.enter(head);
            let counter = k.build().phi(ty, &[(start, before)]);
            let goes_on = k.build().icmp(IntPredicate::Slt, counter, end);
            let [inside, after] = k.fork("for_range", k.expr(goes_on), ["do", "endfor"])?;
            k.fill(inside, latch, |k| body(k, k.expr(counter.into())));
            k.enter(latch);
            let mut build = k.build();
            let next = build.binary(BinaryOp::Add, counter, build.int(ty, 1));
            build.br(head);
            k.body.push_entry(counter, next, latch);
            k.enter(after);
            Ok(())
        });
    }

    /// Ends the work-item here. The end of the kernel needs no call of this.
    pub fn ret(&mut self) {
        self.attempt(|k| Ok(k.build().ret(None)));
    }

    fn new_block(&mut self, name: &str) -> Block {
        self.body.create_block(Some(self.module.name(name)))
    }

    fn enter(&mut self, block: Block) {
        self.body.place_block(block, None);
        self.block = block;
    }

    fn fork(&mut self, operation: &'static str, condition: Expr, names: [&str; 2]) -> Result<[Block; 2], Misuse> {
        let condition = self.typed(operation, condition, Type::I1)?;
        let [yes, no] = names.map(|name| self.new_block(name));
        self.build().cond_br(condition, yes, no);
        Ok([yes, no])
    }

    fn fill(&mut self, block: Block, next: Block, contents: impl FnOnce(&mut Self)) {
        self.enter(block);
        contents(self);
        if !self.has_left_block() {
            self.build().br(next);
        }
    }
}
