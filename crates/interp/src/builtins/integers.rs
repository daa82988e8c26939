//! Functions of integers, by their OpenCL names. LLVM's intrinsics are mapped to the same.

use sinter_ir::Int;

use super::Call;
use crate::error::Result;
use crate::lower::Lowering;

/// Arithmetic that cannot overflow: operands are extended to more than twice their width, and results cut back.
#[derive(Clone, Copy)]
pub(super) struct Domain {
    pub(super) width: u32,
    pub(super) is_signed: bool,
}

impl Domain {
    pub(super) fn widen(self, value: &Int) -> Int {
        if self.is_signed { value.sext(2 * self.width + 2) } else { value.zext(2 * self.width + 2) }
    }

    pub(super) fn min(self, a: &Int, b: &Int) -> Int {
        if self.is_less(b, a) { b } else { a }.clone()
    }

    pub(super) fn max(self, a: &Int, b: &Int) -> Int {
        if self.is_less(a, b) { b } else { a }.clone()
    }

    pub(super) fn is_less(self, a: &Int, b: &Int) -> bool {
        if self.is_signed { a.signed_cmp(b) } else { a.unsigned_cmp(b) }.is_lt()
    }

    pub(super) fn holds(self, wide: &Int) -> bool {
        self.widen(&wide.trunc(self.width)) == *wide
    }

    fn saturate(self, wide: Int) -> Int {
        match (self.is_signed, wide.is_negative()) {
            _ if self.holds(&wide) => wide.trunc(self.width),
            (true, true) => Int::signed_min(self.width),
            (true, false) => Int::signed_max(self.width),
            (false, true) => Int::zero(self.width),
            (false, false) => Int::all_ones(self.width),
        }
    }

    pub(super) fn sum(self, x: &[Int]) -> Int {
        self.widen(&x[0]).wrapping_add(&self.widen(&x[1]))
    }

    pub(super) fn difference(self, x: &[Int]) -> Int {
        self.widen(&x[0]).wrapping_sub(&self.widen(&x[1]))
    }

    pub(super) fn product(self, x: &[Int]) -> Int {
        self.widen(&x[0]).wrapping_mul(&self.widen(&x[1]))
    }

    fn high_product(self, x: &[Int]) -> Int {
        self.product(x).ashr(self.width).trunc(self.width)
    }

    fn number(self, value: u32) -> Int {
        Int::new(self.width, value.into())
    }

    /// `high` and `low` side by side, with the distance by which a funnel shift moves them.
    fn funnel(self, high: &Int, low: &Int, amount: &Int) -> (Int, u32) {
        let joined = high.zext(2 * self.width).shl(self.width).or(&low.zext(2 * self.width));
        let room = self.width.max(32);
        (joined, amount.zext(room).urem(&Int::new(room, self.width.into())).map_or(0, |rest| rest.low_u64() as u32))
    }

    fn funnel_left(self, high: &Int, low: &Int, amount: &Int) -> Int {
        let (joined, distance) = self.funnel(high, low, amount);
        joined.lshr(self.width - distance).trunc(self.width)
    }
}

type Function = fn(Domain, &[Int]) -> Int;

fn function(name: &str, arguments: usize) -> Option<Function> {
    Some(match (name, arguments) {
        ("abs", 1) => |domain, x| if domain.is_signed { x[0].unsigned_abs() } else { x[0].clone() },
        ("clz", 1) => |domain, x| domain.number(x[0].leading_zeros()),
        ("ctz", 1) => |domain, x| domain.number(x[0].trailing_zeros()),
        ("popcount" | "__spirv_BitCount", 1) => |domain, x| domain.number(x[0].count_ones()),
        ("bswap", 1) => {
            |domain, x| Int::from_le_bytes(domain.width, &x[0].to_le_bytes().into_iter().rev().collect::<Vec<_>>())
        }
        ("bit_reverse" | "__spirv_BitReverse", 1) => |domain, x| {
            let push = |reversed: Int, at| reversed.shl(1).or(&domain.number(x[0].bit(at).into()));
            (1..domain.width).fold(domain.number(x[0].bit(0).into()), push)
        },
        ("min", 2) => |domain, x| domain.min(&x[0], &x[1]),
        ("max", 2) => |domain, x| domain.max(&x[0], &x[1]),
        ("abs_diff", 2) => |domain, x| domain.difference(x).unsigned_abs().trunc(domain.width),
        ("add_sat", 2) => |domain, x| domain.saturate(domain.sum(x)),
        ("sub_sat", 2) => |domain, x| domain.saturate(domain.difference(x)),
        ("hadd", 2) => |domain, x| domain.sum(x).ashr(1).trunc(domain.width),
        ("rhadd", 2) => |domain, x| domain.sum(x).wrapping_neg().ashr(1).wrapping_neg().trunc(domain.width),
        ("mul_hi", 2) => Domain::high_product,
        ("mul24", 2) => |_, x| x[0].wrapping_mul(&x[1]),
        ("rotate", 2) => |domain, x| domain.funnel_left(&x[0], &x[0], &x[1]),
        ("clamp", 3) => |domain, x| domain.min(&domain.max(&x[0], &x[1]), &x[2]),
        ("mad24", 3) => |_, x| x[0].wrapping_mul(&x[1]).wrapping_add(&x[2]),
        ("mad_hi", 3) => |domain, x| domain.high_product(x).wrapping_add(&x[2]),
        ("mad_sat", 3) => |domain, x| domain.saturate(domain.product(x).wrapping_add(&domain.widen(&x[2]))),
        ("fshl", 3) => |domain, x| domain.funnel_left(&x[0], &x[1], &x[2]),
        ("fshr", 3) => |domain, x| {
            let (joined, distance) = domain.funnel(&x[0], &x[1], &x[2]);
            joined.lshr(distance).trunc(domain.width)
        },
        _ => return None,
    })
}

pub(super) fn lower(lowering: &mut Lowering<'_>, call: Call<'_>) -> Result<bool> {
    let domain = Domain { width: lowering.width_of(call.result.ty), is_signed: call.is_signed };
    let arguments_have = |width| call.arguments.iter().all(|argument| lowering.width_of(argument.ty) == width);
    match function(call.name, call.arguments.len()) {
        _ if !call.all(|reg| lowering.is_int(reg)) => return Ok(false),
        Some(function) if arguments_have(domain.width) => {
            lowering.lanewise(call.result, call.arguments, move |x| Some(function(domain, x)));
        }
        None if call.name == "upsample" && call.arguments.len() == 2 && arguments_have(domain.width / 2) => {
            lowering.lanewise(call.result, call.arguments, move |x| {
                Some(x[0].zext(domain.width).shl(x[1].width()).or(&x[1].zext(domain.width)))
            });
        }
        _ => return Ok(false),
    }
    Ok(true)
}
