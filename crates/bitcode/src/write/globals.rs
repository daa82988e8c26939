//! Comdats, variables, aliases and the headers of functions.

use sinter_ir::{ComdatKind, Const, Function, Global, GlobalKind, Linkage, Name, Symbol, Variable, Visibility};

use super::encoder::Encoder;
use super::survey::{Numbering, attrs_of};
use crate::schema::Coded;
use crate::schema::codes::module;
use crate::schema::symbols::CODE_MODELS;

/// What the records of globals refer to.
#[derive(Default)]
struct Lists {
    strings: Vec<u8>,
    sections: Numbering<Name>,
    collectors: Numbering<Name>,
    comdats: Numbering<Name>,
}

/// Counts from 1.
fn optional(list: &Numbering<Name>, name: Option<Name>) -> u64 {
    name.map_or(0, |name| list.id(name) + 1)
}

fn is_dso_local(symbol: &Symbol) -> bool {
    let is_hidden = symbol.visibility != Visibility::Default && symbol.linkage != Linkage::ExternWeak;
    symbol.dso_local || symbol.linkage.is_local() || is_hidden
}

impl Encoder<'_> {
    /// Returns the string table.
    pub(super) fn globals(&mut self) -> Vec<u8> {
        let (module, mut lists) = (self.module, Lists::default());
        module.globals().for_each(|global| self.lists_for(global, &mut lists));
        for global in module.globals() {
            self.push_string(module[global].name(), &mut lists);
            self.push_type(module[global].value_type());
            let code = match &module[global].kind {
                GlobalKind::Function(function) => self.function_header(global, function, &mut lists),
                GlobalKind::Variable(variable) => self.variable(global, variable, &mut lists),
                &GlobalKind::Alias(target) => self.alias(global, target, module::ALIAS, &mut lists),
                &GlobalKind::IFunc(target) => self.alias(global, target, module::IFUNC, &mut lists),
            };
            self.emit(code);
        }
        lists.strings
    }

    /// Writes the section, garbage collector and comdat of `global`, where they are new.
    fn lists_for(&mut self, global: Global, lists: &mut Lists) {
        let (module, data) = (self.module, &self.module[global]);
        if let Some(section) = data.symbol.section.filter(|&section| lists.sections.add(section)) {
            self.out.text_record(module::SECTION, &[], module.bytes(section));
        }
        if let Some(gc) = data.as_function().and_then(|function| function.gc).filter(|&gc| lists.collectors.add(gc)) {
            self.out.text_record(module::GC, &[], module.bytes(gc));
        }
        if let Some(comdat) = data.symbol.comdat.filter(|&comdat| lists.comdats.add(comdat)) {
            self.push_string(Some(comdat), lists);
            self.push(module.comdat(comdat).unwrap_or(ComdatKind::Any).code());
            self.emit(module::COMDAT);
        }
    }

    fn push_string(&mut self, name: Option<Name>, lists: &mut Lists) {
        let text = self.module.bytes(name.unwrap_or(Name::EMPTY));
        self.fields.extend([if text.is_empty() { 0 } else { lists.strings.len() as u64 }, text.len() as u64]);
        lists.strings.extend_from_slice(text);
    }

    /// Counts from 1.
    fn optional_constant(&self, constant: Option<Const>) -> u64 {
        constant.map_or(0, |constant| u64::from(self.constant_id(constant)) + 1)
    }

    fn function_header(&mut self, global: Global, function: &Function, lists: &mut Lists) -> u32 {
        let (data, symbol) = (&self.module[global], &self.module[global].symbol);
        let fields = [
            function.conv.0.into(),
            (!self.module.is_defined(global)).into(),
            symbol.linkage.code(),
            self.survey.attr_lists.id(function.attrs),
            symbol.align.code(),
            optional(&lists.sections, symbol.section),
            symbol.visibility.code(),
            optional(&lists.collectors, function.gc),
            symbol.unnamed_addr.code(),
            self.optional_constant(function.prologue),
            symbol.dll_storage.code(),
            optional(&lists.comdats, symbol.comdat),
            self.optional_constant(function.prefix),
            self.optional_constant(function.personality),
            is_dso_local(symbol).into(),
            data.address_space().into(),
        ];
        self.fields.extend(fields);
        if symbol.partition.is_some() || function.preferred_align.is_some() {
            self.push_string(symbol.partition, lists);
            self.push(function.preferred_align.code());
        }
        module::FUNCTION
    }

    fn variable(&mut self, global: Global, variable: &Variable, lists: &mut Lists) -> u32 {
        const HAS_OWN_TYPE: u64 = 2;
        let (module, data, symbol) = (self.module, &self.module[global], &self.module[global].symbol);
        let fields = [
            u64::from(data.address_space()) << 2 | HAS_OWN_TYPE | u64::from(variable.constant),
            self.optional_constant(variable.initializer),
            symbol.linkage.code(),
            symbol.align.code(),
            optional(&lists.sections, symbol.section),
            symbol.visibility.code(),
            symbol.thread_local.code(),
            symbol.unnamed_addr.code(),
            variable.externally_initialized.into(),
            symbol.dll_storage.code(),
            optional(&lists.comdats, symbol.comdat),
            self.survey.attr_lists.id(attrs_of(module, data)),
            is_dso_local(symbol).into(),
        ];
        self.fields.extend(fields);
        self.push_string(symbol.partition, lists);
        self.push(variable.sanitizers);
        let is_stated = |model: &&str| variable.code_model.is_some_and(|name| module.bytes(name) == model.as_bytes());
        self.push(CODE_MODELS.iter().position(is_stated).map_or(0, |position| position as u64 + 1));
        module::VARIABLE
    }

    fn alias(&mut self, global: Global, target: Const, code: u32, lists: &mut Lists) -> u32 {
        let (data, symbol) = (&self.module[global], &self.module[global].symbol);
        self.push(data.address_space());
        self.push(self.constant_id(target));
        self.fields.extend([symbol.linkage.code(), symbol.visibility.code()]);
        if code == module::ALIAS {
            self.fields.extend([symbol.dll_storage.code(), symbol.thread_local.code(), symbol.unnamed_addr.code()]);
        }
        self.push(is_dso_local(symbol));
        self.push_string(symbol.partition, lists);
        code
    }
}
