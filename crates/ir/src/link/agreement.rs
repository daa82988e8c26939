//! Whether two globals of one name are the same kind of thing.

use std::fmt;

use super::error::{LinkError, LinkWarning};
use super::structs::StructMatches;
use crate::attr::AttrKind;
use crate::handle::Global;
use crate::intrinsic::Intrinsic;
use crate::module::Module;
use crate::op::Call;
use crate::types::Signature;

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

/// Whether a call through one of the two would suit the other. If not, there is a warning.
pub(super) fn agree(
    (dest, ours): (&Module, Global),
    (source, theirs): (&Module, Global),
    structs: &mut StructMatches,
    warnings: &mut Vec<LinkWarning>,
) -> Result<bool, LinkError> {
    let agree = match (Interface::of(dest, ours), Interface::of(source, theirs)) {
        (Some(first), Some(second)) => first.suits(second, structs),
        (None, None) => true,
        // Either may be an alias of a function.
        _ => dest[ours].as_variable().is_none() && source[theirs].as_variable().is_none(),
    };
    if agree {
        return Ok(true);
    }
    let (symbol, existing, added) = (dest.speller().global(ours), describe(dest, ours), describe(source, theirs));
    match source.as_func(theirs).and_then(|func| source.intrinsic(func)) {
        // The upgrade gives these one form.
        Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => Ok(true),
        Some(_) => Err(LinkError::Intrinsic { symbol, existing, added }),
        None => {
            warnings.push(LinkWarning::Signatures { symbol, existing, added });
            Ok(false)
        }
    }
}

/// How a function is called, according to its header or to one call.
#[derive(Clone, Copy)]
pub(super) struct Interface<'a> {
    pub(super) module: &'a Module,
    pub(super) call: Call,
}

impl<'a> Interface<'a> {
    pub(super) fn of(module: &'a Module, global: Global) -> Option<Self> {
        let function = module[global].as_function()?;
        Some(Self { module, call: Call::new(module[global].value_type(), function.conv, function.attrs) })
    }

    pub(super) fn signature(self) -> &'a Signature {
        self.module.as_signature(self.call.ty).expect("what is called has a function type")
    }

    /// Whether both pass the same values in the same way. `self` is the destination's, and `theirs` the source's.
    pub(super) fn suits(self, theirs: Self, structs: &mut StructMatches) -> bool {
        let (dest, source, left, right) = (self.module, theirs.module, self.signature(), theirs.signature());
        let passed_alike = |(&left, &right): (&_, &_)| match dest.address_space(left) {
            Some(space) => source.address_space(right) == Some(space),
            None => structs.unify(dest, left, source, right),
        };
        self.call.conv == theirs.call.conv
            && left.params.len() == right.params.len()
            && (0..left.params.len()).all(|position| self.copies(position) == theirs.copies(position))
            && left.params.iter().zip(&right.params).chain([(&left.result, &right.result)]).all(passed_alike)
    }

    fn copies(self, position: usize) -> bool {
        self.module.param_attrs(self.call.attrs, position).has(AttrKind::ByVal)
    }
}

/// `spir_func float (ptr), parameter 0 byval`
impl fmt::Display for Interface<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(conv) = self.call.conv.keyword().filter(|&conv| conv != b"ccc") {
            write!(out, "{} ", conv.escape_ascii())?;
        }
        out.write_str(&self.module.speller().ty(self.call.ty))?;
        let mut copied = (0..self.signature().params.len()).filter(|&position| self.copies(position));
        copied.try_for_each(|position| write!(out, ", parameter {position} byval"))
    }
}

/// `spir_func float (float)` or `global i32`
pub(super) fn describe(module: &Module, global: Global) -> String {
    match Interface::of(module, global) {
        Some(interface) => interface.to_string(),
        None => format!("global {}", module.speller().ty(module[global].value_type())),
    }
}
