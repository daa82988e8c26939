//! The state of one encoding thread. The files beside this one each add the methods for one kind of block or record.

use sinter_ir::{Module, Type};

use super::ids::{Constants, Locals, MetadataIds};
use super::survey::Survey;
use crate::stream::StreamWriter;

#[derive(Clone)]
pub(super) struct Encoder<'a> {
    pub(super) module: &'a Module,
    pub(super) survey: &'a Survey,
    pub(super) out: StreamWriter,
    /// Those of the record that is being made.
    pub(super) fields: Vec<u64>,
    /// The id of the next value: globals come first, then the module's constants, and then what a function adds.
    pub(super) next_value: u32,
    pub(super) constants: Constants,
    pub(super) metadata: MetadataIds,
    pub(super) locals: Locals,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(module: &'a Module, survey: &'a Survey) -> Self {
        let (out, fields, constants, metadata, locals) = Default::default();
        Self { module, survey, out, fields, next_value: 0, constants, metadata, locals }
    }

    /// Numbers the globals, and the constants and metadata that belong to the module as a whole.
    pub(super) fn collect_shared(&mut self) {
        let module = self.module;
        module.globals().for_each(|global| self.number_global(global));
        for global in module.globals() {
            module[global].kind.operands().for_each(|operand| self.collect_constant(operand));
        }
        self.survey.shared_nodes.iter().for_each(|&node| self.collect_metadata(node.into()));
    }

    #[inline(always)]
    pub(super) fn push(&mut self, field: impl Into<u64>) {
        self.fields.push(field.into());
    }

    #[inline(always)]
    pub(super) fn push_type(&mut self, ty: Type) {
        self.fields.push(self.survey.types.id(ty));
    }

    pub(super) fn push_text(&mut self, text: &[u8]) {
        self.fields.extend(text.iter().map(|&byte| u64::from(byte)));
    }

    /// Writes the fields so far as one record.
    #[inline(always)]
    pub(super) fn emit(&mut self, code: u32) {
        self.out.record(code, &self.fields);
        self.fields.clear();
    }
}
