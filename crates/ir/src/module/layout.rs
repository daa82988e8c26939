//! Sizes, alignments and offsets of types under the module's data layout.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Module;
use crate::align::Align;
use crate::data_layout::{Aligns, DataLayout};
use crate::handle::{Handle, Type};
use crate::types::{StructBody, TargetType, TypeKind};
use crate::value::Value;

/// How a type lies in memory. Sizes too large for 64 bits saturate.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TypeLayout {
    bits: u64,
    aligns: Aligns,
    scalable: bool,
    offsets: Box<[u64]>,
}

impl TypeLayout {
    /// The bits that hold the value.
    pub fn bits(&self) -> u64 {
        self.bits
    }

    /// The bytes that a store writes.
    pub fn store_size(&self) -> u64 {
        self.bits.div_ceil(8)
    }

    /// The bytes from one element of an array to the next.
    pub fn alloc_size(&self) -> u64 {
        self.aligns.abi.pad(self.store_size())
    }

    /// The alignment that the ABI demands.
    pub fn align(&self) -> Align {
        self.aligns.abi
    }

    /// The alignment that the target prefers.
    pub fn preferred_align(&self) -> Align {
        self.aligns.preferred
    }

    /// Whether the sizes are to be multiplied by `vscale`.
    pub fn is_scalable(&self) -> bool {
        self.scalable
    }

    /// Where each field of a struct starts, in bytes.
    pub fn field_offsets(&self) -> &[u64] {
        &self.offsets
    }
}

/// What one index of a `getelementptr` adds to the address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GepStep {
    /// The offset of a struct's field, in bytes.
    Field(u64),
    /// A signed index times a number of bytes.
    Element {
        /// The index.
        index: Value,
        /// The bytes from one element to the next.
        stride: u64,
    },
}

#[derive(Clone)]
pub(super) struct TypeEntry {
    pub(super) kind: TypeKind,
    /// Left empty for an unsized type, which gets a size when an opaque struct in it gets a body.
    layout: OnceLock<TypeLayout>,
}

impl TypeEntry {
    pub(super) fn new(kind: TypeKind) -> Self {
        Self { kind, layout: OnceLock::new() }
    }
}

