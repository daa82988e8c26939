//! Adding instructions to a body.
//!
//! The builder folds nothing. Its callers think in opaque pointers; in a typed module it adds the `bitcast`s.

mod idioms;

use smallvec::SmallVec;

use crate::align::Align;
use crate::attr::{Attr, AttrKind};
use crate::body::{Body, InstData, Position};
use crate::conv::CallingConv;
use crate::handle::{AttrList, AttrSet, Block, Func, Inst, Name, Node, Type};
use crate::module::Module;
use crate::op::{BinaryOp, Call, CastOp, DebugKind, DebugOp, Flags, FloatPredicate, IntPredicate, Op};
use crate::value::Value;

/// Adds instructions at one position of a body, each after the one before.
///
/// ```
/// use sinter_ir::{AttrList, BinaryOp, Builder, CallingConv, Module, Position, Type};
///
/// let mut module = Module::default();
/// let ty = module.function_type(Type::I32, &[Type::I32]);
/// let double = module.add_function("double", ty, CallingConv::C, AttrList::EMPTY);
/// let mut body = module.new_body(double);
/// let (entry, x) = (body.append_block(None), body.params().next().unwrap());
///
/// let mut build = Builder::new(&module, &mut body, Position::End(entry));
/// let sum = build.binary(BinaryOp::Add, x, x);
/// build.ret(Some(sum));
/// module.set_body(double, body);
/// assert!(module.to_string().contains("%2 = add i32 %0, %0"));
/// ```
///
/// Operands of the wrong type are the verifier's to find; a method panics only if it cannot tell its result's type.
#[derive(Debug)]
#[non_exhaustive]
pub struct Builder<'a> {
    /// The module that the body belongs to.
    pub module: &'a Module,
    /// The body.
    pub body: &'a mut Body,
    /// Where the next instruction goes.
    pub position: Position,
    /// The debug location that new instructions get.
    pub loc: Option<Node>,
}

impl<'a> Builder<'a> {
    /// A builder at `position`, with no debug location.
    pub fn new(module: &'a Module, body: &'a mut Body, position: Position) -> Self {
        Self { module, body, position, loc: None }
    }

    /// A builder right before `inst`, with its debug location.
    pub fn before(module: &'a Module, body: &'a mut Body, inst: Inst) -> Self {
        Self { module, position: Position::Before(inst), loc: body[inst].loc, body }
    }

    /// The same builder with another debug location.
    #[must_use]
    pub fn with_loc(self, loc: Option<Node>) -> Self {
        Self { loc, ..self }
    }

    /// Erases `inst`. Whatever still uses it, such as a debug instruction, gets `poison` instead.
    pub fn erase(module: &Module, body: &mut Body, inst: Inst) {
        if body.uses_with_debug(inst).next().is_some() {
            body.replace_uses(inst, module.poison(body[inst].ty));
        }
        body.erase(inst);
    }

    /// The type of `value`.
    pub fn type_of(&self, value: impl Into<Value>) -> Type {
        self.module.type_of(self.body, value)
    }

    /// An integer constant.
    pub fn int(&self, ty: Type, value: i64) -> Value {
        self.module.const_int(ty, value).into()
    }

    /// Adds any instruction, exactly as given.
    pub fn inst(&mut self, op: Op, ty: Type, operands: &[Value]) -> Inst {
        self.body.insert(self.position, InstData { loc: self.loc, ..InstData::new(op, ty) }, operands)
    }

    /// Names `value`, and returns it.
    pub fn named<V: Into<Value> + Copy>(&mut self, value: V, name: impl AsRef<[u8]>) -> V {
        self.body.set_name(value, Some(self.module.name(name)));
        value
    }

    /// `add`, `fmul` and the like.
    pub fn binary(&mut self, op: BinaryOp, left: impl Into<Value>, right: impl Into<Value>) -> Value {
        let operands = [left.into(), right.into()];
        self.inst(Op::Binary(op), self.type_of(operands[0]), &operands).into()
    }

    /// `icmp`
    pub fn icmp(&mut self, predicate: IntPredicate, left: impl Into<Value>, right: impl Into<Value>) -> Value {
        let left = left.into();
        let right = self.adapt(right, self.type_of(left));
        self.inst(Op::ICmp(predicate), self.module.shaped_like(self.type_of(left), Type::I1), &[left, right]).into()
    }

    /// `fcmp`
    pub fn fcmp(&mut self, predicate: FloatPredicate, left: impl Into<Value>, right: impl Into<Value>) -> Value {
        let operands = [left.into(), right.into()];
        self.inst(Op::FCmp(predicate), self.module.shaped_like(self.type_of(operands[0]), Type::I1), &operands).into()
    }

    /// `select`
    pub fn select(&mut self, condition: impl Into<Value>, yes: impl Into<Value>, no: impl Into<Value>) -> Value {
        let yes = yes.into();
        let no = self.adapt(no, self.type_of(yes));
        self.inst(Op::Select, self.type_of(yes), &[condition.into(), yes, no]).into()
    }

