//! Why something cannot be written as SPIR-V.

/// A reason, which whoever knows the place completes.
pub(super) struct Refusal(pub(super) String);

pub(super) type Result<T = (), E = Refusal> = std::result::Result<T, E>;

#[cold]
pub(super) fn refuse<T>(reason: impl ToString) -> Result<T> {
    Err(Refusal(reason.to_string()))
}

/// What was `found`, or else a refusal for this `reason`.
pub(super) fn needed<T>(found: Option<T>, reason: &str) -> Result<T> {
    found.map_or_else(|| refuse(reason), Ok)
}
