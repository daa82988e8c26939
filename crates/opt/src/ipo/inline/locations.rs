//! The debug locations and loop ids of inlined code.

use rustc_hash::FxHashMap;
use sinter_ir::{Body, InstData, Location, Metadata, Module, Name, Node, NodeData, di};

use super::Site;

const INLINED_AT: usize = di::Kind::Location.field_index("inlinedAt").expect("`DILocation` has this field");

/// Says of each of the callee's locations that it was inlined at one call.
pub(super) struct Locations<'a> {
    module: &'a Module,
    /// The call's location. Without one the caller has no debug info, and the callee's is dropped.
    call: Option<Node>,
    /// A distinct copy of `call`, which tells this call from others on its line. Made when first needed.
    inlined_at: Option<Node>,
    callee_is_described: bool,
    /// The copies of the callee's own `inlinedAt` nodes, and of its loop ids.
    copies: FxHashMap<Node, Node>,
}

impl<'a> Locations<'a> {
    pub(super) fn new(Site { module, caller, call, callee, .. }: Site<'a>, body: &Body) -> Self {
        let nowhere = |scope| module.location_node(Location::new(0, 0, scope), false);
        let callee_is_described = module.subprogram(callee).is_some();
        let call = body[call].loc.or_else(|| module.subprogram(caller).map(nowhere));
        Self { module, call, inlined_at: None, callee_is_described, copies: FxHashMap::default() }
    }

    /// The instruction as the caller is to have it, unless it is to be left out.
    pub(super) fn relocate(&mut self, mut data: InstData, moves_to_entry: bool) -> Option<InstData> {
        let module = self.module;
        if self.call.is_none() {
            if data.op.is_debug() {
                return None;
            }
            data.attachments = module.retain_attachments(data.attachments, |kind| kind != Name::DI_ASSIGN_ID);
        }
        data.loc = match data.loc {
            Some(loc) => self.location(loc),
            // Code without debug info of its own belongs to the call's line. A call may need a location in any case.
            None if data.op.as_call().is_some() || !(self.callee_is_described || moves_to_entry) => self.call,
            None => None,
        };
        if let Some(id) = module.attached(data.attachments, Name::LOOP) {
            data.attachments = module.with_attachment(data.attachments, Name::LOOP, Some(self.loop_id(id)));
        }
        Some(data)
    }

    fn location(&mut self, loc: Node) -> Option<Node> {
        let (module, call) = (self.module, self.call?);
        let distinct_call = || module.intern_node(NodeData { distinct: true, ..module.node(call).clone() });
        let mut parent = *self.inlined_at.get_or_insert_with(distinct_call);
        let mut chain = Vec::new();
        for outer in std::iter::successors(module.location(loc)?.inlined_at, |&at| module.location(at)?.inlined_at) {
            if let Some(&known) = self.copies.get(&outer) {
                parent = known;
                break;
            }
            // Until it is known better, which also ends a chain that runs in a circle.
            self.copies.insert(outer, parent);
            chain.push(outer);
        }
        for outer in chain.into_iter().rev() {
            parent = self.with_parent(outer, parent, true);
            self.copies.insert(outer, parent);
        }
        Some(self.with_parent(loc, parent, false))
    }

    fn with_parent(&self, loc: Node, parent: Node, distinct: bool) -> Node {
        let mut data = NodeData { distinct, ..self.module.node(loc).clone() };
        if let Some(field) = data.operands.get_mut(INLINED_AT) {
            *field = Some(parent.into());
        }
        self.module.intern_node(data)
    }

    /// Each copy of a loop is another loop, with its own id and source range.
    fn loop_id(&mut self, id: Node) -> Node {
        if let Some(&known) = self.copies.get(&id) {
            return known;
        }
        let module = self.module;
        let operands =
            module.node(id).operands.iter().filter_map(|&operand| match operand.and_then(Metadata::as_node) {
                Some(loc) if module.location(loc).is_some() => Some(Some(self.location(loc)?.into())),
                _ => Some(operand),
            });
        let operands: Vec<Option<Metadata>> = operands.collect();
        let copy = module.distinct_node(None, |copy| {
            operands
                .into_iter()
                .map(|operand| if operand == Some(id.into()) { Some(copy.into()) } else { operand })
                .collect()
        });
        self.copies.insert(id, copy);
        copy
    }
}
