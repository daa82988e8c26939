//! Constants, and the casts that give any value the type that its use needs.

use rspirv::spirv::{Decoration, Op, StorageClass};
use sinter_ir::{Const, ConstKind, GlobalKind, Int, Type, Value};
use smallvec::SmallVec;

use super::locals::Typed;
use super::sections::Id;
use super::writer::Writer;
use crate::binary::forms::{Form, form};
use crate::binary::refusal::{Result, needed, refuse};

/// The words of a number of at most 64 bits.
pub(super) fn literal(bits: u64, width: u32) -> SmallVec<[u32; 2]> {
    [bits as u32, (bits >> 32) as u32].into_iter().take(width.div_ceil(32) as usize).collect()
}

impl Writer<'_> {
    pub(super) fn value(&mut self, value: Value) -> Result<Typed> {
        match value.as_const() {
            Some(constant) => self.constant(constant),
            None => needed(self.locals.get(value), "it has an operand that SPIR-V has no value for"),
        }
    }

    /// `value` as a value of type `ty`, which differs from its own at most in what it points to.
    pub(super) fn value_as(&mut self, value: Value, ty: Id) -> Result<Id> {
        match (value.as_const(), self.module.const_kind(value)) {
            (Some(constant), Some(ConstKind::Zero | ConstKind::Undef | ConstKind::Poison)) => {
                self.plain_constant(constant, ty)
            }
            _ => {
                let own = self.value(value)?;
                let cast = self.cast(own, ty)?;
                if cast != own.id {
                    self.repeat_cache_controls(value, cast)?;
                }
                Ok(cast)
            }
        }
    }

    pub(super) fn cast(&mut self, value: Typed, ty: Id) -> Result<Id> {
        match [value.ty, ty].map(|ty| self.types.as_pointer(ty).map(|(class, _)| class)) {
            _ if value.ty == ty => Ok(value.id),
            [Some(from), Some(to)] if from == to && from != StorageClass::Input => {
                Ok(self.add(Op::Bitcast, ty, &[value.id])?.id)
            }
            [Some(StorageClass::Input), _] => refuse("a builtin variable can only be read"),
            _ => refuse("an image, a sampler or the like is used as something else"),
        }
    }

    /// The storage class and the pointee of a pointer.
    pub(super) fn pointer_parts(&mut self, pointer: Typed) -> Result<(StorageClass, Id)> {
        needed(self.types.as_pointer(pointer.ty), "an image, a sampler or the like is used as a pointer")
    }

    /// `pointer` as a pointer to the type `pointee`.
    pub(super) fn pointing_to(&mut self, pointer: Value, pointee: Id) -> Result<Typed> {
        let own = self.value(pointer)?;
        let (class, _) = self.pointer_parts(own)?;
        let ty = self.pointer(class, pointee)?;
        let id = self.cast(own, ty)?;
        if id != own.id {
            self.repeat_cache_controls(pointer, id)?;
        }
        Ok(Typed { id, ty })
    }

    pub(super) fn constant(&mut self, constant: Const) -> Result<Typed> {
        let module = self.module;
        if let Some(global) = constant.as_global() {
            return match module[global].kind {
                GlobalKind::Variable(_) => self.variable(global),
                GlobalKind::Alias(target) => self.nested(|this| this.constant(target)),
                _ => refuse(format!("SPIR-V has no pointers to functions, such as `@{}`", module.global_text(global))),
            };
        }
        let data = module.constant(constant);
        let ConstKind::Expr(expr) = &data.kind else {
            let ty = self.value_type(data.ty)?;
            return Ok(Typed { id: self.plain_constant(constant, ty)?, ty });
        };
        let operands: Vec<Value> = expr.operands.iter().map(|&operand| operand.into()).collect();
        let mut types = expr.operands.iter().map(|&operand| module.const_type(operand)).chain([data.ty]);
        if types.any(|ty| form(module, ty) != Form::Native) {
            return refuse("a constant expression has a type that SPIR-V lacks");
        }
        self.nested(|this| this.operation(expr.op, expr.flags, data.ty, &operands, None))
    }

    /// A constant that is neither an address nor an expression.
    fn plain_constant(&mut self, mut constant: Const, ty: Id) -> Result<Id> {
        let module = self.module;
        let ir = module.const_type(constant);
        // The spare bits of an odd integer must be zeros, and a frozen value must not change.
        let is_odd =
            matches!(form(module, module.scalar_type(ir)), Form::Narrow | Form::Wide) || module.is_aggregate(ir);
        let is_undefined = matches!(module.constant(constant).kind, ConstKind::Undef | ConstKind::Poison);
        if is_undefined {
            constant = if is_odd || self.locals.freezes { module.const_zero(ir) } else { module.undef(ir) };
        }
        if let Some(&id) = self.constants.get(&(constant, ty)) {
            return Ok(id);
        }
        let (op, operands) = self.at_top_level(|this| this.describe_constant(constant, ir))?;
        let id = self.out.fresh_id();
        let is_late = op == Op::ConstantComposite && operands.iter().any(|member| self.late_constants.contains(member));
        if is_late {
            self.late_constants.insert(id);
        }
        self.out.globals.push_all(if is_late { Op::SpecConstantComposite } else { op }, &[&[ty, id], &operands])?;
        self.constants.insert((constant, ty), id);
        Ok(id)
    }

    /// Zero is written as a number where it is one, since the Khronos translator aborts on a null scalar.
    fn describe_constant(&mut self, constant: Const, ty: Type) -> Result<(Op, Vec<u32>)> {
        let module = self.module;
        Ok(match &module.constant(constant).kind {
            ConstKind::Int(int) if ty == Type::I1 => {
                (if int.is_zero() { Op::ConstantFalse } else { Op::ConstantTrue }, Vec::new())
            }
            ConstKind::Int(int) if int.width() <= 64 => (Op::Constant, literal(int.low_u64(), int.width()).to_vec()),
            ConstKind::Int(int) => {
                let limb = |index: u32| module.const_wide(Int::new(64, int.lshr(64 * index).low_u64()));
                let limbs = (0..int.width().div_ceil(64)).map(|index| Ok(self.constant(limb(index))?.id));
                (Op::ConstantComposite, limbs.collect::<Result<_>>()?)
            }
            ConstKind::Float(float) => (Op::Constant, literal(float.bits() as u64, float.kind().bits()).to_vec()),
            ConstKind::Zero => (Op::ConstantNull, Vec::new()),
            ConstKind::Undef => (Op::Undef, Vec::new()),
            ConstKind::Bytes(_) | ConstKind::Splat(_) | ConstKind::Aggregate(_) => {
                let members =
                    (0..module.member_count(ty).unwrap_or(0)).map_while(|index| module.const_member(constant, index));
                (Op::ConstantComposite, members.map(|member| self.member_constant(member)).collect::<Result<_>>()?)
            }
            _ => return refuse("SPIR-V has no such constant"),
        })
    }

    fn member_constant(&mut self, member: Const) -> Result<Id> {
        let ty = self.member_type(self.module.const_type(member))?;
        self.initializer(member, ty)
    }

    /// A variable is no constant to SPIR-V, but a cast of one is.
    pub(super) fn initializer(&mut self, constant: Const, ty: Id) -> Result<Id> {
        if !self.module.is_pointer(self.module.const_type(constant))
            && self.module.constant(constant).kind.operands().is_empty()
        {
            return self.plain_constant(constant, ty);
        }
        let id = self.value_as(constant.into(), ty)?;
        let is_variable =
            self.module.strip_const_casts(constant).as_global().is_some() && !self.late_constants.contains(&id);
        if is_variable { Ok(self.add(Op::Bitcast, ty, &[id])?.id) } else { Ok(id) }
    }

    /// `__spirv_SpecConstant(id, default)`
    pub(super) fn specialization(&mut self, ir: Type, arguments: &[Value]) -> Result<Typed> {
        let module = self.module;
        let number = arguments.first().and_then(|&number| u32::try_from(module.as_u64(number)?).ok());
        let default = arguments.get(1).and_then(|default| default.as_const());
        let (number, default) = needed(number.zip(default), "its id and its default must be constants")?;
        let default = match module.const_type(default) {
            own if own == ir => default,
            // C++ keeps a `bool` in a byte.
            Type::I8 if ir == Type::I1 => Const::from(!module.is_zero(default)),
            _ => return refuse("its default does not have the type of its result"),
        };
        let ty = self.value_type(ir)?;
        match self.specializations.get(&number) {
            Some(&(earlier, id)) if earlier == default => return Ok(Typed { id, ty }),
            Some(_) => return refuse("another call gives this constant another default"),
            None => {}
        }
        let (op, operands) = match self.at_top_level(|this| this.describe_constant(default, ir))? {
            (Op::ConstantTrue, none) => (Op::SpecConstantTrue, none),
            (Op::ConstantFalse, none) => (Op::SpecConstantFalse, none),
            (Op::Constant, words) => (Op::SpecConstant, words),
            _ => return refuse("its default must be a number"),
        };
        let id = self.out.fresh_id();
        self.out.globals.push_all(op, &[&[ty, id], &operands])?;
        self.out.decorations.push(Op::Decorate, [id, Decoration::SpecId as u32, number]);
        self.specializations.insert(number, (default, id));
        Ok(Typed { id, ty })
    }
}
