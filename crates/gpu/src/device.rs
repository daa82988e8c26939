//! The limits and costs of a device, which decide what may be fused and what pays.

use crate::target::Target;

/// What a kernel may use on a device, and what its work costs there.
///
/// ```
/// let device = sinter_gpu::Device::from_json(br#"{"preset": "cpu", "local_memory": 65536}"#, sinter_gpu::Target::Spir)?;
/// assert_eq!((device.local_memory, device.launch_ns), (65536, sinter_gpu::Device::cpu().launch_ns));
/// # Ok::<(), sinter_gpu::DeviceError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Device {
    /// The most work-items in a group.
    pub group_size: u64,
    /// The most bytes of local memory for a group.
    pub local_memory: u64,
    /// The most bytes in the arguments of a kernel.
    pub parameter_bytes: u64,
    /// The most `constant` arguments and variables of a kernel.
    pub constant_arguments: u64,
    /// How many work-items run in step: a warp, a wavefront, or the lanes of a vector.
    pub sub_group_size: u64,
    /// How many work-items it takes to keep the device busy.
    pub filled_by: u64,
    /// How many groups it takes to do so.
    pub compute_units: u64,
    /// The local memory that the groups on one compute unit share, or 0 if its use never limits their number.
    pub local_memory_per_unit: u64,
    /// The bytes that come from memory at once.
    pub transaction_bytes: u64,
    /// The time of a launch that does nothing, in nanoseconds.
    pub launch_ns: f64,
    /// The time for each byte to or from global memory.
    pub byte_ns: f64,
    /// The time for each operation of a work-item, when the device is full.
    pub operation_ns: f64,
    /// Likewise for a division of integers by a number that is not constant.
    pub division_ns: f64,
    /// Likewise for an access that the driver makes lane by lane, since it does not see the lanes to be neighbours.
    pub gather_ns: f64,
    /// The time for each work-item at a barrier, when the device is full.
    pub barrier_ns: f64,
}

/// Why a description of a device was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum DeviceError {
    #[error("{0}")]
    Syntax(String),
    #[error("a device has no `{}`{}", .key.escape_debug(), .nearest.as_ref().map(|key| format!("; did you mean `{key}`?")).unwrap_or_default())]
    UnknownKey { key: String, nearest: Option<String> },
    #[error("`{key}` must be {expected}, and is {found}")]
    Impossible { key: &'static str, expected: String, found: String },
}

