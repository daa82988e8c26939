//! The metadata that tells later passes what to do with each parameter of a fused kernel: one operand for each.

use sinter_ir::{Func, Metadata, Module, Type};

use super::operand::Operand;
use super::request::{Memory, Promotion};

pub(super) const PROMOTE: &str = "sycl.kernel.promote";
pub(super) const LOCAL_SIZE: &str = "sycl.kernel.promote.localsize";
pub(super) const ELEMENT_SIZE: &str = "sycl.kernel.promote.elemsize";
pub(super) const CONSTANTS: &str = "sycl.kernel.constants";

pub(super) const PROMOTION_KEYS: [&str; 3] = [PROMOTE, LOCAL_SIZE, ELEMENT_SIZE];

pub(super) fn write_promotions(module: &mut Module, func: Func, promotions: &[Option<Promotion>]) {
    let size = |module: &Module, size: Option<u64>| {
        size.map_or(module.md_string(""), |size| module.md_int(Type::I64, size as i64))
    };
    let columns: [Vec<Metadata>; 3] = [
        promotions.iter().map(|own| module.md_string(own.map_or("none", |own| own.memory.name()))).collect(),
        promotions.iter().map(|own| size(module, own.map(|own| own.len))).collect(),
        promotions.iter().map(|own| size(module, own.map(|own| own.element_size))).collect(),
    ];
    for (key, column) in PROMOTION_KEYS.into_iter().zip(columns) {
        module.attach(func, key, Some(module.tuple(column)));
    }
}

/// What is asked for each parameter, unless one of the three keys is missing. A size that is no number counts as 0.
pub(super) fn read_promotions(module: &Module, func: Func) -> Option<Vec<Option<Promotion>>> {
    let [memories, lens, element_sizes] = PROMOTION_KEYS.map(|key| Operand::attached(module, func, key)?.items());
    let (memories, lens, element_sizes) = (memories?, lens?, element_sizes?);
    let promotion = |position: usize| {
        let size = |sizes: &[Operand<'_>]| sizes.get(position).and_then(|size| size.int()).unwrap_or(0);
        let memory = Memory::from_name(memories.get(position)?.bytes()?)?;
        Some(Promotion { memory, len: size(&lens), element_size: size(&element_sizes) })
    };
    Some((0..module.signature(func).params.len()).map(promotion).collect())
}

/// An empty value stands for none.
pub(super) fn write_constants(module: &mut Module, func: Func, constants: &[Vec<u8>]) {
    let node = module.tuple(constants.iter().map(|bytes| module.md_string(bytes)));
    module.attach(func, CONSTANTS, Some(node));
}

pub(super) fn read_constants(module: &Module, func: Func) -> Option<Vec<Vec<u8>>> {
    let values = Operand::attached(module, func, CONSTANTS)?.items()?;
    let value = |position: usize| values.get(position).and_then(|value| value.bytes()).unwrap_or_default().to_vec();
    Some((0..module.signature(func).params.len()).map(value).collect())
}
