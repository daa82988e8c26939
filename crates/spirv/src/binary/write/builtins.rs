//! Calls of `__spirv_` functions, as the instructions that they are named after.

use rspirv::spirv::{Capability, Decoration, GroupOperation, ImageOperands, Op};
use sinter_ir::{AttrKind, Body, Func, Inst, Module, Type, Value};
use smallvec::SmallVec;

use super::insts::{Ids, memory_operands};
use super::locals::Typed;
use super::options::Version;
use super::pointees::{Guess, param};
use super::sections::Id;
use super::writer::Writer;
use super::{images, signatures};
use crate::binary::grammar::Builtin;
use crate::binary::refusal::{Result, needed, refuse};
use crate::names::{ROUNDINGS, spirv_operation};
use crate::opaque::{Opaque, Spelling};

/// One call.
#[derive(Clone, Copy)]
struct Site<'a> {
    builtin: Builtin,
    callee: Func,
    /// Those that become operands.
    arguments: &'a [Value],
    /// How many arguments come before those.
    skipped: usize,
    result: Type,
}

/// C++ passes a class around one number, such as SYCL's `half`, through memory. The instruction wants the number.
fn unwrapped(module: &Module, ty: Type) -> Type {
    match module.struct_body(ty).map(|body| &*body.fields) {
        Some(&[only]) if !module.is_aggregate(only) => only,
        _ => ty,
    }
}

