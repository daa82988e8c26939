//! Global variables and the headers of functions.

use rspirv::spirv::{BuiltIn, Decoration, FunctionControl, LinkageType, Op, StorageClass};
use sinter_ir::{
    Attr, AttrKind, AttrList, AttrSet, CallingConv, Func, Function, Global, GlobalData, GlobalKind, Linkage,
    MemoryEffects, ModRef, Name, Symbol, Type, Variable,
};

use super::constants::{self, decorated_align};
use super::error::{Fault, ReadError, Result, ensure, malformed, needed, unsupported};
use super::file::{Constant, Entry, File};
use super::stream::{Id, Instruction};
use crate::binary::counterparts::PARAM_ATTRS;
use crate::binary::entry_points::internal;

/// The instructions of one function.
pub(super) struct Definition<'r, 'a> {
    pub(super) id: Id,
    pub(super) header: Instruction<'a>,
    /// The type and the id of each parameter.
    pub(super) params: Vec<[Id; 2]>,
    /// From the first label on; empty for a declaration.
    pub(super) code: &'r [Instruction<'a>],
}

pub(super) fn split_functions<'r, 'a>(
    mut rest: &'r [Instruction<'a>],
    end: usize,
) -> Result<Vec<Definition<'r, 'a>>, ReadError> {
    let mut definitions = Vec::new();
    while let Some(&header) = rest.split_off_first() {
        let id = header.read(|op, mut operands| match op {
            Op::Function => operands.array().map(|[_, id]| Some(id)),
            Op::Line | Op::NoLine | Op::ExtInst | Op::Nop => Ok(None),
            _ => malformed("it lies between functions"),
        })?;
        let Some(id) = id else { continue };
        let unfinished = || Fault::Malformed(format!("the file ends in the function at word {}", header.at)).at(end);
        let len = rest.iter().position(|inst| inst.op == Op::FunctionEnd).ok_or_else(unfinished)?;
        let first_label = rest[..len].iter().position(|inst| inst.op == Op::Label).unwrap_or(len);
        let mut params = Vec::new();
        for inst in &rest[..first_label] {
            params.extend(inst.read(|op, mut operands| match op {
                Op::FunctionParameter => operands.array().map(Some),
                Op::Line | Op::NoLine | Op::ExtInst | Op::Nop => Ok(None),
                _ => malformed("it lies in no block"),
            })?);
        }
        definitions.push(Definition { id, header, params, code: &rest[first_label..len] });
        rest = &rest[len + 1..];
    }
    Ok(definitions)
}

/// The name under which `id` is linked, and how.
pub(super) fn linkage(file: &File<'_>, id: Id) -> Result<Option<(Name, LinkageType)>> {
    let Some(mut operands) = file.annotations.of(id).all(Decoration::LinkageAttributes).next() else { return Ok(None) };
    let name = file.module.name(operands.string()?);
    let kind = needed(LinkageType::from_u32(operands.word()?), "it has no known type of linkage")?;
    // The Khronos translator exports a global without a name, which nothing can import.
    Ok((name != Name::EMPTY || kind == LinkageType::Import).then_some((name, kind)))
}

/// Adds a global under its public name if it has one, and defines `id` as its address.
fn add(
    file: &mut File<'_>,
    [ty, id]: [Id; 2],
    at: usize,
    public: Option<(Name, LinkageType)>,
    make: impl FnOnce(Option<Name>) -> GlobalData,
) -> Result<Global> {
    let module = &file.module;
    let private = file.annotations.name(id).map(|name| {
        let is_reserved = file.public_names.contains(&name) || module.bytes(name).starts_with(b"llvm.");
        if is_reserved { module.name([b"internal.", module.bytes(name)].concat()) } else { name }
    });
    let mut data = make(public.map_or(private, |public| Some(public.0)));
    let mut symbol = if public.is_some() { Symbol::default() } else { internal() };
    if matches!(public, Some((_, LinkageType::LinkOnceODR))) {
        symbol.linkage = Linkage::LinkOnceOdr;
    }
    symbol.align = data.symbol.align;
    data.symbol = symbol;
    let is_defined = !matches!(public, Some((_, LinkageType::Import)));
    let global = match public.and_then(|(name, _)| module.global_named(name)) {
        Some(twin) if !is_defined && module[twin].value_type() == data.value_type() => twin,
        Some(twin) => return malformed(format!("two globals are called `{}`", module.global_text(twin))),
        None => {
            ensure(public.is_none_or(|(name, _)| name != Name::EMPTY), "its name is empty")?;
            file.module.add_global(data)
        }
    };
    file.globals.entry(global).or_insert((at, is_defined));
    if let Some(decorations) = file.annotations.of(id).to_metadata(&file.module)? {
        file.module.attach(global, "spirv.Decorations", Some(decorations));
    }
    file.define(id, Entry::Const(Constant { value: global.into(), ty, weight: 1 }))?;
    Ok(global)
}

