//! What functions say about how they are to be compiled.

use std::borrow::Cow;

use sinter_ir::{Func, Module};

/// The value of a string attribute of `func`.
pub(crate) fn function_attribute<'m>(module: &'m Module, func: Func, key: &str) -> Option<Cow<'m, str>> {
    Some(module.text(module.function_attrs(module.function(func).attrs).string(module.find_name(key)?)?))
}
