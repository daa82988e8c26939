//! The SPIR-V instructions that the IR holds as calls, and the shape of their operands.

use std::sync::LazyLock;

use rspirv::grammar::{
    self, INSTRUCTION_TABLE, LogicalOperand, OPENCL_STD_100_INSTRUCTION_TABLE, OperandKind, OperandQuantifier,
};
use rspirv::spirv::{Capability, Op};
use rustc_hash::FxHashMap;

/// The memory operands that are followed by no ids: `Volatile`, `Aligned` and `Nontemporal`.
pub(super) const PLAIN_ACCESS: u32 = 7;

/// A core instruction or one of `OpenCL.std`.
#[derive(Clone, Copy)]
pub(super) struct Builtin {
    /// [`Op::ExtInst`] for all of `OpenCL.std`.
    pub(super) op: Op,
    /// Its number in `OpenCL.std`.
    pub(super) extended: Option<u32>,
    pub(super) name: &'static str,
    pub(super) has_result: bool,
    /// Any one of these enables it.
    pub(super) capabilities: &'static [Capability],
    operands: &'static [LogicalOperand],
}

fn entry(op: Op) -> &'static grammar::Instruction<'static> {
    static ENTRIES: LazyLock<FxHashMap<Op, &grammar::Instruction<'_>>> =
        LazyLock::new(|| INSTRUCTION_TABLE.iter().map(|entry| (entry.opcode, entry)).collect());
    ENTRIES[&op]
}

/// Whether the instruction starts with a result type and a result.
pub(super) fn has_typed_result(op: Op) -> bool {
    entry(op).operands.first().is_some_and(|operand| operand.kind == OperandKind::IdResultType)
}

impl Builtin {
    /// `None` if `op` declares something, steers control, or has operands that no argument could stand for.
    pub(super) fn core(op: Op) -> Option<Self> {
        use OperandKind::*;
        let (entry, has_result) = (entry(op), has_typed_result(op));
        let computing = [
            Op::GenericPtrMemSemantics..=Op::GenericPtrMemSemantics,
            Op::SampledImage..=Op::AtomicXor,
            Op::GroupAsyncCopy..=Op::ImageSparseTexelsResident,
            Op::AtomicFlagTestAndSet..=Op::SizeOf,
            Op::CreatePipeFromPipeStorage..=Op::MemoryNamedBarrier,
            Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap,
        ];
        let declares = ["Type", "Constant", "SpecConstant", "Alias", "Conditional"]
            .iter()
            .any(|start| entry.opname.starts_with(start));
        let computes = op >= Op::SubgroupBallotKHR && !declares || computing.iter().any(|ops| ops.contains(&op));
        let operands = &entry.operands[if has_result { 2 } else { 0 }..];
        let is_argument = |operand: &LogicalOperand| {
            is_id(operand)
                || matches!(
                    operand.kind,
                    LiteralInteger
                        | GroupOperation
                        | ImageOperands
                        | StorageClass
                        | PackedVectorFormat
                        | MemoryAccess
                        | MatrixMultiplyAccumulateOperands
                )
        };
        // What follows a mask of memory operands depends on it, so it can be an argument only if it is the last.
        let is_mask_last = operands.iter().rev().skip(1).all(|operand| operand.kind != MemoryAccess);
        let (name, capabilities) = (entry.opname, entry.capabilities);
        (computes && is_mask_last && operands.iter().all(is_argument)).then_some(Self {
            op,
            extended: None,
            name,
            has_result,
            capabilities,
            operands,
        })
    }

    pub(super) fn extended(number: u32) -> Option<Self> {
        let entry = OPENCL_STD_100_INSTRUCTION_TABLE.lookup_opcode(number)?;
        let (name, operands) = (entry.opname, entry.operands);
        Some(Self { op: Op::ExtInst, extended: Some(number), name, has_result: true, capabilities: &[], operands })
    }

