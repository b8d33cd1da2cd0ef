//! Variables on the scale that they were recorded on, which is that of a sum score.

use crate::Fit;
use crate::estimate::kind::Origin;
use gltm_linalg::{Matrix, vector};
use gltm_stats::Centring;
use gltm_stats::ordinal::hermite;

/// The terms of an item's series. With loadings up to 0.98 the rest is below a thousandth.
const TERMS: usize = 60;

pub(super) struct Observed {
    /// The covariances of the recorded values.
    pub covariance: Matrix,
    /// Each variable's recorded value in Hermite's polynomials of its standardised one. A continuous
    /// one has just the first term, its fitted standard deviation.
    pub series: Vec<Vec<f64>>,
    /// The fitted standard deviations, unless some variables are items.
    pub deviations: Option<Vec<f64>>,
}

impl Observed {
    pub fn new(fit: &Fit) -> Self {
        let (estimate, m) = (fit.estimate(), fit.estimate().m());
        let Origin::Coded(rows) = estimate.kind().origin() else {
            let fitted = fit.law().covariance.to_unit_diagonal().1;
            let deviations = Vec::from_iter((0..m).map(|i| fitted[i] * estimate.scales()[i]));
            let observed = Vec::from_iter((0..m).map(|i| deviations[i] / fit.stretches()[i]));
            let series = deviations.iter().map(|&deviation| vec![deviation]).collect();
            return Self {
                covariance: estimate.correlation().rescaled(&observed),
                series,
                deviations: Some(deviations),
            };
        };
        let series = Vec::from_iter((0..m).map(|i| hermite::of_answers(rows.values_of(i), TERMS)));
        let (standard, scales) =
            rows.standardised(Centring::Estimated).expect("rows that were estimated");
        let products =
            standard.observations().map(|x| if x.is_nan() { 0.0 } else { x }).outer_square();
        let entry = |i: usize, j: usize| match estimate.count(i, j) {
            _ if i == j => scales[i] * scales[i],
            count if count > 0 && estimate.covariates() == 0 => {
                products[(i, j)] / count as f64 * scales[i] * scales[j]
            }
            // The answers as they would be with the same margins and without the covariates' share.
            count => {
                let rho = if count > 0 { estimate.correlation() } else { fit.implied() }[(i, j)];
                hermite::series(series[i].iter().zip(&series[j]).map(|(a, b)| a * b), rho).0
            }
        };
        Self { covariance: Matrix::symmetric(m, entry), series, deviations: None }
    }

    /// The variance that a factor gives a sum of variables, each with its sign and its loading.
    pub fn variance_from(&self, parts: &[(usize, f64, f64)]) -> f64 {
        let mut sums = vec![0.0; self.series[0].len()];
        for &(leaf, sign, loading) in parts {
            let powers = std::iter::successors(Some(sign * loading), |power| Some(power * loading));
            sums.iter_mut()
                .zip(&self.series[leaf])
                .zip(powers)
                .for_each(|((sum, term), power)| *sum += term * power);
        }
        vector::dot(&sums, &sums)
    }
}
