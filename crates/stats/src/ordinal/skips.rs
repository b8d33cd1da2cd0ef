//! Noticing skip logic: an item that is asked only of those who gave certain other answers.
//!
//! Thresholds from a pair's own rows absorb a shift in who is asked, but not a narrower range. That
//! biases every pair with the item, by an amount that grows with the change in variance.

use super::margin::Margin;
use super::{Column, Polychoric};
use crate::{effort, tail};
use gltm_linalg::Matrix;

/// The chance that any gaps seem to follow an answer when none do.
const CHANCE: f64 = 1e-3;
/// A change of variance times the root of the rows asked. At this, a correlation is biased by up to
/// two thirds of its standard error, most of which the fit absorbs.
const HARMFUL: f64 = 3.0;

/// A variable whose gaps follow another.
#[derive(Clone, Debug, PartialEq)]
pub struct Skip {
    /// The variable with the gaps.
    pub asked: String,
    /// The one that they follow most.
    pub gate: String,
}

impl Polychoric {
    /// The skip that biases the correlations most, if any does by enough to matter. `names` are
    /// those of the variables.
    pub fn skip(&self, names: &[String]) -> Option<Skip> {
        let (m, n) = (self.columns.len(), self.n);
        let has_gaps = |&j: &usize| (0..n).any(|row| !self.columns[j].is_observed(row));
        let with_gaps: Vec<usize> = (0..m).filter(has_gaps).collect();
        if with_gaps.is_empty() {
            return None;
        }
        let watched: Vec<usize> =
            (0..n).step_by(n.div_ceil(effort::fitting::WATCHED_FOR_SKIPS)).collect();
        // The last column, of ones, gives the sums over all rows.
        let is_asked = Matrix::from_fn(watched.len(), with_gaps.len() + 1, |row, j| {
            f64::from(with_gaps.get(j).is_none_or(|&j| self.columns[j].is_observed(watched[row])))
        });
        let bar = -tail::normal_quantile(0.5 * CHANCE / (m * with_gaps.len()) as f64);
        let mut worst = (HARMFUL, None);
        for (gate, column) in self.columns.iter().enumerate() {
            let sums = powers(&column.take(&watched)).times(&is_asked);
            let [all, mean, variance] = summary(sums.col(with_gaps.len()));
            for (sums, &asked) in sums.columns().zip(&with_gaps) {
                let [count, own_mean, own_variance] = summary(sums);
                let error = ((1.0 - count / all) / count).sqrt();
                let (shift, narrowing) = ((own_mean - mean).abs(), (own_variance - variance).abs());
                // Squares have longer tails than values, whence the further factor.
                let is_plain = count < all && shift.max(narrowing / 2.0) > bar * error;
                let harm = narrowing * (count * n as f64 / watched.len() as f64).sqrt();
                if is_plain && harm > worst.0 {
                    worst = (harm, Some((asked, gate)));
                }
            }
        }
        let (asked, gate) = worst.1?;
        Some(Skip { asked: names.get(asked)?.clone(), gate: names.get(gate)?.clone() })
    }
}

/// For each row that observes a variable: 1, and the mean and mean square of its normal score.
fn powers(column: &Column) -> Matrix {
    let of_rows: Vec<[f64; 3]> = match column {
        Column::Item(item) => {
            let (margin, mut by_code) = (Margin::of(item), vec![[0.0; 3]; item.levels + 1]);
            for (level, &code) in margin.used.iter().enumerate() {
                let [mean, square] = margin.moments(level);
                by_code[code] = [1.0, mean, square];
            }
            item.codes.iter().map(|&code| by_code[usize::from(code)]).collect()
        }
        Column::Continuous(values) => {
            let of_score = |z: f64| if z.is_nan() { [0.0; 3] } else { [1.0, z, z * z] };
            values.iter().copied().map(of_score).collect()
        }
    };
    Matrix::from_vec(3, of_rows.len(), of_rows.into_flattened())
}

/// The count, mean and variance, from the sums of the [`powers`].
fn summary(sums: &[f64]) -> [f64; 3] {
    let mean = sums[1] / sums[0];
    [sums[0], mean, sums[2] / sums[0] - mean * mean]
}