    /// A conversion, or `value` itself if it has type `ty` already.
    pub fn cast(&mut self, op: CastOp, value: impl Into<Value>, ty: Type) -> Value {
        let value = value.into();
        if self.type_of(value) == ty { value } else { self.inst(Op::Cast(op), ty, &[value]).into() }
    }

    /// An integer as the integer type `ty`: truncated, or extended by `extend`.
    pub fn resize(&mut self, extend: CastOp, value: impl Into<Value>, ty: Type) -> Value {
        let value = value.into();
        let width = |ty| self.module.int_width(self.module.scalar_type(ty));
        self.cast(if width(self.type_of(value)) > width(ty) { CastOp::Trunc } else { extend }, value, ty)
    }

    /// A pointer as the pointer type `ty`, through a `bitcast` or `addrspacecast` if it needs one.
    pub fn pointer_cast(&mut self, pointer: impl Into<Value>, ty: Type) -> Value {
        let pointer = pointer.into();
        match (self.module.pointer_cast_op(self.type_of(pointer), ty), pointer.as_const()) {
            (None, _) => pointer,
            (Some(_), Some(constant)) => self.module.const_pointer_cast(constant, ty).into(),
            (Some(op), None) => self.cast(op, pointer, ty),
        }
    }

    /// `value` as `ty` if they differ only in what a typed pointer points to; anything else is left as it is.
    pub fn adapt(&mut self, value: impl Into<Value>, ty: Type) -> Value {
        let value = value.into();
        let space = self.module.address_space(ty).filter(|_| self.module.dialect.typed_pointers);
        if space.is_some() && space == self.module.address_space(self.type_of(value)) {
            return self.pointer_cast(value, ty);
        }
        value
    }

    /// `pointer` as a pointer to `pointee`, in the same address space.
    pub fn pointing_to(&mut self, pointer: impl Into<Value>, pointee: Type) -> Value {
        let pointer = pointer.into();
        match self.module.address_space(self.type_of(pointer)) {
            Some(space) if self.module.dialect.typed_pointers => {
                self.adapt(pointer, self.module.pointer_to(pointee, space))
            }
            _ => pointer,
        }
    }

    /// Room for one `ty` on the stack, in the data layout's address space.
    pub fn alloca(&mut self, ty: Type, align: Align) -> Value {
        let pointer = self.module.pointer_to(ty, self.module.data_layout().alloca_space());
        self.inst(Op::Alloca { ty, align }, pointer, &[self.int(Type::I32, 1)]).into()
    }

    /// `load`
    pub fn load(&mut self, ty: Type, pointer: impl Into<Value>, align: Align) -> Value {
        let pointer = self.pointing_to(pointer, ty);
        self.inst(Op::Load(align.into()), ty, &[pointer]).into()
    }

    /// `store`
    pub fn store(&mut self, value: impl Into<Value>, pointer: impl Into<Value>, align: Align) -> Inst {
        let value = value.into();
        let pointer = self.pointing_to(pointer, self.type_of(value));
        self.inst(Op::Store(align.into()), Type::VOID, &[value, pointer])
    }

    /// `getelementptr`
    pub fn gep(&mut self, flags: Flags, source: Type, pointer: impl Into<Value>, indices: &[Value]) -> Value {
        let mut operands = SmallVec::<[Value; 8]>::from_slice(indices);
        operands.insert(0, self.pointing_to(pointer, source));
        let ty = self.module.gep_type(source, &operands, |operand| self.type_of(operand));
        let inst = self.inst(Op::Gep(source), ty.expect("the indices of a `getelementptr` fit its type"), &operands);
        self.body[inst].flags = flags;
        inst.into()
    }

    /// `extractelement`
    pub fn extract_element(&mut self, vector: impl Into<Value>, index: impl Into<Value>) -> Value {
        let operands = [vector.into(), index.into()];
        self.inst(Op::ExtractElement, self.module.scalar_type(self.type_of(operands[0])), &operands).into()
    }

    /// `insertelement`
    pub fn insert_element(
        &mut self,
        vector: impl Into<Value>,
        lane: impl Into<Value>,
        index: impl Into<Value>,
    ) -> Value {
        let operands = [vector.into(), lane.into(), index.into()];
        self.inst(Op::InsertElement, self.type_of(operands[0]), &operands).into()
    }

    /// `extractvalue`
    pub fn extract_value(&mut self, aggregate: impl Into<Value>, path: &[u32]) -> Value {
        let aggregate = aggregate.into();
        let ty = self.module.extracted_type(self.type_of(aggregate), path).expect("the path fits the aggregate");
        self.inst(Op::ExtractValue(self.module.index_path(path)), ty, &[aggregate]).into()
    }

    /// `insertvalue`
    pub fn insert_value(&mut self, aggregate: impl Into<Value>, member: impl Into<Value>, path: &[u32]) -> Value {
        let aggregate = aggregate.into();
        let ty = self.type_of(aggregate);
        let member = self.adapt(member, self.module.extracted_type(ty, path).unwrap_or(Type::VOID));
        self.inst(Op::InsertValue(self.module.index_path(path)), ty, &[aggregate, member]).into()
    }

