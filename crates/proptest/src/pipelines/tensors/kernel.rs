//! The text of a step's kernel.

use sinter_gpu::Query;
use sinter_gpu::plan::{Address, Arg, PointerField};

use super::step::{Division, Exit, Pattern, Reduction, Shape, Step, WARP};
use crate::pipelines::target::Spelling;
use crate::pipelines::text::{Kernel, Local, Written};
use crate::writer::Unit;

/// What the work on each element needs.
struct Inputs {
    /// One for each read.
    sources: Vec<Local>,
    target: Local,
    scalar: String,
    rows: String,
    columns: String,
    count: String,
}

/// `buffers` has one for each read, and then the one that is written.
pub(super) fn write(unit: &mut Unit, spelling: Spelling, step: &Step, buffers: &[Address]) -> Written {
    let mut kernel = Kernel::new(unit, spelling, step.style, step);
    let inputs = kernel.inputs(buffers);
    kernel.divide(&inputs);
    kernel.written.bound = step.is_bounded.then(|| step.local());
    kernel.finish()
}

impl Kernel<'_, Step> {
    fn inputs(&mut self, buffers: &[Address]) -> Inputs {
        let (space, mut sources) = (self.spelling.buffer_space(), Vec::new());
        let ty = self.unit.pointer("float", space);
        for address in buffers {
            let pointer = if self.stage.has_slice && sources.is_empty() {
                self.slice(&ty, address)
            } else {
                self.parameter((ty.clone(), space), "", Arg::Buffer(address.clone()))
            };
            sources.push(self.bind(&ty, pointer));
        }
        let Shape { rows, columns } = self.stage.shape;
        Inputs {
            target: sources.pop().expect("a step writes"),
            sources,
            scalar: self.parameter(("float".to_owned(), 0), "", Arg::scalar(0.7_f32)),
            rows: self.size(rows),
            columns: self.size(columns),
            count: self.size(rows * columns),
        }
    }

    /// Takes a struct of a pointer and a length, and returns the pointer.
    fn slice(&mut self, pointer: &str, address: &Address) -> String {
        let (ty, bytes) =
            (format!("{{ {pointer}, i64 }}"), [0, self.stage.shape.count()].map(u64::to_le_bytes).concat());
        let arg = Arg::bytes(bytes, [PointerField::new(0, &address.buffer, address.offset)]);
        if !self.spelling.has_byval() {
            let slice = self.parameter((ty.clone(), 0), "", arg);
            return self.code.value(format_args!("extractvalue {ty} {slice}, 0"));
        }
        let to_slice = self.unit.pointer(&ty, 0);
        let slice = self.parameter((to_slice.clone(), 0), &format!(" byval({ty}) align 8"), arg);
        let field = self.code.value(format_args!("getelementptr inbounds {ty}, {to_slice} {slice}, i64 0, i32 0"));
        self.code.value(format_args!("load {pointer}, {} {field}, align 8", self.unit.pointer(pointer, 0)))
    }

    fn scaled(&mut self, major: &str, factor: &str, minor: &str) -> String {
        let first = self.arithmetic("mul", major, factor);
        self.arithmetic("add", &first, minor)
    }

    fn divide(&mut self, inputs: &Inputs) {
        let (id, Inputs { columns, count, .. }) = (self.query(Query::GlobalId, 0), inputs);
        let run = |this: &mut Self, len: &str| {
            this.count(["0", len, "1"], |this, part| {
                let element = this.scaled(&id, len, &part);
                this.element(inputs, &element);
            });
        };
        match self.stage.division {
            Division::Flat { .. } => {
                let is_inside = self.is_below(&id, count);
                self.when(&is_inside, |this| this.element(inputs, &id));
            }
            Division::Plane { is_transposed } => {
                let other = self.query(Query::GlobalId, 1);
                let element =
                    if is_transposed { self.scaled(&id, columns, &other) } else { self.scaled(&other, columns, &id) };
                self.element(inputs, &element);
            }
            Division::Vector { lanes } => self.vector(inputs, &id, lanes),
            Division::Block { len } => run(self, &len.to_string()),
            Division::RowItems => run(self, columns),
            Division::GridStride { .. } => {
                let stride = self.query(Query::GlobalSize, 0);
                self.count([&id, count, &stride], |this, element| this.element(inputs, &element));
            }
            Division::RowGroups { group } => self.row(inputs, group),
        }
    }

    fn element(&mut self, inputs: &Inputs, element: &str) {
        let value = self.value(inputs, element, &[]);
        self.store(inputs, element, ("float", &value));
    }

    fn vector(&mut self, inputs: &Inputs, id: &str, lanes: u64) {
        let (ty, first) = (format!("<{lanes} x float>"), self.arithmetic("mul", id, &lanes.to_string()));
        let reads = self.stage.reads.iter().zip(&inputs.sources);
        let whole: Vec<_> =
            reads.map(|(&pattern, source)| (pattern == Pattern::Own).then(|| self.load(source, &first, &ty))).collect();
        let mut result = "undef".to_owned();
        for lane in 0..lanes {
            let extract = |vector: &Option<String>| {
                Some(self.code.value(format_args!("extractelement {ty} {}, i32 {lane}", vector.as_ref()?)))
            };
            let loaded: Vec<_> = whole.iter().map(extract).collect();
            let element = self.arithmetic("add", &first, &lane.to_string());
            let value = self.value(inputs, &element, &loaded);
            result = self.code.value(format_args!("insertelement {ty} {result}, float {value}, i32 {lane}"));
        }
        self.store(inputs, &first, (&ty, &result));
    }

    fn row(&mut self, inputs: &Inputs, group: u64) {
        let (lane, row) = (self.query(Query::LocalId, 0), self.query(Query::GroupId, 0));
        let workers = if self.stage.exit.is_some() { group / 2 } else { group };
        let is_worker = self.is_below(&lane, &workers.to_string());
        let sum = self.stage.reduction.map(|reduction| {
            let column = self.arithmetic("urem", &lane, &inputs.columns);
            let element = self.scaled(&row, &inputs.columns, &column);
            let own = self.load(&inputs.sources[0], &element, "float");
            if let Some(exit) = self.stage.exit {
                self.leave(exit, &is_worker, &own);
            }
            self.reduce(reduction, &lane, workers, &own)
        });
        self.when(&is_worker, |this| {
            this.count([&lane, &inputs.columns, &workers.to_string()], |this, column| {
                let element = this.scaled(&row, &inputs.columns, &column);
                let mut value = this.value(inputs, &element, &[]);
                if let Some(sum) = &sum {
                    value = this.float("fmul", &value, sum);
                }
                this.store(inputs, &element, ("float", &value));
            });
        });
    }

    fn leave(&mut self, exit: Exit, is_worker: &str, loaded: &str) {
        let mut stays = is_worker.to_owned();
        if exit == Exit::ByData {
            let is_large = self.code.value(format_args!("fcmp ogt float {loaded}, 5.000000e-01"));
            stays = self.code.value(format_args!("or i1 {stays}, {is_large}"));
        }
        let [stay, leave] = ["stay", "leave"].map(|stem| self.code.name(stem));
        self.code.effect(format_args!("br i1 {stays}, label {stay}, label {leave}"));
        self.code.start(&leave);
        self.code.effect("ret void");
        self.code.start(&stay);
    }

    /// A sum of the values of the first `workers` lanes.
    fn reduce(&mut self, reduction: Reduction, lane: &str, workers: u64, own: &str) -> String {
        if reduction == Reduction::Shuffle {
            self.unit.declarations.insert(
                "declare float @llvm.nvvm.shfl.sync.bfly.f32(i32, float, i32, i32) convergent nounwind".to_owned(),
            );
            return [1, 2].into_iter().fold(own.to_owned(), |sum, distance| {
                let arguments = format!("i32 -1, float {sum}, i32 {distance}, i32 {}", WARP - 1);
                let other = self.code.value(format_args!("call float @llvm.nvvm.shfl.sync.bfly.f32({arguments})"));
                self.float("fadd", &sum, &other)
            });
        }
        let (shared, pointer) = (self.local_array("float", self.stage.local()[0]), self.unit.pointer("float", 3));
        let slot = self.address(("float", 3), &shared, lane);
        self.code.effect(format_args!("store float {own}, {pointer} {slot}, align 4"));
        self.spelling.barrier(self.unit, &mut self.code);
        (0..workers).fold("1.0".to_owned(), |sum, other| {
            let slot = self.address(("float", 3), &shared, &other.to_string());
            let part = self.code.value(format_args!("load float, {pointer} {slot}, align 4"));
            self.float("fadd", &sum, &part)
        })
    }

    /// The result for `element`. Of some reads, the values are `loaded` already.
    fn value(&mut self, inputs: &Inputs, element: &str, loaded: &[Option<String>]) -> String {
        let mut value = inputs.scalar.clone();
        for (position, &pattern) in self.stage.reads.iter().enumerate() {
            let known = loaded.get(position).cloned().flatten();
            let read = known.unwrap_or_else(|| self.read(inputs, &inputs.sources[position], pattern, element));
            value = self.float(self.stage.operations[position], &read, &value);
        }
        value
    }

    fn read(&mut self, inputs: &Inputs, source: &Local, pattern: Pattern, element: &str) -> String {
        let Inputs { rows, columns, count, .. } = inputs;
        let index = match pattern {
            Pattern::Own => element.to_owned(),
            Pattern::Reversed => {
                let last = self.arithmetic("sub", count, "1");
                self.arithmetic("sub", &last, element)
            }
            Pattern::Transposed => {
                let (row, column) = (self.arithmetic("urem", element, rows), self.arithmetic("udiv", element, rows));
                self.scaled(&row, columns, &column)
            }
            Pattern::RowStart => {
                let row = self.arithmetic("udiv", element, columns);
                self.arithmetic("mul", &row, columns)
            }
            Pattern::Column => self.arithmetic("urem", element, columns),
            Pattern::Stencil => {
                let (next, int) = (self.arithmetic("add", element, "1"), self.int);
                let exists = self.is_below(&next, count);
                let next = self.code.value(format_args!("select i1 {exists}, {int} {next}, {int} {element}"));
                let (own, next) = (self.load(source, element, "float"), self.load(source, &next, "float"));
                return self.float("fsub", &next, &own);
            }
            Pattern::Gather => {
                let own = self.load(source, element, "float");
                let is_large = self.code.value(format_args!("fcmp ogt float {own}, 5.000000e-01"));
                let step = self.code.value(format_args!("select i1 {is_large}, {0} 7, {0} 3", self.int));
                let any = self.arithmetic("mul", element, &step);
                self.arithmetic("urem", &any, count)
            }
        };
        self.load(source, &index, "float")
    }

    fn float(&mut self, operation: &str, left: &str, right: &str) -> String {
        self.code.value(format_args!("{operation}{} float {left}, {right}", self.stage.flags))
    }

    /// The typed pointer to a value of type `ty` that starts at an element.
    fn place(&mut self, buffer: &Local, element: &str, ty: &str) -> String {
        let (space, base) = (self.spelling.buffer_space(), self.get(buffer));
        let pointer = self.address(("float", space), &base, element);
        format!("{} {}", self.unit.pointer(ty, space), self.code.view(self.unit, &pointer, ["float", ty], space))
    }

    fn load(&mut self, buffer: &Local, element: &str, ty: &str) -> String {
        let place = self.place(buffer, element, ty);
        self.code.value(format_args!("load {ty}, {place}"))
    }

    fn store(&mut self, inputs: &Inputs, element: &str, (ty, value): (&str, &str)) {
        let place = self.place(&inputs.target, element, ty);
        self.code.effect(format_args!("store {ty} {value}, {place}"));
    }
}
