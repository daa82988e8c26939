//! The mechanics of inlining. Which calls to inline is the caller's choice.
//!
//! [`inline_call`] inlines one call, one level deep, and [`inline_calls`] all that a policy picks. Nothing is
//! simplified on the way. No `llvm.lifetime`, `llvm.assume` or scope declarations are added, since some drivers
//! refuse them; so what `noalias` and `align` said of the callee's parameters is forgotten.

mod attrs;
mod check;
mod copy;
mod driver;
mod locations;
mod modes;
mod stack;
mod unwind;

pub use check::NotInlined;
pub use driver::inline_calls;
use sinter_ir::{AttrKind, Block, Body, Builder, CastOp, Flags, Func, Inst, Module, Op, Position, Remap, Value};

use self::unwind::Unwind;

/// How to inline.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct InlineOptions {
    /// Whether the caller's attributes change to allow for the callee's code, as when a fast-math function takes in
    /// an exact one. Without it, such a call is not inlined.
    pub merge_attributes: bool,
}

impl InlineOptions {
    /// Leaves the caller's attributes as they are.
    pub const KEEP_ATTRIBUTES: Self = Self { merge_attributes: false };
}

impl Default for InlineOptions {
    fn default() -> Self {
        Self { merge_attributes: true }
    }
}

/// What took the place of a call.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Inlined {
    /// The copies of the callee's instructions, in its order, without its returns.
    pub insts: Vec<Inst>,
}

/// A call that is being inlined.
#[derive(Clone, Copy)]
struct Site<'a> {
    module: &'a Module,
    caller: Func,
    call: Inst,
    callee: Func,
    /// The callee's body.
    source: &'a Body,
}

/// Replaces `call` with a copy of the body of `callee`, even if that is `noinline`.
///
/// `caller` is the body of `caller_func`, lent out by the module. On an error nothing has changed.
pub fn inline_call(
    module: &mut Module,
    caller: &mut Body,
    caller_func: Func,
    call: Inst,
    callee: Func,
    options: InlineOptions,
) -> Result<Inlined, NotInlined> {
    let mut series = Series::default();
    let inlined = series.inline(module, caller, caller_func, call, callee, options);
    series.finish(module, caller);
    inlined
}

/// Inlining of many calls in one body.
///
/// A callee may return its argument, which may be the result of a call that is inlined next, and so on. So that the
/// uses are not dragged back along that whole row, each such call stays as a cast until the end.
#[derive(Debug, Default)]
#[must_use = "the body is invalid until `finish`"]
pub struct Series {
    casts: Vec<Inst>,
}

impl Series {
    /// Removes the casts, which leaves the body valid.
    pub fn finish(self, module: &Module, body: &mut Body) {
        for cast in self.casts.into_iter().rev() {
            // In unreachable code, calls can feed each other.
            match body.operands(cast).first() {
                Some(&result) if result != cast.into() => body.replace(cast, result),
                _ => Builder::erase(module, body, cast),
            }
        }
    }

    fn replace(&mut self, body: &mut Body, call: Inst, result: Value) {
        if !(body.arguments(call).contains(&result) && result.as_inst().is_some_and(|inst| body.callee(inst).is_some()))
        {
            return body.replace(call, result);
        }
        body[call].op = Op::Cast(CastOp::Bitcast);
        body.set_operands(call, &[result]);
        self.casts.push(call);
    }

    /// As [`inline_call`].
    pub fn inline(
        &mut self,
        module: &mut Module,
        caller: &mut Body,
        caller_func: Func,
        call: Inst,
        callee: Func,
        options: InlineOptions,
    ) -> Result<Inlined, NotInlined> {
        if callee == caller_func {
            return Err(NotInlined::Recursive);
        }
        let source = module.body(callee).ok_or(NotInlined::NoBody)?;
        let site = Site { module, caller: caller_func, call, callee, source };
        check::callee(module, callee, source)?;
        check::site(site, caller)?;
        modes::check(site, options)?;

        let mut map = Remap::default();
        let inlined = site.splice(caller, &mut map, self);
        map.finish(module);
        attrs::adopt_runtime(module, caller_func, callee);
        if options.merge_attributes {
            attrs::merge(module, caller_func, callee);
        }
        Ok(inlined)
    }
}

