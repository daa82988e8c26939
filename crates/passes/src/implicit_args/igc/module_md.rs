//! The few fields of `!IGCMetadata` that steer implicit arguments.

use sinter_ir::{Func, HandleSet, Module, SideTable};

use crate::implicit_args::error::Result;
use crate::implicit_args::tuple::Tuple;

const IMAGE_SHAPES: [&str; 12] = [
    "image1d",
    "image1d_buffer",
    "image1d_array",
    "image2d",
    "image2d_depth",
    "image2d_msaa",
    "image2d_msaa_depth",
    "image2d_array",
    "image2d_array_depth",
    "image2d_array_msaa",
    "image2d_array_msaa_depth",
    "image3d",
];
const CUBE_SHAPES: [&str; 4] = ["image_cube", "image_cube_array", "image_cube_depth", "image_cube_array_depth"];

#[derive(Default)]
pub(super) struct ModuleMd {
    pub(super) wants_buffer_offsets: bool,
    pub(super) wants_bindless_offsets: bool,
    pub(super) continuations: HandleSet<Func>,
    /// For each explicit parameter, whether its OpenCL type is an image or a sampler.
    handles: SideTable<Func, Vec<bool>>,
}

impl ModuleMd {
    pub(super) fn read(module: &Module) -> Result<Self> {
        let mut this = Self::default();
        let Some(root) = Tuple::named(module, "IGCMetadata").next() else { return Ok(this) };
        if !root.is_tagged("ModuleMD") {
            return Err(root.malformed("operand 0 must be `!\"ModuleMD\"`"));
        }
        let option = |name| flag(root, "compOpt", name);
        this.wants_buffer_offsets = option("HasBufferOffsetArg")?.unwrap_or(false);
        this.wants_bindless_offsets =
            option("UseBindlessMode")?.unwrap_or(false) && !option("UseLegacyBindlessMode")?.unwrap_or(true);

        let Some(map) = root.field("FuncMD") else { return Ok(this) };
        for pair in map.tuples(1)?.chunks(2) {
            let &[key, fields] = pair else { return Err(map.malformed("the last function has no value")) };
            if key.is_null(1) {
                continue;
            }
            let func = key.func(1)?;
            if flag(fields, "rtInfo", "isContinuation")? == Some(true) {
                this.continuations.insert(func);
            }
            if let Some(types) = fields.field("m_OpenCLArgBaseTypes") {
                let types = types.tuples(1)?.into_iter();
                this.handles[func] = types.map(|ty| ty.string(1).map(is_image_or_sampler)).collect::<Result<_>>()?;
            }
        }
        Ok(this)
    }

    /// The positions of the parameters of `kernel` that point to global or constant buffers.
    pub(super) fn buffer_params(&self, module: &Module, kernel: Func) -> Vec<u32> {
        let is_buffer = |&(position, &ty): &(u32, _)| {
            matches!(module.address_space(ty), Some(1 | 2))
                && self.handles[kernel].get(position as usize) != Some(&true)
        };
        (0..).zip(&module.signature(kernel).params).filter(is_buffer).map(|(position, _)| position).collect()
    }
}

fn flag(parent: Tuple<'_>, record: &str, name: &str) -> Result<Option<bool>> {
    parent.field(record).and_then(|record| record.field(name)).map(|field| Ok(field.int(1)? != 0)).transpose()
}

fn is_image_or_sampler(ty: &[u8]) -> bool {
    let Some(stem) = str::from_utf8(ty).ok().and_then(|ty| ty.strip_suffix("_t")) else { return false };
    if let Some(shape) = stem.strip_prefix("bindless_") {
        return IMAGE_SHAPES.contains(&shape) || CUBE_SHAPES.contains(&shape);
    }
    let shape = ["_ro", "_wo", "_rw"].iter().find_map(|access| stem.strip_suffix(access)).unwrap_or(stem);
    stem == "sampler" || IMAGE_SHAPES.contains(&shape)
}
