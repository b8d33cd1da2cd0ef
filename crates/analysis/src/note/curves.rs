//! Notes on canonical variates.

use crate::{AnalysisError, Idiom, Opt, Worded};
use gltm_stats::Listing;

/// A note on canonical variates. A shape is (F, T).
#[derive(Clone, Debug)]
pub enum CurveNote {
    /// An array was read as so many observations of this shape.
    ArrayAxes(usize, (usize, usize)),
    /// How columns were folded into matrices.
    ColumnOrder {
        /// The rows of a matrix.
        rows: usize,
        /// The columns at the ends of its first row.
        first: [String; 2],
        /// Those at the ends of its last.
        last: [String; 2],
    },
    /// The columns' names suggest this shape.
    PossibleShape((usize, usize)),
    /// So many of so many observations have gaps.
    Incomplete(usize, usize),
    /// These groups have one observation each.
    LoneObservations(Vec<String>),
    /// The covariance within groups is singular.
    SingularWithin {
        /// "first" or "second".
        direction: &'static str,
        /// Its rank.
        rank: usize,
        /// Its size.
        points: usize,
    },
    /// These groups are not in the tree.
    GroupsOutsideTree(Vec<String>),
    /// The component with this place, from 1, could not be tested.
    ComponentNotTested(usize, AnalysisError),
    /// This many cells of the components' tables are empty.
    EmptyCells(usize),
    /// The units are too few for Mardia's test.
    NoNormalityTest,
}

impl CurveNote {
    pub(super) fn code_and_words(&self, say: Idiom) -> (&'static str, String) {
        let span = |[from, to]: &[String; 2]| format!("`{from}` to `{to}`");
        match self {
            Self::ArrayAxes(n, (f, t)) => (
                "axis_order",
                format!("The array's axes are read as {n} observations × {f} × {t}."),
            ),
            Self::ColumnOrder { rows: 1, first, .. } => {
                ("axis_order", format!("Each curve is {}.", span(first)))
            }
            Self::ColumnOrder { rows, first, last } => (
                "axis_order",
                format!(
                    "Row 1 of each matrix is {}, and row {rows} is {}.",
                    span(first),
                    span(last)
                ),
            ),
            Self::PossibleShape((f, t)) => (
                "possible_shape",
                format!(
                    "The columns' names suggest matrices; {} reads them so.",
                    say.set(Opt::Shape, format!("{f}x{t}"))
                ),
            ),
            Self::Incomplete(dropped, read) => (
                "incomplete_observations",
                format!("Left out {dropped} of {read} observations, which have gaps."),
            ),
            Self::LoneObservations(groups) => (
                "lone_observations",
                format!(
                    "Check the spelling of these groups, which have one observation each: {}.",
                    Listing::names(groups)
                ),
            ),
            Self::SingularWithin { direction, rank, points } => (
                "singular_within",
                format!(
                    "Within groups, only {rank} of the {points} dimensions of the {direction} direction \
                 vary, and the variates stay in those. If that is for want of observations, they \
                 separate the groups better than they would on new data."
                ),
            ),
            Self::GroupsOutsideTree(groups) => (
                "groups_outside_tree",
                format!("In the CVA but not in the tree: {}.", Listing::names(groups)),
            ),
            Self::ComponentNotTested(place, fault) => (
                "component_not_tested",
                format!("Component {place} was not tested: {}.", fault.words(say)),
            ),
            Self::EmptyCells(count) => (
                "empty_cells",
                format!(
                    "{count} unit × group cells have no observation; the tests use all the others."
                ),
            ),
            Self::NoNormalityTest => (
                "no_normality_test",
                "Mardia's test needs at least two more complete units than groups.".into(),
            ),
        }
    }
}
