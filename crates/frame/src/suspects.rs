//! Numbers that are no measurements: codes for a gap, rows of totals or means, and a second table
//! beside the first.

use crate::codes::{self, is_large_code};
use crate::tally::Tally;
use crate::{Fault, Head};
use gltm_stats::{Moments, Rows};

/// In fewer rows than this any value may stand apart.
const FEWEST_ROWS: usize = 10;
/// How far a printed total may be from the sum of the rounded values above it.
const ROUNDED_SUM: f64 = 2e-3;
/// The same for a mean, in standard deviations. One Gaussian value in forty is so close by chance.
const ROUNDED_MEAN: f64 = 0.03;
/// The same for a mean that is printed with many decimals.
const EXACT_MEAN: f64 = 0.003;
/// The rows at the foot of a table that may be summaries.
pub const FOOT_ROWS: usize = 6;

/// Whether continuous values have no gap and nothing that may be a code for one, so that their
/// moments say all that matters.
pub fn are_plain(values: &[f64]) -> bool {
    // Without an early exit, the usual case is vectorised.
    let are_small = values.iter().fold(true, |all, x| all & (x.abs() < codes::LEAST_LARGE_CODE));
    are_small || !values.iter().any(|&x| x.is_nan() || is_large_code(x))
}

/// Says what is wrong, if the rows hold something that would silently distort every correlation.
pub(crate) fn find(rows: &Rows, tallies: &[Option<Tally>], heads: &[&Head]) -> Option<Fault> {
    (rows.n() >= FEWEST_ROWS)
        .then(|| {
            codes::find(rows, tallies, heads).or_else(|| has_summary(rows).then_some(Fault::Totals))
        })
        .flatten()
}

/// The count, sum and sum of squares of a column's values so far.
#[derive(Clone, Copy, Default)]
struct Running([f64; 3]);

impl Running {
    fn add(&mut self, value: f64, sign: f64) {
        if !value.is_nan() {
            let Self([count, sum, squares]) = *self;
            *self = Self([count + sign, sum + sign * value, squares + sign * value * value]);
        }
    }

    /// A whole number may well be an answer that equals its item's mean.
    fn is_summed_up_by(self, value: f64) -> bool {
        let Self([count, sum, squares]) = self;
        let (mean, mean_square) = (sum / count, squares / count);
        // A few huge values make the deviation too wide a measure, so the last decimal limits it.
        let decimals = value.to_string().split_once('.').map_or(0, |parts| parts.1.len());
        let deviation = (mean_square - mean * mean).sqrt();
        let rounding = 0.1f64.powi(decimals as i32).max(EXACT_MEAN * deviation);
        value != 0.0 && (sum - value).abs() <= ROUNDED_SUM * value.abs()
            || value.fract() != 0.0
                && (value - mean).abs() <= rounding.min(ROUNDED_MEAN * deviation)
    }
}

fn has_summary(rows: &Rows) -> bool {
    let mut columns = vec![Running::default(); rows.m()];
    for row in rows.observations().columns() {
        columns.iter_mut().zip(row).for_each(|(column, &value)| column.add(value, 1.0));
    }
    ends_in_summary(columns, rows.observations().values())
}

/// Whether rows with these moments end in one that sums up the others. `foot` has their last values.
pub(crate) fn stream_has_summary(moments: &Moments, foot: &[f64]) -> bool {
    let n = moments.n() as f64;
    let column = |(&mean, scatter): (&f64, f64)| Running([n, n * mean, scatter + n * mean * mean]);
    ends_in_summary(
        moments.mean().iter().zip(moments.scatter().diagonal()).map(column).collect(),
        foot,
    )
}

/// Whether most of one of the last rows equals the sums or the means of the rows above it.
fn ends_in_summary(mut columns: Vec<Running>, values: &[f64]) -> bool {
    values.rchunks_exact(columns.len()).take(FOOT_ROWS).any(|row| {
        columns.iter_mut().zip(row).for_each(|(column, &value)| column.add(value, -1.0));
        let equal =
            columns.iter().zip(row).filter(|(column, value)| column.is_summed_up_by(**value));
        // Among few columns, all must agree before that is past chance.
        equal.count() >= row.len().clamp(3, 4).max(row.len() / 2 + 1)
    })
}

/// Whether the variables before `first` and those from it on end in different rows.
pub(crate) fn end_apart(rows: &Rows, first: usize) -> bool {
    let is_filled = |cells: &[f64]| cells.iter().any(|value| !value.is_nan());
    let last_two = (0..rows.n()).rev().take(2).map(|row| rows.row(row).split_at(first));
    let (left, right): (Vec<bool>, Vec<bool>) =
        last_two.map(|(left, right)| (is_filled(left), is_filled(right))).unzip();
    left.contains(&true) != right.contains(&true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn beside_a_huge_value_only_the_mean_itself_is_taken_for_it() {
        let mut column = Running::default();
        (0..999).map(|_| 1.0).chain([10_001.0]).for_each(|value| column.add(value, 1.0));
        assert!(column.is_summed_up_by(11.001) && !column.is_summed_up_by(7.532));
    }
}
