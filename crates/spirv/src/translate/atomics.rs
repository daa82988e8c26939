//! Atomics. OpenCL passes (pointer, values, orders, scope), and SPIR-V (pointer, scope, semantics, values).

use sinter_ir::{CastOp, IntPredicate, Op, Type, Value};

use super::memory_model::{
    DEVICE, GLOBAL_MEMORY, LOCAL_MEMORY, OPENCL_ORDER, OPENCL_SCOPE, RELAXED, SEQ_CST, SPIRV_ORDER, SPIRV_SCOPE,
    WORK_GROUP, union,
};
use super::site::{
    GENERIC, GLOBAL, LOCAL, OpenClVersion, Outcome, Site, Skip, bits_type, expected, known, require, truth_as,
};
use crate::recorded::Arg;

struct Atomic {
    /// SPIR-V's name after `Atomic`.
    op: &'static str,
    /// The stems of OpenCL 1.2 and 2.0. Where a version lacks the operation, this one does the job.
    legacy: &'static str,
    modern: &'static str,
    values: usize,
}

const fn atomic(op: &'static str, legacy: &'static str, modern: &'static str, values: usize) -> Atomic {
    Atomic { op, legacy, modern, values }
}

/// The first row with a stem is the one that the stem means.
const ATOMICS: [Atomic; 21] = [
    atomic("IAdd", "add", "fetch_add", 1),
    atomic("ISub", "sub", "fetch_sub", 1),
    atomic("SMin", "min", "fetch_min", 1),
    atomic("SMax", "max", "fetch_max", 1),
    atomic("UMin", "umin", "fetch_umin", 1),
    atomic("UMax", "umax", "fetch_umax", 1),
    atomic("FAddEXT", "add", "fetch_add", 1),
    atomic("FMinEXT", "min", "fetch_min", 1),
    atomic("FMaxEXT", "max", "fetch_max", 1),
    atomic("And", "and", "fetch_and", 1),
    atomic("Or", "or", "fetch_or", 1),
    atomic("Xor", "xor", "fetch_xor", 1),
    atomic("IIncrement", "inc", "fetch_add", 0),
    atomic("IDecrement", "dec", "fetch_sub", 0),
    atomic("Exchange", "xchg", "exchange", 1),
    atomic("Load", "add", "load", 0),
    atomic("Store", "xchg", "store", 1),
    atomic("FlagTestAndSet", "xchg", "flag_test_and_set", 0),
    atomic("FlagClear", "xchg", "flag_clear", 0),
    atomic("CompareExchange", "cmpxchg", "compare_exchange_strong", 2),
    atomic("CompareExchangeWeak", "cmpxchg", "compare_exchange_weak", 2),
];

impl Atomic {
    fn compares(&self) -> bool {
        self.values == 2
    }

