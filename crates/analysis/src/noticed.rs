//! The notes on what was noticed in the rows.

use crate::dataset::UnusedColumn;
use crate::{InputNote, Note, Outlier, Reason, RowName, Transform};
use gltm_fit::{Dependence, Estimate, Noticed};

/// In fewer rows than this any table may be wide.
const FEW_ROWS: usize = 20;
/// A table with this many columns for each of its few rows is probably on its side.
const WIDE: usize = 3;

/// `skew` is the transform that the rows call for.
pub(crate) fn notes(
    estimate: &Estimate,
    skew: Option<Transform>,
    unused: &[UnusedColumn],
) -> Vec<Note> {
    let of_rows = [on_dependence(estimate, unused), on_shape(estimate, skew, unused)];
    of_rows.into_iter().flatten().chain(on_correlations(estimate)).map(Note::from).collect()
}

/// A reason for an inconclusive verdict, with what the table adds to it: the name of a row, or
/// the skew that is the real cause.
pub(crate) fn explain(notes: &[Note], reason: Reason) -> Reason {
    let better = |note: &Note| match (note, &reason) {
        (
            Note::Input(InputNote::Skewed(transform)),
            Reason::Outlier(_) | Reason::FewCarriers(_) | Reason::Insensitive(..),
        ) => Some(Reason::Skewed(*transform)),
        (Note::Input(InputNote::Outlier(named)), Reason::Outlier(_)) => {
            Some(Reason::Outlier(named.clone()))
        }
        _ => None,
    };
    notes.iter().find_map(better).unwrap_or(reason)
}

fn on_dependence(estimate: &Estimate, unused: &[UnusedColumn]) -> Option<InputNote> {
    let units = estimate.independent_units();
    Some(match (estimate.noticed(), estimate.dependence()) {
        (Some(Noticed::Clusters(place)), _) => {
            InputNote::Clustered(unused[place].name.clone(), units)
        }
        (Some(Noticed::FewGroups(place)), _) => InputNote::FewGroups(unused[place].name.clone()),
        (Some(Noticed::Copies), _) => InputNote::Copies(units),
        (Some(Noticed::Sorted), _) => InputNote::Sorted,
        (Some(Noticed::Wandering), _) => InputNote::Wandering,
        (None, &Dependence::Serial { autocorrelation, length }) => {
            InputNote::SerialDependence { autocorrelation, length, blocks: units }
        }
        (None, _) => return None,
    })
}

/// The largest value of a skewed column is no slip, and prices need returns whatever their skew.
fn on_shape(
    estimate: &Estimate,
    skew: Option<Transform>,
    unused: &[UnusedColumn],
) -> Option<InputNote> {
    let named =
        |outlier: Outlier| Outlier { row: RowName::new(outlier.row.number - 1, unused), ..outlier };
    let note = skew
        .map(InputNote::Skewed)
        .or_else(|| Outlier::worth_a_look(estimate).map(named).map(InputNote::Outlier));
    note.filter(|_| estimate.noticed() != Some(Noticed::Wandering))
}

fn on_correlations(estimate: &Estimate) -> Vec<InputNote> {
    let mut notes = Vec::from_iter(estimate.unmodelled_skip().cloned().map(InputNote::Skip));
    if estimate.rows().is_some_and(|rows| rows.n() < FEW_ROWS && rows.m() > WIDE * rows.n()) {
        notes.push(InputNote::WideTable);
    }
    let named = |(i, j): (usize, usize)| [i, j].map(|k| estimate.names()[k].clone());
    let pairs: Vec<[String; 2]> = estimate.unobserved_pairs().into_iter().map(named).collect();
    if !pairs.is_empty() {
        notes.push(InputNote::UnobservedPairs {
            pairs,
            are_items: estimate.description().has_items,
        });
    }
    notes.extend(estimate.remarks().into_iter().map(InputNote::Estimate));
    notes
}
