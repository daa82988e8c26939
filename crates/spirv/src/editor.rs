//! Rewriting one call to a builtin into a call to another.

use sinter_ir::{
    Attr, AttrKind, AttrList, AttrSet, Body, Builder, Call, CallingConv, Flags, Global, Inst, Module, Name, Op, Type,
    TypeKind, Value,
};

use crate::recorded::{Arg, Recorded};
use crate::rules::Rules;

/// Why a call cannot be rewritten. The call is left as it was.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum EditError {
    #[error("it is not a direct call")]
    NotDirectCall,
    #[error("the signature of a `musttail` call cannot change")]
    MustTail,
    #[error("`@{name}` already exists with another type")]
    NameClash { name: String },
}

/// The attributes that the declaration and the call give to one thing.
#[derive(Clone, Copy)]
struct Attrs {
    declared: AttrSet,
    called: AttrSet,
}

impl Attrs {
    const NONE: Self = Self { declared: AttrSet::EMPTY, called: AttrSet::EMPTY };

    fn map(self, change: impl Fn(AttrSet) -> AttrSet) -> Self {
        Self { declared: change(self.declared), called: change(self.called) }
    }
}

struct Slot {
    arg: Arg,
    attrs: Attrs,
}

impl From<Arg> for Slot {
    fn from(arg: Arg) -> Self {
        Self { arg, attrs: Attrs::NONE }
    }
}

type StandIn = Box<dyn FnOnce(&mut Builder<'_>, Value) -> Value>;

/// An edit in progress on one direct call, which stays untouched until [`commit`](Self::commit).
///
/// Attributes travel with their argument. As with a `Vec`, a position past the end is a panic.
///
/// ```
/// use sinter_ir::{Builder, Type};
/// use sinter_spirv::{Arg, CallEditor, Rules};
///
/// let mut module = sinter_parser::parse(b"
///     declare void @_Z1fPU3AS1f(ptr addrspace(1))
///     define void @main(ptr addrspace(1) %p) {
///       call void @_Z1fPU3AS1f(ptr addrspace(1) nonnull %p)
///       ret void
///     }")?;
/// module.edit_body(module.find_function("main").unwrap(), |module, body| {
///     let call = body.insts().next().unwrap();
///     let editor = CallEditor::new(module, body, call, "g", Rules::Spirv)?;
///     let mut build = Builder::before(module, body, call);
///     editor.insert_arg(0, Arg::new(&build, build.int(Type::I32, 7))).commit(&mut build)
/// }).unwrap()?;
/// assert!(module.to_string().contains("call spir_func void @_Z1giPU3AS1f(i32 7, ptr addrspace(1) nonnull %p)"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The compiler warns about an edit that is never committed:
///
/// ```compile_fail
/// #![deny(unused_must_use)]
/// fn forgetful(editor: sinter_spirv::CallEditor) {
///     editor.remove_arg(0);
/// }
/// ```
#[must_use = "nothing changes until `commit`"]
pub struct CallEditor {
    inst: Inst,
    old: Call,
    name: String,
    rules: Rules,
    slots: Vec<Slot>,
    function_attrs: Attrs,
    result_attrs: Attrs,
    new_result: Option<(Type, StandIn)>,
    passes_stack: bool,
    overloaded: bool,
}

impl std::fmt::Debug for CallEditor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CallEditor").field("inst", &self.inst).field("name", &self.name).finish_non_exhaustive()
    }
}

impl CallEditor {
    /// Starts to turn `call` into a call of the builtin `name`, which is not yet mangled.
    pub fn new(module: &Module, body: &Body, call: Inst, name: &str, rules: Rules) -> Result<Self, EditError> {
        let (Op::Call(old), Some(callee)) = (body[call].op, module.called_function(body, call)) else {
            return Err(EditError::NotDirectCall);
        };
        let (declared, called) = (module.attr_sets(module.function(callee).attrs), module.attr_sets(old.attrs));
        let slot = |(at, arg)| Slot { arg, attrs: Attrs { declared: declared.param(at), called: called.param(at) } };
        Ok(Self {
            inst: call,
            old,
            name: name.to_owned(),
            rules,
            slots: Arg::all_of(module, body, call).into_iter().enumerate().map(slot).collect(),
            function_attrs: Attrs { declared: declared.function(), called: called.function() },
            result_attrs: Attrs { declared: declared.result(), called: called.result() },
            new_result: None,
            passes_stack: false,
            overloaded: false,
        })
    }

    /// How many arguments there are now.
    pub fn arg_count(&self) -> usize {
        self.slots.len()
    }

    /// The argument that is now at `position`.
    pub fn arg(&self, position: usize) -> &Arg {
        &self.slots[position].arg
    }

