//! Mathematical functions, under the name that each target has for them.

use sinter_ir::{Attr, AttrKind, Builder, CallingConv, MemoryEffects, Type, Value};
use sinter_spirv::mangle;

use super::{Expr, KernelBuilder, Misuse};
use crate::target::Target;

/// A function of `float`s or `double`s, as C has it.
///
/// On NVPTX and AMDGCN those from `Sin` on call the vendor's device library, libdevice or OCML, which must be linked in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub enum Math {
    Abs,
    Floor,
    Ceil,
    Trunc,
    Sqrt,
    Min,
    Max,
    Fma,
    Sin,
    Cos,
    Tan,
    Tanh,
    Exp,
    Exp2,
    Log,
    Log2,
    Pow,
}

impl Math {
    /// Its name in C, its intrinsic if the hardware has it, and how many operands it takes.
    fn facts(self) -> (&'static str, Option<&'static str>, usize) {
        match self {
            Self::Abs => ("fabs", Some("fabs"), 1),
            Self::Floor => ("floor", Some("floor"), 1),
            Self::Ceil => ("ceil", Some("ceil"), 1),
            Self::Trunc => ("trunc", Some("trunc"), 1),
            Self::Sqrt => ("sqrt", Some("sqrt"), 1),
            Self::Min => ("fmin", Some("minnum"), 2),
            Self::Max => ("fmax", Some("maxnum"), 2),
            Self::Fma => ("fma", Some("fma"), 3),
            Self::Sin => ("sin", None, 1),
            Self::Cos => ("cos", None, 1),
            Self::Tan => ("tan", None, 1),
            Self::Tanh => ("tanh", None, 1),
            Self::Exp => ("exp", None, 1),
            Self::Exp2 => ("exp2", None, 1),
            Self::Log => ("log", None, 1),
            Self::Log2 => ("log2", None, 1),
            Self::Pow => ("pow", None, 2),
        }
    }

    fn call(self, build: &mut Builder<'_>, target: Target, operands: &[Value]) -> Value {
        let ((name, intrinsic, _), ty) = (self.facts(), build.type_of(operands[0]));
        let (scalar, suffix, bits) =
            if ty == Type::F32 { (mangle::Scalar::Float, "f", 32) } else { (mangle::Scalar::Double, "", 64) };
        let (name, conv) = match (target, intrinsic) {
            (Target::Spir, _) => {
                let params = operands.iter().map(|_| mangle::Type::Scalar(scalar));
                (mangle::Signature::new(name, params).mangle(), target.function_conv())
            }
            (_, Some(intrinsic)) => (format!("llvm.{intrinsic}.f{bits}"), CallingConv::C),
            (Target::Nvptx, None) => (format!("__nv_{name}{suffix}"), CallingConv::C),
            (Target::Amdgcn, None) => (format!("__ocml_{name}_f{bits}"), CallingConv::C),
        };
        let flags = [AttrKind::NoUnwind, AttrKind::WillReturn].map(Attr::from);
        let attrs = build.module.function_attr_list(build.module.memory_attrs(MemoryEffects::NONE).chain(flags));
        build.call_named(&name, conv, attrs, ty, operands).into()
    }
}

impl KernelBuilder<'_> {
    /// Applies `function` to operands of one type; to vectors, lane by lane.
    pub fn math(&mut self, function: Math, operands: &[Expr]) -> Expr {
        let ((name, _, count), target) = (function.facts(), self.target);
        self.compute(|k| {
            if operands.len() != count {
                return Err(Misuse::operand(
                    name,
                    ["1 operand", "2 operands", "3 operands"][count - 1],
                    operands.len(),
                ));
            }
            let values = k.alike(name, operands)?;
            let ty = k.ty(values[0]);
            let (lane, lanes) = (k.module.scalar_type(ty), k.module.member_count(ty));
            let fits = matches!(lane, Type::F32 | Type::F64) && (lane == ty || lanes.is_some());
            k.expect(name, values[0], fits, || "`float` or `double`")?;
            let mut build = k.build();
            let Some(lanes) = lanes else { return Ok(function.call(&mut build, target, &values)) };
            Ok((0..lanes).fold(build.module.poison(ty).into(), |vector, lane| {
                let lane = build.int(Type::I32, lane as i64);
                let scalars: Vec<Value> = values.iter().map(|&value| build.extract_element(value, lane)).collect();
                let result = function.call(&mut build, target, &scalars);
                build.insert_element(vector, result, lane)
            }))
        })
    }
}
