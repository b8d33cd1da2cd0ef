//! One tetrad with its standard error.

use crate::{Form, Quartet, unbiased_minor, variance};
use gltm_linalg::Matrix;
use gltm_stats::{Sample, tail};

/// An estimated tetrad.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// [a, b, c, d] for σ_ac σ_bd − σ_ad σ_bc, as places in the sample.
    pub quartet: Quartet,
    /// The estimate, in the variables' units.
    pub value: f64,
    /// Its standard error.
    pub standard_error: f64,
    /// The estimate on the scale of correlations.
    pub standardised: f64,
    /// The estimate over its standard error.
    pub z: f64,
}

impl Estimate {
    /// Under Gaussian theory, with the variance taken at the sample covariance.
    pub fn new(sample: &Sample, quartet: Quartet, form: Form) -> Self {
        let r = sample.correlation();
        let (minor, size) = match form {
            Form::Unbiased => (unbiased_minor(r, sample.dof(), quartet), sample.dof()),
            Form::Classical => (r.minor(quartet), sample.n()),
        };
        let units = quartet.iter().map(|&i| sample.deviations()[i]).product();
        Self::scaled(quartet, minor, variance(r, size, quartet, form), units)
    }

    /// A tetrad of any correlation matrix `r` of `n` rows, a polychoric one for instance.
    ///
    /// Each of `influences` is the summed influence on `r` of one independent group of the rows.
    /// The variance comes from their spread, so it assumes no distribution.
    pub fn robust(r: &Matrix, influences: &[Matrix], n: usize, quartet: Quartet) -> Self {
        let [a, b, c, d] = quartet;
        let change = |z: &Matrix| {
            let first = z[(a, c)] * r[(b, d)] + r[(a, c)] * z[(b, d)];
            (first - z[(a, d)] * r[(b, c)] - r[(a, d)] * z[(b, c)]) / n as f64
        };
        let groups = influences.len() as f64;
        let squares: f64 = influences.iter().map(|z| change(z).powi(2)).sum();
        Self::scaled(quartet, r.minor(quartet), squares * groups / (groups - 1.0), 1.0)
    }

    fn scaled(quartet: Quartet, minor: f64, variance: f64, units: f64) -> Self {
        let error = variance.max(0.0).sqrt();
        let z = if error > 0.0 { minor / error } else { 0.0 };
        Self {
            quartet,
            value: minor * units,
            standard_error: error * units,
            standardised: minor,
            z,
        }
    }

    /// The two-sided p-value, with Bonferroni's adjustment for being one of `count`.
    pub fn p_value(&self, count: u128) -> f64 {
        tail::bonferroni(2.0 * tail::normal(self.z.abs()), count as f64)
    }

    /// The interval that covers all of `count` tetrads at once with probability 1 − `alpha`.
    pub fn interval(&self, alpha: f64, count: u128) -> (f64, f64) {
        let reach = -tail::normal_quantile(alpha / (2.0 * count as f64)) * self.standard_error;
        (self.value - reach, self.value + reach)
    }
}
