//! Writing a kernel in the style of some compiler: its parameters, variables, index arithmetic and loops.

use sinter_gpu::Query;
use sinter_gpu::plan::Arg;

use super::target::Spelling;
use crate::types::list;
use crate::writer::{Code, Unit};

/// What stands for the kernel's name until it is known not to be a second launch of an earlier one.
pub(super) const UNNAMED: &str = "KERNEL";

/// Where a size that a kernel needs comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Literal,
    Argument {
        constant: bool,
    },
    /// A work-item function, where there is one for it.
    Builtin,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum IndexType {
    Size,
    Int,
    Unsigned,
}

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) index_type: IndexType,
    pub(super) sizes: Source,
    /// Whether variables are on the stack, as in unoptimised code.
    pub(super) is_raw: bool,
}

/// The parts of a kernel, with the arguments of its launch.
#[derive(Default)]
pub(super) struct Written {
    /// The type and address space of each parameter.
    pub(super) types: Vec<(String, u32)>,
    pub(super) parameters: String,
    pub(super) body: String,
    pub(super) helpers: Vec<String>,
    pub(super) variable: Option<String>,
    pub(super) args: Vec<Arg>,
    /// The size of group that it declares.
    pub(super) bound: Option<[u64; 3]>,
}

/// A named value, which unoptimised code keeps on the stack.
#[derive(Clone)]
pub(super) struct Local {
    pub(super) ty: String,
    text: String,
    is_slot: bool,
}

/// A kernel that is being written, which is to do `stage`.
pub(super) struct Kernel<'a, S> {
    pub(super) unit: &'a mut Unit,
    pub(super) spelling: Spelling,
    pub(super) stage: &'a S,
    pub(super) style: Style,
    pub(super) code: Code,
    /// The type of indices.
    pub(super) int: &'static str,
    parameters: Vec<String>,
    pub(super) written: Written,
}

impl<'a, S> Kernel<'a, S> {
    pub(super) fn new(unit: &'a mut Unit, spelling: Spelling, style: Style, stage: &'a S) -> Self {
        let int = if style.index_type == IndexType::Size { "i64" } else { "i32" };
        Self {
            unit,
            spelling,
            stage,
            style,
            code: Code::new(),
            int,
            parameters: Vec::new(),
            written: Written::default(),
        }
    }

    pub(super) fn finish(mut self) -> Written {
        self.code.effect("ret void");
        Written { parameters: list(self.parameters), body: self.code.finish(), ..self.written }
    }

    /// Writes `body` behind a test.
    pub(super) fn when(&mut self, condition: &str, body: impl FnOnce(&mut Self)) {
        let [inside, after] = ["inside", "after"].map(|stem| self.code.name(stem));
        self.code.effect(format_args!("br i1 {condition}, label {inside}, label {after}"));
        self.code.start(&inside);
        body(self);
        self.code.fall_into(&after);
    }

    /// A variable in local memory, as a pointer to its first element.
    pub(super) fn local_array(&mut self, element: &str, len: u64) -> String {
        let ty = format!("[{len} x {element}]");
        self.written.variable = Some(format!("@{UNNAMED}.shared = internal addrspace(3) global {ty} undef, align 4"));
        format!("getelementptr inbounds ({ty}, {} @{UNNAMED}.shared, i64 0, i64 0)", self.unit.pointer(&ty, 3))
    }

    pub(super) fn bind(&mut self, ty: &str, value: String) -> Local {
        if !self.style.is_raw {
            return Local { ty: ty.to_owned(), text: value, is_slot: false };
        }
        let space = self.spelling.stack_space();
        let suffix = if space == 0 { String::new() } else { format!(", addrspace({space})") };
        let slot =
            Local { ty: ty.to_owned(), text: self.code.alloca(format_args!("{ty}, align 8{suffix}")), is_slot: true };
        self.set(&slot, &value);
        slot
    }

    pub(super) fn set(&mut self, Local { ty, text, .. }: &Local, value: &str) {
        let pointer = self.unit.pointer(ty, self.spelling.stack_space());
        self.code.effect(format_args!("store {ty} {value}, {pointer} {text}, align 8"));
    }

    pub(super) fn get(&mut self, Local { ty, text, is_slot }: &Local) -> String {
        let pointer = self.unit.pointer(ty, self.spelling.stack_space());
        if *is_slot { self.code.value(format_args!("load {ty}, {pointer} {text}, align 8")) } else { text.clone() }
    }

    pub(super) fn parameter(&mut self, (ty, space): (String, u32), attributes: &str, arg: Arg) -> String {
        let name = format!("%p{}", self.parameters.len());
        self.parameters.push(format!("{ty}{attributes} {name}"));
        self.written.types.push((ty, space));
        self.written.args.push(arg);
        name
    }

