//! Metadata attached to instructions, other than debug info.
//!
//! - `!range` is on a load or call of integers: ranges of that type, in order, that neither touch nor overlap.
//! - `!nonnull`, `!align` and `!dereferenceable` are on loads of pointers, and the last two hold one `i64`.
//! - `!fpmath` is on a result of floats, and holds one positive `float`.
//! - `!tbaa` and `!invariant.group` are on instructions that reach memory.
//! - `!alias.scope` and `!noalias` list scopes, each with a domain; `!llvm.access.group` is or lists access groups.
//! - `branch_weights` has a weight for each way that the instruction can go.

use super::body::Placed;
use super::types::{TypeClass, is_made_of_floats};
use super::{Verdict, Verifier};
use crate::handle::{Attachments, Name, Node, Type};
use crate::int::Int;
use crate::metadata::{Attachment, NodeData};
use crate::module::Module;
use crate::op::{CastOp, Op};
use crate::value::Metadata;

impl Verifier<'_> {
    pub(super) fn check_attachments(&mut self, at: &Placed<'_>, list: Attachments) -> Verdict {
        let is_new = self.seen.attachment_lists.insert(list);
        for &Attachment { kind, node } in at.module.attachments(list) {
            ensure!(may_stand_on(at, kind), AttachmentMisplaced { kind });
            match kind {
                Name::PROF => check_weights(at, at.module.node(node))?,
                Name::RANGE if self.seen.attached.insert((node, kind, at.ty)) => check_ranges(at.module, node, at.ty)?,
                _ if is_new && self.seen.attached.insert((node, kind, Type::VOID)) => {
                    check_node(at.module, kind, node)?
                }
                _ => {}
            }
        }
        Ok(())
    }
}

#[inline]
fn may_stand_on(at: &Placed<'_>, kind: Name) -> bool {
    let (is_load, is_call) = (matches!(at.op, Op::Load(_)), matches!(at.op, Op::Call(_)));
    match kind {
        Name::TBAA => is_call || at.op.access().is_some() || *at.op == Op::VaArg,
        Name::RANGE => is_load || is_call || matches!(at.op, Op::Invoke(_)),
        Name::FPMATH => is_made_of_floats(at.module, at.ty),
        Name::NONNULL | Name::ALIGN => is_load && at.module.is_pointer(at.ty),
        Name::DEREFERENCEABLE | Name::DEREFERENCEABLE_OR_NULL => {
            (is_load || *at.op == Op::Cast(CastOp::IntToPtr)) && at.module.is_pointer(at.ty)
        }
        Name::INVARIANT_GROUP => is_load || matches!(at.op, Op::Store(_)),
        _ => true,
    }
}

fn check_node(module: &Module, kind: Name, node: Node) -> Verdict {
    let data = module.node(node);
    let only = data.operand(0).and_then(Metadata::as_const).filter(|_| data.operands.len() == 1);
    let bytes = only.filter(|&bytes| module.const_type(bytes) == Type::I64).and_then(|bytes| module.as_u64(bytes));
    let lists = |is_item: &dyn Fn(Node) -> bool| {
        data.operands.iter().all(|item| item.and_then(Metadata::as_node).is_some_and(is_item))
    };
    let (fits, needs) = match kind {
        Name::FPMATH => {
            let ulps = only.filter(|&ulps| module.const_type(ulps) == Type::F32).and_then(|ulps| module.as_float(ulps));
            let ulps = ulps.map(|ulps| f32::from_bits(ulps.bits() as u32));
            (ulps.is_some_and(|ulps| ulps.is_finite() && ulps > 0.0), "one positive `float`")
        }
        Name::ALIGN => (bytes.and_then(crate::align::Align::new).is_some(), "one `i64` that is a power of two"),
        Name::DEREFERENCEABLE | Name::DEREFERENCEABLE_OR_NULL => (bytes.is_some(), "one `i64`"),
        Name::NONNULL => (data.operands.is_empty() || module.dialect.version < 16, "an empty node"),
        Name::ALIAS_SCOPE | Name::NOALIAS => (lists(&|scope| is_scope(module, scope)), "a list of scopes with domains"),
        Name::ACCESS_GROUP => {
            let is_group = |group: Node| module.node(group).distinct && module.node(group).operands.is_empty();
            (module.dialect.version < 15 || lists(&is_group), "an access group or a list of them")
        }
        _ => return Ok(()),
    };
    ensure!(fits, MalformedAttachment { kind, needs });
    Ok(())
}

