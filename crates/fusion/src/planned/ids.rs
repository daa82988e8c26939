//! Computing a launch's own ids from those of the fused range.

use sinter_gpu::{Axis, Builtins, Query, QuerySite};
use sinter_ir::{BinaryOp, Builder, CastOp, IntPredicate, Type, Value};

use super::layout::{Arrangement, Placement};

/// Emits the ids of one launch. It repeats itself freely, since the optimiser runs afterwards.
#[derive(Clone, Copy)]
pub(super) struct OwnIds {
    pub(super) builtins: Builtins,
    pub(super) placement: Placement,
}

fn constant(build: &Builder<'_>, like: Value, number: u64) -> Value {
    build.int(build.type_of(like), number as i64)
}

/// `value op number`, where that is not just `value`.
fn apply(build: &mut Builder<'_>, op: BinaryOp, value: Value, number: u64) -> Value {
    match (op, number) {
        (BinaryOp::Add | BinaryOp::Sub, 0) | (BinaryOp::Mul | BinaryOp::UDiv, 1) => value,
        _ => build.binary(op, value, constant(build, value, number)),
    }
}

/// The coordinate along `axis` of the `number`th place in a block of these sizes.
fn digit(build: &mut Builder<'_>, number: Value, sizes: [u64; 3], axis: usize) -> Value {
    let shifted = apply(build, BinaryOp::UDiv, number, sizes[..axis].iter().product());
    if sizes[axis + 1..].iter().all(|&size| size == 1) {
        shifted
    } else {
        apply(build, BinaryOp::URem, shifted, sizes[axis])
    }
}

/// The opposite of [`digit`].
fn number(build: &mut Builder<'_>, sizes: [u64; 3], mut digit: impl FnMut(&mut Builder<'_>, usize) -> Value) -> Value {
    let first = digit(build, 0);
    (1..3).filter(|&axis| sizes[axis] > 1).fold(first, |sum, axis| {
        let digit = digit(build, axis);
        let scaled = apply(build, BinaryOp::Mul, digit, sizes[..axis].iter().product());
        build.binary(BinaryOp::Add, scaled, sum)
    })
}

impl OwnIds {
    fn zero(self, build: &Builder<'_>) -> Value {
        build.int(self.builtins.index_type(build.module), 0)
    }

    fn keeps_groups(self) -> bool {
        self.placement.arrangement == Arrangement::Corner && self.placement.local == self.placement.fused_local()
    }

    fn fused_position(self, build: &mut Builder<'_>, axis: usize) -> Value {
        if self.builtins.has_global_id() {
            let id = self.builtins.query(build, Query::GlobalId, axis);
            return apply(build, BinaryOp::Sub, id, self.placement.fused.offset()[axis]);
        }
        let [group, local] = [Query::GroupId, Query::LocalId].map(|query| self.builtins.query(build, query, axis));
        let first = apply(build, BinaryOp::Mul, group, self.placement.fused_local()[axis]);
        build.binary(BinaryOp::Add, first, local)
    }

    fn fused_item(self, build: &mut Builder<'_>) -> Value {
        number(build, self.placement.fused.global(), |build, axis| self.fused_position(build, axis))
    }

    fn position(self, build: &mut Builder<'_>, axis: usize) -> Value {
        let Placement { arrangement, range, local, .. } = self.placement;
        match arrangement {
            _ if range.global()[axis] == 1 => self.zero(build),
            Arrangement::Corner => self.fused_position(build, axis),
            Arrangement::Line => {
                let item = self.fused_item(build);
                digit(build, item, range.global(), axis)
            }
            Arrangement::Groups => {
                let [group, within] = [Query::GroupId, Query::LocalId].map(|query| self.group_part(build, query, axis));
                let first = apply(build, BinaryOp::Mul, group, local[axis]);
                build.binary(BinaryOp::Add, first, within)
            }
        }
    }

