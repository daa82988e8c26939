//! The types and flags of operations on values, be they instructions or constant expressions.
//!
//! - Arithmetic and comparisons take two operands of one type, of the class that the operation works on.
//! - `select` chooses between values of one type, by an `i1` or by one for each lane.
//! - Indices of `getelementptr`, `extractvalue` and `insertvalue` select something; a field's index is an `i32`
//!   constant, and vectors of indices are equally long.
//! - Vector operations take vectors, lanes of their type and integer indices; a shuffle mask is constant and in range.
//! - The result has the type that the operands imply.
//! - Flags stand only on the operations that have them, and fast-math flags only on results made of floats.

use super::types::{TypeClass, expect_pointer_to, expect_type, is_made_of_floats, lanes};
use super::{Fault, Verdict};
use crate::body::Body;
use crate::constant::ConstKind;
use crate::handle::{Indices, Type};
use crate::module::Module;
use crate::op::{Flags, Op};
use crate::value::Value;

/// An instruction or a constant expression that has the right number of operands.
pub(super) struct Operation<'a> {
    pub(super) module: &'a Module,
    /// Empty for a constant expression.
    pub(super) body: &'a Body,
    pub(super) op: &'a Op,
    pub(super) ty: Type,
    pub(super) flags: Flags,
    pub(super) operands: &'a [Value],
}

const RESULT: &str = "the result";

