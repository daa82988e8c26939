//! The text of a stage's kernel. Values are carried as `i32`, and floats are kept small and finite.

use sinter_gpu::Query;
use sinter_gpu::plan::Arg;

use super::stage::{Layout, LocalMemory, Reach, Stage, Writing};
use super::target::Spelling;
use super::text::{Kernel, Local, Source, Style, Written};
use crate::writer::{Code, Unit};

/// A buffer that a kernel takes.
pub(super) struct Binding {
    pub(super) buffer: String,
    pub(super) is_float: bool,
    pub(super) is_unique: bool,
}

/// `bindings` has one buffer for each read, and then the one that is written.
pub(super) fn write(unit: &mut Unit, spelling: Spelling, is_raw: bool, stage: &Stage, bindings: &[Binding]) -> Written {
    let mut kernel =
        Kernel::new(unit, spelling, Style { index_type: stage.index_type, sizes: stage.sizes, is_raw }, stage);
    kernel.body(bindings);
    kernel.finish()
}

/// What the work on each element needs.
struct Inputs {
    /// Each with the type of its elements.
    buffers: Vec<(Local, &'static str)>,
    factor: Local,
    shared: Option<String>,
}

impl Kernel<'_, Stage> {
    fn global_size(&mut self, axis: usize) -> String {
        if self.stage.sizes == Source::Builtin {
            self.query(Query::GlobalSize, axis)
        } else {
            self.size(self.stage.range.global()[axis])
        }
    }

    fn global_id(&mut self, axis: usize) -> String {
        if !self.stage.has_index_helper {
            return self.query(Query::GlobalId, axis);
        }
        let (mut code, conv) = (Code::new(), self.spelling.function_conv());
        let id = self.spelling.query(self.unit, &mut code, Query::GlobalId, axis);
        code.effect(format_args!("ret i64 {id}"));
        self.written.helpers.push(format!("define internal {conv}i64 @id{axis}() nounwind {}", code.finish()));
        let wide = self.code.value(format_args!("call {conv}i64 @id{axis}()"));
        self.narrow(wide)
    }

    /// Combines a position along each axis into one number.
    fn linear(&mut self, id: fn(&mut Self, usize) -> String, size: fn(&mut Self, usize) -> String) -> String {
        let last = self.stage.range.dims() - 1;
        (0..last).rev().fold(id(self, last), |outer, axis| {
            let (size, id) = (size(self, axis), id(self, axis));
            let rows = self.arithmetic("mul", &outer, &size);
            self.arithmetic("add", &rows, &id)
        })
    }

    fn body(&mut self, bindings: &[Binding]) {
        let inputs = self.inputs(bindings);
        let index = self.linear(Self::global_id, Self::global_size);
        let index = self.bind(self.int, index);
        let Some(bound) = self.stage.bound else { return self.elements(&inputs, &index) };
        let (bound, own) = (self.size(bound), self.get(&index));
        let is_inside = self.is_below(&own, &bound);
        self.when(&is_inside, |this| this.elements(&inputs, &index));
    }

    fn inputs(&mut self, bindings: &[Binding]) -> Inputs {
        let (space, mut buffers) = (self.spelling.buffer_space(), Vec::new());
        for binding in bindings {
            let element = if binding.is_float { "float" } else { "i32" };
            let (ty, attributes) = (
                self.unit.pointer(element, space),
                if self.stage.restricts && binding.is_unique { " noalias" } else { "" },
            );
            let pointer = self.parameter((ty.clone(), space), attributes, Arg::buffer(&binding.buffer));
            buffers.push((self.bind(&ty, pointer), element));
        }
        let factor = self.scalar(self.stage.factor.0, self.stage.factor.1);
        let group: u64 = self.stage.range.local().map_or(1, |local| local.iter().product());
        let shared = self.stage.exchange.map(|memory| {
            if memory == LocalMemory::Argument && self.spelling.has_local_arguments() {
                return self.parameter((self.unit.pointer("i32", 3), 3), "", Arg::Local(4 * group));
            }
            self.local_array("i32", group)
        });
        Inputs { buffers, factor: self.bind("i32", factor), shared }
    }

