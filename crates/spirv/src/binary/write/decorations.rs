//! Decorations, from flags, attributes and `!spirv.Decorations`.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, FunctionParameterAttribute, Op};
use sinter_ir::{Attachments, Attr, AttrKind, AttrSet, BinaryOp, Captures, Flags, Func, Node, Value};

use super::options::Version;
use super::pointees::param;
use super::sections::{Id, string};
use super::writer::{Typed, Writer};
use crate::binary::counterparts::{FAST_MATH, PARAM_ATTRS, has_counterpart};
use crate::binary::refusal::{Result, needed};
use crate::decorations::{Decorations, OLD_HOST_ACCESS};

/// The capability that goes with [`OLD_HOST_ACCESS`].
const OLD_VARIABLE_DECORATIONS: u32 = 6146;

impl Writer<'_> {
    pub(super) fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) -> Result {
        self.out.decorations.push_all(Op::Decorate, &[&[id, decoration as u32], operands])
    }

    pub(super) fn decorate_align(&mut self, id: Id, bytes: u64) -> Result {
        self.decorate(id, Decoration::Alignment, &[bytes.min(1 << 31) as u32])
    }

    /// The promises of an instruction. A function with a `freeze` makes none, as SPIR-V could not contain their breach.
    pub(super) fn decorate_flags(&mut self, id: Id, op: BinaryOp, flags: Flags) -> Result {
        if flags.is_empty() || self.locals.freezes || self.function.is_none() {
            return Ok(());
        }
        let mode: u32 = FAST_MATH.iter().filter(|row| flags.contains(row.0)).map(|row| row.1).sum();
        if op.is_float() && mode != 0 {
            self.decorate(id, Decoration::FPFastMathMode, &[mode])?;
        }
        for (flag, decoration) in [(Flags::NSW, Decoration::NoSignedWrap), (Flags::NUW, Decoration::NoUnsignedWrap)] {
            if flags.contains(flag) && self.out.admits_hint(Version::V1_4) {
                self.decorate(id, decoration, &[])?;
            }
        }
        Ok(())
    }

    pub(super) fn decorate_param(&mut self, func: Func, position: usize, passed: Typed) -> Result {
        let module = self.module;
        let attrs = module.attr_sets(module.function(func).attrs).param(position);
        self.decorate_passed(passed.id, attrs, self.types.as_pointer(passed.ty).is_some())?;
        let name = module.body(func).and_then(|body| body.name(param(position)));
        let listed_name = || {
            let names = module.find_attached(module[func].attachments, "kernel_arg_name")?;
            module.node(names).operand(position)?.as_string()
        };
        if let Some(name) = listed_name().or(name) {
            self.out.names.push_described(Op::Name, passed.id, module.bytes(name));
        }
        Decorations::of_param(module, func, position)
            .nodes()
            .try_for_each(|node| self.decorate_by_node(passed.id, node))
    }

    /// The attributes of a parameter or a result.
    pub(super) fn decorate_passed(&mut self, id: Id, attrs: AttrSet, is_pointer: bool) -> Result {
        use FunctionParameterAttribute::{NoCapture, NoReadWrite, NoWrite, Sext, Zext};
        let attrs = self.module.attrs(attrs);
        let uncaptured = Attr::Captures { other: Captures::empty(), result: Captures::empty() };
        for (kind, attribute) in PARAM_ATTRS {
            let holds = attrs.has(kind) || attribute == NoCapture && attrs.get(AttrKind::Captures) == Some(uncaptured);
            if holds && is_pointer != matches!(attribute, Zext | Sext) {
                // The Khronos translator aborts on the stronger promise.
                let attribute = if attribute == NoReadWrite { NoWrite } else { attribute };
                self.decorate(id, Decoration::FuncParamAttr, &[attribute as u32])?;
            }
        }
        attrs.bytes(AttrKind::Align).filter(|_| is_pointer).map_or(Ok(()), |bytes| self.decorate_align(id, bytes))
    }

    pub(super) fn decorate_as_listed(&mut self, id: Id, attachments: Attachments) -> Result {
        Decorations::listed_in(self.module, attachments).nodes().try_for_each(|node| self.decorate_by_node(id, node))
    }

    /// Cache controls hold for the very pointer that they decorate, so a cast of it needs them too.
    pub(super) fn repeat_cache_controls(&mut self, pointer: Value, cast: Id) -> Result {
        let (module, Some((func, body))) = (self.module, self.function) else { return Ok(()) };
        let controls = [Decoration::CacheControlLoadINTEL, Decoration::CacheControlStoreINTEL].map(|kind| kind as u64);
        let is_control = |&node: &Node| {
            module.node(node).operand(0).and_then(|id| module.md_as_u64(id)).is_some_and(|id| controls.contains(&id))
        };
        let mut nodes = Decorations::of_value(module, func, body, pointer).nodes().filter(is_control);
        nodes.try_for_each(|node| self.decorate_by_node(cast, node))
    }

    fn decorate_by_node(&mut self, id: Id, node: Node) -> Result {
        let module = self.module;
        let mut words = vec![id];
        for operand in &module.node(node).operands {
            match operand.and_then(|operand| module.md_as_bytes(operand)) {
                Some(text) if words.len() > 1 => words.extend(string(text)?),
                _ => {
                    let number = operand.and_then(|operand| module.md_as_u64(operand));
                    words.push(
                        needed(number, "a decoration has an operand that is neither a number nor a string")? as u32
                    );
                }
            }
        }
        match words.get(1).map(|&number| (number, Decoration::from_u32(number))) {
            // The Khronos translator also lists what it has turned into attributes and flags, which may have changed.
            None => return Ok(()),
            Some((number, _)) if has_counterpart(number) => return Ok(()),
            Some((_, Some(Decoration::Uniform | Decoration::UniformId))) => return Ok(()),
            Some((OLD_HOST_ACCESS, _)) => {
                self.out.require_retired(OLD_VARIABLE_DECORATIONS);
                self.out.require_extension("SPV_INTEL_global_variable_decorations");
            }
            Some((_, Some(Decoration::UserSemantic))) if !self.out.admits_hint(Version::V1_4) => return Ok(()),
            Some((_, Some(Decoration::MaxByteOffset))) if !self.out.admits_hint(Version::V1_1) => return Ok(()),
            Some((_, Some(decoration))) => {
                self.out.require_any(&Operand::Decoration(decoration).required_capabilities())?
            }
            Some((number, None)) => {
                let warning = format!("decoration {number} is unknown, and is dropped");
                self.warnings.extend(Some(warning).filter(|warning| !self.warnings.contains(warning)));
                return Ok(());
            }
        }
        self.out.decorations.push_all(Op::Decorate, &[&words])
    }
}
