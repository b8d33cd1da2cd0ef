//! The mean and exact covariance of the minors of a Wishart matrix.

use crate::TetradError;
use gltm_linalg::Matrix;
use gltm_stats::{Sample, SampleError};
use gltm_tree::Quartet;

/// Which estimator of a tetrad, with which covariance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// The thesis's: Q = det(S_IJ) / (ν(ν − 1)), with its exact covariance.
    #[default]
    Unbiased,
    /// Bollen and Ting's: the plain minor, with its large-sample covariance on n rows.
    Classical,
}

impl Form {
    /// ν, or n for the classical form.
    pub(crate) fn size(self, sample: &Sample) -> usize {
        if self == Self::Classical { sample.n() } else { sample.dof() }
    }
}

/// Q = det(S_IJ) / (ν(ν − 1)), from the sample covariance matrix S/ν.
pub fn unbiased_minor(
    covariance: &Matrix,
    dof: usize,
    quartet: Quartet,
) -> Result<f64, TetradError> {
    check(covariance, dof, &[quartet])?;
    Ok(minor(covariance, dof, quartet, Form::Unbiased))
}

pub(crate) fn minor(covariance: &Matrix, size: usize, quartet: Quartet, form: Form) -> f64 {
    match form {
        Form::Unbiased => covariance.minor(quartet) * size as f64 / (size as f64 - 1.0),
        Form::Classical => covariance.minor(quartet),
    }
}

fn check(matrix: &Matrix, size: usize, quartets: &[Quartet]) -> Result<(), TetradError> {
    SampleError::check_square(matrix, matrix.rows())?;
    SampleError::check_indices(quartets.as_flattened(), matrix.rows())?;
    match (size, quartets.len()) {
        (..2, _) => Err(TetradError::NoVariance),
        (_, count) if count > crate::MAX_TETRADS => Err(TetradError::TooManyTetrads(count)),
        _ => Ok(()),
    }
}

/// The covariance matrix of the estimated tetrads, when the rows have covariance `sigma`.
///
/// `size` is ν, or n for the classical form. Write a minor as two signed products σ_p σ_q, and let
/// c(ab, cd) = σ_ac σ_bd + σ_ad σ_bc. Summed over the four pairs of products, signs multiplied:
///
/// ```text
/// Cov(Q, Q') = Σ ± { [σ_q σ_s c(p,r) + σ_q σ_r c(p,s) + σ_p σ_s c(q,r) + σ_p σ_r c(q,s)] / ν
///                  + [c(p,r) c(q,s) + c(p,s) c(q,r)] / (ν(ν − 1)) }
/// ```
///
/// The classical form keeps the first line. The two pairs of a quartet may overlap.
///
/// ```
/// use gltm_tetrad::{Form, Matrix, covariance};
///
/// let v = covariance(&Matrix::identity(4), 10, &[[0, 1, 2, 3]], Form::Unbiased)?;
/// assert!((v[(0, 0)] - 2.0 / 90.0).abs() < 1e-15);
/// # Ok::<(), gltm_tetrad::TetradError>(())
/// ```
pub fn covariance(
    sigma: &Matrix,
    size: usize,
    quartets: &[Quartet],
    form: Form,
) -> Result<Matrix, TetradError> {
    check(sigma, size, quartets)?;
    Ok(Matrix::symmetric(quartets.len(), |a, b| entry(sigma, size, quartets[a], quartets[b], form)))
}

/// One diagonal entry of [`covariance`].
pub fn variance(
    sigma: &Matrix,
    size: usize,
    quartet: Quartet,
    form: Form,
) -> Result<f64, TetradError> {
    check(sigma, size, &[quartet])?;
    Ok(entry(sigma, size, quartet, quartet, form))
}

pub(crate) fn entry(
    sigma: &Matrix,
    size: usize,
    first: Quartet,
    second: Quartet,
    form: Form,
) -> f64 {
    type Pair = (usize, usize);
    let products = |[i, j, k, l]: Quartet| [(1.0, (i, k), (j, l)), (-1.0, (i, l), (j, k))];
    let c =
        |(a, b): Pair, (c, d): Pair| sigma[(a, c)] * sigma[(b, d)] + sigma[(a, d)] * sigma[(b, c)];
    let (mut linear, mut quadratic) = (0.0, 0.0);
    for (sign, p, q) in products(first) {
        for (other_sign, r, s) in products(second) {
            let (pr, ps, qr, qs) = (c(p, r), c(p, s), c(q, r), c(q, s));
            let with_q = sigma[q] * (sigma[s] * pr + sigma[r] * ps);
            linear += sign * other_sign * (with_q + sigma[p] * (sigma[s] * qr + sigma[r] * qs));
            quadratic += sign * other_sign * (pr * qs + ps * qr);
        }
    }
    let size = size as f64;
    match form {
        Form::Unbiased => (linear + quadratic / (size - 1.0)) / size,
        Form::Classical => linear / size,
    }
}
