//! From a p-value to a verdict.

use crate::{AnalysisError, Settings};
use gltm_fit::{Data, Dependence, Fit, FitError, Test, TestSettings};
use gltm_stats::{Progress, Seed};
use serde::Serialize;

/// With fewer independent rows than this, hardly any false tree is rejected.
const ENOUGH_ROWS: usize = 20;
/// The same for clusters or blocks, each of which tells more than a row.
const ENOUGH_GROUPS: usize = 10;

/// One value with this share of a variable's variance swamps the flips.
const DOMINANT: f64 = 0.5;

/// Describes a value that holds more than this share of its variable's variance, and lies five
/// standard deviations from the others.
pub(crate) fn outlier(data: &Data, least: f64) -> Option<String> {
    let (row, variable, share) = data.most_extreme_value()?;
    let is_far = share * data.count(variable, variable) as f64 > 25.0 * (1.0 - share);
    let name = &data.names()[variable];
    (share > least && is_far && data.n() >= ENOUGH_ROWS).then(|| {
        format!(
            "one value, in row {} of those used, holds {:.0}% of the variance of `{name}`",
            row + 1,
            100.0 * share
        )
    })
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

/// A fitted tree and its test.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// The fit.
    pub fit: Fit,
    /// The test, unless the independent rows are too few for one.
    pub test: Option<Test>,
}

/// Tests a fit as every command does.
pub fn judge(
    data: &Data,
    fit: Fit,
    settings: &Settings,
    progress: Progress,
) -> Result<Judgement, AnalysisError> {
    let settings = TestSettings { alpha: settings.alpha, seed: Seed(settings.seed), progress };
    match gltm_fit::test(data, &fit, &settings) {
        Err(FitError::TooFewUnits(_)) => Ok(Judgement { fit, test: None }),
        test => Ok(Judgement { fit, test: Some(test?) }),
    }
}

impl Judgement {
    /// The calibrated p-value.
    pub fn p_value(&self) -> Option<f64> {
        self.test.as_ref().map(|test| test.p_value)
    }
}

impl Verdict {
    /// The verdict on a p-value from these data, with the reason if it is inconclusive.
    pub fn of(data: &Data, p_value: Option<f64>, alpha: f64) -> (Self, Option<String>) {
        if p_value.is_some_and(|p| p <= alpha) {
            return (Self::Rejected, None);
        }
        let units = data.dependence().count(data.n());
        let (noun, enough) = match data.dependence() {
            Dependence::Independent => ("rows", ENOUGH_ROWS),
            Dependence::Clusters(_) => ("clusters", ENOUGH_GROUPS),
            _ => ("blocks of rows", ENOUGH_GROUPS),
        };
        let reason = if units < enough {
            format!(
                "{units} {noun} are too few to tell a true tree from a false one; at least {enough} are needed"
            )
        } else if let Some(outlier) = outlier(data, DOMINANT) {
            format!("{outlier}, which hides any misfit; correct it or leave it out")
        } else if data.independence_p_value() > 0.05 {
            "no correlation between the variables can be detected, so every tree fits and none is supported".into()
        } else {
            return (Self::NotRejected, None);
        };
        (Self::Inconclusive, Some(reason))
    }
}
