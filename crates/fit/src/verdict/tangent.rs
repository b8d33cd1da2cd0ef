//! The directions in which the fit can move: each free edge, and each variable's scale.
//!
//! Every one has the form ∂Σ = u vᵀ + v uᵀ. An edge at a bound is not free, which is what lets a
//! violated inequality count as misfit.

use crate::ml::sides::times_sides;
use crate::{Fit, FitError};
use gltm_linalg::{Cholesky, Matrix, vector};

/// Added to the information at unit diagonal, in place of a pseudo-inverse's cutoff.
const RIDGE: f64 = 1e-10;

pub(super) struct Tangent<'a> {
    fit: &'a Fit,
    scales: Vec<f64>,
    /// The free edges, which come first among the directions.
    pub free: Vec<usize>,
    /// The u of every edge and then the v, on the scale of the fitted covariance.
    pub sides: Matrix,
    pub u: Matrix,
    pub v: Matrix,
}

/// The information of one row about the directions.
pub(super) struct Information {
    factor: Cholesky,
    units: Vec<f64>,
}

impl<'a> Tangent<'a> {
    pub fn new(fit: &'a Fit) -> Self {
        let (tree, sigma) = (fit.tree(), &fit.law.covariance);
        let (m, count, scales) = (tree.leaves(), tree.edges(), sigma.to_unit_diagonal().1);
        let sides = times_sides(tree, fit.model().edges(), &Matrix::identity(m));
        let sides = Matrix::from_fn(m, 2 * count, |i, side| scales[i] * sides[(i, side)]);
        let free: Vec<usize> = (0..count).filter(|&edge| !fit.at_bound(edge)).collect();
        let stack = |offset: usize, rest: &Matrix| {
            let mut values =
                sides.select_columns(free.iter().map(|edge| offset + edge)).into_values();
            values.extend_from_slice(rest.values());
            Matrix::from_vec(m, free.len() + m, values)
        };
        let (u, v) = (stack(0, &Matrix::identity(m)), stack(count, sigma));
        Self { fit, scales, free, sides, u, v }
    }

    /// G times each column of `sides`, in O(m²).
    pub fn times_sides(&self, g: &Matrix) -> Matrix {
        let scaled = Matrix::from_fn(g.rows(), g.cols(), |i, j| g[(i, j)] * self.scales[j]);
        times_sides(self.fit.tree(), self.fit.model().edges(), &scaled)
    }

    /// uᵀ G v for each direction.
    pub fn scores(&self, g: &Matrix) -> Vec<f64> {
        let (g_sides, count) = (self.times_sides(g), self.fit.tree().edges());
        let edges =
            self.free.iter().map(|&e| vector::dot(g_sides.col(e), self.sides.col(count + e)));
        let scales = (0..g.cols()).map(|i| vector::dot(g.col(i), self.fit.law.covariance.col(i)));
        edges.chain(scales).collect()
    }

    /// (uᵀKu')(vᵀKv') + (uᵀKv')(vᵀKu'), averaged over weighted precision matrices K.
    pub fn information(&self, precisions: &[(f64, Matrix)]) -> Result<Information, FitError> {
        let size = self.u.cols();
        let mut total = Matrix::zeros(size, size);
        for (weight, k) in precisions {
            let (uu, vv, uv) =
                (self.u.sandwich(k), self.v.sandwich(k), self.u.t_times(&k.times(&self.v)));
            for (b, a) in (0..size).flat_map(|b| (b..size).map(move |a| (b, a))) {
                total[(a, b)] += weight * (uu[(a, b)] * vv[(a, b)] + uv[(a, b)] * uv[(b, a)]);
            }
        }
        let units: Vec<f64> = total.diagonal().iter().map(|x| 1.0 / x.max(1e-200).sqrt()).collect();
        let scaled = total.rescaled(&units);
        let mut factors = [RIDGE, 1e-8, 1e-6]
            .into_iter()
            .map(|ridge| Cholesky::with_ridge(scaled.clone(), ridge));
        Ok(Information {
            factor: factors.find_map(Result::ok).ok_or(FitError::NotConverged)?,
            units,
        })
    }
}

impl Information {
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
        inverse
            .columns()
            .zip(&self.units)
            .map(|(column, unit)| vector::dot(column, column) * unit * unit)
            .collect()
    }
}
