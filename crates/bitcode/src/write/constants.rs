//! Numbering constants, each after its parts, and writing their blocks.

use rustc_hash::FxHashMap;
use sinter_ir::{
    Const, ConstData, ConstExpr, ConstKind, Feature, FloatKind, Func, Global, InRange, InlineAsm, Int, Name, Op, Type,
};

use super::encoder::Encoder;
use super::parts::{Members, members_of, stored_parts};
use super::shapes;
use crate::schema::codes::constant;
use crate::schema::operators::{binary_code, flags_code, predicate_code};
use crate::schema::{Coded, encode_wide};
use crate::stream::to_signed;

impl Encoder<'_> {
    #[inline(always)]
    pub(super) fn constant_id(&self, constant: Const) -> u32 {
        self.constants.counts[constant].wrapping_sub(1)
    }

    pub(super) fn number_global(&mut self, global: Global) {
        self.next_value += 1;
        self.constants.counts[global.into()] = self.next_value;
    }

    #[inline(always)]
    pub(super) fn collect_constant(&mut self, constant: Const) {
        if self.constants.counts[constant] == 0 {
            self.collect_new_constant(constant);
        }
    }

    fn collect_new_constant(&mut self, root: Const) {
        let mut stack = smallvec::SmallVec::<[(Const, bool); 8]>::from_slice(&[(root, false)]);
        while let Some((constant, has_its_parts)) = stack.pop() {
            if self.constants.counts[constant] != 0 {
                continue;
            }
            let data = self.module.constant(constant);
            if has_its_parts || data.kind.operands().is_empty() {
                self.next_value += 1;
                self.constants.counts[constant] = self.next_value;
                self.constants.listed.push((constant, None));
            } else {
                stack.push((constant, true));
                stack.extend(stored_parts(self.module, data).iter().rev().map(|&part| (part, false)));
            }
        }
    }

    /// The id of inline assembly that is called as `ty`. It is numbered if it is new.
    pub(super) fn asm_id(&mut self, asm: Const, ty: Type) -> u32 {
        *self.constants.asm_ids.entry((asm, ty)).or_insert_with(|| {
            self.constants.listed.push((asm, Some(ty)));
            self.next_value += 1;
            self.next_value - 1
        })
    }

    /// Writes those that have been collected.
    pub(super) fn constants(&mut self) {
        if self.constants.listed.is_empty() {
            return;
        }
        self.out.enter(&shapes::CONSTANTS);
        let mut current_type = Type::I32;
        for position in 0..self.constants.listed.len() {
            let (constant, called_as) = self.constants.listed[position];
            let data = self.module.constant(constant);
            if std::mem::replace(&mut current_type, data.ty) != data.ty {
                self.push_type(data.ty);
                self.emit(constant::SET_TYPE);
            }
            let code = self.constant_fields(data, called_as);
            self.emit(code);
        }
        self.out.leave();
    }

    /// Ends the block that was written. The ids of the module's constants hold for all functions.
    pub(super) fn close_constants(&mut self, keep_ids: bool) {
        for (constant, _) in self.constants.listed.drain(..).filter(|_| !keep_ids) {
            self.constants.counts[constant] = 0;
        }
        self.constants.asm_ids.clear();
    }

    fn push_constant(&mut self, constant: Const) {
        self.push(self.constant_id(constant));
    }

    pub(super) fn push_typed_constant(&mut self, constant: Const) {
        self.push_type(self.module.const_type(constant));
        self.push_constant(constant);
    }

    fn constant_fields(&mut self, data: &ConstData, called_as: Option<Type>) -> u32 {
        match &data.kind {
            ConstKind::Int(int) if int.is_zero() => constant::NULL,
            ConstKind::Int(int) => self.integer(int, [constant::INTEGER, constant::WIDE_INTEGER]),
            ConstKind::Byte(bits) => self.integer(bits, [constant::BYTE, constant::WIDE_BYTE]),
            ConstKind::Float(float) => {
                let bits = float.bits();
                match float.kind() {
                    FloatKind::X86Fp80 => self.fields.extend([(bits >> 16) as u64, bits as u64 & 0xFFFF]),
                    FloatKind::Fp128 | FloatKind::PpcFp128 => self.fields.extend([bits as u64, (bits >> 64) as u64]),
                    _ => self.push(bits as u64),
                }
                constant::FLOAT
            }
            ConstKind::Zero => constant::NULL,
            ConstKind::Poison if self.module.dialect.has(Feature::Poison) => constant::POISON,
            // The latter is a global that has been removed, which debug instructions may still name.
            ConstKind::Undef | ConstKind::Poison | ConstKind::Global(_) => constant::UNDEF,
            ConstKind::Bytes(bytes) => {
                self.push_text(bytes);
                constant::STRING
            }
            ConstKind::Splat(_) | ConstKind::Aggregate(_) => self.members(data),
            ConstKind::Expr(expr) => self.expression(data.ty, expr),
            &ConstKind::BlockAddress(func, key) => self.block_address(func, key),
            &ConstKind::DsoLocalEquivalent(target) | &ConstKind::NoCfi(target) => {
                self.push_typed_constant(target);
                if matches!(data.kind, ConstKind::NoCfi(_)) { constant::NO_CFI } else { constant::DSO_LOCAL_EQUIVALENT }
            }
            ConstKind::PtrAuth(parts) => {
                stored_parts(self.module, data).iter().for_each(|&part| self.push_constant(part));
                if parts.len() > 4 { constant::DEACTIVATED_PTRAUTH } else { constant::PTRAUTH }
            }
            ConstKind::Asm(asm) => self.inline_asm(asm, called_as.expect("inline assembly is only ever a callee")),
            _ => unreachable!("every constant has a record"),
        }
    }

    fn integer(&mut self, int: &Int, [narrow, wide]: [u32; 2]) -> u32 {
        match int.to_i64().filter(|_| int.width() <= 64) {
            Some(number) => self.push(to_signed(number)),
            None => self.fields.extend(encode_wide(int)),
        }
        if int.width() <= 64 { narrow } else { wide }
    }

    fn members(&mut self, data: &ConstData) -> u32 {
        let (module, members, is_splat) = (self.module, data.kind.operands(), matches!(data.kind, ConstKind::Splat(_)));
        let all = members.iter().copied().cycle().take(module.member_count(data.ty).unwrap_or(0) as usize);
        match members_of(module, data.ty, members, is_splat) {
            Members::One(lane) => self.constant_fields(module.constant(lane), None),
            Members::Numbers => {
                let bits = |member| module.as_u64(member).or_else(|| Some(module.as_float(member)?.bits() as u64));
                self.fields.extend(all.filter_map(bits));
                constant::DATA
            }
            Members::Ids => {
                all.for_each(|member| self.push_constant(member));
                constant::AGGREGATE
            }
            Members::Shuffle(_) => {
                stored_parts(module, data).iter().for_each(|&part| self.push_constant(part));
                constant::SHUFFLE
            }
        }
    }

    fn expression(&mut self, ty: Type, expr: &ConstExpr) -> u32 {
        match (expr.op, &*expr.operands) {
            (Op::Gep(source), _) => self.constant_gep(source, expr),
            (Op::Cast(op), &[value]) => {
                self.push(op.code());
                self.push_typed_constant(value);
                constant::CAST
            }
            (Op::FNeg, &[value]) => {
                self.push(0u64);
                self.push_constant(value);
                constant::UNARY
            }
            (Op::Binary(op), operands) => {
                self.push(binary_code(op));
                operands.iter().for_each(|&operand| self.push_constant(operand));
                self.push_flags(&expr.op, expr.flags);
                constant::BINARY
            }
            (Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                self.push_typed_constant(left);
                self.push_constant(right);
                self.push(predicate_code(&expr.op));
                constant::COMPARE
            }
            (Op::ExtractElement, operands) => {
                operands.iter().for_each(|&operand| self.push_typed_constant(operand));
                constant::EXTRACT_ELEMENT
            }
            (Op::InsertElement, &[vector, lane, index]) => {
                self.push_constant(vector);
                self.push_constant(lane);
                self.push_typed_constant(index);
                constant::INSERT_ELEMENT
            }
            (Op::ShuffleVector, operands @ &[first, ..]) if self.module.const_type(first) != ty => {
                self.push_type(self.module.const_type(first));
                operands.iter().for_each(|&operand| self.push_constant(operand));
                constant::RESIZING_SHUFFLE
            }
            (Op::ShuffleVector | Op::Select, operands) => {
                operands.iter().for_each(|&operand| self.push_constant(operand));
                if expr.op == Op::Select { constant::SELECT } else { constant::SHUFFLE }
            }
            _ => unreachable!("`{}` has no record as a constant", expr.op.keyword()),
        }
    }

    /// The oldest record that can hold the expression, which every later LLVM reads too.
    fn constant_gep(&mut self, source: Type, expr: &ConstExpr) -> u32 {
        let flags = flags_code(&expr.op, expr.flags);
        self.push_type(source);
        let code = match expr.in_range {
            Some(InRange::Bytes(start, end)) => {
                let space =
                    self.module.address_space(self.module.scalar_type(self.module.const_type(expr.operands[0])));
                let width = self.module.data_layout().index_bits(space.unwrap_or(0));
                self.fields.extend([flags, width.into()]);
                self.push_range(&Int::from_i64(width, start), &Int::from_i64(width, end));
                constant::BYTE_RANGE_GEP
            }
            _ if flags > 1 => {
                self.push(flags);
                constant::GEP
            }
            Some(InRange::Operand(position)) => {
                self.push(u64::from(position.saturating_sub(1)) << 1 | flags);
                constant::INDEX_RANGE_GEP
            }
            None if flags == 1 => constant::INBOUNDS_GEP,
            None => constant::PLAIN_GEP,
        };
        expr.operands.iter().for_each(|&operand| self.push_typed_constant(operand));
        code
    }

    fn block_address(&mut self, func: Func, key: Name) -> u32 {
        let Some(body) = self.module.body(func) else { return constant::UNDEF };
        let positions = self.constants.block_positions.entry(func).or_insert_with(|| {
            let positions: FxHashMap<_, u64> = body.blocks().zip(0..).collect();
            body.addressed_blocks().iter().filter_map(|&(key, block)| Some((key, *positions.get(&block)?))).collect()
        });
        let Some(&position) = positions.get(&key) else { return constant::UNDEF };
        self.push_typed_constant(func.into());
        self.push(position);
        constant::BLOCK_ADDRESS
    }

    fn inline_asm(&mut self, asm: &InlineAsm, ty: Type) -> u32 {
        let states_type = self.module.dialect.has(Feature::UnwindingAsm);
        if states_type {
            self.push_type(ty);
        }
        let words = [asm.unwinds, asm.intel_dialect, asm.align_stack, asm.side_effects];
        self.push(words.into_iter().fold(0, |bits, word| bits << 1 | u64::from(word)));
        for text in [asm.text, asm.constraints].map(|text| self.module.bytes(text)) {
            self.push(text.len() as u64);
            self.push_text(text);
        }
        if states_type { constant::ASM } else { constant::UNTYPED_ASM }
    }
}
