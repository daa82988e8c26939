//! The verifier: LLVM's rules for a valid module, including those that LLVM leaves to its parser.
//!
//! Each file holds one family of rules and opens with their list. An instruction's shape is checked first, so the
//! other rules index its operands freely. Whatever is shared (a type, constant, attribute list or node) is checked
//! once, where it is first met.
//!
//! A dialect's version is a lower bound, so a rule applies only if every LLVM from that version on has it.

/// Leaves the rule with this fault unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($fault:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::verify::Fault::$($fault)+),
        }
    };
}

mod asm;
mod attachments;
mod attrs;
mod body;
mod calls;
mod casts;
mod constants;
mod debug;
mod exceptions;
mod fault;
mod finding;
mod globals;
mod intrinsics;
mod memory;
mod module_flags;
mod operation;
mod shape;
mod ssa;
mod types;
mod words;

use rustc_hash::{FxHashMap, FxHashSet};

pub use fault::Fault;
pub use finding::{Finding, Site, VerifyErrors};
pub use types::TypeClass;

use crate::body::Body;
use crate::handle::{Attachments, AttrList, Func, HandleSet, Name, Node, Type};
use crate::module::{Module, SoundNodes};
use crate::parallel;
use crate::value::Const;

/// The outcome of one family of rules: the first that is broken.
type Verdict = Result<(), Fault>;

impl Module {
    /// Checks the whole module against LLVM's rules, and gathers everything that is wrong with it.
    ///
    /// If [only debug info is at fault](VerifyErrors::is_only_debug_info), [`Module::strip_debug_info`] mends it.
    ///
    /// ```
    /// let module = sinter_parser::parse("define i32 @f() { %a = add i32 %a, 1  ret i32 %a }")?;
    /// let errors = module.verify().unwrap_err();
    /// assert_eq!(errors.findings()[0].place, "`%a = add i32 %a, 1` in `@f`");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn verify(&self) -> Result<(), VerifyErrors> {
        self.check().map(drop)
    }

    fn check(&self) -> Result<SoundNodes, VerifyErrors> {
        let mut verifier = Verifier::new(self);
        verifier.debug.trust_sound_nodes(self);
        verifier.check_globals();
        verifier.check_module_flags();
        verifier.check_module_debug_info();
        let bodies: Vec<_> = self.bodies().collect();
        if !verifier.passes_in_parallel(&bodies) {
            bodies.iter().for_each(|&(func, body)| verifier.check_body(func, body));
        }
        finding::describe(self, verifier.faults, |func| self.body(func))?;
        Ok(verifier.debug.into_sound_nodes(self))
    }

    /// Checks a module that has just been read, as LLVM's tools do. If only its debug info is invalid, that is
    /// stripped, and what was wrong with it is returned.
    pub fn verify_or_strip_debug_info(&mut self) -> Result<Option<VerifyErrors>, VerifyErrors> {
        match self.check() {
            Err(errors) if errors.is_only_debug_info() => {
                self.strip_debug_info();
                // Code may have used the result of a malformed debug call.
                self.verify().map(|()| Some(errors))
            }
            verdict => {
                self.sound_nodes = Some(verdict?);
                Ok(None)
            }
        }
    }

    /// Checks the header of `func`, and `body` as its body, which may be lent out.
    pub fn verify_function(&self, func: Func, body: &Body) -> Result<(), VerifyErrors> {
        let mut verifier = Verifier::new(self);
        verifier.check_global(func.into());
        verifier.check_global_debug_info(func.into());
        verifier.check_body(func, body);
        finding::describe(self, verifier.faults, |_| Some(body))
    }
}

/// What has been found, what need not be checked again, and tables whose storage serves one body after another.
#[derive(Clone)]
struct Verifier<'m> {
    module: &'m Module,
    faults: Vec<(Site, Fault)>,
    seen: Seen,
    ssa: ssa::Tables,
    debug: debug::Tables,
    /// The type that the landing pads and `resume`s of this body have so far.
    exception_type: Option<Type>,
}

#[derive(Clone, Default)]
struct Seen {
    types: HandleSet<Type>,
    constants: HandleSet<Const>,
    described_constants: HandleSet<Const>,
    intrinsics: HandleSet<Func>,
    attachment_lists: HandleSet<Attachments>,
    /// With the function type that they were put on.
    attr_lists: FxHashSet<(AttrList, Type)>,
    /// A node, the kind that it was attached as, and the type of the result where that matters.
    attached: FxHashSet<(Node, Name, Type)>,
    /// The keys that `blockaddress` may use for a function.
    block_keys: FxHashMap<Func, FxHashSet<Name>>,
}

impl<'m> Verifier<'m> {
    fn new(module: &'m Module) -> Self {
        let (seen, ssa, debug) = Default::default();
        Self { module, faults: Vec::new(), seen, ssa, debug, exception_type: None }
    }

    #[inline]
    fn report(&mut self, site: Site, verdict: Verdict) {
        if let Err(fault) = verdict {
            self.faults.push((site, fault));
        }
    }

    /// Whether threads were worth using and found nothing. Which of them meets a shared fault first is chance, so
    /// findings always come from a run in order.
    fn passes_in_parallel(&self, bodies: &[(Func, &Body)]) -> bool {
        let count = parallel::worker_count(bodies.iter().map(|(_, body)| body.inst_bound()).sum()).min(bodies.len());
        if count < 2 {
            return false;
        }
        let mut workers = vec![self.clone(); count];
        parallel::map(&mut workers, bodies, |worker, &(func, body)| worker.check_body(func, body));
        workers.iter().all(|worker| worker.faults.len() == self.faults.len())
    }
}
