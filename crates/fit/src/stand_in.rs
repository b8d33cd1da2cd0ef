//! One matrix that stands in for data of any kind while many models are tried.

use crate::{Estimate, FitError};
use gltm_linalg::{Cholesky, Matrix, pairs};
use gltm_stats::{Centring, Sample};

/// A pair whose standard error is within this factor of the typical one counts in full.
const AS_PRECISE: f64 = 1.25;
/// The shares of the residuals that are tried until the matrix is positive definite.
const SHARES: [f64; 6] = [1.0, 0.9, 0.7, 0.5, 0.25, 0.1];
/// Two variables may be fitted as one and the same. This share of their own variance keeps them apart.
const APART: f64 = 1e-3;

/// The share of each pair's residual that counts. Those of pairs with few rows or sparse tables are
/// shrunk to the noise of the others, so that the Gaussian likelihood weighs all fairly.
pub(crate) fn weights(estimate: &Estimate, implied: &Matrix) -> Result<Matrix, FitError> {
    let m = estimate.m();
    let of_items = estimate.kind().pairwise().and_then(|items| items.likelihood(implied));
    let precision = |at: (usize, usize)| match &of_items {
        Some(items) => items.expected[at].sqrt() * (1.0 - implied[at].powi(2)),
        None => (estimate.count(at.0, at.1) as f64).sqrt(),
    };
    let mut known: Vec<f64> = pairs(m).map(precision).filter(|&own| own > 0.0).collect();
    known.sort_unstable_by(f64::total_cmp);
    let typical = *known.get(known.len() / 2).ok_or(FitError::NotConverged)?;
    Ok(Matrix::symmetric(m, |i, j| (AS_PRECISE * precision((i, j)) / typical).min(1.0)))
}

/// The correlations that a model implies, plus the weighted residuals of `r`.
pub(crate) fn matrix(
    estimate: &Estimate,
    implied: &Matrix,
    r: &Matrix,
    weights: &Matrix,
) -> Result<Estimate, FitError> {
    let with_share = |share: f64| {
        let entry = |i: usize, j: usize| {
            let weight = share * weights[(i, j)];
            let fitted = implied[(i, j)] * if share < 1.0 { 1.0 - APART } else { 1.0 };
            if i == j { 1.0 } else { fitted + weight * (r[(i, j)] - fitted) }
        };
        let matrix = Matrix::symmetric(estimate.m(), entry);
        Cholesky::with_ridge(matrix.clone(), -0.1 * APART).ok()?;
        Sample::from_matrix(estimate.names(), &matrix, estimate.n(), Centring::Estimated).ok()
    };
    Estimate::from_matrix(&SHARES.into_iter().find_map(with_share).ok_or(FitError::NotConverged)?)
}
