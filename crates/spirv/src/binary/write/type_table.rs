//! The types that have been written.

use rspirv::spirv::StorageClass;
use rustc_hash::{FxHashMap, FxHashSet};
use sinter_ir::Type;

use super::sections::Id;
use crate::opaque::Image;

#[derive(Clone, Copy)]
pub(super) struct ImageType {
    pub(super) shape: Image,
    /// The type of its texels' components, or `void`.
    pub(super) sampled: Type,
}

#[derive(Default)]
pub(super) struct Types {
    pub(super) by_ir: FxHashMap<Type, Id>,
    /// Types that SPIR-V allows only once, by their instruction.
    pub(super) by_words: FxHashMap<Vec<u32>, Id>,
    pub(super) pointers: FxHashMap<(StorageClass, Id), Id>,
    pub(super) pointer_parts: FxHashMap<Id, (StorageClass, Id)>,
    pub(super) handles: FxHashSet<Id>,
    pub(super) images: FxHashMap<Id, ImageType>,
    /// The type of the image in each sampled image.
    pub(super) sampled_images: FxHashMap<Id, Id>,
}

impl Types {
    /// Whether it is the type of an image, a sampler or the like.
    pub(super) fn is_handle(&self, ty: Id) -> bool {
        self.handles.contains(&ty)
    }

    /// The storage class and the pointee of a pointer type.
    pub(super) fn as_pointer(&self, ty: Id) -> Option<(StorageClass, Id)> {
        self.pointer_parts.get(&ty).copied()
    }
}
