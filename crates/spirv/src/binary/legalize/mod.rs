//! Rewriting what SPIR-V lacks into what it has.
//!
//! Each rewrite is as simple as it can be, and what it adds is looked at in turn: a count of ones on `<5 x i10>` becomes
//! five on `i10`, and each of those one on `i16`. Values keep their types, so phis, calls and aggregates need no change.
//! A value is unpacked from its [`Form`] by two instructions that only the writer accepts: a `bitcast` between a narrow
//! integer and its carrier, and `extractvalue` or `insertvalue` on the limbs of a wide one.

mod atomics;
mod bits;
mod bulk;
mod constrained;
mod edges;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod narrow;
mod vectors;
mod wide;
mod wide_maths;

use sinter_ir::{
    BinaryOp, Block, Body, Builder, CastOp, ConstKind, FloatPredicate, Handle, Inst, InstData, Module, Op, Position,
    Type, TypeKind, Value,
};
use smallvec::SmallVec;

use super::forms::{Form, Layouts, form};
use super::refusal::{Refusal, Result, refuse};
use crate::editor::{call_builtin, replace_call};
use crate::recorded::Arg;
use crate::rules::Rules;

/// The most lanes, limbs or members that one instruction is taken apart into.
const MAX_PARTS: u64 = 1024;

/// What becomes of an instruction.
enum Outcome {
    Keep,
    Replace(Value),
    Remove,
}

use Outcome::{Keep, Remove, Replace};

/// One instruction under consideration.
struct Legalizer<'a> {
    /// Stands before it.
    build: Builder<'a>,
    module: &'a Module,
    layouts: &'a mut Layouts,
    inst: Inst,
    ty: Type,
}

/// On failure, returns the instruction of the original body that is to blame.
pub(super) fn legalize(module: &Module, body: &mut Body, layouts: &mut Layouts) -> Result<(), (Inst, Refusal)> {
    edges::merge_parallel_edges(module, body);
    let mut pending = Vec::new();
    for original in body.insts().collect::<Vec<Inst>>() {
        pending.push(original);
        while let Some(inst) = pending.pop() {
            let (first_new, ty) = (body.inst_bound(), body[inst].ty);
            let build = Builder::before(module, body, inst);
            match (Legalizer { build, module, layouts, inst, ty }).rewrite().map_err(|refusal| (original, refusal))? {
                Keep => {}
                Replace(value) => replace_call(body, inst, value),
                Remove => Builder::erase(module, body, inst),
            }
            pending.extend((first_new..body.inst_bound()).rev().map(Inst::from_index));
        }
    }
    Ok(())
}

