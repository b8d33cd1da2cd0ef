//! From a p-value to a verdict.

use crate::{AnalysisError, Control, Idiom, PValue, Settings, Worded};
use gltm_fit::{Dependence, Estimate, Fit, FitError, Test, TestSettings};
use gltm_stats::Seed;
use serde::Serialize;
use std::fmt::{self, Display, Formatter};

/// With fewer independent rows than this, hardly any false tree is rejected.
const ENOUGH_ROWS: usize = 20;
/// The same for clusters or blocks, each of which tells more than a row.
const ENOUGH_GROUPS: usize = 10;
/// One value with this share of a variable's variance swamps the flips.
const DOMINANT: f64 = 0.5;
/// With this share it moves the variable's correlations by over a tenth.
const NOTABLE: f64 = 0.25;
/// Standard deviations from the other values. In few rows, an ordinary one has a large share too.
const FAR: f64 = 5.0;
/// Correlations count as detected at the usual level, whatever the level of the test.
const DETECTED: f64 = 0.05;

/// A value that holds much of its variable's variance.
#[derive(Clone, Debug, PartialEq)]
pub struct Outlier {
    /// Its row among those used, from 1.
    pub row: usize,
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
            row: row + 1,
            variable: estimate.names()[variable].clone(),
            share,
        })
    }
}

impl Display for Outlier {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { row, variable, share } = self;
        let percent = 100.0 * share;
        write!(
            out,
            "one value, in row {row} of those used, holds {percent:.0}% of the variance of `{variable}`"
        )
    }
}

/// What the data say of a tree, or of all trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The p-value is at most α.
    Rejected,
    /// It is above α, and the data could have told otherwise.
    NotRejected,
    /// The data cannot tell.
    Inconclusive,
}

/// Why the data cannot tell.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// There are too few independent units.
    TooFewUnits {
        /// How many there are.
        units: usize,
        /// "rows", "clusters" or "blocks of rows".
        noun: &'static str,
        /// How many are needed.
        enough: usize,
    },
    /// One value hides any misfit.
    Outlier(Outlier),
    /// The variables may all be independent.
    NoCorrelation,
}

impl Worded for Reason {
    fn words(&self, _: Idiom) -> String {
        match self {
            Self::TooFewUnits { units, noun, enough } => {
                format!(
                    "{units} {noun} are too few to tell a true tree from a false one; at least {enough} are needed"
                )
            }
            Self::Outlier(outlier) => {
                format!("{outlier}, which hides any misfit; correct it or leave it out")
            }
            Self::NoCorrelation => {
                "no correlation between the variables can be detected, so every \
                tree fits and none is supported"
                    .into()
            }
        }
    }
}

/// A fitted tree and its test.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// The fit.
    pub fit: Fit,
    /// The test, unless the independent rows are too few for one.
    pub test: Option<Test>,
}

/// Tests a fit as every command does.
pub fn judge(fit: Fit, settings: &Settings, control: Control) -> Result<Judgement, AnalysisError> {
    let settings = TestSettings { alpha: settings.alpha, seed: Seed(settings.seed), control };
    match gltm_fit::test(&fit, &settings) {
        Err(FitError::TooFewUnits(_)) => Ok(Judgement { fit, test: None }),
        test => Ok(Judgement { fit, test: Some(test?) }),
    }
}

impl Judgement {
    /// The calibrated p-value.
    pub fn p_value(&self) -> Option<PValue> {
        self.test.as_ref().map(|test| test.p_value)
    }
}

impl Verdict {
    /// The verdict on a p-value from these data, with the reason if it is inconclusive.
    pub fn of(estimate: &Estimate, p_value: Option<PValue>, alpha: f64) -> (Self, Option<Reason>) {
        if p_value.is_some_and(|p| p <= alpha) {
            return (Self::Rejected, None);
        }
        let units = estimate.independent_units();
        let (noun, enough) = match estimate.dependence() {
            Dependence::Independent => ("rows", ENOUGH_ROWS),
            Dependence::Clusters(_) => ("clusters", ENOUGH_GROUPS),
            _ => ("blocks of rows", ENOUGH_GROUPS),
        };
        let reason = if units < enough {
            Reason::TooFewUnits { units, noun, enough }
        } else if let Some(outlier) =
            Outlier::worth_a_look(estimate).filter(|one| one.share > DOMINANT)
        {
            Reason::Outlier(outlier)
        } else if estimate.independence_p_value() > DETECTED {
            Reason::NoCorrelation
        } else {
            return (Self::NotRejected, None);
        };
        (Self::Inconclusive, Some(reason))
    }
}
