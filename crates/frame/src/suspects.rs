//! Numbers that are no measurements: codes for a gap, and an unlabelled row of totals.

use crate::codes::{self, is_large_code};
use crate::tally::Tally;
use crate::{Fault, Head};
use gltm_linalg::vector;
use gltm_stats::Rows;

/// In fewer rows than this any value may stand apart.
const FEWEST_ROWS: usize = 10;
/// How far a printed total may be from the sum of the rounded values above it.
const ROUNDED_SUM: f64 = 2e-3;

/// Whether continuous values have no gap and nothing that may be a code for one, so that their
/// moments say all that matters.
pub fn are_plain(values: &[f64]) -> bool {
    !values.iter().any(|&x| x.is_nan() || is_large_code(x))
}

/// Says what is wrong, if the rows hold something that would silently distort every correlation.
pub(crate) fn find(rows: &Rows, tallies: &[Option<Tally>], heads: &[&Head]) -> Option<Fault> {
    (rows.n() >= FEWEST_ROWS)
        .then(|| codes::find(rows, tallies, heads).or_else(|| totals(rows)))
        .flatten()
}

fn totals(rows: &Rows) -> Option<Fault> {
    let mut sums = vec![0.0; rows.m()];
    (0..rows.n() - 1).for_each(|a| vector::add_scaled(&mut sums, 1.0, rows.row(a)));
    are_totals(&sums, rows.row(rows.n() - 1)).then_some(Fault::Totals)
}

/// Whether most of the last row equals the sums of the rows before it.
pub(crate) fn are_totals(sums: &[f64], last: &[f64]) -> bool {
    let is_sum = |(sum, last): &(&f64, &f64)| {
        **last != 0.0 && (*sum - *last).abs() <= ROUNDED_SUM * last.abs()
    };
    2 * sums.iter().zip(last).filter(is_sum).count() > last.len().max(4)
}
