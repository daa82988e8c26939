//! Comdats, variables, aliases and the headers of functions.

use sinter_ir::{
    AttrKind, CallingConv, ComdatKind, Const, Func, Function, Global, GlobalData, GlobalKind, Handle, Intrinsic,
    Module, Name, Symbol, TypeKind, Variable,
};

use super::decoder::{Tables, Typed, look_up, missing, name};
use super::types::address_space;
use crate::error::{Decoded, Fault};
use crate::schema::Coded;
use crate::schema::codes::{CONV_MASK, module, names};
use crate::schema::symbols::CODE_MODELS;
use crate::stream::{Fields, Span};

/// The constants of a global, which are read after it.
struct Operands {
    global: Global,
    /// The ids, in the order of [`GlobalKind::operands`].
    ids: [Option<u64>; 3],
    at: usize,
}

pub(super) struct Globals<'a> {
    /// `None` in the modules of LLVM 4 and before, which name their globals in a block.
    strings: Option<&'a [u8]>,
    sections: Vec<Name>,
    collectors: Vec<Name>,
    comdats: Vec<Name>,
    operands: Vec<Operands>,
    pub(super) values: Vec<Typed>,
    /// In the order of their bodies.
    pub(super) definitions: Vec<Func>,
}

/// An item of a table that counts from 1.
fn optional(table: &[Name], id: u64, what: &'static str) -> Decoded<Option<Name>> {
    id.checked_sub(1).map(|index| look_up(table, index, what)).transpose()
}

impl<'a> Globals<'a> {
    pub(super) fn new(strings: &'a [u8]) -> Self {
        let (sections, collectors, comdats, operands, values, definitions) = Default::default();
        Self { strings: Some(strings), sections, collectors, comdats, operands, values, definitions }
    }

    pub(super) fn set_version(&mut self, version: u64) -> Decoded<()> {
        match version {
            1 => self.strings = None,
            2 => {}
            _ => return Err(Fault::unknown("version of a module", version)),
        }
        Ok(())
    }

    pub(super) fn record(
        &mut self,
        module: &mut Module,
        tables: &Tables<'_>,
        code: u32,
        fields: Fields<'_>,
        at: usize,
    ) -> Decoded<()> {
        let mut record = Record { globals: self, module, tables, fields, operands: [None; 3], is_definition: false };
        let data = match code {
            module::FUNCTION => record.function()?,
            module::VARIABLE => record.variable()?,
            module::ALIAS | module::IFUNC => record.alias(code == module::IFUNC)?,
            module::COMDAT => {
                let (name, kind) = record.comdat()?;
                module.set_comdat(name, kind);
                self.comdats.push(name);
                return Ok(());
            }
            module::SECTION | module::GC => {
                let list = if code == module::GC { &mut self.collectors } else { &mut self.sections };
                list.push(name(module, fields));
                return Ok(());
            }
            _ => return Err(Fault::unknown("record of a module", code)),
        };
        let Record { operands: ids, is_definition, .. } = record;
        let (name, global) = (data.name(), module.add_global(data));
        if module[global].name() != name {
            return Err("two globals have this name".into());
        }
        self.values.push(Typed { value: global.into(), ty: module.const_type(global.into()) });
        self.definitions.extend(is_definition.then(|| Func::from_index(global.index())));
        self.operands.extend((ids != [None; 3]).then_some(Operands { global, ids, at }));
        Ok(())
    }

    pub(super) fn read_names(&self, module: &mut Module, tables: &Tables<'_>, span: Span) -> Decoded<()> {
        // A module with a string table has only the places of its bodies here.
        if self.strings.is_some() {
            return Ok(());
        }
        tables.enter(span).records(|code, mut fields| {
            let global = look_up(&self.values, fields.next()?, "global")?.value.as_global();
            if code == names::FUNCTION {
                fields.next()?;
            }
            let name = Some(name(module, fields)).filter(|&name| name != Name::EMPTY);
            module.rename_global(global.expect("there are only globals so far"), name);
            Ok(())
        })
    }