/// Whether a copy of `body` needs no blocks of its own.
fn is_straight(body: &Body) -> bool {
    body.next_block(body.entry()).is_none()
        && body.terminator(body.entry()).is_some_and(|last| body[last].op == Op::Ret)
}

impl Site<'_> {
    /// The call stays until the end, to mark where the caller goes on.
    fn splice(self, body: &mut Body, map: &mut Remap, series: &mut Series) -> Inlined {
        let unwind = Unwind::detach(self, body);
        let arguments = stack::arguments(self, body);
        let saved_stack = stack::save(self, body);
        let keeps_returns = body[self.call].flags.contains(Flags::MUSTTAIL) && check::has_musttail(self.source);

        let head = body.block_of(self.call);
        let exit = (!is_straight(self.source)).then(|| self.split(body));
        let start = if exit.is_some() { Position::End(head) } else { Position::Before(self.call) };
        let mut insts = copy::body(self, body, map, &arguments, start, exit);
        let returns: Vec<Inst> = insts.extract_if(.., |inst| body[*inst].op == Op::Ret).collect();
        attrs::adjust_calls(self, body, &insts);
        if let Some(unwind) = unwind {
            unwind.attach(self, body, &insts);
        }

        if keeps_returns {
            // A `musttail` call must stay next to its `ret`, and the caller had nothing left to do but return.
            return self.drop_tail(body, exit, insts);
        }
        if let Some(saved) = saved_stack {
            stack::restore(self, body, saved);
        }
        match self.join(body, head, exit, &returns).filter(|&result| result != self.call.into()) {
            Some(result) => series.replace(body, self.call, result),
            None => Builder::erase(self.module, body, self.call),
        }
        Inlined { insts }
    }

    /// Moves the call and what follows it to a new block.
    fn split(self, body: &mut Body) -> Block {
        stack::keep_allocas_in_entry(self, body);
        let name = [self.module.global_name(self.callee), b".exit"].concat();
        body.split_block(self.call, Some(self.module.name(name)))
    }

    fn drop_tail(self, body: &mut Body, exit: Option<Block>, insts: Vec<Inst>) -> Inlined {
        let tail: Vec<Inst> = std::iter::successors(Some(self.call), |&inst| body.next_inst(inst)).collect();
        tail.into_iter().rev().for_each(|inst| Builder::erase(self.module, body, inst));
        exit.into_iter().for_each(|exit| body.erase_block(exit));
        Inlined { insts }
    }

    /// Leads the copied `returns` to the call, and gives the value that they bring.
    fn join(self, body: &mut Body, head: Block, exit: Option<Block>, returns: &[Inst]) -> Option<Value> {
        let returned = |body: &Body, ret: Inst| body.operands(ret).first().copied();
        let result = match *returns {
            [] => None,
            [only] => returned(body, only),
            _ => returned(body, returns[0]).map(|_| {
                let entries = returns.iter().map(|&ret| (body.operand(ret, 0), body.block_of(ret)));
                let (entries, call): (Vec<_>, _) = (entries.collect(), body[self.call]);
                let position = body.start_of(body.block_of(self.call));
                let phi = Builder::new(self.module, body, position).phi(call.ty, &entries);
                body[phi].name = call.name;
                phi.into()
            }),
        };
        match (exit, returns) {
            (None, _) => returns.iter().for_each(|&ret| body.erase(ret)),
            (Some(exit), &[only]) if self.may_merge(body, head, only) => {
                let last = body.block_of(only);
                body.erase(only);
                body.move_tail(body.first_inst(exit).expect("the exit holds the call"), Position::End(last));
                body.redirect_phis(exit, last);
                body.set_name(last, body.name(exit));
                body.place_block(last, Some(exit));
                body.erase_block(exit);
            }
            (Some(exit), _) => {
                for &ret in returns {
                    body[ret].op = Op::Br;
                    body.set_operands(ret, &[exit.into()]);
                }
            }
        }
        result
    }

    /// Whether the caller's tail may join the block of the only return. It must not if a call there is sure to be
    /// inlined next: the growing tail would be moved again for each link of a chain.
    fn may_merge(self, body: &Body, head: Block, ret: Inst) -> bool {
        let is_inlined_next = |inst| self.module.call_has(body, inst, AttrKind::AlwaysInline);
        body.block_of(ret) != head && !body.block_insts(body.block_of(ret)).any(is_inlined_next)
    }
}
