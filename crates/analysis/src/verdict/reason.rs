//! The causes of an inconclusive verdict, each with the way on.

use crate::{Idiom, Opt, Outlier, Transform, Worded};
use gltm_stats::ordinal::Skip;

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
    /// A typical item has only this many answers apart from its commonest one.
    RareAnswers(usize),
    /// Skew lets a few rows carry the variance, and this transform would mend that.
    Skewed(Transform),
    /// The columns wander as prices do.
    Wandering,
    /// Skip logic biases the correlations.
    Skip(Skip),
    /// The tree has equalities, but these data leave none of them open.
    NothingToTest,
    /// The model has as many parameters as there are correlations.
    Saturated,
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
            Self::RareAnswers(rows) => format!(
                "a typical item has only {rows} answers apart from its commonest one, so even a \
                 gross misfit could pass; more rows are needed"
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
            Self::Saturated => "the model has as many parameters as there are correlations, so nothing is left to test; remove a link".into(),
            Self::NoCorrelation => {
                "no correlation between the variables can be detected, so every tree fits and none \
                 is supported"
                    .into()
            }
        }
    }
}
