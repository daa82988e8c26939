//! `DIExpression`s.
//!
//! - Each operation is one that LLVM allows, with all its arguments.
//! - A fragment comes last, and only a fragment follows `DW_OP_stack_value`.
//! - A fragment lies within its variable, and is not all of it.

use smallvec::SmallVec;

use super::field;
use crate::di::{Kind, dw, operation_arity};
use crate::handle::Node;
use crate::metadata::NodeData;
use crate::module::Module;
use crate::value::Metadata;
use crate::verify::Verdict;

/// An opcode, and as many arguments as it takes.
type Operation = (u64, [u64; 2]);

fn number(module: &Module, operand: Option<Metadata>) -> Option<u64> {
    Some(module.md_as_number(operand?)? as u64)
}

/// The operations with their arguments, unless some are missing.
fn operations(module: &Module, data: &NodeData) -> Option<SmallVec<[Operation; 4]>> {
    let (mut operations, mut operands) = (SmallVec::new(), data.operands.iter());
    while let Some(&operand) = operands.next() {
        let (op, mut arguments) = (number(module, operand)?, [0; 2]);
        for argument in &mut arguments[..operation_arity(op)] {
            *argument = number(module, *operands.next()?)?;
        }
        operations.push((op, arguments));
    }
    Some(operations)
}

#[allow(non_upper_case_globals, reason = "the operations keep DWARF's names")]
pub(super) fn is_valid(module: &Module, data: &NodeData) -> bool {
    use dw::*;
    let Some(operations) = operations(module, data) else { return false };
    for (position, &(op, _)) in operations.iter().enumerate() {
        let rest = &operations[position + 1..];
        let fits = match op {
            // LLVM looks no further than a register.
            DW_OP_reg0..=DW_OP_reg31 | DW_OP_breg0..=DW_OP_breg31 => return true,
            DW_OP_LLVM_fragment => rest.is_empty(),
            DW_OP_stack_value => matches!(rest, [] | [(DW_OP_LLVM_fragment, _), ..]),
            DW_OP_swap => operations.len() > 1,
            DW_OP_plus | DW_OP_minus | DW_OP_mul | DW_OP_div | DW_OP_mod | DW_OP_neg | DW_OP_abs => true,
            DW_OP_or | DW_OP_and | DW_OP_xor | DW_OP_not | DW_OP_shl | DW_OP_shr | DW_OP_shra => true,
            DW_OP_eq | DW_OP_ne | DW_OP_gt | DW_OP_ge | DW_OP_lt | DW_OP_le => true,
            DW_OP_deref | DW_OP_xderef | DW_OP_dup | DW_OP_over | DW_OP_rot | DW_OP_drop => true,
            DW_OP_lit0..=DW_OP_lit31 | DW_OP_push_object_address | DW_OP_LLVM_implicit_pointer => true,
            _ => operation_arity(op) > 0,
        };
        if !fits {
            return false;
        }
    }
    true
}

pub(super) fn check_fragment(module: &Module, variable: Node, expression: Node) -> Verdict {
    let data = module.node(expression);
    if data.operands.len() >= 3
        && let Some(&(dw::DW_OP_LLVM_fragment, [offset, size])) = operations(module, data).unwrap_or_default().last()
        && let Some(whole) = variable_bits(module, module.node(variable))
    {
        ensure!(offset.saturating_add(size) <= whole && size != whole, InvalidFragment { variable });
    }
    Ok(())
}

fn variable_bits(module: &Module, variable: &NodeData) -> Option<u64> {
    // Deeper than any real chain of typedefs and qualifiers, and it ends a cycle.
    const DEEPEST: usize = 64;
    let flags = number(module, field!(variable, LocalVariable.flags)).unwrap_or_default();
    // The members of an anonymous union are artificial variables that share its storage.
    let ty = field!(variable, LocalVariable.type).filter(|_| flags & dw::DIFlagArtificial == 0);
    let contents = |ty: Option<Metadata>| Some(module.node(ty?.as_node()?));
    let base = |ty: &&NodeData| contents(field!(ty, DerivedType.baseType).filter(|_| ty.is(Kind::DerivedType)));
    let mut chain = std::iter::successors(contents(ty), base).take(DEEPEST);
    chain.find_map(|ty| number(module, ty.field("size")).filter(|&bits| bits > 0))
}