impl Operation<'_> {
    #[inline(always)]
    pub(super) fn operand_type(&self, position: usize) -> Type {
        self.module.type_of(self.body, self.operands[position])
    }

    /// The type of an operand, which must be of this class.
    #[inline(always)]
    pub(super) fn operand_of(&self, position: usize, role: &'static str, class: TypeClass) -> Result<Type, Fault> {
        let ty = self.operand_type(position);
        class.expect(self.module, role, ty).map(|()| ty)
    }

    #[inline]
    pub(super) fn gives(&self, expected: Type) -> Verdict {
        expect_type(RESULT, self.ty, expected)
    }

    /// The rules of an operation that a constant expression could be. Any other is refused.
    #[inline(always)]
    pub(super) fn check_pure(&self) -> Verdict {
        match *self.op {
            Op::FNeg => self.gives(self.operand_of(0, "the operand", TypeClass::Floats)?),
            Op::Binary(op) => self.gives(self.pair(if op.is_float() { TypeClass::Floats } else { TypeClass::Ints })?),
            Op::ICmp(_) => self.gives_lanes_of(self.pair(TypeClass::IntsOrPointers)?, Type::I1),
            Op::FCmp(_) => self.gives_lanes_of(self.pair(TypeClass::Floats)?, Type::I1),
            Op::Cast(op) => super::casts::check(self.module, op, self.operand_type(0), self.ty),
            Op::Select => self.check_select(),
            Op::Freeze => self.gives(self.operand_type(0)),
            Op::Gep(source) => self.check_gep(source),
            Op::ExtractElement => self.gives(self.indexed_lane(1)?),
            Op::InsertElement => {
                expect_type("the new lane", self.operand_type(1), self.indexed_lane(2)?)?;
                self.gives(self.operand_type(0))
            }
            Op::ShuffleVector => self.check_shuffle(),
            Op::ExtractValue(path) => self.gives(self.indexed_member(path)?),
            Op::InsertValue(path) => {
                expect_type("the new member", self.operand_type(1), self.indexed_member(path)?)?;
                self.gives(self.operand_type(0))
            }
            _ => Err(Fault::MalformedOperands),
        }
    }

    /// The one type of the first two operands.
    #[inline(always)]
    fn pair(&self, class: TypeClass) -> Result<Type, Fault> {
        let ty = self.operand_of(0, "the first operand", class)?;
        expect_type("the second operand", self.operand_type(1), ty).map(|()| ty)
    }

    /// The rule that the result is `lane`, or as many of them as `shape` has.
    #[inline]
    fn gives_lanes_of(&self, shape: Type, lane: Type) -> Verdict {
        let module = self.module;
        // Making the expected type takes a lock, so that is left for the message.
        let fits = module.scalar_type(self.ty) == lane && lanes(module, self.ty) == lanes(module, shape);
        if fits { Ok(()) } else { self.gives(module.shaped_like(shape, lane)) }
    }

    fn same_lanes(&self, first: Type, second: Type) -> Verdict {
        ensure!(lanes(self.module, first) == lanes(self.module, second), LaneCountsDiffer { first, second });
        Ok(())
    }

    fn check_select(&self) -> Verdict {
        let (condition, chosen) = (self.operand_type(0), self.operand_of(1, "the first choice", TypeClass::Value)?);
        expect_type("the second choice", self.operand_type(2), chosen)?;
        if condition != Type::I1 {
            expect_type("the condition", condition, self.module.shaped_like(condition, Type::I1))?;
            self.same_lanes(condition, chosen)?;
        }
        self.gives(chosen)
    }

    fn check_gep(&self, source: Type) -> Verdict {
        let module = self.module;
        let mut shape = self.operand_of(0, "the base", TypeClass::Pointers)?;
        let pointer = module.scalar_type(shape);
        expect_pointer_to(module, "the base", pointer, source)?;
        // A constant without indices takes no step, and LLVM folds it away unchecked.
        if self.operands.len() > 1 || self.body.inst_bound() > 0 {
            TypeClass::Sized.expect(module, "what is indexed", source)?;
        }
        for position in 1..self.operands.len() {
            let index = self.operand_type(position);
            if !matches!(index, Type::I32 | Type::I64) {
                TypeClass::Ints.expect(module, "an index", index)?;
                match (lanes(module, shape), lanes(module, index)) {
                    (Some(_), Some(_)) => self.same_lanes(shape, index)?,
                    (None, Some(_)) => shape = index,
                    (_, None) => {}
                }
            }
        }
        let target = module.indexed_type(source, &self.operands[1..]).ok_or(Fault::InvalidIndices { ty: source })?;
        if !module.dialect.typed_pointers {
            return if self.ty == pointer && shape == pointer { Ok(()) } else { self.gives_lanes_of(shape, pointer) };
        }
        let (result, space) = (module.scalar_type(self.ty), module.address_space(pointer));
        let fits = module.pointee(result) == Some(target) && module.address_space(result) == space;
        self.gives_lanes_of(shape, if fits { result } else { module.pointer_to(target, space.unwrap_or_default()) })
    }

    fn indexed_lane(&self, index: usize) -> Result<Type, Fault> {
        self.operand_of(index, "the index", TypeClass::Int)?;
        Ok(self.module.scalar_type(self.operand_of(0, "the first operand", TypeClass::Vector)?))
    }

    fn indexed_member(&self, path: Indices) -> Result<Type, Fault> {
        let (ty, path) = (self.operand_type(0), self.module.indices(path));
        self.module.extracted_type(ty, path).filter(|_| !path.is_empty()).ok_or(Fault::InvalidIndices { ty })
    }

    fn check_shuffle(&self) -> Verdict {
        let module = self.module;
        let (source, mask) = (self.pair(TypeClass::Vector)?, self.operand_type(2));
        let (Some((len, scalable)), Some((_, mask_scalable))) = (lanes(module, source), lanes(module, mask)) else {
            return Err(Fault::InvalidShuffleMask);
        };
        let picks_lane = |&lane| match &module.constant(lane).kind {
            ConstKind::Int(lane) => lane.low_u64() < 2 * u64::from(len),
            kind => matches!(kind, ConstKind::Undef | ConstKind::Poison),
        };
        let picks_lanes = match module.const_kind(self.operands[2]) {
            Some(ConstKind::Zero | ConstKind::Undef | ConstKind::Poison) => true,
            Some(kind @ (ConstKind::Splat(_) | ConstKind::Aggregate(_))) => {
                !scalable && kind.operands().iter().all(picks_lane)
            }
            _ => false,
        };
        ensure!(picks_lanes && scalable == mask_scalable && module.scalar_type(mask) == Type::I32, InvalidShuffleMask);
        self.gives_lanes_of(mask, module.scalar_type(source))
    }

    #[inline(always)]
    pub(super) fn check_flags(&self) -> Verdict {
        if self.flags.is_empty() { Ok(()) } else { self.check_present_flags() }
    }

    fn check_present_flags(&self) -> Verdict {
        let fast_math = || {
            let applies = self.flags.intersects(Flags::FAST) && is_made_of_floats(self.module, self.ty);
            if applies { Flags::FAST } else { Flags::empty() }
        };
        let allowed = match self.op {
            Op::Binary(op) => op.allowed_flags(),
            Op::Cast(op) => op.allowed_flags(),
            Op::FNeg | Op::FCmp(_) => Flags::FAST,
            Op::ICmp(_) => Flags::SAMESIGN,
            Op::Gep(_) => Flags::GEP_INBOUNDS | Flags::NUW,
            Op::Select | Op::Phi => fast_math(),
            Op::Call(_) | Op::Debug(_) => {
                let tail =
                    [Flags::TAIL, Flags::MUSTTAIL, Flags::NOTAIL].into_iter().find(|&one| self.flags.contains(one));
                fast_math() | tail.unwrap_or_default()
            }
            Op::Alloca { .. } => Flags::INALLOCA | Flags::SWIFTERROR,
            Op::Load(_) | Op::Store(_) => Flags::VOLATILE,
            Op::AtomicRmw(..) => Flags::VOLATILE | Flags::ELEMENTWISE,
            Op::CmpXchg(..) => Flags::VOLATILE | Flags::WEAK,
            _ => Flags::empty(),
        };
        ensure!(allowed.contains(self.flags), FlagsNotAllowed { flags: self.flags - allowed });
        Ok(())
    }
}
