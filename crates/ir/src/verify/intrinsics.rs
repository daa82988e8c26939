//! Calls of intrinsics.
//!
//! - An intrinsic is called with its own type. Of those in [`Intrinsic`], only `llvm.donothing` can be invoked.
//! - Each of those has one of the signatures that LLVM 14 to 22 reads for it.
//! - Arguments that are `immarg`, by declaration or by nature, are literal numbers.
//! - Lifetime markers in the form of LLVM 22 take an `alloca`; a scope declaration takes a list of one scope.
//! - Since LLVM 19, `llvm.va_start` is for variadic functions.

use super::body::Placed;
use super::types::{TypeClass, lanes};
use super::{Verdict, Verifier};
use crate::attr::AttrKind;
use crate::constant::ConstKind;
use crate::handle::{Func, Type};
use crate::intrinsic::Intrinsic;
use crate::module::Module;
use crate::op::Op;
use crate::types::Signature;

impl Verifier<'_> {
    pub(super) fn check_intrinsic_call(&mut self, at: &Placed<'_>, func: Func, intrinsic: Intrinsic) -> Verdict {
        let (module, ty) = (at.module, at.module[func].value_type());
        ensure!(!module.is_removed(func), RemovedGlobal { global: func.into() });
        let may_be_invoked = matches!(intrinsic, Intrinsic::DoNothing | Intrinsic::Other);
        let is_called = at.op.as_call().is_some_and(|call| call.ty == ty) && (may_be_invoked || !at.op.is_terminator());
        ensure!(is_called || !module.global_name(func).starts_with(b"llvm.dbg."), MalformedDebugInst);
        ensure!(is_called, IntrinsicNotCalled { intrinsic: func.into() });
        if !self.seen.intrinsics.contains(func) {
            let is_valid = has_signature(module, intrinsic, module.signature(func));
            ensure!(is_valid, IntrinsicSignature { intrinsic: func.into(), ty });
            self.seen.intrinsics.insert(func);
        }

        let (arguments, declared) = (at.body.arguments(at.inst), module.attr_sets(module.function(func).attrs));
        for (position, &argument) in arguments.iter().enumerate() {
            let is_immediate = match intrinsic {
                Intrinsic::Other => module.attrs(declared.param(position)).has(AttrKind::ImmArg),
                known => takes_immediate(module, known, position, arguments.len()),
            };
            let is_literal = || matches!(module.const_kind(argument), Some(ConstKind::Int(_) | ConstKind::Float(_)));
            ensure!(!is_immediate || is_literal(), NotImmediate { position });
        }
        check_arguments(at, intrinsic)
    }
}

fn takes_immediate(module: &Module, intrinsic: Intrinsic, position: usize, count: usize) -> bool {
    use Intrinsic::*;
    match intrinsic {
        Abs | Ctlz | Cttz | IsFpClass => position == 1,
        Memcpy | Memmove | Memset => position + 1 == count,
        // LLVM 22 drops the size as it reads the call.
        LifetimeStart | LifetimeEnd => position + 2 == count && module.dialect.typed_pointers,
        _ => false,
    }
}

fn check_arguments(at: &Placed<'_>, intrinsic: Intrinsic) -> Verdict {
    let module = at.module;
    match (intrinsic, at.body.arguments(at.inst)) {
        (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, &[object]) => {
            let is_alloca = object.as_inst().is_some_and(|inst| matches!(at.body[inst].op, Op::Alloca { .. }));
            let is_poison = module.const_kind(object) == Some(&ConstKind::Poison);
            ensure!(is_alloca || is_poison, IntrinsicArgument { position: 0, needs: "an `alloca`" });
        }
        (Intrinsic::NoAliasScopeDecl, &[scopes]) => {
            let has_one_scope = scopes.as_node().is_some_and(|list| module.node(list).operands.len() == 1);
            ensure!(has_one_scope, IntrinsicArgument { position: 0, needs: "a list of one scope" });
        }
        (Intrinsic::IsFpClass, &[_, mask]) => {
            let is_mask = module.as_u64(mask).is_some_and(|mask| mask < 1 << 10);
            ensure!(is_mask, IntrinsicArgument { position: 1, needs: "a mask of the ten classes" });
        }
        (Intrinsic::VaStart, _) if module.dialect.version >= 19 => {
            let is_variadic = module.signature(at.func).variadic;
            ensure!(is_variadic, IntrinsicArgument { position: 0, needs: "the list of a variadic function" });
        }
        _ => {}
    }
    Ok(())
}