    /// A comparison has an order for success and one for failure.
    fn orders(&self) -> usize {
        1 + usize::from(self.compares())
    }
}

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    let stem = known(site.name.strip_prefix("atomic_").or(site.name.strip_prefix("atom_")))?;
    if stem == "init" {
        return init(site);
    }
    let legacy = ATOMICS.iter().find(|row| row.legacy == stem);
    let row = known(legacy.or(ATOMICS.iter().find(|row| row.modern == stem.trim_end_matches("_explicit"))))?;
    let is_float = site.is_float(site.result);
    let op = match row.op {
        op if is_float && legacy.is_some() && op != "Exchange" => return Err(Skip::Unknown),
        "IAdd" | "ISub" if is_float => "FAddEXT",
        "SMin" if is_float => "FMinEXT",
        "SMax" if is_float => "FMaxEXT",
        "SMin" if site.is_unsigned(0)? => "UMin",
        "SMax" if site.is_unsigned(0)? => "UMax",
        op => op,
    };
    let (first_order, count) = (1 + row.values, site.args.len());
    let scope_at = first_order + row.orders();
    require([first_order, scope_at, scope_at + 1].contains(&count))?;
    let (default_order, default_scope) = if legacy.is_some() { (RELAXED, WORK_GROUP) } else { (SEQ_CST, DEVICE) };
    let scope = if scope_at < count { SPIRV_SCOPE.convert(site, scope_at)? } else { site.int(default_scope) };
    let mut editor = site.edit(&format!("Atomic{op}")).remove_args(first_order..).insert_arg(1, scope);
    for (position, at) in (first_order..scope_at).zip(2..) {
        let order = if position < count { SPIRV_ORDER.convert(site, position)? } else { site.int(default_order) };
        editor = editor.insert_arg(at, union(site, order, site.int(storage_of(site)?)));
    }
    if row.op == "ISub" && is_float {
        require(site.ty(1)? == site.result)?;
        let negated = site.build.inst(Op::FNeg, site.ty(1)?, &[site.value(1)?]);
        editor = editor.replace_arg(3, site.arg(negated));
    }
    if !row.compares() {
        return site.commit(editor);
    }
    if legacy.is_some() {
        return site.commit(editor.move_arg(5, 4));
    }
    // OpenCL 2.0 keeps the expected value in memory, and returns whether it was found.
    let (slot, new, result) = (site.space(1).and(site.value(1))?, site.ty(2)?, site.result);
    require(site.module.int_width(result).is_some() && (site.is_int(new) || site.is_float(new)))?;
    let ty = bits_type(site.module, new)?;
    require(site.lanes(ty).is_none() && (ty == new || site.is_float(new)))?;
    let (space, align, [object, new]) = (site.space(0)?, site.module.align_of(ty), [site.value(0)?, site.value(2)?]);
    let object = Arg::pointer(&mut site.build, object, ty, space);
    let (new, wanted) = (site.build.cast(CastOp::Bitcast, new, ty), site.build.load(ty, slot, align));
    let editor = editor.replace_arg(0, object).remove_args(4..).append_args([site.arg(new), site.arg(wanted)]);
    site.commit(editor.returning(ty, move |build, found| {
        build.store(found, slot, align);
        let same = build.icmp(IntPredicate::Eq, found, wanted);
        truth_as(build, same, result)
    }))
}

fn init(site: &mut Site<'_>) -> Outcome {
    let [object, value] = site.exactly()?;
    require(site.space(0).is_ok() && site.result == Type::VOID)?;
    let align = site.module.align_of(site.ty(1)?);
    let store = site.build.store(value.value, object.value, align);
    site.replace(store.into())
}

/// The storage bits of the memory that the first argument points into.
fn storage_of(site: &Site<'_>) -> Outcome<u32> {
    let body = &*site.build.body;
    let source = |&pointer: &Value| match (pointer.as_inst(), pointer.as_const()) {
        (Some(inst), _) => matches!(body[inst].op, Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast))
            .then(|| body.operand(inst, 0)),
        (_, constant) => site.module.constant(constant?).kind.operands().first().map(|&operand| operand.into()),
    };
    // Unreachable code may hold a cycle.
    let chain = std::iter::successors(Some(site.space(0).and(site.value(0))?), source).take(64);
    let mut spaces = chain.map_while(|pointer| site.module.address_space(site.build.type_of(pointer)));
    Ok(match spaces.find(|&space| space != GENERIC) {
        Some(GLOBAL | 5 | 6) => GLOBAL_MEMORY,
        Some(LOCAL) => LOCAL_MEMORY,
        Some(_) => 0,
        None => GLOBAL_MEMORY | LOCAL_MEMORY,
    })
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    let op = known(site.name.strip_prefix("Atomic"))?;
    let row = known(ATOMICS.iter().find(|row| row.op == op))?;
    let first_value = 2 + row.orders();
    require(site.args.len() == first_value + row.values)?;
    let ty = match op {
        "FlagTestAndSet" | "FlagClear" => Type::I32,
        "Store" => site.ty(first_value)?,
        _ => site.result,
    };
    require((site.is_int(ty) || site.is_float(ty)) && site.space(0).is_ok())?;
    require(site.args[first_value..].iter().all(|arg| site.build.type_of(arg.value) == ty))?;
    match site.version {
        OpenClVersion::Cl12 => to_legacy(site, row, ty),
        OpenClVersion::Cl20 => to_modern(site, row, ty),
    }
}

