//! Notes on the posterior, the tetrads and the constraints.

use crate::{Idiom, Opt};
use gltm_fit::MIN_UNITS;
use gltm_stats::effort;
use gltm_tree::constraints::Implied;

/// A note on the posterior, the tetrads or the constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvidenceNote {
    /// Each part uses the rows that are complete in its variables.
    CompleteRows,
    /// Too few rows are complete in all of them.
    TooFewCompleteRows,
    /// Item scores are taken as numbers.
    ItemScores,
    /// Dependent rows are taken as independent.
    AssumesIndependence,
    /// A joint probability is only an upper bound.
    PosteriorBounded,
    /// The draws are too few to adjust a probability.
    TooFewDraws,
    /// Only a sample of the quartets was screened.
    QuartetsSampled,
    /// Only doubtful constraints were drawn for.
    PosteriorScreened,
    /// The joint probability cannot be set beside its prior and true trees.
    NoComparison,
    /// That was not asked for.
    ComparisonNotAsked,
    /// T uses only this many tetrads of the basis.
    TetradSubset(usize),
    /// Links remove some constraints, and these are the others.
    StillImplied,
    /// A model with links, of this many variables, has none of one kind or of either.
    NothingImplied(usize),
    /// This many quartets were not scanned.
    TetradsNotScanned(u128),
    /// Three variables have no tetrads.
    NoTetrads,
    /// Without a tree there is no T.
    NoJointTest,
    /// This many tetrads follow from the others.
    RedundantTetrads(usize),
    /// A bootstrap of T was not asked for.
    BootstrapNotAsked,
    /// A matrix is taken as known exactly.
    KnownMatrix,
    /// Only a basis of the quartets was examined.
    BasisOnly,
}

impl EvidenceNote {
    pub(crate) fn nothing_implied(m: usize) -> String {
        match effort::tetrads::WITH_LINKS {
            most if m > most => format!(
                "the constraints of a model with links are found only up to {most} variables"
            ),
            _ => "the model's links leave none of their constraints".into(),
        }
    }

    /// What a model's links do to a kind of constraint, of which they leave `count`.
    pub(crate) fn on_links(
        implied: Option<&Implied>,
        count: impl Fn(&Implied) -> u128,
    ) -> Option<Self> {
        let implied = implied.filter(|implied| implied.tree().is_none())?;
        Some(if count(implied) == 0 {
            Self::NothingImplied(implied.names().len())
        } else {
            Self::StillImplied
        })
    }

    pub(super) fn code_and_words(self, say: Idiom) -> (&'static str, String) {
        let fixed = |code, words: &str| (code, words.to_owned());
        match self {
            Self::CompleteRows => fixed(
                "complete_rows",
                "The posterior and T use the rows that are complete in the variables concerned; each \
                 states its n.",
            ),
            Self::TooFewCompleteRows => fixed(
                "too_few_complete_rows",
                "Too few rows are complete for the joint posterior probabilities and T.",
            ),
            Self::ItemScores => fixed(
                "item_scores",
                "The posterior, T and the violated triples take the item scores as numbers, so they \
                 are only a rough guide.",
            ),
            Self::AssumesIndependence => fixed(
                "evidence_assumes_independence",
                "χ², the posterior, the tetrads and the violated triples assume independent rows, and \
                 so overstate the evidence.",
            ),
            Self::PosteriorBounded => fixed(
                "posterior_bounded",
                "Too many constraints are in doubt to draw them together, so a joint probability is \
                 given only as an upper bound.",
            ),
            Self::TooFewDraws => fixed(
                "too_few_draws",
                "Some constraints held in no draw, and the draws are too few to adjust that for their \
                 number.",
            ),
            Self::QuartetsSampled => fixed(
                "quartets_sampled",
                "The quartets are too many to screen, so the lowest come from a random million of them.",
            ),
            Self::PosteriorScreened => fixed(
                "posterior_screened",
                "Posterior draws were made only for the triples and quartets that the sample leaves \
                 in doubt.",
            ),
            Self::NoComparison => (
                "no_comparison",
                format!(
                    "The joint probability is set beside its prior and beside true trees only with at \
                 least {MIN_UNITS} complete rows and at most {} variables.",
                    effort::posterior::COMPARED
                ),
            ),
            Self::ComparisonNotAsked => (
                "not_requested",
                format!(
                    "Only {} sets the joint probability beside its prior and true trees.",
                    say.command("posterior")
                ),
            ),
            Self::TetradSubset(count) => (
                "tetrad_subset",
                format!("T uses {count} evenly spaced tetrads of the complete basis."),
            ),
            Self::StillImplied => fixed(
                "constraints_still_implied",
                "The posterior and the tetrads cover only those triples and quartets that the links leave constrained.",
            ),
            Self::NothingImplied(m) => (
                "nothing_implied",
                format!(
                    "The posterior or the tetrads are left out, since {}.",
                    Self::nothing_implied(m)
                ),
            ),
            Self::TetradsNotScanned(count) => (
                "tetrads_not_scanned",
                format!(
                    "The {count} quartets are too many to scan here, so the worst tetrads come from those \
                 in T."
                ),
            ),
            Self::NoTetrads => {
                fixed("no_tetrads", "Three variables have no tetrads, so there is no T.")
            }
            Self::NoJointTest => fixed(
                "no_joint_test",
                "Without a tree or quartets there is no joint test. A tree makes one or all of the \
                 three tetrads of each four variables vanish, so large ones do not speak against trees.",
            ),
            Self::RedundantTetrads(count) => (
                "redundant_tetrads",
                format!("{count} of the tetrads follow from the others, and are not counted in T."),
            ),
            Self::BootstrapNotAsked => (
                "not_requested",
                format!(
                    "T has a bootstrap p-value only from {}.",
                    say.command_with("tetrads", Opt::Bootstrap)
                ),
            ),
            Self::KnownMatrix => (
                "known_matrix",
                format!(
                    "The matrix is taken as known exactly. For a rounded one raise {}; for a sample, use \
                 {} with {}.",
                    say.name(Opt::Tolerance),
                    say.command("test"),
                    say.name(Opt::N)
                ),
            ),
            Self::BasisOnly => fixed(
                "basis_only",
                "The quartets are too many to examine, so only a basis of them was.",
            ),
        }
    }
}
