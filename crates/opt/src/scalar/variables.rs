//! Keeping source variables visible to a debugger when their `alloca` is split or promoted.

use sinter_ir::di::{Kind, dw};
use sinter_ir::{Body, Builder, DebugKind, Inst, Module, Node, NodeData, Op, Position, Value};
use smallvec::SmallVec;

/// Deeper than any real chain of typedefs and qualifiers.
const TYPE_DEPTH: usize = 64;

/// A source variable, or some bits of one, that lies at the start of an `alloca`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Variable {
    node: Node,
    loc: Option<Node>,
    /// The first bit and the number of bits, unless it is the whole variable.
    fragment: Option<(u64, u64)>,
}

pub(super) type Variables = SmallVec<[Variable; 2]>;

impl Variable {
    /// Erases the `dbg_declare`s of `alloca`, and returns what they declared.
    pub(super) fn take_declared(module: &Module, body: &mut Body, alloca: Inst) -> Variables {
        let is_declare = |&user: &Inst| matches!(body[user].op, Op::Debug(debug) if debug.kind == DebugKind::Declare);
        let declares: SmallVec<[Inst; 4]> =
            body.uses_with_debug(alloca).map(|found| found.user).filter(is_declare).collect();
        let variables = declares.iter().filter_map(|&declare| Self::declared_by(module, body, declare)).collect();
        declares.into_iter().for_each(|declare| body.erase(declare));
        variables
    }

    fn declared_by(module: &Module, body: &Body, declare: Inst) -> Option<Self> {
        let operations = module.node(body.operand(declare, 1).as_node()?).operands.iter();
        let operations: SmallVec<[u64; 8]> =
            operations.map(|&operand| Some(module.md_as_number(operand?)? as u64)).collect::<Option<_>>()?;
        // GPU front ends name the address space first, which says nothing of a value.
        let rest = match operations[..] {
            [dw::DW_OP_constu, _, dw::DW_OP_swap, dw::DW_OP_xderef, ref rest @ ..] => rest,
            ref all => all,
        };
        let fragment = match *rest {
            [] => None,
            [dw::DW_OP_LLVM_fragment, start, bits] => Some((start, bits)),
            _ => return None,
        };
        Some(Self { node: body.operand(declare, 0).as_node()?, loc: body[declare].loc, fragment })
    }

    /// The part that lies in `size` bytes from `offset`, if there is one.
    pub(super) fn part(self, module: &Module, offset: u64, size: u64) -> Option<Self> {
        let (start, bits) = self.fragment.or_else(|| Some((0, self.bits(module)?)))?;
        let skipped = offset.checked_mul(8).filter(|&skipped| skipped < bits)?;
        let kept = size.saturating_mul(8).min(bits - skipped);
        Some(if kept == bits { self } else { Self { fragment: Some((start + skipped, kept)), ..self } })
    }

    fn bits(self, module: &Module) -> Option<u64> {
        let ty = module.node(self.node).node_field("type");
        let mut chain = std::iter::successors(ty, |&ty| module.node(ty).node_field("baseType")).take(TYPE_DEPTH);
        chain.find_map(|ty| module.md_as_number(module.node(ty).field("size")?)).map(|bits| bits as u64)
    }

    /// Says that from `position` on the variable is `value`, or with `in_memory` what `value` points to.
    pub(super) fn describe(self, module: &Module, body: &mut Body, position: Position, value: Value, in_memory: bool) {
        let fragment = self.fragment.into_iter().flat_map(|(start, bits)| [dw::DW_OP_LLVM_fragment, start, bits]);
        let operations = in_memory.then_some(dw::DW_OP_deref).into_iter().chain(fragment);
        let operands = operations.map(|number| Some(module.md_number(number.into()))).collect();
        let expression = module.intern_node(NodeData { kind: Some(Kind::Expression), distinct: false, operands });
        Builder::new(module, body, position).with_loc(self.loc).debug_value(value, self.node, expression);
    }
}