    pub(super) fn scalar(&mut self, value: i32, source: Source) -> String {
        let Source::Argument { constant } = source else { return value.to_string() };
        self.parameter(("i32".to_owned(), 0), "", Arg::Scalar { value: value.into(), constant })
    }

    /// A size, as an index.
    pub(super) fn size(&mut self, value: u64) -> String {
        let size = self.scalar(value as i32, self.style.sizes);
        if self.int == "i64" && size.starts_with('%') {
            self.code.value(format_args!("sext i32 {size} to i64"))
        } else {
            size
        }
    }

    pub(super) fn narrow(&mut self, wide: String) -> String {
        if self.int == "i32" { self.code.value(format_args!("trunc i64 {wide} to i32")) } else { wide }
    }

    pub(super) fn query(&mut self, query: Query, axis: usize) -> String {
        let wide = self.spelling.query(self.unit, &mut self.code, query, axis);
        self.narrow(wide)
    }

    pub(super) fn arithmetic(&mut self, op: &str, left: &str, right: &str) -> String {
        let flag = if self.style.index_type == IndexType::Int && !op.starts_with('u') { " nsw" } else { "" };
        self.code.value(format_args!("{op}{flag} {} {left}, {right}", self.int))
    }

    pub(super) fn is_below(&mut self, left: &str, right: &str) -> String {
        let predicate = if self.style.index_type == IndexType::Int { "slt" } else { "ult" };
        self.code.value(format_args!("icmp {predicate} {} {left}, {right}", self.int))
    }

    /// A `for` loop: tested first with its counter on the stack in raw code, and rotated otherwise.
    pub(super) fn count(&mut self, [start, end, stride]: [&str; 3], body: impl FnOnce(&mut Self, String)) {
        let [head, inside, latch, after, counter] =
            ["head", "inside", "latch", "after", "j"].map(|stem| self.code.name(stem));
        if self.style.is_raw {
            let slot = self.bind(self.int, start.to_owned());
            self.code.fall_into(&head);
            let counter = self.get(&slot);
            let more = self.is_below(&counter, end);
            self.code.effect(format_args!("br i1 {more}, label {inside}, label {after}"));
            self.code.start(&inside);
            body(self, counter.clone());
            let next = self.arithmetic("add", &counter, stride);
            self.set(&slot, &next);
            self.code.effect(format_args!("br label {head}"));
        } else {
            let (any, before, int) = (self.is_below(start, end), self.code.block.clone(), self.int);
            self.code.effect(format_args!("br i1 {any}, label {head}, label {after}"));
            self.code.start(&head);
            self.code.effect(format_args!("{counter} = phi {int} [ {start}, {before} ], [ {counter}.next, {latch} ]"));
            body(self, counter.clone());
            self.code.fall_into(&latch);
            self.code.effect(format_args!("{counter}.next = add nsw {int} {counter}, {stride}"));
            let more = self.is_below(&format!("{counter}.next"), end);
            self.code.effect(format_args!("br i1 {more}, label {head}, label {after}"));
        }
        self.code.start(&after);
    }

    pub(super) fn address(&mut self, (element, space): (&str, u32), base: &str, index: &str) -> String {
        let index = match self.style.index_type {
            IndexType::Size => index.to_owned(),
            IndexType::Int => self.code.value(format_args!("sext i32 {index} to i64")),
            IndexType::Unsigned => self.code.value(format_args!("zext i32 {index} to i64")),
        };
        self.code.value(format_args!(
            "getelementptr inbounds {element}, {} {base}, i64 {index}",
            self.unit.pointer(element, space)
        ))
    }
}

/// Returns the name of a kernel with this text, which is added unless there is one.
pub(super) fn define(unit: &mut Unit, spelling: Spelling, kernels: &mut Vec<String>, written: &Written) -> String {
    let text = format!("{}{:?}{}", written.parameters, written.bound, written.body);
    if let Some(known) = kernels.iter().position(|known| *known == text) {
        return format!("k{known}");
    }
    let name = format!("k{}", kernels.len());
    kernels.push(text);
    unit.globals.extend(written.variable.iter().map(|variable| variable.replace(UNNAMED, &name)));
    for helper in &written.helpers {
        if !unit.functions.contains(helper) {
            unit.functions.push(helper.clone());
        }
    }
    spelling.define_kernel(
        unit,
        &name,
        &written.types,
        [&written.parameters, &written.body.replace(UNNAMED, &name)],
        written.bound,
    );
    name
}
