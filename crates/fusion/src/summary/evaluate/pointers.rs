//! Pointers as distances from their origins.

use sinter_affine::AffineExpr;
use sinter_gpu::Signedness::{Signed, Unsigned};
use sinter_ir::{Block, CastOp, ConstKind, GepStep, Op, Type, Value};

use super::{Evaluator, Part, scaled, wrapped};
use crate::kernel::{Extent, Origin, Site};
use crate::summary::Known;

/// The bytes that one run of a site touches.
pub(in crate::summary) struct Bytes {
    pub(in crate::summary) start: AffineExpr,
    pub(in crate::summary) size: u64,
    /// Whether they are all touched.
    pub(in crate::summary) is_exact: bool,
}

impl Evaluator<'_> {
    /// The origins that `pointer` may have, with this launch's null pointers and local memory told from buffers.
    pub(super) fn origins(&self, pointer: Value) -> impl Iterator<Item = Origin> {
        self.kernel.origins.of(self.module, self.body, pointer).into_iter().map(|origin| self.resolve(origin))
    }

    pub(in crate::summary) fn resolve(&self, origin: Origin) -> Origin {
        match origin {
            Origin::Input(input) => match self.known[input.index()] {
                Known::Buffer => origin,
                Known::Null => Origin::Null,
                Known::Local => Origin::Local,
                Known::Bytes(_) | Known::Value => Origin::ReadOnly,
            },
            _ => origin,
        }
    }

    /// `None` if the distance is unknown, and `Some(None)` if the pointer cannot come from `origin`.
    pub(super) fn distance(&mut self, pointer: Value, origin: Origin) -> Option<Option<AffineExpr>> {
        if !self.origins(pointer).any(|own| own == origin) {
            return Some(None);
        }
        let part = Part::From(origin);
        let (op, operands, at) = match (pointer.as_inst(), self.module.const_kind(pointer)) {
            (Some(inst), _) if self.body[inst].op == Op::Phi => return self.phi(inst, part),
            (Some(inst), _) if self.body[inst].op == Op::Select => return self.select(inst, part),
            (Some(inst), _) => (self.body[inst].op, self.body.operands(inst).to_vec(), self.body.block_of(inst)),
            (_, Some(ConstKind::Expr(expr))) => {
                (expr.op, expr.operands.iter().map(|&operand| operand.into()).collect(), self.body.entry())
            }
            _ => return Some(Some(AffineExpr::default())),
        };
        let is_derived = matches!(op, Op::Gep(_) | Op::Freeze | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast));
        if !is_derived || self.width(operands[0]) != self.width(pointer) {
            return None;
        }
        let Some(base) = self.expr(operands[0], part, at) else { return Some(None) };
        Some(Some(if let Op::Gep(source) = op { base + self.gep_distance(source, &operands[1..], at)? } else { base }))
    }

    fn gep_distance(&mut self, source: Type, indices: &[Value], at: Block) -> Option<AffineExpr> {
        let steps = self.module.gep_steps(source, indices)?;
        let step = |step| match step {
            GepStep::Field(offset) => Some(AffineExpr::constant(offset)),
            GepStep::Element { index, stride } => self.scaled_index(index, stride, at),
        };
        steps.map(step).sum()
    }

    fn scaled_index(&mut self, index: Value, stride: u64, at: Block) -> Option<AffineExpr> {
        // An index of 64 bits wraps along with the address.
        let is_wide = self.width(index)? == 64;
        let index =
            if is_wide { self.expr(index, Part::Whole, at)? } else { self.number(index, Part::Whole, at, Signed)? };
        scaled(&index, stride.into())
    }

    /// What `site` touches of `origin`, or `None` if its pointer never comes from there.
    pub(in crate::summary) fn bytes(&mut self, site: &Site, origin: Origin) -> Option<Bytes> {
        let at = self.body.block_of(site.inst);
        let pointer = site.pointer.filter(|_| origin != Origin::Unknown);
        let base = match pointer {
            Some(pointer) => Some(self.expr(pointer, Part::From(origin), at)?),
            None => None,
        };
        let mut known = || {
            let (base, width) = (base.clone()?, self.width(pointer?)?);
            let (offset, length) = match site.extent {
                Extent::Fixed { offset, size } => (AffineExpr::constant(offset), AffineExpr::constant(size)),
                Extent::Indexed { index, stride, size } => {
                    (self.scaled_index(index, stride, at)?, AffineExpr::constant(size))
                }
                Extent::Counted(count) => (AffineExpr::default(), self.number(count, Part::Whole, at, Unsigned)?),
                Extent::Unknown => return None,
            };
            let size = u64::try_from(length.bounds().most).ok().filter(|&size| size < 1 << 48)?;
            Some(Bytes {
                start: wrapped(base + offset, width, Signed),
                size: size.max(1),
                is_exact: length.as_constant() > Some(0),
            })
        };
        Some(known().unwrap_or_else(|| Bytes {
            start: AffineExpr::from(self.fresh(1 << 64, None)) - (1 << 63),
            size: 1,
            is_exact: false,
        }))
    }
}
