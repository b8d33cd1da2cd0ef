//! The part of a score that the fit can absorb: along each free direction and, for the
//! Gaussian likelihood, each variable's scale.

use super::{Directions, Hypothesis};
use crate::FitError;
use gltm_linalg::{Cholesky, Matrix, vector};

/// Added in turn to the information at unit diagonal, in place of a pseudo-inverse's cutoff.
const RIDGES: [f64; 3] = [1e-10, 1e-8, 1e-6];

/// The u and v of every direction of the fit: the model's free ones, and then the scales.
pub(super) struct Tangent<'a> {
    pub directions: &'a Directions<'a>,
    covariance: &'a Matrix,
    /// How many variables have a scale to fit: all or none.
    scales: usize,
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
        let scales = if hypothesis.point.pairs.is_some() { 0 } else { m };
        let stack = |side: usize, of_scales: &Matrix| {
            let free = directions.free.iter().map(|direction| direction[side]);
            let mut values = directions.vectors.select_columns(free).into_values();
            values.extend_from_slice(&of_scales.values()[..m * scales]);
            Matrix::from_vec(m, directions.free.len() + scales, values)
        };
        // The scale of variable i has u = eᵢ and v = Σeᵢ.
        Self {
            directions,
            covariance,
            scales,
            u: stack(0, &Matrix::identity(m)),
            v: stack(1, covariance),
        }
    }

    /// uᵀ G v for each direction.
    pub fn scores(&self, g: &Matrix) -> Vec<f64> {
        let scales = (0..self.scales).map(|i| vector::dot(g.col(i), self.covariance.col(i)));
        self.directions.forms(g, &self.directions.free).into_iter().chain(scales).collect()
    }

    /// ½ tr(K ∂Σ Y ∂Σ′) for every two directions, where Y is K unless it is given.
    pub fn gaussian_information(&self, k: &Matrix, y: Option<&Matrix>) -> Matrix {
        let forms = |k: &Matrix| {
            let kv = k.times(&self.v);
            [self.u.sandwich(k), self.v.t_times(&kv), self.u.t_times(&kv)]
        };
        let (first, second) = (forms(k), y.map(forms));
        let ([uu, vv, uv], [uyu, vyv, uyv]) = (&first, second.as_ref().unwrap_or(&first));
        Matrix::symmetric(self.u.cols(), |a, b| {
            let (at, back) = ((a, b), (b, a));
            0.5 * (uu[at] * vyv[at] + vv[at] * uyu[at] + uv[at] * uyv[back] + uv[back] * uyv[at])
        })
    }

    /// ½ tr(G ∂²Σ) for every two directions, with the scales measured as logarithms.
    pub fn curvature(&self, g: &Matrix) -> Matrix {
        let (free, of_model) = (self.directions.free.len(), (self.directions.curvature)(g));
        let (gu, gv) = (g.times(&self.u), g.times(&self.v));
        Matrix::symmetric(self.u.cols(), |a, b| match b.checked_sub(free) {
            None => of_model[(a, b)],
            Some(i) => gu[(i, a)] * self.v[(i, a)] + gv[(i, a)] * self.u[(i, a)],
        })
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
    pub fn new(matrix: &Matrix) -> Result<Self, FitError> {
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

    /// The same for each column.
    pub fn solve_all(&self, scores: &Matrix) -> Matrix {
        let scale = |values: &Matrix| {
            Matrix::from_fn(values.rows(), values.cols(), |k, unit| {
                values[(k, unit)] * self.units[k]
            })
        };
        scale(&self.factor.solve(scale(scores)))
    }

    /// The diagonal of I⁻¹.
    pub fn variances(&self) -> Vec<f64> {
        let inverse = self.factor.lower_inverse();
        let columns = inverse.columns().zip(&self.units);
        columns.map(|(column, unit)| vector::dot(column, column) * unit * unit).collect()
    }
}
