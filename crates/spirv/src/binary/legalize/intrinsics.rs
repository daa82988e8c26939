//! Calls: which rewrite each intrinsic gets, and the builtins that need one.

use sinter_ir::{BinaryOp, CastOp, Const, Inst, Intrinsic, Position, Type, Value};

use super::Outcome::{Keep, Remove, Replace};
use super::{Legalizer, Outcome};
use crate::binary::forms::{Form, form};
use crate::binary::refusal::{Result, refuse};
use crate::names::spirv_operation;
use crate::translate::is_indexed_variable;

/// Intrinsics that only tell an optimiser or a debugger something.
const HINTS: [&str; 7] =
    ["invariant.start", "invariant.end", "sideeffect", "var.annotation", "prefetch", "fake.use", "pseudoprobe"];

/// Intrinsics whose result is their first argument.
const IDENTITIES: [&str; 7] = [
    "annotation",
    "ptr.annotation",
    "expect.with.probability",
    "launder.invariant.group",
    "strip.invariant.group",
    "ssa.copy",
    "arithmetic.fence",
];

impl Legalizer<'_> {
    pub(super) fn call(&mut self) -> Result<Outcome> {
        let module = self.module;
        let callee = module.called_function(self.build.body, self.inst).filter(|&callee| !module.is_defined(callee));
        let Some(callee) = callee else { return Ok(Keep) };
        let (symbol, arguments) = (module.global_name(callee), self.build.body.arguments(self.inst).to_vec());
        match (module.intrinsic(callee), spirv_operation(symbol)) {
            (Some(Intrinsic::Other), _) => self.other_intrinsic(&symbol[b"llvm.".len()..], &arguments),
            (Some(intrinsic), _) => self.intrinsic(intrinsic, &arguments),
            (None, Some((name, suffixes))) => self.spirv_builtin(name, suffixes, &arguments),
            (None, None) => Ok(Keep),
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Result<Outcome> {
        use Intrinsic::*;
        Ok(Replace(match (intrinsic, arguments) {
            (Assume | DoNothing | LifetimeStart | LifetimeEnd | NoAliasScopeDecl, _) => return Ok(Remove),
            (Memcpy, _) => return Ok(Keep),
            (Memmove, &[to, from, len, is_volatile]) => return self.memmove([to, from, len, is_volatile]),
            (Memset, &[to, byte, len, is_volatile]) => return self.memset([to, byte, len, is_volatile]),
            (Expect, &[value, _]) => value,
            (PtrMask, &[pointer, mask]) => {
                let address = self.build.cast(CastOp::PtrToInt, pointer, self.build.type_of(mask));
                let masked = self.build.binary(BinaryOp::And, address, mask);
                self.build.cast(CastOp::IntToPtr, masked, self.ty)
            }
            _ if (ReduceAdd..=ReduceFMin).contains(&intrinsic) => self.reduce(intrinsic, arguments)?,
            (BitReverse | BSwap | CtPop | Ctlz | Cttz | FShl | FShr, _) => self.bit_intrinsic(intrinsic, arguments)?,
            _ if (Abs..=UMulOverflow).contains(&intrinsic) => self.integer_intrinsic(intrinsic, arguments)?,
            _ if (FAbs..=FpToUiSat).contains(&intrinsic) => self.float_intrinsic(intrinsic, arguments)?,
            (Trap, _) => return refuse("SPIR-V has no way to stop a kernel"),
            _ => return refuse("SPIR-V has no counterpart of this intrinsic"),
        }))
    }

    fn other_intrinsic(&mut self, name: &[u8], arguments: &[Value]) -> Result<Outcome> {
        let is = |stem: &&str| name.strip_prefix(stem.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]));
        let words: Vec<&str> = str::from_utf8(name).unwrap_or_default().split('.').collect();
        let float = match words[..] {
            ["experimental", "constrained", operation, ..] => self.constrained(operation, arguments)?,
            ["fptrunc", "round", ..] => self.constrained("fptrunc", arguments)?,
            _ => self.named_float_intrinsic(&words, arguments)?,
        };
        if let Some(value) = float {
            return Ok(Replace(value));
        }
        Ok(match arguments {
            _ if HINTS.iter().any(is) => Remove,
            &[value, ..] if IDENTITIES.iter().any(is) && self.build.type_of(value) == self.ty => Replace(value),
            [_] if is(&"is.constant") => Replace(Const::FALSE.into()),
            &[_, wants_least, ..] if is(&"objectsize") && self.module.int_width(self.ty).is_some() => {
                Replace(self.build.int(self.ty, if self.module.as_u64(wants_least) == Some(0) { -1 } else { 0 }))
            }
            _ => return refuse("SPIR-V has no counterpart of this intrinsic"),
        })
    }

    fn spirv_builtin(&mut self, name: &str, suffix: &str, arguments: &[Value]) -> Result<Outcome> {
        // SYCL's device library has a function for each axis, such as `__spirv_WorkgroupId_x`.
        let variable = || format!("BuiltIn{name}");
        if let Some(axis) = ["_x", "_y", "_z"].iter().position(|axis| *axis == suffix)
            && is_indexed_variable(&variable())
        {
            return self.builtin(&variable(), self.ty, &[self.build.int(Type::I32, axis as i64)]).map(Replace);
        }
        let is_odd = |ty| !matches!(form(self.module, ty), Form::Native | Form::Truth);
        if is_odd(self.ty) || arguments.iter().any(|&argument| is_odd(self.build.type_of(argument))) {
            return refuse("SPIR-V has no builtins for its types");
        }
        if name == "SampledImage" {
            self.repeat_at_users();
        }
        Ok(Keep)
    }

    /// A sampled image may only be used in the block that makes it.
    fn repeat_at_users(&mut self) {
        let (body, call) = (&mut *self.build.body, self.inst);
        let is_far = |user: Inst| body.block_of(user) != body.block_of(call) && !body[user].op.is_phi();
        let (operands, data) = (body.operands(call).to_vec(), body[call]);
        for far in body.uses(call).filter(|used| is_far(used.user)).collect::<Vec<_>>() {
            let copy = body.insert(Position::Before(far.user), data, &operands);
            body.set_operand(far.user, far.position, copy);
        }
    }

    /// Calls a builtin that works on each lane by itself.
    pub(super) fn lanewise(&mut self, name: &str, result: Type, arguments: &[Value]) -> Result<Value> {
        if form(self.module, result) != Form::Scattered {
            return self.builtin(name, result, arguments);
        }
        self.assemble(result, |this, index| {
            let lanes = this.parts_at(arguments, index);
            this.builtin(name, this.module.scalar_type(result), &lanes)
        })
    }

    /// Combines a start value, if there is one, and then the lanes in order.
    fn reduce(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Result<Value> {
        use Intrinsic::*;
        let (&vector, start) = arguments.split_last().expect("the verifier has counted the arguments");
        let lanes: Vec<Value> =
            (0..self.parts(self.build.type_of(vector))?).map(|index| self.part(vector, index)).collect();
        let all = [start, &lanes].concat();
        all[1..].iter().try_fold(all[0], |so_far, &lane| {
            let op = match intrinsic {
                ReduceAdd => BinaryOp::Add,
                ReduceMul => BinaryOp::Mul,
                ReduceAnd => BinaryOp::And,
                ReduceOr => BinaryOp::Or,
                ReduceXor => BinaryOp::Xor,
                ReduceFAdd => BinaryOp::FAdd,
                ReduceFMul => BinaryOp::FMul,
                ReduceSMax => return self.integer_intrinsic(SMax, &[so_far, lane]),
                ReduceSMin => return self.integer_intrinsic(SMin, &[so_far, lane]),
                ReduceUMax => return self.integer_intrinsic(UMax, &[so_far, lane]),
                ReduceUMin => return self.integer_intrinsic(UMin, &[so_far, lane]),
                ReduceFMax => return self.float_intrinsic(MaxNum, &[so_far, lane]),
                _ => return self.float_intrinsic(MinNum, &[so_far, lane]),
            };
            Ok(self.build.binary(op, so_far, lane))
        })
    }
}
