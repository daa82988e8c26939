//! Debug instructions for an older LLVM. What it cannot say about a variable, it says is unknown.

use crate::body::Body;
use crate::conv::CallingConv;
use crate::di::{Kind, Vocabulary, dw, operation_arity};
use crate::dialect::Feature;
use crate::handle::{AttrList, Inst, Node, Type};
use crate::metadata::NodeData;
use crate::module::Module;
use crate::op::{DebugKind, DebugOp, Flags, Op};
use crate::value::Value;

pub(super) fn downgrade(module: &Module, body: &mut Body, inst: Inst, old: DebugOp) {
    let (dialect, mut debug) = (module.dialect, old);
    let follows_tail_call = || body.prev_inst(inst).is_some_and(|call| body[call].flags.contains(Flags::MUSTTAIL));
    if (debug.kind == DebugKind::DeclareValue && !(dialect.has(Feature::DeclareValue) && dialect.debug_records))
        || (!dialect.debug_records && follows_tail_call())
    {
        return body.erase(inst);
    }
    let range = debug.locations(body.operands(inst).len());
    let (mut others, mut locations) =
        (body.operands(inst)[..range.start].to_vec(), body.operands(inst)[range].to_vec());
    if debug.kind == DebugKind::Assign && dialect.version < Kind::AssignId.since() {
        debug.kind = DebugKind::Value;
        others.truncate(2);
    }
    let mut expressions = others.iter().filter_map(|operand| operand.as_node());
    if (debug.list && dialect.version < Kind::ArgList.since()) || expressions.any(|node| is_too_new(module, node)) {
        if debug.kind == DebugKind::Assign {
            debug.kind = DebugKind::Value;
        }
        others.truncate(2);
        others[1] = fragment_of(module, others[1]).into();
        let ty = if debug.kind == DebugKind::Value { Type::I1 } else { module.pointer_to(Type::I8, 0) };
        (debug.list, locations) = (false, vec![module.undef(ty).into()]);
    }
    if debug.call.is_none() && !dialect.debug_records {
        debug.call = Some((AttrList::EMPTY, CallingConv::C));
    }
    let callee = debug.call.map(|_| {
        let ty = module.function_type(
            Type::VOID,
            &vec![Type::METADATA; others.len() + usize::from(debug.kind != DebugKind::Label)],
        );
        let name = format!("llvm.{}", debug.kind.keyword().replace('_', "."));
        Value::from(module.declare(name, ty, CallingConv::C, AttrList::EMPTY))
    });
    let operands: Vec<Value> = others.into_iter().chain(locations).chain(callee).collect();
    if operands != body.operands(inst) {
        body.set_operands(inst, &operands);
    }
    body[inst].op = Op::Debug(debug);
}

/// Each operation of an expression, with the position of its first number.
fn operations<'a>(module: &'a Module, data: &'a NodeData) -> impl Iterator<Item = (u64, usize)> + 'a {
    let operation = |at: usize| Some((module.md_as_number(data.operand(at)?)? as u64, at));
    std::iter::successors(operation(0), move |&(op, at)| operation(at + 1 + operation_arity(op)))
}

/// Whether `node` is an expression with an operation that the module's LLVM does not allow.
pub(super) fn is_too_new(module: &Module, node: Node) -> bool {
    let data = module.node(node);
    data.is(Kind::Expression)
        && operations(module, data).any(|(op, _)| Vocabulary::Operation.since(op) > module.dialect.version)
}

/// The expression that is about the same part of the variable, and computes nothing.
fn fragment_of(module: &Module, expression: Value) -> Node {
    let data = expression.as_node().map(|node| module.node(node));
    let fragment = data.and_then(|data| {
        let (_, at) = operations(module, data).find(|&(op, _)| op == dw::DW_OP_LLVM_fragment)?;
        Some(data.operands[at..].into())
    });
    module.intern_node(NodeData {
        kind: Some(Kind::Expression),
        distinct: false,
        operands: fragment.unwrap_or_default(),
    })
}
