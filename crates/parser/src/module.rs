//! The two passes over a text: first the top level, stepping over bodies; then the bodies, on any number of threads.

use rustc_hash::FxHashMap;
use sinter_ir::{Align, AsmBlock, AttrKind, Dialect, Feature, Func, GlobalKind, Module, Site, Value};

use crate::bodies::{InFile, read_bodies};
use crate::cursor::Cursor;
use crate::error::{BYTE_ORDER_MARK, Fault, Parsed};
use crate::parser::{BlockAddress, Findings, Parser, Scope};
use crate::skim::skip_brackets;
use crate::uniquing::merge_equal_nodes;
use crate::unit::{Forward, Names, SkippedBody, Unit};

pub(crate) struct Read {
    pub(crate) module: Module,
    /// Whether the text has a pointer such as `i32*`, however that was read.
    pub(crate) spells_typed_pointers: bool,
}

/// Reads a whole text, or an outline and the bodies that it has left in its file.
pub(crate) fn read(text: &[u8], in_file: Option<InFile<'_>>, typed_pointers: bool) -> Parsed<Read> {
    let start = start_of(text);
    let (unit, mut findings) = read_top_level(start, typed_pointers)?;
    let Unit { mut module, names, bodies, .. } = unit;
    read_bodies(&mut module, &names, &bodies, in_file, &mut findings)?;
    resolve_block_addresses(start, &mut module, &names, &bodies, findings.block_addresses)?;
    findings.metadata_kinds.sort_by_key(|mention| mention.at);
    findings.metadata_kinds.into_iter().for_each(|mention| module.mention_metadata_kind(mention.kind));
    findings.evidence.is_for_nvvm |= module.named_metadata("nvvmir.version").is_some();
    let too_new = |at| Fault::new(at..at + 1, "no LLVM with typed pointers reads this".into());
    module.dialect = findings.evidence.dialect(typed_pointers).map_err(too_new)?;
    Ok(Read { module, spells_typed_pointers: findings.evidence.typed_pointers })
}

/// Where `site` is in a text that reads with typed pointers. Handles are the same each time that a text is read.
pub(crate) fn place_of(text: &[u8], site: Site) -> Option<usize> {
    let (unit, _) = read_top_level(start_of(text), true).ok()?;
    let (func, inst) = match site {
        Site::Global(global) => return Some(unit.global_places[global]),
        Site::Block(func, _) => return Some(unit.global_places[func.into()]),
        Site::Inst(func, inst) => (func, inst),
        _ => return None,
    };
    let mut parser = Parser::new(start_of(text), Scope::Body(&unit.module, &unit.names));
    parser.locals.statement_places = Some(Vec::new());
    let skipped = unit.bodies.iter().find(|body| body.func == func)?;
    let body = parser.body(skipped, skipped.start).ok()?;
    parser.locals.statement_places?.get(body.insts().position(|other| other == inst)?).copied()
}

fn start_of(text: &[u8]) -> Cursor<'_> {
    Cursor::new(text, if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 })
}

fn read_top_level(start: Cursor<'_>, typed_pointers: bool) -> Parsed<(Unit<'_>, Findings)> {
    let mut unit =
        Unit::new(Module::new(if typed_pointers { Dialect::llvm(Dialect::OLDEST) } else { Dialect::default() }));
    let mut parser = Parser::new(start, Scope::TopLevel(&mut unit));
    parser.top_level()?;
    parser.check_forwards()?;
    parser.apply_attr_groups();
    let findings = parser.suspend().findings;
    merge_equal_nodes(&mut unit);
    Ok((unit, findings))
}

impl Parser<'_, '_> {
    fn top_level(&mut self) -> Parsed<()> {
        const WORDS: [&str; 6] = ["define", "declare", "attributes", "target", "source_filename", "module"];
        self.skip_space();
        while !self.is_at_end() {
            match (self.peek(), self.peek_word()) {
                (b'!', _) => self.metadata_definition(),
                (b'@', _) => self.global_definition(),
                (b'%', _) => self.type_definition(),
                (b'$', _) => self.comdat_definition(),
                (b'^', _) => self.skip_summary_entry(),
                (_, b"define" | b"declare") => self.function(),
                (_, b"attributes") => self.attr_group_definition(),
                (_, b"target" | b"source_filename") => self.setting(),
                (_, b"module") => self.module_asm(),
                (_, b"uselistorder" | b"uselistorder_bb") => self.skip_use_list_order(),
                _ => Err(self.expected_one_of("a definition", WORDS)),
            }?;
        }
        Ok(())
    }

