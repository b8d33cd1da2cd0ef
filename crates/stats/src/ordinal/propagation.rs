//! The score of one row's answers taken together, by expectation propagation.
//!
//! The answers put the hidden variables in a box. Each side of the box is replaced by a Gaussian
//! *site*, chosen in turn so that it gives its variable the mean and variance that the cut would.

use crate::gaps::Gaussian;
use crate::tail;
use gltm_linalg::{Matrix, vector};

/// Sweeps end once no site moves its variable's mean by more than this.
const SETTLED: f64 = 1e-4;
const MOST_SWEEPS: usize = 30;
/// An answer that is less likely than this, given the others, counts as that unlikely.
const LEAST_MASS: f64 = 1e-200;

/// The law of a row's hidden variables given its answers.
pub(super) struct Posterior {
    covariance: Matrix,
    mean: Vec<f64>,
    sites: Vec<Site>,
}

#[derive(Clone, Copy, Default)]
struct Site {
    precision: f64,
    /// The precision times the site's mean.
    pull: f64,
    /// The derivatives of the row's log-likelihood in the lower and the upper threshold.
    threshold_scores: [f64; 2],
}

impl Posterior {
    /// For standard variables with these correlations, each between two bounds.
    pub fn new(correlations: Matrix, bounds: &[[f64; 2]]) -> Self {
        let count = bounds.len();
        let mut posterior = Self {
            covariance: correlations,
            mean: vec![0.0; count],
            sites: vec![Site::default(); count],
        };
        let mut column = vec![0.0; count];
        for _ in 0..MOST_SWEEPS {
            let moves = bounds
                .iter()
                .enumerate()
                .map(|(i, &bounds)| posterior.update(i, bounds, &mut column));
            if moves.fold(0.0, f64::max) < SETTLED {
                break;
            }
        }
        posterior
    }

    pub fn into_law(self) -> Gaussian {
        Gaussian { mean: self.mean, covariance: self.covariance }
    }

    /// Matches one site to its cut, and gives how far its variable's mean moved.
    fn update(&mut self, i: usize, bounds: [f64; 2], column: &mut [f64]) -> f64 {
        let (old, variance, mean) = (self.sites[i], self.covariance[(i, i)], self.mean[i]);
        // The law of the variable given the other answers alone.
        let spread = (1.0 / variance - old.precision).max(1.0).sqrt().recip();
        let centre = (mean / variance - old.pull) * spread * spread;
        let [low, high] = bounds.map(|bound| (bound - centre) / spread);
        let mass = if low > 0.0 {
            tail::normal(low) - tail::normal(high)
        } else {
            tail::normal(-high) - tail::normal(-low)
        };
        let [at_low, at_high] = [low, high].map(|z| tail::normal_density(z) / mass.max(LEAST_MASS));
        let shift = at_low - at_high;
        let kept = (1.0 + low * at_low - high * at_high - shift * shift).clamp(1e-4, 1.0);
        let (new_mean, new_variance) = (centre + spread * shift, kept * spread * spread);
        self.sites[i] = Site {
            precision: 1.0 / new_variance - 1.0 / (spread * spread),
            pull: new_mean / new_variance - centre / (spread * spread),
            threshold_scores: [-at_low / spread, at_high / spread],
        };
        column.copy_from_slice(self.covariance.col(i));
        vector::add_scaled(&mut self.mean, (new_mean - mean) / variance, column);
        let change = (new_variance - variance) / (variance * variance);
        for (j, entry) in column.iter().enumerate() {
            vector::add_scaled(self.covariance.col_mut(j), change * entry, column);
        }
        (new_mean - mean).abs()
    }

    /// The derivative of the row's log-likelihood in the correlation of two of its variables.
    pub fn correlation_score(&self, i: usize, j: usize) -> f64 {
        let slope = |k: usize| self.sites[k].pull - self.sites[k].precision * self.mean[k];
        slope(i) * slope(j)
            + self.sites[i].precision * self.sites[j].precision * self.covariance[(i, j)]
    }

    /// The same in the lower and the upper bound of one.
    pub fn threshold_scores(&self, i: usize) -> [f64; 2] {
        self.sites[i].threshold_scores
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_variables_have_nearly_their_exact_scores() {
        const STEP: f64 = 1e-5;
        for (a, b, rho) in [(0.0, 0.0, 0.5), (0.8, -0.5, 0.7), (1.5, 1.0, -0.4)] {
            let exact = |a: f64, rho: f64| owens_t::biv_norm(a, b, rho).ln();
            let found =
                Posterior::new(Matrix::from_rows(&[[1.0, rho], [rho, 1.0]]), &[[a, 8.5], [b, 8.5]]);
            let in_rho = (exact(a, rho + STEP) - exact(a, rho)) / STEP;
            let in_bound = (exact(a + STEP, rho) - exact(a, rho)) / STEP;
            assert!((found.correlation_score(0, 1) - in_rho).abs() < 0.02, "{in_rho}");
            assert!((found.threshold_scores(0)[0] - in_bound).abs() < 0.02, "{in_bound}");
        }
    }
}