    /// Puts `arg` at `position`, without attributes.
    pub fn insert_arg(mut self, position: usize, arg: Arg) -> Self {
        self.slots.insert(position, arg.into());
        self
    }

    /// Puts `arg` last.
    pub fn append_arg(self, arg: Arg) -> Self {
        self.append_args([arg])
    }

    /// Puts `args` last.
    pub fn append_args(mut self, args: impl IntoIterator<Item = Arg>) -> Self {
        self.slots.extend(args.into_iter().map(Slot::from));
        self
    }

    /// Puts `arg` in place of the argument at `position`, whose attributes go.
    pub fn replace_arg(mut self, position: usize, arg: Arg) -> Self {
        self.slots[position] = arg.into();
        self
    }

    /// Drops one argument.
    pub fn remove_arg(self, position: usize) -> Self {
        self.remove_args(position..=position)
    }

    /// Drops any number of neighbouring arguments.
    pub fn remove_args(mut self, positions: impl std::ops::RangeBounds<usize>) -> Self {
        self.slots.drain(positions);
        self
    }

    /// Moves an argument so that it ends up at `to`.
    pub fn move_arg(mut self, from: usize, to: usize) -> Self {
        let slot = self.slots.remove(from);
        self.slots.insert(to, slot);
        self
    }

    /// Replaces all arguments. Function and return attributes stay.
    pub fn set_args(self, args: impl IntoIterator<Item = Arg>) -> Self {
        self.remove_args(..).append_args(args)
    }

    /// Replaces the argument at `position` by what `map` makes of it.
    pub fn map_arg(self, position: usize, map: impl FnOnce(Arg) -> Arg) -> Self {
        let arg = map(self.arg(position).clone());
        self.replace_arg(position, arg)
    }

    /// Does [`map_arg`](Self::map_arg) for each argument, in order.
    pub fn map_args(self, mut map: impl FnMut(Arg) -> Arg) -> Self {
        (0..self.arg_count()).fold(self, |editor, position| editor.map_arg(position, &mut map))
    }

