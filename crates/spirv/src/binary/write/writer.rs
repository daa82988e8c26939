//! The state of the writer, and how it adds a value.

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};
use sinter_ir::{Body, Const, Func, Global, Module, Node, Type};

use super::locals::{Locals, Typed};
use super::options::{Version, WriteOptions};
use super::pointees::Pointees;
use super::sections::{Id, Sections};
use super::type_table::Types;
use crate::binary::forms::{Layouts, MAX_DEPTH};
use crate::binary::grammar::Builtin;
use crate::binary::refusal::{Result, refuse};

/// A function as its callers see it.
pub(super) struct Header {
    pub(super) id: Id,
    pub(super) result: Id,
    pub(super) params: Vec<Id>,
}

pub(super) struct Writer<'m> {
    pub(super) module: &'m Module,
    pub(super) out: Sections,
    pub(super) warnings: Vec<String>,
    pub(super) layouts: Layouts,
    pub(super) pointees: Pointees,
    pub(super) types: Types,
    /// Each constant under the type that it was written with.
    pub(super) constants: FxHashMap<(Const, Id), Id>,
    /// The constants that are made of addresses, which only a driver can work out.
    pub(super) late_constants: FxHashSet<Id>,
    pub(super) specializations: FxHashMap<u32, (Const, Id)>,
    pub(super) samplers: FxHashMap<[u32; 3], Id>,
    /// `None` while a variable's initialiser is being written.
    pub(super) variables: FxHashMap<Global, Option<Typed>>,
    pub(super) headers: FxHashMap<Func, Header>,
    pub(super) builtins: FxHashMap<Func, Builtin>,
    /// The functions that rule out contraction in every kernel that reaches them, whatever that kernel allows.
    pub(super) fenced: FxHashSet<Global>,
    /// The functions with arithmetic that must be rounded at each step.
    pub(super) strict_functions: FxHashSet<Global>,
    /// The string with the path of each `DIFile`.
    pub(super) paths: FxHashMap<Node, Id>,
    /// The function that is being written. Outside of one, operations become constants.
    pub(super) function: Option<(Func, &'m Body)>,
    pub(super) locals: Locals,
    depth: u32,
}

impl<'m> Writer<'m> {
    pub(super) fn new(module: &'m Module, layouts: Layouts, options: &WriteOptions, warnings: Vec<String>) -> Self {
        let limit = options.max_version.unwrap_or(Version::V1_4);
        Self {
            module,
            out: Sections::new(limit, options.max_version.or(Version::of(module)).unwrap_or(limit)),
            warnings,
            layouts,
            pointees: Pointees::infer(module),
            types: Types::default(),
            constants: FxHashMap::default(),
            late_constants: FxHashSet::default(),
            specializations: FxHashMap::default(),
            samplers: FxHashMap::default(),
            variables: FxHashMap::default(),
            headers: FxHashMap::default(),
            builtins: FxHashMap::default(),
            fenced: FxHashSet::default(),
            strict_functions: FxHashSet::default(),
            paths: FxHashMap::default(),
            function: None,
            locals: Locals::default(),
            depth: 0,
        }
    }

    /// Adds an instruction with a result of type `ty`.
    pub(super) fn add(&mut self, op: Op, ty: Id, operands: &[Id]) -> Result<Typed> {
        let id = self.out.fresh_id();
        if self.function.is_some() {
            self.out.code.push_all(op, &[&[ty, id], operands])?;
            self.locals.last_added = id;
        } else {
            self.out.globals.push_all(Op::SpecConstantOp, &[&[ty, id, op as u32], operands])?;
            self.late_constants.insert(id);
        }
        Ok(Typed { id, ty })
    }

    /// Runs `inner` for a part of a type or a constant.
    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_DEPTH {
            return refuse(format!("a type or a constant nests more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// Runs `inner` as if outside any function.
    pub(super) fn at_top_level<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let function = self.function.take();
        let result = self.nested(inner);
        self.function = function;
        result
    }

    pub(super) fn spell(&self, ty: Type) -> String {
        self.module.speller().ty(ty)
    }
}
