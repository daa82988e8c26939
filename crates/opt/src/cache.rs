//! Analyses, computed when first asked for and kept until a pass changes what they describe.

use std::any::Any;
use std::sync::Arc;

use sinter_ir::{Body, Module};

bitflags::bitflags! {
    /// What a pass left as it was.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct Preserved: u8 {
        /// The blocks of each body and the edges between them.
        const CFG = 1;
        /// Everything: the pass changed nothing.
        const ALL = !0;
    }
}

impl Preserved {
    /// Anything may have changed.
    pub const NONE: Self = Self::empty();

    /// `self` if the pass changed something, and [`Preserved::ALL`] if not.
    pub fn if_changed(self, changed: bool) -> Self {
        if changed { self } else { Self::ALL }
    }
}

/// Facts about a whole module.
pub trait ModuleAnalysis: Any + Send + Sync {
    /// What a pass must preserve for the result to stay true.
    const NEEDS: Preserved = Preserved::ALL;

    /// Works the facts out.
    fn compute(module: &Module) -> Self;
}

/// Facts about one body.
pub trait FunctionAnalysis: Any + Send + Sync {
    /// What a pass must preserve for the result to stay true.
    const NEEDS: Preserved = Preserved::ALL;
    /// The analysis that this one is built on, or `()`.
    type Input: FunctionAnalysis;

    /// Works the facts out.
    fn compute(module: &Module, body: &Body, input: &Self::Input) -> Self;
}

impl FunctionAnalysis for () {
    const NEEDS: Preserved = Preserved::NONE;
    type Input = ();

    fn compute(_: &Module, _: &Body, (): &()) {}
}

/// The results for one module or body. They are shared, so a pass can hold one while it edits.
#[derive(Default)]
pub(crate) struct Cache {
    results: Vec<(Preserved, Arc<dyn Any + Send + Sync>)>,
}

impl Cache {
    pub(crate) fn get<A: Any + Send + Sync>(&self) -> Option<Arc<A>> {
        let (_, result) = self.results.iter().find(|(_, result)| result.is::<A>())?;
        Arc::clone(result).downcast().ok()
    }

    fn insert<A: Any + Send + Sync>(&mut self, needs: Preserved, result: A) -> Arc<A> {
        let result = Arc::new(result);
        self.results.push((needs, result.clone()));
        result
    }

    pub(crate) fn of_module<A: ModuleAnalysis>(&mut self, module: &Module) -> Arc<A> {
        self.get().unwrap_or_else(|| self.insert(A::NEEDS, A::compute(module)))
    }

    pub(crate) fn of_body<A: FunctionAnalysis>(&mut self, module: &Module, body: &Body) -> Arc<A> {
        if let Some(result) = self.get() {
            return result;
        }
        let result = match (&() as &dyn Any).downcast_ref() {
            Some(nothing) => A::compute(module, body, nothing),
            None => A::compute(module, body, &self.of_body(module, body)),
        };
        self.insert(A::NEEDS, result)
    }

    pub(crate) fn invalidate(&mut self, preserved: Preserved) {
        self.results.retain(|(needs, _)| preserved.contains(*needs));
    }
}
