//! `call`, `invoke` and `callbr`.
//!
//! - The callee is a pointer, to the call's function type if it is typed. Arguments and result match that type.
//! - Only intrinsics take or return metadata, tokens and `x86_amx`.
//! - Kernels and shaders are not called, since LLVM 21.
//! - A `musttail` call is followed by the `ret` of its result, and has the convention and prototype of its caller.
//! - The bundles that LLVM knows appear once, and those that take one operand have one.

use super::body::Placed;
use super::types::{TypeClass, expect_pointer_to};
use super::{Fault, Verdict, Verifier, asm};
use crate::attr::AttrKind;
use crate::constant::ConstKind;
use crate::conv::CallingConv;
use crate::handle::{AttrList, Bundles, Type};
use crate::module::Module;
use crate::op::{Call, CastOp, Flags, Op};
use crate::types::{Signature, TypeKind};
use crate::value::Value;

impl Verifier<'_> {
    pub(super) fn check_call(&mut self, at: &Placed<'_>, call: &Call) -> Verdict {
        let module = at.module;
        self.check_type(call.ty)?;
        let Some(signature) = module.as_signature(call.ty) else {
            return TypeClass::Function.expect(module, "the call", call.ty);
        };
        let (callee, arguments) = (at.operands[at.operands.len() - 1], at.body.arguments(at.inst));
        check_arguments(at, call.ty, signature, arguments)?;
        at.gives(signature.result)?;

        let func = callee.as_global().and_then(|global| module.as_func(global));
        let intrinsic = func.and_then(|func| Some((func, module.intrinsic(func)?)));
        let mut is_asm = false;
        if let Some((func, intrinsic)) = intrinsic {
            self.check_intrinsic_call(at, func, intrinsic)?;
        } else if func.is_none()
            && let Some(ConstKind::Asm(code)) = module.const_kind(callee)
        {
            is_asm = true;
            asm::check(at, code, call, signature)?;
        } else {
            callee.as_const().map_or(Ok(()), |callee| self.check_constant(callee))?;
            expect_pointer_to(module, "the callee", module.type_of(at.body, callee), call.ty)?;
            // A direct call has the type that was checked with the callee's header.
            if func.is_none_or(|func| module[func].value_type() != call.ty) {
                check_ordinary_signature(module, signature)?;
            }
        }
        if call.attrs != AttrList::EMPTY {
            self.check_call_attrs(at, call, func, intrinsic.is_some() || is_asm)?;
        }
        ensure!(module.dialect.version < 21 || !is_entry_point(call.conv), ConventionForbids { what: "calls" });
        if at.flags.contains(Flags::MUSTTAIL) {
            check_must_tail(at, call, signature, intrinsic.is_some())?;
        }
        call.bundles.map_or(Ok(()), |bundles| check_bundles(module, bundles))
    }
}

#[inline]
fn check_arguments(at: &Placed<'_>, ty: Type, signature: &Signature, arguments: &[Value]) -> Verdict {
    let (found, fixed) = (arguments.len(), signature.params.len());
    ensure!(found == fixed || (found > fixed && signature.variadic), ArgumentCount { found, ty });
    for (position, (&argument, &expected)) in arguments.iter().zip(&signature.params).enumerate() {
        let found = at.module.type_of(at.body, argument);
        ensure!(found == expected || expected == Type::METADATA, ArgumentType { position, found, expected });
    }
    Ok(())
}

/// The rule for the type of a function that is not an intrinsic.
pub(super) fn check_ordinary_signature(module: &Module, signature: &Signature) -> Verdict {
    let is_special = |&ty: &Type| matches!(module.ty(ty), TypeKind::Metadata | TypeKind::Token | TypeKind::X86Amx);
    let special = signature.params.iter().copied().chain([signature.result]).find(is_special);
    special.map_or(Ok(()), |ty| Err(Fault::OnlyForIntrinsics { ty }))
}

