//! The function attributes that steer the lowerings.

use sinter_ir::{Attr, Func, Module};

pub(super) fn has_string_attr(module: &Module, func: Func, key: &str) -> bool {
    module.find_name(key).is_some_and(|key| module.function_attrs(module.function(func).attrs).string(key).is_some())
}

/// Gives `func` the attributes that `keep` accepts, and `added`.
pub(super) fn edit_attrs(module: &mut Module, func: Func, keep: impl Fn(Attr) -> bool, added: Attr) {
    let list = module.function(func).attrs;
    let set = module.attr_set(module.function_attrs(list).iter().filter(|&attr| keep(attr)).chain([added]));
    module.function_mut(func).attrs = module.with_function_attrs(list, set);
}
