//! Inlining through an `invoke`: exceptions that left the callee must reach the invoke's handler.
//!
//! The invoke first becomes a call and a branch. In the copied code, calls that may unwind become invokes, landing
//! pads also catch what the handler does, and each `resume` jumps to the handler's code.

use sinter_ir::{AttrKind, Block, Body, Builder, ConstKind, Flags, Inst, Module, Name, Op, Position, Use, Value};
use smallvec::SmallVec;

use super::Site;

/// The unwind edge that an invoke had.
pub(super) struct Unwind {
    handler: Block,
    /// Each phi of the handler, and what it got along the edge.
    incoming: Vec<(Inst, Value)>,
}

impl Unwind {
    /// Makes the call a plain one, if it is an invoke.
    pub(super) fn detach(Site { module, call, .. }: Site<'_>, body: &mut Body) -> Option<Self> {
        let Op::Invoke(details) = body[call].op else { return None };
        let (block, callee) = (body.block_of(call), body.callee(call)?);
        let (normal, handler) = (body.targets(call).next()?, body.targets(call).nth(1)?);

        let is_entry = |user: Inst| body[user].op.is_phi() && body.block_of(user) == handler;
        let entries: Vec<_> = body.uses(block).filter(|found| is_entry(found.user)).collect();
        let incoming = entries.iter().map(|entry| (entry.user, body.operand(entry.user, entry.position - 1))).collect();
        for entry in entries {
            // The last entry takes its place, so that a handler shared by many invokes is not rewritten for each.
            let last = body.operands(entry.user).len() - 2;
            body.set_operand(entry.user, entry.position - 1, body.operand(entry.user, last));
            body.set_operand(entry.user, entry.position, body.operand(entry.user, last + 1));
            body.truncate_operands(entry.user, last);
        }

        body.truncate_operands(call, body.arguments(call).len());
        body.push_operands(call, &[callee]);
        body[call].op = Op::Call(details);
        let (after, loc) = (body.after(call), body[call].loc);
        let branch = Builder::new(module, body, after).with_loc(loc).br(normal);
        let id = module.attached(body[call].attachments, Name::LOOP);
        body[branch].attachments = module.with_attachment(body[branch].attachments, Name::LOOP, id);
        Some(Self { handler, incoming })
    }

    /// Leads whatever unwinds out of `insts` to the handler.
    pub(super) fn attach(self, Site { module, .. }: Site<'_>, body: &mut Body, insts: &[Inst]) {
        let pad = body.block_insts(self.handler).find(|&inst| body[inst].op.is_exception_pad());
        let pad = pad.expect("an invoke unwinds to a pad");
        let mut resumes = Vec::new();
        // From the end, so that each split moves little.
        for &inst in insts.iter().rev() {
            match body[inst].op {
                Op::Call(_) if may_unwind(module, body, inst) => self.make_invoke(module, body, inst),
                Op::LandingPad { cleanup } => {
                    let clauses = SmallVec::<[Value; 4]>::from_slice(body.operands(pad));
                    body.push_operands(inst, &clauses);
                    body[inst].op =
                        Op::LandingPad { cleanup: cleanup || body[pad].op == Op::LandingPad { cleanup: true } };
                }
                Op::Resume => resumes.push(inst),
                _ => {}
            }
        }
        if !resumes.is_empty() {
            self.forward(module, body, pad, &resumes);
        }
        for &(phi, _) in &self.incoming {
            if body.operands(phi).is_empty() {
                Builder::erase(module, body, phi);
            }
        }
    }

    fn make_invoke(&self, module: &Module, body: &mut Body, inst: Inst) {
        let (Op::Call(call), Some(callee), Some(next)) = (body[inst].op, body.callee(inst), body.next_inst(inst))
        else {
            return;
        };
        let name = [body.name(inst).map_or(&[][..], |name| module.bytes(name)), b".noexc"].concat();
        let normal = body.split_block(next, Some(module.name(name)));
        body.truncate_operands(inst, body.operands(inst).len() - 1);
        body.push_operands(inst, &[normal.into(), self.handler.into(), callee]);
        (body[inst].op, body[inst].flags) = (Op::Invoke(call), Flags::empty());
        for &(phi, value) in &self.incoming {
            body.push_entry(phi, value, body.block_of(inst));
        }
    }