fn has_signature(module: &Module, intrinsic: Intrinsic, signature: &Signature) -> bool {
    use Intrinsic::*;
    let Signature { result, ref params, variadic } = *signature;
    let is = |class: TypeClass, ty: Type| class.contains(module, ty);
    let (ints, floats) = (|ty| is(TypeClass::Ints, ty), |ty| is(TypeClass::Floats, ty));
    let (int, pointer) = (|ty| is(TypeClass::Int, ty), |ty| is(TypeClass::Pointer, ty));
    let uniform = |count: usize| params.len() == count && params.iter().all(|&param| param == result);
    let as_long = |first: Type, second: Type| lanes(module, first) == lanes(module, second);
    let reduces = |vector: Type| is(TypeClass::Vector, vector) && module.scalar_type(vector) == result;
    let fields = module.struct_body(result).map_or(&[][..], |body| &body.fields);
    let bits = module.int_width(module.scalar_type(result)).unwrap_or_default();
    let void = result == Type::VOID;

    let fits = match (intrinsic, &**params) {
        (Other, _) => return true,
        (Abs | Ctlz | Cttz, &[value, Type::I1]) => ints(result) && value == result,
        (Ctlz | Cttz | CtPop | BitReverse, _) => ints(result) && uniform(1),
        (BSwap, _) => ints(result) && uniform(1) && bits.is_multiple_of(16),
        (SMax | SMin | UMax | UMin | SAddSat | UAddSat | SSubSat | USubSat | Expect, _) => ints(result) && uniform(2),
        (FShl | FShr, _) => ints(result) && uniform(3),
        (SCmp | UCmp, &[left, right]) => bits >= 2 && ints(left) && left == right && as_long(left, result),
        (SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow, &[left, right]) => {
            ints(left) && left == right && fields == [left, module.shaped_like(left, Type::I1)]
        }
        (FAbs | Sqrt | Floor | Ceil | Trunc | Rint | NearbyInt | Round | RoundEven | Canonicalize, _)
        | (Sin | Cos | Tan | Exp | Exp2 | Exp10 | Log | Log2 | Log10, _) => floats(result) && uniform(1),
        (CopySign | Pow | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum, _) => {
            floats(result) && uniform(2)
        }
        (Fma | FMulAdd, _) => floats(result) && uniform(3),
        (IsFpClass, &[value, Type::I32]) => floats(value) && result == module.shaped_like(value, Type::I1),
        (Powi | Ldexp, &[value, exponent]) => floats(result) && value == result && ints(exponent),
        (Frexp, &[value]) => {
            floats(value) && matches!(*fields, [fraction, exponent] if fraction == value && ints(exponent))
        }
        (FpToSiSat | FpToUiSat, &[value]) => floats(value) && ints(result) && as_long(value, result),
        (ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor, &[vector])
        | (ReduceSMax | ReduceSMin | ReduceUMax | ReduceUMin, &[vector]) => int(result) && reduces(vector),
        (ReduceFAdd | ReduceFMul, &[start, vector]) => floats(result) && start == result && reduces(vector),
        (ReduceFMax | ReduceFMin, &[vector]) => floats(result) && reduces(vector),
        (PtrMask, &[base, mask]) => {
            is(TypeClass::Pointers, base) && base == result && ints(mask) && as_long(base, mask)
        }
        // The longer forms have an alignment, which LLVM turns into attributes as it reads them.
        (Memcpy | Memmove, &[to, from, len, Type::I1] | &[to, from, len, Type::I32, Type::I1]) => {
            void && pointer(to) && pointer(from) && int(len)
        }
        (Memset, &[to, Type::I8, len, Type::I1] | &[to, Type::I8, len, Type::I32, Type::I1]) => {
            void && pointer(to) && int(len)
        }
        (LifetimeStart | LifetimeEnd, &[Type::I64, object] | &[object]) => void && pointer(object),
        (Assume, [Type::I1]) | (NoAliasScopeDecl, [Type::METADATA]) | (DoNothing | Trap, []) => void,
        (StackSave, []) => pointer(result),
        (StackRestore | VaStart | VaEnd, &[list]) => void && pointer(list),
        (VaCopy, &[to, from]) => void && pointer(to) && to == from,
        _ => false,
    };
    fits && !variadic
}