    fn elements(&mut self, inputs: &Inputs, index: &Local) {
        let scaled = |this: &mut Self, factor: u64, part: &str| {
            let index = this.get(index);
            let first = this.arithmetic("mul", &index, &factor.to_string());
            let element = this.arithmetic("add", &first, part);
            this.element(inputs, element);
        };
        match self.stage.layout {
            Layout::Single => {
                let element = self.get(index);
                self.element(inputs, element);
            }
            Layout::Strided { phase } => scaled(self, 2, &phase.to_string()),
            Layout::Block { len, is_loop: false } => (0..len).for_each(|part| scaled(self, len, &part.to_string())),
            Layout::Block { len, is_loop: true } => {
                let end = self.size(len);
                self.count(["0", &end, "1"], |this, part| scaled(this, len, &part));
            }
            Layout::GridStride { count } => {
                let (start, end) = (self.get(index), self.size(2 * count - 1));
                let stride = (1..self.stage.range.dims()).fold(self.global_size(0), |product, axis| {
                    let size = self.global_size(axis);
                    self.arithmetic("mul", &product, &size)
                });
                self.count([&start, &end, &stride], |this, element| this.element(inputs, element));
            }
        }
    }

    fn element(&mut self, inputs: &Inputs, element: String) {
        let element = self.bind(self.int, element);
        let mut value = self.get(&inputs.factor);
        for (&reach, buffer) in self.stage.reads.iter().zip(&inputs.buffers) {
            let (read, factor) = (self.read(buffer, reach, &element, &value), self.get(&inputs.factor));
            value = self.combine(&value, &read, &factor);
        }
        if let Some(shared) = &inputs.shared {
            value = self.exchange(shared, &value);
        }
        self.write(&inputs.buffers[self.stage.reads.len()], &element, &value);
    }

    fn combine(&mut self, value: &str, read: &str, factor: &str) -> String {
        if !self.stage.has_value_helper {
            let scaled = self.code.value(format_args!("mul i32 {value}, {factor}"));
            return self.code.value(format_args!("add i32 {scaled}, {read}"));
        }
        let conv = self.spelling.function_conv();
        let body = "{\n  %product = mul i32 %x, %factor\n  %mixed = xor i32 %product, %y\n  ret i32 %mixed\n}";
        self.written
            .helpers
            .push(format!("define {conv}i32 @mix(i32 %x, i32 %y, i32 %factor) noinline nounwind {body}"));
        self.code.value(format_args!("call {conv}i32 @mix(i32 {value}, i32 {read}, i32 {factor})"))
    }

    fn reached(&mut self, reach: Reach, element: &Local, value: &str) -> String {
        let element = self.get(element);
        match reach {
            Reach::Own | Reach::OwnHalf => element,
            Reach::Next => self.arithmetic("add", &element, "1"),
            Reach::First => "0".to_owned(),
            Reach::Reversed => {
                let last = self.size(self.stage.extent() - 1);
                self.arithmetic("sub", &last, &element)
            }
            Reach::Gather => {
                let wide = self.code.value(format_args!("zext i32 {value} to i64"));
                let any = self.narrow(wide);
                let any = self.code.value(format_args!("xor {} {any}, {element}", self.int));
                self.arithmetic("urem", &any, &self.stage.extent().to_string())
            }
            Reach::Mirror | Reach::Rotate => {
                let (own, size) = (self.query(Query::LocalId, 0), self.query(Query::LocalSize, 0));
                let next = self.arithmetic("add", &own, "1");
                let other = if reach == Reach::Mirror {
                    self.arithmetic("sub", &size, &next)
                } else {
                    self.arithmetic("urem", &next, &size)
                };
                let mut distance = self.arithmetic("sub", &other, &own);
                if !matches!(self.stage.layout, Layout::Single | Layout::GridStride { .. }) {
                    distance = self.arithmetic("mul", &distance, &self.stage.layout.spread().to_string());
                }
                self.arithmetic("add", &element, &distance)
            }
        }
    }

