//! `get_image_*`.

use sinter_ir::{BinaryOp, CastOp, Type, Value};

use super::images::shape_of;
use super::site::{Outcome, Site, element, known, refuse, require, vector_of};
use crate::opaque::Image;

/// OpenCL's name, SPIR-V's, and by how much OpenCL's answer is larger.
const PROPERTIES: [(&str, &str, i64); 4] = [
    ("get_image_channel_order", "ImageQueryOrder", 0x10B0),
    ("get_image_channel_data_type", "ImageQueryFormat", 0x10D0),
    ("get_image_num_mip_levels", "ImageQueryLevels", 0),
    ("get_image_num_samples", "ImageQuerySamples", 0),
];

fn property(site: &mut Site<'_>, name: &str, op: BinaryOp, offset: i64) -> Outcome {
    if offset == 0 {
        return site.rename(name);
    }
    require(site.module.int_width(site.result).is_some())?;
    let offset = site.build.int(site.result, offset);
    site.commit(site.edit(name).returning(site.result, move |build, answer| build.binary(op, answer, offset)))
}

/// How many elements SPIR-V's size has.
fn size_len(shape: Image) -> u32 {
    shape.dimensions() + u32::from(shape.arrayed)
}

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    if let Some(&(_, name, offset)) = PROPERTIES.iter().find(|row| row.0 == site.name) {
        return property(site, name, BinaryOp::Add, offset);
    }
    let is_size = |query: &&str| matches!(*query, "width" | "height" | "depth" | "array_size" | "dim");
    let query = known(site.name.strip_prefix("get_image_").filter(is_size))?;
    let (module, result, shape) = (site.module, site.result, shape_of(site.args.first())?);
    let (lane, len, dimensions) = (module.scalar_type(result), size_len(shape), shape.dimensions());
    let wanted = match query {
        "width" => 0..1,
        "height" => 1..2,
        "depth" => 2..3,
        "array_size" => dimensions..dimensions + 1,
        _ => 0..dimensions,
    };
    let lanes = (wanted.len() > 1).then(|| wanted.len().next_power_of_two() as u32);
    require(site.is_int(result) && wanted.end <= len && site.lanes(result) == lanes)?;
    let ty = if len == 1 { lane } else { module.vector_type(lane, len) };
    let has_levels = shape.dim != Image::BUFFER && !shape.multisampled;
    let name = format!("ImageQuerySize{}{}", if has_levels { "Lod" } else { "" }, site.result_suffix(result)?);
    let editor = site.edit(&name).append_args(has_levels.then(|| site.int(0)));
    if ty == result {
        return site.commit(editor);
    }
    site.commit(editor.returning(ty, move |build, size| {
        let mut elements: Vec<Value> = wanted.map(|index| element(build, size, index)).collect();
        let Some(lanes) = lanes else { return elements[0] };
        elements.resize(lanes as usize, build.int(lane, 0));
        vector_of(build, result, &elements)
    }))
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    if !matches!(site.name, "ImageQuerySize" | "ImageQuerySizeLod") {
        let &(name, _, offset) = known(PROPERTIES.iter().find(|row| row.1 == site.name))?;
        return property(site, name, BinaryOp::Sub, offset);
    }
    let (module, result, shape) = (site.module, site.result, shape_of(site.args.first())?);
    require(site.is_int(result) && site.lanes(result).unwrap_or(1) == size_len(shape))?;
    if site.args.len() > 1 && site.constant(1)? != 0 {
        return refuse("OpenCL only tells the size of level 0");
    }
    let (image, dimensions, lane) = ([site.args[0].clone()], shape.dimensions(), module.scalar_type(result));
    let size_t = module.int_type(module.data_layout().pointer_bits(0));
    let (name, ty) = match dimensions {
        1 => ("get_image_width", Type::I32),
        _ => ("get_image_dim", module.vector_type(Type::I32, dimensions.next_power_of_two())),
    };
    if ty == result && !shape.arrayed {
        return site.commit(site.edit(name).remove_args(1..));
    }
    let size = site.call(name, ty, &image)?.value;
    let mut elements: Vec<Value> = match dimensions {
        1 => vec![size],
        _ => (0..dimensions).map(|index| element(&mut site.build, size, index)).collect(),
    };
    if shape.arrayed {
        elements.push(site.call("get_image_array_size", size_t, &image)?.value);
    }
    elements.iter_mut().for_each(|element| *element = site.build.resize(CastOp::ZExt, *element, lane));
    let size = if result == lane { elements[0] } else { vector_of(&mut site.build, result, &elements) };
    site.replace(size)
}
