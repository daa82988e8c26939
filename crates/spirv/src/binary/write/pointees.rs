//! What opaque pointers point to, and which of them are really images, samplers or events.
//!
//! A wrong guess at a pointee costs only a cast. An image cannot be cast, so all values that flow into each other
//! through phis, selects, calls and stack slots form a class, and what is known of one of them holds for all.

use rustc_hash::FxHashMap;
use sinter_ir::{AttrKind, Body, CastOp, Func, Handle, Inst, Module, Op, Param, Type, Value};

use crate::binary::counterparts::SAMPLER_INITIALIZER;
use crate::names::{spirv_operation, type_named};
use crate::opaque::{Access, Opaque, Spelling};
use crate::recorded::{Arg, Recorded};

#[derive(Clone, Copy)]
pub(super) enum Guess {
    /// It is no pointer, but a value of this `target` type.
    Handle(Type),
    Pointee(Type),
}

/// A parameter, an instruction or, as `None`, the result of a function. An `alloca` stands for the pointer in it.
type Subject = (Func, Option<Value>);

struct Member {
    parent: usize,
    own: Option<Guess>,
    /// For the root of a class, the best guess of any member.
    shared: Option<Guess>,
}

#[derive(Default)]
pub(super) struct Pointees {
    numbers: FxHashMap<Subject, usize>,
    members: Vec<Member>,
}

impl Pointees {
    pub(super) fn infer(module: &Module) -> Self {
        let mut pointees = Self::default();
        if !module.dialect.typed_pointers {
            module.functions().for_each(|func| pointees.read_header(module, func));
            for (func, body) in module.bodies() {
                body.insts().for_each(|inst| Flow { pointees: &mut pointees, module, func, body }.read(inst));
            }
        }
        pointees
    }

    pub(super) fn guess(&mut self, func: Func, value: Option<Value>) -> Option<Guess> {
        let member = *self.numbers.get(&(func, value))?;
        let root = self.root(member);
        better(self.members[member].own, self.members[root].shared)
    }

    fn member(&mut self, subject: Subject) -> usize {
        *self.numbers.entry(subject).or_insert_with(|| {
            self.members.push(Member { parent: self.members.len(), own: None, shared: None });
            self.members.len() - 1
        })
    }

    fn root(&mut self, mut member: usize) -> usize {
        while self.members[member].parent != member {
            self.members[member].parent = self.members[self.members[member].parent].parent;
            member = self.members[member].parent;
        }
        member
    }

    fn suggest(&mut self, subject: Subject, guess: Option<Guess>) {
        let member = self.member(subject);
        let root = self.root(member);
        self.members[member].own = better(self.members[member].own, guess);
        self.members[root].shared = better(self.members[root].shared, guess);
    }

    fn unite(&mut self, subjects: [Subject; 2]) {
        let [first, second] = subjects.map(|subject| {
            let member = self.member(subject);
            self.root(member)
        });
        self.members[second].parent = first;
        self.members[first].shared = better(self.members[first].shared, self.members[second].shared);
    }

    /// Attributes, kernel metadata and mangled names all tell of parameters.
    fn read_header(&mut self, module: &Module, func: Func) {
        let params = &module.signature(func).params;
        if !params.iter().any(|&ty| module.is_pointer(ty)) || module.intrinsic(func).is_some() {
            return;
        }
        for (position, named) in Recorded::params_of(module, func).iter().enumerate() {
            let attrs = module.param_attrs(module.function(func).attrs, position);
            let passed = attrs.type_of(AttrKind::ByVal).or(attrs.type_of(AttrKind::StructRet)).map(Guess::Pointee);
            let guess =
                passed.or_else(|| from_metadata(module, func, position)).or_else(|| from_recorded(module, named));
            self.suggest((func, Some(param(position))), guess.filter(|_| module.is_pointer(params[position])));
        }
    }
}

pub(super) fn param(position: usize) -> Value {
    Param::from_index(position).into()
}

/// A handle is known and not guessed. Otherwise the first guess stands.
fn better(first: Option<Guess>, second: Option<Guess>) -> Option<Guess> {
    match (first, second) {
        (Some(Guess::Pointee(_)), Some(Guess::Handle(_))) => second,
        _ => first.or(second),
    }
}

fn handle(module: &Module, opaque: &Opaque) -> Guess {
    Guess::Handle(opaque.to_type(module, Spelling::Target))
}

pub(super) fn from_recorded(module: &Module, recorded: &Recorded) -> Option<Guess> {
    match recorded {
        Recorded::Opaque(opaque, _) => Some(handle(module, opaque)),
        Recorded::Pointer(_, Some(pointee)) => match &**pointee {
            Recorded::Plain(ty) => Some(Guess::Pointee(*ty)),
            Recorded::Opaque(opaque, _) => Some(Guess::Pointee(opaque.to_type(module, Spelling::Target))),
            _ => None,
        },
        _ => None,
    }
}

fn from_metadata(module: &Module, func: Func, position: usize) -> Option<Guess> {
    let entry = |kind| {
        let node = module.find_attached(module[func].attachments, kind)?;
        str::from_utf8(module.md_as_bytes(module.node(node).operand(position)?)?).ok()
    };
    let (name, access) =
        (entry("kernel_arg_base_type")?, entry("kernel_arg_access_qual").and_then(Access::from_keyword));
    let is_pipe = entry("kernel_arg_type_qual").is_some_and(|qualifiers| qualifiers.contains("pipe"));
    match name.strip_suffix('*') {
        Some(pointee) => type_named(module, pointee).map(Guess::Pointee),
        None => Some(handle(
            module,
            &Opaque::from_source(if is_pipe { "pipe_t" } else { name }, access.unwrap_or_default())?,
        )),
    }
}

