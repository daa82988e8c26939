//! Giving a kernel's parameters what a launch passes.

use rustc_hash::FxHashMap;
use sinter_gpu::plan::{Address, Arg, Launch, PointerField};
use sinter_gpu::{ParamKind, Target};
use sinter_ir::{Func, Module, Type};

use crate::error::{Result, unsupported};
use crate::lane::{Lane, limb_widths, mask};
use crate::memory::Memory;
use crate::object::{Object, Role};
use crate::shape::{lane_count, members, scalar_width};
use crate::sharing::Sharing;

/// The start of each buffer of a plan.
pub(crate) type Buffers<'a> = FxHashMap<&'a str, Lane>;

#[derive(Default)]
pub(super) struct Arguments {
    /// The first registers of the kernel.
    pub(super) lanes: Vec<Lane>,
    /// The objects that were allocated for them, to be freed after the launch.
    pub(super) owned: Vec<Lane>,
    /// Those of them that start afresh for each group.
    pub(super) local: Vec<Lane>,
}

impl Arguments {
    /// Adds the arguments of a launch that is bound to `kernel`.
    pub(super) fn pass(
        &mut self,
        module: &Module,
        memory: &mut Memory,
        (launch, kernel): (&Launch, Func),
        buffers: &Buffers<'_>,
    ) -> Result<()> {
        for (position, arg) in launch.args.iter().enumerate() {
            lane_count(module, module.signature(kernel).params[position])?;
            match (arg, ParamKind::of(module, kernel, position)) {
                (Arg::Buffer(address), _) => self.lanes.push(pointer_to(address, buffers)),
                (Arg::Null, _) => self.lanes.push(Lane::of(0)),
                (Arg::Scalar { value, .. }, ParamKind::Value(ty)) => {
                    self.lanes.push(Lane::of(value.bits() & mask(scalar_width(module, ty).unwrap_or(64) as u8)));
                }
                (&Arg::Local(len), _) => {
                    let role = Role::Named(format!("the local memory of argument {position}"));
                    let object = memory.allocate(len, 1, role, Sharing::Local)?;
                    [&mut self.lanes, &mut self.owned, &mut self.local].into_iter().for_each(|list| list.push(object));
                }
                (Arg::Bytes { bytes, pointers, .. }, ParamKind::Value(ty)) => {
                    let mut image = Object::default();
                    image.set_contents(bytes.clone());
                    write_pointers(module, &mut image, pointers, buffers);
                    decode(module, ty, &image, 0, &mut self.lanes)?;
                }
                (Arg::Bytes { bytes, pointers, .. }, ParamKind::Indirect(ty)) => {
                    let mut bytes = bytes.clone();
                    bytes.resize(module.alloc_size(ty).map_or(bytes.len(), |size| size as usize), 0);
                    let role = Role::Named(format!("argument {position}"));
                    let object = memory.provide((bytes.len() as u64, 1), role, Sharing::Constant, || Some(bytes))?;
                    write_pointers(module, memory.object_mut(object), pointers, buffers);
                    [&mut self.lanes, &mut self.owned].into_iter().for_each(|list| list.push(object));
                }
                _ => unreachable!("binding gives each parameter an argument of its kind"),
            }
        }
        Ok(())
    }
}

fn pointer_to(Address { buffer, offset }: &Address, buffers: &Buffers<'_>) -> Lane {
    let start = buffers[buffer.as_str()];
    Lane { bits: start.bits + offset, ..start }
}

fn write_pointers(module: &Module, image: &mut Object, pointers: &[PointerField], buffers: &Buffers<'_>) {
    let size = module.data_layout().pointer_bits(Target::GLOBAL_SPACE).min(64) as usize / 8;
    for PointerField { at, address } in pointers {
        image.store(*at as usize..*at as usize + size, pointer_to(address, buffers));
    }
}

/// Appends the lanes of the value of type `ty` whose image starts at `offset` of `image`.
fn decode(module: &Module, ty: Type, image: &Object, offset: usize, lanes: &mut Vec<Lane>) -> Result<()> {
    if let Some(width) = scalar_width(module, ty) {
        let starts = (offset..).step_by(8).zip(limb_widths(width));
        lanes.extend(starts.map(|(start, width)| image.load(start..start + usize::from(width.div_ceil(8)), width)));
        return Ok(());
    }
    members(module, ty).enumerate().try_for_each(|(index, member)| {
        let is_packed = !module.is_aggregate(ty)
            && scalar_width(module, member) != module.alloc_size(member).map(|size| size as u32 * 8);
        let start = module.member_offset(ty, index as u64).filter(|_| !is_packed);
        let start = start.ok_or_else(|| unsupported(format!("arguments of type `{}`", module.speller().ty(ty))))?;
        decode(module, member, image, offset + start as usize, lanes)
    })
}
