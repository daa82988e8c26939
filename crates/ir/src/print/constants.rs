//! Constants.

use super::locals::Locals;
use super::printer::Printer;
use super::text::Text;
use crate::constant::{ConstData, ConstExpr, ConstKind, InRange, InlineAsm};
use crate::dialect::Feature;
use crate::handle::{Func, Global, Name, Type};
use crate::op::Op;
use crate::types::TypeKind;
use crate::value::Const;

impl Printer<'_> {
    pub(super) fn typed_constant(&mut self, constant: Const) {
        self.ty(self.module.const_type(constant));
        self.put(" ");
        self.constant(constant);
    }

    #[inline]
    pub(super) fn constant(&mut self, constant: Const) {
        if !self.constants.replay(constant, &mut self.out) {
            self.new_constant(constant);
        }
    }

    #[cold]
    fn new_constant(&mut self, constant: Const) {
        let start = self.out.len();
        self.spell_constant(constant);
        self.constants.remember(constant, &self.out[start..]);
    }

    pub(super) fn global(&mut self, global: Global) {
        match (self.module[global].name(), self.numbering.unnamed_globals.get(&global)) {
            (Some(name), _) => self.identifier("@", name),
            (None, Some(&number)) => self.numbered("@", number, ""),
            (None, None) => self.put("@<removed>"),
        }
    }

    fn spell_constant(&mut self, constant: Const) {
        let ConstData { ty, kind } = self.module.constant(constant);
        match kind {
            ConstKind::Int(int) if int.width() == 1 => self.put(if int.is_zero() { "false" } else { "true" }),
            ConstKind::Int(int) | ConstKind::Byte(int) => int.write_signed(&mut self.out),
            ConstKind::Float(float) => float.write(self.module.dialect.float_spelling(), &mut self.out),
            ConstKind::Zero if self.is_null_splat(*ty) => {
                self.splat(*ty, self.module.const_zero(self.module.scalar_type(*ty)), true)
            }
            ConstKind::Zero => self.put(match self.module.ty(*ty) {
                TypeKind::Ptr { .. } => "null",
                TypeKind::Byte(_) => "0",
                TypeKind::Token => "none",
                _ => "zeroinitializer",
            }),
            ConstKind::Undef => self.put("undef"),
            ConstKind::Poison => self.put("poison"),
            ConstKind::Global(global) => self.global(*global),
            ConstKind::Bytes(bytes) => {
                self.put("c");
                self.out.quoted(bytes);
            }
            ConstKind::Splat(lane) => {
                let is_number = matches!(
                    self.module.constant(*lane).kind,
                    ConstKind::Int(_) | ConstKind::Byte(_) | ConstKind::Float(_)
                );
                self.splat(*ty, *lane, self.module.dialect.splats && is_number);
            }
            ConstKind::Aggregate(members) => match self.module.ty(*ty) {
                TypeKind::Array { .. } => match members.iter().map(|&member| self.as_byte(member)).collect() {
                    Some::<Vec<u8>>(bytes) => {
                        self.put("c");
                        self.out.quoted(&bytes);
                    }
                    None => self.constant_list("[", members.iter().copied(), "]"),
                },
                TypeKind::Vector { .. } => self.constant_list("<", members.iter().copied(), ">"),
                _ => self.braced(
                    self.module.struct_body(*ty).is_some_and(|body| body.packed),
                    members,
                    Self::typed_constant,
                ),
            },
            ConstKind::Expr(expr) => self.constant_expr(*ty, expr),
            ConstKind::BlockAddress(func, key) => self.block_address(*func, *key),
            ConstKind::DsoLocalEquivalent(target) | ConstKind::NoCfi(target) => {
                self.word(if matches!(kind, ConstKind::NoCfi(_)) { "no_cfi" } else { "dso_local_equivalent" });
                self.constant(*target);
            }
            ConstKind::PtrAuth(operands) => self.constant_list("ptrauth (", operands.iter().copied(), ")"),
            ConstKind::Asm(asm) => self.inline_asm(asm),
        }
    }

    fn is_null_splat(&self, ty: Type) -> bool {
        let lane = self.module.scalar_type(ty);
        self.has(Feature::NullSplats) && lane != ty && self.module.is_pointer(lane)
    }

    /// The number that a constant of type `b8` is.
    fn as_byte(&self, constant: Const) -> Option<u8> {
        let ConstData { ty, kind } = self.module.constant(constant);
        match (self.module.ty(*ty), kind) {
            (TypeKind::Byte(8), ConstKind::Byte(bits)) => Some(bits.low_u64() as u8),
            (TypeKind::Byte(8), ConstKind::Zero) => Some(0),
            _ => None,
        }
    }

    fn constant_list(&mut self, open: &str, members: impl Iterator<Item = Const>, close: &str) {
        self.put(open);
        self.list(members, Self::typed_constant);
        self.put(close);
    }

    fn splat(&mut self, ty: Type, lane: Const, short: bool) {
        // Beyond this many lanes the list would be larger than any input that could have asked for it.
        const LONGEST_LIST: u64 = 1 << 20;
        match self.module.member_count(ty).filter(|&len| !short && (len <= LONGEST_LIST || !self.module.dialect.splats))
        {
            Some(len) => self.constant_list("<", (0..len).map(|_| lane), ">"),
            None => self.constant_list("splat (", [lane].into_iter(), ")"),
        }
    }

    /// LLVM never spells the mask of a `shufflevector` as a splat.
    pub(super) fn shuffle_mask(&mut self, mask: Const) {
        let ConstData { ty, kind } = self.module.constant(mask);
        let ConstKind::Splat(lane) = *kind else { return self.typed_constant(mask) };
        self.ty(*ty);
        self.put(" ");
        self.splat(*ty, lane, false);
    }

    fn constant_expr(&mut self, ty: Type, expr: &ConstExpr) {
        self.put(expr.op.keyword());
        self.flags(expr.flags);
        self.predicate(expr.op);
        if let Some(InRange::Bytes(start, end)) = expr.in_range {
            self.put(&format!(" inrange({start}, {end})"));
        }
        self.put(" (");
        if let Op::Gep(source) = expr.op {
            self.ty(source);
            self.put(", ");
        }
        self.list(expr.operands.iter().zip(0..), |p, (&operand, at)| {
            if expr.in_range == Some(InRange::Operand(at)) {
                p.word("inrange");
            }
            if expr.op == Op::ShuffleVector && at == 2 { p.shuffle_mask(operand) } else { p.typed_constant(operand) }
        });
        self.trailer(expr.op, ty);
        self.put(")");
    }

    fn block_address(&mut self, func: Func, key: Name) {
        let module = self.module;
        self.put("blockaddress(");
        self.global(func.into());
        self.put(", %");
        let block = module
            .body(func)
            .and_then(|body| Some((body, body.addressed_blocks().iter().find(|entry| entry.0 == key)?.1)));
        match block {
            Some((body, block)) => {
                let locals = self.foreign_locals.entry(func).or_insert_with(|| {
                    let mut locals = Locals::default();
                    locals.enter(module, body);
                    locals
                });
                locals.write_bare(block.into(), &mut self.out);
            }
            None => self.put("<erased>"),
        }
        self.put(")");
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        self.word("asm");
        let words = ["sideeffect", "alignstack", "inteldialect", "unwind"];
        let present = [asm.side_effects, asm.align_stack, asm.intel_dialect, asm.unwinds];
        words.into_iter().zip(present).filter(|word| word.1).for_each(|word| self.word(word.0));
        self.quoted("", asm.text);
        self.quoted(", ", asm.constraints);
    }
}
