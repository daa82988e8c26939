//! What the ids in one function stand for.

use rustc_hash::FxHashMap;
use sinter_ir::{Block, Builder, Inst, Module, Op, Type, Value};

use super::error::{Result, malformed};
use super::file::{Entry, File};
use super::stream::{Id, Instruction};
use crate::binary::grammar::has_typed_result;

/// A value with its SPIR-V type, which knows what a pointer points to.
#[derive(Clone, Copy)]
pub(super) struct Typed {
    pub(super) value: Value,
    pub(super) ty: Id,
}

/// The builtins that have been declared, by their instruction and its types.
pub(super) type Callees = FxHashMap<smallvec::SmallVec<[u32; 10]>, sinter_ir::Func>;

pub(super) struct Scope<'r, 'a> {
    pub(super) file: &'r File<'a>,
    pub(super) module: &'r Module,
    pub(super) build: Builder<'r>,
    pub(super) callees: &'r mut Callees,
    /// How many deferred constants are being turned into instructions.
    pub(super) depth: u32,
    code: &'r [Instruction<'a>],
    values: FxHashMap<Id, Typed>,
    blocks: FxHashMap<Id, Block>,
    /// What stands in for each value that was used ahead of its definition, as some producers order their blocks.
    stand_ins: FxHashMap<Id, Inst>,
    /// The type of every result, once there is such a value.
    result_types: Option<FxHashMap<Id, Id>>,
}

impl<'r, 'a> Scope<'r, 'a> {
    pub(super) fn new(
        file: &'r File<'a>,
        build: Builder<'r>,
        code: &'r [Instruction<'a>],
        callees: &'r mut Callees,
    ) -> Self {
        let values = FxHashMap::with_capacity_and_hasher(code.len(), Default::default());
        let (blocks, stand_ins) = Default::default();
        Self {
            file,
            module: build.module,
            build,
            callees,
            depth: 0,
            code,
            values,
            blocks,
            stand_ins,
            result_types: None,
        }
    }

    pub(super) fn add_block(&mut self, id: Id) -> Result {
        let block = self.build.body.append_block(self.file.annotations.name(id));
        self.blocks.insert(id, block).map_or(Ok(()), |_| malformed(format!("%{id} is defined twice")))
    }

    pub(super) fn block(&self, id: Id) -> Result<Block> {
        self.blocks
            .get(&id)
            .map_or_else(|| malformed(format!("%{id} is not a block of this function")), |&block| Ok(block))
    }

    pub(super) fn define(&mut self, id: Id, typed: Typed) -> Result {
        let Typed { value, ty } = typed;
        if self.build.type_of(value) != self.file.ty(ty)? {
            return malformed("its operands do not give its result type");
        }
        match (self.values.insert(id, typed), self.stand_ins.remove(&id)) {
            (None, _) => Ok(()),
            (Some(early), Some(stand_in)) if early.ty == ty && early.value != value => {
                self.build.body.replace(stand_in, value);
                Ok(())
            }
            _ => malformed(format!("%{id} is defined twice, or by itself")),
        }
    }

    /// Whether every value that was used has been defined.
    pub(super) fn finish(&self) -> Result {
        self.stand_ins.keys().min().map_or(Ok(()), |id| malformed(format!("%{id} is used, but is not a value")))
    }

    /// The value of `id`, unless it is a deferred constant.
    pub(super) fn look_up(&mut self, id: Id) -> Result<Result<Typed, Instruction<'a>>> {
        if let Some(&typed) = self.values.get(&id) {
            return Ok(Ok(typed));
        }
        match self.file.entries.get(&id) {
            Some(Entry::Const(constant)) => Ok(Ok(Typed { value: constant.value.into(), ty: constant.ty })),
            Some(&Entry::Deferred(inst)) => Ok(Err(inst)),
            _ => self.stand_in(id).map(Ok),
        }
    }

    fn stand_in(&mut self, id: Id) -> Result<Typed> {
        let results = self.code.iter().filter(|inst| has_typed_result(inst.op));
        let results = results.filter_map(|inst| inst.operands.0.first_chunk().map(|&[ty, id]| (id, ty)));
        let Some(&ty) = self.result_types.get_or_insert_with(|| results.collect()).get(&id) else {
            return malformed(format!("%{id} is not a value"));
        };
        let inst = self.build.inst(Op::Freeze, self.file.sized(ty)?, &[]);
        self.stand_ins.insert(id, inst);
        Ok(*self.values.entry(id).or_insert(Typed { value: inst.into(), ty }))
    }

    pub(super) fn is_stand_in(&self, value: Value) -> bool {
        value
            .as_inst()
            .is_some_and(|inst| self.build.body.operands(inst).is_empty() && self.build.body[inst].op == Op::Freeze)
    }

    /// The type that a pointer's SPIR-V type points to.
    pub(super) fn pointee(&self, pointer: Typed) -> Result<Type> {
        self.file.sized(self.file.pointee(pointer.ty)?)
    }
}
