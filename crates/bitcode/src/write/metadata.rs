//! Numbering metadata, and writing its blocks.
//!
//! A block has strings, values, distinct nodes, and then uniqued nodes with each after its operands: the order in which
//! a reader has to hold back the least.

use sinter_ir::di::{FieldType, Kind, dw};
use sinter_ir::{Attachments, Const, Inst, Int, Module, Node, NodeData, Value, ValueKind};

use super::encoder::Encoder;
use super::ids::Block;
use super::shapes;
use crate::schema::codes::metadata;
use crate::stream::StreamWriter;

/// For what has been collected and has no id yet.
const COLLECTED: u32 = u32::MAX;

/// Whether the sizes of a debug type have to be written as metadata, since one of them is a node.
pub(super) fn has_computed_size(data: &NodeData) -> bool {
    let mut fields = data.kind.map_or(&[][..], Kind::fields).iter().zip(&data.operands);
    fields.any(|(field, operand)| {
        field.ty == FieldType::UnsignedOrNode && operand.is_some_and(|size| size.as_value().is_some())
    })
}

/// The metadata that a record names for one operand of a node, if it names any.
#[inline]
pub(super) fn stored_operand(module: &Module, data: &NodeData, position: usize) -> Option<Value> {
    let operand = data.operand(position)?;
    if let Some(value) = operand.as_value() {
        return value.as_const().is_none_or(|constant| !names_removed_global(module, constant)).then_some(value);
    }
    match data.kind?.fields().get(position)?.ty {
        FieldType::SignedOrNode => {}
        FieldType::UnsignedOrNode if has_computed_size(data) => {}
        _ => return None,
    }
    let bits = module.md_as_number(operand)? as u64;
    if !data.is(Kind::GenericSubrange) {
        return Some(module.const_wide(Int::new(64, bits)).into());
    }
    let operands = [dw::DW_OP_consts, bits].map(|number| Some(module.md_number(number.into())))[..].into();
    Some(module.intern_node(NodeData { kind: Some(Kind::Expression), distinct: false, operands }).into())
}

fn names_removed_global(module: &Module, constant: Const) -> bool {
    module.strip_const_casts(constant).as_global().is_some_and(|global| module.is_removed(global))
}

