//! The part of a score that the fit can absorb: along each free direction and each variable's scale.

use super::{Directions, Hypothesis};
use crate::FitError;
use gltm_linalg::{Cholesky, Matrix, vector};

/// Added in turn to the information at unit diagonal, in place of a pseudo-inverse's cutoff.
const RIDGES: [f64; 3] = [1e-10, 1e-8, 1e-6];

/// The u and v of every direction of the fit: the model's free ones, and then the scales.
pub(super) struct Tangent<'a> {
    directions: &'a Directions<'a>,
    covariance: &'a Matrix,
    pub u: Matrix,
    pub v: Matrix,
}

/// The information of one row about the directions.
pub(super) struct Information {
    factor: Cholesky,
    units: Vec<f64>,
}

impl<'a> Tangent<'a> {
    pub fn new(hypothesis: &'a Hypothesis) -> Self {
        let (directions, covariance) = (&hypothesis.directions, &hypothesis.point.law.covariance);
        let m = covariance.rows();
        let stack = |side: usize, scales: &Matrix| {
            let free = directions.free.iter().map(|direction| direction[side]);
            let mut values = directions.vectors.select_columns(free).into_values();
            values.extend_from_slice(scales.values());
            Matrix::from_vec(m, directions.free.len() + m, values)
        };
        // The scale of variable i has u = eᵢ and v = Σeᵢ.
        Self { directions, covariance, u: stack(0, &Matrix::identity(m)), v: stack(1, covariance) }
    }

    /// uᵀ G v for each direction.
    pub fn scores(&self, g: &Matrix) -> Vec<f64> {
        let scales = (0..g.cols()).map(|i| vector::dot(g.col(i), self.covariance.col(i)));
        self.directions.forms(g, &self.directions.free).into_iter().chain(scales).collect()
    }

    /// (uᵀKu')(vᵀKv') + (uᵀKv')(vᵀKu'), averaged over weighted precision matrices K.
    pub fn information(&self, precisions: &[(f64, Matrix)]) -> Result<Information, FitError> {
        let size = self.u.cols();
        let mut total = Matrix::zeros(size, size);
        for (weight, k) in precisions {
            let (uu, vv) = (self.u.sandwich(k), self.v.sandwich(k));
            let uv = self.u.t_times(&k.times(&self.v));
            for (b, a) in (0..size).flat_map(|b| (b..size).map(move |a| (b, a))) {
                total[(a, b)] += weight * (uu[(a, b)] * vv[(a, b)] + uv[(a, b)] * uv[(b, a)]);
            }
        }
        Information::new(&total)
    }
}

impl Directions<'_> {
    /// aᵀ G b for each of some pairs of vectors.
    pub(super) fn forms(&self, g: &Matrix, pairs: &[[usize; 2]]) -> Vec<f64> {
        if pairs.is_empty() {
            return Vec::new();
        }
        let products = (self.times_vectors)(g);
        pairs.iter().map(|&[a, b]| vector::dot(products.col(a), self.vectors.col(b))).collect()
    }
}

impl Information {
    /// From its lower triangle.
    fn new(matrix: &Matrix) -> Result<Self, FitError> {
        let units: Vec<f64> =
            matrix.diagonal().iter().map(|x| 1.0 / x.max(1e-200).sqrt()).collect();
        let factor = |ridge| Cholesky::with_ridge(matrix.rescaled(&units), ridge).ok();
        Ok(Self {
            factor: RIDGES.into_iter().find_map(factor).ok_or(FitError::NotConverged)?,
            units,
        })
    }

    /// I⁻¹ s.
    pub fn solve(&self, scores: &[f64]) -> Vec<f64> {
        let scale = |values: &[f64]| {
            values.iter().zip(&self.units).map(|(x, unit)| x * unit).collect::<Vec<f64>>()
        };
        scale(&self.factor.solve_vector(&scale(scores)))
    }

    /// The diagonal of I⁻¹.
    pub fn variances(&self) -> Vec<f64> {
        let inverse = self.factor.lower_inverse();
        let columns = inverse.columns().zip(&self.units);
        columns.map(|(column, unit)| vector::dot(column, column) * unit * unit).collect()
    }
}
