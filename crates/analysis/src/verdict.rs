//! From a test to a verdict.

use crate::{Idiom, Opt, RowName, Transform, Worded};
use gltm_fit::{Dependence, Estimate, Noticed, Sensitivity, Test};
use gltm_stats::ordinal::Skip;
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

/// A fault in one pair is gross from this standardised size. Data that would miss it, such as 35
/// Gaussian rows, also pass three plain factors as one in a tenth of the cases or more.
const GROSS_PAIR: f64 = 0.8;
/// Whatever its standardised size, an error in a correlation that must be larger than this is never seen.
const BEYOND_REACH: f64 = 1.1;
/// Misfit that is spread out is gross from this RMSEA, the customary limit of a poor fit.
const GROSS_DIFFUSE: f64 = 0.1;
/// An estimated RMSEA that is gross beyond doubt. A test that lets it pass is blind.
const GLARING: f64 = 0.25;
/// With a kurtosis above this, a few rows carry most of the variance.
const HEAVY: f64 = 10.0;
/// If those are fewer than this, they can hide a gross misfit as so few rows alone would.
const ENOUGH_CARRIERS: f64 = 40.0;
/// Clusters are lopsided if they are worth fewer equal ones than this share of their number.
const LOPSIDED: f64 = 0.6;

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
    /// So many clusters are so unequal that they are worth only so many.
    Lopsided(usize, f64),
    /// So many units have too few patterns of signs for a p-value to reach the level.
    LevelOutOfReach(usize, &'static str),
    /// Even a gross misfit would pass with so many units.
    Insensitive(usize, &'static str),
    /// One value hides any misfit.
    Outlier(Outlier),
    /// About this many rows carry the variance.
    FewCarriers(f64),
    /// Skew lets a few rows carry the variance, and this transform would mend that.
    Skewed(Transform),
    /// The columns wander as prices do.
    Wandering,
    /// Skip logic biases the correlations.
    Skip(Skip),
    /// The tree has equalities, but these data leave none of them open.
    NothingToTest,
    /// The variables may all be independent.
    NoCorrelation,
}

impl Worded for Reason {
    fn words(&self, say: Idiom) -> String {
        match self {
            Self::TooFewUnits { units, noun, enough } => {
                format!(
                    "{units} {noun} are too few to tell a true tree from a false one; at least {enough} are needed"
                )
            }
            Self::Lopsided(clusters, worth) => format!(
                "the {clusters} clusters are so unequal that they count as {worth:.1}, and even a \
                 gross misfit could pass; use smaller clusters if they are independent, or leave out \
                 most rows of the largest"
            ),
            Self::LevelOutOfReach(units, noun) => format!(
                "with {units} {noun} no p-value can be as small as the level asked for; raise {}",
                say.name(Opt::Alpha)
            ),
            Self::Insensitive(units, noun) => format!(
                "these {units} {noun} say so little that even a gross misfit could pass; more are needed"
            ),
            Self::Outlier(outlier) => {
                format!("{outlier}, which hides any misfit; correct it or leave it out")
            }
            Self::FewCarriers(rows) => format!(
                "about {rows:.0} extreme rows carry the variance, and could hide a gross misfit; \
                 check them, or {}",
                Transform::Ranks.advice(say)
            ),
            Self::Skewed(transform) => format!(
                "the columns are so skewed that a few rows carry their variance and could hide a \
                 gross misfit; {}",
                transform.advice(say)
            ),
            Self::Wandering => format!(
                "the columns wander from row to row as prices do, so their correlations are \
                 accidents; {}",
                Transform::Returns.advice(say)
            ),
            Self::Skip(Skip { asked, gate }) => format!(
                "whether `{asked}` is answered depends on `{gate}`, as in skip logic, which biases \
                 the items' correlations; test the items that all were asked, or the follow-up items \
                 without those that lead to them"
            ),
            Self::NothingToTest => {
                "these data leave none of the tree's equalities to test, as when \
                items are perfectly ordered or most pairs are never observed together"
                    .into()
            }
            Self::NoCorrelation => {
                "no correlation between the variables can be detected, so every tree fits and none \
                 is supported"
                    .into()
            }
        }
    }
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
        let carriers = estimate
            .typical_kurtosis()
            .filter(|&kurtosis| kurtosis > HEAVY)
            .map(|kurtosis| estimate.n() as f64 / kurtosis);
        if units < enough {
            Some(Self::TooFewUnits { units, noun, enough })
        } else if alpha < 0.5f64.powf(units as f64 - 2.0) {
            Some(Self::LevelOutOfReach(units, noun))
        } else if let Some(outlier) =
            Outlier::worth_a_look(estimate).filter(|one| one.share > DOMINANT)
        {
            Some(Self::Outlier(outlier))
        } else if let Some(rows) = carriers.filter(|&rows| rows < ENOUGH_CARRIERS) {
            Some(Self::FewCarriers(rows))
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