struct Flow<'a> {
    pointees: &'a mut Pointees,
    module: &'a Module,
    func: Func,
    body: &'a Body,
}

impl Flow<'_> {
    fn read(&mut self, inst: Inst) {
        let (operands, result) = (self.body.operands(inst), Value::from(inst));
        match self.body[inst].op {
            Op::Load(_) => self.accesses(operands[0], result),
            Op::Store(_) => self.accesses(operands[1], operands[0]),
            Op::Gep(source) if source != Type::I8 => self.suggest(operands[0], Some(Guess::Pointee(source))),
            Op::Phi | Op::Select | Op::Freeze | Op::Cast(CastOp::Bitcast) if self.is_pointer(result) => {
                operands.iter().for_each(|&operand| self.flows(operand, (self.func, Some(result))));
            }
            Op::Ret => operands.iter().for_each(|&operand| self.flows(operand, (self.func, None))),
            Op::Call(_) => self.call(inst),
            _ => {}
        }
    }

    fn is_pointer(&self, value: Value) -> bool {
        value.as_block().is_none() && self.module.is_pointer(self.module.type_of(self.body, value))
    }

    fn op(&self, value: Value) -> Option<Op> {
        value.as_inst().map(|inst| self.body[inst].op)
    }

    /// A cast to another address space keeps the pointee.
    fn uncast(&self, pointer: Value) -> Value {
        match (pointer.as_inst(), self.op(pointer)) {
            (Some(cast), Some(Op::Cast(CastOp::AddrSpaceCast))) => self.body.operand(cast, 0),
            _ => pointer,
        }
    }

    /// What a pointer points to by the way it is made.
    fn inherent(&self, pointer: Value) -> Option<Type> {
        match (pointer.as_global(), pointer.as_inst().zip(self.op(pointer))) {
            (Some(global), _) => Some(self.module[global].value_type()),
            (_, Some((_, Op::Alloca { ty, .. }))) => Some(ty),
            (_, Some((gep, Op::Gep(source)))) => self.module.indexed_type(source, &self.body.operands(gep)[1..]),
            _ => None,
        }
    }

    fn suggest(&mut self, pointer: Value, guess: Option<Guess>) {
        let pointer = self.uncast(pointer);
        if pointer.is_local() && self.is_pointer(pointer) && self.inherent(pointer).is_none() {
            self.pointees.suggest((self.func, Some(pointer)), guess);
        }
    }

    fn flows(&mut self, value: Value, into: Subject) {
        let source = self.uncast(value);
        match self.inherent(source) {
            _ if !self.is_pointer(value) => {}
            Some(Type::I8) => {}
            Some(pointee) => self.pointees.suggest(into, Some(Guess::Pointee(pointee))),
            None if source.is_local() => self.pointees.unite([into, (self.func, Some(source))]),
            None => {}
        }
    }

    fn accesses(&mut self, address: Value, value: Value) {
        let (ty, slot) = (self.module.type_of(self.body, value), self.uncast(address));
        self.suggest(address, Some(Guess::Pointee(ty)));
        if matches!(self.op(slot), Some(Op::Alloca { ty: held, .. }) if held == ty) {
            self.flows(value, (self.func, Some(slot)));
        }
    }

    fn call(&mut self, call: Inst) {
        let (module, arguments) = (self.module, self.body.arguments(call));
        let Some(callee) = module.called_function(self.body, call).filter(|&callee| module.intrinsic(callee).is_none())
        else {
            return;
        };
        let symbol = module.global_name(callee);
        let operation = spirv_operation(symbol).filter(|_| !module.is_defined(callee)).map(|(name, _)| name);
        for (position, &argument) in arguments.iter().enumerate() {
            // A builtin serves many types, so its calls have nothing to do with each other.
            if operation.is_none() {
                self.flows(argument, (callee, Some(param(position))));
            } else if self.is_pointer(argument) {
                let guess = self.pointees.guess(callee, Some(param(position)));
                self.suggest(argument, guess);
            }
        }
        if !self.is_pointer(call.into()) {
            return;
        }
        let first = || Arg::all_of(module, self.body, call).first()?.ty.as_opaque().cloned();
        let made = match operation {
            None if symbol == SAMPLER_INITIALIZER.as_bytes() => Some(Opaque::plain("Sampler")),
            None => return self.flows(call.into(), (callee, None)),
            Some("SampledImage") => first().and_then(|image| image.with_kind("Image", "SampledImage")),
            Some("Image") => first().and_then(|sampled| sampled.with_kind("SampledImage", "Image")),
            Some("GroupAsyncCopy") => Some(Opaque::plain("Event")),
            Some("CreateUserEvent") => Some(Opaque::plain("DeviceEvent")),
            Some("GetDefaultQueue") => Some(Opaque::plain("Queue")),
            Some(name) => name.contains("Reserve").then(|| Opaque::plain("ReserveId")),
        };
        self.suggest(call.into(), made.map(|opaque| handle(module, &opaque)));
    }
}
