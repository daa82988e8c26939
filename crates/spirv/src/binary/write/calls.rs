//! Calls: of functions, and of the declarations that stand for a copy or a constant.

use rspirv::spirv::{Capability, Op as Spv};
use sinter_ir::{Body, Inst, Intrinsic, Type, Value};

use super::insts::{Ids, memory_operands};
use super::locals::Typed;
use super::writer::Writer;
use crate::binary::counterparts::{SAMPLER_INITIALIZER, sampler_modes};
use crate::binary::operands::common_align;
use crate::binary::refusal::{Result, needed, refuse};
use crate::names::spirv_operation;
use crate::opaque::{Opaque, Spelling};

impl<'m> Writer<'m> {
    pub(super) fn call(&mut self, body: &'m Body, inst: Inst) -> Result<Option<Typed>> {
        let (module, arguments) = (self.module, body.arguments(inst));
        let callee = body.callee(inst).and_then(|callee| module.function_under_casts(callee));
        let callee = needed(callee, "SPIR-V has neither indirect calls nor inline assembly")?;
        if let Some(&builtin) = self.builtins.get(&callee) {
            return self.builtin(builtin, callee, body, inst);
        }
        let Some(header) = self.headers.get(&callee) else {
            let symbol = module.global_name(callee);
            return match (module.intrinsic(callee), spirv_operation(symbol)) {
                (Some(Intrinsic::Memcpy | Intrinsic::Memmove), _) => self.copy(body, inst).map(|()| None),
                (_, Some(("SpecConstant", _))) => self.specialization(body[inst].ty, arguments).map(Some),
                (_, Some(_)) => self.construct(body[inst].ty, arguments).map(Some),
                _ if symbol == SAMPLER_INITIALIZER.as_bytes() => self.sampler(arguments).map(Some),
                _ => refuse("SPIR-V has no counterpart of this intrinsic"),
            };
        };
        let (result, params, mut ids) = (header.result, header.params.clone(), Ids::from_slice(&[header.id]));
        let signature = module.signature(callee);
        let is_alike =
            |own: Type, declared: Type| own == declared || module.is_pointer(own) && module.is_pointer(declared);
        let fits = arguments.len() == params.len()
            && is_alike(body[inst].ty, signature.result)
            && arguments.iter().zip(&signature.params).all(|(&argument, &ty)| is_alike(self.type_of(argument), ty));
        if !fits {
            return refuse("it does not have the type of the function that it calls");
        }
        for (&argument, ty) in arguments.iter().zip(params) {
            ids.push(self.value_as(argument, ty)?);
        }
        let result = self.add(Spv::FunctionCall, result, &ids)?;
        Ok((signature.result != Type::VOID).then_some(result))
    }

    fn copy(&mut self, body: &Body, call: Inst) -> Result {
        let (module, &[to, from, len, is_volatile]) = (self.module, body.arguments(call)) else {
            return refuse("it has the wrong number of arguments");
        };
        if module.as_u64(len) == Some(0) {
            return Ok(());
        }
        let [mask, align] =
            memory_operands(common_align(module, body, call, 2), module.as_u64(is_volatile) != Some(0), false);
        let bytes = self.ty(Type::I8)?;
        let target = self.pointing_to(to, bytes)?;
        self.require_writable(target)?;
        let ids = [target.id, self.pointing_to(from, bytes)?.id, self.value(len)?.id];
        self.out.code.push_all(Spv::CopyMemorySized, &[&ids, &[mask, align]])
    }

    /// `__spirv_SpecConstantComposite`
    fn construct(&mut self, ty: Type, members: &[Value]) -> Result<Typed> {
        let module = self.module;
        let fits = |(&member, index)| module.member_type(ty, index) == Some(self.type_of(member));
        if module.member_count(ty) != Some(members.len() as u64) || !members.iter().zip(0..).all(fits) {
            return refuse("its arguments are not the members of its result");
        }
        let ids = members.iter().map(|&member| Ok(self.value(member)?.id)).collect::<Result<Ids>>()?;
        let ty = self.value_type(ty)?;
        self.add(Spv::CompositeConstruct, ty, &ids)
    }

    fn sampler(&mut self, arguments: &[Value]) -> Result<Typed> {
        let modes = arguments.first().and_then(|&bits| sampler_modes(self.module.as_u64(bits)?));
        let modes = needed(modes, "a sampler must be a constant with known modes")?;
        let ty = self.ty(Opaque::plain("Sampler").to_type(self.module, Spelling::Target))?;
        self.out.require(Capability::LiteralSampler)?;
        let id = *self.samplers.entry(modes).or_insert_with(|| {
            let id = self.out.fresh_id();
            self.out.globals.push(Spv::ConstantSampler, [ty, id, modes[0], modes[1], modes[2]]);
            id
        });
        Ok(Typed { id, ty })
    }
}