    fn setting(&mut self) -> Parsed<()> {
        let is_target = self.eat_word("target");
        let (word_at, word) = (self.cursor, self.peek_word());
        self.advance(word.len());
        self.expect(b'=')?;
        let (start, value) = (self.cursor, self.string()?);
        let (module, text) = (&mut self.unit().module, String::from_utf8_lossy(&value));
        match (is_target, word) {
            (false, _) => module.source_filename = Some(module.name(&value)),
            (true, b"triple") => module.triple = text.into_owned(),
            (true, b"datalayout") => module.set_data_layout(text.parse().map_err(|why| start.fault(format!("{why}")))?),
            _ => return Err(word_at.expected("`triple` or `datalayout`")),
        }
        Ok(())
    }

    fn module_asm(&mut self) -> Parsed<()> {
        self.expect_word("module")?;
        self.expect_word("asm")?;
        let mut block = AsmBlock::default();
        if self.eat(b'(') {
            self.needs(Feature::AsmBlocks);
            self.list(b')', |p| {
                let unknown = p.expected("`target_features` or `target_cpu`");
                let property = block.property_mut(p.peek_word()).ok_or(unknown)?;
                p.skip_word();
                p.expect(b':')?;
                p.string().map(|value| *property = value.into())
            })?;
        }
        loop {
            block.text = self.string()?.into();
            self.unit().module.append_asm(block.clone());
            if self.peek() != b'"' {
                return Ok(());
            }
            self.needs(Feature::AsmBlocks);
        }
    }

    /// `^0 = module: (...)`: an index for ThinLTO, which any change to the module would make stale.
    fn skip_summary_entry(&mut self) -> Parsed<()> {
        self.ident()?;
        self.expect(b'=')?;
        self.skip_word();
        self.expect(b':')?;
        if self.peek() == b'(' { skip_brackets::<b'(', b')'>(self) } else { self.number::<u64>().map(drop) }
    }

    fn check_forwards(&mut self) -> Parsed<()> {
        for (forward, at) in std::mem::take(&mut self.unit().forwards) {
            let unit = self.unit();
            let is_undefined = match forward {
                Forward::Type(ty) => unit.undefined_types.contains(ty),
                Forward::Global(global, _) => unit.undefined_globals.contains(global),
                Forward::Node(node) => unit.undefined_nodes.contains(node),
                Forward::Comdat(name) => unit.module.comdat(name).is_none(),
            };
            if is_undefined {
                return Err(self.back_at(at).fault_about("is never defined"));
            }
            if let Forward::Global(global, Some(expected)) = forward {
                self.require_type(at, self.module().const_type(global.into()), expected)?;
            }
        }
        Ok(())
    }

    fn apply_attr_groups(&mut self) {
        for (global, attrs) in std::mem::take(&mut self.unit().grouped_attrs) {
            let mut set = self.resolve_groups(&attrs);
            let module = &mut self.unit().module;
            if let Some(bytes) = module.attrs(set).bytes(AttrKind::Align) {
                module[global].symbol.align = Align::new(bytes);
                set = module.retain_attrs(set, |attr| attr.kind() != AttrKind::Align);
            }
            if let Some(func) = module.as_func(global) {
                module.function_mut(func).attrs = module.with_function_attrs(module.function(func).attrs, set);
            } else if let GlobalKind::Variable(variable) = &mut module[global].kind {
                variable.attrs = set;
            }
        }
    }
}

/// Addresses of blocks are rare, so instead of keeping every body's labels, the bodies concerned are read again.
fn resolve_block_addresses<'t>(
    start: Cursor<'t>,
    module: &mut Module,
    names: &Names<'t>,
    skipped: &[SkippedBody<'t>],
    mut addresses: Vec<BlockAddress>,
) -> Parsed<()> {
    if addresses.is_empty() {
        return Ok(());
    }
    let bodies: FxHashMap<Func, &SkippedBody<'t>> = skipped.iter().map(|body| (body.func, body)).collect();
    addresses.sort_by_key(|address| (bodies.get(&address.func).map(|body| body.start.at), address.at));
    for group in addresses.chunk_by(|left, right| left.func == right.func) {
        let mut parser = Parser::new(start, Scope::Body(module, names));
        // The place of an address in a body that was left in its file may lie beyond an outline.
        let missing = |address: &BlockAddress| {
            Cursor::new(start.text, address.at.min(start.text.len())).fault_about("is not a block of this function")
        };
        let skipped = bodies.get(&group[0].func).ok_or_else(|| missing(&group[0]))?;
        let mut body = parser.body(skipped, skipped.start)?;
        let mut keys = rustc_hash::FxHashSet::default();
        for address in group.iter().filter(|address| keys.insert(address.key)) {
            let block = parser.locals.symbols.get(&address.label).and_then(Value::as_block);
            body.address_block(address.key, block.ok_or_else(|| missing(address))?);
        }
        module.set_body(group[0].func, body);
    }
    Ok(())
}
