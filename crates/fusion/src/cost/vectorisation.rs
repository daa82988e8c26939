//! How a driver for a CPU fills its vector unit.

use sinter_gpu::VectorLayout;

use crate::analysis::Analysis;
use crate::kernel::Form;
use crate::schedule::FusedLaunch;
use crate::summary::Access;

/// The share of a gather that an element costs if the step between lanes is a constant.
const STRIDED: f64 = 0.5;
const SCALAR_DIVISION: f64 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Vectorisation {
    /// Each work-item is a lane. A vector of its own is taken apart, and each element is gathered.
    AcrossItems,
    /// The work-items have vectors of their own and never wait for each other, so the driver may run them one by one.
    OwnVectors,
    /// Likewise, and it is told to, since nothing would make up for taking the vectors apart.
    OnlyOwnVectors,
}

/// Whether it moves vectors of eight or more bytes or shorts. Making lanes of such work-items takes the most shuffling.
fn has_long_vectors(analysis: &Analysis<'_>, launch: &FusedLaunch) -> bool {
    let is_long = |access: &Access| {
        access.elements >= 8 * access.pieces
            && access.size <= 2 * access.elements
            && matches!(access.form, Form::Plain | Form::Vector(VectorLayout::Packed))
    };
    launch.launches().any(|member| analysis.summary(member).footprints.iter().any(is_long))
}

impl Vectorisation {
    pub(crate) fn of(analysis: &Analysis<'_>, launch: &FusedLaunch) -> Self {
        if !launch.items_work_alone(analysis)
            || !launch.launches().any(|member| analysis.summary(member).moves_vectors())
        {
            Self::AcrossItems
        } else if !has_long_vectors(analysis, launch) {
            Self::OwnVectors
        } else if launch.launches().any(|member| analysis.kernel(member).has_slow_scalars) {
            Self::AcrossItems
        } else {
            Self::OnlyOwnVectors
        }
    }

    /// The share of `division_ns` that a division takes. Vector units have none, so lanes must emulate it.
    pub(super) fn division(self) -> f64 {
        if self == Self::AcrossItems { 1.0 } else { SCALAR_DIVISION }
    }

    /// How many gathers `access` takes each work-item, if the driver sees this `step` from one to the next.
    pub(super) fn gathers(self, access: &Access, step: Option<i128>) -> f64 {
        match (self, step) {
            (_, Some(0)) => 0.0,
            (Self::AcrossItems, Some(step)) if step == access.size.into() && access.elements == 1 => 0.0,
            (Self::AcrossItems, Some(_)) => access.elements as f64 * STRIDED,
            (Self::AcrossItems, None) => access.elements as f64,
            (_, Some(_)) => 0.0,
            (_, None) => access.pieces as f64,
        }
    }
}
