//! Decorations, from flags, attributes and `!spirv.Decorations`.

use rspirv::dr::Operand;
use rspirv::grammar::{OperandKind, OperandQuantifier};
use rspirv::spirv::{Decoration, FunctionParameterAttribute, Op};
use sinter_ir::{Attachments, Attr, AttrKind, AttrSet, BinaryOp, Captures, Flags, Func, Metadata, Module, Node, Value};

use super::locals::Typed;
use super::options::Version;
use super::pointees::param;
use super::sections::{Id, string};
use super::writer::Writer;
use crate::binary::counterparts::{FAST_MATH, KEPT_EXTENSIONS, PARAM_ATTRS, WRAP_EXTENSION, has_counterpart};
use crate::binary::grammar::is_id;
use crate::binary::refusal::{Result, needed, refuse};
use crate::decorations::{Decorations, OLD_HOST_ACCESS};

/// The capability that goes with [`OLD_HOST_ACCESS`].
const OLD_VARIABLE_DECORATIONS: u32 = 6146;
/// The other decorations of that capability. Each takes one number, as its successor does.
const OLD_INIT_MODE: u32 = 6148;
const OLD_IN_REGISTER_MAP: u32 = 6149;

/// What a decoration is put on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Function,
    Variable,
    PointerParameter,
    OtherParameter,
    /// The result of an instruction that is a pointer, and that of any other.
    Pointer,
    Number,
}

impl Subject {
    fn can_have(self, decoration: Decoration) -> bool {
        use Decoration::*;
        match decoration {
            Restrict | Aliased | Volatile | Coherent | NonReadable => {
                matches!(self, Self::Variable | Self::PointerParameter)
            }
            // A kernel says this of a parameter with `NoWrite`, and of a variable with `Constant`.
            NonWritable => false,
            // These are for types and their members.
            CPacked | ArrayStride | Offset | MatrixStride => false,
            MaxByteOffset | CacheControlLoadINTEL | CacheControlStoreINTEL => {
                matches!(self, Self::Variable | Self::PointerParameter | Self::Pointer)
            }
            _ => true,
        }
    }
}

