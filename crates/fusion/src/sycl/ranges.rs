//! Relating the ranges of the inputs to the fused one. SYCL lists the fastest axis last; an [`NdRange`] lists it first.

use sinter_gpu::NdRange;

use crate::error::FusionError;

/// Turns SYCL's order into the hardware's, or back.
pub(super) fn mirror(mut sizes: [u64; 3], dims: usize) -> [u64; 3] {
    sizes[..dims].reverse();
    sizes
}

/// Whether the hardware's global ids under `fused` are not those of `source`. The slowest axis only needs a guard.
pub(super) fn needs_ids(source: &NdRange, fused: &NdRange) -> bool {
    source.dims() != fused.dims() || source.global()[..source.dims() - 1] != fused.global()[..fused.dims() - 1]
}

/// What stands for a range in the names of generated functions, such as `3_48_1_1_2_1_1`.
pub(super) fn tag(range: &NdRange) -> String {
    let sizes = [range.global(), range.local().unwrap_or([0; 3])].map(|sizes| mirror(sizes, range.dims()));
    sizes.as_flattened().iter().fold(range.dims().to_string(), |tag, size| format!("{tag}_{size}"))
}

pub(super) fn common_offset<'a>(mut ranges: impl Iterator<Item = &'a NdRange>) -> Result<[u64; 3], FusionError> {
    let offset = ranges.next().ok_or(FusionError::NoInputs)?.offset();
    if ranges.all(|range| range.offset() == offset) { Ok(offset) } else { Err(FusionError::OffsetsDiffer) }
}

/// The range in which kernels of these ranges run once they are fused: the largest, with the local size that is given.
pub fn combine_ranges(ranges: &[NdRange]) -> Result<NdRange, FusionError> {
    let offset = common_offset(ranges.iter())?;
    let dims = ranges.iter().map(NdRange::dims).fold(1, usize::max);
    let in_sycl_order = |range: &NdRange| mirror(range.global(), range.dims());
    let frequency =
        |range: &NdRange| ranges.iter().filter(|other| in_sycl_order(other) == in_sycl_order(range)).count();
    let largest = ranges.iter().max_by_key(|range| (range.count(), frequency(range), in_sycl_order(range)));
    let global = mirror(in_sycl_order(largest.ok_or(FusionError::NoInputs)?), dims);

    let mut given = ranges.iter().filter_map(|range| Some(mirror(mirror(range.local()?, range.dims()), dims)));
    let local = given.next();
    if given.any(|other| Some(other) != local) {
        return Err(FusionError::LocalSizesDiffer);
    }
    let fused = NdRange::new(&global[..dims], local.as_ref().map(|local| &local[..dims]), Some(&offset[..dims]));
    let fused = fused.map_err(|_| FusionError::LocalSizeMisfit)?;
    let is_rigid = |range: &NdRange| range.offset() != [0; 3] || range.local().is_some();
    match ranges.iter().position(|range| is_rigid(range) && needs_ids(range, &fused)) {
        Some(input) => Err(FusionError::ShapeDiffers { input }),
        None => Ok(fused),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range(global: &[u64], local: Option<&[u64]>, offset: Option<&[u64]>) -> NdRange {
        NdRange::new(global, local, offset).unwrap()
    }

    #[test]
    fn the_largest_range_wins_and_takes_the_given_local_size() {
        let combined = combine_ranges(&[range(&[16], None, None), range(&[8], Some(&[4]), None)]);
        assert_eq!(combined, Ok(range(&[16], Some(&[4]), None)));
    }

    #[test]
    fn ties_go_to_the_most_frequent_and_then_the_greatest() {
        let (wide, tall) = (range(&[8, 2], None, None), range(&[2, 8], None, None));
        assert_eq!(combine_ranges(&[wide, tall, wide]), Ok(wide));
        assert_eq!(combine_ranges(&[wide, tall]), Ok(tall));
        assert_eq!(combine_ranges(&[wide, range(&[32], None, None)]), Ok(range(&[1, 32], None, None)));
    }

    #[test]
    fn invalid_combinations_are_refused() {
        let refusal = |ranges: [NdRange; 2]| combine_ranges(&ranges).unwrap_err();
        assert_eq!(
            refusal([range(&[8], Some(&[2]), None), range(&[8], Some(&[4]), None)]),
            FusionError::LocalSizesDiffer
        );
        assert_eq!(refusal([range(&[8], None, None), range(&[8], None, Some(&[4]))]), FusionError::OffsetsDiffer);
        assert_eq!(refusal([range(&[8], Some(&[4]), None), range(&[10], None, None)]), FusionError::LocalSizeMisfit);
        let torn = [range(&[8, 8], None, None), range(&[4, 4], Some(&[2, 2]), None)];
        assert_eq!(refusal(torn), FusionError::ShapeDiffers { input: 1 });
        let shifted = [range(&[4, 4], None, Some(&[1, 1])), range(&[8, 8], None, Some(&[1, 1]))];
        assert_eq!(refusal(shifted), FusionError::ShapeDiffers { input: 0 });
    }
}
