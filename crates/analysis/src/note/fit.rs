//! Notes on a fit, a verdict or a search.

use crate::{AnalysisError, Idiom, Opt, Reason, Worded};
use gltm_stats::{Listing, effort};

/// A note on a fit, a verdict or a search.
#[derive(Clone, Debug)]
pub enum FitNote {
    /// The unrestricted model has no maximum.
    NoChiSquare,
    /// The tree has no degrees of freedom.
    NoEqualities,
    /// The edges to these leaves are at ±1.
    LeavesAtBound(Vec<String>),
    /// The edges above these hidden nodes are at ±1.
    InnerEdgesAtBound(Vec<String>),
    /// The data do not determine the edges above these nodes.
    UndeterminedEdges(Vec<String>),
    /// The data do not determine these links.
    UndeterminedLinks(Vec<String>),
    /// The shares of these admixtures depend on the place of the root.
    UnknownShares(Vec<String>),
    /// These nodes of a model with links have own parts without variance, or that correlate perfectly.
    NodesAtBound(Vec<String>),
    /// So many given trees have only so many shapes.
    RepeatedTrees(usize, usize),
    /// The verdict is inconclusive.
    Inconclusive(Reason),
    /// Only so many of so many named groups were tested alone.
    GroupsSkipped(usize, usize),
    /// This named group could not be tested alone.
    GroupNotTested(String, AnalysisError),
    /// The tree is too large to look for one nearby.
    NearbyTooLarge,
    /// No nearby tree could be tested.
    NearbyFailed(AnalysisError),
    /// The given models are too many or too large to test against each other.
    NestedSkipped,
    /// The model is too large to look for explanations.
    TooLargeToExplain,
    /// No explanations could be found.
    NotExplained(AnalysisError),
    /// The model was chosen on the rows that test it.
    ChosenOnTheseRows,
    /// This factor may be two, which would make so many.
    MissingFactor(String, usize),
    /// The changes could not be tried in halves of the rows.
    NoHalves,
    /// The search was heuristic.
    Heuristic,
    /// Support rests on only this many resamples, or was left out.
    FewResamples(usize),
}

impl FitNote {
    pub(super) fn code_and_words(&self, say: Idiom) -> (&'static str, String) {
        match self {
            Self::NoChiSquare => (
                "no_chi_square",
                "χ², RMSEA and CFI are undefined: they compare with an unrestricted matrix, which \
                 these data do not determine (too few rows for the variables, or correlations that \
                 are not positive definite).".into(),
            ),
            Self::NoEqualities => (
                "no_equalities",
                "This tree has no equalities (0 degrees of freedom), so RMSEA is undefined and only \
                 its inequalities can fail.".into(),
            ),
            Self::LeavesAtBound(leaves) => ("leaf_at_bound", format!(
                "At the bound ±1, without a standard error: the edge to {}. Such a variable is \
                 estimated to be its hidden parent exactly, with no noise of its own; an unbounded \
                 fit would give it a negative variance.",
                Listing::names(leaves)
            )),
            Self::InnerEdgesAtBound(nodes) => ("inner_edge_at_bound", format!(
                "At the bound ±1, without a standard error: the edge above {}. The hidden nodes at \
                 its ends are estimated to be one, so the data give that grouping no support.",
                Listing::names(nodes)
            )),
            Self::UndeterminedEdges(nodes) => ("undetermined_edges", format!(
                "The data do not determine the edge above {}, so other values fit about as well.",
                Listing::names(nodes)
            )),
            Self::UndeterminedLinks(links) => ("undetermined_links", format!(
                "The data do not determine {}, so other values fit about as well.",
                Listing::names(links)
            )),
            Self::UnknownShares(links) => ("share_unknown", format!(
                "No share is given for {}: its ancestors lie on both sides of the root, and the data \
                 do not say where on its edge the root is. An outgroup beyond them would settle that.",
                Listing::names(links)
            )),
            Self::NodesAtBound(nodes) => ("node_at_bound", format!(
                "At the bound of what is admissible: {}. Their own parts have no variance, or correlate \
                 perfectly; an unbounded fit would go past that. The edges' standard errors hold the \
                 fit at that bound.",
                Listing::names(nodes)
            )),
            Self::RepeatedTrees(trees, shapes) => {
                ("repeated_trees", format!("The {trees} trees have {shapes} different shapes, each tested once."))
            }
            Self::Inconclusive(reason) => ("inconclusive", format!("The verdict is inconclusive: {}.", reason.words(say))),
            Self::GroupsSkipped(tested, all) => (
                "groups_skipped",
                format!("To save time, only the first {tested} of {all} named groups were tested alone."),
            ),
            Self::GroupNotTested(name, fault) => {
                ("group_not_tested", format!("`{name}` was not tested alone: {}.", fault.words(say)))
            }
            Self::NearbyTooLarge => ("nearby_skipped", format!(
                "With this many variables no nearby tree is looked for; {} does that.",
                say.command("search")
            )),
            Self::NearbyFailed(fault) => ("nearby_skipped", format!("No nearby tree could be tested: {}.", fault.words(say))),
            Self::NestedSkipped => ("nested_skipped", format!(
                "Nested models are tested against each other only among at most {} models of at most {} parameters.",
                effort::testing::NESTED_MODELS,
                effort::testing::NESTED_TERMS
            )),
            Self::TooLargeToExplain => ("explanations_skipped", format!(
                "With this many parameters no explanations are looked for; {} does that.",
                say.command("mend")
            )),
            Self::NotExplained(fault) => ("explanations_skipped", format!("No explanations could be found: {}.", fault.words(say))),
            Self::ChosenOnTheseRows => (
                "chosen_on_these_rows",
                "The model was chosen to fit these data, so its p-value confirms nothing, its indices flatter it, and its \
                 standard errors do not allow for the choice. Test it on new data.".into(),
            ),
            Self::MissingFactor(factor, count) => ("missing_factor", format!(
                "Several changes lie within `{factor}`, which may really be two factors. No change splits a factor; {} with {} would.",
                say.command("search"),
                say.set(Opt::Factors, count)
            )),
            Self::NoHalves => (
                "no_halves",
                "The changes were not tried in halves of the data, which takes enough rows for each half to be fitted.".into(),
            ),
            Self::Heuristic => ("heuristic", "The search was heuristic, so a better tree may exist.".into()),
            Self::FewResamples(0) => ("support_skipped", format!(
                "Support would take long at this size, and was left out; ask for it with {}.",
                say.set(Opt::Bootstrap, effort::searching::RESAMPLES)
            )),
            Self::FewResamples(count) => ("support_reduced", format!(
                "To save time, support rests on {count} resamples; {} sets more.",
                say.name(Opt::Bootstrap)
            )),
        }
    }
}
