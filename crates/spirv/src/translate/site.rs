//! One call under translation, and the small tools that every family uses on it.

use std::str::FromStr;

use sinter_ir::{Builder, CastOp, Inst, IntPredicate, Module, Op, Type, Value};

use crate::editor::{CallEditor, EditError, call_builtin, replace_call};
use crate::mangle::{self, Scalar, Signature, base_name};
use crate::names::{lanes, spirv_operation, type_name};
use crate::recorded::Arg;
use crate::rules::Rules;

pub(super) const PRIVATE: u32 = 0;
pub(super) const GLOBAL: u32 = 1;
pub(crate) const CONSTANT: u32 = 2;
pub(super) const LOCAL: u32 = 3;
pub(crate) const GENERIC: u32 = 4;

/// The version of OpenCL C whose builtins are called. Barriers, fences and atomics differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum OpenClVersion {
    /// 1.2, which has neither memory orders nor scopes.
    Cl12,
    /// 2.0.
    Cl20,
}

impl FromStr for OpenClVersion {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "1.2" => Ok(Self::Cl12),
            "2.0" => Ok(Self::Cl20),
            _ => Err("expected `1.2` or `2.0`"),
        }
    }
}

/// Why a family has not translated a call.
#[derive(PartialEq)]
pub(super) enum Skip {
    /// The name is not one of the family's. Nothing has been built.
    Unknown,
    Refused(String),
}

impl From<EditError> for Skip {
    fn from(error: EditError) -> Self {
        Self::Refused(error.to_string())
    }
}

pub(super) type Outcome<T = ()> = Result<T, Skip>;

pub(super) fn known<T>(found: Option<T>) -> Outcome<T> {
    found.ok_or(Skip::Unknown)
}

pub(super) fn refuse<T>(reason: &str) -> Outcome<T> {
    Err(Skip::Refused(reason.to_owned()))
}

/// Something that every well-formed call of the builtin has.
pub(super) fn expected<T>(found: Option<T>) -> Outcome<T> {
    found.map_or_else(|| refuse("its arguments or its result are not those of the builtin"), Ok)
}

pub(super) fn require(holds: bool) -> Outcome {
    expected(holds.then_some(()))
}

/// Pairs of OpenCL's name and SPIR-V's.
pub(super) type Names = [(&'static str, &'static str)];

pub(super) fn spirv_name(names: &Names, opencl: &str) -> Outcome<&'static str> {
    known(names.iter().find(|row| row.0 == opencl).map(|row| row.1))
}

pub(super) fn opencl_name(names: &Names, spirv: &str) -> Outcome<&'static str> {
    known(names.iter().find(|row| row.1 == spirv).map(|row| row.0))
}

pub(super) struct Site<'a> {
    /// Stands before the call.
    pub(super) build: Builder<'a>,
    pub(super) module: &'a Module,
    pub(super) call: Inst,
    /// OpenCL's base name, or SPIR-V's operation without `__spirv_` and suffixes.
    pub(super) name: &'a str,
    /// What follows a SPIR-V operation, such as `Ruint4` and `sat`.
    pub(super) suffixes: Vec<&'a str>,
    pub(super) args: Vec<Arg>,
    pub(super) result: Type,
    pub(super) version: OpenClVersion,
    symbol: &'a str,
    /// The rules of the side that is translated to.
    rules: Rules,
}

impl<'a> Site<'a> {
    /// `None` unless `call` names something that could be a builtin of the other side.
    pub(super) fn new(build: Builder<'a>, call: Inst, rules: Rules, version: OpenClVersion) -> Option<Self> {
        let module = build.module;
        let callee = module.called_function(build.body, call).filter(|_| matches!(build.body[call].op, Op::Call(_)))?;
        let symbol = str::from_utf8(module.global_name(callee)).ok()?;
        let base = base_name(symbol.as_bytes()).and_then(|name| str::from_utf8(name).ok());
        let (name, suffixes) = if rules == Rules::OpenCl {
            let (name, suffixes) = spirv_operation(symbol.as_bytes())?;
            (name, suffixes.split('_').collect())
        } else {
            (base.or((symbol.starts_with("__") || symbol == "printf").then_some(symbol))?, Vec::new())
        };
        let (args, result) = (Arg::all_of(module, build.body, call), build.body[call].ty);
        Some(Self { build, module, call, name, suffixes, args, result, version, symbol, rules })
    }

    /// The arguments, if there are exactly `N`.
    pub(super) fn exactly<const N: usize>(&self) -> Outcome<[Arg; N]> {
        expected(self.args.clone().try_into().ok())
    }

    pub(super) fn value(&self, position: usize) -> Outcome<Value> {
        expected(self.args.get(position).map(|arg| arg.value))
    }

    pub(super) fn ty(&self, position: usize) -> Outcome<Type> {
        Ok(self.build.type_of(self.value(position)?))
    }

    /// An argument that is an `i32`, as scopes, orders and flags are.
    pub(super) fn word(&self, position: usize) -> Outcome<Value> {
        require(self.ty(position)? == Type::I32)?;
        self.value(position)
    }

