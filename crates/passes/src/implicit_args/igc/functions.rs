//! `!igc.functions`: what kind of function each is, and its list of implicit arguments.

use rustc_hash::FxHashMap;
use sinter_ir::{Func, Metadata, Module, Node, Type};

use super::arg::{Arg, Class, Id};
use crate::implicit_args::error::Result;
use crate::implicit_args::tuple::{Tuple, with_operand};

const FUNCTIONS: &str = "igc.functions";
const FUNCTION_TYPE: &str = "function_type";
const EXPLICIT_ARGS: &str = "arg_desc";
const LIST: &str = "implicit_arg_desc";
const PARAM: &str = "explicit_arg_num";
const OFFSET: &str = "struct_arg_offset";

/// The operands of an entry.
const FUNCTION: usize = 0;
const INFO: usize = 1;

/// What the metadata says of one function.
pub(super) struct Entry {
    pub(super) is_kernel: bool,
    args: Vec<Arg>,
    /// The node of each of `args`, which may hold more than they do.
    nodes: Vec<Node>,
    /// The operands of its info node, but for the list.
    others: Vec<Node>,
    /// Where the list goes among those.
    list_position: usize,
    /// Where the entry is in `!igc.functions`.
    position: usize,
    is_edited: bool,
}

impl Entry {
    pub(super) fn args(&self) -> &[Arg] {
        &self.args
    }

    /// Empties the list, which is then written even if there was none.
    pub(super) fn clear(&mut self) {
        self.args.clear();
        self.nodes.clear();
        self.is_edited = true;
    }

    pub(super) fn push(&mut self, module: &Module, arg: Arg) {
        let int = |number: u32| module.md_int(Type::I32, number.into());
        let field = |tag, number: Option<u32>| Some(module.tuple([module.md_string(tag), int(number?)]).into());
        let operands = [Some(int(arg.id.number())), field(PARAM, arg.param), field(OFFSET, arg.offset)];
        self.nodes.push(module.tuple(operands.into_iter().flatten()));
        self.args.push(arg);
        self.is_edited = true;
    }

    fn read(module: &Module, func: Func, info: Tuple<'_>, position: usize) -> Result<Self> {
        let kind =
            info.field(FUNCTION_TYPE).ok_or_else(|| info.malformed(format_args!("`{FUNCTION_TYPE}` is missing")))?;
        let is_kernel = match kind.int(1)? {
            0 => true,
            1 | 2 => false,
            other => return Err(kind.malformed(format_args!("{other} is no function type"))),
        };
        let mut fields = info.tuples(0)?;
        let (list_position, list) = match fields.iter().position(|field| field.is_tagged(LIST)) {
            Some(found) => (found, fields.remove(found).tuples(1)?),
            None => {
                let precedes = |field: &Tuple<'_>| field.is_tagged(FUNCTION_TYPE) || field.is_tagged(EXPLICIT_ARGS);
                (fields.iter().rposition(precedes).map_or(0, |last| last + 1), Vec::new())
            }
        };
        if fields.iter().any(|field| field.is_tagged(LIST)) {
            return Err(info.malformed(format_args!("`{LIST}` occurs twice")));
        }
        let args = list.iter().map(|&arg| read_arg(module, func, arg)).collect::<Result<_>>()?;
        let [nodes, others] = [list, fields].map(|tuples| tuples.iter().map(|tuple| tuple.node).collect());
        Ok(Self { is_kernel, args, nodes, others, list_position, position, is_edited: false })
    }

    fn info(&self, module: &Module) -> Node {
        let list = [module.md_string(LIST)].into_iter().chain(self.nodes.iter().map(|&node| Metadata::from(node)));
        let mut fields = self.others.clone();
        fields.insert(self.list_position, module.tuple(list));
        module.tuple(fields)
    }
}

fn read_arg(module: &Module, func: Func, node: Tuple<'_>) -> Result<Arg> {
    let number = node.int(0)?;
    let id = Id::new(number).ok_or_else(|| node.malformed(format_args!("{number} is no implicit argument")))?;
    let field =
        |tag| node.field(tag).ok_or_else(|| node.malformed(format_args!("`{}` needs `{tag}`", id.name())))?.int(1);
    let (param, offset) = match id.class() {
        Class::Unique | Class::Intrinsic => (None, None),
        Class::Numbered | Class::Offset => (Some(field(PARAM)?), None),
        Class::StructPiece => (Some(field(PARAM)?), Some(field(OFFSET)?)),
    };
    if let Some(param) = param.filter(|&param| param as usize >= module.signature(func).params.len()) {
        return Err(node.malformed(format_args!("`@{}` has no parameter {param}", module.global_text(func))));
    }
    Ok(Arg { id, param, offset })
}

/// All of `!igc.functions`.
pub(super) struct Functions(FxHashMap<Func, Entry>);

impl Functions {
    pub(super) fn read(module: &Module) -> Result<Self> {
        let mut entries = FxHashMap::default();
        // A function that was removed leaves `null` behind.
        for (position, node) in Tuple::named(module, FUNCTIONS).enumerate().filter(|(_, node)| !node.is_null(FUNCTION))
        {
            let func = node.func(FUNCTION)?;
            if module.is_removed(func) {
                continue;
            }
            if entries.insert(func, Entry::read(module, func, node.tuple(INFO)?, position)?).is_some() {
                return Err(node.malformed(format_args!("`@{}` is listed again", module.global_text(func))));
            }
        }
        Ok(Self(entries))
    }

    pub(super) fn get_mut(&mut self, func: Func) -> Option<&mut Entry> {
        self.0.get_mut(&func)
    }

    /// The list of `func`; empty if it has no entry.
    pub(super) fn args(&self, func: Func) -> &[Arg] {
        self.0.get(&func).map_or(&[], Entry::args)
    }

    pub(super) fn contains(&self, func: Func) -> bool {
        self.0.contains_key(&func)
    }

    pub(super) fn is_kernel(&self, func: Func) -> bool {
        self.0.get(&func).is_some_and(|entry| entry.is_kernel)
    }

    /// Writes back the lists that were edited. Returns whether any now differs.
    pub(super) fn write(&self, module: &mut Module) -> bool {
        let mut changed = false;
        for entry in self.0.values().filter(|entry| entry.is_edited) {
            let old = module.named_metadata_mut(FUNCTIONS)[entry.position];
            let new = with_operand(module, old, INFO, entry.info(module));
            module.named_metadata_mut(FUNCTIONS)[entry.position] = new;
            changed |= new != old;
        }
        changed
    }
}
