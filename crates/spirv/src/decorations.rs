//! A typed view of the `!spirv.Decorations` and `!spirv.ParameterDecorations` metadata.
//!
//! Only the value itself is looked at: nothing is inherited through a cast, a `getelementptr` or a phi.

use sinter_ir::{Body, Func, Global, Handle, Module, Name, Node, NodeData, Value, ValueKind};

/// One decoration.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decoration {
    /// `CacheControlLoadINTEL`
    LoadCache(CacheControl),
    /// `CacheControlStoreINTEL`
    StoreCache(CacheControl),
    /// `HostAccessINTEL`, under either of its ids.
    HostAccess {
        /// What the host may do with the variable.
        access: u64,
        /// What the host calls it.
        name: Name,
    },
    /// Any other.
    Other {
        /// SPIR-V's number for it.
        id: u64,
        /// Its node, whose operands follow the id.
        node: Node,
    },
}

/// How one level of cache is to treat accesses through a pointer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CacheControl {
    /// 0 is the nearest.
    pub level: u64,
    /// SPIR-V's number for the treatment; loads and stores number theirs differently.
    pub control: u64,
}

/// A decoration whose operands are not those that its id calls for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("decoration {id} should have {wanted} after its id")]
pub struct Malformed {
    /// SPIR-V's number for the decoration.
    pub id: u64,
    wanted: &'static str,
}

/// The decorations of one value.
#[derive(Debug, Clone, Copy)]
pub struct Decorations<'a> {
    module: &'a Module,
    list: Option<Node>,
}

impl<'a> Decorations<'a> {
    /// Those of a global variable.
    pub fn of_global(module: &'a Module, global: Global) -> Self {
        let list =
            module[global].as_variable().and(module.find_attached(module[global].attachments, "spirv.Decorations"));
        Self { module, list }
    }

    /// Those of an operand in `body`, which belongs to `func`.
    pub fn of_value(module: &'a Module, func: Func, body: &Body, value: Value) -> Self {
        let list = match (value.kind(), value.as_global()) {
            (_, Some(global)) => return Self::of_global(module, global),
            (ValueKind::Inst(inst), _) => module.find_attached(body[inst].attachments, "spirv.Decorations"),
            (ValueKind::Param(param), _) => module
                .find_attached(module[func].attachments, "spirv.ParameterDecorations")
                .and_then(|lists| module.node(lists).operand(param.index())?.as_node()),
            _ => None,
        };
        Self { module, list }
    }

    /// Each in order. Entries that do not start with an id are passed over.
    pub fn iter(self) -> impl Iterator<Item = Result<Decoration, Malformed>> + 'a {
        let nodes = self.list.into_iter().flat_map(|list| self.module.node(list).nodes());
        nodes.filter_map(move |node| Some(read(self.module, number(self.module, self.module.node(node), 0)?, node)))
    }
}

fn number(module: &Module, node: &NodeData, position: usize) -> Option<u64> {
    module.as_u64(node.operand(position)?.as_const()?)
}

fn read(module: &Module, id: u64, node: Node) -> Result<Decoration, Malformed> {
    let data = module.node(node);
    let cache = number(module, data, 1).zip(number(module, data, 2));
    let cache = cache.map(|(level, control)| CacheControl { level, control });
    let cache = cache.ok_or(Malformed { id, wanted: "a level and a control" });
    match id {
        6442 => cache.map(Decoration::LoadCache),
        6443 => cache.map(Decoration::StoreCache),
        6147 | 6188 => number(module, data, 1)
            .zip(data.operand(2).and_then(|name| name.as_string()))
            .map(|(access, name)| Decoration::HostAccess { access, name })
            .ok_or(Malformed { id, wanted: "an access and a name" }),
        _ => Ok(Decoration::Other { id, node }),
    }
}
