//! Whether two globals of one name are the same kind of thing.

use super::error::{LinkError, LinkWarning};
use super::structs::StructMatches;
use crate::handle::Global;
use crate::intrinsic::Intrinsic;
use crate::module::Module;

/// The most elements that an appending array may have; `zeroinitializer` can stand for more than memory holds.
const LONGEST_APPENDED: u64 = 1 << 24;

/// Says why the source's array cannot be appended to the destination's, if that has one.
pub(super) fn check_arrays(
    (dest, earlier): (&Module, Option<Global>),
    (source, global): (&Module, Global),
    structs: &mut StructMatches,
) -> Result<(), &'static str> {
    let ty = source[global].value_type();
    let mut len = source.member_count(ty).unwrap_or_default();
    if let Some(ours) = earlier {
        let [first, second] = [(dest, ours), (source, global)].map(|(module, global)| {
            let (data, symbol) = (&module[global], module[global].symbol);
            let place = (symbol.section.map(|name| module.bytes(name)), symbol.align, data.address_space());
            (symbol.linkage, data.as_variable().map(|variable| variable.constant), place)
        });
        let elements = dest.member_type(dest[ours].value_type(), 0).zip(source.member_type(ty, 0));
        if first.0 != second.0 {
            return Err("only one has appending linkage");
        } else if first.1 != second.1 {
            return Err("only one is constant");
        } else if first.2 != second.2 {
            return Err("their sections, alignments or address spaces differ");
        } else if !elements.is_some_and(|(ours, theirs)| structs.unify(dest, ours, source, theirs)) {
            return Err("their elements have different types");
        }
        len = len.saturating_add(dest.member_count(dest[ours].value_type()).unwrap_or_default());
    }
    if len > LONGEST_APPENDED {
        return Err("they have more than 16,777,216 elements");
    }
    Ok(())
}

/// Warns if a call through one of the two would not suit the other.
pub(super) fn check_uses(
    (dest, ours): (&Module, Global),
    (source, theirs): (&Module, Global),
    structs: &mut StructMatches,
    warnings: &mut Vec<LinkWarning>,
) -> Result<(), LinkError> {
    let [first, second] = [(dest, ours), (source, theirs)].map(|(module, global)| {
        module.as_func(global).map(|func| (module.function(func).conv, module.signature(func)))
    });
    let agree = match (first, second) {
        (Some((our_conv, left)), Some((their_conv, right))) => {
            let mut types = left.params.iter().zip(&right.params).chain([(&left.result, &right.result)]);
            let mut passed_alike = |(&left, &right): (&_, &_)| match dest.address_space(left) {
                Some(space) => source.address_space(right) == Some(space),
                None => structs.unify(dest, left, source, right),
            };
            let as_many = left.params.len() == right.params.len();
            our_conv == their_conv && as_many && types.all(&mut passed_alike)
        }
        (None, None) => true,
        // Either may be an alias of a function.
        _ => dest[ours].as_variable().is_none() && source[theirs].as_variable().is_none(),
    };
    if agree {
        return Ok(());
    }
    let (symbol, existing, added) = (dest.speller().global(ours), describe(dest, ours), describe(source, theirs));
    match source.as_func(theirs).and_then(|func| source.intrinsic(func)) {
        // The upgrade gives these one form.
        Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => {}
        Some(_) => return Err(LinkError::Intrinsic { symbol, existing, added }),
        None => warnings.push(LinkWarning::Signatures { symbol, existing, added }),
    }
    Ok(())
}

/// `spir_func float (float)` or `global i32`
fn describe(module: &Module, global: Global) -> String {
    let ty = module.speller().ty(module[global].value_type());
    match module[global].as_function().map(|function| function.conv.keyword()) {
        Some(Some(b"ccc") | None) => ty,
        Some(Some(conv)) => format!("{} {ty}", conv.escape_ascii()),
        None => format!("global {ty}"),
    }
}
