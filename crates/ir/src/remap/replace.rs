//! Replacing globals wherever they are mentioned.

use super::Remap;
use crate::handle::{Func, Global, Handle, Node};
use crate::module::Module;
use crate::value::Const;

impl Module {
    /// Puts `new` in place of `old` in all bodies, constants and metadata, through a cast if their types differ.
    /// `old` itself stays, unused. This walks the whole module, so use [`Module::replace_globals`] for several.
    pub fn replace_global(&mut self, old: impl Into<Global>, new: impl Into<Const>) {
        self.replace_globals(&[(old.into(), new.into())]);
    }

    /// Does [`Module::replace_global`] for all pairs at once. A replacement is not itself replaced.
    pub fn replace_globals(&mut self, pairs: &[(Global, Const)]) {
        let mut map = Remap::default();
        for &(old, new) in pairs {
            map.map_global(old, self.const_pointer_cast(new, self.const_type(old.into())));
        }
        self.replace_constants(map);
    }

    pub(crate) fn replace_constants(&mut self, mut map: Remap) {
        for func in self.functions().collect::<Vec<Func>>() {
            self.edit_body(func, |module, body| {
                let mut mapper = map.within(module);
                body.map_all_operands(|operand| mapper.value(operand));
            });
        }
        for global in self.globals().collect::<Vec<Global>>() {
            let mut data = self[global].clone();
            map.within(self).global_contents(&mut data);
            self[global] = data;
        }
        self.replace_constants_in_nodes(map);
    }

    pub(super) fn replace_constants_in_nodes(&mut self, mut map: Remap) {
        for node in (0..self.node_bound()).map(Node::from_index) {
            let old = self.node(node);
            if old.operands.iter().flatten().any(|operand| operand.as_const().is_some()) {
                let new = map.within(self).node_data(old);
                if new != *old {
                    self.set_node(node, new);
                }
            }
        }
    }
}
