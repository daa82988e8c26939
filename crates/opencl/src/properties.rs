//! What a driver says about a device.

use opencl_sys::*;
use sinter_gpu::{Device, Target};
use sinter_ir::Module;
use sinter_spirv::{Version, WriteOptions};

use crate::error::Error;
use crate::ffi::{CallError, Code, Context, DeviceId, Driver, Owned, Program, Subject};

#[derive(Debug)]
pub(crate) struct Properties {
    pub(crate) id: DeviceId,
    pub(crate) name: String,
    /// Its own limits, with the costs of the preset for its kind.
    pub(crate) device: Device,
    pub(crate) is_cpu: bool,
    pub(crate) is_gpu: bool,
    pub(crate) address_bits: u32,
    pub(crate) largest_buffer: u64,
    /// The most work-items of a group along each axis.
    pub(crate) group_axes: Vec<usize>,
    pub(crate) has_shared_memory: bool,
    /// The newest version that both it and sinter know, if it takes SPIR-V at all.
    pub(crate) spirv: Option<Version>,
}

impl Properties {
    pub(crate) fn of(driver: Driver, id: DeviceId) -> Result<Self, CallError> {
        let (number, text) =
            (|name| driver.number(Subject::Device(id), name), |name| driver.text(Subject::Device(id), name));
        let kind = number(CL_DEVICE_TYPE)?;
        let is_cpu = kind & CL_DEVICE_TYPE_CPU != 0;
        let mut device = if is_cpu { Device::cpu() } else { Device::gpu(Target::Spir) };
        // Some drivers give the largest number there is for "no limit".
        let count = |name| number(name).map(|count| count.min(u32::MAX.into()));
        // A fused kernel's groups may lie along the first axis alone.
        let axes: Vec<usize> = driver.list(Subject::Device(id), CL_DEVICE_MAX_WORK_ITEM_SIZES)?;
        device.group_size = count(CL_DEVICE_MAX_WORK_GROUP_SIZE)?.min(axes.first().map_or(1, |&size| size as u64));
        device.sub_group_size = device.sub_group_size.min(device.group_size);
        device.local_memory = count(CL_DEVICE_LOCAL_MEM_SIZE)?;
        device.parameter_bytes = count(CL_DEVICE_MAX_PARAMETER_SIZE)?;
        device.constant_arguments = count(CL_DEVICE_MAX_CONSTANT_ARGS)?;
        // GPU vendors disagree about what they count here.
        if is_cpu {
            device.compute_units = count(CL_DEVICE_MAX_COMPUTE_UNITS)?.max(1);
        }
        Ok(Self {
            id,
            name: text(CL_DEVICE_NAME)?,
            device,
            is_cpu,
            is_gpu: kind & CL_DEVICE_TYPE_GPU != 0,
            address_bits: number(CL_DEVICE_ADDRESS_BITS)? as u32,
            largest_buffer: number(CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            group_axes: axes,
            // Drivers of OpenCL 1 know neither of these two questions.
            has_shared_memory: number(CL_DEVICE_SVM_CAPABILITIES).is_ok_and(|capabilities| capabilities != 0),
            spirv: newest_spirv(&text(CL_DEVICE_IL_VERSION).unwrap_or_default()),
        })
    }

    /// `module` as a binary that the device takes.
    pub(crate) fn spirv_of(&self, module: &Module) -> Result<Vec<u8>, Error> {
        let width = module.data_layout().pointer_bits(Target::GLOBAL_SPACE);
        if Target::of(module) != Ok(Target::Spir) {
            return Err(Error::Target { triple: module.triple.clone() });
        } else if width != self.address_bits {
            return Err(Error::AddressWidth { module: width, device: self.address_bits });
        }
        let mut options = WriteOptions::default();
        options.max_version = Some(self.spirv.ok_or_else(|| Error::NoSpirv { device: self.name.clone() })?);
        Ok(sinter_spirv::write_with(module, &options)?.to_bytes())
    }

    /// A program that is built for the device.
    pub(crate) fn build(
        &self,
        driver: Driver,
        context: Context,
        code: Code<'_>,
        options: &str,
    ) -> Result<Owned<Program>, Error> {
        let program = driver.create_program(context, code).map_err(|call| Error::Build { call, log: String::new() })?;
        let log = || driver.text(Subject::Build(*program, self.id), CL_PROGRAM_BUILD_LOG).unwrap_or_default();
        driver.build(*program, self.id, options).map_err(|call| Error::Build { call, log: log() })?;
        Ok(program)
    }
}

/// The list is like `SPIR-V_1.0 SPIR-V_1.2`.
fn newest_spirv(list: &str) -> Option<Version> {
    let versions = list.split_whitespace().filter_map(|entry| entry.strip_prefix("SPIR-V_"));
    versions.map(|version| version.parse().unwrap_or(Version::V1_4)).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_gets_the_newest_version_that_both_sides_know() {
        assert_eq!(newest_spirv("SPIR-V_1.2 SPIR-V_1.0 "), Some(Version::V1_2));
        assert_eq!(newest_spirv("SPIR-V_1.6"), Some(Version::V1_4));
        assert_eq!(newest_spirv(""), None);
    }
}
