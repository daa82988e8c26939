//! What the instructions on images demand of their operands, which depends on the image's shape.

use rspirv::spirv::{ImageOperands, Op};
use sinter_ir::{Module, Type};

use super::signatures::Operand;
use super::type_table::ImageType;
use crate::binary::grammar::Builtin;
use crate::binary::refusal::{Result, needed, refuse};
use crate::names::lanes;
use crate::opaque::Image;

fn count(module: &Module, ty: Type) -> u32 {
    lanes(module, ty).unwrap_or(1)
}

/// How many coordinates a texel has within its layer.
fn axes(shape: Image) -> u32 {
    if shape.dim == Image::BUFFER { 1 } else { shape.dim.min(2) + 1 }
}

/// Checks a call whose first operand is this image, or for a sampling this image with a sampler.
pub(super) fn check(module: &Module, builtin: Builtin, image: ImageType, result: Type, operands: &[Operand]) -> Result {
    let ImageType { shape, sampled } = image;
    let coordinates = axes(shape) + u32::from(shape.arrayed);
    let has_levels = shape.dim != Image::BUFFER && !shape.multisampled;
    let holds_texels = |ty: Type| sampled == Type::VOID || module.scalar_type(ty) == sampled;
    let has_coordinates = || count(module, operands[1].ty) >= coordinates;
    let fits = match builtin.op {
        Op::ImageRead => holds_texels(result) && has_coordinates(),
        Op::ImageWrite => holds_texels(operands[2].ty) && has_coordinates(),
        Op::ImageSampleExplicitLod => {
            holds_texels(result) && has_coordinates() && count(module, result) == 4 && has_levels
        }
        Op::ImageQuerySize => count(module, result) == coordinates,
        Op::ImageQuerySizeLod => count(module, result) == coordinates && has_levels,
        Op::ImageQueryLevels => shape.dim != Image::BUFFER,
        Op::ImageQuerySamples => shape.multisampled,
        _ => true,
    };
    if !fits {
        return refuse(format!("its operands and its result do not fit the image, for SPIR-V's {}", builtin.name));
    }
    match builtin.image_mask() {
        Some(at) if matches!(builtin.op, Op::ImageRead | Op::ImageWrite | Op::ImageSampleExplicitLod) => needed(
            options_fit(module, builtin.op, shape, &operands[at.min(operands.len())..]),
            "its image operands do not fit their mask or the image",
        ),
        _ => Ok(()),
    }
}

/// Checks the mask of image operands, and the operands that follow it in the order of its bits.
fn options_fit(module: &Module, op: Op, shape: Image, options: &[Operand]) -> Option<()> {
    let mask = ImageOperands::from_bits(options.first().map_or(Some(0), |mask| u32::try_from(mask.number?).ok())?)?;
    let is_sampled = op == Op::ImageSampleExplicitLod;
    let is = |ty: Type, is_float: bool, len: u32| {
        let lane = module.scalar_type(ty);
        count(module, ty) == len
            && if is_float { module.float_kind(lane).is_some() } else { module.int_width(lane) > Some(1) }
    };
    let mut rest = options.iter().skip(1);
    for option in mask {
        let fits = match option {
            ImageOperands::LOD => is(rest.next()?.ty, is_sampled, 1) && !shape.multisampled,
            ImageOperands::GRAD => {
                is_sampled && [rest.next()?, rest.next()?].iter().all(|slope| is(slope.ty, true, axes(shape)))
            }
            ImageOperands::CONST_OFFSET => {
                rest.next().is_some_and(|offset| offset.is_constant && is(offset.ty, false, axes(shape)))
            }
            ImageOperands::SAMPLE => is(rest.next()?.ty, false, 1),
            ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND => true,
            _ => false,
        };
        fits.then_some(())?;
    }
    let has_one_level = mask.contains(ImageOperands::LOD) != mask.contains(ImageOperands::GRAD);
    (rest.next().is_none()
        && (has_one_level || !is_sampled)
        && mask.contains(ImageOperands::SAMPLE) == shape.multisampled)
        .then_some(())
}
