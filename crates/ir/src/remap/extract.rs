//! Copying part of a module into a new one.

use rustc_hash::FxHashSet;

use super::Remap;
use crate::dialect::Dialect;
use crate::handle::{Global, Node};
use crate::module::Module;
use crate::value::Const;

impl Module {
    /// `roots` and the globals that their code and initializers lead to, in the module's order. Metadata leads nowhere.
    pub fn reachable_globals(&self, roots: impl IntoIterator<Item = Global>) -> Vec<Global> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending: Vec<Const> = roots.into_iter().map(Const::from).collect();
        while let Some(constant) = pending.pop() {
            if !seen.insert(constant) {
                continue;
            }
            pending.extend(self.constant(constant).kind.mentions());
            let Some(global) = constant.as_global() else { continue };
            found.push(global);
            pending.extend(self[global].kind.operands());
            if let Some(body) = self.as_func(global).and_then(|func| self.body(func)) {
                pending.extend(body.insts().flat_map(|inst| body.operands(inst)).filter_map(|used| used.as_const()));
            }
        }
        found.sort_by_cached_key(|&global| self.global_rank(global));
        found
    }

    /// A new module with the globals that are [reachable](Module::reachable_globals) from `roots`, under their names.
    ///
    /// Named metadata comes along, without the entries that are about globals or compile units left behind. Apart from
    /// a glance at each of those entries, the cost follows the size of the copy.
    ///
    /// ```
    /// let library = sinter_parser::parse("@a = global ptr @b  @b = global i8 0  @c = global i8 1")?;
    /// let part = library.extract(library.find_global("a"));
    /// assert!(part.find_global("b").is_some() && part.find_global("c").is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn extract(&self, roots: impl IntoIterator<Item = Global>) -> Module {
        let (mut to, mut map) = (self.empty_like(self.dialect), Remap::default());
        self.copy_globals(self.reachable_globals(roots), &mut to, &mut map);
        self.extract_named_metadata(&mut to, &mut map);
        map.finish(&mut to);
        to
    }

    /// A copy of the whole module in which every pointer is `ptr`.
    pub(crate) fn with_opaque_pointers(&self) -> Module {
        let mut to = self.empty_like(Dialect { typed_pointers: false, ..self.dialect });
        self.copy_into(&mut to, Remap::default());
        to
    }

    /// Copies the whole module into an empty one, with the types that `map` has in place of its own.
    pub(crate) fn copy_into(&self, to: &mut Module, mut map: Remap) {
        self.copy_globals(self.globals().collect(), to, &mut map);
        for (name, nodes) in self.all_named_metadata() {
            *to.named_metadata_mut(self.bytes(name)) =
                nodes.iter().map(|&node| map.between(self, to).node(node)).collect();
        }
        map.finish(to);
    }

    /// Copies `globals`, which mention no others. The map has yet to be finished.
    fn copy_globals(&self, globals: Vec<Global>, to: &mut Module, map: &mut Remap) {
        let mut copies = Vec::new();
        for global in globals {
            let header = map.between(self, to).global_header(&self[global]);
            let kind = self[global].symbol.comdat.and_then(|comdat| self.comdat(comdat));
            if let Some((comdat, kind)) = header.symbol.comdat.zip(kind) {
                to.set_comdat(comdat, kind);
            }
            let copy = to.add_global(header);
            // Where pointers become typed, users expect an `i8*`.
            let expected = map.between(self, to).ty(self.const_type(global.into()));
            map.map_global(global, to.const_pointer_cast(copy.into(), expected));
            copies.push((global, copy));
        }
        for (global, copy) in copies {
            let mut data = to[copy].clone();
            map.between(self, to).global_contents(&mut data);
            to[copy] = data;
            if let Some((body, copy)) = map.between(self, to).body_of(global).zip(to.as_func(copy)) {
                to.set_body(copy, body);
            }
        }
    }

    fn extract_named_metadata(&self, to: &mut Module, map: &mut Remap) {
        for (name, nodes) in self.all_named_metadata() {
            let name = self.bytes(name);
            let is_wanted = |&node: &Node| match name {
                b"llvm.dbg.cu" => map.copy_of(node).is_some(),
                b"llvm.module.flags" => true,
                _ => self.subjects(node).all(|global| matches!(map.constants.get(&global.into()), Some(Some(_)))),
            };
            let mut kept: Vec<Node> = nodes.iter().copied().filter(is_wanted).collect();
            if kept.is_empty() && !nodes.is_empty() {
                continue;
            }
            kept.iter_mut().for_each(|node| *node = map.between(self, to).node(*node));
            *to.named_metadata_mut(name) = kept;
        }
    }
}
