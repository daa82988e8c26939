//! Variables, aliases, comdats and the headers of functions.

use sinter_ir::{
    AttrPlaces, AttrSet, CallingConv, ComdatKind, DllStorage, Feature, Func, Function, Global, GlobalData, GlobalKind,
    Handle, Linkage, Name, Sanitizer, Symbol, TlsModel, Type, TypeKind, UnnamedAddr, Variable, Visibility,
};
use smallvec::{SmallVec, smallvec};

use crate::cursor::{Cursor, Ident};
use crate::error::Parsed;
use crate::parser::Parser;
use crate::skim::skip_brackets;
use crate::unit::{Forward, SkippedBody};

/// The name of a global that is being defined.
struct Subject<'t> {
    start: Cursor<'t>,
    ident: Ident<'t>,
    name: Option<Name>,
}

impl<'t> Parser<'_, 't> {
    fn subject(&mut self) -> Parsed<Subject<'t>> {
        let start = self.cursor;
        let written =
            if self.peek() == b'@' { self.ident()? } else { return Err(self.expected("a name such as `@f`")) };
        let unit = self.unit();
        let ident =
            unit.names.globals.claim(Some(written)).ok_or_else(|| start.fault_about("is numbered out of order"))?;
        let name = if let Ident::Name(name) = &ident { Some(unit.module.name(name)) } else { None };
        Ok(Subject { start, ident, name })
    }

    fn define(&mut self, subject: Subject<'t>, data: GlobalData) -> Parsed<Global> {
        let unit = self.unit();
        let Some(global) = unit.names.globals.get(&subject.ident) else {
            let global = unit.module.add_global(data);
            unit.names.globals.insert(subject.ident, global);
            unit.global_places[global] = subject.start.at;
            return Ok(global);
        };
        if !unit.undefined_globals.remove(global) {
            return Err(subject.start.fault_about("is defined twice"));
        }
        unit.module.redefine_global(global, data);
        unit.global_places[global] = subject.start.at;
        Ok(global)
    }

    /// The words from the linkage to the DLL storage class, and the linkage if one is written.
    fn symbol(&mut self) -> (Symbol, Option<Linkage>) {
        let (mut symbol, linkage) = (Symbol::default(), self.keyword(Linkage::from_keyword));
        symbol.linkage = linkage.unwrap_or_default();
        symbol.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        symbol.visibility = self.keyword(Visibility::from_keyword).unwrap_or_default();
        symbol.dll_storage = self.keyword(DllStorage::from_keyword);
        (symbol, linkage)
    }

    /// `section`, `partition`, `comdat` or `align`, if one is next.
    fn symbol_property(&mut self, symbol: &mut Symbol, name: Option<Name>) -> Parsed<bool> {
        let start = self.cursor;
        if self.eat_word("section") {
            symbol.section = Some(self.interned_string()?).filter(|&name| name != Name::EMPTY);
        } else if self.eat_word("partition") {
            symbol.partition = Some(self.interned_string()?).filter(|&name| name != Name::EMPTY);
        } else if self.eat_word("align") {
            symbol.align = Some(self.alignment()?);
        } else if self.eat_word("comdat") {
            let (at, comdat) = if self.eat(b'(') {
                let named = (self.at, self.comdat_name()?);
                self.expect(b')').map(|()| named)?
            } else {
                (start.at, name.ok_or_else(|| start.fault("a global without a name must name its comdat"))?)
            };
            symbol.comdat = Some(comdat);
            self.unit().forwards.push((Forward::Comdat(comdat), at));
        }
        Ok(self.at != start.at)
    }

    fn comdat_name(&mut self) -> Parsed<Name> {
        if self.peek() != b'$' {
            return Err(self.expected("a comdat such as `$f`"));
        }
        self.at += 1;
        self.name().map(|name| self.module().name(name))
    }

    /// `$name = comdat any`
    pub(crate) fn comdat_definition(&mut self) -> Parsed<()> {
        let (start, name) = (self.cursor, self.comdat_name()?);
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        let kind = if self.typed_pointers && self.eat_word("noduplicates") {
            self.findings.evidence.is_for_nvvm = true;
            ComdatKind::NoDeduplicate
        } else {
            self.expect_keyword("a kind of comdat", ComdatKind::from_keyword)?
        };
        if self.module().comdat(name).is_some() {
            return Err(start.fault_about("is defined twice"));
        }
        self.unit().module.set_comdat(name, kind);
        Ok(())
    }

    /// `@name = ...`: a variable, alias or ifunc.
    pub(crate) fn global_definition(&mut self) -> Parsed<()> {
        let subject = self.subject()?;
        self.expect(b'=')?;
        let (mut symbol, linkage) = self.symbol();
        if self.eat_word("thread_local") {
            symbol.thread_local = Some(TlsModel::GeneralDynamic);
            if self.eat(b'(') {
                symbol.thread_local = Some(self.expect_keyword("a thread-local model", TlsModel::from_keyword)?);
                self.expect(b')')?;
            }
        }
        symbol.unnamed_addr = self.keyword(UnnamedAddr::from_keyword);
        let mut data = if self.is_at("alias") || self.is_at("ifunc") {
            self.alias(subject.name)?
        } else {
            self.variable(subject.name, matches!(linkage, Some(Linkage::External | Linkage::ExternWeak)))?
        };

        let mut attachments = SmallVec::new();
        while self.eat(b',') {
            if let Some(attachment) = self.attachment()? {
                attachments.push(attachment);
            } else if !self.symbol_property(&mut symbol, subject.name)? {
                self.variable_property(&mut data.kind)?;
            }
        }
        (data.symbol, data.attachments) = (symbol, self.attachment_list(attachments));
        let attrs = self.grouped_attrs()?;
        let global = self.define(subject, data)?;
        if !(attrs.attrs.is_empty() && attrs.groups.is_empty()) {
            self.unit().grouped_attrs.push((global, attrs));
        }
        Ok(())
    }

    fn variable(&mut self, name: Option<Name>, is_declaration: bool) -> Parsed<GlobalData> {
        let mut variable = Variable::new(None);
        let space = self.address_space()?.unwrap_or(0);
        variable.externally_initialized = self.eat_word("externally_initialized");
        let is_constant = |word: &[u8]| matches!(word, b"global" | b"constant").then(|| word == b"constant");
        variable.constant = self.expect_keyword("`global` or `constant`", is_constant)?;
        let (start, ty) = (self.cursor, self.ty()?);
        if matches!(
            self.module().ty(ty),
            TypeKind::Function(_) | TypeKind::Label | TypeKind::Metadata | TypeKind::Token
        ) {
            return Err(start.fault(format!("a variable cannot hold `{}`", self.spell(ty))));
        }
        if !is_declaration {
            variable.initializer = Some(self.constant(ty)?);
        }
        Ok(GlobalData::new(name, ty, space, GlobalKind::Variable(variable)))
    }

    fn variable_property(&mut self, kind: &mut GlobalKind) -> Parsed<()> {
        const WHAT: &str = "a property such as `align`";
        let GlobalKind::Variable(variable) = kind else { return Err(self.expected(WHAT)) };
        if self.eat_word("code_model") {
            self.needs(Feature::CodeModels);
            variable.code_model = Some(self.interned_string()?);
        } else {
            self.needs(Feature::GlobalSanitizers);
            variable.sanitizers |= 1 << self.expect_keyword(WHAT, Sanitizer::from_keyword)? as u8;
        }
        Ok(())
    }

    fn alias(&mut self, name: Option<Name>) -> Parsed<GlobalData> {
        let kind = if self.is_at("alias") { GlobalKind::Alias } else { GlobalKind::IFunc };
        self.skip_word();
        let ty = self.ty()?;
        self.expect(b',')?;
        let start = self.cursor;
        let states_its_type =
            matches!(self.peek_word(), b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr");
        let target = if states_its_type { self.constant_expr()? } else { self.typed_constant()? };
        let space =
            self.module().address_space(self.module().const_type(target)).ok_or_else(|| start.expected("a pointer"))?;
        Ok(GlobalData::new(name, ty, space, kind(target)))
    }

    pub(crate) fn calling_conv(&mut self) -> Parsed<CallingConv> {
        let word = self.peek_word();
        if word.strip_prefix(b"cc").is_some_and(|digits| digits.iter().all(u8::is_ascii_digit)) {
            self.advance(2);
            return self.number().map(CallingConv);
        }
        let Some(conv) = CallingConv::from_keyword(word) else { return Ok(CallingConv::C) };
        self.advance(word.len());
        self.needs_version(conv.since());
        Ok(conv)
    }

    /// `declare ...` or `define ... { ... }`, whose body is left for later.
    pub(crate) fn function(&mut self) -> Parsed<()> {
        let is_definition = self.is_at("define");
        self.skip_word();
        let mut attachments = SmallVec::new();
        while !is_definition && let Some(attachment) = self.attachment()? {
            attachments.push(attachment);
        }
        let (mut symbol, conv) = (self.symbol().0, self.calling_conv()?);
        let mut sets = smallvec![AttrSet::EMPTY, self.value_attrs(AttrPlaces::RESULT)?];
        let (result, subject) = (self.result_type()?, self.subject()?);

        self.expect(b'(')?;
        let (mut types, mut params) = (SmallVec::<[Type; 8]>::new(), Vec::new());
        let variadic = self.parameter_list(|p| {
            let ty = p.ty()?;
            types.push(ty);
            sets.push(p.param_attrs(ty)?);
            let (at, name) = (p.at, if p.peek() == b'%' { Some(p.ident()?) } else { None });
            if let Some(Ident::Number(_)) = name {
                p.needs(Feature::NumberedParameters);
            }
            params.extend(is_definition.then_some((name, at)));
            Ok(())
        })?;
        let ty = self.signature(result, &types, variadic)?;
        if let Ident::Name(name) = &subject.ident {
            self.note_declaration(name, types.len());
        }

        symbol.unnamed_addr = self.keyword(UnnamedAddr::from_keyword);
        let space = self.address_space()?.unwrap_or(self.module().data_layout().program_space());
        let attrs = self.grouped_attrs()?;
        while self.symbol_property(&mut symbol, subject.name)? {}
        let mut function = Function::new(conv, self.attr_list(sets));
        self.function_extras(&mut function)?;
        while is_definition && let Some(attachment) = self.attachment()? {
            attachments.push(attachment);
        }
        let mut data = GlobalData::new(subject.name, ty, space, GlobalKind::Function(function));
        (data.symbol, data.attachments) = (symbol, self.attachment_list(attachments));
        let global = self.define(subject, data)?;
        self.unit().grouped_attrs.push((global, attrs));

        if is_definition {
            let start = self.cursor;
            if self.peek() != b'{' {
                return Err(self.expected_one_of(
                    "`{` or an attribute",
                    sinter_ir::AttrKind::ALL.iter().map(|kind| kind.keyword()),
                ));
            }
            skip_brackets::<b'{', b'}'>(self)?;
            let len = self.at - start.at;
            self.unit().bodies.push(SkippedBody { func: Func::from_index(global.index()), params, start, len });
        }
        Ok(())
    }

    fn function_extras(&mut self, function: &mut Function) -> Parsed<()> {
        if self.eat_word("prefalign") {
            self.needs(Feature::PreferredAlignment);
            function.preferred_align = Some(self.alignment()?);
        }
        if self.eat_word("gc") {
            function.gc = Some(self.interned_string()?);
        }
        let Function { prefix, prologue, personality, .. } = function;
        for (word, constant) in [("prefix", prefix), ("prologue", prologue), ("personality", personality)] {
            if self.eat_word(word) {
                *constant = Some(self.typed_constant()?);
            }
        }
        Ok(())
    }
}
