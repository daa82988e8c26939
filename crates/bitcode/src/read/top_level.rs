//! The module's own block: its settings, its tables and where its bodies are.

use std::sync::Arc;

use sinter_ir::{AsmBlock, Dialect, Feature, Module, Name, SideTable};

use super::budget::Budget;
use super::container::Container;
use super::decoder::{Decoder, State, Tables, name};
use super::globals::Globals;
use super::{Lazy, types};
use crate::error::{Decoded, Fault};
use crate::schema::codes::{block, metadata, module};
use crate::stream::{BLOCK_INFO, BlockInfo, BlockReader, Entry, Fields, Span};

struct TopLevel<'a> {
    module: Module,
    tables: Tables<'a>,
    globals: Globals<'a>,
    /// The properties that the next `module asm` will have.
    asm: AsmBlock,
    /// The blocks that have to wait for the globals.
    later: Vec<Span>,
}

pub(super) fn read<'a>(container: &Container<'a>) -> Decoded<Lazy<'a>> {
    let module = Module::new(dialect_of(container.producer, None));
    let tables = Tables {
        bytes: container.bytes,
        info: BlockInfo::default(),
        budget: Budget::for_file(container.bytes),
        types: Vec::new(),
        attrs: Default::default(),
        metadata_kinds: Default::default(),
        bundle_tags: Vec::new(),
        // What LLVM had before the scopes got a block.
        sync_scopes: vec![Some(module.name("singlethread")), None],
    };
    let (globals, asm) = (Globals::new(container.strings), AsmBlock::default());
    let mut top = TopLevel { module, tables, globals, asm, later: Vec::new() };

    let (no_info, mut record) = (BlockInfo::default(), Vec::new());
    let mut contents = BlockReader::enter(container.bytes, container.module, &no_info);
    loop {
        let done = match contents.next(&mut record)? {
            Entry::Record(code) => top.record(code, Fields(&record), contents.entry_at),
            Entry::Block(span) => top.block(span, container.producer),
            Entry::End => return top.finish().map_err(|fault| fault.at(contents.entry_at)),
        };
        done.map_err(|fault| fault.at(contents.entry_at))?;
    }
}

/// The nearest supported dialect. `typed_pointers` is what the type table shows, if it has a pointer.
fn dialect_of(producer: Option<u8>, typed_pointers: Option<bool>) -> Dialect {
    let version = match (producer, typed_pointers) {
        (Some(..=Dialect::NVVM), Some(true) | None) => Dialect::NVVM,
        (Some(version), Some(true)) if Feature::TypedPointers.is_in(version) => version.max(Dialect::OLDEST),
        (_, Some(true)) | (None, None) => Dialect::OLDEST,
        (Some(version), None) => version.clamp(Dialect::OLDEST, Dialect::NEWEST),
        (Some(version), Some(false)) => version.clamp(Feature::OpaquePointers.since(), Dialect::NEWEST),
        // The text of this version serves a module of any older one, and is the newest that most tools read.
        (None, Some(false)) => Feature::FloatLiterals.since() - 1,
    };
    let mut dialect = Dialect::llvm(version);
    dialect.typed_pointers = typed_pointers.unwrap_or(dialect.typed_pointers);
    dialect
}

impl<'a> TopLevel<'a> {
    fn record(&mut self, code: u32, mut fields: Fields<'_>, at: usize) -> Decoded<()> {
        let text = |fields: Fields<'_>| String::from_utf8_lossy(&fields.bytes().collect::<Vec<u8>>()).into_owned();
        match code {
            module::VERSION => self.globals.set_version(fields.next()?)?,
            module::TRIPLE => self.module.triple = text(fields),
            module::DATA_LAYOUT => self.module.set_data_layout(text(fields).parse().map_err(|why| format!("{why}"))?),
            module::SOURCE_FILENAME => self.module.source_filename = Some(name(&self.module, fields)),
            module::ASM_PROPERTY => {
                let key: Vec<u8> = fields.until_nul()?.bytes().collect();
                *self.asm.property_mut(&key).ok_or("this property of `module asm` is unknown")? =
                    fields.bytes().collect();
            }
            module::ASM => {
                self.asm.text = fields.bytes().collect();
                self.module.append_asm(std::mem::take(&mut self.asm));
            }
            module::DEPENDENT_LIBRARY
            | module::NAMES_OFFSET
            | module::METADATA_COUNT
            | module::HASH
            | module::GUIDS => {}
            _ => self.globals.record(&mut self.module, &self.tables, code, fields, at)?,
        }
        Ok(())
    }

