//! Finding the few instructions that are the first to mention something module-wide.
//!
//! Numbers are given in order, by one thread. This look at every instruction, which takes most of the time, is shared.

use crate::body::Body;
use crate::handle::{Attachments, AttrList, Func, HandleSet, Inst, Node, Type};
use crate::module::Module;
use crate::op::Op;
use crate::parallel;
use crate::value::Const;

/// For each of `functions`, instructions in order that between them have the first mention of each type, constant, node
/// and list of attributes or attachments.
pub(super) fn first_mentions(module: &Module, functions: &[Func]) -> Vec<Vec<Inst>> {
    let size = functions.iter().filter_map(|&func| module.body(func)).map(Body::inst_bound).sum();
    // A worker takes functions in order, so whatever it has seen was mentioned earlier.
    let mut workers: Vec<Seen> = (0..parallel::worker_count(size)).map(|_| Seen::default()).collect();
    parallel::map(&mut workers, functions, |seen, &func| {
        let mut found = Vec::new();
        if let Some(body) = module.body(func) {
            for block in body.blocks() {
                found.extend(body.block_insts(block).filter(|&inst| seen.learns_from(body, inst)));
            }
        }
        found
    })
}

#[derive(Default)]
struct Seen {
    types: HandleSet<Type>,
    constants: HandleSet<Const>,
    locations: HandleSet<Node>,
    attrs: HandleSet<AttrList>,
    attachments: HandleSet<Attachments>,
}

impl Seen {
    #[inline]
    fn learns_from(&mut self, body: &Body, inst: Inst) -> bool {
        let data = &body[inst];
        let mut is_new = match data.op {
            Op::Debug(_) => return true,
            Op::Gep(ty) | Op::Alloca { ty, .. } => self.types.insert(ty),
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                self.attrs.insert(call.attrs) | self.types.insert(call.ty)
            }
            _ => false,
        };
        is_new |= self.types.insert(data.ty) | self.attachments.insert(data.attachments);
        is_new |= data.loc.is_some_and(|loc| self.locations.insert(loc));
        for operand in body.operands(inst).iter().filter(|operand| !operand.is_local()) {
            is_new |= operand.as_const().is_none_or(|constant| self.constants.insert(constant));
        }
        is_new
    }
}
