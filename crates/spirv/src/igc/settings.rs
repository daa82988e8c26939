//! `!IGCMetadata`: a tree of records, each a node that starts with its name.

use sinter_ir::{Const, Metadata, Module, Node, NodeData};

const ROOT: &str = "IGCMetadata";

fn root(module: &Module) -> Option<Node> {
    module.named_metadata(ROOT)?.first().copied()
}

fn field(module: &Module, record: Node, name: &str) -> Option<Node> {
    let is_named = |&field: &Node| module.node(field).operand(0) == Some(module.md_string(name));
    module.node(record).nodes().find(is_named)
}

/// A number among the compiler's options.
pub(super) fn compile_option(module: &Module, name: &str) -> Option<i64> {
    let option = field(module, field(module, root(module)?, "compOpt")?, name)?;
    module.as_int(module.node(option).operand(1)?.as_const()?)?.to_i64()
}

/// Sets a capability to true, and keeps all else.
pub(super) fn set_capability(module: &mut Module, name: &str) {
    let empty = |name: &str| module.tuple([module.md_string(name)]);
    let root = root(module).unwrap_or_else(|| empty("ModuleMD"));
    let capabilities = field(module, root, "capabilities").unwrap_or_else(|| empty("capabilities"));
    let flag = module.tuple([module.md_string(name), Const::TRUE.into()]);
    let root = with_field(module, root, "capabilities", with_field(module, capabilities, name, flag));
    let roots = module.named_metadata_mut(ROOT);
    roots.splice(..roots.len().min(1), [root]);
}

fn with_field(module: &Module, record: Node, name: &str, new: Node) -> Node {
    let (mut operands, old) = (module.node(record).operands.to_vec(), field(module, record, name).map(Metadata::from));
    match operands.iter_mut().find(|operand| old.is_some() && **operand == old) {
        Some(operand) => *operand = Some(new.into()),
        None => operands.push(Some(new.into())),
    }
    module.intern_node(NodeData { kind: None, distinct: false, operands: operands.into() })
}
