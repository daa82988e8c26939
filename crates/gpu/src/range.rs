//! The grid of work-items that a kernel is launched on.

/// A range of work-items in one to three dimensions, in OpenCL order: dimension 0 is first and varies fastest.
///
/// No size is zero, the local size divides the global size, and every id and the number of work-items fit in a `u64`.
///
/// ```
/// let range = sinter_gpu::NdRange::new(&[64, 8], Some(&[16, 2]), None)?;
/// assert_eq!((range.global(), range.groups(), range.count()), ([64, 8, 1], Some([4, 4, 1]), 512));
/// # Ok::<(), sinter_gpu::RangeError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NdRange {
    dims: usize,
    global: [u64; 3],
    local: Option<[u64; 3]>,
    offset: [u64; 3],
}

/// Why some sizes do not make an [`NdRange`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum RangeError {
    #[error("`global` has {dims} dimensions, but a range has 1 to 3")]
    Dimensions { dims: usize },
    #[error("`{part}` needs as many dimensions as `global`: {expected}, not {found}")]
    RankMismatch { part: &'static str, expected: usize, found: usize },
    #[error("`{part}` is zero in dimension {dim}")]
    ZeroSize { part: &'static str, dim: usize },
    #[error("the global size {global} is not a multiple of the local size {local} in dimension {dim}")]
    Indivisible { dim: usize, global: u64, local: u64 },
    #[error("the number of work-items does not fit in 64 bits")]
    TooManyItems,
    #[error("`offset` plus `global` does not fit in 64 bits in dimension {dim}")]
    OffsetOverflow { dim: usize },
}

impl NdRange {
    /// Makes a range from lists of equal length. Without `local`, whoever runs the kernel chooses the work-groups.
    pub fn new(global: &[u64], local: Option<&[u64]>, offset: Option<&[u64]>) -> Result<Self, RangeError> {
        let dims = global.len();
        if !(1..=3).contains(&dims) {
            return Err(RangeError::Dimensions { dims });
        }
        let pad = |part, given: &[u64], filler| {
            if given.len() != dims {
                return Err(RangeError::RankMismatch { part, expected: dims, found: given.len() });
            }
            Ok(std::array::from_fn(|dim| given.get(dim).copied().unwrap_or(filler)))
        };
        let range = Self {
            dims,
            global: pad("global", global, 1)?,
            local: local.map(|local| pad("local", local, 1)).transpose()?,
            offset: offset.map_or(Ok([0; 3]), |offset| pad("offset", offset, 0))?,
        };
        (0..dims).try_for_each(|dim| range.check_dimension(dim))?;
        global.iter().try_fold(1, |count, &size| size.checked_mul(count)).ok_or(RangeError::TooManyItems)?;
        Ok(range)
    }

    fn check_dimension(&self, dim: usize) -> Result<(), RangeError> {
        match (self.global[dim], self.local.map_or(1, |local| local[dim])) {
            (0, _) => Err(RangeError::ZeroSize { part: "global", dim }),
            (_, 0) => Err(RangeError::ZeroSize { part: "local", dim }),
            (global, local) if global % local != 0 => Err(RangeError::Indivisible { dim, global, local }),
            (global, _) if global.checked_add(self.offset[dim]).is_none() => Err(RangeError::OffsetOverflow { dim }),
            _ => Ok(()),
        }
    }

    /// The number of dimensions, from 1 to 3.
    pub fn dims(&self) -> usize {
        self.dims
    }

    /// The number of work-items in each dimension, padded with 1.
    pub fn global(&self) -> [u64; 3] {
        self.global
    }

    /// The size of a work-group, padded with 1, if the range fixes it.
    pub fn local(&self) -> Option<[u64; 3]> {
        self.local
    }

    /// The number of work-groups in each dimension, padded with 1, if the range fixes their size.
    pub fn groups(&self) -> Option<[u64; 3]> {
        self.local.map(|local| std::array::from_fn(|dim| self.global[dim] / local[dim]))
    }

    /// The global id of the first work-item, padded with 0.
    pub fn offset(&self) -> [u64; 3] {
        self.offset
    }

    /// The number of work-items.
    pub fn count(&self) -> u64 {
        self.global.iter().product()
    }
}

#[cfg(test)]
mod tests {
    use super::RangeError::*;
    use super::*;

    #[test]
    fn unused_dimensions_are_padded() {
        let range = NdRange::new(&[6, 4], Some(&[3, 2]), Some(&[5, 7])).unwrap();
        assert_eq!((range.dims(), range.count()), (2, 24));
        assert_eq!((range.global(), range.local(), range.offset()), ([6, 4, 1], Some([3, 2, 1]), [5, 7, 0]));
        assert_eq!(NdRange::new(&[6], None, None), NdRange::new(&[6], None, Some(&[0])));
    }

    #[test]
    fn impossible_sizes_are_refused() {
        assert_eq!(NdRange::new(&[], None, None), Err(Dimensions { dims: 0 }));
        assert_eq!(NdRange::new(&[1; 4], None, None), Err(Dimensions { dims: 4 }));
        assert_eq!(NdRange::new(&[4], None, Some(&[])), Err(RankMismatch { part: "offset", expected: 1, found: 0 }));
        assert_eq!(NdRange::new(&[4, 0], None, None), Err(ZeroSize { part: "global", dim: 1 }));
        assert_eq!(NdRange::new(&[4], Some(&[0]), None), Err(ZeroSize { part: "local", dim: 0 }));
        assert_eq!(NdRange::new(&[4], Some(&[3]), None), Err(Indivisible { dim: 0, global: 4, local: 3 }));
        assert_eq!(NdRange::new(&[1 << 32, 1 << 32], None, None), Err(TooManyItems));
        assert_eq!(NdRange::new(&[2], None, Some(&[u64::MAX])), Err(OffsetOverflow { dim: 0 }));
    }
}
