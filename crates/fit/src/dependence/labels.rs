//! Noticing that a label groups similar rows.

use super::resemblance::{Resemblance, White, trace, without_gaps};
use gltm_linalg::{Matrix, vector};
use gltm_stats::Rows;

/// Standard errors by which rows with one label must resemble each other. Several labels are tried.
const PLAIN: f64 = 4.0;
/// The least mean correlation within a group, and the least share of it across directions, for a
/// column that is known to be a label. Less is what any background variable gives.
const FOR_LABELS: (f64, f64) = (0.02, 0.3);
/// The same for whole numbers that may as well be a measurement, such as an age or a score.
const FOR_NUMBERS: (f64, f64) = (0.05, 0.5);

/// A column that may mark clusters.
#[derive(Clone, Debug, PartialEq)]
pub struct Grouping {
    /// Each row's group, counted from 0.
    pub groups: Vec<usize>,
    /// Whether the column is text, or named as a label. Otherwise it needs stronger evidence.
    pub is_label: bool,
}

impl Grouping {
    /// The rows in each group.
    pub(super) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.groups.iter().max().map_or(0, |last| last + 1)];
        self.groups.iter().for_each(|&group| sizes[group] += 1);
        sizes
    }

    /// By how much the groups raise the variance of the test's sums, as a share; `None` unless they
    /// plainly do.
    pub(super) fn harm(&self, rows: &Rows, white: &White) -> Option<f64> {
        let (m, n, sizes) = (rows.m(), rows.n() as f64, self.sizes());
        let pairs: f64 = sizes.iter().map(|&size| (size * size.saturating_sub(1)) as f64).sum();
        let shared: Vec<usize> = (0..rows.n()).filter(|&row| sizes[self.groups[row]] > 1).collect();
        if shared.is_empty() {
            return None;
        }
        let (x, mut sums) =
            (without_gaps(rows, shared.iter().copied()), Matrix::zeros(m, sizes.len()));
        for (values, &row) in x.columns().zip(&shared) {
            vector::add_scaled(sums.col_mut(self.groups[row]), 1.0, values);
        }
        let between =
            white.turn.transpose().sandwich(&sums.outer_square().plus(-1.0, &x.outer_square()));
        let gamma = between.scaled(1.0 / pairs).plus(1.0 / n, &white.covariance);
        let error = (2.0 * white.covariance.inner(&white.covariance) / pairs).sqrt();
        let (found, (least, across)) =
            (Resemblance::new(&gamma, white), if self.is_label { FOR_LABELS } else { FOR_NUMBERS });
        let is_plain =
            trace(&gamma) > PLAIN * error && found.of_values >= least && found.across >= across;
        (is_plain && found.is_harmful(pairs / n, m)).then_some(found.of_products * pairs / n)
    }
}
