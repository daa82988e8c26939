//! Values for specialisation constants, which a host would otherwise set when it builds the program.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use sinter_ir::{Const, Func, Inst, Int, Module, Type};

use super::floats::{from_f64, from_integer, to_f64};
use crate::editor::replace_call;
use crate::names::spirv_operation;
use crate::unused::remove_unused;

/// The value of each specialisation constant that is to be fixed, by its id.
pub type SpecConstants = BTreeMap<u32, SpecValue>;

/// A value, which takes the type of its constant. It parses from `true`, `-3`, `0xff` or `2.5e3`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum SpecValue {
    /// For a boolean, or an integer that stands for one.
    Bool(bool),
    /// For an integer that it fits, with or without a sign, or for a float.
    Int(i128),
    /// For a float, to which it is rounded.
    Float(f64),
}

impl FromStr for SpecValue {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let integer = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16));
        let value = text.parse().map(Self::Bool).or(integer.map(Self::Int)).or(text.parse().map(Self::Float));
        value.map_err(|_| "expected a number, `true` or `false`")
    }
}

impl fmt::Display for SpecValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(truth) => truth.fmt(f),
            Self::Int(number) => number.fmt(f),
            Self::Float(number) => write!(f, "{number:?}"),
        }
    }
}

/// A value that its constant cannot hold.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("specialisation constant {id} has the type `{ty}`, which cannot hold {value}")]
#[non_exhaustive]
pub struct UnfitValue {
    /// The id of the constant.
    pub id: u32,
    ty: String,
    value: String,
}

impl SpecValue {
    pub(super) fn to_constant(self, module: &Module, id: u32, ty: Type) -> Result<Const, UnfitValue> {
        let integer = |width: u32, number: i128| {
            let fits = width >= 127 || (-1 << (width - 1)..1 << width).contains(&number);
            (fits && (width > 1 || number >= 0)).then(|| module.const_wide(Int::from_i128(width, number)))
        };
        let float = |rounded: Option<sinter_ir::Float>, is_finite: bool| {
            rounded
                .filter(|&float| to_f64(float).is_some_and(f64::is_finite) == is_finite)
                .map(|float| module.const_float(float))
        };
        let constant = match (self, module.int_width(ty), module.float_kind(ty)) {
            (Self::Bool(truth), Some(width), _) => integer(width, truth.into()),
            (Self::Int(number), Some(width), _) => integer(width, number),
            (Self::Int(number), _, Some(kind)) => float(from_integer(kind, number), true),
            (Self::Float(number), _, Some(kind)) => float(from_f64(kind, number), number.is_finite()),
            _ => None,
        };
        constant.ok_or_else(|| UnfitValue { id, ty: module.speller().ty(ty), value: self.to_string() })
    }
}

/// Replaces the calls of `__spirv_SpecConstant` that have one of these ids, and returns the ids that it found. After an
/// error the module is as it was. For a binary, [`ReadOptions`](crate::ReadOptions) also reach types and modes.
///
/// ```
/// let mut module = sinter_parser::parse("
///     declare i32 @_Z20__spirv_SpecConstantii(i32, i32)
///     define i32 @tile() { %size = call i32 @_Z20__spirv_SpecConstantii(i32 3, i32 8)  ret i32 %size }")?;
/// sinter_spirv::specialize(&mut module, &[(3, "16".parse()?)].into())?;
/// assert!(module.to_string().contains("ret i32 16"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn specialize(module: &mut Module, values: &SpecConstants) -> Result<BTreeSet<u32>, UnfitValue> {
    let is_spec_constant = |module: &Module, func: Func| {
        !module.is_defined(func) && matches!(spirv_operation(module.global_name(func)), Some(("SpecConstant", _)))
    };
    let (mut found, mut calls) = (BTreeSet::new(), Vec::<(Func, Inst, Const)>::new());
    for (func, body) in module.bodies().filter(|_| !values.is_empty()) {
        for call in body.insts().filter(|&inst| !body[inst].op.is_terminator()) {
            if module.called_function(body, call).is_some_and(|callee| is_spec_constant(module, callee))
                && let Some(id) = body.arguments(call).first().and_then(|&id| u32::try_from(module.as_u64(id)?).ok())
                && let Some(value) = values.get(&id)
            {
                calls.push((func, call, value.to_constant(module, id, body[call].ty)?));
                found.insert(id);
            }
        }
    }
    for &(func, call, value) in &calls {
        replace_call(module.body_mut(func).expect("it has a call"), call, value.into());
    }
    if !calls.is_empty() {
        remove_unused(module, |module, global| {
            module.as_func(global).is_some_and(|func| is_spec_constant(module, func))
        });
    }
    Ok(found)
}
