//! Blocks of metadata, in which a node may mention any other.
//!
//! A uniqued node can be interned only after its operands, or it would not meet its equals. So one that mentions
//! something later stays a draft until the end of its block. Distinct nodes get their handles at once, which ends most
//! cycles; their contents are filled in when the module is no longer shared.

use sinter_ir::di::Kind;
use sinter_ir::{Attachment, Attachments, Global, Metadata, Node, NodeData, NodeOperands};
use smallvec::SmallVec;

use super::decoder::{Decoder, look_up, missing, name};
use super::entries::Item;
use crate::error::{Decoded, Fault};
use crate::schema::codes::metadata;
use crate::schema::debug_info::Layout;
use crate::stream::{Bits, Entry, Fields, Span};

/// A node, some of whose operands are not there yet.
pub(super) struct Draft {
    pub(super) data: NodeData,
    /// The position of each such operand, and the id that it names.
    gaps: SmallVec<[(u32, u32); 4]>,
    id: usize,
    at: usize,
    is_open: bool,
}

/// What a block says about the module as a whole.
#[derive(Default)]
pub(super) struct ModuleLists {
    pub(super) named: Vec<(Vec<u8>, Vec<Node>)>,
    pub(super) attached: Vec<(Global, Attachments)>,
}

/// A record that mentions nodes but makes none, and so waits for the end of its block.
struct Mention {
    at: usize,
    /// Of a named list; `None` for the attachments of a global.
    name: Option<Vec<u8>>,
    fields: Vec<u64>,
}

