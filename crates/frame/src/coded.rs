//! Coded columns (sex, grade) among measurements of another kind.

use crate::{Fault, FrameError, Table};
use gltm_stats::{Rows, ordinal};
use itertools::Itertools;

/// In fewer rows than this any count has few levels.
const FEWEST_ROWS: usize = 20;

impl Table<'_> {
    /// Refuses rows that were chosen by default if some of their columns stand apart in kind.
    pub fn refuse_mixed_kinds(&self, rows: &Rows) -> Result<(), FrameError> {
        let Some(meant) = meant_columns(rows) else { return Ok(()) };
        let (meant, apart): (Vec<usize>, Vec<usize>) =
            (0..rows.m()).partition(|i| meant.contains(i));
        let names =
            |columns: Vec<usize>| columns.iter().map(|&i| rows.names()[i].clone()).collect();
        Err(self.error(Fault::MixedKinds { apart: names(apart), meant: names(meant) }))
    }
}

/// The columns that seem to be meant, unless all do.
fn meant_columns(rows: &Rows) -> Option<Vec<usize>> {
    let (coded, continuous): (Vec<usize>, Vec<usize>) =
        (0..rows.m()).partition(|&i| ordinal::has_few_levels(rows.values_of(i)));
    let are_ratings = continuous.len() >= coded.len()
        && continuous.iter().all(|&i| ordinal::is_item(rows.values_of(i)));
    let levels =
        |i: usize| ordinal::levels(rows.values_of(i), usize::MAX).map_or(0, |levels| levels.len());
    let coded = coded.into_iter().map(|i| (i, levels(i))).collect_vec();
    let coded_with = |keep: &dyn Fn(usize) -> bool| {
        coded.iter().filter(|column| keep(column.1)).map(|column| column.0).collect_vec()
    };
    // A constant has a message of its own.
    if rows.n() < FEWEST_ROWS || coded_with(&|levels| levels > 1).is_empty() {
        return None;
    }
    if continuous.is_empty() || are_ratings {
        let binary = coded_with(&|levels| levels == 2).len();
        let among_scales = 4 * binary < rows.m() && coded_with(&|levels| levels == 3).is_empty();
        let scales = coded_with(&|levels| levels > 2).into_iter().chain(continuous).sorted();
        return (binary > 0 && among_scales).then(|| scales.collect());
    }
    if coded.len() > continuous.len() {
        let usual = coded.iter().map(|column| column.1).sorted().nth(coded.len() / 2);
        return Some(coded_with(&|levels| Some(levels) == usual));
    }
    let has_fractions = |&i: &usize| rows.values_of(i).any(|x| x.fract() != 0.0);
    let fractional = continuous.iter().copied().filter(has_fractions).collect_vec();
    Some(if 2 * fractional.len() > continuous.len() { fractional } else { continuous })
}