    /// `phi`; [`Body::push_entry`] adds more entries.
    pub fn phi(&mut self, ty: Type, entries: &[(Value, Block)]) -> Inst {
        let operands: SmallVec<[Value; 8]> = entries.iter().flat_map(|&(value, block)| [value, block.into()]).collect();
        self.inst(Op::Phi, ty, &operands)
    }

    /// Calls `func` with its own convention and no attributes.
    pub fn call(&mut self, func: Func, arguments: &[Value]) -> Inst {
        let call = Call::new(self.module[func].value_type(), self.module.function(func).conv, AttrList::EMPTY);
        self.call_as(call, func, arguments)
    }

    /// Calls anything, as the function type in `call`.
    pub fn call_as(&mut self, call: Call, callee: impl Into<Value>, arguments: &[Value]) -> Inst {
        let signature = self.module.as_signature(call.ty).expect("a call has a function type");
        let mut operands = SmallVec::<[Value; 8]>::from_slice(arguments);
        for (argument, &ty) in operands.iter_mut().zip(&signature.params) {
            *argument = self.adapt(*argument, ty);
        }
        operands.push(self.pointing_to(callee, call.ty));
        self.inst(Op::Call(call), signature.result, &operands)
    }

    /// Calls the function of this name, which is declared with `conv` and `attrs` if the module lacks it.
    pub fn call_named(
        &mut self,
        name: &str,
        conv: CallingConv,
        attrs: AttrList,
        result: Type,
        arguments: &[Value],
    ) -> Inst {
        let params: SmallVec<[Type; 8]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let ty = self.module.function_type(result, &params);
        let callee = self.module.declare(name, ty, conv, attrs);
        let conv = self.module[callee].as_function().map_or(conv, |function| function.conv);
        self.call_as(Call::new(ty, conv, AttrList::EMPTY), callee, arguments)
    }

    /// `llvm.memcpy` of `bytes` bytes, between pointers with these alignments.
    pub fn memcpy(&mut self, to: (Value, Align), from: (Value, Align), bytes: u64) -> Inst {
        let pointers = [to.0, from.0].map(|pointer| self.pointing_to(pointer, Type::I8));
        let pointee = if self.module.dialect.typed_pointers { "i8" } else { "" };
        let [to_space, from_space] =
            pointers.map(|pointer| self.module.address_space(self.type_of(pointer)).unwrap_or(0));
        let name = format!("llvm.memcpy.p{to_space}{pointee}.p{from_space}{pointee}.i64");
        let arguments = [pointers[0], pointers[1], self.int(Type::I64, bytes as i64), self.int(Type::I1, 0)];
        let call = self.call_named(&name, CallingConv::C, AttrList::EMPTY, Type::VOID, &arguments);
        let aligns = [to.1, from.1].map(|align| self.module.attr_set([Attr::Bytes(AttrKind::Align, align.bytes())]));
        if let Some(call) = self.body[call].op.as_call_mut() {
            call.attrs = self.module.attr_list(AttrSet::EMPTY, AttrSet::EMPTY, &aligns);
        }
        call
    }

    /// Tells the debugger that `variable` is `value` from here on, in the dialect's spelling.
    /// The builder's location must lie in the variable's subprogram.
    pub fn debug_value(&mut self, value: impl Into<Value>, variable: Node, expression: Node) -> Inst {
        let mut operands = SmallVec::<[Value; 4]>::from_slice(&[variable.into(), expression.into(), value.into()]);
        let call = (!self.module.dialect.debug_records).then(|| {
            let ty = self.module.function_type(Type::VOID, &[Type::METADATA; 3]);
            operands.push(self.module.declare("llvm.dbg.value", ty, CallingConv::C, AttrList::EMPTY).into());
            (AttrList::EMPTY, CallingConv::C)
        });
        self.inst(Op::Debug(DebugOp { kind: DebugKind::Value, list: false, call }), Type::VOID, &operands)
    }

    /// `br label %target`
    pub fn br(&mut self, target: Block) -> Inst {
        self.inst(Op::Br, Type::VOID, &[target.into()])
    }

    /// `br i1 %condition, label %yes, label %no`
    pub fn cond_br(&mut self, condition: impl Into<Value>, yes: Block, no: Block) -> Inst {
        self.inst(Op::CondBr, Type::VOID, &[condition.into(), yes.into(), no.into()])
    }

    /// `ret`
    pub fn ret(&mut self, value: Option<Value>) -> Inst {
        self.inst(Op::Ret, Type::VOID, value.as_slice())
    }

    /// `unreachable`
    pub fn unreachable(&mut self) -> Inst {
        self.inst(Op::Unreachable, Type::VOID, &[])
    }

    /// Makes a block after all others and moves the builder into it.
    pub fn start_block(&mut self, name: Option<Name>) -> Block {
        let block = self.body.append_block(name);
        self.position = Position::End(block);
        block
    }
}