impl Decoder<'_> {
    pub(super) fn metadata(&mut self, span: Span) -> Decoded<ModuleLists> {
        let (mut contents, mut record) = (self.tables.enter(span), std::mem::take(&mut self.state.locals.record));
        let (mut drafts, mut mentions, mut list_name) = (Vec::new(), Vec::new(), Vec::new());
        while let entry @ (Entry::Record(_) | Entry::Block(_)) = contents.next(&mut record)? {
            let (Entry::Record(code), at) = (entry, contents.entry_at) else { continue };
            match code {
                metadata::NAME => list_name = Fields(&record).bytes().collect(),
                metadata::NAMED_LIST | metadata::GLOBAL_ATTACHMENT => {
                    let name = (code == metadata::NAMED_LIST).then(|| std::mem::take(&mut list_name));
                    mentions.push(Mention { at, name, fields: record.clone() });
                }
                metadata::INDEX | metadata::INDEX_OFFSET => {}
                metadata::STRINGS => self.strings(Fields(&record), contents.blob).map_err(|fault| fault.at(at))?,
                _ => {
                    let item = self.item(code, Fields(&record), at, &mut drafts).map_err(|fault| fault.at(at))?;
                    self.state.metadata.push(item);
                }
            }
        }
        self.state.locals.record = record;
        self.finish_drafts(&mut drafts)?;

        let mut lists = ModuleLists::default();
        for mention in mentions {
            let at = mention.at;
            self.mention(mention, &mut lists).map_err(|fault| fault.at(at))?;
        }
        Ok(lists)
    }

    fn mention(&self, mention: Mention, lists: &mut ModuleLists) -> Decoded<()> {
        let mut fields = Fields(&mention.fields);
        match mention.name {
            Some(name) => lists.named.push((name, fields.0.iter().map(|&id| self.node(id)).collect::<Decoded<_>>()?)),
            None => {
                let global = self.constant(fields.next()?)?.as_global().ok_or("only a global has attachments here")?;
                lists.attached.push((global, self.attachments(fields)?));
            }
        }
        Ok(())
    }

    /// The blob has the lengths of the strings, and then their characters.
    fn strings(&mut self, mut fields: Fields<'_>, blob: &[u8]) -> Decoded<()> {
        const DAMAGED: &str = "these strings do not fit their record";
        let (count, offset) = (fields.next()?, fields.next_u32()?);
        let (lengths, mut characters) = blob.split_at_checked(offset as usize).ok_or(DAMAGED)?;
        let mut lengths = Bits { bytes: lengths, at: 0 };
        for _ in 0..count {
            let len = usize::try_from(lengths.vbr(6)?).ok().filter(|_| lengths.at <= 8 * lengths.bytes.len());
            let text = len.and_then(|len| characters.split_off(..len)).ok_or(DAMAGED)?;
            self.state.metadata.push(Item::Ready(self.module.md_string(text)));
        }
        Ok(())
    }

    fn item(&mut self, code: u32, mut fields: Fields<'_>, at: usize, drafts: &mut Vec<Option<Draft>>) -> Decoded<Item> {
        let (id, gaps) = (self.state.metadata.len(), SmallVec::new());
        let data = NodeData { kind: None, distinct: code == metadata::DISTINCT_TUPLE, operands: Default::default() };
        let mut draft = Draft { data, gaps, id, at, is_open: false };
        match code {
            metadata::STRING => return Ok(Item::Ready(Metadata::string(name(self.module, fields)))),
            metadata::VALUE => {
                let (ty, id) = (self.tables.ty(fields.next()?)?, fields.next_u32()?);
                let constant = self.state.values.get(id as usize).and_then(|known| known.value.as_const());
                return Ok(constant.map_or(Item::Local(id, ty), |constant| Item::Ready(constant.into())));
            }
            metadata::ARG_LIST => {
                let listed = &mut self.state.locals.listed;
                let start = listed.len() as u32;
                listed.extend_from_slice(fields.0);
                return Ok(Item::List(start, listed.len() as u32));
            }
            metadata::TUPLE | metadata::DISTINCT_TUPLE => self.tuple_operands(&mut draft, fields)?,
            _ => {
                let layout = Layout::of_record(code, fields.0).ok_or_else(|| Fault::unknown("metadata", code))?;
                self.debug_node(&mut draft, layout, fields)?;
            }
        }
        if draft.gaps.is_empty() {
            return Ok(Item::Ready(self.module.intern_node(draft.data).into()));
        }
        let item = match draft.data.distinct {
            true => Item::Ready(self.module.reserve_node().into()),
            false => Item::Draft(drafts.len() as u32),
        };
        drafts.push(Some(draft));
        Ok(item)
    }

    /// Adds operands to `draft`, from references.
    pub(super) fn tuple_operands(&self, draft: &mut Draft, references: Fields<'_>) -> Decoded<()> {
        let (mut operands, first) = (draft.data.operands.to_vec(), draft.data.operands.len());
        operands.reserve_exact(references.len());
        operands.resize(first + references.len(), None);
        draft.data.operands = operands.into();
        (first..).zip(references.0).try_for_each(|(position, &reference)| self.refer(draft, position, reference))
    }

    /// Makes the metadata whose id is one less than `reference` an operand of `draft`, now or later.
    #[inline]
    pub(super) fn refer(&self, draft: &mut Draft, position: usize, reference: u64) -> Decoded<()> {
        let Some(id) = reference.checked_sub(1) else { return Ok(()) };
        let id = u32::try_from(id).map_err(|_| missing("metadata", id))?;
        match self.state.metadata.get(id as usize) {
            Some(&Item::Ready(operand)) => self.set_operand(&mut draft.data, position, operand),
            _ => draft.gaps.push((position as u32, id)),
        }
        Ok(())
    }

    /// Finishes each draft after the drafts that it mentions.
    fn finish_drafts(&mut self, drafts: &mut [Option<Draft>]) -> Decoded<()> {
        let mut stack: Vec<usize> = (0..drafts.len()).rev().collect();
        while let Some(index) = stack.pop() {
            let Some(mut draft) = drafts[index].take() else { continue };
            if std::mem::replace(&mut draft.is_open, true) {
                let at = draft.at;
                self.finish_draft(draft).map_err(|fault| fault.at(at))?;
                continue;
            }
            stack.push(index);
            for &(_, id) in &draft.gaps {
                let Some(&Item::Draft(other)) = self.state.metadata.get(id as usize) else { continue };
                match &drafts[other as usize] {
                    Some(Draft { is_open: false, .. }) => stack.push(other as usize),
                    // A cycle of uniqued nodes needs a handle ahead of its contents.
                    _ => self.state.metadata[id as usize] = Item::Ready(self.module.reserve_node().into()),
                }
            }
            drafts[index] = Some(draft);
        }
        Ok(())
    }

    fn finish_draft(&mut self, Draft { mut data, gaps, id, .. }: Draft) -> Decoded<()> {
        for (position, id) in gaps {
            self.set_operand(&mut data, position as usize, self.operand_of_node(id.into())?);
        }
        match self.state.metadata[id] {
            Item::Ready(reserved) => {
                // As in LLVM, a node that mentions itself has an identity.
                data.distinct |= data.operands.contains(&Some(reserved));
                self.state.unfinished_nodes.push((reserved.as_node().expect("a draft is a node"), data));
            }
            _ => self.state.metadata[id] = Item::Ready(self.module.intern_node(data).into()),
        }
        Ok(())
    }

    fn operand_of_node(&self, id: u64) -> Decoded<Metadata> {
        match look_up(&self.state.metadata, id, "metadata")? {
            Item::Ready(operand) => Ok(operand),
            _ => Err("a node cannot hold a value that belongs to a function".into()),
        }
    }

    #[inline]
    pub(super) fn node(&self, id: u64) -> Decoded<Node> {
        self.operand_of_node(id)?.as_node().ok_or_else(|| missing("node", id))
    }

    /// A `!DIArgList` where no location is expected. It can only list constants.
    pub(super) fn list_as_node(&self, ids: &[u64]) -> Decoded<Node> {
        let operands = ids.iter().map(|&id| self.operand_of_node(id).map(Some)).collect::<Decoded<NodeOperands>>()?;
        if operands.iter().flatten().any(|operand| operand.as_const().is_none()) {
            return Err("a `!DIArgList` lists values".into());
        }
        Ok(self.module.intern_node(NodeData { kind: Some(Kind::ArgList), distinct: false, operands }))
    }

    /// Pairs of a kind and a node.
    pub(super) fn attachments(&self, mut fields: Fields<'_>) -> Decoded<Attachments> {
        let mut all = SmallVec::<[Attachment; 8]>::new();
        while let Some(kind) = fields.optional() {
            let kind = *self.tables.metadata_kinds.get(&kind).ok_or_else(|| missing("kind of metadata", kind))?;
            all.push(Attachment { kind, node: self.node(fields.next()?)? });
        }
        Ok(self.module.attachment_list(&all))
    }
}
