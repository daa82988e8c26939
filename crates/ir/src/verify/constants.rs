//! Constants, wherever code or a global uses them.
//!
//! - A constant fits its type, and so does each of its members. Expressions follow the rules of instructions.
//! - A global that is used has not been removed, and is no intrinsic. Inline assembly is only ever a callee.
//! - `blockaddress` names a block of a defined function, other than its entry.

use smallvec::SmallVec;

use super::operation::Operation;
use super::types::{TypeClass, expect_type, lanes};
use super::{Fault, Verdict, Verifier, shape};
use crate::body::Body;
use crate::constant::{ConstData, ConstExpr, ConstKind};
use crate::handle::{Block, Func, Global, Name, Type};
use crate::module::Module;
use crate::op::Op;
use crate::types::TypeKind;
use crate::value::{Const, Value};

impl Verifier<'_> {
    #[inline]
    pub(super) fn check_constant(&mut self, constant: Const) -> Verdict {
        if self.seen.constants.contains(constant) { Ok(()) } else { self.check_new_constant(constant) }
    }

    /// A constant in a debug instruction may mention any global, so what is learnt here does not hold for code.
    pub(super) fn check_described_constant(&mut self, constant: Const) -> Verdict {
        std::mem::swap(&mut self.seen.constants, &mut self.seen.described_constants);
        let verdict = self.check_constant(constant);
        std::mem::swap(&mut self.seen.constants, &mut self.seen.described_constants);
        match verdict {
            Err(Fault::RemovedGlobal { .. } | Fault::IntrinsicNotCalled { .. }) => Ok(()),
            verdict => verdict,
        }
    }

    #[cold]
    fn check_new_constant(&mut self, root: Const) -> Verdict {
        let mut stack = SmallVec::<[Const; 16]>::from_slice(&[root]);
        while let Some(constant) = stack.pop() {
            let data = self.module.constant(constant);
            if let ConstKind::Global(global) = data.kind {
                // Each use of a bad global is a fault of its own, so only good ones are remembered.
                check_address(self.module, global)?;
                self.seen.constants.insert(constant);
            } else if self.seen.constants.insert(constant) {
                self.check_type(data.ty)?;
                self.check_contents(data)?;
                stack.extend(data.kind.operands().iter().copied().filter(|&part| !self.seen.constants.contains(part)));
            }
        }
        Ok(())
    }

    fn check_contents(&mut self, &ConstData { ty, ref kind }: &ConstData) -> Verdict {
        let module = self.module;
        let fits = match kind {
            ConstKind::Int(int) => module.int_width(ty) == Some(int.width()),
            ConstKind::Byte(bits) => *module.ty(ty) == TypeKind::Byte(bits.width()),
            ConstKind::Float(float) => module.float_kind(ty) == Some(float.kind()),
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => {
                ty == Type::TOKEN || TypeClass::Data.contains(module, ty)
            }
            ConstKind::Bytes(bytes) => *module.ty(ty) == TypeKind::Array { len: bytes.len() as u64, element: Type::I8 },
            ConstKind::Splat(lane) => lanes(module, ty).is_some() && module.scalar_type(ty) == module.const_type(*lane),
            ConstKind::Aggregate(members) => {
                for (index, &member) in (0..).zip(members) {
                    let expected = module.member_type(ty, index).ok_or(Fault::MalformedConstant { ty })?;
                    expect_type("a member of a constant", module.const_type(member), expected)?;
                }
                module.member_count(ty) == Some(members.len() as u64)
            }
            ConstKind::Expr(expr) => return self.check_expr(ty, expr),
            ConstKind::BlockAddress(func, key) => return self.check_block_address(*func, *key),
            ConstKind::DsoLocalEquivalent(target) | ConstKind::NoCfi(target) => target.as_global().is_some(),
            ConstKind::PtrAuth(parts) => parts.len() >= 2 && module.is_pointer(ty) && module.const_type(parts[0]) == ty,
            ConstKind::Asm(_) => return Err(Fault::AsmNotCalled),
            ConstKind::Global(_) => true,
        };
        ensure!(fits, MalformedConstant { ty });
        Ok(())
    }

    fn check_block_address(&mut self, func: Func, key: Name) -> Verdict {
        let has_block = |body: &Body| {
            let is_target = |block: Block| shape::is_present(body, block.into()) && block != body.entry();
            let keys =
                || body.addressed_blocks().iter().filter(|entry| is_target(entry.1)).map(|entry| entry.0).collect();
            self.seen.block_keys.entry(func).or_insert_with(keys).contains(&key)
        };
        // A body that is lent out cannot be looked at.
        let is_valid = self.module.is_defined(func) && self.module.body(func).is_none_or(has_block);
        ensure!(is_valid, InvalidBlockAddress { function: func.into() });
        Ok(())
    }

    fn check_expr(&mut self, ty: Type, expr: &ConstExpr) -> Verdict {
        let operands: SmallVec<[Value; 8]> = expr.operands.iter().map(|&operand| operand.into()).collect();
        ensure!(shape::has_shape(self.module, &expr.op, &operands), MalformedConstant { ty });
        if let Op::Gep(source) = expr.op {
            self.check_type(source)?;
        }
        let (module, body) = (self.module, &Body::default());
        let operation = Operation { module, body, op: &expr.op, ty, flags: expr.flags, operands: &operands };
        operation.check_pure().and(operation.check_flags())
    }
}

fn check_address(module: &Module, global: Global) -> Verdict {
    ensure!(!module.is_removed(global), RemovedGlobal { global });
    let is_intrinsic = module.as_func(global).is_some_and(|func| module.intrinsic(func).is_some());
    ensure!(!is_intrinsic, IntrinsicNotCalled { intrinsic: global });
    Ok(())
}
