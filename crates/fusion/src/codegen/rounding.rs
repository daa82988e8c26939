//! Keeping a value rounded on its way from one launch to the next.
//!
//! `t[i] = a*b` and then `o[i] = t[i] - c` round twice. Once `t` is a register, a compiler that may contract makes one
//! `fma` of them. So the stored value first gets an `llvm.arithmetic.fence`, which no optimiser looks through. NVIDIA's
//! assembler never sees that fence, and joins any plain `mul` with an `add`; so on NVPTX, once the optimiser has shown
//! what the value is, a product behind a fence becomes `mul.rn`. Other uses of the product stay as free as they were.

use sinter_gpu::{ParamKind, Target};
use sinter_ir::{
    Attr, AttrKind, BinaryOp, Body, Builder, CallingConv, CastOp, DenormalKind, Float, FloatKind, FloatPredicate, Func,
    Inst, Intrinsic, MemoryEffects, Module, Op, Type, Value,
};

use super::member::Copy;
use super::spelling;
use crate::kernel::{Form, Origin, Site};

const FENCE: &str = "llvm.arithmetic.fence.";
/// How far back a value is followed.
const DEEPEST: u32 = 8;

/// Whether the module is for libNVVM, which contracts whatever the flags say and has no fence.
pub(super) fn is_for_libnvvm(module: &Module, target: Target) -> bool {
    target == Target::Nvptx && module.named_metadata("nvvmir.version").is_some()
}

fn is_float(module: &Module, ty: Type) -> bool {
    module.float_kind(module.scalar_type(ty)).is_some()
}

fn call_pure(build: &mut Builder<'_>, name: &str, arguments: &[Value]) -> Value {
    let (module, flags) = (build.module, [AttrKind::NoUnwind, AttrKind::Speculatable].map(Attr::from));
    // libNVVM does not know `willreturn`, and only the fence is there early enough to need it.
    let returns = name.starts_with(FENCE).then_some(Attr::from(AttrKind::WillReturn));
    let attrs = module.function_attr_list(module.memory_attrs(MemoryEffects::NONE).chain(flags).chain(returns));
    build.call_named(name, CallingConv::C, attrs, build.type_of(arguments[0]), arguments).into()
}

fn fence(build: &mut Builder<'_>, value: Value) -> Value {
    let (module, ty) = (build.module, build.type_of(value));
    let lanes = module.member_count(ty).map(|lanes| format!("v{lanes}")).unwrap_or_default();
    let kind = module.float_kind(module.scalar_type(ty)).expect("only floats are fenced");
    call_pure(
        build,
        &format!("{FENCE}{lanes}{}{}", if kind == FloatKind::BFloat { "bf" } else { "f" }, kind.bits()),
        &[value],
    )
}

/// Fences the floats that `sites` write, in the form of floats or not.
pub(super) fn fence_stores(module: &Module, body: &mut Body, copy: &Copy<'_>, sites: &[&Site]) {
    let mut passes_through_memory = sites.iter().any(|site| site.form == Form::Copy);
    for site in sites {
        let inst = copy.inst(site.inst);
        for position in spelling::data(module, body, inst, site) {
            passes_through_memory |= !fence_operand(module, body, inst, position, DEEPEST);
        }
    }
    let is_own = |origin: &Origin| match origin {
        Origin::Input(input) => copy.kernel.inputs[input.index()].kind == ParamKind::Local,
        _ => matches!(origin, Origin::Private | Origin::Local),
    };
    for (_, site) in
        copy.kernel.effects.sites().filter(|(_, site)| passes_through_memory && site.origins.iter().any(is_own))
    {
        let inst = copy.inst(site.inst);
        spelling::data(module, body, inst, site)
            .into_iter()
            .for_each(|position| _ = fence_operand(module, body, inst, position, DEEPEST));
    }
}

/// Returns false if the bits may be those of a float that was loaded as an integer.
fn fence_operand(module: &Module, body: &mut Body, user: Inst, position: usize, depth: u32) -> bool {
    let Some(inst) = body.operand(user, position).as_inst() else { return true };
    if is_float(module, body[inst].ty) {
        let is_fenced = module
            .called_function(body, inst)
            .is_some_and(|callee| module.global_name(callee).starts_with(FENCE.as_bytes()));
        if !is_fenced {
            let place = if body[inst].op.is_phi() { body.after_phis(body.block_of(inst)) } else { body.after(inst) };
            let loc = body[inst].loc;
            let fenced = fence(&mut Builder::new(module, body, place).with_loc(loc), inst.into());
            body.set_operand(user, position, fenced);
        }
        return true;
    }
    let moves_bits = match body[inst].op {
        Op::Load(_) => return false,
        Op::Cast(op) => matches!(op, CastOp::Bitcast | CastOp::ZExt | CastOp::Trunc),
        Op::Binary(op) => matches!(op, BinaryOp::Or | BinaryOp::And | BinaryOp::Xor | BinaryOp::Shl | BinaryOp::LShr),
        op => {
            matches!(op, Op::Select | Op::Phi | Op::InsertElement | Op::InsertValue(_) | Op::ShuffleVector | Op::Freeze)
        }
    };
    let positions = 0..if moves_bits && depth > 0 { body.operands(inst).len().min(4) } else { 0 };
    positions.fold(true, |is_clear, position| fence_operand(module, body, inst, position, depth - 1) & is_clear)
}

