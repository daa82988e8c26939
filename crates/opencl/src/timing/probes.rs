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
    /// The same sum as general kernels write it: a group loops over a row, whose length and stride are arguments.
    Gather,
    /// Likewise, with the remainder of each index by another argument.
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
        let [columns, period] = ["columns", "period"].map(|name| k.value_param(name, Type::I32));
        let stride = k.value_param("stride", Type::I64);
        let i = k.global_id(0);
        let result = match self {
            Self::Stream => Some(sum(&mut k, left, right, i)),
            Self::Transpose => {
                let (row, column) = (k.binary(BinaryOp::UDiv, i, SIDE), k.binary(BinaryOp::URem, i, SIDE));
                let start = k.mul(column, SIDE);
                let transposed = k.add(start, row);
                Some(sum(&mut k, left, right, transposed))
            }
            Self::Gather | Self::Division => {
                let (own, row) = (k.local_id(0), k.group_id(0));
                let (first, start) = (k.cast(CastOp::Trunc, own, Type::I32), k.mul(row, SIDE));
                let column = k.var("column", Type::I32, first);
                let is_inside = |k: &mut KernelBuilder<'_>| {
                    let column = k.get(column);
                    k.icmp(IntPredicate::Slt, column, columns)
                };
                k.while_loop(is_inside, |k| {
                    let now = k.get(column);
                    let wrapped = if let Self::Division = self { k.binary(BinaryOp::SRem, now, period) } else { now };
                    let wide = k.cast(CastOp::SExt, wrapped, Type::I64);
                    let offset = k.mul(wide, stride);
                    let index = k.add(start, offset);
                    let total = sum(k, left, right, index);
                    k.store(out, index, total);
                    let next = k.add(now, GROUP);
                    k.set(column, next);
                });
                None
            }
            Self::Arithmetic(links) => {
                let first = sum(&mut k, left, right, i);
                Some(arithmetic(&mut k, first, links))
            }
            Self::Reduction => {
                let first = sum(&mut k, left, right, i);
                Some(reduction(&mut k, first))
            }
        };
        result.into_iter().for_each(|result| k.store(out, i, result));
        k.finish().expect("the probes are valid kernels");
        module
    }

    /// A plan that launches the kernel so many times, on `items` elements in groups of [`GROUP`] work-items.
    pub(super) fn plan(self, items: u64, launches: usize) -> Plan {
        let per_item = if matches!(self, Self::Gather | Self::Division) { SIDE / GROUP } else { 1 };
        let range = NdRange::new(&[items / per_item], Some(&[GROUP]), None).expect("the sizes are powers of two");
        let (names, floats) = (["left", "right", "out"], Buffer::new(ScalarType::F32, items).with_init(Init::Iota));
        let launch = Launch::new(
            "probe",
            range,
            names.map(Arg::buffer).into_iter().chain([
                Arg::scalar(SIDE as i32),
                Arg::scalar(SIDE as i32),
                Arg::scalar(1_i64),
            ]),
        );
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
