//! The levels that were found in a table's items.

use crate::Head;
use crate::tally::Tally;
use gltm_stats::ordinal::RECOGNISED_LEVELS;
use itertools::Itertools;

/// Items that have their levels in common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnswerScale {
    /// The items.
    pub variables: Vec<String>,
    /// The levels from low to high: words, numbers, or numbers with their labels.
    pub levels: Vec<String>,
}

/// The levels of a column of numbers, if they are few enough for an item.
pub(crate) fn of_numbers(head: &Head, tally: &Tally) -> Option<Vec<String>> {
    let level = |&value: &i64| match head.value_labels.iter().find(|level| level.0 == value as f64)
    {
        Some((_, label)) => format!("{value} ({label})"),
        None => value.to_string(),
    };
    (tally.len() <= RECOGNISED_LEVELS).then(|| tally.keys().map(level).collect())
}

/// An item that leaves a level unused joins those that have it, unless it is binary.
pub(crate) fn gather<'a>(
    items: impl Iterator<Item = (&'a String, Vec<String>)>,
) -> Vec<AnswerScale> {
    let mut scales: Vec<AnswerScale> = Vec::new();
    for (name, levels) in items.sorted_by_key(|item| std::cmp::Reverse(item.1.len())) {
        let holds = |scale: &&mut AnswerScale| {
            (levels.len() > 2 || scale.levels.len() == 2)
                && levels.iter().all(|level| scale.levels.contains(level))
        };
        match scales.iter_mut().find(holds) {
            Some(scale) => scale.variables.push(name.clone()),
            None => scales.push(AnswerScale { variables: vec![name.clone()], levels }),
        }
    }
    scales
}
