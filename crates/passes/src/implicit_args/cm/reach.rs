//! What kernels and fixed-signature functions need, through the subroutines that they call.

use sinter_ir::{CallingConv, ConstKind, Func, Handle, HandleSet, Module};

use super::value::Implicit;
use crate::implicit_args::calls::{Calls, Needs, Site, direct_callee};
use crate::implicit_args::error::Result;

/// Something that a function does, itself or in a subroutine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    Reads(Implicit),
    CallsUnknown,
    /// Calls the fixed-signature function with this index.
    CallsFixed(usize),
}

pub(super) struct Reach {
    /// The definitions whose signature may not change, in the module's order.
    pub(super) fixed: Vec<Func>,
    facts: Needs<Fact>,
    /// Not empty for those that call a fixed-signature function which wants the buffer.
    calls_wanting: Needs<()>,
}

impl Reach {
    pub(super) fn new(
        module: &Module,
        calls: &Calls,
        kernels: &HandleSet<Func>,
        reads: &[(Site, Implicit)],
    ) -> Result<Self> {
        let has_fixed_signature = |&func: &Func| {
            !kernels.contains(func)
                && module.function(func).conv != CallingConv::SPIR_KERNEL
                && (!module[func].symbol.linkage.is_local() || calls.is_address_taken(func))
        };
        let fixed: Vec<Func> = module.bodies().map(|(func, _)| func).filter(has_fixed_signature).collect();
        let is_fixed: HandleSet<Func> = fixed.iter().copied().collect();

        let reads = reads.iter().map(|&(site, value)| (site.caller, Fact::Reads(value)));
        let unknown = callers_of_unknown(module).map(|func| (func, Fact::CallsUnknown));
        let to_fixed = fixed.iter().flat_map(|&func| calls.to(func));
        let own = reads.chain(unknown).chain(to_fixed.map(|site| (site.caller, Fact::CallsFixed(site.callee.index()))));
        let facts = calls.propagate(own, |site, fact, known| {
            // Of two fixed callees one is not the root itself, which is all that matters; more would be quadratic.
            let is_fixed_call = |fact: &Fact| matches!(fact, Fact::CallsFixed(_));
            let has_enough = is_fixed_call(&fact) && known.iter().nth_back(1).is_some_and(is_fixed_call);
            Ok((!is_fixed.contains(site.callee) && !has_enough).then_some(fact))
        })?;

        let mut reach = Self { fixed, facts, calls_wanting: Needs::default() };
        let wanting = reach.fixed.iter().filter(|&&func| reach.wants_buffer(func));
        let own = wanting.flat_map(|&func| calls.to(func)).map(|site| (site.caller, ()));
        reach.calls_wanting =
            calls.propagate(own, |site, (), _| Ok((!is_fixed.contains(site.callee)).then_some(())))?;
        Ok(reach)
    }

    /// The values that `func` and its subroutines read, in canonical order.
    pub(super) fn needs(&self, func: Func) -> impl Iterator<Item = Implicit> {
        self.facts[func].iter().map_while(|&fact| if let Fact::Reads(value) = fact { Some(value) } else { None })
    }

    /// Whether a fixed-signature function reads the buffer, or calls something that might.
    pub(super) fn wants_buffer(&self, func: Func) -> bool {
        self.facts[func].iter().any(|&fact| fact != Fact::CallsFixed(func.index()))
    }

    /// Whether a kernel must provide the buffer.
    pub(super) fn requires_buffer(&self, kernel: Func) -> bool {
        self.facts[kernel].contains(&Fact::CallsUnknown) || !self.calls_wanting[kernel].is_empty()
    }
}

/// The functions that call a pointer, or a declaration that is no intrinsic.
fn callers_of_unknown(module: &Module) -> impl Iterator<Item = Func> {
    module.bodies().filter_map(|(func, body)| {
        let is_unknown = |call| match direct_callee(module, body, call) {
            Some(callee) => !module.is_defined(callee) && module.intrinsic(callee).is_none(),
            None => body.callee(call).is_some_and(|to| !matches!(module.const_kind(to), Some(ConstKind::Asm(_)))),
        };
        body.insts().any(is_unknown).then_some(func)
    })
}
