//! Variables, aliases and functions.

use super::printer::{Printer, Spill};
use crate::body::Body;
use crate::constant::ConstKind;
use crate::dialect::Feature;
use crate::global::{GlobalData, GlobalKind, Linkage, Sanitizer, Symbol, TlsModel, Variable, Visibility};
use crate::handle::{Block, Func, Global, Handle, Name, Param};
use crate::value::Value;

/// The column at which LLVM starts the comment on a label.
const COMMENT_COLUMN: usize = 50;

fn is_named(body: &Body, local: impl Into<Value>) -> bool {
    body.name(local).is_some_and(|name| name != Name::EMPTY)
}

impl Printer<'_> {
    /// The words from the linkage to the DLL storage class, each after a space.
    fn linkage_words(&mut self, symbol: &Symbol) {
        let is_hidden = symbol.visibility != Visibility::Default;
        let implies_local = symbol.linkage.is_local() || (is_hidden && symbol.linkage != Linkage::ExternWeak);
        self.optional_word((symbol.linkage != Linkage::External).then(|| symbol.linkage.keyword()));
        self.optional_word((symbol.dso_local && !implies_local).then_some("dso_local"));
        self.optional_word(is_hidden.then(|| symbol.visibility.keyword()));
        self.optional_word(symbol.dll_storage.map(|storage| storage.keyword()));
    }

    fn optional_word(&mut self, word: Option<&str>) {
        if let Some(word) = word {
            self.put(" ");
            self.put(word);
        }
    }

    fn optional_string(&mut self, separator: &str, label: &str, text: Option<Name>) {
        if let Some(text) = text {
            self.put(separator);
            self.put(label);
            self.quoted(" ", text);
        }
    }

    fn section_and_partition(&mut self, symbol: &Symbol, separator: &str) {
        self.optional_string(separator, "section", symbol.section);
        self.optional_string(separator, "partition", symbol.partition);
    }

    fn comdat_and_align(&mut self, data: &GlobalData, separator: &str) {
        if let Some(comdat) = data.symbol.comdat {
            self.put(separator);
            self.put("comdat");
            if Some(comdat) != data.name() {
                self.identifier("($", comdat);
                self.put(")");
            }
        }
        if let Some(align) = data.symbol.align {
            self.put(separator);
            self.numbered("align ", align.bytes(), "");
        }
    }

    /// A variable, alias or ifunc.
    pub(super) fn global_definition(&mut self, global: Global) {
        let data = &self.module[global];
        self.global(global);
        self.put(" =");
        let is_import = data.symbol.linkage == Linkage::External && !self.module.is_defined(global);
        self.optional_word(is_import.then_some("external"));
        self.linkage_words(&data.symbol);
        match data.symbol.thread_local {
            Some(TlsModel::GeneralDynamic) => self.put(" thread_local"),
            Some(model) => self.put(&format!(" thread_local({model})")),
            None => {}
        }
        self.optional_word(data.symbol.unnamed_addr.map(|unnamed| unnamed.keyword()));
        match data.kind {
            GlobalKind::Variable(ref variable) => self.variable(data, variable),
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                self.put(if matches!(data.kind, GlobalKind::Alias(_)) { " alias " } else { " ifunc " });
                self.ty(data.value_type());
                self.put(", ");
                // LLVM leaves the type out before an expression.
                match self.module.constant(target).kind {
                    ConstKind::Expr(_) => self.constant(target),
                    _ => self.typed_constant(target),
                }
                self.section_and_partition(&data.symbol, ", ");
                self.attachments(data.attachments, ", ");
            }
            GlobalKind::Function(_) => {}
        }
        self.put("\n");
    }

    fn variable(&mut self, data: &GlobalData, variable: &Variable) {
        if data.address_space() != 0 {
            self.numbered(" addrspace(", data.address_space(), ")");
        }
        self.optional_word(variable.externally_initialized.then_some("externally_initialized"));
        self.put(if variable.constant { " constant " } else { " global " });
        self.ty(data.value_type());
        if let Some(initializer) = variable.initializer {
            self.put(" ");
            self.constant(initializer);
        }
        self.section_and_partition(&data.symbol, ", ");
        self.optional_string(", ", "code_model", variable.code_model);
        for &sanitizer in Sanitizer::ALL.iter().filter(|&&sanitizer| variable.sanitizers >> sanitizer as u8 & 1 == 1) {
            self.put(", ");
            self.put(sanitizer.keyword());
        }
        self.comdat_and_align(data, ", ");
        self.attachments(data.attachments, ", ");
        self.attr_group_ref(variable.attrs);
    }

    pub(super) fn function(&mut self, func: Func, spill: Spill<'_>) {
        let module = self.module;
        let (data, function, signature, body) =
            (&module[func], module.function(func), module.signature(func), module.body(func));
        let attrs = module.attr_sets(function.attrs);
        self.put("\n");
        self.attr_comment(attrs.function());
        if let Some(body) = body {
            self.locals.enter(module, body);
            self.put("define");
        } else {
            self.put("declare");
            self.attachments(data.attachments, " ");
        }
        self.linkage_words(&data.symbol);
        self.calling_conv(function.conv);
        self.attr_set(attrs.result());
        self.put(" ");
        self.ty(signature.result);
        self.put(" ");
        self.global(func.into());
        self.put("(");
        self.list(signature.params.iter().enumerate(), |p, (at, &ty)| {
            p.ty(ty);
            p.attr_set(attrs.param(at));
            if body.is_some_and(|body| p.has(Feature::NumberedParameters) || is_named(body, Param::from_index(at))) {
                p.put(" ");
                p.value(Param::from_index(at).into());
            }
        });
        self.close_params(signature.variadic, signature.params.len());
        self.optional_word(data.symbol.unnamed_addr.map(|unnamed| unnamed.keyword()));
        self.code_space(data.address_space());
        self.attr_group_ref(attrs.function());
        self.section_and_partition(&data.symbol, " ");
        self.comdat_and_align(data, " ");
        if let Some(align) = function.preferred_align {
            self.numbered(" prefalign(", align.bytes(), ")");
        }
        self.optional_string(" ", "gc", function.gc);
        for (label, constant) in
            [(" prefix ", function.prefix), (" prologue ", function.prologue), (" personality ", function.personality)]
        {
            if let Some(constant) = constant {
                self.put(label);
                self.typed_constant(constant);
            }
        }
        if let Some(body) = body {
            self.attachments(data.attachments, " ");
            self.put(" {\n");
            self.blocks(body, signature.variadic, spill);
            self.put("}");
        }
        self.put("\n");
    }

    fn blocks(&mut self, body: &Body, variadic: bool, spill: Spill<'_>) {
        let mut edges = std::mem::take(&mut self.edges);
        edges.clear();
        for from in body.blocks() {
            edges.extend(body.successors(from).map(|to| (to, from)));
        }
        // LLVM lists the latest edge first.
        edges.reverse();
        edges.sort_by_key(|edge| edge.0);
        for block in body.blocks() {
            if block != body.entry() {
                self.put("\n");
                let edges =
                    edges[edges.partition_point(|edge| edge.0 < block)..].iter().take_while(|edge| edge.0 == block);
                self.label_with_predecessors(body, block, edges.map(|edge| edge.1));
            } else if body.name(block).is_some() {
                self.locals.write_bare(block.into(), &mut self.out);
                self.put(":\n");
            }
            for inst in body.block_insts(block) {
                self.put("  ");
                self.inst(body, inst, variadic);
                self.put("\n");
                self.spill_if_full(spill);
            }
        }
        self.edges = edges;
    }

    fn label_with_predecessors(&mut self, body: &Body, block: Block, predecessors: impl Iterator<Item = Block>) {
        let (start, mut predecessors) = (self.out.len(), predecessors.peekable());
        if !self.has(Feature::NumberedLabels) && !is_named(body, block) {
            self.put("; <label>:");
        }
        self.locals.write_bare(block.into(), &mut self.out);
        self.put(": ");
        self.out.resize(self.out.len().max(start + COMMENT_COLUMN), b' ');
        self.put(if predecessors.peek().is_some() { "; preds = " } else { "; No predecessors!" });
        self.list(predecessors, |p, predecessor| p.value(predecessor.into()));
        self.put("\n");
    }
}
