//! Reading, sampling and writing images.

use sinter_ir::{Builder, Inst, Type};

use super::site::{Outcome, Site, Skip, element, expected, known, refuse, require, vector_of};
use crate::editor::CallEditor;
use crate::mangle::base_name;
use crate::opaque::{Image, Spelling};
use crate::recorded::{Arg, Recorded};

/// The bits of SPIR-V's image operands.
const LOD: u32 = 0x2;
const GRAD: u32 = 0x4;
const SAMPLE: u32 = 0x40;
const SIGN_EXTEND: u32 = 0x1000;
const ZERO_EXTEND: u32 = 0x2000;

pub(super) fn shape_of(image: Option<&Arg>) -> Outcome<Image> {
    expected(image.and_then(|image| image.ty.as_opaque()?.shape()))
}

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    let (verb, texel) = known(site.name.split_once("_image").filter(|(verb, _)| matches!(*verb, "read" | "write")))?;
    let extend = match texel {
        "f" | "h" => 0,
        "i" => SIGN_EXTEND,
        "ui" => ZERO_EXTEND,
        _ => return Err(Skip::Unknown),
    };
    let shape = shape_of(site.args.first())?;
    let has_sampler = site.args.get(1).and_then(|arg| arg.ty.as_opaque()).is_some_and(|ty| ty.kind == "Sampler");
    let (mask, suffix) = ((extend != 0).then(|| site.int(extend)), site.result_suffix(site.result)?);
    site.commit(match (verb, site.args.len()) {
        ("read", 3..=5) if has_sampler => return sample_to_spirv(site, extend),
        ("read", 2) => site.edit(&format!("ImageRead{suffix}")).append_args(mask),
        ("read", 3) if shape.multisampled => {
            site.edit(&format!("ImageRead_{suffix}")).insert_arg(2, site.int(extend | SAMPLE))
        }
        ("write", 3) => site.edit("ImageWrite").append_args(mask),
        ("write", 4) => site.edit("ImageWrite").move_arg(2, 3).insert_arg(3, site.int(extend | LOD)),
        _ => return expected(None),
    })
}

fn sample_to_spirv(site: &mut Site<'_>, extend: u32) -> Outcome {
    let (module, parts) = (site.module, site.args[..2].to_vec());
    let opaque = expected(parts[0].ty.as_opaque().and_then(|image| image.with_kind("Image", "SampledImage")))?;
    let spelling = if module.is_pointer(site.ty(0)?) { Spelling::Struct } else { Spelling::Target };
    let value = site.call("SampledImage", opaque.to_type(module, spelling), &parts)?.value;
    let sampled = Arg { value: site.build.named(value, "TempSampledImage"), ty: Recorded::Opaque(opaque, spelling) };

    require(site.is_float(site.result) || site.is_int(site.result))?;
    let texel = if site.lanes(site.result).is_some() { site.result } else { module.vector_type(site.result, 4) };
    let mask = site.int(extend | if site.args.len() == 5 { GRAD } else { LOD });
    let base_level = (site.args.len() == 3).then(|| site.arg(module.const_zero(Type::F32)));
    let editor = site.edit(&format!("ImageSampleExplicitLod_{}", site.result_suffix(texel)?));
    let editor = editor.remove_arg(1).replace_arg(0, sampled).insert_arg(2, mask).append_args(base_level);
    site.commit(if texel == site.result {
        editor
    } else {
        editor.returning(texel, |build, all| element(build, all, 0))
    })
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    match site.name {
        "ImageRead" => {
            let (editor, shape) = (without_mask(site, "read_image", site.result, 2)?, shape_of(site.args.first())?);
            commit_read(site, editor, shape)
        }
        "ImageSampleExplicitLod" => {
            let sampled = sampled_image(site)?;
            let parts = Arg::all_of(site.module, site.build.body, sampled);
            let [image, sampler]: [Arg; 2] = expected(parts.try_into().ok())?;
            let (editor, shape) = (without_mask(site, "sampled_read_image", site.result, 2)?, shape_of(Some(&image))?);
            commit_read(site, editor.replace_arg(0, image).insert_arg(1, sampler), shape)?;
            if !site.build.body.is_used(sampled) {
                Builder::erase(site.module, site.build.body, sampled);
            }
            Ok(())
        }
        "ImageWrite" => {
            let editor = without_mask(site, "write_image", site.ty(2)?, 3)?;
            site.commit(if editor.arg_count() == 4 { editor.move_arg(3, 2) } else { editor })
        }
        _ => Err(Skip::Unknown),
    }
}

/// The call that made the first argument.
fn sampled_image(site: &Site<'_>) -> Outcome<Inst> {
    let callee = |inst| site.module.called_function(site.build.body, inst).map(|func| site.module.global_name(func));
    match site.value(0)?.as_inst() {
        Some(inst) if callee(inst).and_then(base_name) == Some(b"__spirv_SampledImage") => Ok(inst),
        _ => refuse("its image does not come straight from `__spirv_SampledImage`"),
    }
}

/// Starts the edit: the texel type goes into the name, and the mask at `position` and a level of 0.0 go away.
fn without_mask(site: &Site<'_>, stem: &str, texel: Type, position: usize) -> Outcome<CallEditor> {
    let count = site.args.len();
    require(count >= position)?;
    let mask = if count > position { site.constant(position)? as u32 } else { 0 };
    let is_float_level = mask & LOD != 0 && site.ty(position + 1).is_ok_and(|ty| site.is_float(ty));
    let operands = match (stem, mask & !(SIGN_EXTEND | ZERO_EXTEND)) {
        (_, 0) => 0,
        ("read_image", SAMPLE) | ("write_image" | "sampled_read_image", LOD) => 1,
        ("sampled_read_image", GRAD) => 2,
        _ => return refuse("OpenCL has no counterpart of its image operands"),
    };
    require(count == position || count == position + 1 + operands)?;
    let suffix = match site.module.scalar_type(texel) {
        Type::F32 => "f",
        Type::F16 => "h",
        Type::I32 if mask & ZERO_EXTEND != 0 => "ui",
        Type::I32 => "i",
        _ => return refuse("OpenCL has no texels of its type"),
    };
    let is_base_level =
        is_float_level && site.value(position + 1)?.as_const().is_some_and(|lod| site.module.is_zero(lod));
    let end = if is_base_level { count } else { count.min(position + 1) };
    Ok(site.edit(&format!("{stem}{suffix}")).remove_args(position..end))
}

/// OpenCL reads a depth as a scalar.
fn commit_read(site: &mut Site<'_>, editor: CallEditor, shape: Image) -> Outcome {
    let result = site.result;
    if !shape.depth || site.lanes(result).is_none() {
        return site.commit(editor);
    }
    site.commit(
        editor.returning(site.module.scalar_type(result), move |build, depth| vector_of(build, result, &[depth])),
    )
}