impl Legalizer<'_> {
    fn rewrite(&mut self) -> Result<Outcome> {
        let op = self.build.body[self.inst].op;
        let operands = SmallVec::<[Value; 4]>::from_slice(self.build.body.operands(self.inst));
        match op {
            Op::Debug(_) | Op::Phi | Op::Br | Op::CondBr | Op::Ret | Op::Freeze | Op::Alloca { .. } => Ok(Keep),
            Op::ExtractValue(_) | Op::InsertValue(_) => Ok(Keep),
            Op::Call(_) => self.call(),
            Op::Load(access) if access.ordering.is_none() => self.load(operands[0], access.align),
            Op::Store(access) if access.ordering.is_none() => self.store(operands[0], operands[1], access.align),
            Op::Load(_) | Op::Store(_) | Op::Fence(..) | Op::CmpXchg(..) | Op::AtomicRmw(..) => {
                self.atomic(op, &operands)
            }
            Op::ExtractElement | Op::InsertElement => self.element(op, &operands),
            Op::ShuffleVector => self.shuffle(&operands),
            Op::Cast(CastOp::Bitcast) => self.bitcast(operands[0]),
            Op::FCmp(always @ (FloatPredicate::False | FloatPredicate::True)) => {
                Ok(Replace(self.build.int(self.ty, (always == FloatPredicate::True).into())))
            }
            _ if self.is_scattered(&operands) => self.scalarize(op, &operands),
            Op::Gep(source) => self.gep(source, &operands),
            Op::Select => self.select(operands[0], [operands[1], operands[2]]),
            Op::Switch => self.switch(operands[0]),
            Op::Binary(op) => self.binary(op, operands[0], operands[1]),
            Op::ICmp(predicate) => self.compare(predicate, operands[0], operands[1]),
            Op::Cast(op) => self.cast(op, operands[0]),
            _ => Ok(Keep),
        }
    }

    fn is_scattered(&self, operands: &[Value]) -> bool {
        let mut values = operands.iter().filter(|operand| operand.as_block().is_none());
        form(self.module, self.ty) == Form::Scattered || values.any(|&value| self.form_of(value) == Form::Scattered)
    }

    fn form_of(&self, value: Value) -> Form {
        form(self.module, self.build.type_of(value))
    }

    /// The bits in each lane of a number.
    fn width(&self, ty: Type) -> u32 {
        self.module.layout(self.module.scalar_type(ty)).map_or(0, |layout| layout.bits() as u32)
    }

    fn width_of(&self, value: Value) -> u32 {
        self.width(self.build.type_of(value))
    }

    /// The integers of this width, as many as `shape` has lanes.
    fn ints_like(&self, shape: Type, width: u32) -> Type {
        self.module.shaped_like(shape, self.module.int_type(width))
    }

    /// How many lanes, elements or fields `ty` has.
    fn parts(&self, ty: Type) -> Result<u32> {
        match (self.module.ty(ty), self.module.member_count(ty)) {
            (TypeKind::Vector { scalable: true, .. }, _) => refuse("SPIR-V has no scalable vectors"),
            (_, Some(count @ ..=MAX_PARTS)) => Ok(count as u32),
            _ => refuse(format!("it would have to be taken apart into more than {MAX_PARTS} pieces")),
        }
    }

    /// `left op right`, or the operand that it would equal because the other is zero.
    fn op(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        use BinaryOp::{AShr, Add, LShr, Or, Shl, Sub};
        let is_zero = |value: Value| value.as_const().is_some_and(|constant| self.module.is_zero(constant));
        match op {
            Add | Or if is_zero(left) => right,
            Add | Sub | Or | Shl | LShr | AShr if is_zero(right) => left,
            _ => self.build.binary(op, left, right),
        }
    }

    /// `left op right`, with `right` in every lane.
    fn op_const(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        self.op(op, left, self.build.int(self.build.type_of(left), right))
    }

    fn is_undefined(&self, value: Value) -> bool {
        matches!(self.module.const_kind(value), Some(ConstKind::Undef | ConstKind::Poison))
    }

    /// Calls `__spirv_` and `name`.
    fn builtin(&mut self, name: &str, result: Type, arguments: &[Value]) -> Result<Value> {
        let args: Vec<Arg> = arguments.iter().map(|&argument| Arg::new(&self.build, argument)).collect();
        let call = call_builtin(&mut self.build, Rules::Spirv, &format!("__spirv_{name}"), result, &args);
        call.map_or_else(refuse, |call| Ok(call.value))
    }

    /// Adds a loop ahead of the instruction, unless `skipped` is true. `step` gets the value that the loop carries, and
    /// returns the next one and whether to go on. Returns the value of the last round.
    fn repeat(
        &mut self,
        skipped: Option<Value>,
        initial: Value,
        step: impl FnOnce(&mut Self, Value) -> Result<(Value, Value)>,
    ) -> Result<Value> {
        let body = &mut *self.build.body;
        let before: Block = body.block_of(self.inst);
        let (after, round) = (body.split_block(self.inst, None), body.create_block(None));
        body.place_block(round, Some(after));
        self.build.position = Position::End(before);
        match skipped {
            Some(skipped) => self.build.cond_br(skipped, after, round),
            None => self.build.br(round),
        };
        self.build.position = Position::End(round);
        let carried = self.build.phi(self.build.type_of(initial), &[(initial, before)]);
        let (next, goes_on) = step(self, carried.into())?;
        self.build.body.push_entry(carried, next, round);
        self.build.cond_br(goes_on, round, after);
        self.build.position = Position::Before(self.inst);
        Ok(carried.into())
    }

    /// Adds a copy of the instruction with another type and other operands.
    fn copy_with(&mut self, ty: Type, operands: &[Value]) -> Value {
        let mut data: InstData = self.build.body[self.inst];
        (data.ty, data.name) = (ty, None);
        self.build.body.insert(self.build.position, data, operands).into()
    }
}
