//! Errors in the correlations that have a known pattern, and an unknown but bounded size.
//!
//! As much of the pattern as the data show is taken out of every row's score, up to the bound. The
//! rest counts as misfit. The units keep their own noise along the pattern, since that rest may be
//! nothing else.

use super::Hypothesis;
use super::reader::Reader;
use gltm_linalg::Matrix;

/// The fit absorbs a pattern that keeps less than this share of its squared length.
const ABSORBED: f64 = 1e-6;

/// The part of one row's mean score that is put down to the pattern.
pub(super) fn excused_score(
    Hypothesis { estimate, point, .. }: &Hypothesis,
    reader: &Reader,
) -> Option<Matrix> {
    let (pattern, weights) = (estimate.kind().bias()?.drift()?, &point.pairs.as_ref()?.expected);
    let mut score = Matrix::symmetric(estimate.m(), |i, j| pattern[(i, j)] * weights[(i, j)]);
    let whole = reader.metric.squared_length(&score);
    reader.remove_fitted_part(&mut score);
    let left =
        Some(reader.metric.squared_length(&score)).filter(|&left| left > ABSORBED * whole)?;
    let gauge = Matrix::symmetric(estimate.m(), |i, j| {
        0.5 * score[(i, j)] * reader.metric.pair_scale((i, j)).powi(2) / left
    });
    Some(score.scaled(gauge.inner(&point.misfit).clamp(-1.0, 1.0)))
}
