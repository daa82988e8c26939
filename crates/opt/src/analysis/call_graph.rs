//! Which functions call which.
//!
//! A call counts as direct if it names its callee, even through constant casts or aliases. Indirect calls have no
//! edges: they may reach any function whose address is taken, or that other modules can see.

use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;
use sinter_ir::{Body, Const, ConstKind, Func, GlobalKind, HandleSet, Inst, Module, SideTable};

use crate::cache::ModuleAnalysis;

/// The function that a call names, through any constant casts and an alias that linking cannot replace.
/// Its type may differ from the call's.
pub fn named_callee(module: &Module, body: &Body, call: Inst) -> Option<Func> {
    let global = module.strip_const_casts(body.callee(call)?.as_const()?).as_global()?;
    match module[global].kind {
        GlobalKind::Alias(target) if !module[global].symbol.linkage.is_interposable() => {
            module.function_under_casts(target)
        }
        _ => module.as_func(global),
    }
}

/// The direct calls between all functions, declarations included.
#[derive(Debug, Clone)]
pub struct CallGraph {
    graph: DiGraph<Func, ()>,
    nodes: SideTable<Func, NodeIndex>,
    sccs: Vec<Vec<Func>>,
    recursive: HandleSet<Func>,
    address_taken: HandleSet<Func>,
    calls_indirectly: HandleSet<Func>,
    calls_external: HandleSet<Func>,
}

impl CallGraph {
    /// The graph of all direct calls.
    pub fn new(module: &Module) -> Self {
        Self::of_calls(module, |_, _, _| true)
    }

    /// The graph with edges only for the calls that `counts` accepts, given the caller's body, the call and the callee.
    pub fn of_calls(module: &Module, mut counts: impl FnMut(&Body, Inst, Func) -> bool) -> Self {
        let (graph, sccs, recursive, address_taken, calls_indirectly, calls_external) = Default::default();
        let nodes = SideTable::filled(module.global_bound(), NodeIndex::end());
        let mut this = Self { graph, nodes, sccs, recursive, address_taken, calls_indirectly, calls_external };
        for func in module.functions() {
            this.nodes[func] = this.graph.add_node(func);
        }
        let mut escaping: Vec<Const> = module.globals().flat_map(|global| module[global].kind.operands()).collect();
        let mut last_caller = SideTable::<Func, Option<Func>>::default();
        for (caller, body) in module.bodies() {
            for inst in body.insts().filter(|&inst| !body[inst].op.is_debug()) {
                let mut operands = body.operands(inst);
                if let Some(callee) = named_callee(module, body, inst) {
                    operands = &operands[..operands.len() - 1];
                    if !module.is_defined(callee) && module.intrinsic(callee).is_none() {
                        this.calls_external.insert(caller);
                    }
                    if counts(body, inst, callee) && last_caller[callee].replace(caller) != Some(caller) {
                        this.graph.add_edge(this.nodes[caller], this.nodes[callee], ());
                    }
                } else if body.callee(inst).is_some_and(|to| !matches!(module.const_kind(to), Some(ConstKind::Asm(_))))
                {
                    this.calls_indirectly.insert(caller);
                }
                escaping.extend(operands.iter().filter_map(|operand| operand.as_const()));
            }
        }
        this.address_taken = functions_in(module, escaping);
        this.find_sccs();
        this
    }

    fn find_sccs(&mut self) {
        // Unlike petgraph's Tarjan, its Kosaraju does not recurse.
        for mut scc in kosaraju_scc(&self.graph) {
            scc.sort_unstable();
            if scc.len() > 1 || self.graph.contains_edge(scc[0], scc[0]) {
                scc.iter().for_each(|&node| _ = self.recursive.insert(self.graph[node]));
            }
            self.sccs.push(scc.into_iter().map(|node| self.graph[node]).collect());
        }
    }

    /// The groups of mutually recursive functions, each after all that it calls.
    pub fn bottom_up(&self) -> impl DoubleEndedIterator<Item = &[Func]> {
        self.sccs.iter().map(Vec::as_slice)
    }

    /// The functions that `func` calls directly, once each.
    pub fn callees(&self, func: Func) -> impl Iterator<Item = Func> + '_ {
        self.neighbours(func, Direction::Outgoing)
    }

    /// The functions that call `func` directly, once each.
    pub fn callers(&self, func: Func) -> impl Iterator<Item = Func> + '_ {
        self.neighbours(func, Direction::Incoming)
    }

    fn neighbours(&self, func: Func, direction: Direction) -> impl Iterator<Item = Func> + '_ {
        self.graph.neighbors_directed(self.nodes[func], direction).map(|node| self.graph[node])
    }

    /// Whether direct calls lead from `func` back to it.
    pub fn is_recursive(&self, func: Func) -> bool {
        self.recursive.contains(func)
    }

    /// Whether the module uses `func` other than to call it.
    pub fn is_address_taken(&self, func: Func) -> bool {
        self.address_taken.contains(func)
    }

    /// Whether `func` itself calls through a pointer.
    pub fn calls_indirectly(&self, func: Func) -> bool {
        self.calls_indirectly.contains(func)
    }

    /// Whether `func` itself calls a function that is only declared, intrinsics aside.
    pub fn calls_external(&self, func: Func) -> bool {
        self.calls_external.contains(func)
    }

    /// The graph, for petgraph's algorithms.
    pub(crate) fn graph(&self) -> &DiGraph<Func, ()> {
        &self.graph
    }
}

/// The functions that `constants` are made of.
fn functions_in(module: &Module, mut constants: Vec<Const>) -> HandleSet<Func> {
    let (mut found, mut seen) = (HandleSet::default(), FxHashSet::default());
    while let Some(constant) = constants.pop() {
        let parts = module.constant(constant).kind.operands();
        if let Some(func) = constant.as_global().and_then(|global| module.as_func(global)) {
            found.insert(func);
        } else if !parts.is_empty() && seen.insert(constant) {
            constants.extend(parts);
        }
    }
    found
}

impl ModuleAnalysis for CallGraph {
    fn compute(module: &Module) -> Self {
        Self::new(module)
    }
}
