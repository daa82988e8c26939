//! The `llvm.nvvm` and `llvm.amdgcn` intrinsics that concern one work-item and are not float arithmetic.

use sinter_ir::{Align, ConstKind, Flags, Int, RmwOp, Type};

use super::integers::{self, Domain};
use super::{Call, ptx_floats};
use crate::attributes::function_attribute;
use crate::code::Step;
use crate::error::{AccessKind, Result};
use crate::lower::Lowering;
use crate::sharing::Sharing;

/// Lowers a call whose name is what follows `llvm.nvvm.`, and says whether it is known.
pub(super) fn lower_nvptx(lowering: &mut Lowering<'_>, call: Call<'_>) -> Result<bool> {
    let Call { result, arguments, .. } = call;
    let is_uniform = call.all(|reg| lowering.module.int_width(reg.ty).is_some() && reg.ty == result.ty);
    let word = |bits: u64| Some(Int::new(32, bits & 0xFFFF_FFFF));
    match (&call.name.split('.').collect::<Vec<_>>()[..], arguments) {
        (["ldg" | "ldu", "global", ..], &[pointer, ..]) if lowering.is_pointer(pointer) => {
            let align = call.values.get(1).and_then(|&align| Align::new(lowering.module.as_u64(align)?));
            lowering.transfer(AccessKind::Read, result, pointer, 0, align.unwrap_or(Align::ONE))?;
        }
        (["atomic", "load", name, ..] | ["atomic", name, "gen", ..], _) => return atomic(lowering, name, call),
        (["ptr", _, "to", ..], &[pointer]) if call.all(|reg| lowering.is_pointer(reg)) => {
            lowering.resize(false, Flags::empty(), result, pointer);
        }
        (["isspacep", "global"], _) => return Ok(is_in(lowering, Sharing::Global, call)),
        (["isspacep", "shared"], _) => return Ok(is_in(lowering, Sharing::Local, call)),
        (["isspacep", "local"], _) => return Ok(is_in(lowering, Sharing::Private, call)),
        (["exit"], []) => lowering.emit(Step::Exit),
        (["nanosleep" | "prefetch" | "prefetchu", ..], _) if result.ty == Type::VOID => {}
        (["reflect"], _) => return reflect(lowering, call),
        (["move" | "bitcast", _], &[value]) if lowering.width_of(value.ty) == lowering.width_of(result.ty) => {
            lowering.copy(result, value);
        }
        (["d2i", half @ ("lo" | "hi")], [_]) if result.ty == Type::I32 => {
            let shift = if *half == "hi" { 32 } else { 0 };
            lowering.lanewise(result, arguments, move |x| word(x[0].low_u64() >> shift));
        }
        (["lohi", "i2d"], [_, _]) if result.ty == Type::F64 => {
            lowering.lanewise(result, arguments, |x| Some(Int::new(64, x[0].low_u64() | x[1].low_u64() << 32)));
        }
        (["prmt"], [_, _, _]) if is_uniform && result.ty == Type::I32 => {
            lowering.lanewise(result, arguments, move |x| {
                word(permute(x[0].low_u64() | x[1].low_u64() << 32, x[2].low_u64()))
            });
        }
        (["mul24", kind], [_, _]) if is_uniform && result.ty == Type::I32 => {
            let is_signed = *kind == "i";
            let low = move |x: &Int| if is_signed { x.trunc(24).sext(32) } else { x.trunc(24).zext(32) };
            lowering.lanewise(result, arguments, move |x| Some(low(&x[0]).wrapping_mul(&low(&x[1]))));
        }
        (["sad", kind], [_, _, _]) if is_uniform => {
            let domain = Domain { width: lowering.width_of(result.ty), is_signed: !kind.starts_with('u') };
            lowering.lanewise(result, arguments, move |x| {
                Some(domain.difference(x).unsigned_abs().trunc(domain.width).wrapping_add(&x[2]))
            });
        }
        (["idp4a", left, right], [_, _, _]) if is_uniform && result.ty == Type::I32 => {
            let is_signed = [*left == "s", *right == "s"];
            lowering.lanewise(result, arguments, move |x| word(dot_bytes(x, is_signed)));
        }
        // Newer LLVM has replaced most of these by its own intrinsics.
        (&[name @ ("mulhi" | "min" | "max" | "abs" | "clz" | "popc" | "brev32" | "brev64"), ref kind @ ..], _)
            if lowering.is_int(result) =>
        {
            return integer(lowering, name, !kind.first().is_some_and(|kind| kind.starts_with('u')), call);
        }
        _ => return ptx_floats::lower(lowering, call),
    }
    Ok(true)
}

/// Lowers a call whose name is what follows `llvm.amdgcn.`, and says whether it is known.
pub(super) fn lower_amdgcn(lowering: &mut Lowering<'_>, call: Call<'_>) -> Result<bool> {
    match call.name.split('.').collect::<Vec<_>>()[..] {
        ["atomic", name, ..] => return atomic(lowering, name, call),
        ["is", "shared"] => return Ok(is_in(lowering, Sharing::Local, call)),
        ["is", "private"] => return Ok(is_in(lowering, Sharing::Private, call)),
        ["endpgm"] => lowering.emit(Step::Exit),
        ["s", "sleep" | "waitcnt" | "setprio"] | ["sched", ..] if call.result.ty == Type::VOID => {}
        _ => return Ok(false),
    }
    Ok(true)
}

