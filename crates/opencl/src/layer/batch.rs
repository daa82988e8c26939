//! The launches of a queue since the program could last see a result, whether they are held back or only noted.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::{FxBuildHasher, FxHashMap};
use sinter_gpu::NdRange;
use sinter_gpu::plan::Scalar;
use sinter_runtime::{Arg, Limits, Parameter};

use super::buffers::Buffer;
use super::builds::Entry;
use super::kernels::Given;

/// A launch as the program made it.
pub(super) struct Launch {
    pub(super) entry: Arc<Entry>,
    pub(super) range: NdRange,
    pub(super) arguments: Vec<Given>,
}

impl Launch {
    pub(super) fn buffers(&self) -> impl Iterator<Item = &Arc<Buffer>> + Clone {
        self.arguments.iter().filter_map(Given::buffer)
    }

    /// The build options that a fused kernel must have too.
    pub(super) fn modes(&self) -> &str {
        &self.entry.build.text.options.for_driver
    }

    /// Its arguments as the runtime takes them, unless one is not a plain value, local memory or a known buffer.
    pub(super) fn args(&self, parameters: &[Parameter]) -> Option<Vec<Arg>> {
        let args = parameters.iter().zip(&self.arguments).map(|(&parameter, given)| arg(parameter, given));
        args.collect::<Option<_>>().filter(|_| parameters.len() == self.arguments.len())
    }

    /// A hash of its kernel and range, and of those of the launches before it.
    fn signature(&self, before: Option<u64>) -> u64 {
        FxBuildHasher.hash_one((before, self.entry.digest, self.range))
    }
}

fn arg(parameter: Parameter, given: &Given) -> Option<Arg> {
    Some(match (parameter, given) {
        (Parameter::Buffer | Parameter::Constant, Given::Bytes(_, Some(buffer))) => for_runtime(buffer).into(),
        (Parameter::Buffer | Parameter::Constant, Given::Bytes(bytes, None)) if bytes.iter().all(|&byte| byte == 0) => {
            Arg::Null
        }
        (Parameter::Buffer | Parameter::Constant, Given::Size(_)) => Arg::Null,
        (Parameter::Local, &Given::Size(size)) if size > 0 => Arg::Local(size as u64),
        (Parameter::Scalar(ty), Given::Bytes(bytes, _)) if bytes.len() == ty.size() => {
            Scalar::from_bits(ty, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))).into()
        }
        (Parameter::Bytes(size), Given::Bytes(bytes, _)) if bytes.len() as u64 == size => {
            Arg::Bytes { bytes: bytes.to_vec(), pointers: Vec::new() }
        }
        _ => return None,
    })
}

fn for_runtime(buffer: &Buffer) -> sinter_runtime::Buffer {
    sinter_runtime::Buffer::new(buffer.id, buffer.size())
}

#[derive(Default)]
pub(super) struct Batch {
    pub(super) launches: Vec<Arc<Launch>>,
    /// For each launch.
    pub(super) signatures: Vec<u64>,
    /// By their ids.
    pub(super) buffers: FxHashMap<u64, Arc<Buffer>>,
    /// The bytes of those that no command had used before.
    pub(super) new_bytes: u64,
    pub(super) start: Option<Instant>,
    /// How long the driver has taken to accept the launches that were passed on.
    pub(super) in_driver: Duration,
}

impl Batch {
    pub(super) fn signature_with(&self, launch: &Launch) -> u64 {
        launch.signature(self.signatures.last().copied())
    }

    pub(super) fn push(&mut self, launch: Arc<Launch>) {
        self.signatures.push(self.signature_with(&launch));
        self.buffers.extend(launch.buffers().map(|buffer| (buffer.id, buffer.clone())));
        self.launches.push(launch);
    }

    /// Whether `launch` may join it. With `has_callbacks`, the program may be waiting for those to free its buffers.
    pub(super) fn has_room_for(&self, launch: &Launch, limits: &Limits, has_callbacks: bool) -> bool {
        let Some(first) = self.launches.first() else { return true };
        // A loop that never waits is cut where it starts over, so that its batches have one shape.
        let starts_over = self.launches.len() >= limits.launches / 2 && launch.signature(None) == self.signatures[0];
        let released: u64 = self.buffers.values().filter(|own| own.is_released()).map(|own| own.size()).sum();
        let held_bytes = released.max(if has_callbacks { self.new_bytes } else { 0 });
        // The runtime takes buffers with different ids to be apart.
        let has_alias =
            |buffer: &Arc<Buffer>| buffer.is_exposed() && self.buffers.values().any(|own| own.aliases(buffer));
        self.launches.len() < limits.launches
            && !starts_over
            && held_bytes < limits.held_bytes
            && first.modes() == launch.modes()
            && !launch.buffers().any(has_alias)
    }

    /// What there is to fuse, with the buffers that are dead now as its temporaries.
    pub(super) fn snapshot(&self) -> Snapshot {
        let dead = self.buffers.values().filter(|buffer| buffer.is_dead());
        Snapshot { launches: self.launches.clone(), temporaries: dead.map(|buffer| for_runtime(buffer)).collect() }
    }
}

/// A batch that has ended, in a form that the worker can take.
pub(super) struct Snapshot {
    pub(super) launches: Vec<Arc<Launch>>,
    temporaries: Vec<sinter_runtime::Buffer>,
}

impl Snapshot {
    /// `None` unless each of its kernels has been read, and can be fused with its arguments.
    pub(super) fn for_runtime(&self) -> Option<sinter_runtime::Batch> {
        let mut batch = sinter_runtime::Batch::default();
        for launch in &self.launches {
            let kernel = launch.entry.reading.get()?.as_ref().ok()?;
            batch.launch(kernel, launch.range, launch.args(kernel.parameters())?);
        }
        self.temporaries.iter().for_each(|&buffer| _ = batch.release(buffer));
        Some(batch)
    }
}
