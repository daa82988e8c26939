//! Types and their definitions.

use sinter_ir::{Feature, FloatKind, MAX_INT_WIDTH, Module, Signature, StructBody, TargetType, Type, TypeKind};
use smallvec::SmallVec;

use crate::MAX_NESTING;
use crate::cursor::{Cursor, Ident};
use crate::error::Parsed;
use crate::parser::Parser;
use crate::unit::Forward;
use crate::window::{self, Spelling};

impl<'t> Parser<'_, 't> {
    /// Any type but `void`.
    #[inline(always)]
    pub(crate) fn ty(&mut self) -> Parsed<Type> {
        let at = self.at;
        match self.result_type()? {
            Type::VOID => Err(self.back_at(at).fault("only the result of a function can be `void`")),
            ty => Ok(ty),
        }
    }

    #[inline(always)]
    pub(crate) fn result_type(&mut self) -> Parsed<Type> {
        self.familiar_type().map_or_else(|| self.any_type(), Ok)
    }

    /// The text ahead, if it could be the whole of a short type.
    #[inline(always)]
    fn short_type(&self) -> Option<(Spelling, usize)> {
        if self.peek() == b'<' { window::through(self.rest(), b'>') } else { window::short_token(self.rest()) }
    }

    /// Takes a short type that this thread has read before.
    #[inline(never)]
    fn familiar_type(&mut self) -> Option<Type> {
        let (spelling, len) = self.short_type()?;
        let (ty, mut after) = (self.caches.short_types.get(spelling)?, self.cursor);
        after.advance(len);
        (!after.is_at_type_suffix()).then(|| self.at = after.at).map(|()| ty)
    }

    #[inline(never)]
    fn any_type(&mut self) -> Parsed<Type> {
        let (start, short, ty) = (self.cursor, self.short_type(), self.base_type()?);
        if self.is_at_type_suffix() {
            return self.type_suffixes(ty);
        }
        if let Some((spelling, _)) = short.filter(|&(_, len)| self.has_read_just(start, len)) {
            self.caches.short_types.insert(spelling, ty);
        }
        Ok(ty)
    }

    #[inline(always)]
    fn base_type(&mut self) -> Parsed<Type> {
        let word = self.peek_word();
        let ty = match word {
            b"i32" => Type::I32,
            b"i64" => Type::I64,
            b"i1" => Type::I1,
            b"i8" => Type::I8,
            b"i16" => Type::I16,
            b"float" => Type::F32,
            b"double" => Type::F64,
            b"half" => Type::F16,
            b"void" => Type::VOID,
            b"label" => Type::LABEL,
            b"metadata" => Type::METADATA,
            b"ptr" => return self.opaque_pointer(),
            b"" | b"target" => return self.composite_type(),
            _ => self.rare_scalar(word)?,
        };
        self.advance(word.len());
        Ok(ty)
    }

    fn rare_scalar(&mut self, word: &[u8]) -> Parsed<Type> {
        let kind = match word {
            b"token" => TypeKind::Token,
            b"bfloat" => TypeKind::Float(FloatKind::BFloat),
            b"x86_fp80" => TypeKind::Float(FloatKind::X86Fp80),
            b"fp128" => TypeKind::Float(FloatKind::Fp128),
            b"ppc_fp128" => TypeKind::Float(FloatKind::PpcFp128),
            b"x86_mmx" => TypeKind::X86Mmx,
            b"x86_amx" => TypeKind::X86Amx,
            [letter @ (b'i' | b'b'), digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
                let width = self.back_at(self.at + 1).number().ok().filter(|width| (1..=MAX_INT_WIDTH).contains(width));
                let width = width.ok_or_else(|| self.fault(format!("an integer has 1 to {MAX_INT_WIDTH} bits")))?;
                if *letter == b'i' { TypeKind::Int(width) } else { TypeKind::Byte(width) }
            }
            _ => {
                return Err(
                    self.expected_one_of("a type", ["float", "double", "half", "void", "ptr", "label", "metadata"])
                );
            }
        };
        Feature::of_type(&kind).into_iter().for_each(|feature| self.needs(feature));
        Ok(self.module().intern_type(kind))
    }

    #[inline]
    fn opaque_pointer(&mut self) -> Parsed<Type> {
        if self.typed_pointers {
            return Err(self.fault("`ptr` needs opaque pointers"));
        }
        self.advance("ptr".len());
        let space = self.address_space()?;
        if self.peek() == b'*' {
            return Err(self.fault("there is no pointer to `ptr`; write `ptr` alone"));
        }
        Ok(space.map_or(Type::PTR, |space| self.pointer_to(Type::I8, space)))
    }

    pub(crate) fn pointer_to(&mut self, pointee: Type, space: u32) -> Type {
        let key = (space, if self.typed_pointers { pointee } else { Type::I8 });
        self.caches.pointers.get(&key).copied().unwrap_or_else(|| {
            let ty = self.module().pointer_to(pointee, space);
            *self.caches.pointers.entry(key).or_insert(ty)
        })
    }

    /// `addrspace(N)`, if that is next.
    #[inline(always)]
    pub(crate) fn address_space(&mut self) -> Parsed<Option<u32>> {
        if self.eat_word("addrspace") { self.address_space_value().map(Some) } else { Ok(None) }
    }

    pub(crate) fn address_space_value(&mut self) -> Parsed<u32> {
        self.expect(b'(')?;
        let start = self.cursor;
        let space = if self.peek() == b'"' {
            let (name, layout) = (self.string()?, self.module().data_layout());
            match &*name {
                b"A" => layout.alloca_space(),
                b"G" => layout.globals_space(),
                b"P" => layout.program_space(),
                _ => return Err(start.expected("a number, \"A\", \"G\" or \"P\"")),
            }
        } else {
            self.number()?
        };
        if space >= 1 << 24 {
            return Err(start.fault("an address space has at most 24 bits"));
        }
        self.expect(b')').map(|()| space)
    }

    /// The `*`s and parameter lists after a type.
    #[inline(never)]
    fn type_suffixes(&mut self, mut ty: Type) -> Parsed<Type> {
        for _ in self.depth..=MAX_NESTING {
            let start = self.cursor;
            if self.eat(b'(') {
                ty = self.nested(|p| p.function_type(ty))?;
                continue;
            }
            let Some(space) = self.address_space()?.or((self.peek() == b'*').then_some(0)) else { return Ok(ty) };
            self.expect(b'*')?;
            self.findings.evidence.typed_pointers = true;
            if matches!(ty, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN) {
                return Err(start.fault(format!("there is no pointer to `{}`", self.spell(ty))));
            }
            ty = self.pointer_to(ty, space);
        }
        Err(self.too_deep())
    }

    fn function_type(&mut self, result: Type) -> Parsed<Type> {
        let mut params = SmallVec::<[Type; 8]>::new();
        let variadic = self.parameter_list(|p| p.ty().map(|ty| params.push(ty)))?;
        self.signature(result, &params, variadic)
    }

    /// Parameters up to the closing parenthesis. Returns whether they end in `...`.
    pub(crate) fn parameter_list(&mut self, mut param: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<bool> {
        let mut variadic = false;
        self.list(b')', |p| {
            if !p.rest().starts_with(b"...") {
                return param(p);
            }
            variadic = true;
            p.advance(3);
            if p.peek() == b')' { Ok(()) } else { Err(p.expected("`)` after `...`")) }
        })?;
        Ok(variadic)
    }

    pub(crate) fn signature(&self, result: Type, params: &[Type], variadic: bool) -> Parsed<Type> {
        let module = self.module();
        if matches!(module.ty(result), TypeKind::Function(_) | TypeKind::Label | TypeKind::Metadata) {
            return Err(self.fault(format!("a function cannot return `{}`", self.spell(result))));
        }
        if params.iter().any(|&param| module.as_signature(param).is_some()) {
            return Err(self.fault("a parameter cannot have a function type; pass a pointer"));
        }
        Ok(module.intern_type(TypeKind::Function(Signature { result, params: params.into(), variadic })))
    }

    fn composite_type(&mut self) -> Parsed<Type> {
        match self.peek() {
            b'%' => self.named_type(),
            b'<' if !self.is_at_packed_struct() => self.nested(Self::vector_type),
            b'<' | b'{' => self.nested(Self::struct_body).map(|body| self.module().intern_type(TypeKind::Struct(body))),
            b'[' => self.nested(Self::array_type),
            b't' => self.nested(Self::target_type),
            _ => Err(self.expected("a type")),
        }
    }

    #[inline]
    pub(crate) fn is_at_packed_struct(&self) -> bool {
        let mut after = self.cursor;
        after.eat(b'<') && after.peek() == b'{'
    }

    fn named_type(&mut self) -> Parsed<Type> {
        let (at, ident) = (self.at, self.ident()?);
        if let Some(ty) = self.names().types.get(&ident) {
            return Ok(ty);
        }
        let unit = self.unit_for_forward(at)?;
        let ty = new_struct(&unit.module, &ident);
        unit.names.types.insert(ident, ty);
        unit.undefined_types.insert(ty);
        unit.forwards.push((Forward::Type(ty), at));
        Ok(ty)
    }

    fn vector_type(&mut self) -> Parsed<Type> {
        self.advance(1);
        let scalable = self.eat_word("vscale");
        if scalable {
            self.needs(Feature::ScalableVectors);
            self.expect_word("x")?;
        }
        let (start, len) = (self.cursor, self.number()?);
        self.expect_word("x")?;
        let (element_at, element) = (self.at, self.ty()?);
        self.expect(b'>')?;
        if !scalable && let Some(&ty) = self.caches.vectors.get(&(len, element)) {
            return Ok(ty);
        }
        if len == 0 {
            return Err(start.fault("a vector has at least one lane"));
        }
        if !matches!(
            self.module().ty(element),
            TypeKind::Int(_) | TypeKind::Byte(_) | TypeKind::Float(_) | TypeKind::Ptr { .. } | TypeKind::Target(_)
        ) {
            return Err(self.back_at(element_at).fault("the lanes of a vector are integers, floats or pointers"));
        }
        let ty = self.module().intern_type(TypeKind::Vector { len, element, scalable });
        self.caches.vectors.extend((!scalable).then_some(((len, element), ty)));
        Ok(ty)
    }

    /// `lane`, or as many of them as `shape` has.
    pub(crate) fn shaped_like(&mut self, shape: Type, lane: Type) -> Type {
        let TypeKind::Vector { len, scalable: false, .. } = *self.module().ty(shape) else {
            return self.module().shaped_like(shape, lane);
        };
        self.caches.vectors.get(&(len, lane)).copied().unwrap_or_else(|| {
            let ty = self.module().vector_type(lane, len);
            *self.caches.vectors.entry((len, lane)).or_insert(ty)
        })
    }

    fn array_type(&mut self) -> Parsed<Type> {
        self.advance(1);
        let len = self.number()?;
        self.expect_word("x")?;
        let element = self.member_type()?;
        self.expect(b']')?;
        Ok(self.module().array_type(element, len))
    }

    fn member_type(&mut self) -> Parsed<Type> {
        let (start, ty) = (self.cursor, self.ty()?);
        match self.module().ty(ty) {
            TypeKind::Label | TypeKind::Metadata | TypeKind::Token | TypeKind::Function(_) => {
                Err(start.fault(format!("a struct or array cannot hold `{}`", self.spell(ty))))
            }
            _ => Ok(ty),
        }
    }

    fn struct_body(&mut self) -> Parsed<StructBody> {
        let packed = self.eat(b'<');
        self.expect(b'{')?;
        let fields = self.collect(b'}', Self::member_type)?.into_boxed_slice();
        if packed {
            self.expect(b'>')?;
        }
        Ok(StructBody { fields, packed })
    }

    fn target_type(&mut self) -> Parsed<Type> {
        self.needs(Feature::TargetTypes);
        self.expect_word("target")?;
        self.expect(b'(')?;
        let name = self.interned_string()?;
        let (mut types, mut ints) = (Vec::new(), Vec::new());
        while self.eat(b',') {
            if self.peek().is_ascii_digit() || !ints.is_empty() {
                ints.push(self.number()?);
            } else {
                types.push(self.result_type()?);
            }
        }
        self.expect(b')')?;
        Ok(self.module().intern_type(TypeKind::Target(Box::new(TargetType {
            name,
            types: types.into(),
            ints: ints.into(),
        }))))
    }

    /// `%name = type ...`
    pub(crate) fn type_definition(&mut self) -> Parsed<()> {
        let (start, ident) = (self.cursor, self.ident()?);
        self.expect(b'=')?;
        self.expect_word("type")?;
        let unit = self.unit();
        let known = unit.names.types.get(&ident);
        if known.is_some_and(|ty| !unit.undefined_types.remove(ty)) {
            return Err(start.fault_about("is defined twice"));
        }
        let is_opaque = self.eat_word("opaque");
        if !is_opaque && self.peek() != b'{' && !self.is_at_packed_struct() {
            let aliased = self.ty()?;
            if self.names().types.get(&ident).is_some() {
                return Err(start.fault_about("is used before its definition, which only a struct may be"));
            }
            if !is_modest(self.module(), aliased, 0, &mut 4096) {
                return Err(self.back_at(start.at).fault_about("stands for a type that is too deep or too large"));
            }
            self.unit().names.types.insert(ident, aliased);
            return Ok(());
        }
        let ty = known.unwrap_or_else(|| new_struct(self.module(), &ident));
        self.unit().names.types.insert(ident, ty);
        if !is_opaque {
            let body = self.struct_body()?;
            self.module().set_struct_body(ty, body);
        }
        Ok(())
    }
}

impl Cursor<'_> {
    #[inline(always)]
    pub(crate) fn is_at_type_suffix(&self) -> bool {
        match self.peek() {
            b'*' | b'(' => true,
            next => next == b'a' && self.is_at("addrspace"),
        }
    }
}

fn new_struct(module: &Module, ident: &Ident<'_>) -> Type {
    module.named_struct(match ident {
        Ident::Name(name) if !name.is_empty() => Some(module.name(name)),
        _ => None,
    })
}

/// An alias is printed in full wherever it is used, so a chain of them must not outgrow what could be written out.
fn is_modest(module: &Module, ty: Type, depth: usize, budget: &mut usize) -> bool {
    *budget = budget.saturating_sub(1);
    let kind = module.ty(ty);
    let parts_fit = |budget: &mut usize| kind.parts().all(|part| is_modest(module, part, depth + 1, budget));
    depth <= MAX_NESTING && *budget > 0 && (matches!(kind, TypeKind::Named(_)) || parts_fit(budget))
}
