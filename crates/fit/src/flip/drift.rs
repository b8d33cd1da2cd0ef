//! Errors in the correlations that have a known pattern, and an unknown but bounded size.
//!
//! The pattern is taken out of every unit's score, as if it were one more parameter. What the data
//! show of it beyond the bound is put back, and so counts as misfit.

use super::Hypothesis;
use super::reader::Reader;
use gltm_linalg::Matrix;

/// The fit absorbs a pattern that keeps less than this share of its squared length.
const ABSORBED: f64 = 1e-6;

pub(super) struct Drift {
    /// The score that the pattern causes in one row, less the fit's part.
    score: Matrix,
    /// Its inner product with a score is the multiple of the pattern in that.
    gauge: Matrix,
    /// The multiple of the pattern in a row's mean score, beyond ±1.
    excess: f64,
}

impl Drift {
    pub fn new(Hypothesis { estimate, point, .. }: &Hypothesis, reader: &Reader) -> Option<Self> {
        let (pattern, weights) = (estimate.kind().drift()?, &point.pairs.as_ref()?.expected);
        let mut score = Matrix::symmetric(estimate.m(), |i, j| pattern[(i, j)] * weights[(i, j)]);
        let whole = reader.metric.squared_length(&score);
        reader.remove_fitted_part(&mut score);
        let left =
            Some(reader.metric.squared_length(&score)).filter(|&left| left > ABSORBED * whole)?;
        let gauge = Matrix::symmetric(estimate.m(), |i, j| {
            0.5 * score[(i, j)] * reader.metric.pair_scale((i, j)).powi(2) / left
        });
        let seen = gauge.inner(&point.misfit);
        Some(Self { score, gauge, excess: seen - seen.clamp(-1.0, 1.0) })
    }

    /// From the score of a unit of so many rows.
    pub fn remove(&self, score: &mut Matrix, rows: f64) {
        score.add_scaled(rows * self.excess - self.gauge.inner(score), &self.score);
    }
}