/// Makes each fence in `func` hold for NVIDIA's compilers too.
pub(super) fn round_for_ptx(module: &mut Module, func: Func) {
    let lacks_fences = is_for_libnvvm(module, Target::Nvptx);
    let is_set = |key, value: &str| module.string_attr(func, key).is_some_and(|own| own.starts_with(value));
    let subnormals = module.denormal_env(module.attr_sets(module.function(func).attrs).function());
    let rounder = Rounder {
        ignores_flags: lacks_fences || is_set("unsafe-fp-math", "true"),
        flushes: subnormals.float.output == DenormalKind::PreserveSign || is_set("nvptx-f32ftz", "true"),
    };
    module.edit_body(func, |module, body| {
        let is_fence = |&inst: &Inst| {
            module
                .called_function(body, inst)
                .is_some_and(|callee| module.global_name(callee).starts_with(FENCE.as_bytes()))
        };
        for inst in body.insts().filter(is_fence).collect::<Vec<Inst>>() {
            let value = body.operand(inst, 0);
            let rounded = rounder.rounded(&mut Builder::before(module, body, inst), value);
            if lacks_fences {
                body.replace(inst, rounded)
            } else {
                body.set_operand(inst, 0, rounded)
            }
            if let Some(product) = value.as_inst().filter(|&product| !body.is_used(product)) {
                Builder::erase(module, body, product);
            }
        }
    });
}

struct Rounder {
    /// Whether a product without `contract` may be contracted all the same.
    ignores_flags: bool,
    flushes: bool,
}

impl Rounder {
    /// The same bits, from an instruction that is never contracted.
    fn rounded(&self, build: &mut Builder<'_>, value: Value) -> Value {
        let (module, ty) = (build.module, build.type_of(value));
        let Some(inst) = value.as_inst().filter(|_| may_be_product(module, build.body, value, DEEPEST)) else {
            return value;
        };
        if let Some(lanes) = module.member_count(ty) {
            return (0..lanes).fold(value, |vector, lane| {
                let lane = build.int(Type::I32, lane as i64);
                let element = build.extract_element(value, lane);
                let element = self.rounded(build, element);
                build.insert_element(vector, element, lane)
            });
        } else if let (Op::Binary(BinaryOp::FMul), &[left, right]) = (build.body[inst].op, build.body.operands(inst)) {
            return self.product(build, left, right);
        }
        // Times one it is the same, unless it is a NaN or is flushed; and a choice is not contracted either.
        let one = match module.float_kind(ty) {
            Some(FloatKind::Float) => Float::from_f32(1.0),
            Some(FloatKind::Double) => Float::from_f64(1.0),
            Some(FloatKind::Half) => Float::from_bits(FloatKind::Half, 0x3C00),
            Some(FloatKind::BFloat) => Float::from_bits(FloatKind::BFloat, 0x3F80),
            _ => return value,
        };
        let product = self.product(build, module.const_float(one).into(), value);
        let is_ordinary = build.fcmp(FloatPredicate::One, product, module.const_zero(ty));
        build.select(is_ordinary, product, value)
    }

    fn product(&self, build: &mut Builder<'_>, left: Value, right: Value) -> Value {
        let name = match build.type_of(left) {
            Type::F32 if self.flushes => "llvm.nvvm.mul.rn.ftz.f",
            Type::F32 => "llvm.nvvm.mul.rn.f",
            Type::F64 => "llvm.nvvm.mul.rn.d",
            _ => "",
        };
        if self.ignores_flags && !name.is_empty() {
            return call_pure(build, name, &[left, right]);
        }
        // Without a fence of its own it would be taken for the same as the product with flags, which would lose them.
        let left = if self.ignores_flags { left } else { fence(build, left) };
        build.binary(BinaryOp::FMul, left, right)
    }
}

/// Whether the last step in computing `value` may be a multiplication, once all compilers are done with it.
fn may_be_product(module: &Module, body: &Body, value: Value, depth: u32) -> bool {
    let Some(inst) = value.as_inst().filter(|&inst| is_float(module, body[inst].ty)) else { return false };
    let operands = body.operands(inst);
    let is_zero = |&operand: &Value| {
        module.as_float(operand).is_some_and(|number| number.bits() << (129 - number.kind().bits()) == 0)
    };
    let any_operand = || {
        depth == 0
            || operands.iter().take(8).any(|&operand| may_be_product(module, body, operand, depth - 1))
            || operands.len() > 8
    };
    match (body[inst].op, module.called_intrinsic(body, inst)) {
        (Op::Binary(BinaryOp::FAdd | BinaryOp::FSub), _) => {
            operands.iter().any(is_zero) || body[inst].flags.contains(sinter_ir::Flags::REASSOC)
        }
        (_, Some(Intrinsic::Fma | Intrinsic::FMulAdd)) => is_zero(&operands[2]),
        (
            _,
            Some(
                Intrinsic::MinNum
                | Intrinsic::MaxNum
                | Intrinsic::Floor
                | Intrinsic::Ceil
                | Intrinsic::Trunc
                | Intrinsic::Rint,
            ),
        ) => false,
        (Op::Cast(CastOp::SiToFp | CastOp::UiToFp), _) => false,
        // What another launch has stored is fenced there.
        (Op::Load(_), _) => !is_in_buffer(module, body, operands[0]),
        (Op::Select | Op::Phi | Op::FNeg | Op::InsertElement | Op::ExtractElement | Op::ShuffleVector, _) => {
            any_operand()
        }
        _ => true,
    }
}

fn is_in_buffer(module: &Module, body: &Body, mut pointer: Value) -> bool {
    while let Some(inst) = pointer
        .as_inst()
        .filter(|&inst| matches!(body[inst].op, Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast)))
    {
        pointer = body.operand(inst, 0);
    }
    pointer.as_param().is_some() && module.address_space(module.type_of(body, pointer)) != Some(Target::LOCAL_SPACE)
}
