//! What NVPTX has spelled otherwise over time: launch bounds, barriers and arithmetic fences.

use crate::attr::{Attr, AttrKind};
use crate::body::Body;
use crate::builder::Builder;
use crate::constant::InlineAsm;
use crate::conv::CallingConv;
use crate::dialect::Feature;
use crate::handle::{Func, Inst, Type};
use crate::module::Module;
use crate::op::{BinaryOp, CastOp, IntPredicate, Op};
use crate::value::{Metadata, Value};

/// Each attribute, with the annotation for each of its numbers.
const BOUNDS: [(&str, &[&str]); 6] = [
    ("nvvm.maxntid", &["maxntidx", "maxntidy", "maxntidz"]),
    ("nvvm.reqntid", &["reqntidx", "reqntidy", "reqntidz"]),
    ("nvvm.cluster_dim", &["cluster_dim_x", "cluster_dim_y", "cluster_dim_z"]),
    ("nvvm.maxclusterrank", &["maxclusterrank"]),
    ("nvvm.minctasm", &["minctasm"]),
    ("nvvm.maxnreg", &["maxnreg"]),
];
const GRID_CONSTANT: &str = "nvvm.grid_constant";

/// Moves the bounds of kernels from their attributes to `!nvvm.annotations`.
pub(super) fn annotate_bounds(module: &mut Module) {
    for func in module.functions().collect::<Vec<Func>>() {
        let mut annotations = Vec::new();
        if !module.dialect.has(Feature::NvvmAttributes) {
            take_bounds(module, func, &mut annotations);
        }
        if !module.dialect.has(Feature::GridConstantAttribute) {
            take_grid_constants(module, func, &mut annotations);
        }
        for (word, value) in annotations {
            let entry = module.tuple([func.into(), module.md_string(word), value]);
            module.named_metadata_mut("nvvm.annotations").push(entry);
        }
    }
}

fn take_bounds(module: &mut Module, func: Func, annotations: &mut Vec<(&str, Metadata)>) {
    for (key, words) in BOUNDS {
        let list = module.function(func).attrs;
        let Some(key) = module.find_name(key) else { continue };
        let Some(numbers) = module.function_attrs(list).string(key) else { continue };
        for (&word, number) in words.iter().zip(module.text(numbers).split(',')) {
            annotations.extend(number.trim().parse().ok().map(|number| (word, module.md_int(Type::I32, number))));
        }
        let others = module.retain_attrs(module.attr_sets(list).function(), |attr| attr != Attr::String(key, numbers));
        module.function_mut(func).attrs = module.with_function_attrs(list, others);
    }
}

fn take_grid_constants(module: &mut Module, func: Func, annotations: &mut Vec<(&str, Metadata)>) {
    let (Some(key), mut list) = (module.find_name(GRID_CONSTANT), module.function(func).attrs) else { return };
    let mut numbers = Vec::new();
    for (position, &set) in module.attr_sets(list).params().iter().enumerate() {
        if module.attrs(set).string(key).is_some() {
            let others = module.retain_attrs(set, |attr| !matches!(attr, Attr::String(found, _) if found == key));
            list = module.with_param_attrs(list, position, others);
            numbers.push(module.md_int(Type::I32, position as i64 + 1));
        }
    }
    annotations.extend((!numbers.is_empty()).then(|| ("grid_constant", module.tuple(numbers).into())));
    module.function_mut(func).attrs = list;
}

fn call_barrier(build: &mut Builder<'_>, name: &str, result: Type, arguments: &[Value]) -> Inst {
    let attrs = build.module.function_attr_list([AttrKind::Convergent, AttrKind::NoUnwind].map(Attr::from));
    build.call_named(name, CallingConv::C, attrs, result, arguments)
}

fn is_zero(module: &Module, value: Value) -> bool {
    module.as_u64(value) == Some(0)
}

/// Barrier 0, which is `__syncthreads`, had an intrinsic of its own. Returns whether `inst` was that one.
pub(super) fn first_barrier(module: &Module, body: &mut Body, inst: Inst, func: Func) -> bool {
    let is_first =
        module.global_name(func) == b"llvm.nvvm.barrier.cta.sync.aligned.all" && is_zero(module, body.operand(inst, 0));
    if is_first {
        call_barrier(&mut Builder::before(module, body, inst), "llvm.nvvm.barrier0", Type::VOID, &[]);
        body.erase(inst);
    }
    is_first
}

/// The barriers that count or combine a predicate, of which older versions have only the first.
pub(super) fn reducing_barrier(build: &mut Builder<'_>, name: &str, arguments: &[Value]) -> Option<Value> {
    let operation = name.strip_prefix("nvvm.barrier.cta.red.")?.strip_suffix(".aligned.all")?;
    let &[_, predicate] = Some(arguments).filter(|all| all.first().is_some_and(|&id| is_zero(build.module, id)))?
    else {
        return None;
    };
    let predicate = build.cast(CastOp::ZExt, predicate, Type::I32);
    let count = call_barrier(build, &format!("llvm.nvvm.barrier0.{operation}"), Type::I32, &[predicate]);
    Some(if operation == "popc" { count.into() } else { build.icmp(IntPredicate::Ne, count, build.int(Type::I32, 0)) })
}

/// ptxas joins a product and a sum through any copy, unless one of them states its rounding. So what may be a product
/// is multiplied by one, with that stated.
pub(super) fn fence(build: &mut Builder<'_>, value: Value) -> Value {
    let (module, body, ty) = (build.module, &*build.body, build.type_of(value));
    let (suffix, register, one) =
        if ty == Type::F32 { ("f32", 'f', "0f3F800000") } else { ("f64", 'd', "0d3FF0000000000000") };
    let is_rounded = value.as_inst().is_some_and(|inst| match body[inst].op {
        Op::Binary(op) => {
            matches!(op, BinaryOp::FAdd | BinaryOp::FSub) && module.const_kind(body.operand(inst, 0)).is_none()
        }
        _ => module
            .called_function(body, inst)
            .is_some_and(|func| module.global_name(func).starts_with(b"llvm.nvvm.mul.rn.")),
    });
    let text = if is_rounded { format!("mov.{suffix} $0, $1;") } else { format!("mul.rn.{suffix} $0, $1, {one};") };
    let asm = InlineAsm::new(module.name(text), module.name(format!("={register},{register}")));
    build.call_asm(asm, ty, &[value]).into()
}