    /// Makes the new call return `ty`, and `stand_in` work out the old result from the new one. The last use wins.
    pub fn returning(mut self, ty: Type, stand_in: impl FnOnce(&mut Builder<'_>, Value) -> Value + 'static) -> Self {
        self.new_result = Some((ty, Box::new(stand_in)));
        self
    }

    /// Gives the argument at `position` an attribute, in the declaration and in the call.
    pub fn add_arg_attr(mut self, module: &Module, position: usize, attr: Attr) -> Self {
        self.slots[position].attrs = self.slots[position].attrs.map(|set| module.add_attrs(set, [attr]));
        self
    }

    /// Says that the new callee reaches the caller's stack, so the call is not `tail` and no promise about memory holds.
    pub fn passing_stack(mut self, module: &Module) -> Self {
        use AttrKind::{InaccessibleMemOnly, Memory, ReadNone, ReadOnly, Speculatable, WriteOnly};
        let holds = |attr: Attr| {
            !matches!(attr.kind(), Memory | ReadNone | ReadOnly | WriteOnly | InaccessibleMemOnly | Speculatable)
        };
        self.function_attrs = self.function_attrs.map(|set| module.retain_attrs(set, holds));
        self.passes_stack = true;
        self
    }

    /// Says that the new callee is a compiler's own builtin, which serves several types under one name. It is declared
    /// with the old call's convention, and called with the type that this call needs even if it has another.
    pub fn overloaded(mut self) -> Self {
        self.overloaded = true;
        self
    }

    /// Makes the new call with `build`, which stands before the old one, and erases the old one. Returns the value that
    /// took over its name and uses. The old callee stays declared.
    pub fn commit(mut self, build: &mut Builder<'_>) -> Result<Value, EditError> {
        let (module, old) = (build.module, build.body[self.inst]);
        let result = self.new_result.as_ref().map_or(old.ty, |new| new.0);
        let ty = self.function_type(build, result);
        if old.flags.contains(Flags::MUSTTAIL) && (ty != self.old.ty || self.new_result.is_some()) {
            return Err(EditError::MustTail);
        }
        let mut attachments = old.attachments;
        if self.new_result.is_some() {
            attachments = self.forget_old_result(module, attachments, result == old.ty);
        }
        let (callee, conv) = self.callee(module, ty)?;
        let attrs = self.attr_list(module, self.slots.len(), |attrs| attrs.called);
        let bundled = &build.body.operands(self.inst)[build.body.arguments(self.inst).len()..];
        let values = self.slots.iter().map(|slot| slot.arg.value);
        let operands: Vec<Value> = values.chain(bundled[..self.old.bundled.into()].iter().copied()).collect();
        let mut call = self.old;
        (call.ty, call.attrs, call.conv) = (ty, attrs, conv);
        let call = build.call_as(call, callee, &operands);

        let mut flags = old.flags;
        if result != old.ty && module.float_kind(module.scalar_type(result)).is_none() {
            flags -= Flags::FAST;
        }
        if self.passes_stack {
            flags -= Flags::TAIL;
        }
        (build.body[call].flags, build.body[call].attachments) = (flags, attachments);
        let value = build.adapt(call, result);
        let value = self.new_result.map_or(value, |(_, stand_in)| stand_in(build, value));
        replace_call(build.body, self.inst, value);
        Ok(value)
    }

    fn function_type(&self, build: &Builder<'_>, result: Type) -> Type {
        let (fixed, declared) =
            (self.rules.variadic_after(&self.name), |ty| self.rules.declared_type(build.module, ty));
        let params = self.slots.iter().take(fixed.unwrap_or(usize::MAX));
        let params = params.map(|slot| declared(build.type_of(slot.arg.value))).collect();
        let signature = sinter_ir::Signature { result: declared(result), params, variadic: fixed.is_some() };
        build.module.intern_type(TypeKind::Function(signature))
    }

    /// Drops what was said of the old result's value and, unless the type is the same, of its type.
    fn forget_old_result(
        &mut self,
        module: &Module,
        old: sinter_ir::Attachments,
        same: bool,
    ) -> sinter_ir::Attachments {
        let holds = |attr: Attr| same && attr.kind() != AttrKind::Range;
        self.result_attrs = self.result_attrs.map(|set| module.retain_attrs(set, holds));
        for Slot { attrs, .. } in &mut self.slots {
            *attrs = attrs.map(|set| module.retain_attrs(set, |attr| attr.kind() != AttrKind::Returned));
        }
        let holds = |kind: Name| match module.bytes(kind) {
            b"range" => false,
            b"fpmath" => same,
            _ => true,
        };
        module.retain_attachments(old, holds)
    }

    fn callee(&self, module: &Module, ty: Type) -> Result<(Global, CallingConv), EditError> {
        let is_result = |slot: &&Slot| module.attrs(slot.attrs.declared).has(AttrKind::StructRet);
        let named = self.slots.iter().filter(|slot| self.rules != Rules::OpenCl || !is_result(slot));
        let name = self.rules.mangle(module, &self.name, named.map(|slot| &slot.arg.ty));
        let fixed = self.rules.variadic_after(&self.name).unwrap_or(usize::MAX);
        let attrs = self.attr_list(module, fixed, |attrs| attrs.declared);
        if self.overloaded {
            return Ok((module.declare(name, ty, self.old.conv, attrs), self.old.conv));
        }
        declare(module, name, ty, attrs)
    }

    fn attr_list(&self, module: &Module, params: usize, side: impl Fn(Attrs) -> AttrSet) -> AttrList {
        let params: Vec<AttrSet> = self.slots.iter().take(params).map(|slot| side(slot.attrs)).collect();
        module.attr_list(side(self.function_attrs), side(self.result_attrs), &params)
    }
}

/// Gives the uses of `call` to `value`, and its name too if `value` is an instruction without one.
pub(crate) fn replace_call(body: &mut Body, call: Inst, value: Value) {
    let name = body[call].name;
    if body[call].ty != Type::VOID {
        body.replace_uses(call, value);
    }
    body.erase(call);
    if value.as_inst().is_some() && body.name(value).is_none() {
        body.set_name(value, name);
    }
}

fn declare(module: &Module, name: String, ty: Type, attrs: AttrList) -> Result<(Global, CallingConv), EditError> {
    let global = module.declare(&name, ty, CallingConv::SPIR_FUNC, attrs);
    let function = module[global].as_function().filter(|_| module[global].value_type() == ty);
    function.map(|function| (global, function.conv)).ok_or(EditError::NameClash { name })
}

/// Adds a call to the builtin `name`, which is declared if need be. The result is ready to be passed to another.
pub fn call_builtin(
    build: &mut Builder<'_>,
    rules: Rules,
    name: &str,
    result: Type,
    args: &[Arg],
) -> Result<Arg, EditError> {
    let module = build.module;
    let params: Vec<Type> = args.iter().map(|arg| rules.declared_type(module, build.type_of(arg.value))).collect();
    let (name, ty) =
        (rules.mangle(module, name, args.iter().map(|arg| &arg.ty)), module.function_type(result, &params));
    let (callee, conv) = declare(module, name, ty, module.function_attr_list([AttrKind::NoUnwind.into()]))?;
    let values: Vec<Value> = args.iter().map(|arg| arg.value).collect();
    let call = build.call_as(Call::new(ty, conv, AttrList::EMPTY), callee, &values);
    Ok(Arg { value: call.into(), ty: Recorded::of(module, result) })
}
