//! Writing the text of a module. Samples are text, so that they also test the parser and can go straight to LLVM.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use sinter_ir::Dialect;

/// What lies outside function bodies.
pub(crate) struct Unit {
    pub(crate) dialect: Dialect,
    pub(crate) globals: Vec<String>,
    pub(crate) functions: Vec<String>,
    pub(crate) declarations: BTreeSet<String>,
    pub(crate) named_metadata: Vec<String>,
    nodes: Vec<String>,
}

impl Unit {
    pub(crate) fn new(dialect: Dialect) -> Self {
        let (globals, functions, named_metadata, nodes) = Default::default();
        Self { dialect, globals, functions, declarations: BTreeSet::new(), named_metadata, nodes }
    }

    /// Adds a metadata node, and returns its name.
    pub(crate) fn node(&mut self, text: impl Into<String>) -> String {
        let text = text.into();
        let known = self.nodes.iter().position(|node| *node == text && !text.starts_with("distinct"));
        let index = known.unwrap_or_else(|| {
            self.nodes.push(text);
            self.nodes.len() - 1
        });
        format!("!{index}")
    }

    /// Adds a distinct node whose first operand is itself.
    pub(crate) fn self_referring_node(&mut self, rest: &str) -> String {
        self.node(format!("distinct !{{!{}, {rest}}}", self.nodes.len()))
    }

    pub(crate) fn pointer(&self, pointee: impl Display, space: u32) -> String {
        crate::types::pointer(self.dialect, pointee, space)
    }

    pub(crate) fn finish(self) -> String {
        let nodes = self.nodes.iter().enumerate().map(|(index, node)| format!("!{index} = {node}"));
        let metadata: Vec<String> = self.named_metadata.into_iter().chain(nodes).collect();
        let parts = [
            self.globals.join("\n"),
            self.functions.join("\n\n"),
            Vec::from_iter(self.declarations).join("\n"),
            metadata.join("\n"),
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
    }
}

/// The body of one function.
pub(crate) struct Code {
    /// What goes at the start of the entry block.
    prologue: String,
    text: String,
    names: u32,
    /// The label of the block that is being written.
    pub(crate) block: String,
    /// The attachments that every instruction gets.
    pub(crate) attachments: String,
}

impl Code {
    pub(crate) fn new() -> Self {
        let (prologue, text, attachments) = Default::default();
        Self { prologue, text, names: 0, block: "%entry".to_owned(), attachments }
    }

    /// A name for a value or a block that is written later.
    pub(crate) fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("%{stem}{}", self.names)
    }

    /// Writes a line that is not an instruction.
    pub(crate) fn line(&mut self, line: impl Display) {
        writeln!(self.text, "  {line}").expect("a string takes any text");
    }

    pub(crate) fn effect(&mut self, instruction: impl Display) {
        self.line(format!("{instruction}{}", self.attachments));
    }

    pub(crate) fn value(&mut self, instruction: impl Display) -> String {
        let name = self.name("v");
        self.effect(format_args!("{name} = {instruction}"));
        name
    }

    pub(crate) fn alloca(&mut self, rest: impl Display) -> String {
        let name = self.name("slot");
        self.prologue += &format!("  {name} = alloca {rest}\n");
        name
    }

    pub(crate) fn start(&mut self, block: &str) {
        self.text += &format!("{}:\n", &block[1..]);
        self.block = block.to_owned();
    }

    /// Ends this block by going on to a new one, and returns the old one's label.
    pub(crate) fn fall_into(&mut self, block: &str) -> String {
        let from = self.block.clone();
        self.effect(format_args!("br label {block}"));
        self.start(block);
        from
    }

    /// `pointer`, as a pointer to another type.
    pub(crate) fn view(&mut self, unit: &Unit, pointer: &str, [from, to]: [&str; 2], space: u32) -> String {
        let (from, to) = (unit.pointer(from, space), unit.pointer(to, space));
        if from == to { pointer.to_owned() } else { self.value(format_args!("bitcast {from} {pointer} to {to}")) }
    }

    /// The braces and all between them.
    pub(crate) fn finish(self) -> String {
        format!("{{\nentry:\n{}{}}}", self.prologue, self.text)
    }
}