pub(super) fn declare_variable<'a>(file: &mut File<'a>, inst: Instruction<'a>) -> Result {
    let mut operands = inst.operands;
    let [pointer, id, class] = operands.array()?;
    let (pointee, decorated) = (file.pointee(pointer)?, file.annotations.of(id));
    let public = match decorated.number(Decoration::BuiltIn)? {
        Some(number) => {
            let Some(builtin) = BuiltIn::from_u32(number) else { return unsupported(format!("builtin {number}")) };
            Some((file.module.name(format!("__spirv_BuiltIn{builtin:?}")), LinkageType::Import))
        }
        None => linkage(file, id)?,
    };
    let is_import = matches!(public, Some((_, LinkageType::Import)));
    let ty = if is_import { file.ty(pointee)? } else { file.sized(pointee)? };
    ensure(ty != Type::VOID && file.module.as_signature(ty).is_none(), "it cannot hold its type")?;
    let class = StorageClass::from_u32(class);
    let mut variable = Variable::new((!is_import).then(|| match class {
        Some(StorageClass::CrossWorkgroup | StorageClass::UniformConstant) => file.module.const_zero(ty),
        _ => file.module.undef(ty),
    }));
    variable.constant = decorated.has(Decoration::Constant) || class == Some(StorageClass::Input);
    let (space, align) = (file.module.address_space(file.ty(pointer)?).unwrap_or(0), decorated_align(file, id)?);
    let global = add(file, [pointer, id], inst.at, public, |name| {
        let mut data = GlobalData::new(name, ty, space, GlobalKind::Variable(variable));
        data.symbol.align = align;
        data
    })?;
    ensure(file.module[global].address_space() == space, "it is imported twice, in different storage classes")?;
    file.initializers.extend(operands.optional().filter(|_| !is_import).map(|value| (global, value, inst)));
    Ok(())
}

pub(super) fn initialize_variables(file: &mut File<'_>) -> Result<(), ReadError> {
    for (global, id, inst) in std::mem::take(&mut file.initializers) {
        let value = inst.read(|_, _| constants::fold(file, id))?.value;
        if let GlobalKind::Variable(variable) = &mut file.module[global].kind {
            variable.initializer = Some(value);
        }
    }
    Ok(())
}

pub(super) fn declare_functions(
    file: &mut File<'_>,
    definitions: &[Definition<'_, '_>],
) -> Result<Vec<Func>, ReadError> {
    definitions.iter().map(|definition| definition.header.read(|_, _| declare_function(file, definition))).collect()
}