    /// The local id or the group id.
    fn group_part(self, build: &mut Builder<'_>, query: Query, axis: usize) -> Value {
        let sizes = if query == Query::LocalId { self.placement.local } else { self.placement.groups() };
        match self.placement.arrangement {
            _ if sizes[axis] == 1 => self.zero(build),
            _ if self.keeps_groups() => self.builtins.query(build, query, axis),
            Arrangement::Groups => {
                let id = self.builtins.query(build, query, 0);
                digit(build, id, sizes, axis)
            }
            _ => {
                let position = self.position(build, axis);
                apply(
                    build,
                    if query == Query::LocalId { BinaryOp::URem } else { BinaryOp::UDiv },
                    position,
                    self.placement.local[axis],
                )
            }
        }
    }

    fn answer(self, build: &mut Builder<'_>, query: Query, axis: u64, ty: Type) -> Value {
        let (Placement { range, local, .. }, at) = (self.placement, axis as usize);
        let (id, offset) = match query {
            Query::GlobalLinearId => (number(build, range.global(), |build, axis| self.position(build, axis)), 0),
            Query::LocalLinearId => {
                (number(build, local, |build, axis| self.group_part(build, Query::LocalId, axis)), 0)
            }
            Query::GlobalId if axis < 3 => (self.position(build, at), range.offset()[at]),
            Query::LocalId | Query::GroupId if axis < 3 => (self.group_part(build, query, at), 0),
            _ => return build.int(ty, query.answer(axis, &range, local, [0; 3]) as i64),
        };
        let id = build.resize(CastOp::ZExt, id, ty);
        apply(build, BinaryOp::Add, id, offset)
    }

    /// What the launch itself would have answered at `site`.
    pub(super) fn answer_site(self, build: &mut Builder<'_>, site: QuerySite) -> Value {
        let (module, ty) = (build.module, build.body[site.inst].ty);
        match site.axis {
            Axis::Fixed(axis) => self.answer(build, site.query, axis, ty),
            Axis::Chosen(chosen) => (0..3).fold(self.answer(build, site.query, 3, ty), |others, axis| {
                let (is_chosen, answer) = (
                    build.icmp(IntPredicate::Eq, chosen, constant(build, chosen, axis)),
                    self.answer(build, site.query, axis, ty),
                );
                build.select(is_chosen, answer, others)
            }),
            Axis::Lanes(first) => (0..module.member_count(ty).unwrap_or(0).min(4)).fold(
                module.const_zero(ty).into(),
                |whole: Value, lane| {
                    let answer = self.answer(build, site.query, first + lane, module.scalar_type(ty));
                    build.insert_element(whole, answer, build.int(Type::I32, lane as i64))
                },
            ),
        }
    }

    pub(super) fn needs_guard(self) -> bool {
        self.placement.range.count() != self.placement.fused.count()
    }

    /// Whether this work-item of the fused range runs one of the launch's. With `by_group`, drivers can see that a
    /// whole group goes the same way.
    pub(super) fn guard(self, build: &mut Builder<'_>, by_group: bool) -> Value {
        let Placement { arrangement, range, fused, .. } = self.placement;
        let (mut limits, groups) = (Vec::new(), self.placement.groups());
        match arrangement {
            Arrangement::Line => limits.push((self.fused_item(build), range.count())),
            Arrangement::Groups => {
                limits.push((self.builtins.query(build, Query::GroupId, 0), groups.iter().product()))
            }
            Arrangement::Corner => {
                for axis in (0..3).filter(|&axis| range.global()[axis] < fused.global()[axis]) {
                    let whole_groups = (by_group && self.keeps_groups())
                        .then(|| (self.builtins.query(build, Query::GroupId, axis), groups[axis]));
                    limits
                        .push(whole_groups.unwrap_or_else(|| (self.fused_position(build, axis), range.global()[axis])));
                }
            }
        }
        let below: Vec<Value> = limits
            .into_iter()
            .map(|(id, limit)| build.icmp(IntPredicate::Ult, id, constant(build, id, limit)))
            .collect();
        below.into_iter().reduce(|all, one| build.binary(BinaryOp::And, all, one)).unwrap_or(build.int(Type::I1, 1))
    }
}
