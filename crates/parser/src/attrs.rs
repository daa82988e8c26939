//! Attributes and attribute groups.

use sinter_ir::{
    Align, Attr, AttrKind, AttrList, AttrPlaces, AttrSet, Captures, DenormalEnv, DenormalKind, DenormalMode, Feature,
    MemoryEffects, MemoryRegion, ModRef, Name, Type,
};
use smallvec::SmallVec;

use crate::error::Parsed;
use crate::parser::Parser;
use crate::unit::GroupedAttrs;

impl Parser<'_, '_> {
    /// The attributes of a parameter, argument or result.
    #[inline(always)]
    pub(crate) fn value_attrs(&mut self, place: AttrPlaces) -> Parsed<AttrSet> {
        if self.peek().is_ascii_lowercase() || self.peek() == b'"' {
            self.some_value_attrs(place)
        } else {
            Ok(AttrSet::EMPTY)
        }
    }

    /// The attributes of a parameter or argument of type `ty`.
    #[inline(always)]
    pub(crate) fn param_attrs(&mut self, ty: Type) -> Parsed<AttrSet> {
        let (at, set) = (self.at, self.value_attrs(AttrPlaces::PARAM)?);
        if self.typed_pointers && set != AttrSet::EMPTY { self.with_pointees(at, set, ty) } else { Ok(set) }
    }

    /// LLVM 7 leaves the type of `byval` and its kin to the pointer.
    fn with_pointees(&self, at: usize, set: AttrSet, pointer: Type) -> Parsed<AttrSet> {
        let module = self.module();
        let mut untyped = module.attrs(set).iter().filter(|attr| matches!(attr, Attr::Type(_, Type::VOID))).peekable();
        if untyped.peek().is_none() {
            return Ok(set);
        }
        let pointee =
            module.pointee(pointer).ok_or_else(|| self.back_at(at).fault("this attribute needs a pointer"))?;
        Ok(module.add_attrs(set, untyped.map(|attr| Attr::Type(attr.kind(), pointee))))
    }

    fn some_value_attrs(&mut self, place: AttrPlaces) -> Parsed<AttrSet> {
        let (start, mut attrs) = (self.at, SmallVec::<[Attr; 8]>::new());
        while let Some(attr) = self.attr(place)? {
            attrs.push(attr);
        }
        if attrs.is_empty() {
            return Ok(AttrSet::EMPTY);
        }
        let spelling = self.since(start);
        Ok(self.caches.attr_sets.get(spelling).copied().unwrap_or_else(|| {
            let set = self.module().attr_set(attrs);
            *self.caches.attr_sets.entry(spelling.into()).or_insert(set)
        }))
    }

    /// The attributes of a function, call or variable as a whole, among which `align` may stand.
    pub(crate) fn grouped_attrs(&mut self) -> Parsed<GroupedAttrs> {
        let mut found = GroupedAttrs::default();
        loop {
            if self.peek() == b'#' && self.peek_at(1).is_ascii_digit() {
                self.at += 1;
                found.groups.push(self.number()?);
            } else if let Some(attr) = self.attr(AttrPlaces::FUNCTION)? {
                found.attrs.push(attr);
            } else {
                return Ok(found);
            }
        }
    }

    /// The attributes with their groups filled in. As in LLVM, a group that is never defined is empty.
    pub(crate) fn resolve_groups(&mut self, found: &GroupedAttrs) -> AttrSet {
        let resolve = |p: &Self| {
            let groups = found.groups.iter().filter_map(|group| p.names().attr_groups.get(group)).flatten();
            p.module().attr_set(found.attrs.iter().chain(groups).copied())
        };
        match (&found.attrs[..], &found.groups[..]) {
            ([], []) => AttrSet::EMPTY,
            ([], &[group]) => self.caches.attr_groups.get(&group).copied().unwrap_or_else(|| {
                let set = resolve(self);
                *self.caches.attr_groups.entry(group).or_insert(set)
            }),
            _ => resolve(self),
        }
    }

    /// Interns the sets of the function, the result and the parameters, in that order.
    pub(crate) fn attr_list(&mut self, sets: SmallVec<[AttrSet; 6]>) -> AttrList {
        self.caches.attr_lists.get(&sets).copied().unwrap_or_else(|| {
            let list = self.module().attr_list(sets[0], sets[1], &sets[2..]);
            *self.caches.attr_lists.entry(sets).or_insert(list)
        })
    }

    /// `attributes #N = { ... }`
    pub(crate) fn attr_group_definition(&mut self) -> Parsed<()> {
        self.expect_word("attributes")?;
        self.expect(b'#')?;
        let number = self.number()?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        while !self.eat(b'}') {
            let unknown = |p: &Self| p.expected_one_of("an attribute", AttrKind::ALL.iter().map(|kind| kind.keyword()));
            let attr = self.attr(AttrPlaces::FUNCTION)?.ok_or_else(|| unknown(self))?;
            self.unit().names.attr_groups.entry(number).or_default().push(attr);
        }
        Ok(())
    }

