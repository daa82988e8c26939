//! Reading metadata that may be malformed.

use sinter_gpu::NdRange;
use sinter_ir::{Func, Metadata, Module};

use super::ranges::mirror;
use crate::merge::ParamRef;

/// A metadata operand that may be missing, or not what it should be.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    module: &'a Module,
    value: Option<Metadata>,
}

impl<'a> Operand<'a> {
    pub(super) fn new(module: &'a Module, value: impl Into<Metadata>) -> Self {
        Self { module, value: Some(value.into()) }
    }

    pub(super) fn attached(module: &'a Module, func: Func, key: &str) -> Option<Self> {
        Some(Self::new(module, module.find_attached(module[func].attachments, key)?))
    }

    pub(super) fn items(self) -> Option<Vec<Self>> {
        let node = Some(self.module.node(self.value?.as_node()?)).filter(|node| node.kind.is_none())?;
        Some(node.operands.iter().map(|&value| Self { value, ..self }).collect())
    }

    pub(super) fn each<T>(self, read: impl FnMut(Self) -> Option<T>) -> Option<Vec<T>> {
        self.items()?.into_iter().map(read).collect()
    }

    pub(super) fn tuple<const N: usize>(self) -> Option<[Self; N]> {
        self.items()?.try_into().ok()
    }

    pub(super) fn int(self) -> Option<u64> {
        self.module.md_as_u64(self.value?)
    }

    pub(super) fn bytes(self) -> Option<&'a [u8]> {
        self.module.md_as_bytes(self.value?)
    }

    pub(super) fn triple(self) -> Option<[u64; 3]> {
        self.each(Self::int)?.try_into().ok()
    }

    pub(super) fn param(self) -> Option<ParamRef> {
        let [input, param] = self.tuple()?.map(|number| usize::try_from(number.int()?).ok());
        Some(ParamRef { input: input?, param: param? })
    }

    pub(super) fn range(self) -> Option<NdRange> {
        let [dims, global, local, offset] = self.tuple()?;
        let dims = dims.int().filter(|dims| (1..=3).contains(dims))? as usize;
        let [global, local, offset] =
            [global.triple()?, local.triple()?, offset.triple()?].map(|sizes| mirror(sizes, dims));
        let local = Some(&local[..dims]).filter(|local| local.iter().any(|&size| size != 0));
        NdRange::new(&global[..dims], local, Some(&offset[..dims])).ok()
    }
}
