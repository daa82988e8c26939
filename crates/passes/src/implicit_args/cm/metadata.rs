//! `!genx.kernels` and `!genx.kernel.internal`.

use sinter_ir::{DllStorage, Func, Handle, HandleSet, Metadata, Module, Node, NodeData, Param, Type};

use crate::implicit_args::attrs::has_string_attr;
use crate::implicit_args::error::{ImplicitArgError, Result};
use crate::implicit_args::tuple::{Tuple, with_operand};

const KERNELS: &str = "genx.kernels";
const INTERNAL: &str = "genx.kernel.internal";

/// The operands of an entry of `!genx.kernels`.
const FUNCTION: usize = 0;
const NAME: usize = 1;
const KINDS: usize = 2;
const SHARED_MEMORY_SIZE: usize = 3;

/// What the metadata says of one kernel.
pub(super) struct Kernel {
    pub(super) func: Func,
    /// One for each parameter.
    pub(super) kinds: Vec<u32>,
    /// `None` for a kernel that has gained no parameter.
    pub(super) linearized: Option<Vec<Linearized>>,
    entry: Node,
}

/// A `byval` parameter, with the parameter and byte offset of each of its leaves.
pub(super) struct Linearized {
    pub(super) param: Param,
    pub(super) fields: Vec<(Param, u32)>,
}

/// The kernels, none of which may have been lowered yet.
pub(super) fn read(module: &Module) -> Result<Vec<Kernel>> {
    let described = Tuple::named(module, INTERNAL).filter(|node| !node.is_null(FUNCTION));
    let lowered: HandleSet<Func> = described.map(|node| node.func(FUNCTION)).collect::<Result<_>>()?;
    let mut seen = HandleSet::default();
    let entries = Tuple::named(module, KERNELS).map(|entry| {
        let kernel = read_entry(module, entry)?;
        if !seen.insert(kernel.func) {
            return Err(entry.malformed(format_args!("`@{}` is listed again", module.global_text(kernel.func))));
        }
        if lowered.contains(kernel.func) {
            return Err(ImplicitArgError::AlreadyLowered { kernel: module.global_text(kernel.func).into() });
        }
        Ok(kernel)
    });
    entries.collect()
}

fn read_entry(module: &Module, entry: Tuple<'_>) -> Result<Kernel> {
    if !(7..=9).contains(&entry.len()) {
        return Err(entry.malformed(format_args!("there are {} operands instead of 7 to 9", entry.len())));
    }
    let (func, list) = (entry.func(FUNCTION)?, entry.tuple(KINDS)?);
    entry.string(NAME)?;
    entry.int(SHARED_MEMORY_SIZE)?;
    let name = module.global_text(func);
    let is_entry_point =
        module[func].symbol.dll_storage == Some(DllStorage::Export) || has_string_attr(module, func, "CMGenxMain");
    if !module.is_defined(func) || !is_entry_point {
        return Err(entry.malformed(format_args!("`@{name}` must be a definition with `dllexport` or \"CMGenxMain\"")));
    }
    let (kinds, params) = (list.len(), module.signature(func).params.len());
    if kinds != params {
        return Err(entry.malformed(format_args!("there are {kinds} kinds for the {params} parameters of `@{name}`")));
    }
    let kinds = (0..kinds).map(|position| list.int(position)).collect::<Result<_>>()?;
    Ok(Kernel { func, kinds, linearized: None, entry: entry.node })
}

/// Writes back all that [`read`] gave, and adds an internal node for each.
pub(super) fn write(module: &mut Module, kernels: &[Kernel]) {
    for (position, kernel) in kernels.iter().enumerate() {
        let int = |number: u32| module.md_int(Type::I32, number.into());
        let pair = |param: Param, other: Metadata| module.tuple([int(param.index() as u32), other]);
        let describe = |byval: &Linearized| {
            let fields = module.tuple(byval.fields.iter().map(|&(field, offset)| pair(field, int(offset))));
            pair(byval.param, fields.into())
        };
        let linearized = kernel.linearized.as_ref().map(|all| module.tuple(all.iter().map(describe)).into());
        let operands = [Some(kernel.func.into()), None, None, linearized, None][..].into();
        let internal = module.intern_node(NodeData { kind: None, distinct: false, operands });
        let entry = with_operand(module, kernel.entry, KINDS, module.tuple(kernel.kinds.iter().copied().map(int)));
        module.named_metadata_mut(KERNELS)[position] = entry;
        module.named_metadata_mut(INTERNAL).push(internal);
    }
}