fn integer(lowering: &mut Lowering<'_>, name: &str, is_signed: bool, call: Call<'_>) -> Result<bool> {
    let name = match name {
        "mulhi" => "mul_hi",
        "popc" => "popcount",
        "brev32" | "brev64" => "bit_reverse",
        _ => name,
    };
    // Counting the bits of 64 gives 32.
    let Some(wide) = call.arguments.first().map(|first| lowering.temporary(first.ty)).transpose()? else {
        return Ok(false);
    };
    let is_known = integers::lower(lowering, Call { name, is_signed, result: wide, ..call })?;
    if is_known {
        lowering.resize(false, Flags::empty(), call.result, wide);
    }
    Ok(is_known)
}

/// Each of the four low digits of `selector` chooses a byte, or with its top bit the sign of that byte.
fn permute(bytes: u64, selector: u64) -> u64 {
    let byte = |position: u64| {
        let digit = selector >> (4 * position);
        let chosen = (bytes >> (8 * (digit & 7))) as i8;
        u64::from(if digit & 8 != 0 { chosen >> 7 } else { chosen } as u8) << (8 * position)
    };
    (0..4).map(byte).sum()
}

fn dot_bytes(x: &[Int], is_signed: [bool; 2]) -> u64 {
    let byte = |side: usize, position: u32| {
        let bits = x[side].low_u64() >> (8 * position);
        if is_signed[side] { i64::from(bits as i8) } else { i64::from(bits as u8) }
    };
    x[2].low_u64().wrapping_add_signed((0..4).map(|position| byte(0, position) * byte(1, position)).sum())
}

fn is_in(lowering: &mut Lowering<'_>, sharing: Sharing, call: Call<'_>) -> bool {
    let &[pointer] = call.arguments else { return false };
    let fits = lowering.is_pointer(pointer) && call.result.ty == Type::I1;
    if fits {
        lowering.emit(Step::IsIn { to: call.result.slot, pointer: pointer.slot, sharing });
    }
    fits
}

fn atomic(lowering: &mut Lowering<'_>, name: &str, call: Call<'_>) -> Result<bool> {
    let &[pointer, value, ref rest @ ..] = call.arguments else { return Ok(false) };
    if !lowering.is_pointer(pointer) || value.ty != call.result.ty || lowering.width_of(value.ty) == 0 {
        return Ok(false);
    }
    let align = Align::covering(lowering.width_of(value.ty).div_ceil(8).into());
    let op = match (name, rest) {
        ("cas", &[new]) if new.ty == value.ty => {
            return lowering.compare_exchange(call.result, pointer, [value, new], align).map(|_| true);
        }
        ("add", _) if lowering.is_float(value) => RmwOp::FAdd,
        ("exch", _) => RmwOp::Xchg,
        _ if !lowering.is_int(value) => return Ok(false),
        ("add", _) => RmwOp::Add,
        ("and", _) => RmwOp::And,
        ("or", _) => RmwOp::Or,
        ("xor", _) => RmwOp::Xor,
        ("min", _) => RmwOp::Min,
        ("max", _) => RmwOp::Max,
        ("inc", _) => RmwOp::UIncWrap,
        ("dec", _) => RmwOp::UDecWrap,
        _ => return Ok(false),
    };
    lowering.update(op, call.result, pointer, value, align).map(|()| true)
}

/// `__nvvm_reflect("name")`, by which libdevice asks how it is being compiled. What is not set is 0, as in LLVM.
pub(super) fn reflect(lowering: &mut Lowering<'_>, call: Call<'_>) -> Result<bool> {
    let module = lowering.module;
    let question = || {
        let mut pointer = *call.values.first()?;
        // Older libraries convert the address with an intrinsic.
        while let Some(inst) = pointer.as_inst() {
            pointer = *call.body.operands(inst).first().filter(|_| !call.body[inst].op.is_phi())?;
        }
        let mut constant = pointer.as_const()?;
        while let ConstKind::Expr(expr) = &module.constant(constant).kind {
            constant = *expr.operands.first()?;
        }
        match &module.constant(module[constant.as_global()?].as_variable()?.initializer?).kind {
            ConstKind::Bytes(text) => text.strip_suffix(b"\0"),
            _ => None,
        }
    };
    let flushes = || {
        let flags = module.named_metadata("llvm.module.flags")?.iter().map(|&flag| module.node(flag));
        let mut flags =
            flags.filter(|flag| flag.operand(1).and_then(|key| module.md_as_bytes(key)) == Some(b"nvvm-reflect-ftz"));
        module.md_as_u64(flags.next()?.operand(2)?)
    };
    let architecture = || {
        let processor = module.functions().find_map(|func| function_attribute(module, func, "target-cpu"))?;
        processor.trim_matches(|letter: char| !letter.is_ascii_digit()).parse::<u64>().ok()?.checked_mul(10)
    };
    let answer = match question() {
        _ if call.result.ty != Type::I32 => return Ok(false),
        Some(b"__CUDA_FTZ") => flushes(),
        Some(b"__CUDA_ARCH") => architecture(),
        Some(_) => None,
        None => return Ok(false),
    };
    let answer = lowering.number(Type::I32, answer.unwrap_or(0) as i64)?;
    lowering.copy(call.result, answer);
    Ok(true)
}