    #[inline]
    fn attr(&mut self, place: AttrPlaces) -> Parsed<Option<Attr>> {
        if self.peek() == b'"' {
            return self.string_attr();
        }
        let (start, word) = (self.cursor, self.peek_word());
        // A word before a colon is the label of the next block.
        let Some(kind) = AttrKind::from_keyword(word).filter(|_| self.peek_at(word.len()) != b':') else {
            return Ok(None);
        };
        if !kind.places().intersects(place) && (kind, place) != (AttrKind::Align, AttrPlaces::FUNCTION) {
            let place = match place {
                AttrPlaces::FUNCTION => "a function",
                AttrPlaces::RESULT => "a result",
                _ => "a parameter",
            };
            return Err(start.fault_about(format_args!("is not an attribute of {place}")));
        }
        self.advance(word.len());
        self.needs_version(kind.since());
        if kind.is_flag() && (kind != AttrKind::DeadOnReturn || self.peek() != b'(') {
            Ok(Some(Attr::Flag(kind)))
        } else {
            self.valued_attr(kind).map(Some)
        }
    }

    fn string_attr(&mut self) -> Parsed<Option<Attr>> {
        let (start, key) = (self.cursor, self.interned_string()?);
        if self.peek() == b':' {
            self.cursor = start;
            return Ok(None);
        }
        let value = if self.eat(b'=') { self.interned_string()? } else { Name::EMPTY };
        Ok(Some(Attr::String(key, value)))
    }

    pub(crate) fn alignment(&mut self) -> Parsed<Align> {
        let start = self.cursor;
        let bytes = if self.peek() == b'(' { self.bracketed_number()? } else { self.number()? };
        Align::new(bytes).ok_or_else(|| start.fault("an alignment is a power of two, at most 4294967296"))
    }

    fn valued_attr(&mut self, kind: AttrKind) -> Parsed<Attr> {
        if matches!(kind, AttrKind::Align | AttrKind::AlignStack) {
            self.eat(b'=');
            return Ok(Attr::Bytes(kind, self.alignment()?.bytes()));
        }
        if kind == AttrKind::UwTable && self.peek() != b'(' {
            return Ok(Attr::UwTable { sync: false });
        }
        let once_had_no_type = matches!(kind, AttrKind::ByVal | AttrKind::StructRet | AttrKind::InAlloca);
        if once_had_no_type && self.typed_pointers && self.peek() != b'(' {
            self.findings.evidence.is_for_nvvm = true;
            return Ok(Attr::Type(kind, Type::VOID));
        }
        self.expect(b'(')?;
        let attr = match kind {
            AttrKind::Dereferenceable | AttrKind::DereferenceableOrNull | AttrKind::DeadOnReturn => {
                if kind == AttrKind::DeadOnReturn {
                    self.needs(Feature::SizedDeadOnReturn);
                }
                let (start, bytes) = (self.cursor, self.number()?);
                if bytes == 0 { return Err(start.expected("a size above 0")) } else { Attr::Bytes(kind, bytes) }
            }
            AttrKind::UwTable => {
                self.needs(Feature::UwTableKinds);
                let is_sync = |word: &[u8]| matches!(word, b"sync" | b"async").then(|| word == b"sync");
                Attr::UwTable { sync: self.expect_keyword("`sync` or `async`", is_sync)? }
            }
            AttrKind::AllocSize | AttrKind::VScaleRange => {
                let first = self.number()?;
                let second = if self.eat(b',') { Some(self.number()?) } else { None };
                if kind == AttrKind::AllocSize {
                    Attr::AllocSize(first, second)
                } else {
                    Attr::VScaleRange(first, second.unwrap_or(first))
                }
            }
            AttrKind::AllocKind => self.alloc_kind()?,
            AttrKind::NoFpClass => self.float_classes()?,
            AttrKind::Memory => self.memory_effects()?,
            AttrKind::DenormalFpEnv => self.denormal_env()?,
            AttrKind::Captures => self.captures()?,
            AttrKind::Range => self.range()?,
            AttrKind::Initializes => return self.initializes(),
            _ => {
                self.needs(Feature::TypedAttributes);
                Attr::Type(kind, self.ty()?)
            }
        };
        self.expect(b')').map(|()| attr)
    }

    fn alloc_kind(&mut self) -> Parsed<Attr> {
        let (start, words) = (self.cursor, self.string()?);
        let bit = |word| Attr::ALLOC_KINDS.iter().position(|kind| kind.as_bytes() == word);
        let bits = words.split(|&byte| byte == b',').try_fold(0, |bits, word| Some(bits | 1 << bit(word)?));
        bits.map(Attr::AllocKind).ok_or_else(|| start.expected("a list of allocation kinds"))
    }

