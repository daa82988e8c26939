//! Scopes, memory orders and fence flags, which the two sides number differently.
//!
//! A constant is converted at once. Any other value goes through a function that holds a `switch`.

use sinter_ir::{
    AttrKind, BinaryOp, Body, Builder, CallingConv, Func, Inst, Linkage, Module, Op, Position, Type, Value,
};

use super::site::{Outcome, Site, refuse};
use crate::names::spirv_operation;
use crate::recorded::Arg;

/// SPIR-V's scopes.
pub(super) const DEVICE: u32 = 1;
pub(super) const WORK_GROUP: u32 = 2;
pub(super) const SUB_GROUP: u32 = 3;

/// The bits of SPIR-V's memory semantics.
pub(super) const RELAXED: u32 = 0;
pub(super) const ACQUIRE: u32 = 0x2;
pub(super) const RELEASE: u32 = 0x4;
pub(super) const ACQ_REL: u32 = 0x8;
pub(super) const SEQ_CST: u32 = 0x10;
pub(super) const LOCAL_MEMORY: u32 = 0x100;
pub(super) const GLOBAL_MEMORY: u32 = 0x200;

/// OpenCL's number, then SPIR-V's.
type Pairs = &'static [(u32, u32)];

const SCOPES: Pairs = &[(0, 4), (1, WORK_GROUP), (2, DEVICE), (3, 0), (4, SUB_GROUP)];
const ORDERS: Pairs = &[(0, RELAXED), (2, ACQUIRE), (3, RELEASE), (4, ACQ_REL), (5, SEQ_CST)];
const FENCES: Pairs = &[(0, 0), (1, 0x100), (2, 0x200), (3, 0x300), (4, 0x800), (5, 0x900), (6, 0xA00), (7, 0xB00)];

enum Direction {
    ToSpirv { default: u32 },
    ToOpenCl { mask: u32, undoes: Option<&'static str> },
}

/// One way through a table of numbers.
pub(super) struct Switch {
    function: &'static str,
    pairs: Pairs,
    direction: Direction,
}

pub(super) const SPIRV_SCOPE: Switch = Switch {
    function: "__translate_ocl_memory_scope",
    pairs: SCOPES,
    direction: Direction::ToSpirv { default: DEVICE },
};
pub(super) const SPIRV_ORDER: Switch = Switch {
    function: "__translate_ocl_memory_order",
    pairs: ORDERS,
    direction: Direction::ToSpirv { default: SEQ_CST },
};
pub(super) const OPENCL_SCOPE: Switch = Switch {
    function: "__translate_spirv_memory_scope",
    pairs: SCOPES,
    direction: Direction::ToOpenCl { mask: u32::MAX, undoes: Some(SPIRV_SCOPE.function) },
};
pub(super) const OPENCL_ORDER: Switch = Switch {
    function: "__translate_spirv_memory_order",
    pairs: ORDERS,
    direction: Direction::ToOpenCl { mask: 0x1E, undoes: Some(SPIRV_ORDER.function) },
};
pub(super) const OPENCL_FENCE: Switch = Switch {
    function: "__translate_spirv_memory_fence",
    pairs: FENCES,
    direction: Direction::ToOpenCl { mask: 0xB00, undoes: None },
};

/// Whether `inst` calls an atomic that may order other accesses, or a fence that may reach beyond the work-group.
pub(super) fn needs_orders(module: &Module, body: &Body, inst: Inst) -> bool {
    let Some((name, _)) =
        module.called_function(body, inst).and_then(|callee| spirv_operation(module.global_name(callee)))
    else {
        return false;
    };
    let number = |position: usize| Some(module.as_u64(*body.arguments(inst).get(position)?)? as u32);
    match name {
        "MemoryBarrier" => number(0).is_none_or(|scope| scope <= DEVICE),
        "ControlBarrier" => number(1).is_none_or(|scope| scope <= DEVICE),
        _ if name.starts_with("Atomic") => {
            number(2).is_none_or(|bits| bits & (ACQUIRE | RELEASE | ACQ_REL | SEQ_CST) != 0)
        }
        _ => false,
    }
}

impl Switch {
    fn cases(&self) -> impl Iterator<Item = (u32, u32)> {
        let forward = matches!(self.direction, Direction::ToSpirv { .. });
        self.pairs.iter().map(move |&(opencl, spirv)| if forward { (opencl, spirv) } else { (spirv, opencl) })
    }