    fn read(&mut self, (buffer, ty): &(Local, &str), reach: Reach, element: &Local, value: &str) -> String {
        let (space, index, base) =
            (self.spelling.buffer_space(), self.reached(reach, element, value), self.get(buffer));
        if reach == Reach::OwnHalf {
            let (halves, twice) =
                (self.code.view(self.unit, &base, [ty, "i16"], space), self.arithmetic("mul", &index, "2"));
            let upper = self.arithmetic("add", &twice, "1");
            let pointer = self.address(("i16", space), &halves, &upper);
            let half =
                self.code.value(format_args!("load i16, {} {pointer}, align 2", self.unit.pointer("i16", space)));
            return self.code.value(format_args!("sext i16 {half} to i32"));
        }
        let pointer = self.address((ty, space), &base, &index);
        let read = self.code.value(format_args!("load {ty}, {} {pointer}, align 4", buffer.ty));
        if *ty == "i32" {
            return read;
        }
        let scaled = self.code.value(format_args!("fmul float {read}, 6.400000e+01"));
        self.code.value(format_args!("fptosi float {scaled} to i32"))
    }

    /// Adds the value of the work-item at the other end of the group.
    fn exchange(&mut self, shared: &str, value: &str) -> String {
        let own =
            self.linear(|this, axis| this.query(Query::LocalId, axis), |this, axis| this.query(Query::LocalSize, axis));
        let last = self.stage.range.local().map_or(0, |local| local.iter().product::<u64>() - 1);
        let (other, ty) = (self.arithmetic("sub", &last.to_string(), &own), self.unit.pointer("i32", 3));
        let (own, other) = (self.address(("i32", 3), shared, &own), self.address(("i32", 3), shared, &other));
        self.code.effect(format_args!("store i32 {value}, {ty} {own}, align 4"));
        self.spelling.barrier(self.unit, &mut self.code);
        let received = self.code.value(format_args!("load i32, {ty} {other}, align 4"));
        if matches!(self.stage.layout, Layout::Block { .. }) {
            self.spelling.barrier(self.unit, &mut self.code);
        }
        let doubled = self.code.value(format_args!("shl i32 {received}, 1"));
        self.code.value(format_args!("add i32 {value}, {doubled}"))
    }

    fn write(&mut self, (buffer, ty): &(Local, &str), element: &Local, value: &str) {
        let (space, mut index, base) = (self.spelling.buffer_space(), self.get(element), self.get(buffer));
        if self.stage.writing == Writing::Atomically {
            index = self.code.value(format_args!("and {} {index}, 3", self.int));
            let pointer = self.address((ty, space), &base, &index);
            return self.spelling.atomic_add(self.unit, &mut self.code, &pointer, value);
        }
        let after = (self.stage.writing == Writing::Sometimes).then(|| {
            let (is_odd, odd, after) = (
                self.code.value(format_args!("trunc i32 {value} to i1")),
                self.code.name("odd"),
                self.code.name("after"),
            );
            self.code.effect(format_args!("br i1 {is_odd}, label {odd}, label {after}"));
            self.code.start(&odd);
            after
        });
        let (pointer, mut value) = (self.address((ty, space), &base, &index), value.to_owned());
        if *ty == "float" {
            let small = self.code.value(format_args!("and i32 {value}, 65535"));
            value = self.code.value(format_args!("uitofp i32 {small} to float"));
        }
        self.code.effect(format_args!("store {ty} {value}, {} {pointer}, align 4", buffer.ty));
        if let Some(after) = after {
            self.code.fall_into(&after);
        }
    }
}
