//! Which of the IR's types SPIR-V has, in registers and in memory, and what carries the others.

use rustc_hash::FxHashMap;
use sinter_ir::{FloatKind, Module, Type, TypeKind};

/// How deep types and constants may nest, which is SPIR-V's own limit for structs.
pub(super) const MAX_DEPTH: u32 = 255;

/// How a value is held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// As it is in the IR.
    Native,
    /// As one or several booleans, which have no arithmetic and no size.
    Truth,
    /// An integer such as `i10`, in the next wider one, with zeros above it.
    Narrow,
    /// An integer of more than 64 bits, in an array of `i64` from the lowest on, with zeros above it.
    Wide,
    /// A vector of an odd length or of odd lanes, in an array.
    Scattered,
}

pub(super) fn form(module: &Module, ty: Type) -> Form {
    match *module.ty(ty) {
        TypeKind::Int(1) => Form::Truth,
        TypeKind::Int(8 | 16 | 32 | 64) => Form::Native,
        TypeKind::Int(..64) => Form::Narrow,
        TypeKind::Int(_) => Form::Wide,
        TypeKind::Vector { len: 2 | 3 | 4 | 8 | 16, element, scalable: false } => match form(module, element) {
            lane @ (Form::Native | Form::Truth) if !module.is_pointer(element) => lane,
            _ => Form::Scattered,
        },
        TypeKind::Vector { .. } => Form::Scattered,
        _ => Form::Native,
    }
}

/// The native integer that holds one of at most 64 bits.
pub(super) fn carrier(module: &Module, width: u32) -> Type {
    module.int_type(width.next_power_of_two().max(8))
}

/// Knows which types SPIR-V lays out as the module does.
#[derive(Default)]
pub(super) struct Layouts {
    /// The alignment that OpenCL gives each such type.
    aligns: FxHashMap<Type, Option<u64>>,
}

impl Layouts {
    /// Whether memory of type `ty` has the same bytes in both languages.
    pub(super) fn is_storable(&mut self, module: &Module, ty: Type) -> bool {
        self.align(module, ty, 0).is_some()
    }

    /// What memory that holds a `ty` is declared as: that type, or else bytes.
    pub(super) fn storage_type(&mut self, module: &Module, ty: Type) -> Type {
        match module.alloc_size(ty) {
            _ if self.is_storable(module, ty) => ty,
            Some(bytes @ 2..) => module.array_type(Type::I8, bytes),
            _ => Type::I8,
        }
    }

    fn align(&mut self, module: &Module, ty: Type, depth: u32) -> Option<u64> {
        if let Some(&known) = self.aligns.get(&ty) {
            return known;
        }
        let layout = if depth < MAX_DEPTH { self.natural_layout(module, ty, depth + 1) } else { None };
        let align = layout.filter(|&(size, _)| module.alloc_size(ty) == Some(size)).map(|(_, align)| align);
        self.aligns.insert(ty, align);
        align
    }

    /// OpenCL's size and alignment.
    fn natural_layout(&mut self, module: &Module, ty: Type, depth: u32) -> Option<(u64, u64)> {
        let size = match *module.ty(ty) {
            _ if form(module, ty) != Form::Native => return None,
            TypeKind::Int(bits) => u64::from(bits / 8),
            TypeKind::Float(kind @ (FloatKind::Half | FloatKind::Float | FloatKind::Double)) => {
                (kind.bits() / 8).into()
            }
            TypeKind::Ptr { .. } | TypeKind::Target(_) => (module.data_layout().pointer_bits(0) / 8).into(),
            TypeKind::Vector { len, element, .. } => {
                self.align(module, element, depth)? * u64::from(len.next_power_of_two())
            }
            TypeKind::Array { len: len @ 1.., element } => {
                return Some((module.alloc_size(element)?.checked_mul(len)?, self.align(module, element, depth)?));
            }
            _ => return self.struct_layout(module, ty, depth),
        };
        Some((size, size))
    }

    fn struct_layout(&mut self, module: &Module, ty: Type, depth: u32) -> Option<(u64, u64)> {
        let (body, offsets) = (module.struct_body(ty)?, module.layout(ty)?.field_offsets());
        let (mut end, mut widest) = (0u64, 1);
        for (&field, &offset) in body.fields.iter().zip(offsets) {
            let align = self.align(module, field, depth).map(|align| if body.packed { 1 } else { align })?;
            if end.checked_next_multiple_of(align)? != offset {
                return None;
            }
            (end, widest) = (offset.checked_add(module.alloc_size(field)?)?, widest.max(align));
        }
        Some((end.checked_next_multiple_of(widest)?, widest))
    }
}
