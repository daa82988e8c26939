//! The records of instructions. Each method adds the operands in the model's order, which is not always the record's.

use sinter_ir::{CastOp, Flags, InstData, Op, Type, TypeKind};
use smallvec::SmallVec;

use super::decoder::Decoder;
use crate::error::{Decoded, Fault};
use crate::schema::Coded;
use crate::schema::codes::inst;
use crate::schema::operators::{decode_binary, decode_comparison, decode_flags};
use crate::stream::{Fields, from_signed};

#[inline(always)]
pub(super) fn flagged(op: Op, ty: Type, flags: Flags) -> InstData {
    let mut data = InstData::new(op, ty);
    data.flags = flags;
    data
}

/// An instruction whose record may end in its flags.
#[inline(always)]
fn with_last_flags(op: Op, ty: Type, mut rest: Fields<'_>) -> Decoded<InstData> {
    Ok(flagged(op, ty, decode_flags(&op, rest.or_zero())))
}

impl Decoder<'_> {
    #[inline(always)]
    pub(super) fn inst(&mut self, code: u32, mut fields: Fields<'_>) -> Decoded<InstData> {
        let (module, rest) = (self.module, &mut fields);
        let (op, ty) = match code {
            inst::BINARY => {
                let ty = self.operand_pair(rest)?;
                let op = decode_binary(rest.next()?, module.float_kind(module.scalar_type(ty)).is_some())?;
                return with_last_flags(Op::Binary(op), ty, *rest);
            }
            inst::COMPARE => {
                let compared = self.operand_pair(rest)?;
                return with_last_flags(decode_comparison(rest.next()?)?, self.shaped_like(compared, Type::I1), *rest);
            }
            inst::CAST => {
                self.typed_operand(rest)?;
                let ty = self.tables.ty(rest.next()?)?;
                return with_last_flags(Op::Cast(CastOp::decode(rest.next()?)?), ty, *rest);
            }
            inst::UNARY => {
                let ty = self.typed_operand(rest)?;
                return match rest.next()? {
                    0 => with_last_flags(Op::FNeg, ty, *rest),
                    other => Err(Fault::unknown("unary operation", other)),
                };
            }
            inst::SELECT => {
                let ((yes, ty), no) = (self.typed(rest)?, self.relative(rest.next()?));
                self.typed_operand(rest)?;
                self.push_value(yes, ty);
                self.push_value(no, ty);
                return with_last_flags(Op::Select, ty, *rest);
            }
            inst::PHI => return self.phi(fields),
            inst::CALL => return self.call(fields),
            inst::GEP => return self.gep(fields),
            inst::LOAD | inst::ATOMIC_LOAD => return self.load(fields, code == inst::ATOMIC_LOAD),
            inst::STORE | inst::ATOMIC_STORE => return self.store(fields, code == inst::ATOMIC_STORE),
            inst::EXTRACT_ELEMENT => {
                let (vector, _) = (self.typed_operand(rest)?, self.typed_operand(rest)?);
                (Op::ExtractElement, module.scalar_type(vector))
            }
            inst::INSERT_ELEMENT => {
                let vector = self.typed_operand(rest)?;
                self.operand(rest, module.scalar_type(vector))?;
                self.typed_operand(rest)?;
                (Op::InsertElement, vector)
            }
            inst::SHUFFLE => {
                let (vector, mask) = (self.operand_pair(rest)?, self.typed_operand(rest)?);
                (Op::ShuffleVector, self.shaped_like(mask, module.scalar_type(vector)))
            }
            inst::BR => (self.branch(fields)?, Type::VOID),
            inst::RET => {
                if !rest.is_empty() {
                    self.typed_operand(rest)?;
                }
                (Op::Ret, Type::VOID)
            }
            _ => return self.rare_inst(code, fields),
        };
        Ok(InstData::new(op, ty))
    }

    #[inline(never)]
    fn rare_inst(&mut self, code: u32, mut fields: Fields<'_>) -> Decoded<InstData> {
        let (module, rest) = (self.module, &mut fields);
        let (op, ty) = match code {
            inst::ALLOCA => return self.alloca(fields),
            inst::FENCE => return self.fence(fields),
            inst::CMPXCHG => return self.cmpxchg(fields),
            inst::ATOMIC_RMW | inst::UNTYPED_ATOMIC_RMW => return self.atomic_rmw(fields, code == inst::ATOMIC_RMW),
            inst::INVOKE => return self.invoke(fields),
            inst::CALL_BR => return self.call_branch(fields),
            inst::FREEZE => (Op::Freeze, self.typed_operand(rest)?),
            inst::EXTRACT_VALUE => {
                let (aggregate, path) = (self.typed_operand(rest)?, path(rest)?);
                let ty = module.extracted_type(aggregate, &path).ok_or("these indices do not fit their aggregate")?;
                (Op::ExtractValue(module.index_path(&path)), ty)
            }
            inst::INSERT_VALUE => {
                let (aggregate, _) = (self.typed_operand(rest)?, self.typed_operand(rest)?);
                (Op::InsertValue(module.index_path(&path(rest)?)), aggregate)
            }
            inst::VA_ARG => {
                self.stated_operand(rest)?;
                (Op::VaArg, self.tables.ty(rest.next()?)?)
            }
            inst::SWITCH => {
                let ty = self.stated_operand(rest)?;
                self.label(rest.next()?)?;
                while !rest.is_empty() {
                    self.push_value(rest.next_u32()?, ty);
                    self.label(rest.next()?)?;
                }
                (Op::Switch, Type::VOID)
            }
            inst::INDIRECT_BR => {
                self.stated_operand(rest)?;
                (self.labels(*rest).map(|()| Op::IndirectBr)?, Type::VOID)
            }
            inst::UNREACHABLE => (Op::Unreachable, Type::VOID),
            _ => self.exception_inst(code, rest)?,
        };
        Ok(InstData::new(op, ty))
    }

    fn exception_inst(&mut self, code: u32, rest: &mut Fields<'_>) -> Decoded<(Op, Type)> {
        Ok(match code {
            inst::RESUME => (self.typed_operand(rest).map(|_| Op::Resume)?, Type::VOID),
            inst::LANDING_PAD => {
                let (ty, cleanup) = (self.tables.ty(rest.next()?)?, rest.next()? != 0);
                for _ in 0..rest.next()? {
                    // The type of a clause says whether it is a filter.
                    rest.next()?;
                    self.typed_operand(rest)?;
                }
                (Op::LandingPad { cleanup }, ty)
            }
            inst::CATCH_RET | inst::CLEANUP_RET => {
                self.operand(rest, Type::TOKEN)?;
                self.labels(*rest)?;
                (if code == inst::CATCH_RET { Op::CatchRet } else { Op::CleanupRet }, Type::VOID)
            }
            inst::CATCH_SWITCH => {
                self.operand(rest, Type::TOKEN)?;
                let handlers = rest.next()?;
                self.labels(*rest)?;
                (Op::CatchSwitch { unwinds: rest.len() as u64 > handlers }, Type::TOKEN)
            }
            inst::CATCH_PAD | inst::CLEANUP_PAD => {
                self.operand(rest, Type::TOKEN)?;
                for _ in 0..rest.next()? {
                    self.typed_operand(rest)?;
                }
                (if code == inst::CATCH_PAD { Op::CatchPad } else { Op::CleanupPad }, Type::TOKEN)
            }
            _ => return Err(Fault::unknown("instruction", code)),
        })
    }

    /// Adds two operands of one type, and returns that.
    #[inline(always)]
    fn operand_pair(&mut self, fields: &mut Fields<'_>) -> Decoded<Type> {
        let ty = self.typed_operand(fields)?;
        self.operand(fields, ty).map(|()| ty)
    }

    /// Adds an operand that comes after its type, and returns that.
    fn stated_operand(&mut self, fields: &mut Fields<'_>) -> Decoded<Type> {
        let ty = self.tables.ty(fields.next()?)?;
        self.operand(fields, ty).map(|()| ty)
    }

    pub(super) fn labels(&mut self, ids: Fields<'_>) -> Decoded<()> {
        ids.0.iter().try_for_each(|&id| self.label(id))
    }

    /// `lane`, or as many of them as `shape` has.
    #[inline]
    fn shaped_like(&mut self, shape: Type, lane: Type) -> Type {
        if !matches!(self.module.ty(shape), TypeKind::Vector { .. }) {
            return lane;
        }
        *self.state.shapes.entry((shape, lane)).or_insert_with(|| self.module.shaped_like(shape, lane))
    }

    #[inline]
    fn branch(&mut self, fields: Fields<'_>) -> Decoded<Op> {
        match *fields.0 {
            [target] => self.label(target).map(|()| Op::Br),
            [yes, no, condition] => {
                self.push_value(self.relative(condition), Type::I1);
                self.label(yes).and_then(|()| self.label(no)).map(|()| Op::CondBr)
            }
            _ => Err("a branch has one target, or two and a condition".into()),
        }
    }

    #[inline]
    fn phi(&mut self, mut fields: Fields<'_>) -> Decoded<InstData> {
        let ty = self.tables.ty(fields.next()?)?;
        while fields.len() >= 2 {
            self.push_value(self.relative(from_signed(fields.next()?) as u64), ty);
            self.label(fields.next()?)?;
        }
        with_last_flags(Op::Phi, ty, fields)
    }

    #[inline]
    fn gep(&mut self, mut fields: Fields<'_>) -> Decoded<InstData> {
        let (module, flags, source) = (self.module, fields.next()?, self.tables.ty(fields.next()?)?);
        let base = self.typed_operand(&mut fields)?;
        let mut shape = base;
        while !fields.is_empty() {
            let index = self.typed_operand(&mut fields)?;
            if index != Type::I64 && module.scalar_type(index) != index {
                shape = index;
            }
        }
        let mut pointer = module.scalar_type(base);
        if module.dialect.typed_pointers {
            let target =
                module.indexed_type(source, &self.state.locals.operands[1..]).zip(module.address_space(pointer));
            let (target, space) = target.ok_or("these operands do not fit a `getelementptr` through their type")?;
            pointer = module.pointer_to(target, space);
        }
        let op = Op::Gep(source);
        Ok(flagged(op, self.shaped_like(shape, pointer), decode_flags(&op, flags)))
    }
}

fn path(fields: &mut Fields<'_>) -> Decoded<SmallVec<[u32; 4]>> {
    (0..fields.len().max(1)).map(|_| fields.next_u32()).collect()
}
