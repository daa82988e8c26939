//! Whether code keeps its meaning under the data layout of the module that it is linked into.
//!
//! Two layouts often differ only in what the code never asks, such as the alignment of `i128` in a library of floats.
//! So the strings are not compared, but the types that the code keeps in memory or computes addresses with.

use super::error::LinkError;
use crate::attr::{Attr, AttrKind};
use crate::constant::ConstKind;
use crate::conv::CallingConv;
use crate::data_layout::DataLayout;
use crate::handle::{AttrList, Global, HandleSet, Type};
use crate::module::Module;
use crate::op::Op;
use crate::remap::Remap;
use crate::types::TypeKind;
use crate::value::Const;

/// How a type differs between two layouts.
struct Change {
    ty: Type,
    what: &'static str,
}

type Verdict = Result<(), Change>;

struct Comparison<'a> {
    source: &'a Module,
    /// An empty module with the other layout, into which types are copied to be measured.
    other: Module,
    copies: Remap,
    seen_types: HandleSet<Type>,
    seen_constants: HandleSet<Const>,
}

/// Refuses to move `globals` of `source` under `layout` if one of them would compute something else there.
pub(super) fn check(
    source: &Module,
    mut globals: impl Iterator<Item = Global>,
    layout: &DataLayout,
) -> Result<(), LinkError> {
    // A module that states no layout has its target's.
    if layout.as_str().is_empty() || ["", layout.as_str()].contains(&source.data_layout().as_str()) {
        return Ok(());
    }
    let mut other = Module::new(source.dialect);
    other.set_data_layout(layout.clone());
    let (copies, seen_types, seen_constants) = Default::default();
    let mut comparison = Comparison { source, other, copies, seen_types, seen_constants };
    globals.try_for_each(|global| {
        comparison.global(global).map_err(|Change { ty, what }| LinkError::DataLayouts {
            symbol: source.speller().global(global),
            ty: source.speller().ty(ty),
            what,
            existing: layout.as_str().into(),
        })
    })
}

impl Comparison<'_> {
    fn global(&mut self, global: Global) -> Verdict {
        let (source, data) = (self.source, &self.source[global]);
        data.kind.operands().try_for_each(|operand| self.constant(operand))?;
        if data.as_variable().is_some() {
            return match data.symbol.align {
                Some(_) => self.in_memory(data.value_type()),
                None => self.at_own_alignment(data.value_type()),
            };
        }
        let Some(func) = source.as_func(global) else { return Ok(()) };
        let function = source.function(func);
        self.attributes(function.attrs)?;
        if [CallingConv::PTX_KERNEL, CallingConv::SPIR_KERNEL, CallingConv::AMDGPU_KERNEL].contains(&function.conv) {
            // The host writes a kernel's arguments to memory.
            source.signature(func).params.iter().try_for_each(|&ty| self.at_own_alignment(ty))?;
        }
        let Some(body) = source.body(func) else { return Ok(()) };
        for inst in body.insts() {
            let operands = body.operands(inst);
            self.operation(body[inst].op, body[inst].ty, operands.iter().map(|&value| source.type_of(body, value)))?;
            operands.iter().filter_map(|operand| operand.as_const()).try_for_each(|operand| self.constant(operand))?;
        }
        Ok(())
    }

    fn constant(&mut self, root: Const) -> Verdict {
        let source = self.source;
        let mut pending = vec![root];
        while let Some(constant) = pending.pop() {
            if !self.seen_constants.insert(constant) {
                continue;
            }
            let data = source.constant(constant);
            if let ConstKind::Expr(expr) = &data.kind {
                self.operation(expr.op, data.ty, expr.operands.iter().map(|&operand| source.const_type(operand)))?;
            }
            pending.extend(data.kind.operands());
        }
        Ok(())
    }

    fn operation(&mut self, op: Op, result: Type, mut operands: impl Iterator<Item = Type>) -> Verdict {
        match op {
            Op::Alloca { ty, .. } => self.in_memory(ty),
            Op::Load(_) | Op::AtomicRmw(..) => self.in_memory(result),
            Op::Store(_) => operands.take(1).try_for_each(|value| self.in_memory(value)),
            Op::CmpXchg(..) => operands.skip(1).try_for_each(|value| self.in_memory(value)),
            Op::VaArg => self.at_own_alignment(result),
            Op::Gep(ty) => self.address(result).and_then(|()| self.in_memory(ty)),
            Op::Cast(_) => operands.try_for_each(|from| self.cast(from, result)),
            _ => op.as_call().map_or(Ok(()), |call| self.attributes(call.attrs)),
        }
    }

    fn cast(&mut self, from: Type, to: Type) -> Verdict {
        let source = self.source;
        let is_pointer = |ty| source.is_pointer(source.scalar_type(ty));
        if is_pointer(from) != is_pointer(to) {
            self.address(from).and_then(|()| self.address(to))
        } else if source.member_count(from) != source.member_count(to) {
            // Which lane gets which bits is decided as if they went through memory.
            self.byte_order(from)
        } else {
            Ok(())
        }
    }

    /// `byval` and its kin.
    fn attributes(&mut self, list: AttrList) -> Verdict {
        let source = self.source;
        for &set in &source.attr_sets(list).params {
            let is_aligned = source.attrs(set).has(AttrKind::Align);
            for attr in source.attrs(set).iter() {
                match attr {
                    Attr::Type(_, ty) if is_aligned => self.in_memory(ty)?,
                    Attr::Type(_, ty) => self.at_own_alignment(ty)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// For a pointer that is computed with; other types pass.
    fn address(&self, ty: Type) -> Verdict {
        let Some(space) = self.source.address_space(self.source.scalar_type(ty)) else { return Ok(()) };
        let [before, after] = [self.source, &self.other].map(|module| {
            let layout = module.data_layout();
            (layout.pointer_bits(space), layout.index_bits(space))
        });
        if before == after { Ok(()) } else { Err(Change { ty, what: "width" }) }
    }

    fn byte_order(&self, ty: Type) -> Verdict {
        let is_same = self.source.data_layout().is_big_endian() == self.other.data_layout().is_big_endian();
        if is_same || self.source.store_size(ty) == Some(1) { Ok(()) } else { Err(Change { ty, what: "byte order" }) }
    }

    /// For an object whose alignment is not stated, and so is its type's.
    fn at_own_alignment(&mut self, ty: Type) -> Verdict {
        self.in_memory(ty)?;
        let copy = self.copies.between(self.source, &self.other).ty(ty);
        if self.source.align_of(ty) == self.other.align_of(copy) {
            Ok(())
        } else {
            Err(Change { ty, what: "alignment" })
        }
    }

    /// Every byte of `root` stays where it is.
    fn in_memory(&mut self, root: Type) -> Verdict {
        let source = self.source;
        let mut pending = vec![root];
        while let Some(ty) = pending.pop() {
            if !self.seen_types.insert(ty) {
                continue;
            }
            let copy = self.copies.between(source, &self.other).ty(ty);
            let Some((before, after)) = source.layout(ty).zip(self.other.layout(copy)) else { continue };
            if before.field_offsets() != after.field_offsets() {
                return Err(Change { ty, what: "offsets" });
            } else if (before.bits(), before.alloc_size()) != (after.bits(), after.alloc_size()) {
                return Err(Change { ty, what: "size" });
            }
            match source.ty(ty) {
                kind @ (TypeKind::Array { .. } | TypeKind::Struct(_) | TypeKind::Named(_)) => {
                    pending.extend(kind.parts());
                }
                _ => self.byte_order(ty)?,
            }
        }
        Ok(())
    }
}