fn declare_function(file: &mut File<'_>, definition: &Definition<'_, '_>) -> Result<Func> {
    let [result, id, control, ty] = { definition.header.operands }.array()?;
    let (entry, module) = (file.type_entry(ty)?, &file.module);
    let signature = needed(module.as_signature(entry.ir), "its type is not a function type")?;
    let fits = signature.result == file.ty(result)? && definition.params.iter().map(|param| &param[0]).eq(&entry.parts);
    ensure(fits, "its result or its parameters do not fit its type")?;

    let kernel = file.entry_points.get(&id).map(|entry_point| (entry_point.name, LinkageType::Export));
    let public = if kernel.is_some() { kernel } else { linkage(file, id)? };
    let is_import = matches!(public, Some((_, LinkageType::Import)));
    ensure(is_import == definition.code.is_empty(), "a function has a body unless it is imported, and then none")?;
    let conv = match public {
        _ if kernel.is_some() => CallingConv::SPIR_KERNEL,
        Some((name, _)) if module.bytes(name).starts_with(b"llvm.") => CallingConv::C,
        _ => CallingConv::SPIR_FUNC,
    };
    let attrs = attributes(file, definition, result, FunctionControl::from_bits_truncate(control))?;
    let (ir, kind) = (entry.ir, GlobalKind::Function(Function::new(conv, attrs)));
    let global = add(file, [ty, id], definition.header.at, public, |name| GlobalData::new(name, ir, 0, kind))?;

    let lists = definition.params.iter().map(|&[_, param]| file.annotations.of(param).to_metadata(&file.module));
    let lists = lists.collect::<Result<Vec<_>>>()?;
    if lists.iter().any(Option::is_some) {
        let lists = file.module.tuple(lists.iter().map(|list| list.unwrap_or_else(|| file.numbers(&[]))));
        file.module.attach(global, "spirv.ParameterDecorations", Some(lists));
    }
    needed(file.module.as_func(global), "a variable has its name")
}

fn attributes(
    file: &File<'_>,
    definition: &Definition<'_, '_>,
    result: Id,
    control: FunctionControl,
) -> Result<AttrList> {
    let module = &file.module;
    let inlining =
        [(FunctionControl::DONT_INLINE, AttrKind::NoInline), (FunctionControl::INLINE, AttrKind::AlwaysInline)];
    let inlining = inlining.into_iter().find(|row| control.contains(row.0)).map(|row| row.1.into());
    // By the specification `Const` reads no memory and `Pure` may, but LLVM and the Khronos translator swap the two.
    let promises = control & (FunctionControl::CONST | FunctionControl::PURE);
    let access = [ModRef::ReadWrite, ModRef::Read, ModRef::None][promises.bits().count_ones() as usize];
    // SPIR-V does not say which functions reach a barrier, so any might.
    let always = [AttrKind::Convergent.into(), AttrKind::NoUnwind.into()];
    let own = always.into_iter().chain(inlining).chain(module.memory_attrs(MemoryEffects::everywhere(access)));
    let params = definition.params.iter().map(|&param| value_attributes(file, param)).collect::<Result<Vec<_>>>()?;
    let result = value_attributes(file, [result, definition.id])?;
    let is_extension = |attr: Attr| matches!(attr.kind(), AttrKind::ZeroExt | AttrKind::SignExt);
    Ok(module.attr_list(module.attr_set(own), module.retain_attrs(result, is_extension), &params))
}

fn value_attributes(file: &File<'_>, [ty, id]: [Id; 2]) -> Result<AttrSet> {
    let (is_int, pointee) = (file.module.int_width(file.ty(ty)?).is_some(), file.pointee(ty).ok());
    let mut attrs = Vec::new();
    for mut operands in file.annotations.of(id).all(Decoration::FuncParamAttr) {
        let number = operands.word()?;
        match (PARAM_ATTRS.iter().find(|row| row.1 as u32 == number).map(|row| row.0), pointee) {
            (Some(kind @ (AttrKind::ZeroExt | AttrKind::SignExt)), _) => {
                attrs.extend(is_int.then_some(Attr::from(kind)))
            }
            (Some(kind @ (AttrKind::ByVal | AttrKind::StructRet)), Some(pointee)) => {
                attrs.push(Attr::Type(kind, file.sized(pointee)?));
            }
            (Some(kind), Some(_)) => attrs.push(kind.into()),
            _ => {}
        }
    }
    if attrs.contains(&AttrKind::ReadNone.into()) {
        attrs.retain(|attr| attr.kind() != AttrKind::ReadOnly);
    }
    let align = decorated_align(file, id)?.filter(|_| pointee.is_some());
    Ok(file.module.attr_set(attrs.into_iter().chain(align.map(|align| Attr::Bytes(AttrKind::Align, align.bytes())))))
}
