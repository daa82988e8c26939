//! What a compiler that does not know the arguments has to do the slow way, for the cost model.
//!
//! In `a[i * step + i % n]`, where `i` differs between neighbouring work-items, it cannot see that they touch
//! neighbouring elements, and it must really divide. Once `step` and `n` are constants, it can and need not.

use sinter_gpu::{Axis, IntegerFunction, Library, Query, QuerySites};
use sinter_ir::{BinaryOp, Block, Body, Handle, Inst, Module, Op, SideTable, Value};

use super::flow::Flow;
use super::inputs::Input;
use crate::ids::{InputId, InputSet};

/// The second walk sees what comes round a loop.
const WALKS: usize = 2;

#[derive(Debug, Clone, Copy, Default)]
struct Sources {
    /// Whether it differs between neighbours along the first axis.
    varies: bool,
    /// The values among the inputs that it is computed from.
    inputs: InputSet,
    /// Those of them by which something that varies was multiplied or divided.
    scales: InputSet,
}

/// A division of integers by something that comes from the inputs.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Division {
    pub(crate) block: Block,
    pub(crate) inputs: InputSet,
}

#[derive(Debug, Default)]
pub(crate) struct Strides {
    sources: SideTable<Inst, Sources>,
    pub(crate) divisions: Vec<Division>,
}

impl Strides {
    pub(super) fn new(module: &Module, body: &Body, flow: &Flow, inputs: &[Input], queries: &QuerySites) -> Self {
        let mut strides = Self::default();
        for site in queries.sites.iter().filter(|site| matches!(site.query, Query::GlobalId | Query::LocalId)) {
            strides.sources[site.inst].varies = !matches!(site.axis, Axis::Fixed(1..) | Axis::Lanes(1..));
        }
        for _ in 0..WALKS {
            strides.divisions.clear();
            for inst in flow.order.iter().flat_map(|&block| body.block_insts(block)) {
                strides.visit(module, body, inputs, inst);
            }
        }
        strides
    }

    /// The inputs that must be constants for a compiler to see how `pointer` differs between neighbours.
    pub(crate) fn scales(&self, pointer: Value) -> InputSet {
        pointer.as_inst().map(|inst| self.sources[inst].scales).unwrap_or_default()
    }

    fn visit(&mut self, module: &Module, body: &Body, inputs: &[Input], inst: Inst) {
        let of = |value: Value| match (value.as_inst(), value.as_param()) {
            (Some(inst), _) => self.sources[inst],
            (_, Some(param)) if inputs[param.index()].is_value() => {
                Sources { inputs: InputSet::of(InputId::new(param.index())), ..Sources::default() }
            }
            _ => Sources::default(),
        };
        let (op, operands, mut own) = (body[inst].op, body.operands(inst), self.sources[inst]);
        for operand in operands.iter().map(|&operand| of(operand)) {
            own.varies |= operand.varies;
            own.inputs |= operand.inputs;
            own.scales |= operand.scales;
        }
        let divides = matches!(op, Op::Binary(op) if op.can_trap());
        let multiplies = matches!(op, Op::Binary(BinaryOp::Mul | BinaryOp::Shl))
            || matches!(
                Library::called_by(module, body, inst),
                Some(Library::Integer(IntegerFunction::Mul24 | IntegerFunction::Mad24, _))
            );
        match (op, operands) {
            // SPIR-V loads the ids of all axes at once.
            (Op::ExtractElement, &[ids, axis]) if module.as_u64(axis) > Some(0) => {
                own.varies &= !of(ids).inputs.is_empty()
            }
            (_, &[left, right, ..]) if divides || multiplies => {
                let (left, right) = (of(left), of(right));
                own.scales |= match (left.varies, right.varies) {
                    (true, false) => right.inputs,
                    (false, true) => left.inputs,
                    _ => InputSet::default(),
                };
                if divides && left.varies && !right.inputs.is_empty() {
                    self.divisions.push(Division { block: body.block_of(inst), inputs: right.inputs });
                }
            }
            _ => {}
        }
        self.sources[inst] = own;
    }
}