    pub(super) fn fill_operands(&self, module: &mut Module, values: &[Typed]) -> Decoded<()> {
        for &Operands { global, ids, at } in &self.operands {
            for (operand, id) in module[global].kind.operands_mut().zip(ids.into_iter().flatten()) {
                let constant = values.get(id as usize).and_then(|typed| typed.value.as_const());
                *operand = constant.ok_or_else(|| missing("constant", id).at(at))?;
            }
        }
        Ok(())
    }
}

/// The record of one global.
struct Record<'r> {
    globals: &'r Globals<'r>,
    module: &'r Module,
    tables: &'r Tables<'r>,
    fields: Fields<'r>,
    operands: [Option<u64>; 3],
    is_definition: bool,
}

impl Record<'_> {
    fn coded<T: Coded>(&mut self) -> Decoded<T> {
        T::decode(self.fields.or_zero())
    }

    fn flag(&mut self) -> bool {
        self.fields.or_zero() != 0
    }

    /// A stretch of the string table, unless it is empty.
    fn string(&mut self) -> Decoded<Option<Name>> {
        let Some(strings) = self.globals.strings else { return Ok(None) };
        let (start, len) = (self.fields.or_zero(), self.fields.or_zero());
        if len == 0 {
            return Ok(None);
        }
        let text = start.checked_add(len).and_then(|end| strings.get(start.try_into().ok()?..end.try_into().ok()?));
        self.tables.budget.spend(len.min(strings.len() as u64))?;
        Ok(Some(self.module.name(text.ok_or("this name lies outside the string table; is the file cut short?")?)))
    }

    /// Notes the id of a constant, which counts from 1, and holds its place.
    fn operand(&mut self, position: usize) -> Option<Const> {
        self.operands[position] = self.fields.or_zero().checked_sub(1);
        self.operands[position].map(|_| Const::FALSE)
    }

    fn comdat(&mut self) -> Decoded<(Name, ComdatKind)> {
        let (listed, kind) = (self.string()?, self.coded()?);
        if self.globals.strings.is_some() {
            return Ok((listed.unwrap_or(Name::EMPTY), kind));
        }
        let len = self.fields.next()?;
        Ok((name(self.module, self.fields.take(len)?), kind))
    }

    fn placement(&mut self, symbol: &mut Symbol) -> Decoded<()> {
        symbol.align = self.coded()?;
        symbol.section = optional(&self.globals.sections, self.fields.next()?, "section")?;
        symbol.visibility = self.coded()?;
        Ok(())
    }

    fn function(&mut self) -> Decoded<GlobalData> {
        let (module, name, mut symbol) = (self.module, self.string()?, Symbol::default());
        let stated = self.tables.ty(self.fields.next()?)?;
        let ty = module.pointee(stated).unwrap_or(stated);
        let signature = module.as_signature(ty).ok_or("a function needs a function type")?;
        let conv = CallingConv((self.fields.next()? & CONV_MASK) as u16);
        self.is_definition = !self.flag();
        symbol.linkage = self.coded()?;
        // Each header is written out with all of its parameters.
        self.tables.budget.spend(signature.params.len() as u64)?;
        let attrs = self.tables.attr_list(module, self.fields.next()?, signature.params.iter().copied())?;
        let mut function = Function::new(conv, attrs);
        if name.is_some_and(|name| is_upstream_intrinsic(module.bytes(name))) {
            // The optimiser infers this for declarations, and LLVM's reader takes it from its own intrinsics again.
            let own =
                module.retain_attrs(module.attr_sets(attrs).function(), |attr| attr.kind() != AttrKind::MustProgress);
            function.attrs = module.with_function_attrs(attrs, own);
        }
        self.placement(&mut symbol)?;
        function.gc = optional(&self.globals.collectors, self.fields.or_zero(), "garbage collector")?;
        symbol.unnamed_addr = self.coded()?;
        function.prologue = self.operand(2);
        symbol.dll_storage = self.coded()?;
        symbol.comdat = optional(&self.globals.comdats, self.fields.or_zero(), "comdat")?;
        (function.prefix, function.personality) = (self.operand(1), self.operand(0));
        symbol.dso_local = self.flag();
        let space = self.fields.optional().map_or(Ok(module.data_layout().program_space()), address_space)?;
        symbol.partition = self.string()?;
        function.preferred_align = self.coded()?;
        Ok(with_symbol(GlobalData::new(name, ty, space, GlobalKind::Function(function)), symbol))
    }

    fn variable(&mut self) -> Decoded<GlobalData> {
        let (module, name, mut symbol) = (self.module, self.string()?, Symbol::default());
        let (stated, bits) = (self.tables.ty(self.fields.next()?)?, self.fields.next()?);
        let (is_constant, has_own_type) = (bits & 1 != 0, bits & 2 != 0);
        let (ty, space) = match *module.ty(stated) {
            _ if has_own_type => (stated, address_space(bits >> 2)?),
            TypeKind::Ptr { space, pointee: Some(pointee) } => (pointee, space),
            _ => return Err("this variable has no type".into()),
        };
        let mut variable = Variable::new(self.operand(0));
        variable.constant = is_constant;
        symbol.linkage = self.coded()?;
        self.placement(&mut symbol)?;
        (symbol.thread_local, symbol.unnamed_addr) = (self.coded()?, self.coded()?);
        variable.externally_initialized = self.flag();
        symbol.dll_storage = self.coded()?;
        symbol.comdat = optional(&self.globals.comdats, self.fields.or_zero(), "comdat")?;
        let attrs = self.tables.attr_list(module, self.fields.or_zero(), std::iter::empty())?;
        variable.attrs = module.attr_sets(attrs).function();
        symbol.dso_local = self.flag();
        symbol.partition = self.string()?;
        variable.sanitizers = self.fields.or_zero() as u8 & ((1 << sinter_ir::Sanitizer::ALL.len()) - 1);
        if let Some(model) = self.fields.or_zero().checked_sub(1) {
            variable.code_model = Some(module.name(look_up(&CODE_MODELS, model, "code model")?));
        }
        Ok(with_symbol(GlobalData::new(name, ty, space, GlobalKind::Variable(variable)), symbol))
    }

    fn alias(&mut self, is_ifunc: bool) -> Decoded<GlobalData> {
        let (name, mut symbol) = (self.string()?, Symbol::default());
        let (ty, space) = (self.tables.ty(self.fields.next()?)?, address_space(self.fields.next()?)?);
        self.operands[0] = Some(self.fields.next()?);
        (symbol.linkage, symbol.visibility) = (self.coded()?, self.coded()?);
        if !is_ifunc {
            (symbol.dll_storage, symbol.thread_local, symbol.unnamed_addr) =
                (self.coded()?, self.coded()?, self.coded()?);
        }
        symbol.dso_local = self.flag();
        symbol.partition = self.string()?;
        let kind = if is_ifunc { GlobalKind::IFunc } else { GlobalKind::Alias };
        Ok(with_symbol(GlobalData::new(name, ty, space, kind(Const::FALSE)), symbol))
    }
}

fn with_symbol(mut data: GlobalData, symbol: Symbol) -> GlobalData {
    data.symbol = symbol;
    data
}

/// Whether LLVM is sure to know this name. Forks have intrinsics of their own, such as Intel's `llvm.genx.*`.
fn is_upstream_intrinsic(name: &[u8]) -> bool {
    Intrinsic::from_name(name).is_some_and(|intrinsic| intrinsic != Intrinsic::Other)
        || name.starts_with(b"llvm.nvvm.")
        || name.starts_with(b"llvm.amdgcn.")
}
