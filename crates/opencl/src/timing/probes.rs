//! Kernels whose time is mostly one of a device's costs.

use sinter_gpu::plan::{Arg, Buffer, Init, Launch, ScalarType};
use sinter_gpu::{Array, Expr, KernelBuilder, NdRange, Plan, Target};
use sinter_ir::{BinaryOp, CastOp, IntPredicate, Module, Type};

/// The work-items in a group, which is usual, and enough to hide what starting a group costs.
pub(super) const GROUP: u64 = 256;
/// The floats in a row of the square that `Transpose` reads. The square is larger than most caches.
const SIDE: u64 = 2048;

/// Each kernel computes `out[i]` from `left` and `right`.
#[derive(Debug, Clone, Copy)]
pub(super) enum Probe {
    /// One sum of neighbouring elements.
    Stream,
    /// The same, with neighbours reading a row apart.
    Transpose,
    /// The same, with neighbours reading neighbours in another order.
    Gather,
    /// A sum with the remainder of the work-item's number by an argument.
    Division,
    /// Several chains of products and sums, of this many links each.
    Arithmetic(usize),
    /// A sum over the group in local memory, with a barrier at each level of the tree.
    Reduction,
}

impl Probe {
    /// The number of work-items for which `Transpose` reads each element once.
    pub(super) const SQUARE: u64 = SIDE * SIDE;

    pub(super) fn module(self) -> Module {
        let mut module = Target::Spir.new_module();
        let mut k = KernelBuilder::new(&mut module, "probe").expect("the module is empty and for a GPU");
        let [left, right, out] = ["left", "right", "out"].map(|name| k.buffer_param(name, Type::F32));
        let (divisor, i) = (k.value_param("divisor", Type::I32), k.global_id(0));
        let result = match self {
            Self::Stream => sum(&mut k, left, right, i),
            Self::Transpose => {
                let (row, column) = (k.binary(BinaryOp::UDiv, i, SIDE), k.binary(BinaryOp::URem, i, SIDE));
                let start = k.mul(column, SIDE);
                let transposed = k.add(start, row);
                sum(&mut k, left, right, transposed)
            }
            Self::Gather => {
                let reversed = k.binary(BinaryOp::Xor, i, 3);
                sum(&mut k, left, right, reversed)
            }
            Self::Division => {
                let (first, number) = (sum(&mut k, left, right, i), k.cast(CastOp::Trunc, i, Type::I32));
                let remainder = k.binary(BinaryOp::SRem, number, divisor);
                let remainder = k.cast(CastOp::SiToFp, remainder, Type::F32);
                k.add(first, remainder)
            }
            Self::Arithmetic(links) => {
                let first = sum(&mut k, left, right, i);
                arithmetic(&mut k, first, links)
            }
            Self::Reduction => {
                let first = sum(&mut k, left, right, i);
                reduction(&mut k, first)
            }
        };
        k.store(out, i, result);
        k.finish().expect("the probes are valid kernels");
        module
    }

    /// A plan that launches the kernel so many times, on `items` work-items in groups of [`GROUP`].
    pub(super) fn plan(items: u64, launches: usize) -> Plan {
        let range = NdRange::new(&[items], Some(&[GROUP]), None).expect("the sizes are powers of two");
        let (names, floats) = (["left", "right", "out"], Buffer::new(ScalarType::F32, items).with_init(Init::Iota));
        let launch = Launch::new("probe", range, names.map(Arg::buffer).into_iter().chain([Arg::scalar(1000_i32)]));
        Plan::new(names.map(|name| (name, floats)), vec![launch; launches])
    }
}

fn sum(k: &mut KernelBuilder<'_>, left: Array, right: Array, index: Expr) -> Expr {
    let (left, right) = (k.load(left, index), k.load(right, index));
    k.add(left, right)
}

fn arithmetic(k: &mut KernelBuilder<'_>, first: Expr, links: usize) -> Expr {
    // One chain alone would measure how long an operation takes, and not how many the device can do at once.
    let mut chains = [1.0, 2.0, 3.0, 4.0].map(|start| k.add(first, start));
    for _ in 0..links {
        for chain in &mut chains {
            let product = k.mul(*chain, 0.75);
            *chain = k.add(product, first);
        }
    }
    chains.into_iter().fold(first, |total, chain| k.add(total, chain))
}

fn reduction(k: &mut KernelBuilder<'_>, value: Expr) -> Expr {
    let (shared, own) = (k.local_array("shared", Type::F32, GROUP), k.local_id(0));
    k.store(shared, own, value);
    k.barrier();
    k.for_range(1, GROUP.ilog2() + 1, |k, level| {
        let half = k.binary(BinaryOp::LShr, GROUP, level);
        let is_active = k.icmp(IntPredicate::Ult, own, half);
        k.if_then(is_active, |k| {
            let other = k.add(own, half);
            let (left, right) = (k.load(shared, own), k.load(shared, other));
            let total = k.add(left, right);
            k.store(shared, own, total);
        });
        k.barrier();
    });
    k.load(shared, 0)
}