/// Whether only a driver can start a function of this convention.
pub(super) fn is_entry_point(conv: CallingConv) -> bool {
    const AMDGPU_SHADERS: [u16; 9] = [87, 88, 89, 90, 93, 95, 96, 104, 105];
    matches!(conv, CallingConv::SPIR_KERNEL | CallingConv::AMDGPU_KERNEL) || AMDGPU_SHADERS.contains(&conv.0)
}

fn check_must_tail(at: &Placed<'_>, call: &Call, callee: &Signature, is_intrinsic: bool) -> Verdict {
    use AttrKind::{ByRef, ByVal, InAlloca, InReg, Preallocated, StructRet, SwiftAsync, SwiftError, SwiftSelf};
    let (module, caller, header) = (at.module, at.module.signature(at.func), at.module.function(at.func));
    let congruent = |first: Type, second: Type| {
        first == second || module.address_space(first).is_some_and(|space| module.address_space(second) == Some(space))
    };
    ensure!(call.conv == header.conv, MustTail { needs: "the calling convention of its caller" });
    ensure!(is_followed_by_ret(at), MustTail { needs: "a `ret` of its result right after it" });
    let needs = "the prototype of its caller";
    ensure!(caller.variadic == callee.variadic && congruent(caller.result, callee.result), MustTail { needs });
    if matches!(call.conv.keyword(), Some(b"tailcc" | b"swifttailcc")) {
        return Ok(());
    }
    let mut params = caller.params.iter().zip(&callee.params);
    let same_params = caller.params.len() == callee.params.len() && params.all(|(&own, &its)| congruent(own, its));
    ensure!(same_params || is_intrinsic, MustTail { needs });
    for position in 0..caller.params.len() {
        let (own, its) = (module.param_attrs(header.attrs, position), module.param_attrs(call.attrs, position));
        let passing = [StructRet, ByVal, InAlloca, InReg, SwiftSelf, SwiftAsync, SwiftError, Preallocated, ByRef];
        let is_passed_alike = passing.into_iter().all(|kind| own.get(kind) == its.get(kind));
        ensure!(is_passed_alike, MustTail { needs: "arguments that are passed as its caller's are" });
    }
    Ok(())
}

fn is_followed_by_ret(at: &Placed<'_>) -> bool {
    let body = at.body;
    let later = std::iter::successors(body.next_inst(at.inst), |&inst| body.next_inst(inst));
    let mut later = later.filter(|&inst| !body[inst].op.is_debug()).peekable();
    let cast =
        later.next_if(|&next| body[next].op == Op::Cast(CastOp::Bitcast) && body.operands(next) == [at.inst.into()]);
    let is_result = |&value: &Value| {
        value == cast.unwrap_or(at.inst).into()
            || matches!(at.module.const_kind(value), Some(ConstKind::Undef | ConstKind::Poison))
    };
    later.next().is_some_and(|next| body[next].op == Op::Ret && body.operands(next).iter().all(is_result))
}

fn check_bundles(module: &Module, bundles: Bundles) -> Verdict {
    const UNIQUE: [(&str, Option<u16>); 9] = [
        ("deopt", None),
        ("gc-transition", None),
        ("gc-live", None),
        ("funclet", Some(1)),
        ("cfguardtarget", Some(1)),
        ("preallocated", Some(1)),
        ("kcfi", Some(1)),
        ("convergencectrl", Some(1)),
        ("ptrauth", Some(2)),
    ];
    let mut seen = [false; UNIQUE.len()];
    for bundle in module.bundles(bundles) {
        if let Some(known) = UNIQUE.iter().position(|(tag, _)| tag.as_bytes() == module.bytes(bundle.tag)) {
            let is_repeated = std::mem::replace(&mut seen[known], true);
            ensure!(
                !is_repeated && UNIQUE[known].1.is_none_or(|len| len == bundle.len),
                InvalidBundle { tag: bundle.tag }
            );
        }
    }
    Ok(())
}
