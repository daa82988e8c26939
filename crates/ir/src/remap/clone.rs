//! Copying a function within its module.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Remap;
use crate::body::Body;
use crate::constant::ConstKind;
use crate::di::Kind;
use crate::handle::{Func, Name, Node, Type};
use crate::metadata::NodeData;
use crate::module::Module;

impl Module {
    /// Adds a copy of `func` after all other globals, outside any comdat. If `name` is taken it gets a number.
    ///
    /// Instructions and blocks have the same handles in both bodies, and calls to `func` still call `func`. The copy
    /// has its own subprogram, with everything scoped to it, and its own alias scopes and loop ids.
    ///
    /// ```
    /// let mut module = sinter_parser::parse("define void @f() { ret void }")?;
    /// module.clone_function(module.find_function("f").unwrap(), "g");
    /// assert!(module.to_string().contains("define void @g()"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn clone_function(&mut self, func: Func, name: impl AsRef<[u8]>) -> Func {
        let mut data = self[func].clone();
        (data.name, data.symbol.comdat) = (Some(self.name(name)), None);
        let copy = self.add_global(data.clone());
        let copy = self.as_func(copy).expect("a copy of a function is a function");
        let Some(mut body) = self.body(func).cloned() else { return copy };

        let mut map = Remap::default();
        map.copy_identities(self, &body);
        own_nodes(self, func, &body).into_iter().for_each(|node| map.copy_node(node));
        for &(key, _) in body.addressed_blocks() {
            let ty = self.pointer_to(Type::I8, self[func].address_space());
            let [old, new] = [func, copy].map(|owner| self.intern_const(ty, ConstKind::BlockAddress(owner, key)));
            map.constants.insert(old, Some(new));
        }
        let mut mapper = map.within(self);
        mapper.body(&mut body);
        self[copy].attachments = mapper.attachments(data.attachments);
        map.finish(self);
        self.set_body(copy, body);
        copy
    }
}

/// The subprogram and loop ids of `func`, and the nodes that lead to them from its body.
fn own_nodes(module: &Module, func: Func, body: &Body) -> FxHashSet<Node> {
    let subprogram = module.subprogram(func);
    let mut own: Vec<Node> = subprogram.into_iter().collect();
    let mut pending = own.clone();
    for inst in body.insts() {
        let attachments = module.attachments(body[inst].attachments).iter();
        own.extend(module.attached(body[inst].attachments, Name::LOOP));
        pending.extend(attachments.map(|attachment| attachment.node).chain(body[inst].loc));
        pending.extend(body.operands(inst).iter().filter_map(|operand| operand.as_node()));
    }

    let (mut users, mut seen) = (FxHashMap::<Node, Vec<Node>>::default(), FxHashSet::default());
    while let Some(node) = pending.pop() {
        if (Some(node) == subprogram || may_be_local(module.node(node))) && seen.insert(node) {
            for operand in module.node(node).nodes() {
                users.entry(operand).or_default().push(node);
                pending.push(operand);
            }
        }
    }

    let mut found = FxHashSet::default();
    while let Some(node) = own.pop() {
        if found.insert(node) {
            own.extend(users.remove(&node).unwrap_or_default());
        }
    }
    found
}

/// Types, units and other subprograms are shared, even where they mention the function.
fn may_be_local(node: &NodeData) -> bool {
    use Kind::{ImportedEntity, Label, LexicalBlock, LexicalBlockFile, LocalVariable, Location};
    matches!(
        node.kind,
        None | Some(Location | LexicalBlock | LexicalBlockFile | LocalVariable | Label | ImportedEntity)
    )
}
