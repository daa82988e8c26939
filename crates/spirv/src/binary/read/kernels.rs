//! Entry points: their execution modes, and the metadata from which OpenCL drivers learn about their arguments.

use rspirv::spirv::{Decoration, ExecutionMode, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use sinter_ir::{Attr, AttrKind, Func, Metadata, Name, Type, TypeKind};

use super::constants;
use super::error::{ReadError, Result, ensure, needed, unsupported};
use super::file::{Entry, File};
use super::globals::{Definition, linkage};
use super::stream::{Id, Instruction, Operands};
use crate::binary::counterparts::{HINT_LANES, LISTED_MODES, MAY_CONTRACT, SIZE_MODES, fast_math_flags};
use crate::names::type_name;
use crate::opaque::Access;

/// The Khronos translator exports a kernel as a function, and gives the same name to an entry point that only calls
/// it. This makes that function the entry point, unless something else calls it too.
pub(super) fn unwrap_entry_points(file: &mut File<'_>, definitions: &mut Vec<Definition<'_, '_>>) {
    let mut callers = FxHashMap::<Id, u32>::default();
    for call in definitions.iter().flat_map(|definition| definition.code).filter(|inst| inst.op == Op::FunctionCall) {
        *callers.entry(call.operands.0.get(2).copied().unwrap_or(0)).or_default() += 1;
    }
    let exported: FxHashMap<_, &Definition<'_, '_>> = definitions
        .iter()
        .filter(|definition| !definition.code.is_empty() && !file.entry_points.contains_key(&definition.id))
        .filter_map(|definition| Some((linkage(file, definition.id).ok()??.0, definition)))
        .collect();
    let mut wrappers = FxHashSet::default();
    for outer in &*definitions {
        let inner = file.entry_points.get(&outer.id).and_then(|entry_point| exported.get(&entry_point.name));
        let Some(inner) = inner.filter(|inner| inner.id != outer.id) else { continue };
        if only_calls(outer, inner) && callers.get(&inner.id) == Some(&1) && !callers.contains_key(&outer.id) {
            let entry_point = file.entry_points.remove(&outer.id).expect("it was just found");
            file.entry_points.insert(inner.id, entry_point);
            wrappers.insert(outer.id);
        } else {
            // The name is the kernel's.
            file.annotations.set_name(inner.id, file.entry_points[&outer.id].name);
            file.annotations.remove(inner.id, Decoration::LinkageAttributes);
        }
    }
    definitions.retain(|definition| !wrappers.contains(&definition.id));
}

fn only_calls(outer: &Definition<'_, '_>, inner: &Definition<'_, '_>) -> bool {
    let mut code = outer.code.iter().filter(|inst| !matches!(inst.op, Op::Line | Op::NoLine));
    let (Some(_label), Some(call), Some(end), None) = (code.next(), code.next(), code.next(), code.next()) else {
        return false;
    };
    let forwarded = [inner.id].into_iter().chain(outer.params.iter().map(|param| param[1]));
    (call.op, end.op) == (Op::FunctionCall, Op::Return) && call.operands.0.iter().skip(2).copied().eq(forwarded)
}

pub(super) fn describe(
    file: &mut File<'_>,
    definitions: &[Definition<'_, '_>],
    funcs: &[Func],
) -> Result<(), ReadError> {
    for (definition, &func) in definitions.iter().zip(funcs) {
        let Some(entry_point) = file.entry_points.remove(&definition.id) else { continue };
        entry_point.inst.read(|_, _| describe_arguments(file, func, &definition.params))?;
        let is_strict = |inst: &Instruction<'_>| {
            let mode = inst.operands.0.get(1).and_then(|&mode| ExecutionMode::from_u32(mode));
            matches!(mode, Some(ExecutionMode::ContractionOff | ExecutionMode::FPFastMathDefault))
        };
        if !file.limits_contraction && !entry_point.modes.iter().any(is_strict) {
            let module = &mut file.module;
            let (list, attr) = (module.function(func).attrs, Attr::String(module.name(MAY_CONTRACT), Name::EMPTY));
            let own = module.add_attrs(module.attr_sets(list).function(), [attr]);
            module.function_mut(func).attrs = module.with_function_attrs(list, own);
        }
        for inst in entry_point.modes {
            inst.read(|op, operands| execution_mode(file, func, op, operands))?;
        }
    }
    let missing = file.entry_points.values().map(|entry_point| entry_point.inst).min_by_key(|inst| inst.at);
    missing.map_or(Ok(()), |inst| inst.read(|_, _| ensure(false, "it is not about a function")))
}

/// The modes whose operands are ids, each with the one that has literals in their place.
const ID_MODES: [(ExecutionMode, ExecutionMode); 4] = [
    (ExecutionMode::LocalSizeId, ExecutionMode::LocalSize),
    (ExecutionMode::LocalSizeHintId, ExecutionMode::LocalSizeHint),
    (ExecutionMode::SubgroupsPerWorkgroupId, ExecutionMode::SubgroupsPerWorkgroup),
    (ExecutionMode::MaximumRegistersIdINTEL, ExecutionMode::MaximumRegistersINTEL),
];

