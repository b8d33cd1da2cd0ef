//! How well the data determine a fit's edges and links.

use crate::{AnalysisError, Control};
use gltm_fit::{Fit, MIN_UNITS, StandardErrors};

pub(super) struct Uncertainty<'a> {
    fit: &'a Fit,
    pub errors: StandardErrors,
    is_open: Vec<bool>,
}

impl<'a> Uncertainty<'a> {
    /// `derived` has the derivatives of any further numbers.
    pub fn new(
        fit: &'a Fit,
        derived: &[Vec<f64>],
        control: Control,
    ) -> Result<Self, AnalysisError> {
        let errors = gltm_fit::standard_errors_with(fit, derived, control)?;
        Ok(Self { fit, errors, is_open: gltm_fit::structurally_undetermined(fit) })
    }

    pub fn is_determined(&self, term: usize) -> bool {
        let estimate = self.fit.estimate();
        let has_errors = estimate.rows().is_none() || estimate.independent_units() >= MIN_UNITS;
        !self.is_open[term]
            && (self.fit.at_bound(term) || self.errors.usual[term].is_some() || !has_errors)
    }

    /// The 95% interval of a term with this estimate.
    pub fn interval(&self, term: usize, estimate: f64) -> Option<(f64, f64)> {
        let (network, reach) = (self.fit.network(), self.errors.reach * self.errors.usual[term]?);
        let own = network.terms()[term];
        // One of several paths into a node is no correlation, and may pass 1.
        let is_correlation =
            estimate.abs() < 1.0 && (!own.kind.is_path() || network.paths_to(own.to).count() == 1);
        Some(if is_correlation {
            of_correlation(estimate, reach)
        } else {
            (estimate - reach, estimate + reach)
        })
    }
}

/// The estimate ± `reach`, within [−1, 1]. An estimate that came out too strong also has too small an
/// error, so the side towards zero goes on to where Fisher's transform puts it, or by half as much again.
pub(super) fn of_correlation(estimate: f64, reach: f64) -> (f64, f64) {
    let size = estimate.abs();
    let fisher = size - (size.atanh() - reach / (1.0 - size * size)).tanh();
    let (low, high) =
        ((size - fisher.clamp(reach, 1.5 * reach)).max(-1.0), (size + reach).min(1.0));
    if estimate < 0.0 { (-high, -low) } else { (low, high) }
}
