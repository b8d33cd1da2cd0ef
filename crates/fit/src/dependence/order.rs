//! What the rows' own values say of how a table was put together: copied, or sorted.

use super::Grouping;
use gltm_stats::{Rows, ordinal};
use rayon::prelude::*;

/// Fewer rows with a copy than this, or than one in a hundred, are left alone.
const FEWEST_COPIED: usize = 5;
/// Items agree by chance so easily that this share of the distinct rows must have a copy.
const COPIED_AMONG_ITEMS: f64 = 0.9;
/// If that many do, they may have this many near copies each, and must number at least so many.
/// Chance copies nearly every row only where the patterns are few, or all of them occur.
const WHOLE_TABLE: (f64, usize) = (0.7, 30);
/// Rows that agree by chance come with many more that agree in all variables but one. Copies may
/// have this many of those for each of theirs.
const NEAR_COPIES: f64 = 0.2;
/// A column that a table was sorted by has at most this many values for each row.
const TIES: f64 = 0.25;
/// A table that was sorted by some further column has each of its rows in this many runs.
const RUNS_OF_A_ROW: usize = 4;

/// A number that differs for rows that differ outside the variable `except`, but for a chance of 2⁻⁶⁴.
fn fingerprints(rows: &Rows, except: Option<usize>) -> Vec<u64> {
    let mix = |state: u64, (_, x): (usize, &f64)| {
        let product = u128::from(state ^ x.to_bits()) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    let of_row =
        |row: &[f64]| row.iter().enumerate().filter(|(i, _)| Some(*i) != except).fold(1, mix);
    rows.observations().values().par_chunks(rows.m()).with_min_len(4096).map(of_row).collect()
}

fn sorted(mut prints: Vec<u64>) -> Vec<u64> {
    prints.par_sort_unstable();
    prints
}

fn runs(prints: &[u64]) -> usize {
    prints.chunk_by(|a, b| a == b).count()
}

/// The groups of equal rows, if those are too many, and too exact, for chance.
pub(super) fn copies(rows: &Rows) -> Option<Grouping> {
    let prints = fingerprints(rows, None);
    let mut distinct = sorted(prints.clone());
    let copied = distinct.chunk_by(|a, b| a == b).filter(|equal| equal.len() > 1).count();
    if copied < FEWEST_COPIED.max(rows.n() / 100) {
        return None;
    }
    distinct.dedup();
    let is_whole =
        copied as f64 >= COPIED_AMONG_ITEMS * distinct.len() as f64 && copied >= WHOLE_TABLE.1;
    if !is_whole && (0..rows.m()).all(|i| ordinal::is_item(rows.values_of(i))) {
        return None;
    }
    let near = |i: usize| distinct.len().saturating_sub(runs(&sorted(fingerprints(rows, Some(i)))));
    let near: usize = [0, rows.m() / 2, rows.m() - 1].map(near).iter().sum();
    if near as f64 > copied as f64 * if is_whole { WHOLE_TABLE.0 } else { NEAR_COPIES } {
        return None;
    }
    // Groups are numbered as they appear, so that they do not depend on the variables' units.
    let (mut numbers, mut count) = (vec![None; distinct.len()], 0..);
    let group = |print: &u64| {
        *numbers[distinct.partition_point(|other| other < print)]
            .get_or_insert_with(|| count.next())
    };
    Some(Grouping { groups: prints.iter().flat_map(group).collect(), is_label: true })
}

/// Whether the rows are in the order of their own answers: of a column with ties, or of their
/// patterns, as when a table of frequencies is written out.
pub(super) fn is_sorted(rows: &Rows) -> bool {
    let few = |count: usize| count as f64 <= TIES * rows.n() as f64;
    let is_key = |values: Vec<f64>| {
        (values.is_sorted() || values.iter().rev().is_sorted())
            && few(values.chunk_by(|a, b| a == b).count())
    };
    let prints = fingerprints(rows, None);
    let found = runs(&prints);
    (0..rows.m()).any(|i| is_key(rows.values_of(i).collect()))
        || is_key(
            rows.observations()
                .columns()
                .map(|row| row.iter().filter(|x| !x.is_nan()).sum())
                .collect(),
        )
        || few(found) && found <= RUNS_OF_A_ROW * runs(&sorted(prints))
}
