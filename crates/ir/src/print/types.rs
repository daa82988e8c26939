//! Types.

use super::printer::Printer;
use super::text::Short;
use crate::handle::{Handle, Type};
use crate::types::{StructBody, TypeKind};

impl Printer<'_> {
    #[inline(always)]
    pub(super) fn ty(&mut self, ty: Type) {
        if !self.types.replay(ty, &mut self.out) {
            self.new_type(ty);
        }
    }

    /// A type and a space.
    #[inline(always)]
    pub(super) fn spaced_type(&mut self, ty: Type) {
        if !self.spaced_types[ty].replay(&mut self.out) {
            self.new_spaced_type(ty);
        }
    }

    #[cold]
    fn new_spaced_type(&mut self, ty: Type) {
        let start = self.out.len();
        self.ty(ty);
        self.put(" ");
        self.spaced_types[ty] = Short::new(&self.out[start..]);
    }

    #[cold]
    fn new_type(&mut self, ty: Type) {
        let start = self.out.len();
        self.spell_type(ty);
        self.types.remember(ty, &self.out[start..]);
    }

    fn spell_type(&mut self, ty: Type) {
        match self.module.ty(ty) {
            TypeKind::Void => self.put("void"),
            TypeKind::Label => self.put("label"),
            TypeKind::Metadata => self.put("metadata"),
            TypeKind::Token => self.put("token"),
            TypeKind::X86Mmx => self.put("x86_mmx"),
            TypeKind::X86Amx => self.put("x86_amx"),
            TypeKind::Int(width) => self.numbered("i", *width, ""),
            TypeKind::Byte(width) => self.numbered("b", *width, ""),
            TypeKind::Float(kind) => self.put(kind.keyword()),
            &TypeKind::Ptr { space, pointee } => {
                match pointee {
                    Some(pointee) => self.ty(pointee),
                    None => self.put("ptr"),
                }
                if space != 0 {
                    self.numbered(" addrspace(", space, ")");
                }
                self.put(if pointee.is_some() { "*" } else { "" });
            }
            &TypeKind::Array { len, element } => {
                self.numbered("[", len, " x ");
                self.ty(element);
                self.put("]");
            }
            &TypeKind::Vector { len, element, scalable } => {
                self.numbered(if scalable { "<vscale x " } else { "<" }, len, " x ");
                self.ty(element);
                self.put(">");
            }
            TypeKind::Struct(body) => self.struct_body(body),
            TypeKind::Named(named) => match named.name() {
                Some(name) => self.identifier("%", name),
                None => self.numbered(
                    "%",
                    self.numbering.unnamed_structs.get_index_of(&ty).unwrap_or(ty.index()) as u64,
                    "",
                ),
            },
            TypeKind::Function(signature) => {
                self.ty(signature.result);
                self.put(" (");
                self.list(&signature.params, |p, &param| p.ty(param));
                self.close_params(signature.variadic, signature.params.len());
            }
            TypeKind::Target(target) => {
                self.quoted("target(", target.name);
                for &param in &target.types {
                    self.put(", ");
                    self.ty(param);
                }
                target.ints.iter().for_each(|&param| self.numbered(", ", param, ""));
                self.put(")");
            }
        }
    }

    pub(super) fn close_params(&mut self, variadic: bool, count: usize) {
        self.put(match (variadic, count) {
            (false, _) => ")",
            (true, 0) => "...)",
            (true, _) => ", ...)",
        });
    }

    fn struct_body(&mut self, body: &StructBody) {
        self.braced(body.packed, &body.fields, Self::ty);
    }

    /// The brackets of a struct type or constant.
    pub(super) fn braced<T: Copy>(&mut self, packed: bool, items: &[T], each: fn(&mut Self, T)) {
        let padding = if items.is_empty() { "" } else { " " };
        self.put(if packed { "<{" } else { "{" });
        self.put(padding);
        self.list(items.iter().copied(), each);
        self.put(padding);
        self.put(if packed { "}>" } else { "}" });
    }

    pub(super) fn type_definition(&mut self, ty: Type) {
        self.ty(ty);
        self.put(" = type ");
        match self.module.struct_body(ty) {
            Some(body) => self.struct_body(body),
            None => self.put("opaque"),
        }
        self.put("\n");
    }
}