    /// The one that a function is named after, given without `__spirv_` and suffixes.
    pub(super) fn named(name: &str) -> Option<Self> {
        if let Some(name) = name.strip_prefix("ocl_") {
            let entry = OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|entry| entry.opname == name)?;
            return Self::extended(entry.opcode.into());
        }
        // The weak one does the same, and 1.4 no longer has it.
        let name = if name == "AtomicCompareExchangeWeak" { "AtomicCompareExchange" } else { name };
        let find = |name| INSTRUCTION_TABLE.iter().find(|entry| entry.opname == name);
        Self::core(find(name).or_else(|| find(name.strip_suffix("KHR")?))?.opcode)
    }

    /// Whether it can have this many operands.
    pub(super) fn takes(&self, count: usize) -> bool {
        let required = self.operands.iter().filter(|operand| operand.quantifier == OperandQuantifier::One).count();
        let is_open = self.operands.last().is_some_and(|last| {
            last.quantifier == OperandQuantifier::ZeroOrMore
                || matches!(last.kind, OperandKind::ImageOperands | OperandKind::MemoryAccess)
        });
        count >= required && (is_open || count <= self.operands.len())
    }

    /// Whether the operand at `position` is a number and not an id. Its argument is an `i32` constant.
    pub(super) fn is_literal(&self, position: usize) -> bool {
        let repeats = |last: &&LogicalOperand| {
            last.quantifier == OperandQuantifier::ZeroOrMore || last.kind == OperandKind::MemoryAccess
        };
        let repeated = || self.operands.last().filter(repeats);
        self.operands.get(position).or_else(repeated).is_some_and(|operand| !is_id(operand))
    }

    /// Where its mask of image operands is.
    pub(super) fn image_mask(&self) -> Option<usize> {
        self.operands.iter().position(|operand| operand.kind == OperandKind::ImageOperands)
    }

    /// Where its mask of memory operands is.
    pub(super) fn memory_mask(&self) -> Option<usize> {
        self.operands.iter().position(|operand| operand.kind == OperandKind::MemoryAccess)
    }

    pub(super) fn is_conversion(&self) -> bool {
        (Op::ConvertFToU..=Op::FConvert).contains(&self.op)
            || matches!(self.op, Op::SatConvertSToU | Op::SatConvertUToS)
    }

    /// Whether it is a dot product of integers, which names know by the `KHR` of its extension.
    pub(super) fn is_integer_dot(&self) -> bool {
        (Op::SDot..=Op::SUDotAccSat).contains(&self.op)
    }

    /// Whether it depends on nothing but its operands and what they point to.
    pub(super) fn is_self_contained(&self) -> bool {
        match self.extended {
            Some(_) => self.name != "printf",
            None => self.is_integer_dot() || (Op::ImageQueryFormat..=Op::BitCount).contains(&self.op),
        }
    }

    /// Whether its result is made of booleans.
    pub(super) fn gives_truth(&self) -> bool {
        use Op::*;
        (Any..=FUnordGreaterThanEqual).contains(&self.op) && self.op != Select
            || (GroupNonUniformElect..=GroupNonUniformAllEqual).contains(&self.op)
            || matches!(self.op, GroupAll | GroupAny | GroupNonUniformInverseBallot | GroupNonUniformBallotBitExtract)
            || matches!(self.op, AtomicFlagTestAndSet | IsValidEvent | IsValidReserveId)
    }

    /// Whether the operand at `position` is made of booleans.
    pub(super) fn takes_truth(&self, position: usize) -> bool {
        use Op::*;
        match position {
            0 => matches!(self.op, Any | All),
            1 => {
                matches!(self.op, GroupAll | GroupAny | GroupNonUniformAll | GroupNonUniformAny | GroupNonUniformBallot)
            }
            _ => false,
        }
    }
}

pub(super) fn is_id(operand: &LogicalOperand) -> bool {
    matches!(operand.kind, OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics)
}
