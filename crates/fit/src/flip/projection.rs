//! The part of a score that the fit can absorb: along each free direction and, for the
//! Gaussian likelihood, each variable's scale.

use super::{Combinations, Directions, Hypothesis};
use crate::FitError;
use gltm_linalg::{Cholesky, Matrix, Sparse, vector};

/// Added in turn to the information at unit diagonal, in place of a pseudo-inverse's cutoff.
const RIDGES: [f64; 3] = [1e-10, 1e-8, 1e-6];

/// The u and v of the model's atoms, and then of the scales. The fit's *directions* are these, or the
/// model's combinations of its atoms and then the scales.
pub(super) struct Tangent<'a> {
    pub directions: &'a Directions<'a>,
    covariance: &'a Matrix,
    /// How many variables have a scale to fit: all or none.
    scales: usize,
    /// From the directions to the columns of u and v, unless they are the same.
    moves: Option<Sparse>,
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
            let free = directions.atoms.iter().map(|direction| direction[side]);
            let mut values = directions.vectors.select_columns(free).into_values();
            values.extend_from_slice(&of_scales.values()[..m * scales]);
            Matrix::from_vec(m, directions.atoms.len() + scales, values)
        };
        // The scale of variable i has u = eᵢ and v = Σeᵢ.
        Self {
            directions,
            covariance,
            scales,
            moves: directions
                .combinations
                .as_ref()
                .map(|own| own.moves.clone().with_identity(scales)),
            u: stack(0, &Matrix::identity(m)),
            v: stack(1, covariance),
        }
    }

    /// The number of directions.
    pub fn dimension(&self) -> usize {
        self.moves.as_ref().map_or(self.u.cols(), Sparse::cols)
    }

    /// From a symmetric form in the columns of u and v to one in the directions.
    fn combine_form(&self, form: Matrix) -> Matrix {
        self.moves.as_ref().map(|moves| moves.sandwich(&form)).unwrap_or(form)
    }

    /// From a column for each of u and v to one for each direction.
    pub fn combine(&self, columns: Matrix) -> Matrix {
        self.moves.as_ref().map(|moves| moves.after(&columns)).unwrap_or(columns)
    }

    /// From a shift along each direction to a weight for each column of u and v.
    pub fn spread(&self, shift: Vec<f64>) -> Vec<f64> {
        self.moves.as_ref().map(|moves| moves.times(&shift)).unwrap_or(shift)
    }

    /// From shifts along the directions, one a column, to those of the reported parameters.
    pub fn report(&self, shifts: &Matrix) -> Matrix {
        match &self.directions.combinations {
            Some(Combinations { reported, .. }) => reported.after(&shifts.transpose()).transpose(),
            None => {
                Matrix::from_fn(self.directions.atoms.len(), shifts.cols(), |i, j| shifts[(i, j)])
            }
        }
    }

    /// uᵀ G v for each direction.
    pub fn scores(&self, g: &Matrix) -> Vec<f64> {
        let scales = (0..self.scales).map(|i| vector::dot(g.col(i), self.covariance.col(i)));
        let all =
            self.directions.forms(g, &self.directions.atoms).into_iter().chain(scales).collect();
        self.combine(Matrix::from_vec(1, self.u.cols(), all)).into_values()
    }

    /// ½ tr(K ∂Σ Y ∂Σ′) for every two directions, where Y is K unless it is given.
    pub fn gaussian_information(&self, k: &Matrix, y: Option<&Matrix>) -> Matrix {
        let forms = |k: &Matrix| {
            let kv = k.times(&self.v);
            [self.u.sandwich(k), self.v.t_times(&kv), self.u.t_times(&kv)]
        };
        let (first, second) = (forms(k), y.map(forms));
        let ([uu, vv, uv], [uyu, vyv, uyv]) = (&first, second.as_ref().unwrap_or(&first));
        self.combine_form(Matrix::symmetric(self.u.cols(), |a, b| {
            let (at, back) = ((a, b), (b, a));
            0.5 * (uu[at] * vyv[at] + vv[at] * uyu[at] + uv[at] * uyv[back] + uv[back] * uyv[at])
        }))
    }

    /// The sum over pairs of W_ij ∂Σ_ij ∂Σ′_ij for every two directions, where no scale is fitted.
    pub fn weighted_information(&self, weights: &Matrix) -> Matrix {
        self.combine_form((self.directions.weighted_information)(weights))
    }

    /// ½ tr(G ∂²Σ) for every two directions, with the scales measured as logarithms.
    pub fn curvature(&self, g: &Matrix) -> Matrix {
        let (free, of_model) = (self.directions.atoms.len(), (self.directions.curvature)(g));
        let (gu, gv) = (g.times(&self.u), g.times(&self.v));
        self.combine_form(Matrix::symmetric(self.u.cols(), |a, b| match b.checked_sub(free) {
            None => of_model[(a, b)],
            Some(i) => gu[(i, a)] * self.v[(i, a)] + gv[(i, a)] * self.u[(i, a)],
        }))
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

    /// R with Rᵀ R = I⁻¹.
    pub fn root_of_inverse(&self) -> Matrix {
        let mut root = self.factor.lower_inverse();
        for (j, unit) in self.units.iter().enumerate() {
            root.col_mut(j).iter_mut().for_each(|entry| *entry *= unit);
        }
        root
    }
}
