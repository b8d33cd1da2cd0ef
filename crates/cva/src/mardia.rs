//! Mardia's test of multivariate normality, calibrated by simulation.

use gltm_linalg::{Cholesky, Matrix, vector};
use gltm_stats::{Centring, Moments, PValue, Seed};
use rayon::prelude::*;

/// The answer of [`mardia`]. With g_ab = (x_a − x̄)ᵀ S⁻¹ (x_b − x̄) and S divided by n − 1:
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mardia {
    /// The mean of g_ab³.
    pub skewness: f64,
    /// The mean of g_aa².
    pub kurtosis: f64,
    /// The share of Gaussian samples of this size that are as skewed.
    pub skewness_p_value: PValue,
    /// Two-sided, among the same samples.
    pub kurtosis_p_value: PValue,
}

/// Tests complete observations, one a column, against `draws` Gaussian samples. Gives `None` with
/// fewer than m + 2 of them, where the statistics are constant, if they are collinear, or
/// without draws.
pub fn mardia(observations: &Matrix, draws: usize, seed: Seed) -> Option<Mardia> {
    let (m, n) = (observations.rows(), observations.cols());
    if m == 0 || n < m + 2 || draws == 0 {
        return None;
    }
    let (skewness, kurtosis) = statistics(observations)?;
    let simulate = |draw| statistics(&seed.stream(draw).normal_matrix(m, n));
    let null: Vec<(f64, f64)> = (0..draws).into_par_iter().filter_map(simulate).collect();
    let p_value = |reaches: &dyn Fn(&&(f64, f64)) -> bool| {
        PValue::monte_carlo(null.iter().filter(reaches).count(), null.len())
    };
    let one_sided =
        p_value(&|other| other.1 >= kurtosis).min(p_value(&|other| other.1 <= kurtosis));
    Some(Mardia {
        skewness,
        kurtosis,
        skewness_p_value: p_value(&|other| other.0 >= skewness),
        kurtosis_p_value: one_sided.among(2.0),
    })
}

fn statistics(x: &Matrix) -> Option<(f64, f64)> {
    let (m, n) = (x.rows(), x.cols());
    let moments = Moments::of(x);
    let factor = Cholesky::new(&moments.covariance(Centring::Estimated)).ok()?;
    let z = factor.whiten(Matrix::from_fn(m, n, |i, a| x[(i, a)] - moments.mean()[i]));
    // The same sum, over pairs of observations or over third moments, whichever are fewer.
    let cubes: f64 = if n < m * m {
        z.inner_square().values().iter().map(|g| g * g * g).sum()
    } else {
        let slice = |k: usize| Matrix::from_fn(m, n, |i, a| z[(i, a)] * z[(k, a)]).times_t(&z);
        (0..m).map(slice).map(|third| third.inner(&third)).sum()
    };
    let fourths: f64 = z.columns().map(|z| vector::dot(z, z).powi(2)).sum();
    Some((cubes / (n * n) as f64, fourths / n as f64))
}