fn execution_mode(file: &mut File<'_>, func: Func, op: Op, mut operands: Operands<'_>) -> Result {
    let [_, mut number] = operands.array()?;
    let (mut mode, mut values) = (ExecutionMode::from_u32(number), operands.0.to_vec());
    // Some versions of LLVM write these with OpExecutionMode, so the mode itself says whether its operands are ids.
    if mode == Some(ExecutionMode::FPFastMathDefault) {
        let [ty, flags] = operands.array()?;
        let flags = fast_math_flags(constants::number(file, flags)? as u32);
        file.default_flags.insert((func, file.ty(ty)?), flags);
        return Ok(());
    } else if let Some(&(_, literal)) = ID_MODES.iter().find(|row| Some(row.0) == mode) {
        let value = |&id: &Id| needed(u32::try_from(constants::number(file, id)?).ok(), "an operand is too large");
        (number, mode, values) = (literal as u32, Some(literal), values.iter().map(value).collect::<Result<_>>()?);
    } else if op != Op::ExecutionMode {
        return unsupported(format!("execution mode {number} with ids for operands"));
    }
    if let Some(&(kind, _, count)) = SIZE_MODES.iter().find(|row| Some(row.1) == mode) {
        ensure(values.len() == count, "it has the wrong number of operands")?;
        file.module.attach(func, kind, Some(file.numbers(&values)));
    } else if mode == Some(ExecutionMode::VecTypeHint) {
        let (module, hint) = (&file.module, operands.word()?);
        let lane = *needed(HINT_LANES.get(hint as usize & 0xFFFF), "it names no type")?;
        let ty = if hint >> 16 > 1 { module.vector_type(lane, hint >> 16) } else { lane };
        file.module.attach(
            func,
            "vec_type_hint",
            Some(module.tuple([module.undef(ty).into(), module.md_int(Type::I32, 1)])),
        );
    } else if mode != Some(ExecutionMode::ContractionOff) {
        let numbers = [number].into_iter().chain(values).map(|number| file.module.md_int(Type::I32, number.into()));
        let entry = file.module.tuple([func.into()].into_iter().chain(numbers));
        file.module.named_metadata_mut(LISTED_MODES).push(entry);
    }
    Ok(())
}

fn describe_arguments(file: &mut File<'_>, func: Func, params: &[[Id; 2]]) -> Result {
    const KINDS: [&str; 5] = ["addr_space", "access_qual", "type", "base_type", "type_qual"];
    let mut columns: [Vec<Metadata>; 5] = Default::default();
    for (position, &[ty, id]) in params.iter().enumerate() {
        let (module, entry) = (&file.module, file.type_entry(ty)?);
        let attrs = module.param_attrs(module.function(func).attrs, position);
        let (is_pipe, by_value) =
            (entry.opaque.as_ref().is_some_and(|opaque| opaque.kind == "Pipe"), attrs.has(AttrKind::ByVal));
        let access = entry.opaque.as_ref().and_then(|opaque| opaque.access());
        let space = if entry.opaque.is_some() { access.map(|_| 1) } else { module.address_space(entry.ir) };
        let name = source_type(file, if by_value { file.pointee(ty)? } else { ty }, attrs.has(AttrKind::ZeroExt));
        let is_volatile = file.annotations.of(id).has(Decoration::Volatile);
        let qualifiers = [(attrs.has(AttrKind::NoAlias), "restrict"), (is_volatile, "volatile"), (is_pipe, "pipe")];
        let qualifiers: Vec<&str> = qualifiers.into_iter().filter_map(|(holds, word)| holds.then_some(word)).collect();
        let texts = [access.map_or("none", Access::keyword), &name, &name, &qualifiers.join(" ")];
        columns[0].push(module.md_int(Type::I32, space.unwrap_or(0).into()));
        columns[1..].iter_mut().zip(texts).for_each(|(column, text)| column.push(module.md_string(text)));
    }
    for (kind, column) in KINDS.into_iter().zip(columns) {
        file.module.attach(func, format!("kernel_arg_{kind}"), Some(file.module.tuple(column)));
    }
    let names: Option<Vec<_>> = params.iter().map(|&[_, id]| file.annotations.name(id).map(Metadata::string)).collect();
    if let Some(names) = names.filter(|names| !names.is_empty()) {
        file.module.attach(func, "kernel_arg_name", Some(file.module.tuple(names)));
    }
    Ok(())
}

/// What OpenCL C would call a parameter's type.
fn source_type(file: &File<'_>, id: Id, is_unsigned: bool) -> String {
    let plain = |id: Id| {
        let Some(Entry::Type(entry)) = file.entries.get(&id) else { return "void".to_owned() };
        let handle = entry.opaque.as_ref().map(|opaque| opaque.source_name());
        handle.or_else(|| type_name(&file.module, entry.ir, is_unsigned)).unwrap_or_else(|| {
            let TypeKind::Named(named) = file.module.ty(entry.ir) else { return "void".to_owned() };
            let name = named.name().map(|name| file.module.text(name)).unwrap_or_default();
            name.replacen("struct.", "struct ", 1).replacen("union.", "union ", 1)
        })
    };
    file.pointee(id).map_or_else(|_| plain(id), |pointee| plain(pointee) + "*")
}