fn is_scope(module: &Module, scope: Node) -> bool {
    // Scopes and domains start with themselves or a string, and may end with a description.
    let has_form = |node: Node, len: usize| {
        let data = module.node(node);
        let is_string = |position| data.operand(position).and_then(Metadata::as_string).is_some();
        (data.operand(0) == Some(node.into()) || is_string(0))
            && (data.operands.len() == len || (data.operands.len() == len + 1 && is_string(len)))
    };
    has_form(scope, 2)
        && module.node(scope).operand(1).and_then(Metadata::as_node).is_some_and(|domain| has_form(domain, 1))
}

fn check_ranges(module: &Module, node: Node, ty: Type) -> Verdict {
    let kind = Name::RANGE;
    ensure!(TypeClass::Ints.contains(module, ty), AttachmentMisplaced { kind });
    let bound = |operand: &Option<Metadata>| {
        module.as_int(
            operand.and_then(Metadata::as_const).filter(|&bound| module.const_type(bound) == module.scalar_type(ty))?,
        )
    };
    let bounds: Vec<&Int> = module.node(node).operands.iter().map(bound).collect::<Option<_>>().unwrap_or_default();
    let (ranges, odd) = bounds.as_chunks::<2>();
    ensure!(
        !ranges.is_empty() && odd.is_empty(),
        MalformedAttachment { kind, needs: "pairs of integers of the result's type" }
    );

    // Ranges wrap, so distances are measured from the lower bound. Counting the upper one in finds those that touch.
    let reaches =
        |[low, high]: [&Int; 2], point: &Int| point.wrapping_sub(low).unsigned_cmp(&high.wrapping_sub(low)).is_le();
    let are_apart = |first: [&Int; 2], second: [&Int; 2]| !reaches(first, second[0]) && !reaches(second, first[0]);
    let is_ordered = ranges.iter().all(|[low, high]| low != high)
        && ranges.windows(2).all(|pair| pair[0][0].signed_cmp(pair[1][0]).is_lt() && are_apart(pair[0], pair[1]))
        && (ranges.len() < 3 || are_apart(ranges[0], ranges[ranges.len() - 1]));
    ensure!(is_ordered, MalformedAttachment { kind, needs: "ranges in order that are not empty and do not touch" });
    Ok(())
}

fn check_weights(at: &Placed<'_>, profile: &NodeData) -> Verdict {
    let (module, kind) = (at.module, Name::PROF);
    let label = |position| profile.operand(position).and_then(|label| module.md_as_bytes(label));
    ensure!(label(0).is_some(), MalformedAttachment { kind, needs: "a string first" });
    if label(0) != Some(b"branch_weights") {
        return Ok(());
    }
    let weights = &profile.operands[1 + usize::from(label(1).is_some())..];
    let has_count = match at.op {
        Op::Br | Op::CondBr | Op::Switch | Op::IndirectBr | Op::CallBr(_) => {
            weights.len() == at.body.targets(at.inst).count()
        }
        Op::Invoke(_) => matches!(weights.len(), 1 | 2),
        Op::Call(_) => weights.len() == 1,
        Op::Select => weights.len() == 2,
        _ => return Err(super::Fault::AttachmentMisplaced { kind }),
    };
    let is_weight = |weight: &Option<Metadata>| weight.and_then(|weight| module.md_as_u64(weight)).is_some();
    ensure!(
        has_count && weights.iter().all(is_weight),
        MalformedAttachment { kind, needs: "an integer weight for each way to go" }
    );
    Ok(())
}
