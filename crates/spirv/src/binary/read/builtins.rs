//! Instructions that the IR lacks, as calls of `__spirv_` functions.

use rspirv::spirv::{Decoration, Op as Spv};
use sinter_ir::{AttrKind, AttrList, CallingConv, Const, Func, MemoryEffects, MemoryRegion, ModRef, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::error::{Result, ensure, malformed, needed, unsupported};
use super::file::Entry;
use super::scope::Scope;
use super::stream::{Id, Operands};
use super::types::recorded;
use crate::binary::counterparts::{SAMPLER_INITIALIZER, sampler_bits};
use crate::binary::grammar::{Builtin, PLAIN_ACCESS};
use crate::names::{ROUNDINGS, type_name};
use crate::opaque::Opaque;
use crate::recorded::Recorded;
use crate::rules::Rules;

/// Stands for the type of a literal; no id is 0.
const LITERAL: Id = 0;

impl Scope<'_, '_> {
    pub(super) fn builtin(&mut self, op: Spv, result: Option<[Id; 2]>, mut operands: Operands<'_>) -> Result<Value> {
        let builtin = if op == Spv::ExtInst {
            let [set, number] = operands.array()?;
            ensure(matches!(self.file.entries.get(&set), Some(Entry::OpenClSet)), "it names no instruction set")?;
            needed(Builtin::extended(number), "OpenCL.std has no such instruction")?
        } else {
            Builtin::core(op).map_or_else(|| unsupported(format!("Op{op:?} in a function")), Ok)?
        };
        ensure(builtin.takes(operands.0.len()), "it has the wrong number of operands")?;
        if builtin.memory_mask().and_then(|at| operands.0.get(at)).is_some_and(|&mask| mask & !PLAIN_ACCESS != 0) {
            return unsupported(format!("Op{op:?} with such memory operands"));
        }
        let decorated = self.file.annotations.of(result.map_or(0, |result| result[1]));
        let rounding = decorated.number(Decoration::FPRoundingMode)?;
        let saturates = decorated.has(Decoration::SaturatedConversion);

        let result = result.map(|result| result[0]);
        let code = builtin.extended.map_or(op as u32, |number| !number);
        let mut key: SmallVec<_> = smallvec![code, result.unwrap_or(0), rounding.unwrap_or(u32::MAX), saturates.into()];
        let (first_type, mut arguments) = (key.len(), SmallVec::<[Value; 6]>::new());
        for (position, &word) in operands.0.iter().enumerate() {
            let typed = (!builtin.is_literal(position)).then(|| self.typed(word)).transpose()?;
            key.push(typed.map_or(LITERAL, |typed| typed.ty));
            arguments.push(typed.map_or_else(|| self.build.int(Type::I32, word.into()), |typed| typed.value));
        }
        let callee = match self.callees.get(&key) {
            Some(&callee) => callee,
            None => {
                let result = result.map_or(Ok(Type::VOID), |result| self.file.ty(result))?;
                let name = self.name(&builtin, result, saturates, rounding)?;
                let recorded =
                    |&ty: &Id| if ty == LITERAL { Ok(Recorded::Plain(Type::I32)) } else { recorded(self.file, ty) };
                let types = key[first_type..].iter().map(recorded).collect::<Result<Vec<_>>>()?;
                let attrs = self.attributes(&builtin, &types);
                let callee = self.declare(&name, &types, result, &arguments, attrs)?;
                *self.callees.entry(key).or_insert(callee)
            }
        };
        Ok(self.build.call(callee, &arguments).into())
    }

    /// The base name, which says whatever the types of the arguments do not.
    fn name(&self, builtin: &Builtin, result: Type, saturates: bool, rounding: Option<u32>) -> Result<String> {
        use Spv::*;
        let prefix = if builtin.extended.is_some() { "ocl_" } else { "" };
        let mut name = format!("__spirv_{prefix}{}{}", builtin.name, if builtin.is_integer_dot() { "KHR" } else { "" });
        let is_overloaded = builtin.is_conversion()
            || builtin.is_integer_dot()
            || builtin.name.starts_with("vload")
            || matches!(builtin.op, ImageRead | ImageSampleExplicitLod | ImageQuerySize | ImageQuerySizeLod)
            || matches!(builtin.op, SubgroupBlockReadINTEL | SubgroupImageBlockReadINTEL);
        let is_unsigned = matches!(builtin.op, ConvertFToU | UConvert | SatConvertSToU);
        // In `OpenCL.std` names have underscores of their own, and only `_R` shows where the suffixes start.
        let has_suffixes = saturates || rounding.is_some();
        match type_name(self.module, result, is_unsigned) {
            Some(result) if is_overloaded || has_suffixes => name += &format!("_R{result}"),
            None if has_suffixes && builtin.extended.is_some() => name += "_R",
            _ => {}
        }
        if builtin.op == GenericCastToPtrExplicit {
            name += match self.module.address_space(result) {
                Some(1) => "_ToGlobal",
                Some(3) => "_ToLocal",
                _ => "_ToPrivate",
            };
        }
        if saturates {
            name += "_sat";
        }
        if let Some(mode) = rounding {
            name += &format!("_{}", needed(ROUNDINGS.get(mode as usize), "it has no known rounding mode")?);
        }
        Ok(name)
    }

    fn attributes(&self, builtin: &Builtin, types: &[Recorded]) -> AttrList {
        let has_pointer = types.iter().any(|ty| matches!(ty, Recorded::Pointer(..)));
        let is_solitary =
            ["Atomic", "Image", "SampledImage", "printf"].iter().any(|start| builtin.name.starts_with(start));
        let access = if builtin.name.starts_with("vload") { ModRef::Read } else { ModRef::ReadWrite };
        match builtin.is_self_contained() {
            true if has_pointer => self.returning(MemoryEffects::only(MemoryRegion::Arguments, access)),
            true => self.returning(MemoryEffects::NONE),
            false if is_solitary => self.returning(MemoryEffects::UNKNOWN),
            false => self.module.function_attr_list([AttrKind::Convergent.into(), AttrKind::NoUnwind.into()]),
        }
    }

    /// The attributes of a function that always returns, and does not wait for other work-items.
    pub(super) fn returning(&self, effects: MemoryEffects) -> AttrList {
        let always = [AttrKind::NoUnwind.into(), AttrKind::WillReturn.into()];
        self.module.function_attr_list(always.into_iter().chain(self.module.memory_attrs(effects)))
    }

    fn declare(
        &self,
        name: &str,
        types: &[Recorded],
        result: Type,
        arguments: &[Value],
        attrs: AttrList,
    ) -> Result<Func> {
        // A library may define the very function, or another result may have taken the name. A suffix changes nothing.
        for attempt in 0..16 {
            let name = if attempt == 0 { name.to_owned() } else { format!("{name}_R{attempt}") };
            if let Some(func) =
                self.declare_as(&Rules::Spirv.mangle(self.module, &name, types), result, arguments, attrs)
            {
                return Ok(func);
            }
        }
        malformed(format!("too many functions are called `{name}`"))
    }

    fn declare_as(&self, symbol: &str, result: Type, arguments: &[Value], attrs: AttrList) -> Option<Func> {
        self.declare_with(symbol, CallingConv::SPIR_FUNC, result, arguments, attrs)
    }

    /// `None` if the file has something else of this name.
    pub(super) fn declare_with(
        &self,
        symbol: &str,
        conv: CallingConv,
        result: Type,
        arguments: &[Value],
        attrs: AttrList,
    ) -> Option<Func> {
        let params: Vec<Type> = arguments.iter().map(|&argument| self.build.type_of(argument)).collect();
        let ty = self.module.function_type(result, &params);
        let global = self.module.declare(symbol, ty, conv, attrs);
        let is_defined = self.file.globals.get(&global).is_some_and(|place| place.1);
        self.module.as_func(global).filter(|_| self.module[global].value_type() == ty && !is_defined)
    }

    pub(super) fn sampler(&mut self, mut operands: Operands<'_>) -> Result<Value> {
        let bits = needed(sampler_bits(operands.array()?), "a sampler has no known modes")?;
        let ty = self.module.pointer_to(Type::I8, Opaque::plain("Sampler").address_space());
        let arguments = [self.build.int(Type::I32, bits.into())];
        let callee = self.declare_as(SAMPLER_INITIALIZER, ty, &arguments, self.returning(MemoryEffects::NONE));
        Ok(self.build.call(needed(callee, "the file defines the function that makes samplers")?, &arguments).into())
    }

    /// A constant that the host may still change, as SYCL has it: `__spirv_SpecConstant(id, default)`.
    pub(super) fn specialization(&mut self, id: Id, default: Const) -> Result<Value> {
        let number = self.file.annotations.of(id).number(Decoration::SpecId)?.unwrap_or(0);
        let (ty, arguments) =
            (self.module.const_type(default), [self.build.int(Type::I32, number.into()), default.into()]);
        let (types, attrs) = ([Type::I32, ty].map(Recorded::Plain), self.returning(MemoryEffects::NONE));
        let callee = self.declare("__spirv_SpecConstant", &types, ty, &arguments, attrs)?;
        Ok(self.build.call(callee, &arguments).into())
    }
}
