//! Tests and comparisons of floats, `any` and `all`. OpenCL's truth is 1 in a scalar and -1 in a vector.

use sinter_ir::{CastOp, IntPredicate, Type};

use super::site::{Names, Outcome, Site, bits_type, opencl_name, require, spirv_name};
use crate::editor::CallEditor;

const TESTS: &Names = &[
    ("isfinite", "IsFinite"),
    ("isinf", "IsInf"),
    ("isnan", "IsNan"),
    ("isnormal", "IsNormal"),
    ("signbit", "SignBitSet"),
];

const COMPARISONS: &Names = &[
    ("isequal", "FOrdEqual"),
    ("isnotequal", "FUnordNotEqual"),
    ("isgreater", "FOrdGreaterThan"),
    ("isgreaterequal", "FOrdGreaterThanEqual"),
    ("isless", "FOrdLessThan"),
    ("islessequal", "FOrdLessThanEqual"),
    ("islessgreater", "FOrdNotEqual"),
    ("islessgreater", "LessOrGreater"),
    ("isordered", "Ordered"),
    ("isunordered", "Unordered"),
];

const REDUCTIONS: &Names = &[("any", "Any"), ("all", "All")];

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    let (module, result) = (site.module, site.result);
    if let Ok(name) = spirv_name(TESTS, site.name) {
        require(site.is_int(result))?;
        let truth = match site.lanes(result) {
            Some(_) => module.const_splat(result, module.const_int(module.scalar_type(result), -1)),
            None => module.const_int(result, 1),
        };
        let editor = site.edit(name).returning(module.shaped_like(result, Type::I1), move |build, holds| {
            build.select(holds, truth, build.module.const_zero(result))
        });
        return site.commit(editor);
    }
    let Ok(name) = spirv_name(REDUCTIONS, site.name) else { return site.rename(spirv_name(COMPARISONS, site.name)?) };
    let ([operand], ty) = (site.exactly()?, site.ty(0)?);
    require(site.is_int(ty) && module.int_width(result).is_some())?;
    let is_set = site.build.icmp(IntPredicate::Slt, operand.value, module.const_zero(ty));
    if site.lanes(ty).is_some() {
        return site.commit(site.edit(name).set_args([site.arg(is_set)]));
    }
    let widened = site.build.resize(CastOp::ZExt, is_set, result);
    site.replace(widened)
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    if let Ok(name) = opencl_name(REDUCTIONS, site.name) {
        let ([operand], ty) = (site.exactly()?, site.ty(0)?);
        require(site.is_int(ty))?;
        let bytes = site.build.resize(CastOp::SExt, operand.value, site.module.shaped_like(ty, Type::I8));
        return commit_returning(site, site.edit(name).set_args([site.arg(bytes)]), Type::I32);
    }
    let name = opencl_name(TESTS, site.name).or_else(|_| opencl_name(COMPARISONS, site.name))?;
    let operand = site.ty(0)?;
    require(site.is_float(operand))?;
    let ty = if site.lanes(operand).is_some() { bits_type(site.module, operand)? } else { Type::I32 };
    commit_returning(site, site.edit(name), ty)
}

fn commit_returning(site: &mut Site<'_>, editor: CallEditor, ty: Type) -> Outcome {
    let result = site.result;
    require(site.is_int(result) && site.lanes(result) == site.lanes(ty))?;
    site.commit(editor.returning(ty, move |build, truth| build.resize(CastOp::SExt, truth, result)))
}
