//! Mapping names, types, attributes and constants.

use smallvec::SmallVec;

use super::Remapper;
use crate::attr::Attr;
use crate::body::Body;
use crate::constant::{ConstData, ConstKind};
use crate::handle::{AttrList, AttrSet, Name, Type};
use crate::module::Module;
use crate::op::{CastOp, Op};
use crate::types::{StructBody, TypeKind};
use crate::value::{Const, Value};

impl Remapper<'_> {
    /// Maps a name.
    pub fn name(&self, name: Name) -> Name {
        if self.crosses_modules() { self.to.name(self.from.bytes(name)) } else { name }
    }

    pub(super) fn rename(&self, name: &mut Option<Name>) {
        *name = name.map(|name| self.name(name));
    }

    /// Maps a type. A named struct is copied, and gets a number if its name is taken. Pointers take the style of the
    /// module that is mapped into; if only that is typed, they point to `i8`.
    pub fn ty(&mut self, ty: Type) -> Type {
        if !self.crosses_modules() {
            return ty;
        }
        let (mut pending, mut hollow) = (SmallVec::<[Type; 8]>::from_slice(&[ty]), Vec::new());
        while let Some(next) = pending.pop() {
            if self.map.types.contains_key(&next) {
                continue;
            }
            let kind = self.from.ty(next);
            if let &TypeKind::Ptr { space, pointee } = kind
                && (pointee.is_none() || !self.to.dialect.typed_pointers)
            {
                self.map.types.insert(next, self.to.pointer_to(Type::I8, space));
                continue;
            }
            let mut missing = kind.parts().filter(|part| !self.map.types.contains_key(part)).peekable();
            if let TypeKind::Named(named) = kind {
                // Its fields may point back to it, so they come afterwards.
                let copy = self.to.named_struct(named.name().map(|name| self.free_struct_name(name)));
                hollow.extend(named.body().map(|body| (copy, body)));
                pending.extend(missing);
                self.map.types.insert(next, copy);
            } else if missing.peek().is_some() {
                pending.push(next);
                pending.extend(missing);
            } else {
                let copy = self.to.intern_type(self.with_mapped_parts(kind));
                self.map.types.insert(next, copy);
            }
        }
        for (copy, body) in hollow {
            let fields = body.fields.iter().map(|field| self.map.types[field]).collect();
            self.to.set_struct_body(copy, StructBody { fields, packed: body.packed });
        }
        self.map.types[&ty]
    }

    fn free_struct_name(&self, wanted: Name) -> Name {
        let wanted = self.from.bytes(wanted);
        let numbered = (0..).map(|number| [wanted, format!(".{number}").as_bytes()].concat());
        let mut names = std::iter::once(wanted.to_vec()).chain(numbered).map(|name| self.to.name(name));
        names.find(|&name| self.to.find_named_struct(name).is_none()).expect("the numbers have no end")
    }

    fn with_mapped_parts(&self, kind: &TypeKind) -> TypeKind {
        let mut kind = kind.clone();
        let map = |part: &mut Type| *part = self.map.types[part];
        match &mut kind {
            TypeKind::Ptr { pointee, .. } => pointee.iter_mut().for_each(map),
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => map(element),
            TypeKind::Struct(body) => body.fields.iter_mut().for_each(map),
            TypeKind::Function(signature) => signature.params.iter_mut().chain([&mut signature.result]).for_each(map),
            TypeKind::Target(target) => {
                target.name = self.name(target.name);
                target.types.iter_mut().for_each(map);
            }
            _ => {}
        }
        kind
    }

    /// Maps a set of attributes.
    pub fn attr_set(&mut self, set: AttrSet) -> AttrSet {
        if !self.crosses_modules() {
            return set;
        }
        self.to.attr_set(self.from.attrs(set).iter().map(|attr| match attr {
            Attr::Type(kind, ty) => Attr::Type(kind, self.ty(ty)),
            Attr::Range(low, high) => Attr::Range(self.constant(low), self.constant(high)),
            Attr::Initializes(ranges) => Attr::Initializes(self.constant(ranges)),
            Attr::String(key, value) => Attr::String(self.name(key), self.name(value)),
            plain => plain,
        }))
    }

    /// Maps the attributes of a function or call.
    pub fn attr_list(&mut self, list: AttrList) -> AttrList {
        if !self.crosses_modules() {
            return list;
        }
        if let Some(&known) = self.map.attrs.get(&list) {
            return known;
        }
        let sets = self.from.attr_sets(list);
        let params: SmallVec<[AttrSet; 8]> = sets.params().iter().map(|&set| self.attr_set(set)).collect();
        let copy = self.to.attr_list(self.attr_set(sets.function()), self.attr_set(sets.result()), &params);
        self.map.attrs.insert(list, copy);
        copy
    }

    /// Maps a constant.
    ///
    /// # Panics
    /// Between modules, if it mentions a global that is not mapped.
    pub fn constant(&mut self, constant: Const) -> Const {
        self.try_constant(constant).expect("the globals that copied code uses are mapped")
    }

    pub(super) fn try_constant(&mut self, constant: Const) -> Option<Const> {
        if !self.crosses_modules() && self.map.constants.is_empty() {
            return Some(constant);
        }
        let mut pending = SmallVec::<[Const; 8]>::from_slice(&[constant]);
        while let Some(&next) = pending.last() {
            let waiting = pending.len();
            if !self.map.constants.contains_key(&next) {
                let parts = self.from.constant(next).kind.mentions();
                pending.extend(parts.filter(|part| !self.map.constants.contains_key(part)));
                if pending.len() > waiting {
                    continue;
                }
                let copy = self.rebuild(next);
                self.map.constants.insert(next, copy);
            }
            pending.pop();
        }
        self.map.constants[&constant]
    }

    /// Maps a constant whose parts have been mapped.
    fn rebuild(&mut self, constant: Const) -> Option<Const> {
        let ConstData { ty, kind } = self.from.constant(constant);
        if !self.crosses_modules() && kind.mentions().all(|part| self.map.constants[&part] == Some(part)) {
            return Some(constant);
        }
        let (ty, mut kind) = (self.ty(*ty), kind.clone());
        for part in kind.operands_mut() {
            *part = self.map.constants[part]?;
        }
        match &mut kind {
            ConstKind::Global(_) => return None,
            // A global of another type is cast back for its users, and casts must not pile up.
            ConstKind::Expr(expr) if expr.op == Op::Cast(CastOp::Bitcast) && self.to.is_pointer(ty) => {
                return Some(self.to.const_pointer_cast(self.to.without_bitcast(expr.operands[0]), ty));
            }
            ConstKind::Expr(expr) => expr.op = self.op(expr.op),
            ConstKind::BlockAddress(func, key) => {
                let owner = self.to.strip_const_casts(self.map.constants[&Const::from(*func)]?);
                *func = owner.as_global().and_then(|owner| self.to.as_func(owner)).unwrap_or(*func);
                *key = self.name(*key);
            }
            ConstKind::Asm(asm) => (asm.text, asm.constraints) = (self.name(asm.text), self.name(asm.constraints)),
            _ => {}
        }
        let gains_pointees = self.to.dialect.typed_pointers && !self.from.dialect.typed_pointers;
        Some(if gains_pointees { with_pointees(self.to, ty, kind) } else { self.to.intern_const(ty, kind) })
    }
}

/// Interns a constant that was made of opaque pointers, with the casts that typed ones need around it and inside.
fn with_pointees(module: &Module, ty: Type, mut kind: ConstKind) -> Const {
    let own_type = match &mut kind {
        ConstKind::DsoLocalEquivalent(target) | ConstKind::NoCfi(target) => {
            *target = module.without_bitcast(*target);
            Some(module.const_type(*target))
        }
        ConstKind::Expr(expr) => match expr.op {
            Op::Gep(source) => {
                let base = module.const_type(expr.operands[0]);
                let pointer = module.pointer_to(source, module.address_space(module.scalar_type(base)).unwrap_or(0));
                expr.operands[0] = module
                    .const_pointer_cast(module.without_bitcast(expr.operands[0]), module.shaped_like(base, pointer));
                let operands: SmallVec<[Value; 4]> = expr.operands.iter().map(|&operand| operand.into()).collect();
                module.gep_type(source, &operands, |operand| module.type_of(&Body::default(), operand))
            }
            _ => None,
        },
        _ => None,
    };
    let constant = module.intern_const(own_type.unwrap_or(ty), kind);
    if own_type.is_some() { module.const_pointer_cast(constant, ty) } else { constant }
}
