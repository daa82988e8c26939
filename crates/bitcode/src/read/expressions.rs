//! The constants that are made of others: aggregates, expressions and special addresses.

use sinter_ir::{Const, ConstExpr, ConstKind, Feature, Flags, InRange, Op, Type, TypeKind};
use smallvec::{SmallVec, smallvec};

use super::decoder::{BlockAddress, Decoder};
use crate::error::{Decoded, Fault};
use crate::schema::Coded;
use crate::schema::codes::constant;
use crate::schema::operators::{decode_binary, decode_comparison, decode_flags};
use crate::stream::Fields;

pub(super) struct Recipe {
    pub(super) at: usize,
    /// The ids of its parts.
    pub(super) operands: SmallVec<[u64; 4]>,
    ty: Type,
    form: Form,
}

enum Form {
    Aggregate,
    Expr(Op, Flags, Option<InRange>),
    BlockAddress(u32),
    DsoLocalEquivalent,
    NoCfi,
    PtrAuth,
}

impl Decoder<'_> {
    pub(super) fn recipe(&self, code: u32, ty: Type, fields: Fields<'_>, at: usize) -> Decoded<Recipe> {
        use constant::*;
        let plain = |op| Form::Expr(op, Flags::empty(), None);
        // The types that stand beside operands say nothing that the operands do not.
        let (form, operands) = match (code, fields.0) {
            (AGGREGATE, members) => (Form::Aggregate, SmallVec::from_slice(members)),
            (CAST, &[op, _, value]) => (plain(Op::Cast(Coded::decode(op)?)), smallvec![value]),
            (UNARY, &[0, value, ..]) => (plain(Op::FNeg), smallvec![value]),
            (BINARY, &[op, left, right, ref flags @ ..]) => {
                let op = Op::Binary(decode_binary(op, self.module.float_kind(self.module.scalar_type(ty)).is_some())?);
                (Form::Expr(op, decode_flags(&op, Fields(flags).or_zero()), None), smallvec![left, right])
            }
            (COMPARE, &[_, left, right, predicate]) => (plain(decode_comparison(predicate)?), smallvec![left, right]),
            (SELECT, all @ [_, _, _]) => (plain(Op::Select), SmallVec::from_slice(all)),
            (EXTRACT_ELEMENT, &[_, vector, _, index]) => (plain(Op::ExtractElement), smallvec![vector, index]),
            (INSERT_ELEMENT, &[vector, lane, _, index]) => (plain(Op::InsertElement), smallvec![vector, lane, index]),
            (SHUFFLE, all @ [_, _, _]) | (RESIZING_SHUFFLE, [_, all @ ..]) if all.len() == 3 => {
                (plain(Op::ShuffleVector), SmallVec::from_slice(all))
            }
            (PLAIN_GEP | INBOUNDS_GEP | INDEX_RANGE_GEP | BYTE_RANGE_GEP | GEP, _) => self.gep_recipe(code, fields)?,
            (BLOCK_ADDRESS, &[_, func, block]) => {
                (Form::BlockAddress(block.try_into().unwrap_or(u32::MAX)), smallvec![func])
            }
            (DSO_LOCAL_EQUIVALENT, &[_, global]) => (Form::DsoLocalEquivalent, smallvec![global]),
            (NO_CFI, &[_, global]) => (Form::NoCfi, smallvec![global]),
            (PTRAUTH | DEACTIVATED_PTRAUTH, all) if matches!(all.len(), 4 | 5) => {
                (Form::PtrAuth, SmallVec::from_slice(all))
            }
            (..=WIDE_BYTE, _) => return Err("this constant has the wrong number of fields".into()),
            _ => return Err(Fault::unknown("constant", code)),
        };
        Ok(Recipe { at, operands, ty, form })
    }

    fn gep_recipe(&self, code: u32, mut fields: Fields<'_>) -> Decoded<(Form, SmallVec<[u64; 4]>)> {
        let op = Op::Gep(self.tables.ty(fields.next()?)?);
        let (flags, in_range) = match code {
            constant::PLAIN_GEP | constant::INBOUNDS_GEP => (u64::from(code == constant::INBOUNDS_GEP), None),
            constant::GEP => (fields.next()?, None),
            constant::INDEX_RANGE_GEP => {
                let bits = fields.next_u32()?;
                // The record counts the indices, and the model all operands.
                let in_range = Some(InRange::Operand((bits >> 1) + 1));
                ((bits & 1).into(), in_range.filter(|_| self.module.dialect.has(Feature::IndexRanges)))
            }
            _ => {
                let (flags, width) = (fields.next()?, fields.next_u32()?);
                let [start, end] = self.tables.range(width, &mut fields)?.map(|bound| bound.to_i64());
                (flags, start.zip(end).map(|(start, end)| InRange::Bytes(start, end)))
            }
        };
        if fields.is_empty() || !fields.len().is_multiple_of(2) {
            return Err("this constant has the wrong number of fields".into());
        }
        let operands = fields.0.chunks_exact(2).map(|pair| pair[1]).collect();
        Ok((Form::Expr(op, decode_flags(&op, flags), in_range), operands))
    }

    /// Makes a constant whose parts are there.
    pub(super) fn follow(&mut self, Recipe { at, operands, ty, form }: Recipe) -> Decoded<Const> {
        let module = self.module;
        let mut parts = operands.iter().map(|&id| self.constant(id)).collect::<Decoded<SmallVec<[Const; 16]>>>()?;
        let kind = match form {
            Form::Aggregate => {
                let fits = |(index, &part)| module.member_type(ty, index) == Some(module.const_type(part));
                if module.member_count(ty) != Some(parts.len() as u64) || !(0..).zip(&parts).all(fits) {
                    return Err("this constant does not fit its type".into());
                }
                return Ok(module.const_aggregate(ty, &parts));
            }
            Form::Expr(op, flags, in_range) => match self.splat_lane(op, ty, &parts) {
                Some(lane) => ConstKind::Splat(lane),
                None => ConstKind::Expr(Box::new(ConstExpr { op, flags, operands: parts[..].into(), in_range })),
            },
            Form::BlockAddress(block) => {
                let func = parts[0].as_global().and_then(|global| module.as_func(global));
                // The parser gives numbered blocks such keys, since no name starts with a NUL.
                let (func, key) = (func.ok_or("a `blockaddress` needs a function")?, module.name(format!("\0{block}")));
                self.state.block_addresses.push(BlockAddress { func, block: block as usize, key, at });
                ConstKind::BlockAddress(func, key)
            }
            Form::DsoLocalEquivalent => ConstKind::DsoLocalEquivalent(parts[0]),
            Form::NoCfi => ConstKind::NoCfi(parts[0]),
            Form::PtrAuth => {
                // The text leaves out the discriminators that are zero.
                while parts.len() > 2 && module.is_zero(parts[parts.len() - 1]) {
                    parts.pop();
                }
                ConstKind::PtrAuth(parts[..].into())
            }
        };
        Ok(module.intern_const(ty, kind))
    }

    /// LLVM keeps a scalable `splat` as a shuffle of its first lane, and prints that as a `splat` again.
    fn splat_lane(&self, op: Op, ty: Type, parts: &[Const]) -> Option<Const> {
        let module = self.module;
        let is_scalable = matches!(module.ty(ty), TypeKind::Vector { scalable: true, .. });
        let (Op::ShuffleVector, &[first, _, mask], true) = (op, parts, is_scalable && module.dialect.splats) else {
            return None;
        };
        let ConstKind::Expr(insertion) = &module.constant(first).kind else { return None };
        let (Op::InsertElement, &[_, lane, index]) = (insertion.op, &*insertion.operands) else { return None };
        let is_number = module.as_int(lane).is_some() || module.as_float(lane).is_some();
        let fits = is_number && module.const_type(lane) == module.scalar_type(ty);
        (fits && module.is_zero(index) && module.is_zero(mask)).then_some(lane)
    }
}
