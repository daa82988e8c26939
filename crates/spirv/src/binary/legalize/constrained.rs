//! The `llvm.experimental.constrained` intrinsics. Kernels have no float exceptions, so only the rounding mode matters.

use sinter_ir::{BinaryOp, CastOp, FloatPredicate, Intrinsic, Type, Value, ValueKind};

use super::Legalizer;
use crate::binary::forms::{Form, form};
use crate::binary::refusal::{Result, needed, refuse};
use crate::names::type_name;

/// What is done where no mode is named.
#[derive(Clone, Copy)]
enum Plain {
    Binary(BinaryOp),
    Cast(CastOp),
    Function(Intrinsic),
}

/// The operations whose result depends on the mode, with SPIR-V's names.
const ROUNDED: [(&str, &str, Plain); 10] = [
    ("fadd", "FAdd", Plain::Binary(BinaryOp::FAdd)),
    ("fsub", "FSub", Plain::Binary(BinaryOp::FSub)),
    ("fmul", "FMul", Plain::Binary(BinaryOp::FMul)),
    ("fdiv", "FDiv", Plain::Binary(BinaryOp::FDiv)),
    ("fptrunc", "FConvert", Plain::Cast(CastOp::FpTrunc)),
    ("sitofp", "ConvertSToF", Plain::Cast(CastOp::SiToFp)),
    ("uitofp", "ConvertUToF", Plain::Cast(CastOp::UiToFp)),
    ("fma", "ocl_fma", Plain::Function(Intrinsic::Fma)),
    ("fmuladd", "ocl_fma", Plain::Function(Intrinsic::FMulAdd)),
    ("sqrt", "ocl_sqrt", Plain::Function(Intrinsic::Sqrt)),
];

impl Legalizer<'_> {
    /// `None` if `operation` is unknown, or the types do not fit it.
    pub(super) fn constrained(&mut self, operation: &str, arguments: &[Value]) -> Result<Option<Value>> {
        let module = self.module;
        let word = |argument: &Value| {
            if let ValueKind::String(name) = argument.kind() { Some(module.text(name)) } else { None }
        };
        let (operands, words) =
            arguments.split_at(arguments.iter().take_while(|argument| word(argument).is_none()).count());
        let words: Vec<_> = words.iter().filter_map(word).collect();
        let mode = match words.iter().find_map(|word| word.strip_prefix("round.")) {
            None | Some("dynamic") => None,
            Some("tonearest") => Some("rte"),
            Some("towardzero") => Some("rtz"),
            Some("upward") => Some("rtp"),
            Some("downward") => Some("rtn"),
            Some(_) => return refuse("SPIR-V has no such rounding mode"),
        };
        let rounded = ROUNDED.iter().find(|row| row.0 == operation);
        let plain = match (operation, operands, mode) {
            ("fcmp" | "fcmps", &[left, right], _) if self.is_float(self.build.type_of(left)) => {
                let predicate = words.first().and_then(|word| FloatPredicate::from_keyword(word.as_bytes()));
                let fits = self.build.type_of(right) == self.build.type_of(left)
                    && self.ty == self.ints_like(self.build.type_of(left), 1);
                return Ok(predicate.filter(|_| fits).map(|predicate| self.build.fcmp(predicate, left, right)));
            }
            ("frem", ..) => Plain::Binary(BinaryOp::FRem),
            ("fpext", ..) => Plain::Cast(CastOp::FpExt),
            ("fptosi", ..) => Plain::Cast(CastOp::FpToSi),
            ("fptoui", ..) => Plain::Cast(CastOp::FpToUi),
            ("rint" | "nearbyint", _, Some("rtz")) => Plain::Function(Intrinsic::Trunc),
            ("rint" | "nearbyint", _, Some("rtp")) => Plain::Function(Intrinsic::Ceil),
            ("rint" | "nearbyint", _, Some("rtn")) => Plain::Function(Intrinsic::Floor),
            (.., Some(mode)) if mode != "rte" && rounded.is_none() => {
                return refuse("SPIR-V has it only in the default rounding mode");
            }
            _ => match (rounded, Intrinsic::from_keyword(operation.as_bytes())) {
                (Some(row), _) => row.2,
                (_, Some(intrinsic)) if (Intrinsic::FAbs..=Intrinsic::Ldexp).contains(&intrinsic) => {
                    Plain::Function(intrinsic)
                }
                _ => return self.named_float_intrinsic(&[operation], operands),
            },
        };
        if !self.fits(plain, operands) {
            return Ok(None);
        }
        Ok(Some(match (rounded.zip(mode), plain) {
            (Some((&(_, name, _), mode)), _) => {
                let lanes =
                    if form(module, self.ty) == Form::Scattered { module.scalar_type(self.ty) } else { self.ty };
                let result = needed(type_name(module, lanes, false), "SPIR-V has no such floats")?;
                self.lanewise(&format!("{name}_R{result}_{mode}"), self.ty, operands)?
            }
            (None, Plain::Binary(op)) => self.build.binary(op, operands[0], operands[1]),
            (None, Plain::Cast(op)) => self.build.cast(op, operands[0], self.ty),
            (None, Plain::Function(intrinsic)) => self.float_intrinsic(intrinsic, operands)?,
        }))
    }

    fn is_float(&self, ty: Type) -> bool {
        self.module.float_kind(self.module.scalar_type(ty)).is_some()
    }

    /// The arguments of a function are checked when it is written as a builtin.
    fn fits(&self, plain: Plain, operands: &[Value]) -> bool {
        let types: Vec<Type> = operands.iter().map(|&operand| self.build.type_of(operand)).collect();
        match (plain, &types[..]) {
            (Plain::Binary(_), &[left, right]) => self.is_float(left) && [left, right] == [self.ty; 2],
            (Plain::Function(_), &[first, ..]) => self.is_float(first) && first == self.ty,
            (Plain::Cast(op), &[from]) => {
                let is_kind = |ty: Type, is_int: bool| {
                    if is_int {
                        self.module.int_width(self.module.scalar_type(ty)).is_some()
                    } else {
                        self.is_float(ty)
                    }
                };
                self.ints_like(from, 1) == self.ints_like(self.ty, 1)
                    && is_kind(from, matches!(op, CastOp::SiToFp | CastOp::UiToFp))
                    && is_kind(self.ty, matches!(op, CastOp::FpToSi | CastOp::FpToUi))
            }
            _ => false,
        }
    }
}
