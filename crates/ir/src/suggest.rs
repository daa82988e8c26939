//! The "did you mean" of error messages.

/// Returns the candidate that `typed` is most likely a misspelling of, if any is close enough.
///
/// ```
/// assert_eq!(sinter_ir::nearest("lanches", ["buffers", "launches"]), Some("launches"));
/// assert_eq!(sinter_ir::nearest("colour", ["buffers", "launches"]), None);
/// ```
pub fn nearest<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let typed = typed.to_lowercase();
    let tolerance = typed.len().div_ceil(3);
    candidates
        .into_iter()
        // Lengths bound the distance, which spares the quadratic comparison of long names.
        .filter(|candidate| candidate.as_ref().len().abs_diff(typed.len()) <= tolerance && typed.len() <= 256)
        .map(|candidate| (strsim::damerau_levenshtein(&typed, &candidate.as_ref().to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}
