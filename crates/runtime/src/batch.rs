//! The launches between two points at which the host can see results.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use sinter_gpu::NdRange;

use crate::arg::{Arg, Buffer};
use crate::kernel::Kernel;
use crate::options::Limits;

/// One run of a kernel.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Launch {
    /// The kernel.
    pub kernel: Kernel,
    /// The work-items that run it.
    pub range: NdRange,
    /// One argument for each parameter.
    pub args: Vec<Arg>,
    /// The bytes of CUDA's `extern __shared__` memory for each work-group.
    pub dynamic_local: u64,
}

/// Launches that the host has put off, in order, and the buffers that it has let go of meanwhile.
#[derive(Debug, Clone, Default)]
pub struct Batch {
    launches: Vec<Launch>,
    /// Each buffer that a launch names, by its id, with its release unless a launch has named it since.
    releases: IndexMap<u64, Option<Release>, FxBuildHasher>,
    released_bytes: u64,
}

#[derive(Debug, Clone, Copy)]
struct Release {
    /// How many launches came before it.
    after: usize,
    size: u64,
}

impl Batch {
    /// Adds a launch.
    pub fn launch(&mut self, kernel: &Kernel, range: NdRange, args: impl IntoIterator<Item = Arg>) {
        self.launch_with_dynamic_local(kernel, range, args, 0);
    }

    /// Adds a launch whose groups each have this many bytes of `extern __shared__` memory.
    pub fn launch_with_dynamic_local(
        &mut self,
        kernel: &Kernel,
        range: NdRange,
        args: impl IntoIterator<Item = Arg>,
        dynamic_local: u64,
    ) {
        let args: Vec<Arg> = args.into_iter().collect();
        for address in args.iter().flat_map(Arg::addresses) {
            // A pool may hand the same memory out again.
            if let Some(Some(release)) = self.releases.insert(address.buffer.id, None) {
                self.released_bytes = self.released_bytes.saturating_sub(release.size);
            }
        }
        self.launches.push(Launch { kernel: kernel.clone(), range, args, dynamic_local });
    }

    /// Says that nobody will read what `buffer` holds after the launches so far, which makes it a temporary.
    ///
    /// Returns whether a launch of the batch names it. If so, the memory must stay until the steps have been launched.
    /// A later launch may name it again, and it is then a temporary only if it is released again.
    pub fn release(&mut self, buffer: Buffer) -> bool {
        let Some(release) = self.releases.get_mut(&buffer.id) else { return false };
        if release.is_none() {
            *release = Some(Release { after: self.launches.len(), size: buffer.size });
            self.released_bytes = self.released_bytes.saturating_add(buffer.size);
        }
        true
    }

    /// Its launches.
    pub fn launches(&self) -> &[Launch] {
        &self.launches
    }

    /// Whether it has as many launches, or holds back as much memory, as `limits` allow, and should be flushed now.
    pub fn is_full(&self, limits: &Limits) -> bool {
        self.launches.len() >= limits.launches || self.released_bytes >= limits.held_bytes
    }

    /// All its launches as one part.
    pub(crate) fn whole(&self) -> Part<'_> {
        Part { batch: self, first: 0, launches: &self.launches }
    }

    /// Cuts it into parts of at most `most` launches. A kernel with a hindrance is a part of its own.
    pub(crate) fn parts(&self, most: usize) -> impl Iterator<Item = Part<'_>> {
        let runs = self.launches.chunk_by(|a, b| a.kernel.hindrance().is_none() && b.kernel.hindrance().is_none());
        let mut next = 0;
        runs.flat_map(move |run| run.chunks(most.max(1))).map(move |launches| {
            let first = next;
            next += launches.len();
            Part { batch: self, first, launches }
        })
    }
}

/// Consecutive launches of a batch that are fused together.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    batch: &'a Batch,
    /// The position of its first launch in the batch.
    pub(crate) first: usize,
    pub(crate) launches: &'a [Launch],
}

impl Part<'_> {
    pub(crate) fn positions(&self) -> Range<usize> {
        self.first..self.first + self.launches.len()
    }

    /// Whether nobody reads the buffer after this part. Even a launch that does not name it could, until its release.
    pub(crate) fn is_temporary(&self, id: u64) -> bool {
        self.batch.releases[&id].is_some_and(|release| release.after <= self.positions().end)
    }
}