    /// An argument that picks the builtin on the other side.
    pub(super) fn constant(&self, position: usize) -> Outcome<u64> {
        let unknown = || Skip::Refused(format!("argument {position} must be a constant"));
        self.module.as_u64(self.value(position)?).ok_or_else(unknown)
    }

    /// The address space of an argument that is a pointer.
    pub(super) fn space(&self, position: usize) -> Outcome<u32> {
        expected(self.module.address_space(self.ty(position)?))
    }

    /// Whether the old name gives a parameter, or what it points to, an unsigned type.
    pub(super) fn is_unsigned(&self, position: usize) -> Outcome<bool> {
        use Scalar::{UChar, UInt, ULong, ULongLong, UShort};
        let signature = expected(Signature::demangle(self.symbol.as_bytes()).ok())?;
        let mut ty = expected(signature.params.types.get(position))?;
        loop {
            match ty {
                mangle::Type::Pointer(inner) | mangle::Type::Qualified(inner, _) | mangle::Type::Atomic(inner) => {
                    ty = inner
                }
                mangle::Type::Scalar(lane) | mangle::Type::Vector(_, lane) => {
                    return Ok(matches!(lane, UChar | UShort | UInt | ULong | ULongLong));
                }
                _ => return expected(None),
            }
        }
    }

    /// The element of a vector of fixed length; any other type as it is.
    fn lane(&self, ty: Type) -> Type {
        self.lanes(ty).map_or(ty, |_| self.module.scalar_type(ty))
    }

    pub(super) fn is_float(&self, ty: Type) -> bool {
        self.module.float_kind(self.lane(ty)).is_some()
    }

    pub(super) fn is_int(&self, ty: Type) -> bool {
        self.module.int_width(self.lane(ty)).is_some()
    }

    pub(super) fn lanes(&self, ty: Type) -> Option<u32> {
        lanes(self.module, ty)
    }

    /// `_R` and OpenCL's name for `ty`, with integers unsigned.
    pub(super) fn result_suffix(&self, ty: Type) -> Outcome<String> {
        Ok(format!("_R{}", expected(type_name(self.module, ty, true))?))
    }

    pub(super) fn arg(&self, value: impl Into<Value>) -> Arg {
        Arg::new(&self.build, value)
    }

    /// An `i32` constant.
    pub(super) fn int(&self, value: u32) -> Arg {
        self.arg(self.build.int(Type::I32, value.into()))
    }

    fn full_name(&self, name: &str) -> String {
        if self.rules == Rules::Spirv { format!("__spirv_{name}") } else { name.to_owned() }
    }

    /// Starts to turn the call into one of `name`, given without `__spirv_`.
    pub(super) fn edit(&self, name: &str) -> CallEditor {
        let editor = CallEditor::new(self.module, self.build.body, self.call, &self.full_name(name), self.rules);
        editor.expect("a site is a direct call")
    }

    pub(super) fn commit(&mut self, editor: CallEditor) -> Outcome {
        editor.commit(&mut self.build)?;
        Ok(())
    }

    pub(super) fn rename(&mut self, name: &str) -> Outcome {
        self.commit(self.edit(name))
    }

    /// Adds a call of `name`, given without `__spirv_`.
    pub(super) fn call(&mut self, name: &str, result: Type, args: &[Arg]) -> Outcome<Arg> {
        let name = self.full_name(name);
        Ok(call_builtin(&mut self.build, self.rules, &name, result, args)?)
    }

    /// Puts `value` in the call's place.
    pub(super) fn replace(&mut self, value: Value) -> Outcome {
        require(self.build.type_of(value) == self.result)?;
        replace_call(self.build.body, self.call, value);
        Ok(())
    }

    /// Room for a `ty` in the entry block, so that a call in a loop does not grow the stack.
    pub(super) fn stack_slot(&mut self, ty: Type) -> Value {
        let start = self.build.body.start_of(self.build.body.entry());
        Builder::new(self.module, self.build.body, start).alloca(ty, self.module.align_of(ty))
    }
}

/// The integer type with the shape and the width of a float type.
pub(super) fn bits_type(module: &Module, float: Type) -> Outcome<Type> {
    let bytes = expected(module.store_size(module.scalar_type(float)))?;
    Ok(module.shaped_like(float, module.int_type(bytes as u32 * 8)))
}

/// Turns a truth value, `i1` or wider, into one of type `ty`.
pub(super) fn truth_as(build: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    let from = build.type_of(value);
    if ty == Type::I1 && from != Type::I1 {
        return build.icmp(IntPredicate::Ne, value, build.module.const_zero(from));
    }
    build.resize(CastOp::ZExt, value, ty)
}

pub(super) fn element(build: &mut Builder<'_>, vector: Value, index: u32) -> Value {
    build.extract_element(vector, build.int(Type::I32, index.into()))
}

/// A vector of type `ty` that starts with `elements`.
pub(super) fn vector_of(build: &mut Builder<'_>, ty: Type, elements: &[Value]) -> Value {
    let undefined = Value::from(build.module.undef(ty));
    let insert = |vector, (&element, index)| build.insert_element(vector, element, build.int(Type::I32, index));
    elements.iter().zip(0..).fold(undefined, insert)
}
