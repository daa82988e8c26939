//! Removing debug info.

use super::Module;
use crate::body::{Body, Cursor};
use crate::di::Kind;
use crate::handle::{Attachments, Func, Global, HandleSet, Name, Node};
use crate::metadata::{NodeData, NodeOperands};
use crate::value::{Metadata, Value};

impl Module {
    /// Removes all debug info, as LLVM does with debug info that is invalid: debug instructions, locations,
    /// subprograms and `!llvm.dbg.*`. Module flags and the declarations of `llvm.dbg.*` stay.
    pub fn strip_debug_info(&mut self) {
        let is_debug = |&name: &Name| self.bytes(name).starts_with(b"llvm.dbg.") || self.bytes(name) == b"llvm.gcov";
        let lists: Vec<Name> = self.named_metadata.keys().copied().filter(is_debug).collect();
        self.named_metadata.retain(|name, _| !lists.contains(name));

        for global in self.globals().collect::<Vec<Global>>() {
            self[global].attachments = self.with_attachment(self[global].attachments, Name::DBG, None);
        }
        let mut loops = LoopStripper::default();
        for func in self.functions().collect::<Vec<Func>>() {
            self.edit_body(func, |module, body| strip_body(module, body, &mut loops));
        }
    }
}

fn strip_body(module: &mut Module, body: &mut Body, loops: &mut LoopStripper) {
    let allocated_type = module.find_name("heapallocsite");
    let mut cursor = Cursor::new(body);
    while let Some(inst) = cursor.next_inst(body) {
        // Calls in the forms that LLVM has retired are plain calls here.
        let callee = body.callee(inst).and_then(Value::as_global).filter(|_| !body[inst].op.is_terminator());
        if body[inst].op.is_debug() || callee.is_some_and(|callee| module.global_name(callee).starts_with(b"llvm.dbg."))
        {
            body.erase(inst);
            continue;
        }
        let data = &mut body[inst];
        data.loc = None;
        if data.attachments != Attachments::NONE {
            let has_hints = module.attached(data.attachments, Name::LOOP).is_some_and(|id| loops.strip(module, id));
            data.attachments = module.retain_attachments(data.attachments, |kind| match kind {
                Name::LOOP => has_hints,
                _ => kind != Name::DI_ASSIGN_ID && Some(kind) != allocated_type,
            });
        }
    }
}

/// Takes the locations out of loop metadata, in place, so that latches that shared a loop still do.
#[derive(Default)]
struct LoopStripper {
    visited: HandleSet<Node>,
    emptied: HandleSet<Node>,
}

impl LoopStripper {
    /// Returns whether the loop's metadata was more than locations.
    fn strip(&mut self, module: &mut Module, id: Node) -> bool {
        let mut stack = vec![id];
        while let Some(node) = stack.pop() {
            let data = module.node(node);
            if data.kind.is_some() || !self.visited.insert(node) {
                continue;
            }
            stack.extend(data.nodes());
            let is_location =
                |operand: Metadata| operand.as_node().is_some_and(|node| module.node(node).is(Kind::Location));
            let operands: NodeOperands =
                data.operands.iter().copied().filter(|operand| !operand.is_some_and(is_location)).collect();
            if operands.len() < data.operands.len() {
                if *operands == [Some(node.into())] {
                    self.emptied.insert(node);
                }
                module.set_node(node, NodeData { operands, ..*data });
            }
        }
        !self.emptied.contains(id)
    }
}