impl Module {
    /// The module's data layout.
    #[inline]
    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }

    /// Changes the data layout.
    pub fn set_data_layout(&mut self, layout: DataLayout) {
        self.data_layout = layout;
        for index in 0..self.types.len() {
            self.types.get_mut(index).layout.take();
        }
    }

    /// How `ty` lies in memory, unless it has no size: `void`, a function, an opaque struct, one that holds itself.
    #[inline]
    pub fn layout(&self, ty: Type) -> Option<&TypeLayout> {
        self.known_layout(ty).or_else(|| self.compute_layouts(ty))
    }

    /// The bytes that a store of `ty` writes, if that is a fixed number.
    #[inline]
    pub fn store_size(&self, ty: Type) -> Option<u64> {
        self.layout(ty).filter(|layout| !layout.scalable).map(TypeLayout::store_size)
    }

    /// The bytes from one `ty` to the next in an array, if that is a fixed number.
    #[inline]
    pub fn alloc_size(&self, ty: Type) -> Option<u64> {
        self.layout(ty).filter(|layout| !layout.scalable).map(TypeLayout::alloc_size)
    }

    /// The ABI alignment of `ty`; 1 if it has no size.
    #[inline]
    pub fn align_of(&self, ty: Type) -> Align {
        self.layout(ty).map_or(Align::ONE, TypeLayout::align)
    }

    /// The preferred alignment of `ty`; 1 if it has no size.
    pub fn preferred_align_of(&self, ty: Type) -> Align {
        self.layout(ty).map_or(Align::ONE, TypeLayout::preferred_align)
    }

    /// Where a field, element or lane of `ty` starts, in bytes.
    pub fn member_offset(&self, ty: Type, index: u64) -> Option<u64> {
        match self.struct_body(ty) {
            Some(_) => self.layout(ty)?.offsets.get(usize::try_from(index).ok()?).copied(),
            None => self.alloc_size(self.member_type(ty, index)?)?.checked_mul(index),
        }
    }

    /// What each index of a `getelementptr` through `source` adds to the address, unless a size is not fixed.
    pub fn gep_steps(&self, source: Type, indices: &[Value]) -> Option<impl Iterator<Item = GepStep> + use<>> {
        let mut inside = None;
        let step = |&index: &Value| {
            if let Some(outer) = inside.filter(|&outer| self.struct_body(outer).is_some()) {
                let field = self.as_splat_int(index)?.to_u64()?;
                inside = self.member_type(outer, field);
                return self.member_offset(outer, field).map(GepStep::Field);
            }
            inside = Some(inside.map_or(Some(source), |outer| self.member_type(outer, 0))?);
            Some(GepStep::Element { index, stride: self.alloc_size(inside?)? })
        };
        indices.iter().map(step).collect::<Option<SmallVec<[_; 4]>>>().map(SmallVec::into_iter)
    }

    /// The bytes that a `getelementptr` through `source` adds, if its indices are constants and the sum fits.
    pub fn gep_offset(&self, source: Type, indices: &[Value]) -> Option<i64> {
        self.gep_steps(source, indices)?.try_fold(0i64, |sum, step| {
            sum.checked_add(match step {
                GepStep::Field(offset) => offset.try_into().ok()?,
                GepStep::Element { index, stride } => {
                    self.as_int(index)?.to_i64()?.checked_mul(stride.try_into().ok()?)?
                }
            })
        })
    }

    #[inline]
    fn known_layout(&self, ty: Type) -> Option<&TypeLayout> {
        self.types.get(ty.index()).layout.get()
    }

    /// Members first, with a stack of our own: named structs can nest without limit.
    #[cold]
    fn compute_layouts(&self, root: Type) -> Option<&TypeLayout> {
        let mut open = FxHashSet::default();
        let mut stack = vec![(root, false)];
        while let Some((ty, members_done)) = stack.pop() {
            if members_done {
                let layout = self.layout_from_members(ty)?;
                self.types.get(ty.index()).layout.get_or_init(|| layout);
            } else if self.known_layout(ty).is_none() {
                if !open.insert(ty) {
                    return None;
                }
                stack.push((ty, true));
                match self.ty(ty) {
                    TypeKind::Ptr { .. } | TypeKind::Function(_) => {}
                    TypeKind::Target(target) => stack.push((self.stand_in(target)?, false)),
                    kind => stack.extend(kind.parts().map(|member| (member, false))),
                }
            }
        }
        self.known_layout(root)
    }

    fn layout_from_members(&self, ty: Type) -> Option<TypeLayout> {
        let rules = &self.data_layout;
        let plain = |bits: u64, aligns, scalable| TypeLayout { bits, aligns, scalable, offsets: Box::default() };
        Some(match *self.ty(ty) {
            TypeKind::Int(width) | TypeKind::Byte(width) => plain(width.into(), rules.int(width), false),
            TypeKind::Float(kind) => plain(kind.bits().into(), rules.float(kind.bits()), false),
            TypeKind::Ptr { space, .. } => plain(rules.pointer(space).bits.into(), rules.pointer(space).aligns, false),
            TypeKind::X86Mmx => plain(64, rules.vector(64), false),
            TypeKind::X86Amx => plain(8192, Aligns::natural(512), false),
            TypeKind::Vector { len, element, scalable } => {
                let bits = self.known_layout(element)?.bits.saturating_mul(len.into());
                plain(bits, rules.vector(bits), scalable)
            }
            TypeKind::Array { len, element } => {
                let element = self.known_layout(element)?;
                plain(element.alloc_size().saturating_mul(8).saturating_mul(len), element.aligns, element.scalable)
            }
            TypeKind::Target(ref target) => {
                TypeLayout { offsets: Box::default(), ..*self.known_layout(self.stand_in(target)?)? }
            }
            _ => self.struct_layout(self.struct_body(ty)?)?,
        })
    }

    fn struct_layout(&self, body: &StructBody) -> Option<TypeLayout> {
        let (mut size, mut widest, mut scalable) = (0, Align::ONE, false);
        let mut offsets = Vec::with_capacity(body.fields.len());
        for &field in &body.fields {
            let field = self.known_layout(field)?;
            let align = if body.packed { Align::ONE } else { field.align() };
            offsets.push(align.pad(size));
            size = align.pad(size).saturating_add(field.alloc_size());
            widest = widest.max(align);
            scalable |= field.scalable;
        }
        let least = self.data_layout.aggregate;
        let abi = if body.packed { Align::ONE } else { widest.max(least.abi) };
        let aligns = Aligns { abi, preferred: widest.max(least.preferred) };
        Some(TypeLayout { bits: widest.pad(size).saturating_mul(8), aligns, scalable, offsets: offsets.into() })
    }

    /// The type whose layout a target type has.
    fn stand_in(&self, target: &TargetType) -> Option<Type> {
        let scalable = |element, len| self.intern_type(TypeKind::Vector { len, element, scalable: true });
        match (self.bytes(target.name), &*target.ints) {
            (b"spirv.IntegralConstant" | b"spirv.Literal", _) => None,
            (b"spirv.Type", &[_, size, align]) if align > 0 && size > 0 && align <= 1 << 20 => {
                Some(self.array_type(self.int_type(align * 8), (size / align).into()))
            }
            (b"spirv.Type", _) => Some(Type::I32),
            (b"spirv.Padding" | b"dx.Padding", &[size]) => Some(self.array_type(Type::I8, size.into())),
            (b"aarch64.svcount", _) => Some(scalable(Type::I1, 16)),
            (b"riscv.vector.tuple", _) => Some(scalable(Type::I8, 8)),
            (b"amdgcn.named.barrier", _) => Some(self.vector_type(Type::I32, 4)),
            (name, _) => (name.starts_with(b"spirv.") || name.starts_with(b"dx.")).then_some(Type::PTR),
        }
    }
}