    /// Only an unwind edge may enter a landing pad, so `resumes` jump to just after it.
    fn forward(&self, module: &Module, body: &mut Body, pad: Inst, resumes: &[Inst]) {
        // An earlier call may have made the join, and a row of them should not make a row of joins.
        let (joined, carried) = match self.existing_join(body, pad) {
            Some(joined) => (joined, self.incoming.clone()),
            None => self.make_join(module, body, pad),
        };
        for phi in body.phis(joined).collect::<Vec<Inst>>() {
            let passed = body.incoming(phi, self.handler).expect("a phi has an entry for each predecessor");
            let value = carried.iter().find(|pair| passed == pair.0.into()).map_or(passed, |pair| pair.1);
            for &resume in resumes {
                let value = if passed == pad.into() { body.operand(resume, 0) } else { value };
                body.push_entry(phi, value, body.block_of(resume));
            }
        }
        for &resume in resumes {
            body[resume].op = Op::Br;
            body.set_operands(resume, &[joined.into()]);
        }
    }

    /// The handler's phis and its pad.
    fn values(&self, pad: Inst) -> impl Iterator<Item = Inst> {
        self.incoming.iter().map(|pair| pair.0).chain([pad])
    }

    /// The block to whose phis the handler passes its values, if that is all it does.
    fn existing_join(&self, body: &Body, pad: Inst) -> Option<Block> {
        let joined = body.targets(body.next_inst(pad).filter(|&next| body[next].op == Op::Br)?).next()?;
        let passes_on = |Use { user, position }| {
            body[user].op.is_phi()
                && body.block_of(user) == joined
                && body.operand(user, position + 1) == self.handler.into()
        };
        let is_own = |value: Value| value.as_inst().is_some_and(|inst| body.block_of(inst) == self.handler);
        let comes_round = self.incoming.iter().any(|pair| is_own(pair.1));
        (!comes_round && self.values(pad).all(|value| body.uses_with_debug(value).all(passes_on))).then_some(joined)
    }

    /// Moves the handler's code to a block with a phi for each of its values. Returns that, and `incoming` as it is now.
    fn make_join(&self, module: &Module, body: &mut Body, pad: Inst) -> (Block, Vec<(Inst, Value)>) {
        let name = [body.name(self.handler).map_or(&[][..], |name| module.bytes(name)), b".body"].concat();
        let code = body.next_inst(pad).expect("a landing pad is not a terminator");
        let joined = body.split_block(code, Some(module.name(name)));
        Builder::new(module, body, body.after(pad)).br(joined);

        let mut phis = Vec::new();
        for outer in self.values(pad) {
            let ty = body[outer].ty;
            let phi = Builder::new(module, body, Position::Before(code)).phi(ty, &[]);
            body.replace_uses(outer, phi);
            body.push_entry(phi, outer, self.handler);
            phis.push((outer, phi));
        }
        // In a loop, what came along the edge may be one of the values that were just replaced.
        let current =
            |value: Value| phis.iter().find(|pair| value == pair.0.into()).map_or(value, |pair| pair.1.into());
        (joined, self.incoming.iter().map(|&(phi, value)| (phi, current(value))).collect())
    }
}

fn may_unwind(module: &Module, body: &Body, call: Inst) -> bool {
    match body.callee(call).and_then(|callee| module.const_kind(callee)) {
        Some(ConstKind::Asm(asm)) => asm.unwinds,
        _ => !module.call_has(body, call, AttrKind::NoUnwind) && module.called_intrinsic(body, call).is_none(),
    }
}
