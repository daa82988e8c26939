//! The values of one kernel under one launch, worked out on demand.
//!
//! The form of an integer is congruent to it modulo its width; it is wrapped only where its sign or size matters.
//! The form of a pointer is its distance in bytes from a parameter.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use sinter_gpu::{Axis, NdRange, Query, QuerySite};
use sinter_ir::{
    Block, Body, CastOp, Cfg, Const, Dominators, GepStep, Handle, Inst, Module, Op, Param, PostDominators, Value,
    ValueKind,
};

use super::conditions::Conditions;
use super::linear::Linear;
use super::space::{Meaning, Space, Varies};
use crate::bake::decode;

/// Deeper expressions count as unknown, which bounds the recursion.
const MAX_DEPTH: usize = 64;

/// Forms stay below this, so that adding two or scaling one by a small size cannot overflow.
const MAX_MAGNITUDE: u128 = 1 << 96;

/// The variables for the ids of one launch.
#[derive(Debug, Clone)]
pub(crate) struct Ids {
    pub(crate) range: NdRange,
    pub(crate) local_size: [u64; 3],
    pub(crate) local: [Linear; 3],
    pub(crate) group: [Linear; 3],
}

impl Ids {
    pub(crate) fn new(space: &mut Space, range: NdRange, local_size: [u64; 3]) -> Self {
        let below = |count: u64| (0, i128::from(count) - 1);
        let local =
            std::array::from_fn(|axis| space.fresh(Meaning::LocalId(axis), Varies::ByItem, below(local_size[axis])));
        let group = std::array::from_fn(|axis| {
            space.fresh(Meaning::GroupId(axis), Varies::ByGroup, below(range.global()[axis] / local_size[axis]))
        });
        Self { range, local_size, local, group }
    }

    /// The position in the range, without the offset.
    pub(crate) fn position(&self) -> [Linear; 3] {
        std::array::from_fn(|axis| self.group[axis].clone() * self.local_size[axis].into() + &self.local[axis])
    }

    pub(super) fn global(&self, axis: usize) -> Linear {
        self.position()[axis].clone() + i128::from(self.range.offset()[axis])
    }

    fn answer(&self, query: Query, axis: u64) -> Linear {
        match (query, axis as usize) {
            (Query::GlobalLinearId, _) => Linear::position(&self.position(), self.range.global()),
            (Query::LocalLinearId, _) => Linear::position(&self.local, self.local_size),
            (Query::GlobalId, at) if axis < 3 => self.global(at),
            (Query::LocalId, at) if axis < 3 => self.local[at].clone(),
            (Query::GroupId, at) if axis < 3 => self.group[at].clone(),
            _ => Linear::constant(query.answer(axis, &self.range, self.local_size, [0; 3])),
        }
    }
}

/// What holds of a kernel's code under any launch.
pub(crate) struct Known {
    pub(crate) cfg: Cfg,
    pub(crate) dominators: Dominators,
    pub(crate) post_dominators: PostDominators,
    pub(crate) queries: FxHashMap<Inst, QuerySite>,
    /// The loads from a `byval` or `byref` parameter that nothing writes.
    pub(crate) argument_loads: FxHashMap<Inst, Param>,
}