impl Writer<'_> {
    pub(super) fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) -> Result {
        self.out.decorations.push_all(Op::Decorate, &[&[id, decoration as u32], operands])
    }

    pub(super) fn decorate_align(&mut self, id: Id, bytes: u64) -> Result {
        self.decorate(id, Decoration::Alignment, &[bytes.min(1 << 31) as u32])
    }

    /// The promises of an instruction.
    pub(super) fn decorate_flags(&mut self, id: Id, op: BinaryOp, flags: Flags) -> Result {
        if flags.is_empty() || self.function.is_none() {
            return Ok(());
        }
        let mode: u32 = FAST_MATH.iter().filter(|row| flags.contains(row.0)).map(|row| row.1).sum();
        if op.is_float() && mode != 0 {
            self.decorate(id, Decoration::FPFastMathMode, &[mode])?;
        }
        for (flag, decoration) in [(Flags::NSW, Decoration::NoSignedWrap), (Flags::NUW, Decoration::NoUnsignedWrap)] {
            if flags.contains(flag) && self.admits_wrap_flags() {
                self.decorate(id, decoration, &[])?;
            }
        }
        Ok(())
    }

    fn admits_wrap_flags(&mut self) -> bool {
        if self.out.admits_hint(Version::V1_4) {
            return true;
        }
        let module = self.module;
        let names = module
            .named_metadata(KEPT_EXTENSIONS)
            .unwrap_or_default()
            .iter()
            .filter_map(|&entry| module.node(entry).operand(0));
        let had_extension = names.into_iter().any(|name| module.md_as_bytes(name) == Some(WRAP_EXTENSION.as_bytes()));
        if had_extension {
            self.out.require_extension(WRAP_EXTENSION);
        }
        had_extension
    }

    pub(super) fn decorate_param(&mut self, func: Func, position: usize, passed: Typed) -> Result {
        let module = self.module;
        let attrs = module.attr_sets(module.function(func).attrs).param(position);
        let is_pointer = self.types.as_pointer(passed.ty).is_some();
        let subject = if is_pointer { Subject::PointerParameter } else { Subject::OtherParameter };
        self.decorate_passed(passed.id, attrs, is_pointer)?;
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
            .try_for_each(|node| self.decorate_by_node(passed.id, subject, node))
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

    pub(super) fn decorate_as_listed(&mut self, id: Id, subject: Subject, attachments: Attachments) -> Result {
        Decorations::listed_in(self.module, attachments)
            .nodes()
            .try_for_each(|node| self.decorate_by_node(id, subject, node))
    }

    /// Cache controls hold for the very pointer that they decorate, so a cast of it needs them too.
    pub(super) fn repeat_cache_controls(&mut self, pointer: Value, cast: Id) -> Result {
        let (module, Some((func, body))) = (self.module, self.function) else { return Ok(()) };
        let controls = [Decoration::CacheControlLoadINTEL, Decoration::CacheControlStoreINTEL].map(|kind| kind as u64);
        let is_control = |&node: &Node| {
            module.node(node).operand(0).and_then(|id| module.md_as_u64(id)).is_some_and(|id| controls.contains(&id))
        };
        let mut nodes = Decorations::of_value(module, func, body, pointer).nodes().filter(is_control);
        nodes.try_for_each(|node| self.decorate_by_node(cast, Subject::Pointer, node))
    }

    fn decorate_by_node(&mut self, id: Id, subject: Subject, node: Node) -> Result {
        let module = self.module;
        let Some((&first, operands)) = module.node(node).operands.split_first() else { return Ok(()) };
        let number = |operand: Option<Metadata>| {
            let number = operand.and_then(|operand| module.md_as_u64(operand)).map(|number| number as u32);
            needed(number, "a decoration has an operand that is neither a number nor a string")
        };
        let mut words = vec![id, number(first)?];
        for &operand in operands {
            match operand.and_then(|operand| module.md_as_bytes(operand)) {
                Some(text) => words.extend(string(text)?),
                None => words.push(number(operand)?),
            }
        }
        let decoration = match (words[1], Decoration::from_u32(words[1])) {
            (_, Some(kind @ (Decoration::FPRoundingMode | Decoration::SaturatedConversion)))
                if subject == Subject::Number =>
            {
                check_operands(module, kind, operands)?;
                return self.decorate_adjustment(id, kind, &words[2..]);
            }
            // The Khronos translator also lists what it has turned into attributes and flags, which may have changed.
            (number, _) if has_counterpart(number) => return Ok(()),
            (_, Some(Decoration::Uniform | Decoration::UniformId)) => return Ok(()),
            (_, Some(Decoration::UserSemantic)) if !self.out.admits_hint(Version::V1_4) => return Ok(()),
            (_, Some(Decoration::MaxByteOffset)) if !self.out.admits_hint(Version::V1_1) => return Ok(()),
            (OLD_HOST_ACCESS, _) => {
                self.require_old_variable_decorations();
                Decoration::HostAccessINTEL
            }
            (OLD_INIT_MODE | OLD_IN_REGISTER_MAP, _) => {
                self.require_old_variable_decorations();
                Decoration::ImplementInRegisterMapALTERA
            }
            // These say something to shaders, and have an extension of their own in place of a capability.
            (
                _,
                Some(kind @ (Decoration::ExplicitInterpAMD | Decoration::CounterBuffer | Decoration::UserTypeGOOGLE)),
            ) => {
                return refuse(format!("SPIR-V has the decoration {kind:?} for shaders only"));
            }
            (_, Some(decoration)) => {
                self.out.require_any(&Operand::Decoration(decoration).required_capabilities())?;
                decoration
            }
            (number, None) => return refuse(format!("it has decoration {number}, which is unknown")),
        };
        check_operands(module, decoration, operands)?;
        if !subject.can_have(decoration) {
            return refuse(format!("SPIR-V does not allow the decoration {decoration:?} here"));
        }
        self.out.decorations.push_all(Op::Decorate, &[&words])
    }

    fn require_old_variable_decorations(&mut self) {
        self.out.require_retired(OLD_VARIABLE_DECORATIONS);
        self.out.require_extension("SPV_INTEL_global_variable_decorations");
    }

    /// A rounding mode or saturation, which both the name of a builtin and its metadata may give.
    pub(super) fn decorate_adjustment(&mut self, id: Id, kind: Decoration, operands: &[u32]) -> Result {
        match self.locals.adjustments.insert((id, kind), operands.first().copied()) {
            None => self.decorate(id, kind, operands),
            Some(earlier) if earlier == operands.first().copied() => Ok(()),
            Some(_) => refuse("it has two rounding modes"),
        }
    }
}

/// Checks a decoration's operands against the grammar.
fn check_operands(module: &Module, decoration: Decoration, operands: &[Option<Metadata>]) -> Result {
    let shape = Operand::Decoration(decoration).additional_operands();
    let repeated = shape.last().filter(|last| last.quantifier == OperandQuantifier::ZeroOrMore);
    let fits = |(position, operand): (usize, &Option<Metadata>)| {
        let (Some(wanted), Some(operand)) = (shape.get(position).or(repeated), *operand) else { return false };
        match (wanted.kind, module.md_as_u64(operand)) {
            (OperandKind::LiteralString, number) => number.is_none(),
            (OperandKind::FPRoundingMode, mode) => mode.is_some_and(|mode| mode < 4),
            (_, number) => number.is_some() && !is_id(wanted),
        }
    };
    let required = shape.iter().filter(|operand| operand.quantifier == OperandQuantifier::One).count();
    if operands.len() >= required && operands.iter().enumerate().all(fits) {
        return Ok(());
    }
    refuse(format!("its decoration {decoration:?} has the wrong operands"))
}