/// A field of a [`Device`]. A count has a least value.
enum Field<'a> {
    Count(&'a mut u64, u64),
    Time(&'a mut f64),
}

impl Device {
    /// A current GPU of the kind that `target` suggests. That for SPIR has the least limits that OpenCL promises.
    pub fn gpu(target: Target) -> Self {
        // An NVIDIA A100: 108 multiprocessors with 64 lanes at 1.41 GHz, and 1,555 GB/s.
        let nvidia = Self {
            group_size: 1024,
            local_memory: 48 << 10,
            parameter_bytes: 4096,
            constant_arguments: u64::from(u32::MAX),
            sub_group_size: 32,
            filled_by: 108 * 512,
            compute_units: 108,
            local_memory_per_unit: 164 << 10,
            transaction_bytes: 32,
            launch_ns: 4000.0,
            byte_ns: 1.0 / 1555.0,
            operation_ns: 1.0 / (108.0 * 64.0 * 1.41),
            division_ns: 20.0 / (108.0 * 64.0 * 1.41),
            gather_ns: 0.0,
            barrier_ns: 4.0 / (108.0 * 64.0 * 1.41),
        };
        match target {
            Target::Nvptx => nvidia,
            // An AMD MI210: 104 compute units with 64 lanes at 1.7 GHz, and 1,638 GB/s.
            Target::Amdgcn => Self {
                local_memory: 64 << 10,
                sub_group_size: 64,
                filled_by: 104 * 512,
                compute_units: 104,
                local_memory_per_unit: 64 << 10,
                transaction_bytes: 64,
                byte_ns: 1.0 / 1638.0,
                operation_ns: 1.0 / (104.0 * 64.0 * 1.7),
                division_ns: 20.0 / (104.0 * 64.0 * 1.7),
                barrier_ns: 4.0 / (104.0 * 64.0 * 1.7),
                ..nvidia
            },
            // An Intel Arc A770: 32 Xe cores with 128 lanes at 2.1 GHz, and 560 GB/s.
            Target::Spir => Self {
                group_size: 256,
                local_memory: 32 << 10,
                parameter_bytes: 1024,
                constant_arguments: 8,
                sub_group_size: 16,
                filled_by: 32 * 1024,
                compute_units: 32,
                local_memory_per_unit: 128 << 10,
                transaction_bytes: 64,
                byte_ns: 1.0 / 560.0,
                operation_ns: 1.0 / (32.0 * 128.0 * 2.1),
                division_ns: 20.0 / (32.0 * 128.0 * 2.1),
                barrier_ns: 4.0 / (32.0 * 128.0 * 2.1),
                ..nvidia
            },
        }
    }

    /// A few cores of a CPU, under a driver that runs the work-items of a group as the lanes of vectors.
    pub fn cpu() -> Self {
        Self {
            group_size: 4096,
            local_memory: 32 << 10,
            parameter_bytes: 1024,
            constant_arguments: 8,
            sub_group_size: 8,
            filled_by: 64,
            compute_units: 4,
            local_memory_per_unit: 0,
            transaction_bytes: 4,
            launch_ns: 10_000.0,
            byte_ns: 0.04,
            operation_ns: 0.012,
            division_ns: 3.0,
            gather_ns: 0.5,
            barrier_ns: 0.6,
        }
    }

    fn fields(&mut self) -> [(&'static str, Field<'_>); 15] {
        [
            ("group_size", Field::Count(&mut self.group_size, 1)),
            ("local_memory", Field::Count(&mut self.local_memory, 0)),
            ("parameter_bytes", Field::Count(&mut self.parameter_bytes, 8)),
            ("constant_arguments", Field::Count(&mut self.constant_arguments, 0)),
            ("sub_group_size", Field::Count(&mut self.sub_group_size, 1)),
            ("filled_by", Field::Count(&mut self.filled_by, 1)),
            ("compute_units", Field::Count(&mut self.compute_units, 1)),
            ("local_memory_per_unit", Field::Count(&mut self.local_memory_per_unit, 0)),
            ("transaction_bytes", Field::Count(&mut self.transaction_bytes, 1)),
            ("launch_ns", Field::Time(&mut self.launch_ns)),
            ("byte_ns", Field::Time(&mut self.byte_ns)),
            ("operation_ns", Field::Time(&mut self.operation_ns)),
            ("division_ns", Field::Time(&mut self.division_ns)),
            ("gather_ns", Field::Time(&mut self.gather_ns)),
            ("barrier_ns", Field::Time(&mut self.barrier_ns)),
        ]
    }
}

#[cfg(feature = "json")]
impl Device {
    /// Reads an object whose keys override fields of a `"preset"`: `"cpu"`, or by default the `"gpu"` for `target`.
    pub fn from_json(text: &[u8], target: Target) -> Result<Self, DeviceError> {
        use serde_json::{Map, Value};

        let text = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text);
        let mut object: Map<String, Value> =
            serde_json::from_slice(text).map_err(|error| DeviceError::Syntax(error.to_string()))?;
        let impossible =
            |key, expected: String, found: &Value| DeviceError::Impossible { key, expected, found: found.to_string() };
        let mut device = match object.remove("preset") {
            Some(name) if name == "cpu" => Self::cpu(),
            Some(name) if name != "gpu" => return Err(impossible("preset", r#""gpu" or "cpu""#.to_owned(), &name)),
            _ => Self::gpu(target),
        };
        for (key, field) in device.fields() {
            let Some(value) = object.remove(key) else { continue };
            match field {
                Field::Count(count, least) => {
                    let number = value.as_f64().filter(|number| {
                        number.fract() == 0.0 && (least as f64..=f64::from(u32::MAX)).contains(number)
                    });
                    *count = number.ok_or_else(|| {
                        impossible(key, format!("a whole number from {least} to {}", u32::MAX), &value)
                    })? as u64;
                }
                Field::Time(time) => {
                    let number = value.as_f64().filter(|number| (0.0..=1e12).contains(number));
                    *time = number
                        .ok_or_else(|| impossible(key, "a number of nanoseconds from 0 to 1e12".to_owned(), &value))?;
                }
            }
        }
        if let Some((key, _)) = object.into_iter().next() {
            let nearest = sinter_ir::nearest(&key, device.fields().map(|field| field.0).into_iter().chain(["preset"]));
            return Err(DeviceError::UnknownKey { key, nearest: nearest.map(str::to_owned) });
        } else if device.sub_group_size > device.group_size {
            let expected = format!("at most `group_size`, {}", device.group_size);
            return Err(impossible("sub_group_size", expected, &device.sub_group_size.into()));
        }
        Ok(device)
    }

    /// Every field, as [`from_json`](Self::from_json) reads it.
    pub fn to_json(&self) -> String {
        let line = |(key, field)| match field {
            Field::Count(count, _) => format!("  \"{key}\": {count}"),
            Field::Time(time) => format!("  \"{key}\": {time:?}"),
        };
        format!("{{\n{}\n}}\n", self.clone().fields().map(line).join(",\n"))
    }
}
