//! Atomic operations and fences. libNVVM has only relaxed updates of 32 and 64 bits within one device, and takes every
//! other ordering and scope for that. The rest becomes inline PTX.

use sinter_ir::{
    Access, Align, BinaryOp, Body, Builder, CastOp, Flags, Inst, IntPredicate, Module, Op, Ordering, RmwOp, SyncScope,
    Type, Value,
};

use super::{Lacking, inline_ptx};
use crate::target::Target;

pub(super) fn lower(module: &Module, body: &mut Body, inst: Inst) -> Result<(), Lacking> {
    let op = body[inst].op;
    if let Op::Fence(ordering, scope) = op {
        let text = Semantics::new(module, &[ordering], scope).fence();
        inline_ptx::call(&mut Builder::before(module, body, inst), &text, true, Type::VOID, &[]);
        body.erase(inst);
        return Ok(());
    }
    let Some((access @ Access { ordering: Some(ordering), .. }, _)) = op.access() else { return Ok(()) };
    let failure = if let Op::CmpXchg(_, failure) = op { failure } else { ordering };
    let semantics = Semantics::new(module, &[ordering, failure], access.scope);
    let ty = module.accessed_type(body, inst);
    let Some(bytes @ (1 | 2 | 4 | 8)) = module.store_size(ty).filter(|&bytes| bytes <= access.align.bytes()) else {
        let (ty, align) = (module.speller().ty(ty), access.align.bytes());
        return Err(Lacking(format!("an atomic `{ty}` that is aligned to {align} bytes")));
    };
    let is_int = module.int_width(ty).is_some();
    let is_native = is_int && semantics.is_relaxed() && semantics.scope != "sys";
    match op {
        // To PTX, that is the same as relaxed.
        Op::Load(_) | Op::Store(_) if semantics.is_relaxed() => {
            let plain = access.align.into();
            body[inst].op = if matches!(op, Op::Load(_)) { Op::Load(plain) } else { Op::Store(plain) };
            body[inst].flags |= Flags::VOLATILE;
        }
        Op::AtomicRmw(RmwOp::Xchg, _) | Op::CmpXchg(..) | Op::Load(_) | Op::Store(_) if !is_int => {
            module.access_as_bits(body, inst);
        }
        Op::AtomicRmw(update, _) => match update_instruction(update, ty) {
            Some(_) if is_native && update <= RmwOp::UMin => {}
            Some(instruction) => update_in_ptx(module, body, inst, &semantics.instruction("atom"), &instruction),
            None => module.update_in_loop(body, inst),
        },
        Op::CmpXchg(..) if bytes < 4 => exchange_within_word(module, body, inst),
        Op::CmpXchg(..) if is_native => {}
        Op::CmpXchg(..) => exchange_in_ptx(module, body, inst, &semantics.instruction("atom")),
        Op::Load(_) => access_in_ptx(module, body, inst, &Semantics { releases: false, ..semantics }.instruction("ld")),
        _ => access_in_ptx(module, body, inst, &Semantics { acquires: false, ..semantics }.instruction("st")),
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Semantics {
    acquires: bool,
    releases: bool,
    is_sequential: bool,
    scope: &'static str,
}

impl Semantics {
    /// At least as strong as all of `orderings`, in a scope that is at least as wide.
    fn new(module: &Module, orderings: &[Ordering], scope: SyncScope) -> Self {
        let has = |ordering| orderings.iter().any(|&own| own == ordering || own >= Ordering::AcqRel);
        let scope = match scope.map(|scope| module.bytes(scope)) {
            Some(b"singlethread" | b"block") => "cta",
            Some(b"cluster" | b"device") => "gpu",
            _ => "sys",
        };
        let is_sequential = orderings.contains(&Ordering::SeqCst);
        Self { acquires: has(Ordering::Acquire), releases: has(Ordering::Release), is_sequential, scope }
    }

    fn is_relaxed(self) -> bool {
        !self.acquires && !self.releases
    }

    fn fence(self) -> String {
        format!("fence.{}.{};", if self.is_sequential { "sc" } else { "acq_rel" }, self.scope)
    }

    /// The start of an instruction that has these semantics.
    fn instruction(self, name: &str) -> String {
        let ordering = match (self.acquires, self.releases) {
            (true, true) => "acq_rel",
            (true, false) => "acquire",
            (false, true) => "release",
            (false, false) => "relaxed",
        };
        let fence = if self.is_sequential { self.fence() + " " } else { String::new() };
        format!("{fence}{name}.{ordering}.{}", self.scope)
    }
}

/// How an `atom` that does this ends. A difference is a sum.
fn update_instruction(update: RmwOp, ty: Type) -> Option<String> {
    let name = match (update, ty) {
        (RmwOp::FAdd, Type::F16) => return Some("add.noftz.f16".into()),
        (RmwOp::FAdd, Type::F32 | Type::F64) => "add.f",
        (RmwOp::UIncWrap, Type::I32) => "inc.u",
        (RmwOp::UDecWrap, Type::I32) => "dec.u",
        (_, Type::I32 | Type::I64) => match update {
            RmwOp::Xchg => "exch.b",
            RmwOp::Add | RmwOp::Sub => "add.u",
            RmwOp::And => "and.b",
            RmwOp::Or => "or.b",
            RmwOp::Xor => "xor.b",
            RmwOp::Max => "max.s",
            RmwOp::Min => "min.s",
            RmwOp::UMax => "max.u",
            RmwOp::UMin => "min.u",
            _ => return None,
        },
        _ => return None,
    };
    Some(format!("{name}{}", if matches!(ty, Type::I32 | Type::F32) { 32 } else { 64 }))
}

/// Adds the instruction `{start}{space}.{rest}`. Its first argument is the pointer.
fn at_pointer(build: &mut Builder<'_>, start: &str, rest: &str, result: Type, arguments: &mut [Value]) -> Value {
    let space = match build.module.address_space(build.type_of(arguments[0])) {
        Some(Target::GLOBAL_SPACE) => ".global",
        Some(Target::LOCAL_SPACE) => ".shared",
        _ => {
            arguments[0] = build.pointer_cast(arguments[0], build.module.pointer_to(Type::I8, 0));
            ""
        }
    };
    let call = inline_ptx::call(build, &format!("{start}{space}.{rest};"), true, result, arguments);
    call.expect("PTX has registers for these").into()
}

fn access_in_ptx(module: &Module, body: &mut Body, inst: Inst, start: &str) {
    let (ty, operands) = (module.accessed_type(body, inst), body.operands(inst).to_vec());
    let (width, mut build) = (module.int_width(ty).expect("it is an integer"), Builder::before(module, body, inst));
    let register = module.int_type(width.max(16));
    if let [value, pointer] = operands[..] {
        let value = build.cast(CastOp::ZExt, value, register);
        at_pointer(&mut build, start, &format!("b{width} [$0], $1"), Type::VOID, &mut [pointer, value]);
        return body.erase(inst);
    }
    let loaded = at_pointer(&mut build, start, &format!("b{width} $0, [$1]"), register, &mut [operands[0]]);
    let loaded = build.cast(CastOp::Trunc, loaded, ty);
    Builder::replace(body, inst, loaded);
}

fn update_in_ptx(module: &Module, body: &mut Body, inst: Inst, start: &str, instruction: &str) {
    let (data, [pointer, mut value]) = (body[inst], [0, 1].map(|position| body.operand(inst, position)));
    let mut build = Builder::before(module, body, inst);
    if matches!(data.op, Op::AtomicRmw(RmwOp::Sub, _)) {
        value = build.binary(BinaryOp::Sub, build.int(data.ty, 0), value);
    }
    let register = if data.ty == Type::F16 { Type::I16 } else { data.ty };
    let value = build.cast(CastOp::Bitcast, value, register);
    let old = at_pointer(&mut build, start, &format!("{instruction} $0, [$1], $2"), register, &mut [pointer, value]);
    let old = build.cast(CastOp::Bitcast, old, data.ty);
    Builder::replace(body, inst, old);
}

fn exchange_in_ptx(module: &Module, body: &mut Body, inst: Inst, start: &str) {
    let (ty, mut operands) = (module.accessed_type(body, inst), body.operands(inst).to_vec());
    let (width, mut build) = (module.int_width(ty).expect("it is an integer"), Builder::before(module, body, inst));
    let old = at_pointer(&mut build, start, &format!("cas.b{width} $0, [$1], $2, $3"), ty, &mut operands);
    let is_done = build.icmp(IntPredicate::Eq, old, operands[1]);
    let outcome = build.pair(old, is_done);
    Builder::replace(body, inst, outcome);
}

/// Exchanges the word that holds a smaller value, and tries again for as long as only its neighbours were in the way.
fn exchange_within_word(module: &Module, body: &mut Body, inst: Inst) {
    let (data, ty) = (body[inst], module.accessed_type(body, inst));
    let Op::CmpXchg(mut access, failure) = data.op else { unreachable!("it is a `cmpxchg`") };
    access.align = Align::new(4).expect("that is a power of two");
    let [pointer, expected, new] = [0, 1, 2].map(|position| body.operand(inst, position));
    let mut build = Builder::before(module, body, inst);

    let address = build.cast(CastOp::PtrToInt, pointer, Type::I32);
    let offset = build.binary(BinaryOp::And, address, build.int(Type::I32, 3));
    let back = build.binary(BinaryOp::Sub, build.int(Type::I32, 0), offset);
    let word = build.gep(Flags::empty(), Type::I8, pointer, &[back]);
    let word = build.pointing_to(word, Type::I32);
    let shift = build.binary(BinaryOp::Shl, offset, build.int(Type::I32, 3));
    let [expected, new, mask] = [expected, new, build.int(ty, -1)].map(|value| {
        let wide = build.cast(CastOp::ZExt, value, Type::I32);
        build.binary(BinaryOp::Shl, wide, shift)
    });
    let others = build.binary(BinaryOp::Xor, mask, build.int(Type::I32, -1));

    let (mut found, mut is_done) = (expected, expected);
    build.repeat_before(inst, build.int(Type::I32, 0), |build, neighbours| {
        let [expected, new] = [expected, new].map(|value| build.binary(BinaryOp::Or, neighbours, value));
        let outcome_type = module.struct_type(&[Type::I32, Type::I1]);
        let outcome = build.inst(Op::CmpXchg(access, failure), outcome_type, &[word, expected, new]);
        (found, is_done) = (build.extract_value(outcome, &[0]), build.extract_value(outcome, &[1]));
        let seen = build.binary(BinaryOp::And, found, others);
        (seen, build.icmp(IntPredicate::Eq, seen, neighbours))
    });
    let old = build.binary(BinaryOp::LShr, found, shift);
    let old = build.cast(CastOp::Trunc, old, ty);
    let outcome = build.pair(old, is_done);
    Builder::replace(body, inst, outcome);
}
