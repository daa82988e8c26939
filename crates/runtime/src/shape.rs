//! What the cache knows some launches by.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::arg::{Address, Arg};
use crate::batch::Part;

/// The kernels by content, the kinds of their arguments, the buffers by order of first use, and which are temporaries.
pub(crate) type Shape = Vec<u8>;

/// Everything about some launches that a fusion may rely on, apart from the values of their arguments.
pub(crate) struct Key {
    pub(crate) shape: Shape,
    /// The ranges, the offsets into buffers, and the sizes of local memory.
    pub(crate) numbers: Vec<u64>,
}

impl Key {
    pub(crate) fn of(part: Part<'_>) -> Self {
        let mut encoder =
            Encoder { key: Self { shape: Vec::new(), numbers: Vec::new() }, buffers: IndexSet::default() };
        encoder.count(part.launches.len());
        for launch in part.launches {
            encoder.key.shape.extend(launch.kernel.digest());
            let (range, numbers) = (&launch.range, &mut encoder.key.numbers);
            numbers.extend([range.dims() as u64, launch.dynamic_local]);
            for sizes in [range.global(), range.local().unwrap_or([0; 3]), range.offset()] {
                numbers.extend(&sizes[..range.dims()]);
            }
            encoder.count(launch.args.len());
            launch.args.iter().for_each(|arg| encoder.arg(arg));
        }
        let Encoder { mut key, buffers } = encoder;
        key.shape.extend(buffers.iter().map(|&id| u8::from(part.is_temporary(id))));
        key
    }
}

/// Each list follows its length and each argument its kind, so different launches never give the same bytes.
struct Encoder {
    key: Key,
    buffers: IndexSet<u64, FxBuildHasher>,
}

impl Encoder {
    fn count(&mut self, count: usize) {
        self.key.shape.extend((count as u32).to_le_bytes());
    }

    fn address(&mut self, address: Address) {
        let (position, _) = self.buffers.insert_full(address.buffer.id);
        self.count(position);
        self.key.numbers.push(address.offset);
    }

    fn arg(&mut self, arg: &Arg) {
        match arg {
            Arg::Buffer(address) => {
                self.key.shape.push(b'b');
                self.address(*address);
            }
            Arg::Null => self.key.shape.push(b'0'),
            Arg::Local(size) => {
                self.key.shape.push(b'l');
                self.key.numbers.push(*size);
            }
            Arg::Scalar(scalar) => self.key.shape.extend([b's', scalar.ty() as u8]),
            Arg::Bytes { bytes, pointers } => {
                self.key.shape.push(b'v');
                self.count(bytes.len());
                self.count(pointers.len());
                for pointer in pointers {
                    self.key.shape.extend(pointer.at.to_le_bytes());
                    self.address(pointer.address);
                }
            }
        }
    }
}
