//! What a work-item asks about its launch, and how it waits for its group.

use sinter_ir::{BinaryOp, Builder, CastOp, Type, Value};

use super::{Expr, KernelBuilder, Misuse};
use crate::emit::{Builtins, Fences};
use crate::query::{Query, Record};

impl KernelBuilder<'_> {
    /// The work-item's position in the range along `axis`, which is 0, 1 or 2. Ids and sizes are `i64`.
    ///
    /// It includes the launch's offset, except on NVPTX, whose launches have none.
    pub fn global_id(&mut self, axis: usize) -> Expr {
        self.ask("global_id", Query::GlobalId, axis)
    }

    /// The work-item's position in its work-group.
    pub fn local_id(&mut self, axis: usize) -> Expr {
        self.ask("local_id", Query::LocalId, axis)
    }

    /// The position of the work-group.
    pub fn group_id(&mut self, axis: usize) -> Expr {
        self.ask("group_id", Query::GroupId, axis)
    }

    /// The number of work-items.
    pub fn global_size(&mut self, axis: usize) -> Expr {
        self.ask("global_size", Query::GlobalSize, axis)
    }

    /// The size of a work-group.
    pub fn local_size(&mut self, axis: usize) -> Expr {
        self.ask("local_size", Query::LocalSize, axis)
    }

    /// The number of work-groups.
    pub fn num_groups(&mut self, axis: usize) -> Expr {
        self.ask("num_groups", Query::NumGroups, axis)
    }

    /// Waits until the whole work-group is here, and then sees what it wrote to local and global memory.
    /// Every work-item of the group must come.
    pub fn barrier(&mut self) {
        self.attempt(|k| {
            k.builtins.barrier(&mut k.build(), Fences::ALL);
            Ok(())
        });
    }

    fn ask(&mut self, operation: &'static str, query: Query, axis: usize) -> Expr {
        self.compute(|k| match axis {
            0..3 => Ok(answer(k.builtins, &mut k.build(), query, axis)),
            _ => Err(Misuse::operand(operation, "an axis from 0 to 2", axis)),
        })
    }
}

/// What the hardware lacks is worked out in 64 bits, where it cannot wrap.
fn answer(builtins: Builtins, build: &mut Builder<'_>, query: Query, axis: usize) -> Value {
    let mut combine = |op, left, right| {
        let (left, right) = (answer(builtins, build, left, axis), answer(builtins, build, right, axis));
        build.binary(op, left, right)
    };
    match (builtins, query) {
        (Builtins::Nvptx | Builtins::Amdgcn, Query::GlobalId) => {
            let mut id = combine(BinaryOp::Mul, Query::GroupId, Query::LocalSize);
            let has_offset = builtins == Builtins::Amdgcn && Record::ImplicitArgs.is_understood(build.module);
            for part in [Query::LocalId].into_iter().chain(has_offset.then_some(Query::GlobalOffset)) {
                let part = answer(builtins, build, part, axis);
                id = build.binary(BinaryOp::Add, id, part);
            }
            id
        }
        (Builtins::Nvptx, Query::GlobalSize) => combine(BinaryOp::Mul, Query::NumGroups, Query::LocalSize),
        (Builtins::Amdgcn, Query::NumGroups) => combine(BinaryOp::UDiv, Query::GlobalSize, Query::LocalSize),
        _ => {
            let narrow = builtins.query(build, query, axis);
            build.resize(CastOp::ZExt, narrow, Type::I64)
        }
    }
}