    fn float_classes(&mut self) -> Parsed<Attr> {
        let start = self.cursor;
        let mut bits = if self.peek().is_ascii_digit() { self.number()? } else { 0 };
        let class = |word: &[u8]| Attr::FLOAT_CLASSES.iter().find(|class| class.0.as_bytes() == word);
        while let Some((_, more)) = self.keyword(class) {
            bits |= more;
        }
        if (1..=0x3FF).contains(&bits) { Ok(Attr::NoFpClass(bits)) } else { Err(start.expected("a class of floats")) }
    }

    fn memory_effects(&mut self) -> Parsed<Attr> {
        let mut effects = self.keyword(ModRef::from_keyword).map(MemoryEffects::everywhere);
        while effects.is_none() || self.eat(b',') {
            let named = |word: &[u8]| MemoryRegion::from_keyword(word).filter(|&region| region != MemoryRegion::Other);
            let regions = if self.eat_word("target_mem") {
                self.needs(Feature::AllTargetMemory);
                [MemoryRegion::Target0, MemoryRegion::Target1]
            } else {
                [self.expect_keyword("a region of memory", named)?; 2]
            };
            match regions[0] {
                MemoryRegion::Arguments | MemoryRegion::Inaccessible => {}
                MemoryRegion::Errno => self.needs(Feature::ErrnoMemory),
                _ => self.needs(Feature::TargetMemory),
            }
            self.expect(b':')?;
            let access = self.expect_keyword("`none`, `read`, `write` or `readwrite`", ModRef::from_keyword)?;
            effects = Some(effects.unwrap_or(MemoryEffects::NONE).with(regions[0], access).with(regions[1], access));
        }
        Ok(Attr::Memory(effects.unwrap_or(MemoryEffects::NONE)))
    }

    fn denormal_env(&mut self) -> Parsed<Attr> {
        let (default, has_float) =
            if self.is_at("float") { (DenormalMode::default(), true) } else { (self.denormal_mode()?, self.eat(b',')) };
        let mut float = default;
        if has_float {
            self.expect_word("float")?;
            self.expect(b':')?;
            float = self.denormal_mode()?;
        }
        Ok(Attr::DenormalFpEnv(DenormalEnv { default, float }))
    }

    fn denormal_mode(&mut self) -> Parsed<DenormalMode> {
        const KINDS: &str = "`ieee`, `preservesign`, `positivezero` or `dynamic`";
        let output = self.expect_keyword(KINDS, DenormalKind::from_keyword)?;
        let input = if self.eat(b'|') { self.expect_keyword(KINDS, DenormalKind::from_keyword)? } else { output };
        Ok(DenormalMode { output, input })
    }

    fn captures(&mut self) -> Parsed<Attr> {
        let (mut other, mut result) = (Captures::empty(), None);
        loop {
            if result.is_none() && self.eat_word("ret") {
                self.expect(b':')?;
                result = Some(Captures::empty());
            }
            *result.as_mut().unwrap_or(&mut other) |=
                self.expect_keyword("a part of a pointer", |word| match word {
                    b"none" => Some(Captures::empty()),
                    b"address_is_null" => Some(Captures::ADDRESS_IS_NULL),
                    b"address" => Some(Captures::ADDRESS),
                    b"read_provenance" => Some(Captures::READ_PROVENANCE),
                    b"provenance" => Some(Captures::PROVENANCE),
                    _ => None,
                })?;
            if !self.eat(b',') {
                return Ok(Attr::Captures { other, result: result.unwrap_or(other) });
            }
        }
    }

    fn range(&mut self) -> Parsed<Attr> {
        let (start, ty) = (self.cursor, self.ty()?);
        let low = self.constant(ty)?;
        self.expect(b',')?;
        let high = self.constant(ty)?;
        let module = self.module();
        if module.as_int(low).is_none() || module.as_int(high).is_none() || (low == high && !module.is_zero(low)) {
            return Err(start.fault("a range has two different integers as its bounds"));
        }
        Ok(Attr::Range(low, high))
    }

    fn initializes(&mut self) -> Parsed<Attr> {
        let (start, ranges) = (self.cursor, self.collect(b')', Self::offset_pair)?);
        let bounds: Vec<i64> = ranges.into_iter().flat_map(<[i64; 2]>::from).collect();
        if bounds.is_empty() || !bounds.is_sorted_by(|left, right| left < right) {
            return Err(start.fault("these ranges must be in order, apart, and not empty"));
        }
        let module = self.module();
        let bounds: Vec<_> = bounds.into_iter().map(|bound| module.const_int(Type::I64, bound)).collect();
        Ok(Attr::Initializes(module.const_aggregate(module.array_type(Type::I64, bounds.len() as u64), &bounds)))
    }
}
