//! The names, linkage and attributes of globals.

use sinter_ir::{AttrKind, CallingConv, ConstKind, Cursor, Func, Global, Linkage, Module, Op, Visibility};

use super::{Lacking, NvvmError};
use crate::target::Target;

/// Attributes of functions that mean nothing in PTX, and that libNVVM's verifier rejects.
const HOST_ATTRS: [AttrKind; 13] = {
    use AttrKind::*;
    [
        AlignStack,
        Builtin,
        JumpTable,
        NoBuiltin,
        NoImplicitFloat,
        NoRedZone,
        NonLazyBind,
        ReturnsTwice,
        SafeStack,
        Ssp,
        SspReq,
        SspStrong,
        UwTable,
    ]
};

pub(super) fn remove_unused_declarations(module: &mut Module) {
    let declared: Vec<Global> = module.functions().filter(|&func| !module.is_defined(func)).map(Global::from).collect();
    let unused = module.unreached_among(&declared);
    Target::Nvptx.remove_globals(module, &unused);
}

pub(super) fn legalize(module: &mut Module) -> Result<(), NvvmError> {
    remove_unused_declarations(module);
    for (rank, global) in module.globals().collect::<Vec<Global>>().into_iter().enumerate() {
        legalize_global(module, global, rank).map_err(|what| Lacking(what.to_owned()).in_global(module, global))?;
    }
    Ok(())
}

fn legalize_global(module: &mut Module, global: Global, rank: usize) -> Result<(), &'static str> {
    match module.global_name(global) {
        b"llvm.global_ctors" | b"llvm.global_dtors" => return Err("constructors or destructors of globals"),
        name if name.starts_with(b"llvm.") => return Ok(()),
        _ => legalize_name(module, global, rank)?,
    }
    let data = &module[global];
    let initializer = data.as_variable().and_then(|variable| variable.initializer);
    let is_set = |value| !matches!(module.const_kind(value), Some(ConstKind::Undef | ConstKind::Poison));
    if data.address_space() == Target::LOCAL_SPACE && initializer.is_some_and(is_set) {
        return Err("an initializer for shared memory");
    }
    match data.symbol.linkage {
        Linkage::Appending => return Err("`appending` linkage"),
        _ if data.symbol.thread_local.is_some() => return Err("`thread_local`"),
        // That is how clang declares `threadIdx` and its kin. PTX has no weak references, so LLVM drops the word too.
        Linkage::ExternWeak if data.as_variable().is_some() => module[global].symbol.linkage = Linkage::External,
        Linkage::ExternWeak => return Err("`extern_weak` linkage"),
        _ => {}
    }
    let bank = module[global].symbol.section.filter(|&section| module.bytes(section).starts_with(b".nv.constant"));
    let symbol = &mut module[global].symbol;
    (symbol.section, symbol.comdat, symbol.visibility) = (bank, None, Visibility::default());
    module.as_func(global).map_or(Ok(()), |func| legalize_function(module, func))
}

fn legalize_function(module: &mut Module, func: Func) -> Result<(), &'static str> {
    let without_host_attrs = |module: &Module, list| {
        let kept = module.retain_attrs(module.attr_sets(list).function(), |attr| !HOST_ATTRS.contains(&attr.kind()));
        module.with_function_attrs(list, kept)
    };
    module[func].symbol.align = None;
    module.function_mut(func).attrs = without_host_attrs(module, module.function(func).attrs);
    module.function_mut(func).personality = None;
    let done = module.edit_body(func, |module, body| {
        let mut cursor = Cursor::new(body);
        while let Some(inst) = cursor.next_inst(body) {
            match &mut body[inst].op {
                Op::Invoke(_) | Op::Resume => return Err("exceptions"),
                Op::Call(call) if call.conv == CallingConv::PTX_KERNEL => return Err("a call of a kernel"),
                Op::Call(call) => call.attrs = without_host_attrs(module, call.attrs),
                _ => {}
            }
        }
        Ok(())
    });
    done.unwrap_or(Ok(()))
}

/// Others find a visible global by its name, so only a local one may get another. Its `rank` tells it from
/// those that would get the same.
fn legalize_name(module: &mut Module, global: Global, rank: usize) -> Result<(), &'static str> {
    let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte);
    let name = module.global_name(global);
    if !matches!(name, b"_" | b"$" | [b'0'..=b'9', ..]) && name.iter().all(is_allowed) {
        return Ok(());
    }
    if !module[global].symbol.linkage.is_local() {
        return Err("other characters in a visible name than letters, `_`, `$` and later digits");
    }
    let mut new: Vec<u8> = b"_".iter().chain(name).map(|byte| if is_allowed(byte) { *byte } else { b'_' }).collect();
    if module.find_global(&new).is_some() {
        new.extend(format!("${rank}").bytes());
    }
    while module.find_global(&new).is_some() {
        new.push(b'$');
    }
    module.rename_global(global, Some(module.name(new)));
    Ok(())
}
