//! Single lanes of vectors, into which vectorisers pack the arithmetic on ids.

use sinter_ir::{CastOp, Op, Value};

use super::eval::Evaluator;
use super::linear::Linear;
use super::ops::binary;
use super::space::Space;

/// Lanes are not remembered, so this many vector instructions are looked at for each.
const MOST_STEPS: u32 = 48;

impl Evaluator<'_> {
    pub(super) fn lane(&mut self, space: &mut Space, vector: Value, lane: u64) -> Option<Linear> {
        self.follow_lane(space, vector, lane, &mut { MOST_STEPS })
    }

    pub(super) fn sum_of_lanes(&mut self, space: &mut Space, vector: Value) -> Option<Linear> {
        let count = self.module.member_count(self.module.type_of(self.body, vector)).filter(|&count| count <= 16)?;
        (0..count).try_fold(Linear::default(), |sum, lane| Some(sum + &self.lane(space, vector, lane)?))
    }

    fn lane_width(&self, vector: Value) -> Option<u32> {
        self.module
            .int_width(self.module.scalar_type(self.module.type_of(self.body, vector)))
            .filter(|&width| width <= 64)
    }

    fn follow_lane(&mut self, space: &mut Space, vector: Value, lane: u64, steps: &mut u32) -> Option<Linear> {
        let (module, width) = (self.module, self.lane_width(vector)?);
        *steps =
            steps.checked_sub(1).filter(|_| Some(lane) < module.member_count(module.type_of(self.body, vector)))?;
        if let Some(constant) = self.constant(space, vector) {
            return module.as_int(module.const_member(constant, lane)?)?.to_i64().map(Linear::constant);
        }
        let inst = vector.as_inst()?;
        if let Some(site) = self.known.queries.get(&inst) {
            return self.query(space, site, lane);
        }
        match (self.body[inst].op, self.body.operands(inst)) {
            (Op::InsertElement, &[_, scalar, at]) if module.as_u64(at)? == lane => self.form(space, scalar, None),
            (Op::InsertElement | Op::Freeze | Op::Cast(CastOp::Trunc), &[source, ..]) => {
                self.follow_lane(space, source, lane, steps)
            }
            (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[source]) => {
                let narrow = self.follow_lane(space, source, lane, steps)?;
                Some(space.wrapped(&narrow, self.lane_width(source)?, op == CastOp::SExt))
            }
            (Op::ShuffleVector, &[first, second, mask]) => {
                let (picked, len) = (
                    module.as_u64(module.const_member(mask.as_const()?, lane)?)?,
                    module.member_count(module.type_of(self.body, first))?,
                );
                self.follow_lane(space, if picked < len { first } else { second }, picked % len, steps)
            }
            (Op::Binary(op), &[left, right]) => {
                let operands =
                    [self.follow_lane(space, left, lane, steps)?, self.follow_lane(space, right, lane, steps)?];
                binary(space, op, self.body[inst].flags, width, operands)
            }
            _ => None,
        }
    }
}