fn to_legacy(site: &mut Site<'_>, row: &Atomic, ty: Type) -> Outcome {
    // OpenCL 1.2 exchanges a `float`, and has to move any other float as an integer.
    let moves_bits = row.op == "Load" || row.legacy == "xchg" && ty != Type::F32;
    let ty = if moves_bits && site.is_float(ty) { bits_type(site.module, ty)? } else { ty };
    let (object, space, result) = (site.value(0)?, site.space(0)?, site.result);
    let object = Arg::pointer(&mut site.build, object, ty, space);
    let values: Vec<Value> = match row.op {
        "Load" | "FlagClear" => vec![site.module.const_zero(ty).into()],
        "FlagTestAndSet" => vec![expected(site.module.int_width(result).map(|_| site.int(1).value))?],
        _ => site.args[2 + row.orders()..].iter().rev().map(|arg| arg.value).collect(),
    };
    let prefix = if ty == Type::I64 { "atom" } else { "atomic" };
    let mut editor = site.edit(&format!("{prefix}_{}", row.legacy)).set_args([object]);
    for value in values {
        let value = site.build.cast(CastOp::Bitcast, value, ty);
        editor = editor.append_arg(site.arg(value));
    }
    site.commit(match row.op {
        _ if result == ty => editor,
        _ if result == Type::VOID => editor.returning(ty, |_, unused| unused),
        "FlagTestAndSet" => editor.returning(ty, move |build, old| build.resize(CastOp::ZExt, old, result)),
        _ => editor.returning(ty, move |build, bits| build.cast(CastOp::Bitcast, bits, result)),
    })
}

fn to_modern(site: &mut Site<'_>, row: &Atomic, ty: Type) -> Outcome {
    let mut model = (2..2 + row.orders()).map(|at| OPENCL_ORDER.convert(site, at)).collect::<Outcome<Vec<Arg>>>()?;
    model.push(OPENCL_SCOPE.convert(site, 1)?);
    let object = site.value(0)?;
    let object = generic(site, object, ty);
    if !row.compares() {
        let one = matches!(row.op, "IIncrement" | "IDecrement").then(|| require(site.is_int(ty))).transpose()?;
        let one = one.map(|()| site.arg(site.build.int(ty, 1)));
        let editor = site.edit(&format!("atomic_{}_explicit", row.modern)).replace_arg(0, object).remove_args(1..3);
        return site.commit(editor.append_args(one).append_args(model));
    }
    let (slot, align, wanted) = (site.stack_slot(ty), site.module.align_of(ty), site.value(5)?);
    site.build.named(slot, "expected");
    site.build.store(wanted, slot, align);
    let args = [object, generic(site, slot, ty), site.args[4].clone()];
    // The weak form could fail and still leave the expected value in the slot, which would read as success.
    let editor = site.edit("atomic_compare_exchange_strong_explicit").set_args(args).append_args(model);
    site.commit(editor.passing_stack(site.module).returning(Type::I1, move |build, _| build.load(ty, slot, align)))
}

fn generic(site: &mut Site<'_>, pointer: Value, pointee: Type) -> Arg {
    let cast = Arg::pointer(&mut site.build, pointer, pointee, GENERIC);
    if let Some(name) = site.build.body.name(pointer).filter(|_| cast.value != pointer) {
        site.build.named(cast.value, [site.module.bytes(name), b".as"].concat());
    }
    cast
}
