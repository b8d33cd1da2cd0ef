//! One tetrad with its standard error.

use crate::moments::{entry, minor};
use crate::quartets::{named, places};
use crate::{Form, Quartet, TetradError};
use gltm_linalg::Matrix;
use gltm_stats::{Sample, SampleError, tail};

/// An estimated tetrad.
#[derive(Clone, Debug, PartialEq)]
pub struct Tetrad {
    /// [a, b, c, d] for σ_ac σ_bd − σ_ad σ_bc.
    pub variables: [String; 4],
    /// The estimate, in the variables' units.
    pub value: f64,
    /// Its standard error.
    pub standard_error: f64,
    /// The estimate on the scale of correlations.
    pub standardised: f64,
    /// The estimate over its standard error.
    pub z: f64,
}

impl Tetrad {
    /// Under Gaussian theory, with the variance taken at the sample covariance.
    pub fn new(
        sample: &Sample,
        quartet: &[impl AsRef<str>; 4],
        form: Form,
    ) -> Result<Self, TetradError> {
        Ok(Self::at(sample, places(sample.names(), std::slice::from_ref(quartet))?[0], form))
    }

    pub(crate) fn at(sample: &Sample, quartet: Quartet, form: Form) -> Self {
        let (r, size) = (sample.correlation(), form.size(sample));
        let units = quartet.iter().map(|&i| sample.deviations()[i]).product();
        let variance = entry(r, size, quartet, quartet, form);
        Self::scaled(named(sample.names(), quartet), minor(r, size, quartet, form), variance, units)
    }

    /// A tetrad of any correlation matrix `r` of `names` from `n` rows, a polychoric one for instance.
    ///
    /// Each of `influences` is the summed influence on `r` of one independent group of the rows.
    /// The variance comes from their spread, so it assumes no distribution.
    pub fn robust(
        (names, r, n): (&[String], &Matrix, usize),
        influences: &[Matrix],
        quartet: &[impl AsRef<str>; 4],
    ) -> Result<Self, TetradError> {
        influences
            .iter()
            .chain([r])
            .try_for_each(|one| SampleError::check_square(one, names.len()))?;
        if influences.len().min(n) < 2 {
            return Err(TetradError::NoVariance);
        }
        let quartet @ [a, b, c, d] = places(names, std::slice::from_ref(quartet))?[0];
        let change = |z: &Matrix| {
            let first = z[(a, c)] * r[(b, d)] + r[(a, c)] * z[(b, d)];
            (first - z[(a, d)] * r[(b, c)] - r[(a, d)] * z[(b, c)]) / n as f64
        };
        let groups = influences.len() as f64;
        let squares: f64 = influences.iter().map(|z| change(z).powi(2)).sum();
        let variance = squares * groups / (groups - 1.0);
        Ok(Self::scaled(named(names, quartet), r.minor(quartet), variance, 1.0))
    }

    fn scaled(variables: [String; 4], minor: f64, variance: f64, units: f64) -> Self {
        let error = variance.max(0.0).sqrt();
        let z = if error > 0.0 { minor / error } else { 0.0 };
        Self {
            variables,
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
        let reach =
            -tail::normal_quantile(alpha / (2.0 * count.max(1) as f64)) * self.standard_error;
        (self.value - reach, self.value + reach)
    }
}
