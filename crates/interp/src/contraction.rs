//! Finding float operations that a compiler may join in a transformed program, but could not in the original.
//!
//! Whether a compiler does join two operations cannot be known, so values are always computed one rounding at a time.
//! Beside its bits, each carries its [`Freedom`]: what a compiler that sees where it came from may do with it.
//!
//! Say one launch stores `t = a * b` and the next computes `t - c`, both with `contract`. Fused without care, the
//! subtraction gets a value that may be contracted, so the first run notes a [`Join`] under the bits of `t` and `c`. In
//! the original, the subtraction with those operands loads `t` from another launch, which leaves it no freedom. That
//! join is new, and is reported. A join is not reported if the original's freedom is unknown, or if the original has no
//! such operation at all: folding constants, say, makes and removes joins that were always allowed.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::FxHashMap;
use sinter_gpu::Target;
use sinter_ir::{BinaryOp, Flags, Func, Module};

use crate::attributes::function_attribute;
use crate::code::Pc;
use crate::freedom::Freedom;
use crate::lane::{Lane, mask};
use crate::real::Real;

/// The most joins that are remembered. Of more, an even sample is kept.
const MAX_JOINS: usize = 1 << 20;

/// A float instruction of the program, as it is being run.
pub(crate) struct Operation {
    pub(crate) op: BinaryOp,
    pub(crate) flags: Flags,
    pub(crate) real: Real,
    pub(crate) operands: [Lane; 2],
}

impl Operation {
    fn is_sum(&self) -> bool {
        matches!(self.op, BinaryOp::FAdd | BinaryOp::FSub)
    }

    fn reordering(&self) -> Freedom {
        let kind = if self.is_sum() { Freedom::REORDER_SUM } else { Freedom::REORDER_PRODUCT };
        kind.when(self.flags.contains(Flags::REASSOC) && self.op != BinaryOp::FRem)
    }

    /// The freedoms of an operand that this operation can make use of.
    fn accepted(&self) -> Freedom {
        self.reordering() | Freedom::CONTRACT.when(self.is_sum() && self.flags.contains(Flags::CONTRACT))
    }

    fn magnitude(&self, bits: u64) -> u64 {
        bits & mask(self.real.width() - 1)
    }

    /// The freedom of its result.
    pub(crate) fn freedom(&self, result: u64) -> Freedom {
        // Once an operand is a constant, `x * 1` becomes `x`, with whatever freedom that has.
        if self.operands.iter().any(|operand| self.magnitude(operand.bits) == self.magnitude(result)) {
            return Freedom::empty();
        }
        let is_inexact = || {
            let [a, b, product] = [self.operands[0].bits, self.operands[1].bits, result].map(|x| self.real.decode(x));
            if self.real == Real::Double {
                libm::fma(a, b, -product).abs() > 0.0
            } else {
                (a * b - product).abs() > 0.0
            }
        };
        let contracts = self.op == BinaryOp::FMul && self.flags.contains(Flags::CONTRACT) && is_inexact();
        Freedom::KNOWN | self.reordering() | Freedom::CONTRACT.when(contracts)
    }

    /// Identifies the use of one operand in a way that survives commuting, negating and moving the operation.
    fn fingerprint(&self, side: usize) -> u64 {
        let [own, other] = [side, 1 - side].map(|side| self.magnitude(self.operands[side].bits));
        // A keyless SipHash, since floats differ in their high bits and weaker hashes collide on those.
        BuildHasherDefault::<DefaultHasher>::default().hash_one((self.is_sum(), own, other))
    }
}

/// An operand that the transformed program leaves a compiler free to join with its operation.
pub(crate) struct Join {
    pub(crate) launch: usize,
    pub(crate) pc: Pc,
    used: Freedom,
    /// All that the original allows for the same operands, once it has computed with them.
    allowed: Option<Freedom>,
}

impl Join {
    /// What it may do that the original could not.
    pub(crate) fn excess(&self) -> Freedom {
        self.allowed.map_or(Freedom::empty(), |allowed| self.used - allowed)
    }
}

/// The joins of a transformed program, which are first collected from its run and then reviewed in the original's.
#[derive(Default)]
pub(crate) struct Joins {
    by_fingerprint: FxHashMap<u64, Join>,
    /// Only fingerprints with this many leading zeros are in the sample.
    rarity: u32,
    pub(crate) is_reviewing: bool,
    /// The launch that is running.
    launch: usize,
    /// What the compiler of its kernel assumes of every float instruction.
    pub(crate) implied_flags: Flags,
}

impl Joins {
    pub(crate) fn start_launch(&mut self, launch: usize, module: &Module, kernel: Func) {
        // Only libNVVM takes this dialect for NVPTX, and it contracts by default. So may a driver that gets SPIR-V.
        let is_for_libnvvm = Target::of(module) == Ok(Target::Nvptx)
            && module.dialect.version <= 7
            && module.named_metadata("nvvmir.version").is_some();
        let contracts = is_for_libnvvm || function_attribute(module, kernel, "spirv-may-contract").is_some();
        (self.launch, self.implied_flags) = (launch, if contracts { Flags::CONTRACT } else { Flags::empty() });
    }

    pub(crate) fn observe(&mut self, operation: &Operation, pc: Pc) {
        for (side, operand) in operation.operands.iter().enumerate() {
            let used = operand.freedom & operation.accepted();
            if self.is_reviewing {
                self.review(operation, side, if operand.freedom.is_empty() { operation.accepted() } else { used });
            } else if !used.is_empty() {
                self.collect(operation.fingerprint(side), Join { launch: self.launch, pc, used, allowed: None });
            }
        }
    }

    fn collect(&mut self, fingerprint: u64, join: Join) {
        if fingerprint.leading_zeros() < self.rarity {
            return;
        }
        self.by_fingerprint.entry(fingerprint).or_insert(join);
        if self.by_fingerprint.len() > MAX_JOINS {
            self.rarity += 1;
            self.by_fingerprint.retain(|fingerprint, _| fingerprint.leading_zeros() >= self.rarity);
        }
    }

    fn review(&mut self, operation: &Operation, side: usize, allowed: Freedom) {
        if !self.by_fingerprint.is_empty()
            && let Some(join) = self.by_fingerprint.get_mut(&operation.fingerprint(side))
        {
            *join.allowed.get_or_insert_default() |= allowed;
        }
    }

    /// The first join, in the order of launches and steps, that the original did not allow.
    pub(crate) fn first_new(&self) -> Option<&Join> {
        let new = self.by_fingerprint.values().filter(|join| !join.excess().is_empty());
        new.min_by_key(|join| (join.launch, join.pc, join.excess().bits()))
    }
}
