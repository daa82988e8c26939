//! Decoding only the part of a library that another module leads to.

use rustc_hash::FxHashMap;
use sinter_ir::{Attachments, Const, Func, Global, HandleSet, Linkage, Module, Name, Node};

use super::Lazy;
use crate::error::ReadError;

impl Lazy<'_> {
    /// Decodes all that linking into `dest` with `only_needed` could take, and leaves the other globals out.
    pub fn read_needed_by(self, dest: &Module) -> Result<Module, ReadError> {
        let module = &self.module;
        let namesakes = dest.globals().filter_map(|global| module.find_global(dest.global_name(global)));
        let appending = module.globals().filter(|&global| module[global].symbol.linkage == Linkage::Appending);
        let roots = namesakes.chain(appending).map(Const::from).collect();
        self.read_reachable(roots)
    }

    fn read_reachable(mut self, roots: Vec<Const>) -> Result<Module, ReadError> {
        let mut search = Search { pending: roots, ..Search::default() };
        for global in self.module.globals() {
            if let Some(comdat) = self.module[global].symbol.comdat {
                search.comdats.entry(comdat).or_default().push(global);
            }
        }
        while let found @ [_, ..] = &search.next_globals(&self.module)[..] {
            self.decode(&found.iter().filter_map(|&global| self.module.as_func(global)).collect::<Vec<Func>>())?;
            found.iter().for_each(|&global| search.follow(&self.module, global));
        }
        let unreached = self.module.globals().filter(|&global| !search.constants.contains(global.into()));
        for global in unreached.collect::<Vec<Global>>() {
            self.module.remove_global(global);
        }
        Ok(self.finish()?)
    }
}

#[derive(Default)]
struct Search {
    pending: Vec<Const>,
    constants: HandleSet<Const>,
    nodes: HandleSet<Node>,
    /// The members of each comdat that has not been reached.
    comdats: FxHashMap<Name, Vec<Global>>,
}

impl Search {
    /// The new globals that the pending constants mention.
    fn next_globals(&mut self, module: &Module) -> Vec<Global> {
        let mut found = Vec::new();
        while let Some(constant) = self.pending.pop() {
            if self.constants.insert(constant) {
                self.pending.extend(module.constant(constant).kind.mentions());
                found.extend(constant.as_global());
            }
        }
        found
    }

    fn follow(&mut self, module: &Module, global: Global) {
        let data = &module[global];
        self.pending.extend(data.kind.operands());
        let members = data.symbol.comdat.and_then(|comdat| self.comdats.remove(&comdat));
        self.pending.extend(members.into_iter().flatten().map(Const::from));
        self.follow_tuples(module, data.attachments);
        if let Some(body) = module.as_func(global).and_then(|func| module.body(func)) {
            for inst in body.insts() {
                self.pending.extend(body.operands(inst).iter().filter_map(|operand| operand.as_const()));
                self.follow_tuples(module, body[inst].attachments);
            }
        }
    }

    /// The linker brings what tuples such as `!callees` name, but not what debug info does.
    fn follow_tuples(&mut self, module: &Module, list: Attachments) {
        let attached = module.attachments(list).iter().map(|attachment| attachment.node);
        let mut nodes: Vec<Node> = attached.filter(|&node| !self.nodes.contains(node)).collect();
        while let Some(node) = nodes.pop() {
            let data = module.node(node);
            if self.nodes.insert(node) && data.kind.is_none() {
                nodes.extend(data.nodes());
                self.pending.extend(data.operands.iter().flatten().filter_map(|operand| operand.as_const()));
            }
        }
    }
}