    fn block(&mut self, span: Span, producer: Option<u8>) -> Decoded<()> {
        match span.id {
            BLOCK_INFO => self.tables.info.read(self.tables.bytes, span)?,
            block::TYPES if self.tables.types.is_empty() && self.module.global_bound() == 0 => {
                let records = types::Records::read(self.tables.enter(span))?;
                self.module.dialect = dialect_of(producer, records.typed_pointers());
                self.tables.types = records.intern(&self.module, &self.tables.budget)?;
                self.module.settle();
            }
            block::TYPES => return Err("the types come once, ahead of the globals".into()),
            // Older versions put these ahead of the types.
            block::ATTR_GROUPS | block::ATTR_LISTS => self.tables.read_attrs(&self.module, span)?,
            block::BUNDLE_TAGS => self.tables.bundle_tags = self.names(span)?,
            block::SYNC_SCOPES => {
                let scopes = self.names(span)?.into_iter();
                self.tables.sync_scopes = scopes.map(|name| (name != Name::EMPTY).then_some(name)).collect();
            }
            block::METADATA_KINDS => self.metadata_kinds(span)?,
            block::NAMES => self.globals.read_names(&mut self.module, &self.tables, span)?,
            block::CONSTANTS | block::METADATA | block::FUNCTION => self.later.push(span),
            // Summaries and orders of uses mean nothing to the program.
            _ => {}
        }
        Ok(())
    }

    /// A block in which each record is a name.
    fn names(&self, span: Span) -> Decoded<Vec<Name>> {
        let mut names = Vec::new();
        let each = |_, fields: Fields<'_>| {
            names.push(name(&self.module, fields));
            Ok(())
        };
        self.tables.enter(span).records(each).map(|()| names)
    }

    fn metadata_kinds(&mut self, span: Span) -> Decoded<()> {
        let mut kinds = Vec::new();
        self.tables.enter(span).records(|code, mut fields| {
            if code == metadata::KIND {
                kinds.push((fields.next()?, name(&self.module, fields)));
            }
            Ok(())
        })?;
        kinds.iter().for_each(|&(_, kind)| self.module.mention_metadata_kind(kind));
        self.tables.metadata_kinds.extend(kinds);
        Ok(())
    }

    fn finish(self) -> Decoded<Lazy<'a>> {
        let Self { mut module, tables, mut globals, later, .. } = self;
        let of_kind = |id: u32| later.iter().copied().filter(move |span| span.id == id);
        module.settle();
        let state = State { values: std::mem::take(&mut globals.values), ..State::default() };
        let mut decoder = Decoder::new(&module, &tables, state);
        of_kind(block::CONSTANTS).try_for_each(|span| decoder.constants(span))?;
        let lists = of_kind(block::METADATA).map(|span| decoder.metadata(span)).collect::<Decoded<Vec<_>>>()?;
        let state = decoder.state;

        globals.fill_operands(&mut module, &state.values)?;
        for lists in lists {
            for (name, nodes) in lists.named {
                module.named_metadata_mut(name).extend(nodes);
            }
            for (global, attachments) in lists.attached {
                module[global].attachments = attachments;
            }
        }
        if of_kind(block::FUNCTION).count() != globals.definitions.len() {
            return Err(Fault::from("the module does not have one body for each function that it defines"));
        }
        let mut spans = SideTable::filled(module.global_bound(), None);
        for (&func, span) in globals.definitions.iter().zip(of_kind(block::FUNCTION)) {
            spans[func] = Some(span);
        }
        let mut lazy =
            Lazy { module, tables: Arc::new(tables), spans, states: vec![state], block_addresses: Vec::new() };
        lazy.apply_deferred();
        lazy.module.settle();
        Ok(lazy)
    }
}
