//! Source locations, as the line tables of debug info.

use sinter_ir::di::{Kind, Vocabulary};
use sinter_ir::{Body, Func, Inst, Location, Metadata, Module, Name, Node, NodeData, Type};

use super::KernelBuilder;

const PRODUCER: &str = "sinter";

/// Where the front end is. It has nothing until the first location is given.
#[derive(Debug, Default)]
pub(super) struct Source(Option<Position>);

#[derive(Debug)]
struct Position {
    subprogram: Node,
    location: Node,
    text: String,
}

impl KernelBuilder<'_> {
    /// Says where in the source what follows comes from, for debuggers, for errors and for the reports of fusion.
    /// Lines and columns count from 1; 0 is unknown.
    pub fn at(&mut self, file: &str, line: u32, column: u16) {
        let module = &mut *self.module;
        let fields = [("filename", module.md_string(file)), ("directory", module.md_string("."))];
        let file_node = module.debug_node(Kind::File, &fields);
        let subprogram = match &self.source.0 {
            Some(position) => position.subprogram,
            None => new_subprogram(module, &self.name, file_node, line),
        };
        let scope = match module.node(subprogram).node_field("file") {
            Some(own) if own == file_node => subprogram,
            _ => module.debug_node(Kind::LexicalBlockFile, &[("scope", subprogram.into()), ("file", file_node.into())]),
        };
        let location = module.location_node(Location::new(line, column.into(), scope), false);
        self.source.0 = Some(Position { subprogram, location, text: format!("{file}:{line}:{column}") });
    }
}

impl Source {
    pub(super) fn location(&self) -> Option<Node> {
        self.0.as_ref().map(|position| position.location)
    }

    pub(super) fn place(&self) -> Option<String> {
        self.0.as_ref().map(|position| position.text.clone())
    }

    pub(super) fn finish(&self, module: &mut Module, func: Func, body: &mut Body) {
        let Some(Position { subprogram, .. }) = self.0 else { return };
        module[func].attachments = module.with_attachment(module[func].attachments, Name::DBG, Some(subprogram));
        // Where there is debug info a call must have a location, even one from before the first was given.
        let nowhere = module.location_node(Location::new(0, 0, subprogram), false);
        for inst in body.insts().filter(|&inst| body[inst].op.as_call().is_some()).collect::<Vec<Inst>>() {
            body[inst].loc.get_or_insert(nowhere);
        }
    }
}

fn word(module: &Module, vocabulary: Vocabulary, word: &str) -> Metadata {
    module.md_number(vocabulary.value(word.as_bytes()).expect("the vocabulary has this word").into())
}

fn new_subprogram(module: &mut Module, name: &str, file: Node, line: u32) -> Node {
    let unit = compile_unit(module, file);
    let returns_nothing = module.intern_node(NodeData { kind: None, distinct: false, operands: [None][..].into() });
    let fields = [
        ("name", module.md_string(name)),
        ("scope", file.into()),
        ("file", file.into()),
        ("line", module.md_number(line.into())),
        ("type", module.debug_node(Kind::SubroutineType, &[("types", returns_nothing.into())]).into()),
        ("spFlags", word(module, Vocabulary::SubprogramFlags, "DISPFlagDefinition")),
        ("unit", unit.into()),
    ];
    module.debug_node(Kind::Subprogram, &fields)
}

/// The unit that the kernels of one module share.
fn compile_unit(module: &mut Module, file: Node) -> Node {
    let producer = module.md_string(PRODUCER);
    let mut units = module.named_metadata("llvm.dbg.cu").unwrap_or_default().iter().copied();
    if let Some(unit) = units.find(|&unit| module.node(unit).field("producer") == Some(producer)) {
        return unit;
    }
    let fields = [
        ("language", word(module, Vocabulary::Language, "DW_LANG_C99")),
        ("file", file.into()),
        ("producer", producer),
        ("emissionKind", word(module, Vocabulary::EmissionKind, "LineTablesOnly")),
    ];
    let unit = module.debug_node(Kind::CompileUnit, &fields);
    module.named_metadata_mut("llvm.dbg.cu").push(unit);

    let key = module.md_string("Debug Info Version");
    let flags = module.named_metadata("llvm.module.flags").unwrap_or_default();
    if !flags.iter().any(|&flag| module.node(flag).operand(1) == Some(key)) {
        let version = module.tuple([module.md_int(Type::I32, 2), key, module.md_int(Type::I32, 3)]);
        module.named_metadata_mut("llvm.module.flags").push(version);
    }
    unit
}
