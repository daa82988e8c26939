//! The calls that can carry an implicit argument, and which functions need what.
//!
//! Only a call that names its callee, with the callee's own type, can be given another operand. So unlike in
//! [`CallGraph`](crate::analysis::CallGraph), a call through a cast or an alias takes the function's address.

use std::collections::{BTreeSet, VecDeque};

use sinter_ir::{Body, ConstKind, Func, HandleSet, Inst, Module, Op, SideTable};

use super::error::{ImplicitArgError, Result};
use crate::analysis::{GlobalUses, User};

/// One call.
#[derive(Debug, Clone, Copy)]
pub(super) struct Site {
    pub(super) caller: Func,
    pub(super) callee: Func,
    pub(super) call: Inst,
}

impl Site {
    pub(super) fn body(self, module: &Module) -> &Body {
        module.body(self.caller).expect("a caller has a body")
    }
}

/// What each function needs.
pub(super) type Needs<T> = SideTable<Func, BTreeSet<T>>;

/// The function that `call` calls directly.
pub(super) fn direct_callee(module: &Module, body: &Body, call: Inst) -> Option<Func> {
    let callee = module.as_func(body.callee(call)?.as_global()?)?;
    (body[call].op.as_call()?.ty == module[callee].value_type()).then_some(callee)
}

/// The direct calls of a module.
#[derive(Default)]
pub(super) struct Calls {
    incoming: SideTable<Func, Vec<Site>>,
    outgoing: SideTable<Func, Vec<Site>>,
    address_taken: HandleSet<Func>,
}

impl Calls {
    pub(super) fn new(module: &Module, uses: &GlobalUses) -> Self {
        Self::with_disguised(module, uses, |_, _, _| None)
    }

    /// Also counts the call that `disguised` finds behind an instruction's use of a function's address.
    pub(super) fn with_disguised(
        module: &Module,
        uses: &GlobalUses,
        disguised: impl Fn(&Body, Inst, Func) -> Option<Inst>,
    ) -> Self {
        let mut calls = Self::default();
        for callee in module.functions() {
            for &user in uses.direct(callee) {
                let site = match user {
                    User::Inst { func: caller, inst, position } => {
                        let body = module.body(caller).expect("an instruction lies in a body");
                        if body[inst].op.is_debug() {
                            continue;
                        }
                        let is_callee = position + 1 == body.operands(inst).len();
                        let direct = (is_callee && direct_callee(module, body, inst).is_some()).then_some(inst);
                        direct.or_else(|| disguised(body, inst, callee)).map(|call| Site { caller, callee, call })
                    }
                    User::Const(label) if matches!(module.constant(label).kind, ConstKind::BlockAddress(..)) => {
                        continue;
                    }
                    _ => None,
                };
                if let Some(site) = site {
                    calls.incoming[callee].push(site);
                    calls.outgoing[site.caller].push(site);
                } else {
                    calls.address_taken.insert(callee);
                }
            }
        }
        calls
    }

    /// The calls to `callee`, in the module's order.
    pub(super) fn to(&self, callee: Func) -> &[Site] {
        &self.incoming[callee]
    }

    /// The calls to an intrinsic that is about to be replaced, which may have no other use.
    pub(super) fn to_intrinsic(&self, module: &Module, intrinsic: Func) -> Result<&[Site]> {
        let is_plain = |site: &Site| matches!(site.body(module)[site.call].op, Op::Call(_));
        if self.is_address_taken(intrinsic) || !self.to(intrinsic).iter().all(is_plain) {
            return Err(ImplicitArgError::IntrinsicEscapes { intrinsic: module.global_text(intrinsic).into() });
        }
        Ok(self.to(intrinsic))
    }

    pub(super) fn is_address_taken(&self, func: Func) -> bool {
        self.address_taken.contains(func)
    }

    /// `roots` and all that they call, however indirectly.
    pub(super) fn below(&self, roots: impl IntoIterator<Item = Func>) -> HandleSet<Func> {
        closure(roots, |func| self.outgoing[func].iter().map(|site| site.callee))
    }

    /// `roots` and all that call them, however indirectly.
    pub(super) fn above(&self, roots: impl IntoIterator<Item = Func>) -> HandleSet<Func> {
        closure(roots, |func| self.to(func).iter().map(|site| site.caller))
    }

    /// The least sets that hold `own` and are closed under calls. `lift` says what a callee's need is to the caller,
    /// given what that needs so far. Each need crosses each call once, so cycles and diamonds cost nothing extra.
    pub(super) fn propagate<T: Copy + Ord>(
        &self,
        own: impl IntoIterator<Item = (Func, T)>,
        mut lift: impl FnMut(Site, T, &BTreeSet<T>) -> Result<Option<T>>,
    ) -> Result<Needs<T>> {
        let mut needs = Needs::default();
        let mut pending: VecDeque<_> = own.into_iter().filter(|&(func, need)| needs[func].insert(need)).collect();
        while let Some((callee, need)) = pending.pop_front() {
            for &site in self.to(callee) {
                if let Some(lifted) = lift(site, need, &needs[site.caller])?
                    && needs[site.caller].insert(lifted)
                {
                    pending.push_back((site.caller, lifted));
                }
            }
        }
        Ok(needs)
    }
}

fn closure<I: Iterator<Item = Func>>(
    roots: impl IntoIterator<Item = Func>,
    next: impl Fn(Func) -> I,
) -> HandleSet<Func> {
    let (mut found, mut pending) = (HandleSet::default(), Vec::from_iter(roots));
    while let Some(func) = pending.pop() {
        if found.insert(func) {
            pending.extend(next(func));
        }
    }
    found
}