    fn look_up(&self, key: u32) -> Option<u32> {
        let find = |key| self.cases().find(|case| case.0 == key).map(|case| case.1);
        match self.direction {
            Direction::ToSpirv { default } => find(key).or(Some(default)),
            Direction::ToOpenCl { mask, .. } => find(key & mask),
        }
    }

    /// Converts the argument at `position`.
    pub(super) fn convert(&self, site: &mut Site<'_>, position: usize) -> Outcome<Arg> {
        let (module, value) = (site.module, site.word(position)?);
        if let Some(key) = module.as_u64(value) {
            let converted = self.look_up(key as u32).map(|converted| Ok(site.int(converted)));
            return converted.unwrap_or_else(|| refuse(&format!("OpenCL has no scope or order for {key:#x}")));
        }
        if let (Direction::ToOpenCl { undoes: Some(forward), .. }, Some(call)) = (&self.direction, value.as_inst())
            && module.called_function(site.build.body, call).is_some_and(|func| module.global_text(func) == *forward)
            && let [original] = *site.build.body.arguments(call)
        {
            return Ok(site.arg(original));
        }
        let attrs = module.function_attr_list([AttrKind::NoUnwind.into()]);
        let call = site.build.call_named(self.function, CallingConv::SPIR_FUNC, attrs, Type::I32, &[value]);
        Ok(site.arg(call))
    }

    fn define(&self, module: &mut Module, func: Func) {
        let mut body = module.new_body(func);
        let (entry, param) = (body.append_block(None), body.params().next().expect("a switch takes its key"));
        let mut build = Builder::new(module, &mut body, Position::End(entry));
        let word = |number: u32| Value::from(module.const_int(Type::I32, number.into()));
        let (key, default) = match self.direction {
            Direction::ToSpirv { default } => (param.into(), Some(default)),
            Direction::ToOpenCl { mask: u32::MAX, .. } => (param.into(), None),
            Direction::ToOpenCl { mask, .. } => (build.binary(BinaryOp::And, param, word(mask)), None),
        };
        let mut exit = |result: Option<u32>| {
            let block = build.start_block(None);
            match result {
                Some(result) => build.ret(Some(word(result))),
                None => build.unreachable(),
            };
            Value::from(block)
        };
        let mut operands = vec![key, exit(default)];
        operands.extend(self.cases().flat_map(|(case, result)| [word(case), exit(Some(result))]));
        build.position = Position::End(entry);
        build.inst(Op::Switch, Type::VOID, &operands);
        module.set_body(func, body);
        (module[func].symbol.linkage, module[func].symbol.dso_local) = (Linkage::Private, true);
    }
}

/// Gives a body to each function that [`Switch::convert`] has declared.
pub(super) fn define_switches(module: &mut Module) {
    let ty = module.function_type(Type::I32, &[Type::I32]);
    for switch in [SPIRV_SCOPE, SPIRV_ORDER, OPENCL_SCOPE, OPENCL_ORDER, OPENCL_FENCE] {
        let func = module.find_function(switch.function);
        if let Some(func) = func.filter(|&func| !module.is_defined(func) && module[func].value_type() == ty) {
            switch.define(module, func);
        }
    }
}

/// SPIR-V's storage bits for the OpenCL fence flags at `position`.
pub(super) fn storage_bits(site: &mut Site<'_>, position: usize) -> Outcome<Arg> {
    let flags = site.word(position)?;
    if let Some(flags) = site.module.as_u64(flags) {
        return Ok(site.int(FENCES[flags as usize & 7].1));
    }
    let [buffers, images] = [(3, 8), (4, 9)].map(|(mask, shift)| {
        let bits = site.build.binary(BinaryOp::And, flags, site.int(mask).value);
        let shifted = site.build.binary(BinaryOp::Shl, bits, site.int(shift).value);
        site.arg(shifted)
    });
    Ok(union(site, buffers, images))
}

/// The bits of two semantics words together.
pub(super) fn union(site: &mut Site<'_>, left: Arg, right: Arg) -> Arg {
    match [&left, &right].map(|word| site.module.as_u64(word.value)) {
        [Some(left), Some(right)] => site.int((left | right) as u32),
        [Some(0), _] => right,
        [_, Some(0)] => left,
        _ => Arg { value: site.build.binary(BinaryOp::Or, left.value, right.value), ty: left.ty },
    }
}