impl<'m> Writer<'m> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        callee: Func,
        body: &'m Body,
        call: Inst,
    ) -> Result<Option<Typed>> {
        let (module, all) = (self.module, body.arguments(call));
        let returned = module.param_attrs(module.function(callee).attrs, 0).type_of(AttrKind::StructRet);
        let (result, skipped) = (
            returned.map_or(body[call].ty, |ty| unwrapped(module, ty)),
            usize::from(returned.is_some()).min(all.len()),
        );
        let site = Site { builtin, callee, arguments: &all[skipped..], skipped, result };
        if !builtin.takes(site.arguments.len()) || !builtin.has_result && result != Type::VOID {
            return refuse(format!("its arguments or its result are not those of {}", builtin.name));
        }
        self.require_for(site)?;
        self.check_operands(site)?;
        let mut ids = Ids::from_iter(builtin.extended.into_iter().flat_map(|number| [self.out.opencl_set(), number]));
        for position in 0..site.arguments.len() {
            ids.extend(self.operand(site, position)?);
        }
        if !builtin.has_result {
            return self.out.code.push_all(builtin.op, &[&ids]).map(|()| None);
        }
        let truths =
            Some(module.shaped_like(result, Type::I1)).filter(|&truths| builtin.gives_truth() && truths != result);
        let ty = match builtin.op {
            // SYCL declares it to return `void *`.
            Op::SampledImage => self.value(site.arguments[0]).and_then(|image| self.sampled_image_type(image.ty))?,
            Op::GenericCastToPtrExplicit | Op::GenericCastToPtr | Op::PtrCastToGeneric => self.ty(result)?,
            _ => self.result_type(Some(call), truths.unwrap_or(result))?,
        };
        let value = self.add(builtin.op, ty, &ids)?;
        self.decorate_by_suffixes(value.id, callee)?;
        if returned.is_some() {
            let (place, [mask, align]) =
                (self.pointing_to(all[0], ty)?, memory_operands(module.align_of(result), false, false));
            self.out.code.push(Op::Store, [place.id, value.id, mask, align]);
        } else if truths.is_some() {
            return self.truth_as_number(value, result).map(Some);
        }
        Ok((body[call].ty != Type::VOID).then_some(value))
    }

    fn described_operands(&self, site: Site<'_>) -> SmallVec<[signatures::Operand; 6]> {
        let (module, attrs) = (self.module, self.module.function(site.callee).attrs);
        let operand = |(position, &argument): (usize, &Value)| {
            let copied = module.param_attrs(attrs, site.skipped + position).type_of(AttrKind::ByVal);
            let ty = copied.map_or(self.type_of(argument), |ty| unwrapped(module, ty));
            signatures::Operand { ty, number: module.as_u64(argument), is_constant: argument.as_const().is_some() }
        };
        site.arguments.iter().enumerate().map(operand).collect()
    }

    /// The type with which an image, a sampler or the like is written as an operand.
    fn handle_operand(&mut self, site: Site<'_>, position: usize) -> Result<Id> {
        let own = self.value(site.arguments[position])?.ty;
        match self.pointees.guess(site.callee, Some(param(site.skipped + position))) {
            Some(Guess::Handle(handle)) if !self.types.is_handle(own) => self.ty(handle),
            _ => Ok(own),
        }
    }

    fn check_operands(&mut self, site: Site<'_>) -> Result {
        let (builtin, operands) = (site.builtin, self.described_operands(site));
        signatures::check(self.module, builtin, site.result, &operands)?;
        if builtin.op == Op::SampledImage {
            let sampler = self.ty(Opaque::plain("Sampler").to_type(self.module, Spelling::Target))?;
            needed((self.handle_operand(site, 1)? == sampler).then_some(()), "what it samples with is not a sampler")?;
        } else if (Op::ImageSampleExplicitLod..=Op::ImageQuerySamples).contains(&builtin.op) {
            let first = Some(self.handle_operand(site, 0)?);
            let is_sampled = builtin.op == Op::ImageSampleExplicitLod;
            let image =
                if is_sampled { first.and_then(|ty| self.types.sampled_images.get(&ty).copied()) } else { first };
            let image = needed(
                image.and_then(|ty| self.types.images.get(&ty)),
                "its first operand is not the image that it needs",
            )?;
            images::check(self.module, builtin, *image, site.result, &operands)?;
        }
        Ok(())
    }

    /// OpenCL's truth is 1 in a scalar and -1 in a vector.
    fn truth_as_number(&mut self, truth: Typed, ty: Type) -> Result<Typed> {
        let module = self.module;
        needed(module.int_width(module.scalar_type(ty)), "its result is not an integer")?;
        let yes = self.constant(module.const_int(ty, if module.scalar_type(ty) == ty { 1 } else { -1 }))?;
        let no = self.constant(module.const_zero(ty))?;
        self.add(Op::Select, yes.ty, &[truth.id, yes.id, no.id])
    }

    fn decorate_by_suffixes(&mut self, id: Id, callee: Func) -> Result {
        let suffixes = spirv_operation(self.module.global_name(callee)).map_or("", |(_, suffixes)| suffixes);
        for suffix in suffixes.split('_') {
            match ROUNDINGS.iter().position(|mode| *mode == suffix) {
                Some(mode) => self.decorate_adjustment(id, Decoration::FPRoundingMode, &[mode as u32])?,
                None if suffix == "sat" => self.decorate_adjustment(id, Decoration::SaturatedConversion, &[])?,
                None => {}
            }
        }
        Ok(())
    }

    fn literal(&self, site: Site<'_>, position: usize) -> Result<u32> {
        let number = site.arguments.get(position).and_then(|&argument| self.module.as_u64(argument));
        number.map_or_else(|| refuse(format!("argument {position} must be a constant")), |number| Ok(number as u32))
    }

    fn operand(&mut self, site: Site<'_>, position: usize) -> Result<Option<Id>> {
        let (module, argument) = (self.module, site.arguments[position]);
        if site.builtin.image_mask() == Some(position) {
            return self.image_mask(site, position);
        } else if site.builtin.is_literal(position) {
            return self.literal(site, position).map(Some);
        }
        let ty = self.type_of(argument);
        Ok(Some(if let Some(header) = module.function_under_casts(argument).and_then(|func| self.headers.get(&func)) {
            header.id
        } else if module.is_pointer(ty) {
            self.pointer_operand(site, position)?
        } else if site.builtin.takes_truth(position) && module.scalar_type(ty) != Type::I1 {
            let ids = [self.value(argument)?.id, self.constant(module.const_zero(ty))?.id];
            let truths = self.ty(module.shaped_like(ty, Type::I1))?;
            self.add(Op::INotEqual, truths, &ids)?.id
        } else {
            self.value(argument)?.id
        }))
    }

    /// Before 1.4 the format of the image alone says how texels are extended.
    fn image_mask(&mut self, site: Site<'_>, position: usize) -> Result<Option<u32>> {
        let extensions = ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND;
        let mut mask = ImageOperands::from_bits_retain(self.literal(site, position)?);
        if mask.intersects(extensions) && !self.out.admits_hint(Version::V1_4) {
            mask -= extensions;
        }
        let level = site.arguments.get(position + 1).filter(|_| mask.contains(ImageOperands::LOD));
        let is_base = |level: &Value| level.as_const().is_some_and(|level| self.module.is_zero(level));
        let is_sampled = site.builtin.op == Op::ImageSampleExplicitLod;
        if mask.contains(ImageOperands::GRAD) || level.is_some_and(|level| !is_sampled || !is_base(level)) {
            self.out.require(Capability::ImageMipmap)?;
        }
        Ok((!mask.is_empty()).then_some(mask.bits()))
    }

    fn pointer_operand(&mut self, site: Site<'_>, position: usize) -> Result<Id> {
        let (module, argument) = (self.module, site.arguments[position]);
        let copied =
            module.param_attrs(module.function(site.callee).attrs, site.skipped + position).type_of(AttrKind::ByVal);
        if let Some(ty) = copied.map(|ty| unwrapped(module, ty)) {
            let ([mask, align], ty) = (memory_operands(module.align_of(ty), false, false), self.value_type(ty)?);
            let place = self.pointing_to(argument, ty)?;
            return Ok(self.add(Op::Load, ty, &[place.id, mask, align])?.id);
        }
        // Old names leave out an image's access qualifier, so what is known of the value counts for more.
        if let Some(handle) = self.locals.get(argument).filter(|value| self.types.is_handle(value.ty)) {
            return Ok(handle.id);
        }
        let named = self.pointees.guess(site.callee, Some(param(site.skipped + position)));
        let pointee = match (self.required_pointee(site, position), named) {
            (Some(pointee), _) | (None, Some(Guess::Pointee(pointee))) => self.memory_type(pointee)?,
            (None, Some(Guess::Handle(handle))) => {
                let ty = self.ty(handle)?;
                return self.value_as(argument, ty);
            }
            (None, None) => return Ok(self.value(argument)?.id),
        };
        Ok(self.pointing_to(argument, pointee)?.id)
    }

    /// What the instruction itself says that an operand points to, whatever the name does.
    fn required_pointee(&self, site: Site<'_>, position: usize) -> Option<Type> {
        let (module, name) = (self.module, site.builtin.name);
        let first = self.type_of(site.arguments[0]);
        Some(match name {
            "AtomicFlagTestAndSet" | "AtomicFlagClear" => Type::I32,
            "AtomicStore" => self.type_of(*site.arguments.last()?),
            "vloadn" => module.scalar_type(site.result),
            "vstoren" => module.scalar_type(first),
            "fract" | "modf" | "sincos" => site.result,
            "frexp" | "lgamma_r" | "remquo" => module.shaped_like(site.result, Type::I32),
            "printf" if position == 0 => Type::I8,
            "GenericCastToPtrExplicit" | "GenericCastToPtr" | "PtrCastToGeneric" => {
                module.pointee(site.result).unwrap_or(Type::I8)
            }
            _ if name.starts_with("Atomic") => site.result,
            _ if name.starts_with('v') && name.contains("_half") => Type::F16,
            _ => return None,
        })
    }

    /// Where the grammar offers a choice of capabilities, the operands decide.
    fn require_for(&mut self, site: Site<'_>) -> Result {
        use Capability::*;
        let (module, builtin) = (self.module, site.builtin);
        let by_type = |choices: [Capability; 3]| {
            [Type::F16, Type::F32, Type::F64].into_iter().zip(choices).find(|row| row.0 == site.result)
        };
        let float_atomic = match builtin.op {
            Op::AtomicFAddEXT => by_type([AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT]),
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
                by_type([AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT])
            }
            _ => None,
        };
        if let Some((_, capability)) = float_atomic {
            return self.out.require(capability);
        }
        if builtin.capabilities.contains(&GroupNonUniformClustered)
            && self.literal(site, 1)? == GroupOperation::ClusteredReduce as u32
        {
            return self.out.require(GroupNonUniformClustered);
        }
        if builtin.name.starts_with("Atomic") && self.required_pointee(site, 0) == Some(Type::I64) {
            self.out.require(Int64Atomics)?;
        }
        if builtin.is_integer_dot() {
            let factor = self.type_of(site.arguments[0]);
            self.out.require(match factor {
                Type::I32 => DotProductInput4x8BitPacked,
                _ if factor == module.vector_type(Type::I8, 4) => DotProductInput4x8Bit,
                _ => DotProductInputAll,
            })?;
        }
        if matches!(builtin.op, Op::ImageFetch | Op::Image | Op::ImageQueryLod) {
            return refuse("SPIR-V has it for shaders only");
        }
        self.out.require_any(builtin.capabilities)
    }
}
