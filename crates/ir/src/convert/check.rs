//! The last look at a converted module, for what its LLVM lacks and nothing older stands for.

use super::error::{ConvertError, Lacking};
use crate::align::Align;
use crate::attr::Attr;
use crate::body::Body;
use crate::constant::ConstKind;
use crate::conv::CallingConv;
use crate::dialect::Feature;
use crate::global::GlobalKind;
use crate::handle::{AttrList, Global, HandleSet, Inst, Type};
use crate::module::Module;
use crate::op::{Call, Op};
use crate::value::Const;

/// The operand bundles that change what a call does, and the first LLVM that knows each.
const BUNDLES: [(&str, u8); 8] = [
    ("cfguardtarget", 10),
    ("preallocated", 11),
    ("gc-live", 11),
    ("clang.arc.attachedcall", 13),
    ("ptrauth", 15),
    ("kcfi", 16),
    ("convergencectrl", 17),
    ("deactivation-symbol", 22),
];

pub(super) fn all_is_expressible(module: &Module) -> Result<(), ConvertError> {
    let (types, constants, attrs) = Default::default();
    let mut check = Check { module, types, constants, attrs };
    module.globals().try_for_each(|global| check.global(global).map_err(|lacking| lacking.in_global(module, global)))
}

struct Check<'a> {
    module: &'a Module,
    types: HandleSet<Type>,
    constants: HandleSet<Const>,
    attrs: HandleSet<AttrList>,
}

type Checked = Result<(), Lacking>;

impl Check<'_> {
    fn need(&self, feature: Feature) -> Checked {
        if self.module.dialect.has(feature) { Ok(()) } else { Err(feature.into()) }
    }

    fn need_if(&self, is_used: bool, feature: Feature) -> Checked {
        if is_used { self.need(feature) } else { Ok(()) }
    }

    fn global(&mut self, global: Global) -> Checked {
        let (module, data) = (self.module, &self.module[global]);
        self.ty(data.value_type())?;
        self.need_if(data.symbol.partition.is_some(), Feature::Partitions)?;
        data.symbol.align.into_iter().try_for_each(|align| self.align(align))?;
        data.kind.operands().try_for_each(|operand| self.constant(operand))?;
        match &data.kind {
            GlobalKind::Variable(variable) => {
                self.need_if(variable.code_model.is_some(), Feature::CodeModels)?;
                self.need_if(variable.sanitizers != 0, Feature::GlobalSanitizers)?;
            }
            GlobalKind::Function(function) => {
                self.need_if(data.address_space() != 0, Feature::CodeSpaces)?;
                self.convention(function.conv)?;
                self.attrs(function.attrs)?;
            }
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {}
        }
        let Some(body) = module.as_func(global).and_then(|func| module.body(func)) else { return Ok(()) };
        body.insts().try_for_each(|inst| self.inst(body, inst))
    }

    fn inst(&mut self, body: &Body, inst: Inst) -> Checked {
        let (module, data) = (self.module, &body[inst]);
        self.ty(data.ty)?;
        Feature::of_op(&data.op).into_iter().try_for_each(|feature| self.need(feature))?;
        body.operands(inst).iter().filter_map(|operand| operand.as_const()).try_for_each(|used| self.constant(used))?;
        match data.op {
            Op::Gep(source) => self.ty(source),
            Op::Alloca { ty, align } => {
                let space = module.address_space(data.ty);
                self.need_if(space != Some(module.data_layout().alloca_space()), Feature::AllocaSpaces)?;
                self.ty(ty).and(self.align(align))
            }
            Op::Load(access) | Op::Store(access) => self.align(access.align),
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => self.call(body, inst, call),
            _ => Ok(()),
        }
    }

    fn call(&mut self, body: &Body, inst: Inst, call: Call) -> Checked {
        let module = self.module;
        self.convention(call.conv)?;
        self.attrs(call.attrs)?;
        for bundle in call.bundles.map_or(&[][..], |bundles| module.bundles(bundles)) {
            let tag = module.text(bundle.tag);
            if BUNDLES.iter().any(|&(known, since)| known == tag && since > module.dialect.version) {
                return Err(Lacking(format!("the operand bundle \"{tag}\"")));
            }
        }
        let bundled = &body.operands(inst)[body.arguments(inst).len()..][..call.bundled.into()];
        self.need_if(
            bundled.iter().any(|&value| module.type_of(body, value) == Type::METADATA),
            Feature::MetadataInBundles,
        )?;

        let Some(ConstKind::Asm(asm)) = body.callee(inst).and_then(|callee| module.const_kind(callee)) else {
            return Ok(());
        };
        if body.targets(inst).count() > 1 && matches!(body[inst].op, Op::CallBr(_)) {
            // Labels were arguments, and are now constraints.
            let has_constraints = module.bytes(asm.constraints).contains(&b'!');
            self.need(if has_constraints { Feature::CallBrLabelConstraints } else { Feature::CallBrLabelArguments })?;
        }
        self.need_if(asm.unwinds, Feature::UnwindingAsm)
    }

    fn convention(&self, conv: CallingConv) -> Checked {
        if conv.since() <= self.module.dialect.version {
            return Ok(());
        }
        let word = conv.keyword().map_or_else(|| format!("cc{}", conv.0), |word| word.escape_ascii().to_string());
        Err(Lacking(format!("the calling convention `{word}`")))
    }

    fn align(&self, align: Align) -> Checked {
        self.need_if(align.bytes() > 1 << 29, Feature::HugeAlignments)
    }

    fn attrs(&mut self, list: AttrList) -> Checked {
        let module = self.module;
        let sets = if self.attrs.insert(list) { module.attr_sets(list).params() } else { &[] };
        let mut attrs = sets.iter().flat_map(|&set| module.attrs(set).iter());
        attrs.try_for_each(|attr| if let Attr::Type(_, ty) = attr { self.ty(ty) } else { Ok(()) })
    }

    fn ty(&mut self, root: Type) -> Checked {
        let mut pending = if self.types.insert(root) { vec![root] } else { return Ok(()) };
        while let Some(ty) = pending.pop() {
            let kind = self.module.ty(ty);
            if Feature::of_type(kind).is_some_and(|feature| !self.module.dialect.has(feature)) {
                return Err(Lacking(format!("the type `{}`", self.module.speller().ty(ty))));
            }
            pending.extend(kind.parts().filter(|&part| self.types.insert(part)));
        }
        Ok(())
    }

    fn constant(&mut self, root: Const) -> Checked {
        let mut pending = if self.constants.insert(root) { vec![root] } else { return Ok(()) };
        while let Some(constant) = pending.pop() {
            let data = self.module.constant(constant);
            match &data.kind {
                // It is looked at in its turn.
                ConstKind::Global(_) => continue,
                ConstKind::DsoLocalEquivalent(_) => self.need(Feature::DsoLocalEquivalent)?,
                ConstKind::NoCfi(_) => self.need(Feature::NoCfi)?,
                ConstKind::PtrAuth(parts) if parts.len() > 4 => self.need(Feature::PtrAuthDeactivation)?,
                ConstKind::PtrAuth(_) => self.need(Feature::PtrAuth)?,
                ConstKind::Expr(expr) => {
                    Feature::of_constant_op(&expr.op).into_iter().try_for_each(|feature| self.need(feature))?;
                    if let Op::Gep(source) = expr.op {
                        self.ty(source)?;
                    }
                }
                _ => {}
            }
            self.ty(data.ty)?;
            pending.extend(data.kind.operands().iter().filter(|&&part| self.constants.insert(part)));
        }
        Ok(())
    }
}