pub(crate) struct Evaluator<'a> {
    pub(super) module: &'a Module,
    pub(super) body: &'a Body,
    pub(super) known: &'a Known,
    pub(crate) ids: Ids,
    /// The bytes of each argument that is passed by value.
    arguments: Vec<Option<&'a [u8]>>,
    /// The arguments whose values have been looked at.
    pub(crate) consulted: BTreeSet<usize>,
    /// An entry is `None` while it is being worked out, and if nothing is known.
    forms: FxHashMap<(Value, Option<Param>), Option<Linear>>,
    pub(super) conditions: FxHashMap<Block, Conditions>,
    pub(super) counters: FxHashMap<Block, Option<Linear>>,
    depth: usize,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(
        module: &'a Module,
        body: &'a Body,
        known: &'a Known,
        ids: Ids,
        arguments: Vec<Option<&'a [u8]>>,
    ) -> Self {
        let (forms, conditions, counters) = Default::default();
        Self { module, body, known, ids, arguments, consulted: BTreeSet::new(), forms, conditions, counters, depth: 0 }
    }

    /// The width of an integer that forms can stand for, or of a pointer's offset.
    pub(super) fn width(&self, value: Value) -> Option<u32> {
        let ty = self.module.type_of(self.body, value);
        let of_pointer = || Some(self.module.data_layout().index_bits(self.module.address_space(ty)?));
        self.module.int_width(ty).or_else(of_pointer).filter(|&width| width <= 64)
    }

    /// The distance in bytes from `base` to `pointer`, plus `index` times a stride, if `pointer` can only come from there.
    pub(crate) fn offset(
        &mut self,
        space: &mut Space,
        pointer: Value,
        base: Param,
        index: Option<(Value, u64)>,
    ) -> Option<Linear> {
        let mut offset = self.form(space, pointer, Some(base))?;
        if let Some((index, stride)) = index {
            offset = offset + &self.scaled_index(space, index, stride)?;
        }
        Some(space.wrapped(&offset, self.width(pointer)?, true))
    }

    /// An integer's value, read as signed or unsigned.
    pub(crate) fn number(&mut self, space: &mut Space, value: Value, signed: bool) -> Option<Linear> {
        let form = self.form(space, value, None)?;
        Some(space.wrapped(&form, self.width(value)?, signed))
    }

    /// The form of an integer, or with `base`, of a pointer. Only a pointer of another origin has none.
    pub(super) fn form(&mut self, space: &mut Space, value: Value, base: Option<Param>) -> Option<Linear> {
        let width = self
            .width(value)
            .filter(|_| self.module.is_pointer(self.module.type_of(self.body, value)) == base.is_some())?;
        let unknown = |space: &mut Space| {
            base.is_none().then(|| space.fresh(Meaning::Unknown, Varies::Freely, (0, (1 << width) - 1)))
        };
        if let Some(known) = self.forms.get(&(value, base)) {
            return known.clone().or_else(|| unknown(space));
        }
        if self.depth == MAX_DEPTH {
            return unknown(space);
        }
        self.forms.insert((value, base), None);
        self.depth += 1;
        let form = self
            .compute(space, value, base)
            .filter(|form| magnitude(space, form) < MAX_MAGNITUDE)
            .or_else(|| unknown(space));
        self.depth -= 1;
        self.forms.insert((value, base), form.clone());
        form
    }

    fn compute(&mut self, space: &mut Space, value: Value, base: Option<Param>) -> Option<Linear> {
        if base.is_some() && value.as_param() == base {
            return Some(Linear::default());
        }
        if let Some(constant) = self.constant(space, value).filter(|_| base.is_none()) {
            return self.module.as_int(constant)?.to_i64().map(Linear::constant);
        }
        let inst = value.as_inst()?;
        if let Some(site) = self.known.queries.get(&inst) {
            return self.query(space, site, 0);
        }
        match (self.body[inst].op, self.body.operands(inst), base) {
            (Op::Phi, ..) => self.phi(space, inst, base),
            (Op::Select, &[condition, yes, no], _) => self.select(space, condition, [yes, no], base),
            (Op::Freeze | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast | CastOp::Trunc), &[source], _) => {
                self.form(space, source, base)
            }
            (Op::Gep(_), &[pointer, ..], Some(_)) => {
                Some(self.form(space, pointer, base)? + &self.gep_distance(space, inst)?)
            }
            (Op::ExtractElement, &[vector, lane], None) => self.lane(space, vector, self.module.as_u64(lane)?),
            (_, _, None) => self.operation(space, inst),
            _ => None,
        }
    }

    pub(super) fn query(&mut self, space: &mut Space, site: &QuerySite, lane: u64) -> Option<Linear> {
        let axis = match site.axis {
            Axis::Fixed(axis) | Axis::Lanes(axis) => axis + lane,
            Axis::Chosen(axis) => self.number(space, axis, false)?.as_constant()? as u64,
        };
        Some(self.ids.answer(site.query, axis))
    }

    /// The constant that `value` is in this launch, if it is one or comes straight from an argument.
    pub(super) fn constant(&mut self, space: &mut Space, value: Value) -> Option<Const> {
        let (module, ty) = (self.module, self.module.type_of(self.body, value));
        let (param, offset) = match value.kind() {
            ValueKind::Const(constant) => return Some(constant),
            ValueKind::Param(param) => (param, 0),
            ValueKind::Inst(inst) => match (self.body[inst].op, self.body.operands(inst)) {
                (Op::Load(_), &[pointer]) => {
                    let param = *self.known.argument_loads.get(&inst)?;
                    (param, u64::try_from(self.offset(space, pointer, param, None)?.as_constant()?).ok()?)
                }
                (Op::ExtractValue(path), &[whole]) => {
                    let step = |(ty, offset): (_, u64), &index: &u32| {
                        Some((
                            module.member_type(ty, index.into())?,
                            offset.checked_add(module.member_offset(ty, index.into())?)?,
                        ))
                    };
                    (
                        whole.as_param()?,
                        module.indices(path).iter().try_fold((module.type_of(self.body, whole), 0), step)?.1,
                    )
                }
                _ => return None,
            },
            _ => return None,
        };
        let constant = decode(module, ty, self.arguments[param.index()]?.get(usize::try_from(offset).ok()?..)?)?;
        self.consulted.insert(param.index());
        Some(constant)
    }

    /// What a `getelementptr` adds to its pointer.
    pub(super) fn gep_distance(&mut self, space: &mut Space, gep: Inst) -> Option<Linear> {
        let Op::Gep(source) = self.body[gep].op else { return None };
        self.module.gep_steps(source, &self.body.operands(gep)[1..])?.try_fold(
            Linear::default(),
            |sum, step| match step {
                GepStep::Field(offset) => Some(sum + i128::from(offset)),
                GepStep::Element { index, stride } => Some(sum + &self.scaled_index(space, index, stride)?),
            },
        )
    }

    fn scaled_index(&mut self, space: &mut Space, index: Value, stride: u64) -> Option<Linear> {
        // An index as wide as the offset wraps along with it.
        let index =
            if self.width(index)? == 64 { self.form(space, index, None)? } else { self.number(space, index, true)? };
        scaled(space, index, stride.into())
    }
}

fn magnitude(space: &Space, form: &Linear) -> u128 {
    let (least, most) = space.bounds(form);
    least.unsigned_abs().max(most.unsigned_abs())
}

/// `form` times `factor`, unless that is too large to work with.
pub(super) fn scaled(space: &Space, form: Linear, factor: i128) -> Option<Linear> {
    magnitude(space, &form)
        .checked_mul(factor.unsigned_abs())
        .filter(|&size| size < MAX_MAGNITUDE)
        .map(|_| form * factor)
}
