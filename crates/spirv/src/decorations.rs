//! A typed view of the `!spirv.Decorations` and `!spirv.ParameterDecorations` metadata.
//!
//! Only the value itself is looked at: nothing is inherited through a cast, a `getelementptr` or a phi.

use sinter_ir::{Attachments, Body, Func, Global, Handle, Module, Name, Node, NodeData, Value, ValueKind};

/// The number that `HostAccessINTEL` had in the draft of its extension.
pub(crate) const OLD_HOST_ACCESS: u32 = 6147;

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
        Self::listed_in(module, module[global].as_variable().map_or(Attachments::NONE, |_| module[global].attachments))
    }

    /// Those of an operand in `body`, which belongs to `func`.
    pub fn of_value(module: &'a Module, func: Func, body: &Body, value: Value) -> Self {
        match (value.kind(), value.as_global()) {
            (_, Some(global)) => Self::of_global(module, global),
            (ValueKind::Inst(inst), _) => Self::listed_in(module, body[inst].attachments),
            (ValueKind::Param(param), _) => Self::of_param(module, func, param.index()),
            _ => Self { module, list: None },
        }
    }

    pub(crate) fn of_param(module: &'a Module, func: Func, position: usize) -> Self {
        let lists = module.find_attached(module[func].attachments, "spirv.ParameterDecorations");
        Self { module, list: lists.and_then(|lists| module.node(lists).operand(position)?.as_node()) }
    }

    pub(crate) fn listed_in(module: &'a Module, attachments: Attachments) -> Self {
        let has_any = attachments != Attachments::NONE;
        Self { module, list: has_any.then(|| module.find_attached(attachments, "spirv.Decorations")).flatten() }
    }

    /// Each in order. Entries that do not start with an id are passed over.
    pub fn iter(self) -> impl Iterator<Item = Result<Decoration, Malformed>> + 'a {
        let module = self.module;
        self.nodes().filter_map(move |node| Some(read(module, number(module, module.node(node), 0)?, node)))
    }

    pub(crate) fn nodes(self) -> impl Iterator<Item = Node> + 'a {
        self.list.into_iter().flat_map(|list| self.module.node(list).nodes())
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
    match u32::try_from(id).unwrap_or(u32::MAX) {
        6442 => cache.map(Decoration::LoadCache),
        6443 => cache.map(Decoration::StoreCache),
        OLD_HOST_ACCESS | 6188 => number(module, data, 1)
            .zip(data.operand(2).and_then(|name| name.as_string()))
            .map(|(access, name)| Decoration::HostAccess { access, name })
            .ok_or(Malformed { id, wanted: "an access and a name" }),
        _ => Ok(Decoration::Other { id, node }),
    }
}