impl Encoder<'_> {
    /// One more than the id of `item`, or 0 for none.
    #[inline]
    pub(super) fn reference(&self, item: Option<Value>) -> u64 {
        item.map_or(0, |item| self.metadata.get(item).into())
    }

    #[inline]
    pub(super) fn metadata_id(&self, item: impl Into<Value>) -> u32 {
        self.metadata.get(item.into()).wrapping_sub(1)
    }

    pub(super) fn arg_list_id(&self, inst: Inst) -> u32 {
        self.metadata.arg_lists[&inst]
    }

    #[inline]
    pub(super) fn collect_metadata(&mut self, item: Value) {
        if self.metadata.get(item) == 0 {
            self.collect_new_metadata(item);
        }
    }

    pub(super) fn collect_arg_list(&mut self, inst: Inst, locations: &[Value]) {
        locations.iter().for_each(|&location| self.collect_metadata(location));
        self.metadata.block.arg_lists.push((inst, locations.to_vec()));
    }

    fn collect_new_metadata(&mut self, root: Value) {
        let mut searched = self.metadata.block.distinct.len();
        self.metadata.stack.push((root, false));
        loop {
            while let Some((item, has_its_operands)) = self.metadata.stack.pop() {
                self.visit(item, has_its_operands);
            }
            // Distinct nodes wait until no uniqued one is open, so that a cycle through them breaks at them.
            let Some(node) = self.metadata.block.distinct.get(searched).and_then(|item| item.as_node()) else { return };
            self.visit_operands(node);
            searched += 1;
        }
    }

    #[inline]
    fn visit(&mut self, item: Value, has_its_operands: bool) {
        let ids = &mut self.metadata;
        if has_its_operands {
            return ids.block.uniqued.push(item);
        } else if ids.get(item) != 0 {
            return;
        }
        ids.set(item, COLLECTED);
        match item.kind() {
            ValueKind::String(_) => ids.block.strings.push(item),
            ValueKind::Node(node) if self.module.node(node).distinct => ids.block.distinct.push(item),
            ValueKind::Node(node) => {
                ids.stack.push((item, true));
                self.visit_operands(node);
            }
            _ => {
                ids.block.values.push(item);
                item.as_const().into_iter().for_each(|constant| self.collect_constant(constant));
            }
        }
    }

    fn visit_operands(&mut self, node: Node) {
        let data = self.module.node(node);
        for operand in (0..data.operands.len()).rev().filter_map(|position| stored_operand(self.module, data, position))
        {
            if self.metadata.get(operand) == 0 {
                self.metadata.stack.push((operand, false));
            }
        }
    }

    pub(super) fn module_metadata(&mut self) {
        let module = self.module;
        self.out.enter(&shapes::METADATA);
        self.collected_metadata();
        for (name, nodes) in module.all_named_metadata() {
            self.out.text_record(metadata::NAME, &[], module.bytes(name));
            nodes.iter().for_each(|&node| self.push(self.metadata_id(node)));
            self.emit(metadata::NAMED_LIST);
        }
        for global in module.globals().filter(|&global| module[global].attachments != Attachments::NONE) {
            if module.as_func(global).is_none_or(|func| module.body(func).is_none()) {
                self.push(self.constant_id(global.into()));
                self.push_attachments(module[global].attachments);
                self.emit(metadata::GLOBAL_ATTACHMENT);
            }
        }
        self.out.leave();
        self.metadata.block = Block::default();
        self.close_constants(true);
    }

    pub(super) fn function_metadata(&mut self) {
        if self.metadata.block.items().next().is_some() || !self.metadata.block.arg_lists.is_empty() {
            self.out.enter(&shapes::METADATA);
            self.collected_metadata();
            self.out.leave();
        }
    }

    /// Takes back the ids that a function gave out.
    pub(super) fn close_function_metadata(&mut self) {
        let ids = &mut self.metadata;
        let mut block = std::mem::take(&mut ids.block);
        for item in block.items() {
            ids.set(item, 0);
            ids.count -= 1;
        }
        ids.count -= block.arg_lists.drain(..).count() as u32;
        [&mut block.strings, &mut block.values, &mut block.distinct, &mut block.uniqued]
            .into_iter()
            .for_each(Vec::clear);
        ids.block = block;
        // Clearing a table costs its capacity, which one large function must not set for all later ones.
        (ids.locals, ids.arg_lists) = Default::default();
    }

    fn collected_metadata(&mut self) {
        let block = std::mem::take(&mut self.metadata.block);
        for item in block.items() {
            self.metadata.count += 1;
            self.metadata.set(item, self.metadata.count);
        }
        self.strings(&block.strings);
        for &value in &block.values {
            self.push_type(self.type_of(value));
            self.push(self.value_id(value));
            self.emit(metadata::VALUE);
        }
        block.distinct.iter().chain(&block.uniqued).filter_map(|item| item.as_node()).for_each(|node| self.node(node));
        for (inst, locations) in &block.arg_lists {
            self.metadata.arg_lists.insert(*inst, self.metadata.count);
            self.metadata.count += 1;
            locations.iter().for_each(|&location| self.push(self.metadata_id(location)));
            self.emit(metadata::ARG_LIST);
        }
        self.metadata.block = block;
    }

    /// One blob has the lengths of the strings, and then their characters.
    fn strings(&mut self, strings: &[Value]) {
        if strings.is_empty() {
            return;
        }
        let module = self.module;
        let texts = strings.iter().filter_map(|item| module.md_as_bytes(item.as_metadata()?));
        let mut lengths = StreamWriter::default();
        texts.clone().for_each(|text| lengths.vbr(text.len() as u64, 6));
        let mut blob = lengths.take();
        let fields = [strings.len() as u64, blob.len() as u64];
        texts.for_each(|text| blob.extend_from_slice(text));
        self.out.blob_record(metadata::STRINGS, &fields, &blob);
    }

    fn node(&mut self, node: Node) {
        let data = self.module.node(node);
        let code = match data.kind {
            None => {
                self.push_references(data, 0);
                if data.distinct { metadata::DISTINCT_TUPLE } else { metadata::TUPLE }
            }
            Some(Kind::ArgList) => {
                self.push_references(data, 0);
                self.fields.retain_mut(|reference| reference.checked_sub(1).map(|id| *reference = id).is_some());
                metadata::ARG_LIST
            }
            Some(kind) => self.debug_node(kind, data),
        };
        self.emit(code);
    }

    /// The operands of a node, from the one at `first`.
    pub(super) fn push_references(&mut self, data: &NodeData, first: usize) {
        for position in first..data.operands.len() {
            self.push(self.reference(stored_operand(self.module, data, position)));
        }
    }

    pub(super) fn push_attachments(&mut self, list: Attachments) {
        for attachment in self.module.attachments(list) {
            self.push(self.survey.metadata_kinds.id(attachment.kind));
            self.push(self.metadata_id(attachment.node));
        }
    }
}
