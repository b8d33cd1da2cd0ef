//! Cholesky and eigenvalue decompositions of symmetric matrices.

use crate::{Matrix, vector};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor as llt;
use faer::linalg::{triangular_inverse, triangular_solve};
use faer::{Par, Side};

/// The factor L of A = L Lᵀ.
#[derive(Clone, Debug)]
pub struct Cholesky {
    lower: Matrix,
}

/// A matrix had no Cholesky factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotPositiveDefinite;

impl Cholesky {
    /// Factors a symmetric matrix, of which it reads the lower triangle.
    pub fn new(matrix: &Matrix) -> Result<Self, NotPositiveDefinite> {
        Self::with_ridge(matrix.clone(), 0.0)
    }

    /// Factors A + ridge × I.
    pub fn with_ridge(mut lower: Matrix, ridge: f64) -> Result<Self, NotPositiveDefinite> {
        let size = lower.rows();
        if lower.cols() != size {
            return Err(NotPositiveDefinite);
        }
        (0..size).for_each(|i| lower[(i, i)] += ridge);
        let scratch = llt::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default());
        llt::cholesky_in_place(
            lower.view_mut(),
            Default::default(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .map_err(|_| NotPositiveDefinite)?;
        (1..size).for_each(|j| lower.col_mut(j)[..j].fill(0.0));
        if (0..size).all(|i| lower[(i, i)].is_finite() && lower[(i, i)] > 0.0) {
            Ok(Self { lower })
        } else {
            Err(NotPositiveDefinite)
        }
    }

    /// L.
    pub fn lower(&self) -> &Matrix {
        &self.lower
    }

    /// ln det A.
    pub fn log_det(&self) -> f64 {
        2.0 * (0..self.lower.rows()).map(|i| self.lower[(i, i)].ln()).sum::<f64>()
    }

    /// L⁻¹ B.
    pub fn whiten(&self, mut right: Matrix) -> Matrix {
        let lower = self.lower.view();
        triangular_solve::solve_lower_triangular_in_place(lower, right.view_mut(), Par::Seq);
        right
    }

    /// A⁻¹ B.
    pub fn solve(&self, right: Matrix) -> Matrix {
        let mut out = self.whiten(right);
        let upper = self.lower.view().transpose();
        triangular_solve::solve_upper_triangular_in_place(upper, out.view_mut(), Par::Seq);
        out
    }

    /// A⁻¹ b.
    pub fn solve_vector(&self, right: &[f64]) -> Vec<f64> {
        self.solve(Matrix::from_vec(right.len(), 1, right.to_vec())).into_values()
    }

    /// L⁻¹.
    pub fn lower_inverse(&self) -> Matrix {
        let mut out = Matrix::zeros(self.lower.rows(), self.lower.rows());
        triangular_inverse::invert_lower_triangular(out.view_mut(), self.lower.view(), Par::Seq);
        out
    }

    /// A⁻¹.
    pub fn inverse(&self) -> Matrix {
        self.lower_inverse().inner_square()
    }
}

/// The eigenvalues of a symmetric matrix, largest first, with their vectors.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// The eigenvalues, largest first.
    pub values: Vec<f64>,
    /// Orthonormal eigenvectors, one a column.
    pub vectors: Matrix,
}

impl Eigen {
    /// Decomposes a symmetric matrix. One that is not finite gives NaN throughout.
    pub fn new(matrix: &Matrix) -> Self {
        let size = matrix.rows();
        let Ok(parts) = matrix.view().self_adjoint_eigen(Side::Lower) else {
            return Self { values: vec![f64::NAN; size], vectors: matrix.map(|_| f64::NAN) };
        };
        Self {
            values: (0..size).rev().map(|k| parts.S()[k]).collect(),
            vectors: Matrix::from_fn(size, size, |i, k| parts.U()[(i, size - 1 - k)]),
        }
    }

    /// The first `count` vectors, each multiplied by `weight` of its eigenvalue.
    pub fn weighted_vectors(&self, count: usize, weight: impl Fn(f64) -> f64) -> Matrix {
        let weights: Vec<f64> = self.values[..count].iter().map(|&value| weight(value)).collect();
        Matrix::from_fn(self.vectors.rows(), count, |i, k| self.vectors[(i, k)] * weights[k])
    }
}

/// The columns of a Gram matrix that the kept columns before them do not explain.
///
/// A column is kept when more than `tolerance` of its diagonal entry is left after regression
/// on those columns. Order matters here, which is why there is no pivoting.
pub fn independent_columns(gram: &Matrix, tolerance: f64) -> Vec<usize> {
    let mut kept: Vec<usize> = Vec::new();
    let mut factor_rows: Vec<Vec<f64>> = Vec::new();
    for j in 0..gram.cols() {
        let mut row = Vec::with_capacity(kept.len() + 1);
        for (k, earlier) in factor_rows.iter().enumerate() {
            row.push((gram[(kept[k], j)] - vector::dot(&earlier[..k], &row)) / earlier[k]);
        }
        let left = gram[(j, j)] - vector::dot(&row, &row);
        if left > tolerance * gram[(j, j)].abs() {
            row.push(left.sqrt());
            factor_rows.push(row);
            kept.push(j);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn factors_rebuild_the_matrix() {
        let a = Matrix::from_fn(6, 9, |i, j| ((i * i * 7 + j * j * 3 + i * j) as f64).sin());
        let a = a.outer_square();
        let cholesky = Cholesky::new(&a).unwrap();
        assert!(cholesky.lower().outer_square().distance(&a) < 1e-12);
        assert!(cholesky.solve(a.clone()).distance(&Matrix::identity(6)) < 1e-10);
        let eigen = Eigen::new(&a);
        assert!(eigen.values.is_sorted_by(|a, b| a >= b));
        assert!(eigen.weighted_vectors(6, f64::sqrt).outer_square().distance(&a) < 1e-12);
    }

    #[test]
    fn an_indefinite_matrix_has_no_factor() {
        assert!(Cholesky::new(&Matrix::from_rows(&[[1.0, 2.0], [2.0, 1.0]])).is_err());
    }

    #[test]
    fn a_sum_of_earlier_columns_is_dropped() {
        let columns = Matrix::from_rows(&[[1., 0., 1., 0.], [0., 2., 2., 1.], [0., 0., 0., 3.]]);
        assert_eq!(independent_columns(&columns.inner_square(), 1e-10), [0, 1, 3]);
    }
}
