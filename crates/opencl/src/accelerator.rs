//! Picking a device.

use opencl_sys::CL_PLATFORM_NAME;
use sinter_gpu::Device;

use crate::error::Error;
use crate::ffi::{Context, Driver, Owned, Queue, Subject};
use crate::properties::Properties;

/// An OpenCL device that is ready to run plans.
///
/// Its kernels are native code, and on a CPU they run in this process: one that goes out of bounds may crash it.
#[derive(Debug)]
pub struct Accelerator {
    pub(crate) driver: Driver,
    pub(crate) properties: Properties,
    pub(crate) queue: Owned<Queue>,
    pub(crate) context: Owned<Context>,
}

impl Accelerator {
    /// Opens the first GPU, or else the first device, of those that have `wanted` in their own name or their
    /// platform's, in either case. A device that takes no SPIR-V comes last, and is an error.
    pub fn open(wanted: Option<&str>) -> Result<Self, Error> {
        let driver = Driver::load().map_err(Error::NoLoader)?;
        let (mut candidates, mut labels) = (Vec::new(), Vec::new());
        for platform in driver.platforms() {
            let platform_name = driver.text(Subject::Platform(platform), CL_PLATFORM_NAME).unwrap_or_default();
            // One broken driver must not hide the others.
            for properties in driver.devices(platform).into_iter().flat_map(|id| Properties::of(driver, id)) {
                let label = format!("{} ({platform_name})", properties.name);
                if wanted.is_none_or(|wanted| label.to_lowercase().contains(&wanted.to_lowercase())) {
                    candidates.push(properties);
                }
                labels.push(label);
            }
        }
        let best = candidates.into_iter().min_by_key(|device| (device.spirv.is_none(), !device.is_gpu));
        let properties = best.ok_or_else(|| match wanted {
            Some(wanted) if !labels.is_empty() => Error::NoSuchDevice { wanted: wanted.to_owned(), devices: labels },
            _ => Error::NoDevice,
        })?;
        if properties.spirv.is_none() {
            return Err(Error::NoSpirv { device: properties.name });
        }
        let context = driver.create_context(properties.id)?;
        let queue = driver.create_queue(*context, properties.id)?;
        Ok(Self { driver, properties, queue, context })
    }

    /// The name that its driver gives it.
    pub fn name(&self) -> &str {
        &self.properties.name
    }

    /// Its limits, with the costs of the preset for its kind. [`calibrate`](Self::calibrate) measures those.
    pub fn device(&self) -> &Device {
        &self.properties.device
    }
}
