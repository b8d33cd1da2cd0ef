//! One value that sways the correlations.

use super::ENOUGH_ROWS;
use crate::RowName;
use gltm_fit::Estimate;
use std::fmt::{self, Display, Formatter};

/// A value with this share of its variable's variance moves the correlations by over a tenth.
const NOTABLE: f64 = 0.25;
/// Standard deviations from the other values. In few rows, an ordinary one has a large share too.
const FAR: f64 = 5.0;

/// A value that holds much of its variable's variance.
#[derive(Clone, Debug, PartialEq)]
pub struct Outlier {
    /// Its row among those used.
    pub row: RowName,
    /// Its variable.
    pub variable: String,
    /// Its share of the variance.
    pub share: f64,
}

impl Outlier {
    pub(crate) fn worth_a_look(estimate: &Estimate) -> Option<Self> {
        let (row, variable, share) = estimate.most_extreme_value()?;
        let is_far = share * estimate.count(variable, variable) as f64 > FAR * FAR * (1.0 - share);
        (share > NOTABLE && is_far && estimate.n() >= ENOUGH_ROWS).then(|| Self {
            row: RowName::new(row, &[]),
            variable: estimate.names()[variable].clone(),
            share,
        })
    }
}

impl Display for Outlier {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { row, variable, share } = self;
        let (row, percent) = (row.words(" of those used"), 100.0 * share);
        write!(out, "one value, in {row}, holds {percent:.0}% of the variance of `{variable}`")
    }
}
