//! From a test to a verdict.

mod outlier;
mod reason;

pub use outlier::Outlier;
pub use reason::Reason;

use gltm_fit::{Dependence, Estimate, Noticed, Sensitivity, Test};
use serde::Serialize;

/// With fewer independent rows than this, hardly any false tree is rejected.
const ENOUGH_ROWS: usize = 20;
/// The same for clusters or blocks, each of which tells more than a row.
const ENOUGH_GROUPS: usize = 10;
/// One value with this share of a variable's variance swamps the flips.
const DOMINANT: f64 = 0.5;
/// Correlations count as detected at the usual level, whatever the level of the test.
const DETECTED: f64 = 0.05;

/// A fault in one pair is gross from this standardised size. Data that would miss it, such as 35
/// Gaussian rows, also pass three plain factors as one in a tenth of the cases or more.
const GROSS_PAIR: f64 = 0.8;
/// Whatever its standardised size, an error in a correlation that must be larger than this is never seen.
const BEYOND_REACH: f64 = 1.1;
/// Misfit that is spread out is gross from this RMSEA, the customary limit of a poor fit.
const GROSS_DIFFUSE: f64 = 0.1;
/// An estimated RMSEA that is gross beyond doubt. A test that lets it pass is blind.
const GLARING: f64 = 0.25;
/// With a skewness above this, the few rows that carry the variance carry any misfit too. Stray rows
/// that fall to both sides are only noise, which the test's sensitivity accounts for.
const SKEWED: f64 = 2.5;
/// Those rows number about n over the kurtosis. If they are fewer than this, they can
/// hide a gross misfit as so few rows alone would.
const ENOUGH_CARRIERS: f64 = 40.0;
/// Items with fewer answers than this apart from their commonest one are hardly ever seen together.
const ENOUGH_MINORITY: usize = 10;
/// Clusters are lopsided if they are worth fewer equal ones than this share of their number.
const LOPSIDED: f64 = 0.6;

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

impl Verdict {
    /// The verdict on a test of these data at the level `alpha`, with the reason if it is
    /// inconclusive. There is no test where the units are too few for one.
    pub(crate) fn of(
        estimate: &Estimate,
        test: Option<&Test>,
        alpha: f64,
    ) -> (Self, Option<Reason>) {
        let is_rejected = test.is_some_and(|test| test.p_value <= alpha);
        let sensitivity = test.and_then(|test| test.sensitivity);
        let doubt = || {
            if is_rejected { None } else { Reason::to_doubt_a_pass(estimate, sensitivity, alpha) }
        };
        match Reason::to_distrust_the_test(estimate).or_else(doubt) {
            Some(reason) => (Self::Inconclusive, Some(reason)),
            None if is_rejected => (Self::Rejected, None),
            None => (Self::NotRejected, None),
        }
    }
}

impl Reason {
    fn to_distrust_the_test(estimate: &Estimate) -> Option<Self> {
        let wanders = (estimate.noticed() == Some(Noticed::Wandering)).then_some(Self::Wandering);
        wanders.or_else(|| estimate.unmodelled_skip().cloned().map(Self::Skip))
    }

    fn to_doubt_a_pass(
        estimate: &Estimate,
        sensitivity: Option<Sensitivity>,
        alpha: f64,
    ) -> Option<Self> {
        let (units, worth) = (estimate.independent_units(), estimate.effective_units());
        let (noun, enough) = match estimate.dependence() {
            Dependence::Independent => ("rows", ENOUGH_ROWS),
            Dependence::Clusters(_) => ("clusters", ENOUGH_GROUPS),
            _ => ("blocks of rows", ENOUGH_GROUPS),
        };
        let misses_gross_faults = |least: Sensitivity| {
            let misses_pairs = least.standardised > GROSS_PAIR || least.correlation > BEYOND_REACH;
            misses_pairs && least.diffuse > GROSS_DIFFUSE || least.observed > GLARING
        };
        let is_blind = sensitivity.map_or(worth < LOPSIDED * enough as f64, misses_gross_faults);
        let carriers = || {
            estimate.typical_moment(3).filter(|skewness| skewness.abs() > SKEWED)?;
            Some(estimate.n() as f64 / estimate.typical_moment(4)?)
                .filter(|&rows| rows < ENOUGH_CARRIERS)
        };
        if units < enough {
            Some(Self::TooFewUnits { units, noun, enough })
        } else if alpha < 0.5f64.powf(units as f64 - 2.0) {
            Some(Self::LevelOutOfReach(units, noun))
        } else if let Some(outlier) =
            Outlier::worth_a_look(estimate).filter(|one| one.share > DOMINANT)
        {
            Some(Self::Outlier(outlier))
        } else if let Some(rows) = carriers() {
            Some(Self::FewCarriers(rows))
        } else if let Some(rows) =
            estimate.typical_minority().filter(|&rows| rows < ENOUGH_MINORITY)
        {
            Some(Self::RareAnswers(rows))
        } else if estimate.independence_p_value() > DETECTED {
            Some(Self::NoCorrelation)
        } else if sensitivity.is_none() && estimate.m() > 3 {
            Some(Self::NothingToTest)
        } else if is_blind && worth < LOPSIDED * units as f64 {
            Some(Self::Lopsided(units, worth))
        } else {
            is_blind.then_some(Self::Insensitive(units, noun))
        }
    }
}
